"""What a rule for Office files is given, and what it gives back."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from docrelay.grading.accidents.alignment import Hunk, alike_pairs, equal_pairs, gaps
from docrelay.grading.accidents.office.package import Package
from docrelay.scoring.records import Document, Record

STORIES = ("paragraph", "header", "footer", "footnote", "endnote", "note")
_WINDOW = 40
_NAMED = ("name", "table", "part")

Repair = Callable[[Package], None]


@dataclass(frozen=True)
class Loss:
    """`old` is the earlier record that was harmed. `repair` changes the edited file, and `replaces` a record of it."""

    rule: str
    message: str
    place: str
    old: Record | None = None
    repair: Repair | None = None
    replaces: Record | None = None

    @property
    def identity(self) -> Hashable:
        """The same in every later version of the file."""
        return self.rule, self.old or (self.message, self.place)


@dataclass(frozen=True)
class Passage:
    """Paragraphs that are gone, and the unlike ones in their place."""

    old: list[Record]
    new: list[Record]


class OfficeEdit:
    """Two versions of a file. The records of `new` have the keys of `old`, and their own `place` and `data`."""

    def __init__(self, form: str, old: Document, new: Document, before: Package, after: Package) -> None:
        self.form, self.old, self.new, self.before, self.after = form, old, new, before, after

    @property
    def paragraphs(self) -> dict[Record, Record]:
        """What became of each earlier paragraph that is still there, by its words."""
        return self._aligned[0]

    @property
    def passages(self) -> list[Passage]:
        return self._aligned[1]

    @cached_property
    def _aligned(self) -> tuple[dict[Record, Record], list[Passage]]:
        return align_paragraphs(self.form, self.old, self.new)

    @cached_property
    def cells(self) -> dict[str, Record]:
        """The edited file's cells, by their earlier addresses."""
        return {cell.key: cell for cell in self.new["cell"]}

    @cached_property
    def changed_cells(self) -> list[tuple[Record, Record]]:
        pairs = ((old, self.cells.get(old.key)) for old in self.old["cell"])
        return [(old, new) for old, new in pairs if new and old.fields != new.fields]

    @cached_property
    def sheet_parts(self) -> dict[str, str]:
        """For each sheet that is still there, by its earlier name: its part in the edited file."""
        return {sheet.record.key: sheet.part.name for sheet in self.new.extra.get("sheets", [])}

    def has_moved(self, sheet: str, formula: str = "") -> bool:
        """Whether an address on this sheet, or on one that the formula names, means another cell than it did."""
        return any(moved.name == sheet or moved.prefix in formula for moved in self._moved_sheets)

    @cached_property
    def _moved_sheets(self) -> list[Any]:
        """The reader's, in the earlier file."""
        sheets = self.new.extra.get("sheets", [])
        names = {sheet.record.key for sheet in sheets if any(cell.key != cell.place for cell in sheet.cells)}
        return [sheet for sheet in self.old.extra.get("sheets", []) if sheet.name in names]

    @cached_property
    def lost_sheets(self) -> list[str]:
        """As a formula would name them, such as `'Unit costs'!`."""
        return [sheet.prefix for sheet in self.old.extra.get("sheets", []) if sheet.name not in self.sheet_parts]

    @cached_property
    def lost_names(self) -> set[str]:
        """The defined names, tables and other workbooks (`[1]`) that formulas can no longer use, in lower case."""
        had, has = (
            {re.split("!|external link ", record.key)[-1].lower() for kind in _NAMED for record in side[kind]}
            for side in (self.old, self.new)
        )
        return had - has

    def line_stays(self, sheet: str, row: int, column: int) -> bool:
        """False if the row or the column went: it had cells, and none of them is left."""
        had, has = self._lines
        lines = ((sheet, row, 0), (sheet, 0, column))
        return sheet in self.sheet_parts and all(line in has or line not in had for line in lines)

    @cached_property
    def _lines(self) -> tuple[set[tuple[str, int, int]], set[tuple[str, int, int]]]:
        had, has = set(), set()
        for cell in self.old["cell"]:
            lines = {(cell.data.sheet, cell.data.row, 0), (cell.data.sheet, 0, cell.data.column)}
            if content_of(cell):
                had |= lines
                if cell.key in self.cells and content_of(self.cells[cell.key]):
                    has |= lines
        return had, has


def content_of(record: Record) -> str:
    return record["text"] or record["formula"] or record["value"]


def align_paragraphs(form: str, before: Document, after: Document) -> tuple[dict[Record, Record], list[Passage]]:
    """What became of each paragraph whose words stayed, and the passages between those."""
    partners: dict[Record, Record] = {}
    passages = []
    for kind in STORIES:
        ours, theirs = _by_owner(form, before[kind]), _by_owner(form, after[kind])
        for owner in ours | theirs:
            old, new = ours.get(owner, []), theirs.get(owner, [])
            pairs = _paired(old, new)
            partners |= {old[index]: new[other] for index, other in pairs}
            for hunk in gaps(pairs, Hunk(range(len(old)), range(len(new)))):
                passages.append(Passage([old[n] for n in hunk.old], [new[n] for n in hunk.new]))
    return partners, passages


def _by_owner(form: str, paragraphs: Iterable[Record]) -> dict[str, list[Record]]:
    """A slide's paragraphs are paired within their shape."""
    groups: dict[str, list[Record]] = {}
    for record in paragraphs:
        groups.setdefault(record["in"] if form == "pptx" else "", []).append(record)
    return groups


def _paired(old: Sequence[Record], new: Sequence[Record]) -> list[tuple[int, int]]:
    """The identical ones, then those with the same text, then those with most of it. One that moved has no partner."""
    whole = Hunk(range(len(old)), range(len(new)))
    pairs = equal_pairs([record.identity for record in old], [record.identity for record in new])
    hunks = list(gaps(pairs, whole))
    moved = {old[n].identity for hunk in hunks for n in hunk.old if old[n]["text"]}
    moved &= {new[n].identity for hunk in hunks for n in hunk.new}
    for hunk in hunks:
        ours = {n: old[n]["text"] for n in hunk.old if old[n].identity not in moved}
        theirs = {n: new[n]["text"] for n in hunk.new if new[n].identity not in moved}
        our_places, their_places = list(ours), list(theirs)
        same = [(our_places[a], their_places[b]) for a, b in equal_pairs([*ours.values()], [*theirs.values()])]
        pairs += same
        for rest in gaps(same, hunk):
            pairs += _alike(
                {n: ours[n] for n in rest.old if n in ours}, {n: theirs[n] for n in rest.new if n in theirs}
            )
    return sorted(pairs)


def _alike(old: dict[int, str], new: dict[int, str]) -> list[tuple[int, int]]:
    """A long stretch, as after a change to every paragraph, is paired a window at a time."""
    ours, theirs = list(old), list(new)
    pairs: list[tuple[int, int]] = []
    row = column = 0
    while row < len(ours) and column < len(theirs):
        rows, columns = ours[row : row + _WINDOW], theirs[column : column + _WINDOW]
        found = alike_pairs({n: old[n] for n in rows}, {n: new[n] for n in columns})
        pairs += found
        row += rows.index(found[-1][0]) + 1 if found else _WINDOW
        column += columns.index(found[-1][1]) + 1 if found else _WINDOW
    return pairs
