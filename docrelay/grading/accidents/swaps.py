"""Lines up the tokens of changed lines, to tell what an odd character or number stands in place of."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from docrelay.grading.accidents.alignment import Hunk, equal_pairs, gaps
from docrelay.grading.accidents.edit import Accident, Edit, one_line

Fold = Callable[[str], str]


@dataclass(frozen=True)
class Swap:
    """A token of a written line that the earlier text lacks at that point.

    `was` is the token that it replaced, or None in new text. `is_alone` says that the line has no other kind of change,
    and `is_embedded` that the tokens on both sides of it have stayed.
    """

    place: int
    column: int
    text: str
    was: str | None = None
    is_alone: bool = False
    is_embedded: bool = False


class _Token(NamedTuple):
    place: int
    column: int
    text: str
    key: str
    is_special: bool


def find_swaps(edit: Edit, special: str, fold: Fold) -> Iterator[Swap]:
    """The matches of `special` that are new. `fold` spells a match, and any token that it may replace, the same way."""
    pattern, fold = re.compile(special), cache(fold)
    tokenizer = re.compile(rf"(?P<special>{special})|[A-Za-z0-9]+|(?s:.)")
    for hunk in edit.hunks:
        suspects = {place for place in hunk.new if place in edit.written and pattern.search(edit.new[place])}
        if not suspects:
            continue
        old_keys = [pattern.sub(lambda found: fold(found[0]), edit.old[place]) for place in hunk.old]
        new_keys = [pattern.sub(lambda found: fold(found[0]), edit.new[place]) for place in hunk.new]
        same = [(hunk.old[old], hunk.new[new]) for old, new in equal_pairs(old_keys, new_keys)]
        parts = [(Hunk(one_line(old), one_line(new)), True) for old, new in same]
        parts += [(gap, False) for gap in gaps(same, hunk)]
        for part, is_alone in parts:
            if not suspects.isdisjoint(part.new):
                old, new = _tokens(edit.old, part.old, tokenizer, fold), _tokens(edit.new, part.new, tokenizer, fold)
                yield from (swap for swap in _compare(old, new, is_alone) if swap.place in suspects)


def _tokens(lines: list[str], places: range, tokenizer: re.Pattern[str], fold: Fold) -> list[_Token]:
    tokens = []
    for place in places:
        for found in tokenizer.finditer(lines[place]):
            is_special = found["special"] is not None
            tokens.append(
                _Token(place, found.start(), found[0], fold(found[0]) if is_special else found[0], is_special)
            )
    return tokens


def _compare(old: list[_Token], new: list[_Token], is_alone: bool) -> Iterator[Swap]:
    pairs = equal_pairs([token.key for token in old], [token.key for token in new])
    partners = {-1: -1, len(new): len(old)} | {new_index: old_index for old_index, new_index in pairs}
    for index, token in enumerate(new):
        if not token.is_special:
            continue
        partner = partners.get(index)
        if partner is None:
            yield Swap(token.place, token.column, token.text)
        elif old[partner].text != token.text:
            steps = [step for step in (-2, -1, 1, 2) if -1 <= index + step <= len(new)]
            stayed = [partners.get(index + step) == partner + step for step in steps]
            # A lone match amid new text is chance.
            was = old[partner].text if sum(stayed) >= 2 else None
            yield Swap(token.place, token.column, token.text, was, is_alone, all(stayed))


def swapped_back(edit: Edit, rule: str, repairs: Iterable[tuple[Swap, str | None, str]]) -> Iterator[Accident]:
    """An accident for each line, from each swap with the text that should replace it and a message."""
    by_line = defaultdict(list)
    for repair in repairs:
        by_line[repair[0].place].append(repair)
    for place, entries in sorted(by_line.items()):
        entries.sort(key=lambda entry: entry[0].column)
        line, parts, copied = edit.new[place], [], 0
        for swap, text, _ in entries:
            parts += [line[copied : swap.column], text or ""]
            copied = swap.column + len(swap.text)
        is_known = all(text is not None for _, text, _ in entries)
        yield Accident(rule, entries[0][2], one_line(place), ["".join(parts) + line[copied:]] if is_known else None)
