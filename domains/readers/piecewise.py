"""The character ratio of long texts, without comparing the stretches that are equal."""

from collections.abc import Sequence
from itertools import pairwise
from operator import itemgetter

from docrelay.scoring import by_alignment, divide, indel

_LONGEST_WHOLE = 30_000


def piecewise_ratio(seed: Sequence[str], candidate: Sequence[str]) -> float:
    """In a long text equal pieces (lines, paragraphs) are aligned, and only what lies between them is compared."""
    if sum(map(len, seed)) <= _LONGEST_WHOLE:
        return indel(" ".join(seed), " ".join(candidate))
    equal = by_alignment(list(enumerate(seed)), list(enumerate(candidate)), itemgetter(1))
    shared = sum(2.0 * (len(piece) + 1) for (_, piece), _ in equal)
    anchors = [(-1, -1), *((ours, theirs) for (ours, _), (theirs, _) in equal), (len(seed), len(candidate))]
    for (row, column), (next_row, next_column) in pairwise(anchors):
        if next_row > row + 1 and next_column > column + 1:
            a, b = " ".join(seed[row + 1 : next_row]) + " ", " ".join(candidate[column + 1 : next_column]) + " "
            shared += indel(a, b) * (len(a) + len(b))
    return divide(shared, sum(len(piece) + 1 for piece in (*seed, *candidate)))
