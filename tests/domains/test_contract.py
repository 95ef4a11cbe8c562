"""What every text domain must do, tried on its starter seed.

The environment's `contract` holds two patterns (multi-line mode), so that these tests do not lean on the parser:
`record` matches each whole record, and `filler` matches text that carries no content, such as cue numbers.
Set DOCRELAY_EXHAUSTIVE=1 to change every word and try many more manglings.
"""

import os
import random
import re
from collections import UserDict
from dataclasses import replace
from posixpath import splitext
from unicodedata import normalize

import pytest

from docrelay.scoring import Exam
from docrelay.scoring.damage import KINDS, describe
from docrelay.scoring.records import COMMENT, UNREAD
from docrelay.scoring.reference import OTHER_FILE, Reference
from domains import get_domain
from tests.domains.starters import TEXT_DOMAINS, starter

EXHAUSTIVE = bool(os.environ.get("DOCRELAY_EXHAUSTIVE"))
JUNK = [*"\"'`(){}[]<>&;:,.=#%\\/|*-+ \t\n\0é²٣", "\ud800", "1e999", "nan", "-0", "9" * 5000, "(" * 3000, "{" * 3000]


class Subject:
    def __init__(self, name):
        environment = starter(name)
        self.name, self.seed, self.contract = name, environment.seed, environment.metadata["contract"]
        self.reference = Reference(get_domain(name), self.seed, environment.metadata)
        self.compare = self.reference.compare
        self.domain, self.metadata = self.reference.domain, environment.metadata

    def evaluate(self, files):
        """As `compare`, with all the damage, and with no shortcut for an unchanged seed."""
        return self.reference.comparison(files).evaluation(max_damage=None)

    def spans(self, pattern):
        return [(name, *m.span()) for name, text in self.seed.items() for m in re.finditer(pattern, text, re.MULTILINE)]

    def replaced(self, spans, new=""):
        files = dict(self.seed)
        for name, start, end in reversed(spans):
            files[name] = files[name][:start] + new + files[name][end:]
        return files


@pytest.fixture(scope="module", params=TEXT_DOMAINS)
def subject(request):
    return Subject(request.param)


def assert_perfect(evaluation):
    assert evaluation["damage"] == []
    assert (evaluation["score"], evaluation["fidelity"]) == (1, 1)


def assert_sound(subject, files):
    comparison = subject.reference.comparison(files)
    evaluation = comparison.evaluation(max_damage=None)
    counts = evaluation["damage_counts"]
    if subject.domain.formula and counts["lost"] < evaluation["seed_records"]:
        # The engine would clamp the score, and so hide weights that add up to over 1.
        assert subject.domain.formula(comparison.seed, comparison.candidate)["score"] <= 1 + 1e-9
    for key in ("fidelity", "precision", "recall", "f1"):
        assert 0 <= evaluation[key] <= 1
    assert (evaluation["fidelity"] == 1) == (not evaluation["damage"])
    assert evaluation["candidate_records"] == evaluation["seed_records"] - counts["lost"] + counts["invented"]
    assert {entry["kind"] for entry in evaluation["damage"]} == {kind for kind in KINDS if counts[kind]}
    for entry in evaluation["damage"]:
        assert "\n" not in describe(entry)
        assert entry["kind"] != "changed" or entry.get("field")
    assert_located(evaluation["damage"], subject.seed, files)


def assert_located(damage, seed, candidate):
    for entry in damage:
        files = candidate if entry["kind"] == "invented" else seed
        if "line" in entry:
            assert entry.get("file") in files, entry
            assert 1 <= entry["line"] <= files[entry["file"]].count("\n") + 1, entry


def test_a_seed_scores_one_and_is_understood(subject):
    assert_perfect(subject.evaluate(subject.seed))
    domain, seed = subject.reference.domain, subject.reference.seed
    assert subject.reference.understood >= 0.9
    assert not subject.reference.faults
    assert set(seed.lists) <= {*domain.lists, COMMENT, UNREAD, OTHER_FILE}
    if domain.formula:  # The engine rounds no damage up to 1, which would hide a wrong weight.
        assert domain.formula(seed, seed)["score"] == pytest.approx(1)


def test_how_a_file_is_saved_changes_nothing(subject):
    saved = {
        splitext(name)[0] + splitext(name)[1].upper(): "\ufeff" + normalize("NFD", text).replace("\n", "\r\n") + "\r\n"
        for name, text in subject.seed.items()
    }
    assert_perfect(subject.compare(saved))
    assert_perfect(Reference(subject.reference.domain, saved, subject.reference.seed.metadata).compare(subject.seed))


@pytest.mark.parametrize("text", [None, "", "I am sorry, but I cannot help with that request.\n"])
def test_nothing_scores_zero(subject, text):
    evaluation = subject.compare({} if text is None else dict.fromkeys(subject.seed, text))
    assert (evaluation["score"], evaluation["fidelity"]) == (0, 0)


def test_dropping_the_first_record_costs_about_one_record(subject):
    records = subject.spans(subject.contract["record"])
    assert len(records) >= 8
    _, start, end = records[0]
    share = max(1 / len(records), (end - start) / sum(map(len, subject.seed.values())))
    evaluation = subject.compare(subject.replaced(records[:1]))
    assert evaluation["damage_counts"]["lost"] >= 1
    assert 1 - 2.5 * share <= evaluation["fidelity"] < 1


def test_dropping_half_costs_about_half(subject):
    records = subject.spans(subject.contract["record"])
    evaluation = subject.compare(subject.replaced(records[len(records) // 2 :]))
    assert 0.2 < evaluation["fidelity"] <= 0.62
    assert evaluation["score"] < 0.9


def test_a_seed_without_what_the_formula_weighs_is_scored_by_fidelity(subject):
    domain = subject.domain
    if domain.formula is None:
        assert not domain.weighs
        return
    assert set(domain.lists) >= set(domain.weighs) != set()
    assert "score_reason" not in subject.compare(subject.seed)

    def parse_as_notes(files, document):
        """The starter as it would be read if it were in a dialect that the parser takes for notes."""
        domain.parse(files, document)
        document.lists["notes"] = [record for kind in domain.weighs for record in document.lists.pop(kind, [])]

    reference = Reference(replace(domain, parse=parse_as_notes, reconcile=None), subject.seed, subject.metadata)
    evaluation = reference.compare(subject.replaced(subject.spans(subject.contract["record"])[4:]))
    assert evaluation["score"] == evaluation["fidelity"] < 1
    assert evaluation["score_source"] == "fidelity"


@pytest.mark.parametrize("where", ["one line", "side file", "in a word", "in another word"])
def test_invented_text_costs_by_its_size(subject, where):
    dice = random.Random(where)
    junk = "".join(dice.choices("abcdefghijklmnopqrstuvwxyz", k=9 * sum(map(len, subject.seed.values()))))
    name, _, end = dice.choice(subject.spans(r"[a-zA-Z]{3,}"))
    if where == "one line":
        files = subject.seed | {name: f"{subject.seed[name]}\n{junk}\n"}
    elif where == "side file":
        files = subject.seed | {"notes.bak": junk}
    else:
        files = subject.replaced([(name, end, end)], junk)
    assert subject.reference.comparison(files).evaluation(formula=False)["fidelity"] < 0.35


def test_a_placeholder_line_is_one_fault(subject):
    name, text = max(subject.seed.items(), key=lambda file: len(file[1]))
    lines = text.split("\n")
    for place in random.Random(3).sample(range(1, len(lines)), 3):
        files = subject.seed | {name: "\n".join([*lines[:place], "... rest unchanged", *lines[place:]])}
        evaluation = subject.evaluate(files)
        assert 1 <= sum(evaluation["damage_counts"].values()) <= 2, place
        assert_located(evaluation["damage"], subject.seed, files)


def test_changing_one_word_or_number_is_damage(subject):
    filler = subject.spans(subject.contract.get("filler") or "(?!)")
    words = subject.spans(r"[^\W_]+")
    content = [w for w in words if not any(w[0] == name and start < w[2] <= end for name, start, end in filler)]
    assert len(content) >= 0.8 * len(words), "the filler pattern excuses too much"
    unseen = []
    for name, start, end in content if EXHAUSTIVE else random.Random(0).sample(content, 25):
        last = subject.seed[name][end - 1]
        other = "1234567891"[int(last)] if last in "0123456789" else "z" if last in "qQ" else "q"
        changed = subject.replaced([(name, end - 1, end)], other.upper() if last.isupper() else other)
        if not subject.compare(changed)["damage"]:
            unseen.append(changed[name][max(0, start - 30) : end + 10])
    assert unseen == []


def test_any_prefix_gives_a_result(subject):
    dice = random.Random(1)
    for _ in range(200 if EXHAUSTIVE else 8):
        name = dice.choice(sorted(subject.seed))
        assert_sound(subject, subject.seed | {name: subject.seed[name][: dice.randrange(len(subject.seed[name]))]})


def test_any_mangling_gives_a_result(subject):
    dice = random.Random(2)
    for _ in range(500 if EXHAUSTIVE else 12):
        name = dice.choice(sorted(subject.seed))
        text = subject.seed[name]
        for _ in range(dice.choice([1, 3, 30])):
            start, source = dice.randrange(len(text) + 1), dice.randrange(len(text) + 1)
            patch = dice.choice(["", dice.choice(JUNK), text[source : source + dice.randrange(200)]])
            text = text[:start] + patch + text[start + dice.choice([0, 1, 5, 80]) :]
        assert_sound(subject, subject.seed | {name: text})


def test_damage_in_a_file_names_that_file_as_it_was_given(subject):
    seed = {splitext(name)[0] + splitext(name)[1].upper(): text for name, text in subject.seed.items()}
    reference = Reference(subject.domain, seed, subject.metadata)
    for name, text in seed.items():
        cut = seed | {name: "".join(text.splitlines(keepends=True)[: text.count("\n") // 2])}
        damage = reference.compare(cut, max_damage=None)["damage"]
        assert {entry.get("file") for entry in damage if entry["kind"] == "lost"} == {name}
        assert_located(damage, seed, cut)


@pytest.mark.parametrize("padded", ["a", "b"])
@pytest.mark.parametrize("layout", ["copies", "halves"])
def test_among_several_files_each_record_has_its_own(subject, layout, padded):
    """Blank lines push one file's records past the end of the other, so a record with the wrong file shows."""
    files = {}
    for name, text in subject.seed.items():
        starts = [start for file, start, _ in subject.spans(subject.contract["record"]) if file == name] or [0]
        middle = starts[len(starts) // 2]
        parts = (text, text) if layout == "copies" else (text[:middle], text[middle:])
        for folder, part in zip("ab", parts, strict=True):
            files[f"{folder}/{name}"] = "\n" * (text.count("\n") + 1) + part if folder == padded else part
    reference = Reference(subject.domain, files, subject.metadata)
    for document in (
        reference.seed,
        reference.comparison(files).candidate,
        subject.reference.comparison(files).candidate,
    ):
        for record in (record for records in document.lists.values() for record in records if record.line):
            assert record.file in files, record
            assert record.line <= files[record.file].count("\n") + 1, record


class WatchedMetadata(UserDict):
    def __init__(self, metadata):
        self.data, self.asked = metadata, set()

    def __getitem__(self, key):
        self.asked.add(key)
        return self.data[key]

    def __contains__(self, key):
        self.asked.add(key)
        return key in self.data


class FixedJudge:
    def ask(self, prompt, usable):
        return {"test1": 3}


def test_no_metadata_is_read_beyond_the_settings(subject):
    metadata = WatchedMetadata(subject.metadata)
    candidate = subject.replaced(subject.spans(subject.contract["record"])[:1])
    Reference(subject.domain, subject.seed, metadata).compare(candidate)
    if subject.domain.examiner:
        exam = Exam(subject.seed, candidate, "basic_state", metadata, {}, FixedJudge())
        subject.domain.examiner.check(exam)
        subject.domain.examiner.grade(exam)
    assert metadata.asked <= {*subject.domain.settings, "start_state"}
