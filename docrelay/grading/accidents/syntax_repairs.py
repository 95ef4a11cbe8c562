"""Repairs that would be guesses, were it not that they make a broken file parse again."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from docrelay.grading.accidents.blocks import cut_at_a_line_end
from docrelay.grading.accidents.characters import CURLY, ENTITY, STRAIGHT, unescaped
from docrelay.grading.accidents.edit import Accident, Edit, excerpt, one_line, split_lines
from docrelay.grading.accidents.placeholders import placeholders
from docrelay.grading.accidents.syntax import Fault

_MOST_HUNKS_TRIED = 8
_SENTENCE = re.compile(r"[A-Z][a-z'’,.!]*+(?: [^\s={};]++){2,}(?<=[.!:])$")


def candidates(edit: Edit, fault: Fault) -> Iterator[list[Accident]]:
    """Each is to be tried on its own."""
    yield _replaced(edit, "curly-quotes", CURLY, lambda quote: quote.translate(STRAIGHT), "a straight quote")
    yield _replaced(edit, "html-escapes", ENTITY, unescaped, "the character itself")
    yield _replaced(edit, "escaped-newlines", r"\\n", lambda _: "\n", "a line end")
    yield _replaced(edit, "no-break-space", "\xa0", lambda _: " ", "a space")
    yield list(cut_at_a_line_end(edit))
    yield list(_stray_sentences(edit))
    notes = [[accident] for accident in placeholders(edit, is_broken=True) if len(accident.repair or ()) > 1]
    yield from notes[:_MOST_HUNKS_TRIED]
    yield from islice(_slips(edit, fault), _MOST_HUNKS_TRIED)


def _stray_sentences(edit: Edit) -> Iterator[Accident]:
    for hunk in edit.hunks:
        filled = [place for place in hunk.new if edit.new[place].strip()]
        stray = [place for place in filled if _SENTENCE.match(edit.new[place]) and edit.context(place) == "bare"]
        if stray and not hunk.old:
            spans = [hunk.new] if stray == filled else map(one_line, stray)
            yield from (
                Accident("chat", f"{excerpt(edit.new[stray[0]])} was left in the file", span, []) for span in spans
            )


def _replaced(edit: Edit, rule: str, pattern: str, plain: Callable[[str], str], meant: str) -> list[Accident]:
    accidents = []
    for place, line in edit.written.items():
        repaired = line
        bare = [found for found in re.finditer(pattern, line) if edit.context(place, found.start()) == "bare"]
        for found in reversed(bare):
            repaired = repaired[: found.start()] + plain(found[0]) + repaired[found.end() :]
        if bare:
            accidents.append(Accident(rule, f"{bare[0][0]} stands for {meant}", one_line(place), split_lines(repaired)))
    return accidents


def _slips(edit: Edit, fault: Fault) -> Iterator[list[Accident]]:
    """A change that does nothing but lose a bracket, a quote or a separator can hardly be the wanted one."""
    for hunk in edit.hunks:
        old = edit.old[hunk.old.start : hunk.old.stop]
        was, now = ("".join("".join(lines).split()) for lines in (old, edit.new[hunk.new.start : hunk.new.stop]))
        if 0 < len(was) - len(now) <= 3 and _words(was) == _words(now):
            yield [Accident("syntax", describe(fault), hunk.new, old)]


def _words(text: str) -> str:
    return re.sub(r"""[()\[\]{}<>"',;:]""", "", text)


def describe(fault: Fault) -> str:
    return f"the file no longer parses: {fault.what}"
