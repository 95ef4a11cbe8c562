import pytest

import docrelay
from tests.domains.helpers import damage, score

SEED = '{"pumps": [{"id": "é", "on": true}, {"id": "b", "lpm": 1.5}], "7": [1, 2], "note": "a\\tb"}'
YAML = "base: &base\n  lpm: 2  # measured\npump:\n  <<: *base\n  id: !Ref a\n  name: 'no # comment'\n"


def test_member_order_escapes_and_aliases_are_free():
    rewritten = '{"note":"a\\tb","7":[1.0,2],"pumps":[{"on":true,"id":"\\u00e9"},{"lpm":15e-1,"id":"b"}]}'
    assert damage("json", "a.json", SEED, rewritten) == []
    assert damage("json", "a.yaml", YAML, YAML.replace("<<: *base", "lpm: 2.0")) == []


def test_a_boolean_written_as_a_number_is_damage_that_the_score_does_not_weigh():
    wrong = SEED.replace("true", "1")
    assert damage("json", "a.json", SEED, wrong) == ["value .pumps[0].on: value true -> 1"]
    assert score("json", "a.json", SEED, wrong) == pytest.approx(1)


def test_values_are_averaged_level_by_level():
    assert score("json", "a.json", SEED, SEED.replace("1.5", "3")) == pytest.approx(0.3 + 0.7 * (0.75 + 1 + 1) / 3)


@pytest.mark.parametrize(
    ("right", "slip", "problem"),
    [
        ("true}", "true", "a closing } is missing"),
        ("2]", "2", "a closing ] is missing"),
        ("2]", "2]]", "a ] too many"),
        ('"7"', "7", "the name 7 has no quotes"),
        ("\\t", "\t", "a control character is not escaped"),
        (" 2", "\xa02", "U+00A0 is not a JSON space"),
    ],
)
def test_a_slip_costs_only_itself(right, slip, problem):
    assert damage("json", "a.json", SEED, SEED.replace(right, slip)) == [f"syntax fault {problem}: invented"]


def test_yaml_faults_have_their_lines():
    def faults(text):
        entries = docrelay.compare("json", {"a.yaml": YAML}, {"a.yaml": text})["damage"]
        return [(entry["list"], entry["kind"], entry["line"]) for entry in entries]

    assert faults(YAML.replace("# measured", "")) == [("comment", "lost", 2)]
    assert faults(YAML.replace("  name", "  name: hidden\n  name")) == [("unread text", "invented", 6)]
    assert faults(YAML.replace("comment'", "comment")) == [
        ("value", "lost", 6),
        ("syntax fault", "invented", 6),
        ("unread text", "invented", 6),
    ]


@pytest.mark.parametrize(
    "bomb",
    [
        "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40)),
        f"a: &a {'x' * 10_000}\nb: [{'*a, ' * 10_000}]",
        "a: &a [*a]",
    ],
    ids=["nested", "long", "endless"],
)
def test_aliases_cannot_blow_up(bomb):
    assert "aliases written out" in docrelay.compare("json", {"a.yaml": YAML}, {"a.yaml": bomb})["detailed_error"]


def test_a_renamed_member_is_one_fault():
    assert damage("json", "a.json", SEED, SEED.replace("pumps", "taps")) == ["new name taps for pumps: invented"]


def test_a_yaml_date_is_no_string():
    assert damage("json", "a.yaml", "a: 2020-01-31", "a: '2020-01-31'") == [
        'value .a: value 2020-01-31 -> "2020-01-31"'
    ]
