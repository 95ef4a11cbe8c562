"""Which file a damage entry names, above all for parsers that do not say."""

import json

import pytest

import docrelay
from docrelay.scoring import Domain, Record, numbered
from docrelay.scoring.damage import summary_lines
from docrelay.scoring.reference import Reference

SEED = {"a.TXT": "apple\npear", "b.txt": "plum\nquince"}
CANDIDATE = {"a.txt": "apple", "b.txt": "plum", "c.Txt": "1234"}
DAMAGE = [("pear", "a.TXT"), ("quince", "b.txt"), ("1234", "c.Txt")]


def domain(parse, **more):
    return Domain(title="", about="", scored_by="", reads=("*.txt",), lists={"word": ""}, parse=parse, **more)


def located(parse, seed=SEED, candidate=CANDIDATE):
    return [(entry["key"], entry.get("file")) for entry in Reference(domain(parse), seed).compare(candidate)["damage"]]


def by_each_file(files, document):
    for _, text in document.each_file(files):
        for line, word in numbered(text):
            document.add("word", word, line=line)


def by_plain_loop(files, document):
    for text in files.values():
        for line, word in numbered(text):
            document.add("word", word, line=line)


def by_building_records_afterwards(files, document):
    words = [(word, line) for text in files.values() for line, word in numbered(text)]
    document.lists["word"] = [Record(word, {}, line, None, "") for word, line in words]


def by_joining(files, document):
    by_plain_loop({"all": "\n".join(files.values())}, document)


def by_needing_both(files, document):
    by_plain_loop({name: files[name] for name in ("a.txt", "b.txt")}, document)


@pytest.mark.parametrize("parse", [by_each_file, by_plain_loop, by_building_records_afterwards])
def test_damage_names_the_file_as_it_was_given(parse):
    assert located(parse) == DAMAGE


@pytest.mark.parametrize("parse", [by_joining, by_needing_both])
def test_a_file_that_cannot_be_known_is_left_out(parse):
    assert located(parse, candidate={"a.txt": "apple", "b.txt": "plum"}) == [("pear", None), ("quince", None)]


def test_one_file_is_always_known():
    assert located(by_joining, {"a.TXT": "apple\npear"}, {"a.txt": "apple"}) == [("pear", "a.TXT")]


def test_a_file_that_the_domain_does_not_read_is_named():
    assert located(by_each_file, SEED | {"x.MD": "notes"}, SEED) == [("x.md", "x.MD")]


def test_records_that_reconcile_builds_again_keep_their_file():
    seed = {"a.json": '{"old": [1]}', "b.json": '{"x": 1}'}
    damage = docrelay.compare("json", seed, {"a.json": '{"new": [1]}', "b.json": '{"x": 1, "y": 2}'})["damage"]
    assert [(entry["list"], entry["file"]) for entry in damage] == [("value", "b.json"), ("new name", "a.json")]


def test_a_place_is_carried_and_printed():
    def parse(files, document):
        for _, text in document.each_file(files):
            document.add("cell", "total", {"value": text}, place="Budget!C14")

    evaluation = Reference(domain(parse), {"a.txt": "1"}).compare({"a.txt": "2"})
    assert evaluation["damage"][0]["place"] == "Budget!C14"
    assert next(summary_lines(evaluation)) == "cell total at Budget!C14: value 1 -> 2"
    assert next(summary_lines(evaluation, several_files=True)) == "a.txt: cell total at Budget!C14: value 1 -> 2"


def test_diff_names_the_file_in_a_folder_of_several(cli, tmp_path):
    for folder, value in (("before", 1), ("after", 2)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.json").write_text('{"x": 1}')
        (tmp_path / folder / "b.json").write_text(f'{{"y": {value}}}')
    assert cli("diff", tmp_path / "before", tmp_path / "after").out.startswith("b.json, line 1: value .y")


def test_diff_of_two_files_names_each_by_its_own_name(cli, tmp_path):
    (tmp_path / "a.json").write_text('{"apple": "pear"}')
    (tmp_path / "b.json").write_text('{"x": 1234}')
    damage = json.loads(cli("diff", tmp_path / "a.json", tmp_path / "b.json", "--format", "json").out)["damage"]
    assert {entry["kind"]: entry["file"] for entry in damage} == {"lost": "a.json", "invented": "b.json"}


def test_a_comparison_keeps_the_pairing_and_needs_no_formula():
    def formula(seed, candidate):
        raise AssertionError("the formula was run")

    comparison = Reference(domain(by_each_file, formula=formula), SEED).comparison(CANDIDATE)
    assert [comparison.seed["word"][n].key for n in comparison.traces["word"].lost] == ["pear", "quince"]
    assert [comparison.candidate["word"][n].key for n in comparison.traces["word"].invented] == ["1234"]
    evaluation = comparison.evaluation(formula=False)
    assert evaluation["score"] == evaluation["fidelity"] == 2 / 5
    assert evaluation["score_source"] == "fidelity"
