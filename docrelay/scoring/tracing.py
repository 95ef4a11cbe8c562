"""The engine's own pairing: what became of each seed record. The same rule in every domain."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil, sqrt

from rapidfuzz.distance import LCSseq, Levenshtein

from docrelay.scoring.pairing import Places, blocks, equal_places, text_matrix, unpaired
from docrelay.scoring.records import Record
from docrelay.scoring.similarity import as_numbers

# Records that share less than this are one lost and one invented, not one changed.
MIN_SIMILARITY = 0.5
_CHARACTERS_A_BLOCK = 150_000
_CHARACTERS_A_RECORD = 2_000
_CELLS_FOR_LCS = 100_000_000


@dataclass(frozen=True)
class Trace:
    """Indices in one list of the seed and the candidate. A record can be both changed and moved."""

    changed: Places
    moved: Places
    lost: list[int]
    invented: list[int]

    @property
    def harmed(self) -> int:
        """How many of the seed's records are not intact."""
        return len(self.lost) + len({*self.changed, *self.moved})


def trace(seed: Sequence[Record], candidate: Sequence[Record], ordered: bool, keyed: bool = False) -> Trace:
    """Pair identical records, then those with the same unique key, then, unless `keyed`, those with similar content."""
    return pair(seed, candidate, ordered, keyed)[1]


def pair(
    seed: Sequence[Record], candidate: Sequence[Record], ordered: bool, keyed: bool = False
) -> tuple[Places, Trace]:
    """The pairs of identical records, and the trace."""
    ours, theirs = as_numbers((record.identity for record in seed), (record.identity for record in candidate))
    if ours == theirs:
        return [(n, n) for n in range(len(seed))], Trace([], [], [], [])
    same = aligned(ours, theirs) if ordered else []
    rows, columns = unpaired(same, len(seed), len(candidate))
    same += equal_places(((n, ours[n]) for n in rows), ((n, theirs[n]) for n in columns))
    changed = _by_unique_key(seed, candidate, *unpaired(same, len(seed), len(candidate)))
    if not keyed:
        changed += _by_similarity(seed, candidate, *unpaired(same + changed, len(seed), len(candidate)))
    moved = out_of_order(sorted(same + changed)) if ordered else []
    return same, Trace(sorted(changed), moved, *unpaired(same + changed, len(seed), len(candidate)))


def aligned(ours: list[int], theirs: list[int]) -> Places:
    """Aligning first lets a record that repeats pair with its own copy."""
    if len(ours) * len(theirs) <= _CELLS_FOR_LCS:
        edits = LCSseq.editops(ours, theirs)
    else:  # Nearly the same alignment, in linear memory.
        edits = Levenshtein.editops(ours, theirs, score_hint=64)
    return [(block.a + n, block.b + n) for block in edits.as_matching_blocks() for n in range(block.size)]


def _by_unique_key(seed: Sequence[Record], candidate: Sequence[Record], rows: list[int], columns: list[int]) -> Places:
    """A key that stands once on each side is an identifier, however much else changed."""
    ours, theirs = Counter(record.key for record in seed), Counter(record.key for record in candidate)
    unique = {key for key, count in ours.items() if key and count == theirs[key] == 1}
    return equal_places(
        ((n, seed[n].key) for n in rows if seed[n].key in unique),
        ((n, candidate[n].key) for n in columns),
    )


def _by_similarity(seed: Sequence[Record], candidate: Sequence[Record], rows: list[int], columns: list[int]) -> Places:
    ours, theirs = {n: _content(seed[n]) for n in rows}, {n: _content(candidate[n]) for n in columns}
    size = sqrt(sum(map(len, ours.values())) * sum(map(len, theirs.values())))
    return [
        (some_rows[row], some_columns[column])
        for some_rows, some_columns in blocks(rows, columns, at_least=max(1, ceil(size / _CHARACTERS_A_BLOCK)))
        for row, column in _closest_first([ours[n] for n in some_rows], [theirs[n] for n in some_columns])
    ]


def _content(record: Record) -> str:
    parts = [record.key, *(value for _, value in sorted(record.fields.items()))]
    return " ".join(parts).strip()[:_CHARACTERS_A_RECORD]


def _closest_first(ours: list[str], theirs: list[str]) -> Iterator[tuple[int, int]]:
    """Pair the texts that are each other's best match, round after round."""
    import numpy as np

    matrix = text_matrix(ours, theirs)
    rows, columns = np.arange(len(ours)), np.arange(len(theirs))
    distance = np.abs(np.subtract.outer(rows / len(ours), columns / len(theirs)))
    matrix = np.where(matrix >= MIN_SIMILARITY, matrix - distance / 100, 0)  # Between equals, the nearer one.
    while matrix.any():
        best = matrix.argmax(axis=1)
        open_rows, open_columns = matrix.max(axis=1) > 0, matrix.max(axis=0) > 0
        mutual = open_rows & (matrix.argmax(axis=0)[best] == np.arange(len(rows)))
        yield from zip(rows[mutual].tolist(), columns[best[mutual]].tolist(), strict=True)
        open_rows[mutual] = open_columns[best[mutual]] = False
        matrix, rows, columns = matrix[np.ix_(open_rows, open_columns)], rows[open_rows], columns[open_columns]


def out_of_order(places: Places) -> Places:
    """The fewest pairs that explain the new order: those outside a longest rising run."""
    ends: list[int] = []
    lengths = []
    for _, place in places:
        length = bisect_left(ends, place)
        ends[length : length + 1] = [place]
        lengths.append(length)
    wanted, moved = len(ends) - 1, []
    for pair, length in zip(reversed(places), reversed(lengths), strict=True):
        if length == wanted:
            wanted -= 1
        else:
            moved.append(pair)
    return moved[::-1]
