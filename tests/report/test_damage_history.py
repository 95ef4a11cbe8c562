"""New damage, told from inherited."""

import pytest

import docrelay
from docrelay.report.site.damage_history import DamageHistory
from docrelay.report.site.line_index import LineIndex
from docrelay.report.site.whole_damage import Listing

LINES = [f"Paragraph {number} says {'this' * number}." for number in range(9)]


def ages(*documents):
    """For each document in turn, each entry's kind and the step that first did it."""
    texts, history = LineIndex(), DamageHistory()
    for trip, paragraphs in enumerate(documents[1:], 1):
        seed, files = ({"a.txt": "\n\n".join(each)} for each in (documents[0], paragraphs))
        entries = docrelay.compare("text", seed, files)["damage"]
        since = history.add(2 * trip, texts.add_files(files), Listing(entries))["damage_since"]
    return sorted(zip((entry["kind"] for entry in entries), since, strict=True))


def test_the_second_loss_of_a_repeated_record_is_new():
    seed = [*LINES[:3], "Refrain.", *LINES[3:6], "Refrain.", *LINES[6:]]
    assert ages(seed, [*LINES[:6], "Refrain.", *LINES[6:]], LINES) == [("lost", 2), ("lost", 4)]


def test_an_invention_is_inherited_when_it_shifts_and_new_when_it_is_repeated():
    once = [*LINES[:6], "Spam!", *LINES[6:]]
    twice = [LINES[1], "Spam!", *once[2:]]
    assert ages(LINES, once, once[1:]) == [("invented", 2), ("lost", 4)]
    assert [age for age in ages(LINES, once, twice) if age[0] == "invented"] == [("invented", 2), ("invented", 4)]


def test_a_fault_that_was_mended_and_made_again_is_new():
    assert ages(LINES, LINES[1:], LINES, LINES[1:]) == [("lost", 6)]


@pytest.mark.parametrize("earlier", [None, Listing([], is_whole=False)])
def test_after_a_step_with_no_whole_list_nothing_is_called_new(earlier):
    history = DamageHistory()
    history.add(2, {}, earlier)
    assert history.add(4, {}, Listing([{"kind": "lost", "list": "cue", "key": "a"}]))["damage_since"] == [None]
