"""A comment belongs to the record beside it: one that has gone to another record has moved, whatever it says."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property

from docrelay.scoring.pairing import Places, equal_places, unpaired
from docrelay.scoring.records import COMMENT, SYNTAX, Document, Record
from docrelay.scoring.tracing import Trace, out_of_order, trace

_NO_LETTERS = re.compile(r"[\W_]+")
_CODE = re.compile(r"[^\W_]|[][(){}]")


@dataclass(frozen=True)
class Position:
    """Where a comment stands. It speaks of its own line or, if it has that to itself, of the next line of code."""

    code: str  # The letters and digits of that line.
    on_record: bool  # Whether a record starts there.
    nearest: list[Record]  # Those that start there, or else on the next line that has any.
    previous: list[Record]
    section: list[Record]  # Under a comment on its own line, all the records down to the next such comment.
    passage: int  # The same for the lines of one block of comment, and 0 for a comment after code.
    leads_file: bool  # Nothing is above it or, if it is set apart, only one opening line.
    set_apart: bool  # A blank line follows, so it may as well speak of what came before.


class Layout:
    """The position of each comment of a document. `texts` are its files, by the names that its records have."""

    def __init__(self, document: Document, texts: Mapping[str, str]) -> None:
        self.document, self._texts = document, texts

    @cached_property
    def positions(self) -> list[Position | None]:
        comments: dict[str | None, list[Record]] = defaultdict(list)
        records: dict[str | None, list[Record]] = defaultdict(list)
        for kind, listed in self.document.lists.items():
            for record in listed:
                if record.line and kind != SYNTAX:
                    (comments if kind == COMMENT else records)[record.file].append(record)
        found: dict[Record, Position] = {}
        for name, text in self._texts.items():
            if name in comments:
                found |= _positions(comments[name], records[name], ["", *text.split("\n")])
        return [found.get(comment) for comment in self.document[COMMENT]]

    @cached_property
    def code_lines(self) -> set[str]:
        whole = {_letters(line) for text in self._texts.values() for line in text.split("\n")}
        return whole | {position.code for position in self.positions if position}


def trace_comments(seed: Layout, candidate: Layout, traces: Mapping[str, Trace]) -> Trace:
    """What became of each comment, given what became of the other records."""
    ours, theirs = seed.document[COMMENT], candidate.document[COMMENT]
    if not ours or not theirs:
        return trace(ours, theirs, ordered=False)
    neighbours = _Neighbours(seed, candidate, traces)
    same: Places = []
    for with_code, with_record in ((True, True), (False, True), (True, False), (False, False)):
        rows, columns = unpaired(same, len(ours), len(theirs))  # Of equal comments, those in the same place pair first.
        same += equal_places(
            ((n, neighbours.signature(ours[n], seed.positions[n], with_code, with_record)) for n in rows),
            ((n, neighbours.signature(theirs[n], candidate.positions[n], with_code, with_record)) for n in columns),
        )
    rows, columns = unpaired(same, len(ours), len(theirs))
    rest = trace([ours[n] for n in rows], [theirs[n] for n in columns], ordered=False)
    moved = {(a, b) for a, b in same if neighbours.differ(seed.positions[a], candidate.positions[b])}
    return Trace(
        changed=[(rows[row], columns[column]) for row, column in rest.changed],
        moved=sorted(moved.union(_shuffled(seed, candidate, sorted(set(same) - moved)))),
        lost=[rows[row] for row in rest.lost],
        invented=[columns[column] for column in rest.invented],
    )


def _shuffled(seed: Layout, candidate: Layout, same: Places) -> Places:
    """The lines of one block of comment are read in their order. One that repeats, such as a rule, proves nothing."""
    ours, theirs = seed.document[COMMENT], candidate.document[COMMENT]
    repeats = Counter(comment["text"] for comment in ours) | Counter(comment["text"] for comment in theirs)
    passages: dict[Hashable, Places] = defaultdict(list)
    for a, b in same:
        before, after = seed.positions[a], candidate.positions[b]
        if before and after and before.passage and after.passage and repeats[ours[a]["text"]] == 1:
            passages[ours[a].file, before.passage, theirs[b].file, after.passage].append((a, b))
    return [pair for pairs in passages.values() for pair in out_of_order(pairs)]


class _Neighbours:
    """Tells whether two comments stand by the same record, though that record may have changed."""

    def __init__(self, seed: Layout, candidate: Layout, traces: Mapping[str, Trace]) -> None:
        self._seed, self._candidate = seed, candidate
        self._originals: dict[Record, Record] = {}
        self._displaced: set[Record] = set()  # Their own entries explain what stands beside a comment now.
        for kind, found in traces.items():
            ours, theirs = seed.document[kind], candidate.document[kind]
            self._originals.update((theirs[b], ours[a]) for a, b in found.changed)
            self._displaced.update(ours[a] for a in [*found.lost, *(a for a, _ in found.moved)])
            self._displaced.update(theirs[b] for b in [*found.invented, *(b for _, b in found.moved)])
        self._identities: dict[int, frozenset[Hashable]] = {}

    def signature(self, comment: Record, position: Position | None, with_code: bool, with_record: bool) -> Hashable:
        code = position.code if position and with_code else None
        return comment.identity, code, self._identify(position.nearest) if position and with_record else None

    def differ(self, ours: Position | None, theirs: Position | None) -> bool:
        if ours is None or theirs is None or (ours.leads_file and theirs.leads_file):
            return False
        if ours.on_record and theirs.on_record:
            after_same = ours.set_apart and theirs.set_apart and self._meet(ours.previous, theirs.previous)
            return not (self._precede_same(ours, theirs) or after_same)
        if not ours.on_record and not theirs.on_record and self._changed_lines(ours, theirs):
            return True
        owners = [position.nearest if position.on_record else position.previous for position in (ours, theirs)]
        return not (self._precede_same(ours, theirs) or self._meet(*owners))

    def _precede_same(self, ours: Position, theirs: Position) -> bool:
        """The records under a comment may change places among themselves."""
        if self._meet(ours.nearest, theirs.nearest):
            return True
        return self._meet(ours.nearest, theirs.section) and self._meet(ours.section, theirs.nearest)

    def _changed_lines(self, ours: Position, theirs: Position) -> bool:
        """Inside a record: the comment has left a line that is still there, for one that was there before."""
        if ours.code in theirs.code or theirs.code in ours.code:
            return False
        return ours.code in self._candidate.code_lines and theirs.code in self._seed.code_lines

    def _meet(self, ours: list[Record], theirs: list[Record]) -> bool:
        if not self._identify(ours).isdisjoint(self._identify(theirs)) or not (ours or theirs):
            return True
        return any(side and self._displaced.issuperset(side) for side in (ours, theirs))

    def _identify(self, records: list[Record]) -> frozenset[Hashable]:
        if id(records) not in self._identities:  # Many comments can share one long list.
            self._identities[id(records)] = frozenset(self._originals.get(one, one).identity for one in records)
        return self._identities[id(records)]


def _positions(comments: list[Record], records: list[Record], lines: list[str]) -> dict[Record, Position]:
    """`lines` count from 1."""
    starting: dict[int, list[Record]] = defaultdict(list)
    for record in records:
        starting[record.line or 0].append(record)
    starts = sorted(starting)
    comments = [comment for comment in comments if (comment.line or 0) < len(lines)]
    letters = _Letters(lines)
    filled = _comment_lines(comments, letters)
    subjects: dict[int, int] = {}  # From a line of comment to the next line of code.
    for line in sorted(filled, reverse=True):
        below = line + 1
        while below < len(lines) and below not in filled and below not in starting and not _CODE.search(lines[below]):
            below += 1
        subjects[line] = subjects.get(below, below)
    for comment in comments:  # The rest of a line is its code.
        if comment.line and comment.line not in filled:
            letters[comment.line] = letters[comment.line].removesuffix(_letters(comment["text"]))
    heads = sorted(set(subjects.values()))
    sections = {
        head: [
            record for line in starts[bisect_left(starts, head) : bisect_left(starts, end)] for record in starting[line]
        ]
        for head, end in zip(heads, [*heads[1:], len(lines)], strict=False)
    }
    passages: dict[int, int] = {}
    for line in sorted(filled):
        passages[line] = passages.get(line - 1, line)
    found = {}
    for comment in comments:
        alone = comment.line in filled
        line = subjects.get(comment.line or 0, comment.line or 0)
        place = bisect_left(starts, line)
        nearest = starting[starts[place]] if place < len(starts) else []
        set_apart = alone and not lines[line - 1].strip()
        found[comment] = Position(
            code=letters[line],
            on_record=line in starting,
            nearest=nearest,
            previous=starting[starts[place - 1]] if place else [],
            section=sections[line] if alone else nearest,
            passage=passages.get(comment.line or 0, 0),
            leads_file=alone and (place == 0 or (place == 1 and set_apart)),
            set_apart=set_apart,
        )
    return found


class _Letters(dict[int, str]):
    """The letters and digits of each line, worked out when asked for."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines

    def __missing__(self, line: int) -> str:
        self[line] = _letters(self.lines[line]) if line < len(self.lines) else ""
        return self[line]


def _comment_lines(comments: list[Record], letters: _Letters) -> set[int]:
    """The lines that hold nothing but comment, whatever marks the format puts round it."""
    filled = set()
    for comment in comments:
        text, line, done = _letters(comment["text"]), comment.line or 0, 0
        if letters.lines[line].lstrip().startswith((")", "]", "}")):
            continue
        while line < len(letters.lines) and text.startswith(letters[line], done):
            filled.add(line)
            done += len(letters[line])
            line += 1
            if done == len(text):
                break
    return filled


def _letters(text: str) -> str:
    return _NO_LETTERS.sub("", text)
