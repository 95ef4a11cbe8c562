"""Four ways for a formula to pair the seed's items with the candidate's."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from math import ceil, sqrt
from typing import TYPE_CHECKING, Generic, TypeVar

from docrelay.scoring.similarity import as_numbers, divide, mean

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import ArrayLike, NDArray

Item = TypeVar("Item")
Places = list[tuple[int, int]]
# Past this many unmatched items a side, only those at about the same place are compared, to stay linear.
BLOCK = 1_000


@dataclass(frozen=True)
class Pairing(Generic[Item]):
    """The seed's items with their partners, and those left over on each side. Iterating gives the pairs."""

    pairs: list[tuple[Item, Item]]
    lost: list[Item]
    invented: list[Item]

    def __iter__(self) -> Iterator[tuple[Item, Item]]:
        return iter(self.pairs)

    def __len__(self) -> int:
        return len(self.pairs)

    @property
    def recall(self) -> float:
        """Pairs over seed items; with no seed item, 1 only if the candidate has none either."""
        return divide(len(self.pairs), len(self.pairs) + len(self.lost), empty=float(not self.invented))

    @property
    def jaccard(self) -> float:
        """Pairs over pairs, lost and invented items; 1 when there is none of any."""
        return divide(len(self.pairs), len(self.pairs) + len(self.lost) + len(self.invented))

    def mean(self, similarity: Callable[[Item, Item], float]) -> float:
        """The mean over the pairs; with no pair, 1 only if both sides are empty."""
        return mean((similarity(*pair) for pair in self.pairs), empty=float(not self.lost and not self.invented))


def by_key(seed: Iterable[Item], candidate: Iterable[Item], key: Callable[[Item], Hashable]) -> Pairing[Item]:
    """Pair the items with equal keys. Of several items with one key the last counts, as published."""
    ours, theirs = {key(item): item for item in seed}, {key(item): item for item in candidate}
    return Pairing(
        [(item, theirs[name]) for name, item in ours.items() if name in theirs],
        [item for name, item in ours.items() if name not in theirs],
        [item for name, item in theirs.items() if name not in ours],
    )


def by_position(seed: Sequence[Item], candidate: Sequence[Item]) -> Pairing[Item]:
    """Pair the first with the first, and so on."""
    return _pairing(seed, candidate, [(place, place) for place in range(min(len(seed), len(candidate)))])


def by_alignment(seed: Sequence[Item], candidate: Sequence[Item], key: Callable[[Item], Hashable]) -> Pairing[Item]:
    """The items in difflib's matching blocks."""
    ours, theirs = as_numbers(map(key, seed), map(key, candidate))
    if ours == theirs:
        return by_position(seed, candidate)
    blocks = SequenceMatcher(None, ours, theirs).get_matching_blocks()
    return _pairing(seed, candidate, [(block.a + n, block.b + n) for block in blocks for n in range(block.size)])


def by_assignment(
    seed: Sequence[Item],
    candidate: Sequence[Item],
    similarities: Callable[[Sequence[Item], Sequence[Item]], ArrayLike],
    *,
    identity: Callable[[Item], Hashable],
    floor: float = 0.0,
) -> Pairing[Item]:
    """The one-to-one pairing with the highest total, in seed order, without the pairs under `floor`.

    Items of equal `identity` pair first and are never compared. `similarities` gives the matrix for the rest, seed
    items as rows: see `on_text` and `each_pair`.
    """
    import numpy as np

    places = equal_places(enumerate(map(identity, seed)), enumerate(map(identity, candidate)))
    for rows, columns in blocks(*unpaired(places, len(seed), len(candidate))):
        matrix = np.asarray(similarities([seed[n] for n in rows], [candidate[n] for n in columns]), dtype=float)
        places += [(rows[row], columns[column]) for row, column in _assign(matrix) if matrix[row, column] >= floor]
    return _pairing(seed, candidate, places)


def on_text(text: Callable[[Item], str]) -> Callable[[Sequence[Item], Sequence[Item]], NDArray[float64]]:
    """A similarity matrix from one text of each item, computed in C. Matrices can be weighted and added."""
    return lambda seed, candidate: text_matrix(list(map(text, seed)), list(map(text, candidate)))


def each_pair(similarity: Callable[[Item, Item], float]) -> Callable[[Sequence[Item], Sequence[Item]], ArrayLike]:
    """A similarity matrix from a call for each pair, which must therefore be cheap or give up early."""
    return lambda seed, candidate: [[similarity(ours, theirs) for theirs in candidate] for ours in seed]


def text_matrix(seed: Sequence[str], candidate: Sequence[str]) -> NDArray[float64]:
    """The `indel` similarity of each seed text (rows) to each candidate text (columns)."""
    import numpy as np
    from rapidfuzz.distance import Indel
    from rapidfuzz.process import cdist

    return np.asarray(cdist(seed, candidate, scorer=Indel.normalized_similarity, dtype=np.float64))


def equal_places(seed: Iterable[tuple[int, Hashable]], candidate: Iterable[tuple[int, Hashable]]) -> Places:
    """Pair the places of equal values, the first with the first."""
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for place, value in candidate:
        waiting[value].append(place)
    return [(place, waiting[value].popleft()) for place, value in seed if waiting.get(value)]


def unpaired(places: Places, seed_size: int, candidate_size: int) -> tuple[list[int], list[int]]:
    """The indices that are in no pair: the seed's, and the candidate's."""
    ours, theirs = {place for place, _ in places}, {place for _, place in places}
    return [n for n in range(seed_size) if n not in ours], [n for n in range(candidate_size) if n not in theirs]


def blocks(rows: list[int], columns: list[int], at_least: int = 1) -> Iterator[tuple[list[int], list[int]]]:
    """Cut both sides into the same number of parts, each small enough for a full matrix."""
    count = min(len(rows), len(columns), max(at_least, ceil(sqrt(len(rows) * len(columns)) / BLOCK)))
    for n in range(count):
        yield (
            rows[len(rows) * n // count : len(rows) * (n + 1) // count],
            columns[len(columns) * n // count : len(columns) * (n + 1) // count],
        )


def _assign(matrix: NDArray[float64]) -> Iterable[tuple[int, int]]:
    favourites = matrix.argmax(axis=1).tolist()
    if len(set(favourites)) == len(favourites):  # Already the best, which saves scipy's second of import.
        return enumerate(favourites)
    from scipy.optimize import linear_sum_assignment

    return zip(*linear_sum_assignment(1 - matrix), strict=True)


def _pairing(seed: Sequence[Item], candidate: Sequence[Item], places: Places) -> Pairing[Item]:
    lost, invented = unpaired(places, len(seed), len(candidate))
    pairs = [(seed[ours], candidate[theirs]) for ours, theirs in sorted(places)]
    return Pairing(pairs, [seed[n] for n in lost], [candidate[n] for n in invented])
