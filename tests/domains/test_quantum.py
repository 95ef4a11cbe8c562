import pytest

from tests.domains.helpers import damage, score

SEED = """OPENQASM 3.0;
const int n = 2 * (3 + 1);
qubit[2] q;
bit[2] c;
def flip(qubit a, bit go) {
  if (go) { x a; }
  h a;
}
cx q[0], q[1];
rz(0.5) q[1];
c = measure q;
"""


def changes(old, new):
    return damage("quantum", "a.qasm", SEED, SEED.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("c = measure q", "measure q -> c"),
        ("qubit[2] q", "qreg q[2]"),
        ("{ x a; }", "x a;"),
        ("bit go", "creg go"),
        ("int n", "int\n n"),
        ("measure q", "measure\n q"),
        ("2 * (3 + 1)", "((2)*(3+1))"),
        ("rz(0.5) ", "rz(.50)\n"),
    ],
)
def test_other_spellings_are_free(old, new):
    assert changes(old, new) == []


def test_needed_brackets_and_nesting_count():
    assert changes("(3 + 1)", "3 + 1") == ["constant n: value 2 * (3 + 1) -> 2 * 3 + 1"]
    assert changes("}\n  h a;", "h a; }") == ["statement flip: nesting (none) -> 1"]


def test_the_main_program_is_damage_that_the_score_does_not_weigh():
    wrong = "q[0], q[1]", "q[1], q[0]"
    assert changes(*wrong) == ["statement main program: code cx q[0], q[1] -> cx q[1], q[0]"]
    assert score("quantum", "a.qasm", SEED, SEED.replace(*wrong)) == pytest.approx(1)


def test_losing_every_constant_cuts_the_score():
    assert score("quantum", "a.qasm", SEED, SEED.replace("const int n = 2 * (3 + 1);", "")) == pytest.approx(0.6 * 0.9)


def test_a_missing_semicolon_costs_only_itself():
    assert changes("q[1];\nrz", "q[1]\nrz") == ["syntax fault a semicolon is missing: invented"]


def test_a_sentence_does_not_swallow_the_next_definition():
    assert score("quantum", "a.qasm", SEED, SEED.replace("def ", "Next, the routine:\ndef ")) == pytest.approx(1)
