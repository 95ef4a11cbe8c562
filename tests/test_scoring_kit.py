import random
from difflib import SequenceMatcher
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Indel

import docrelay
from docrelay.core.errors import Unscorable
from docrelay.core.limits import MAX_FILE_CHARS
from docrelay.scoring import Domain, banded, by_assignment, by_key, each_pair, numbered, plain_number, proportion
from docrelay.scoring.indexed_matcher import IndexedMatcher
from docrelay.scoring.reference import MAX_DAMAGE, Reference
from docrelay.scoring.similarity import ratio


def parse(files, document):
    for text in files.values():
        for line, content in numbered(text):
            if content:
                document.add("line", "", {"text": content}, line)


def compare(seed, candidate, ordered=("line",), score=0.5, **more_files):
    words = {"title": "lines", "about": "", "scored_by": "", "lists": {"line": ""}}
    domain = Domain(**words, reads=("*.txt",), ordered=ordered, parse=parse, formula=lambda *_: {"score": score})
    return Reference(domain, {"a.txt": "\n".join(seed)}).compare({"a.txt": "\n".join(candidate)} | more_files)


def test_each_kind_of_damage_and_the_measures_worked_out():
    found = compare(
        ["anvil", "bellows", "chisel", "drift", "forge"], ["forge", "anvil", "bellowz", "drift", "mm", "qq"]
    )
    assert {entry.pop("file") for entry in found["damage"]} == {"a.txt"}
    assert found["damage"] == [
        {
            "kind": "changed",
            "list": "line",
            "key": "bellows",
            "field": "text",
            "before": "bellows",
            "after": "bellowz",
            "line": 2,
        },
        {"kind": "lost", "list": "line", "key": "chisel", "before": "chisel", "line": 3},
        {"kind": "invented", "list": "line", "key": "mm", "after": "mm", "line": 5},
        {"kind": "invented", "list": "line", "key": "qq", "after": "qq", "line": 6},
        {"kind": "moved", "list": "line", "key": "forge", "line": 5},
    ]
    assert [found[key] for key in ("fidelity", "precision", "recall", "f1")] == [2 / 7, 2 / 6, 2 / 5, 4 / 11]


def test_the_engine_bounds_any_formula():
    assert compare(["a"], ["a"], score=0.2)["score"] == 1
    assert compare(["a"], ["z"], score=0.9)["score"] == 0
    assert compare(["a", "b"], ["a"], score=7)["score"] == 1


def test_a_file_that_the_domain_does_not_read_is_still_seen():
    assert compare(["a"], ["a"], **{"side.csv": "x"})["damage_counts"]["invented"] == 1


def test_a_row_keeps_the_counts_and_a_bounded_list():
    found = compare([f"line {n}" for n in range(3000)], [f"line {n}!" for n in range(3000)])
    assert (found["damage_counts"], len(found["damage"])) == (
        {"lost": 0, "invented": 0, "changed": 3000, "moved": 0},
        MAX_DAMAGE,
    )


def test_limits_and_unreadable_seeds():
    assert "limit" in compare(["a"], ["a" * (MAX_FILE_CHARS + 1)])["detailed_error"]
    with pytest.raises(Unscorable):
        compare([], ["a"])


lines = st.lists(st.sampled_from(["aaaa", "aaab", "cccc", "dddd", "eeee"]), max_size=12)


@given(lines.filter(bool), lines)
def test_fidelity_is_one_exactly_when_nothing_differs(seed, candidate):
    assert (compare(seed, candidate)["fidelity"] == 1) == (seed == candidate)
    assert (compare(seed, candidate, ordered=())["fidelity"] == 1) == (sorted(seed) == sorted(candidate))


@given(lines.filter(bool), st.data())
def test_one_dropped_record_is_one_entry_however_records_repeat(seed, data):
    place = data.draw(st.integers(0, len(seed) - 1))
    assert [entry["kind"] for entry in compare(seed, seed[:place] + seed[place + 1 :])["damage"]] == ["lost"]


@given(st.lists(st.integers(1, 50), min_size=1, max_size=4), st.lists(st.integers(51, 99), min_size=4, max_size=5))
def test_the_assignment_is_the_best_one(seed, candidate):
    found = by_assignment(seed, candidate, each_pair(proportion), identity=int)
    best = max(sum(map(proportion, seed, order)) for order in permutations(candidate))
    assert sum(proportion(*pair) for pair in found) == pytest.approx(best)


def test_small_arithmetic():
    assert by_key(["a1", "a2", "b"], ["a3", "c"], lambda item: item[0]).pairs == [("a2", "a3")]
    assert [banded(gap, {0.5: 1, 2: 0.7}) for gap in (-0.4, 0.5, 2)] == [1, 0.7, 0]
    assert [plain_number(text) for text in ("8.0", "+0.8e1", "-0.0", "100", "1_0")] == ["8", "8", "0", "100", "1_0"]


def test_a_syntax_fault_is_damage_only_where_the_seed_does_not_have_it():
    def faults(seed, candidate):
        return docrelay.compare("json", {"a.json": seed}, {"a.json": candidate}).get("problems")

    assert faults("[1]", "[1,]") == ["line 1: a comma too many"]
    assert faults("[1,]", "[1,]") is None
    assert docrelay.compare("json", {"a.json": "[1,]"}, {"a.json": "[1]"})["damage"] == []


@given(st.integers(), st.integers(0, 1500), st.sampled_from([3, 40, 400]), st.integers(0, 60))
def test_the_indexed_matcher_finds_exactly_difflibs_blocks(seed, length, alphabet, edits):
    dice = random.Random(seed)

    def text(size):
        return "".join(
            dice.choices([chr(65 + n) for n in range(alphabet)], [1 / (n + 1) for n in range(alphabet)], k=size)
        )

    a = b = text(length)
    for _ in range(edits):
        cut, source = dice.randint(0, len(b)), dice.randint(0, len(b))
        b = b[:cut] + dice.choice([text(3), b[source : source + 30]]) + b[cut + dice.randint(0, 20) :]
    assert IndexedMatcher(a, b).get_matching_blocks() == SequenceMatcher(None, a, b).get_matching_blocks()


def test_long_texts_are_compared_in_pieces_to_nearly_the_same_ratio():
    dice = random.Random(4)
    words = ["".join(dice.choices("abcdefghij", k=5)) for _ in range(20_000)]
    kept = [word for word in words if dice.random() > 0.05]
    seed, candidate = " ".join(words), " ".join(kept[:9_000] + kept[9_500:] + kept[9_000:9_500])
    exact = Indel.normalized_similarity(seed, candidate)
    assert exact - 0.01 < ratio(seed, candidate) <= exact


def test_lines_after_a_placeholder_keep_their_numbers():
    seed = "i1 0 1 220\ni1 1 1 220\ni1 2 1 220\ni1 3 1 220\n"
    candidate = seed.replace("\n", "\n. . . as before\n", 1) + "f9 0 8 10 1\n"
    damage = docrelay.compare("audiosyn", {"a.sco": seed}, {"a.sco": candidate})["damage"]
    assert [(entry["kind"], entry["line"]) for entry in damage] == [("invented", 6), ("invented", 2)]


@pytest.mark.parametrize(
    ("domain", "name", "kept", "rest"),
    [
        ("jobboard", "a.txt", "Board: Quayside\n\n", "VAC-1 Rigger\nCompany: Mast & Co\n"),
        ("foodmenu", "a.txt", "--- SUPPEN ---\n", "Linsensuppe 4,80 € (V)\nGulasch 7,20 € [G]\n"),
        ("dbschema", "a.sql", "SELECT 1;\n", "SELECT name FROM boat;\n"),
    ],
)
def test_a_dialect_that_the_formula_cannot_weigh_earns_no_free_marks(domain, name, kept, rest):
    evaluation = docrelay.compare(domain, {name: kept + rest}, {name: kept})
    assert evaluation["score"] == evaluation["fidelity"] <= 0.5
    assert evaluation["score_source"] == "fidelity"
