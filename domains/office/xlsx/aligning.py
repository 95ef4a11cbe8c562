"""Line up a candidate's sheet with the seed's, so that one deleted row does not change every cell below it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from docrelay.scoring.similarity import as_numbers
from docrelay.scoring.tracing import out_of_order
from domains.office._ooxml.matching import pair_equal, pair_similar
from domains.office.xlsx.cells import Sheet

Grid = dict[int, dict[int, str]]  # Values by row, and then by column.
Lines = Mapping[int, tuple[str, ...]]


class Axis:
    """The seed's row (or column) for each of the candidate's."""

    def __init__(self, ours: Lines, theirs: Lines) -> None:
        self._ours, self._theirs = sorted(ours), sorted(theirs)
        self._pairs = _matched(ours, theirs)
        # The pairs that kept their order. Blank and rewritten lines keep their distance from these.
        self._anchors = [(0, 0), *_longest_rising(sorted(self._pairs.items()))]
        self._taken = set(self._pairs.values())
        self.is_identity = all(other == index for other, index in self._pairs.items())

    def partner(self, line: int) -> int | None:
        """None for a line that was inserted."""
        if self.is_identity or line in self._pairs:
            return self._pairs.get(line, line)
        at = bisect_right(self._anchors, line, key=lambda anchor: anchor[0])
        other, index = self._anchors[max(0, at - 1)]
        guess = index + line - other
        has_room = at == len(self._anchors) or guess < self._anchors[at][1]
        return guess if has_room and guess not in self._taken else None

    def nearest(self, line: int) -> int:
        """For a reference, which must point somewhere."""
        partner = self.partner(line)
        if partner is not None:
            return partner
        at = bisect_right(self._anchors, line, key=lambda anchor: anchor[0])
        return self._anchors[at][1] - 1 if at < len(self._anchors) else line

    def gaps(self) -> Iterator[tuple[int, int]]:
        """Where lines moved because blank ones came or went: the candidate's next line, and how many came."""
        for (other, index), (next_other, next_index) in pairwise(self._anchors):
            shift = (next_other - other) - (next_index - index)
            filled = _between(self._theirs, other, next_other) - _between(self._ours, index, next_index) if shift else 0
            if shift != filled:
                yield next_other, shift - filled


def align(seed: Sheet, candidate: Sheet) -> tuple[Axis, Axis]:
    """Rows and columns. They are left where they are unless moving them explains more cells."""
    with_results = all(any(cell.data.result for cell in sheet.cells) for sheet in (seed, candidate))
    ours, theirs = _grid(seed, with_results), _grid(candidate, with_results)
    unmoved = Axis({}, {})
    if ours == theirs:
        return unmoved, unmoved
    columns = Axis(_lines(_transposed(ours)), _lines(_transposed(theirs)))
    choices = [(unmoved, unmoved), (Axis(_lines(ours), _lines(theirs)), unmoved)]
    if not columns.is_identity:
        shared = {column: columns.partner(column) for column in _transposed(theirs)}
        kept = set(shared.values())
        our_rest = {row: tuple(cells[column] for column in cells if column in kept) for row, cells in ours.items()}
        their_rest = {row: tuple(cells[column] for column in cells if shared[column]) for row, cells in theirs.items()}
        choices += [(unmoved, columns), (Axis(our_rest, their_rest), columns)]
    return max(choices, key=lambda axes: _cells_explained(ours, theirs, *axes))


def _grid(sheet: Sheet, with_results: bool) -> Grid:
    """A formula's text changes when it moves, so its result stands for it, or only the fact that it is one."""
    grid: Grid = defaultdict(dict)
    for cell in sheet.cells:
        if "value" in cell.fields:
            grid[cell.data.row][cell.data.column] = cell.fields["value"]
        elif "formula" in cell.fields:
            grid[cell.data.row][cell.data.column] = cell.data.result if with_results else "="
    return dict(sorted(grid.items()))


def _transposed(grid: Grid) -> Grid:
    columns: Grid = defaultdict(dict)
    for row, cells in grid.items():
        for column, value in cells.items():
            columns[column][row] = value
    return dict(sorted(columns.items()))


def _lines(grid: Grid) -> Lines:
    return {line: tuple(cells.values()) for line, cells in grid.items()}


def _cells_explained(ours: Grid, theirs: Grid, rows: Axis, columns: Axis) -> int:
    equal = 0
    for row, cells in theirs.items():
        placed = cells if columns.is_identity else {columns.partner(at) or 0: value for at, value in cells.items()}
        equal += len(placed.items() & ours.get(rows.partner(row) or 0, {}).items())
    return equal - len([*rows.gaps(), *columns.gaps()])


def _matched(ours: Lines, theirs: Lines) -> dict[int, int]:
    our_lines, their_lines = list(ours), list(theirs)
    edits = Levenshtein.editops(*as_numbers(ours.values(), theirs.values()), score_hint=64)
    blocks = edits.as_matching_blocks()
    pairs = {their_lines[block.b + n]: our_lines[block.a + n] for block in blocks for n in range(block.size)}
    pair_equal(pairs, ours, theirs)
    pair_similar(pairs, ours, theirs)
    return pairs


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    moved = set(out_of_order(pairs))
    return [pair for pair in pairs if pair not in moved]


def _between(lines: list[int], low: int, high: int) -> int:
    return bisect_left(lines, high) - bisect_right(lines, low)
