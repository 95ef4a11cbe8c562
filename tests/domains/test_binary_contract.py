"""What every binary domain must do, tried on its starter seed with its own mutators (see `starters.py`)."""

import random
from posixpath import splitext

import pytest

from docrelay.core.files import binary_files
from docrelay.scoring.records import COMMENT, UNREAD
from docrelay.scoring.reference import OTHER_FILE, Reference
from domains import get_domain
from tests.domains.starters import BINARY_DOMAINS, mutators, starter
from tests.domains.test_contract import EXHAUSTIVE, WatchedMetadata, assert_perfect, assert_sound


class Subject:
    def __init__(self, name):
        environment = starter(name)
        self.domain, self.metadata, self.seed = get_domain(name), environment.metadata, dict(environment.seed)
        self.reference = Reference(self.domain, self.seed, self.metadata)
        self.mutators = mutators(name)

    def evaluate(self, files):
        """With all the damage, and with no shortcut for an unchanged seed."""
        return self.reference.comparison(files).evaluation(max_damage=None)


@pytest.fixture(scope="module", params=BINARY_DOMAINS)
def subject(request):
    return Subject(request.param)


def test_a_seed_scores_one_and_is_understood(subject):
    assert_perfect(subject.evaluate(subject.seed))
    seed = subject.reference.seed
    assert subject.reference.understood >= 0.9
    assert not subject.reference.faults
    assert set(seed.lists) <= {*subject.domain.lists, COMMENT, UNREAD, OTHER_FILE}
    if subject.domain.formula:
        assert subject.domain.formula(seed, seed)["score"] == pytest.approx(1)


def test_how_a_file_is_saved_changes_nothing(subject):
    saved = subject.mutators.resave(subject.seed)
    assert saved != subject.seed
    assert_perfect(subject.evaluate({splitext(name)[0] + splitext(name)[1].upper(): saved[name] for name in saved}))


@pytest.mark.parametrize("content", [None, b"", b"\xff\x00" * 50, "I am sorry, but I cannot help with that."])
def test_nothing_scores_zero(subject, content):
    evaluation = subject.evaluate({} if content is None else dict.fromkeys(subject.seed, content))
    assert evaluation["score"] == 0
    assert evaluation["fidelity"] == 0


def test_dropping_the_first_record_costs_little(subject):
    evaluation = subject.evaluate(subject.mutators.drop_first_record(subject.seed))
    assert 0.75 <= evaluation["fidelity"] < 1


def test_dropping_half_costs_about_half(subject):
    evaluation = subject.evaluate(subject.mutators.drop_half(subject.seed))
    assert 0.2 < evaluation["fidelity"] <= 0.7
    assert evaluation["score"] < 0.9


def test_changing_one_thing_is_damage_that_names_its_file(subject):
    dice = random.Random(0)
    for _ in range(200 if EXHAUSTIVE else 5):
        evaluation = subject.evaluate(subject.mutators.change_one_thing(subject.seed, dice))
        assert 0.75 <= evaluation["fidelity"] < 1
        assert {entry.get("file") for entry in evaluation["damage"]} <= set(subject.seed)


def test_any_prefix_or_spoiled_byte_gives_a_result(subject):
    dice = random.Random(1)
    for _ in range(200 if EXHAUSTIVE else 4):
        name, data = dice.choice(sorted(binary_files(subject.seed).items()))
        cut = dice.randrange(len(data))
        assert_sound(subject, subject.seed | {name: data[:cut]})
        assert_sound(subject, subject.seed | {name: data[:cut] + dice.randbytes(4) + data[cut + 4 :]})


def test_any_mangling_gives_a_result(subject):
    dice = random.Random(2)
    for _ in range(500 if EXHAUSTIVE else 8):
        assert_sound(subject, subject.mutators.mangle(subject.seed, dice))


def test_no_metadata_is_read_beyond_the_settings(subject):
    metadata = WatchedMetadata(subject.metadata)
    Reference(subject.domain, subject.seed, metadata).compare(subject.mutators.drop_first_record(subject.seed))
    assert metadata.asked <= set(subject.domain.settings)
