"""Undoing the changes to a text file that its scope closes, and no others.

A first guess goes by the record that each line belongs to. What that leaves is searched for, line by line and then
token by token. Every candidate is parsed, and counts only if the open records are as the edit left them.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from docrelay.core.errors import Unscorable
from docrelay.grading.accidents.alignment import Hunk, equal_pairs, gaps
from docrelay.guard.scoped_records import Reading, ScopedRecords

_MOST_PARSES, _FEWEST_PARSES, _BYTES_TO_PARSE = 1_500, 5, 3_000_000
_TOKEN = re.compile(rb'\s*(?:"(?:[^"\\\n]|\\.)*"?|[\w.\x80-\xff]+|\S|\Z)')


class _Piece(NamedTuple):
    old: bytes
    new: bytes


class _Line(NamedTuple):
    text: bytes
    is_closed: bool


def without_breaches(records: ScopedRecords, before: bytes, after: bytes, reading: Reading) -> bytes | None:
    """None if no safe repair was found."""
    search = _Search(records, after, reading)
    old, new = _owned_lines(before, records.before), _owned_lines(after, reading)
    search.offer(b"".join(_by_owner(old, new)))
    if reading.wanted() == records.before.wanted():  # Nothing was wanted, unless a new layout of open lines.
        has_new_layout = not search.breaches and _filled_lines(search.best) != _filled_lines(before)
        return search.best if has_new_layout else before
    for finest in (False, True):
        while search.breaches and search.undo_some(_pieces(before, search.best, by_token=finest)):
            pass
    return None if search.breaches else search.best


def _filled_lines(content: bytes) -> list[bytes]:
    return [line for line in content.splitlines() if line.strip()]


class _Search:
    """`best` is the candidate with the fewest breaches so far."""

    def __init__(self, records: ScopedRecords, after: bytes, reading: Reading) -> None:
        self._records, self._wanted, self._faults = records, reading.wanted(), reading.faults
        self._parses_left = max(_FEWEST_PARSES, min(_MOST_PARSES, _BYTES_TO_PARSE // (len(after) + 1)))
        self.best, self.breaches = after, len(records.breaches(reading))

    def offer(self, candidate: bytes) -> bool:
        self._parses_left -= 1
        try:
            reading = self._records.read(candidate)
        except Unscorable:
            return False
        if reading.faults > self._faults or reading.wanted() != self._wanted:
            return False
        breaches = len(self._records.breaches(reading))
        if breaches >= self.breaches:
            return False
        self.best, self.breaches = candidate, breaches
        return True

    def undo_some(self, pieces: list[_Piece]) -> bool:
        """Tries each run of changed pieces, the shortest first, until some length of run helps."""
        changed = [index for index, piece in enumerate(pieces) if piece.old != piece.new]
        undone: set[int] = set()
        for length in range(1, len(changed) + 1):
            for start in range(len(changed) - length + 1):
                if self._parses_left <= 0 or not self.breaches:
                    return False
                tried = undone.union(changed[start : start + length])
                if self.offer(b"".join(piece.old if n in tried else piece.new for n, piece in enumerate(pieces))):
                    undone = tried
            if undone:
                return True
        return False


def _owned_lines(content: bytes, reading: Reading) -> list[_Line]:
    """A line on which no record starts goes with the one above. If it opens a block, it goes with the one below."""
    texts = content.splitlines(keepends=True)
    starts: dict[int, bool] = {}
    for record, rule in reading.rules.items():
        if record.line:
            starts[record.line - 1] = starts.get(record.line - 1, True) and rule is not None
    for number in reversed(range(len(texts) - 1)):
        opens = texts[number].rstrip().endswith((b":", b"{", b"[")) or texts[number].startswith(b"[")
        if number not in starts and number + 1 in starts and opens:
            starts[number] = starts[number + 1]
    lines, is_closed = [], starts[min(starts)] if starts else False
    for number, text in enumerate(texts):
        is_closed = starts.get(number, is_closed)
        lines.append(_Line(text, is_closed))
    for number in reversed(range(len(lines) - 1)):  # Blank lines are closed only between closed ones.
        if not texts[number].strip() and not lines[number + 1].is_closed:
            lines[number] = _Line(texts[number], False)
    return lines


def _by_owner(old: Sequence[_Line], new: Sequence[_Line]) -> Iterator[bytes]:
    """The closed lines of `old` and the open lines of `new`."""
    for is_same, ours, theirs in _stretches(*([_key(line) for line in lines] for lines in (old, new))):
        if is_same:
            yield from (line.text for line in new[theirs])
            continue
        old_runs, new_runs = _runs(old[ours]), _runs(new[theirs])
        while old_runs or new_runs:
            are_alike = bool(old_runs and new_runs) and old_runs[0].is_closed == new_runs[0].is_closed
            takes_old = len(old_runs) > len(new_runs)
            if are_alike or takes_old:
                run = old_runs.pop(0)
                yield run.text if run.is_closed else b""
            if are_alike or not takes_old:
                run = new_runs.pop(0)
                yield b"" if run.is_closed else run.text


def _key(line: _Line) -> Hashable:
    """With the owner in the key, a closing brace is not paired with that of another function."""
    return line if line.text.strip() else line.text


def _runs(lines: Sequence[_Line]) -> list[_Line]:
    """Neighbours of one kind, joined. Blank lines go with the text that they were added or removed with."""
    blanks_lead = bool(lines and lines[-1].text.strip())
    in_turn = lines[::-1] if blanks_lead else lines
    is_closed = next((line.is_closed for line in in_turn if line.text.strip()), all(line.is_closed for line in lines))
    owned = []
    for line in in_turn:
        is_closed = line.is_closed if line.text.strip() else is_closed
        owned.append(_Line(line.text, is_closed))
    if blanks_lead:
        owned.reverse()
    return [
        _Line(b"".join(line.text for line in run), is_closed)
        for is_closed, run in groupby(owned, key=lambda line: line.is_closed)
    ]


def _pieces(before: bytes, after: bytes, *, by_token: bool) -> list[_Piece]:
    """Both versions, cut so that a changed piece is one line or one token."""
    split = _TOKEN.findall if by_token else lambda content: content.splitlines(keepends=True)
    old, new = split(before), split(after)
    pieces = []
    for is_same, ours, theirs in _stretches(old, new):
        if is_same:
            text = b"".join(old[ours])
            pieces.append(_Piece(text, text))
        else:
            pieces += [_Piece(*sides) for sides in zip_longest(old[ours], new[theirs], fillvalue=b"")]
    return pieces


def _stretches(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[bool, slice, slice]]:
    """The equal and the unequal stretches, in turn."""
    old_start = new_start = 0
    for ours, theirs in gaps(equal_pairs(old, new), Hunk(range(len(old)), range(len(new)))):
        yield True, slice(old_start, ours.start), slice(new_start, theirs.start)
        yield False, slice(ours.start, ours.stop), slice(theirs.start, theirs.stop)
        old_start, new_start = ours.stop, theirs.stop
    yield True, slice(old_start, None), slice(new_start, None)
