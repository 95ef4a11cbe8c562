"""Similarities from 0 to 1, and the arithmetic that formulas share."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from math import fsum
from sys import maxunicode

from rapidfuzz.distance import Indel

from docrelay.scoring.indexed_matcher import IndexedMatcher
from docrelay.scoring.long_texts import shared_length

# difflib can be quadratic. It is kept for anything as long as a released seed, where the published score needs it.
LONGEST_FOR_DIFFLIB = 100_000
_MOST_ITEMS_FOR_DIFFLIB = 5_000
_WORTH_AN_INDEX = 500


def divide(part: float, whole: float, empty: float = 1.0) -> float:
    """`part / whole`, or `empty` when there is nothing to divide by."""
    return part / whole if whole else empty


def mean(values: Iterable[float], empty: float = 1.0) -> float:
    """The arithmetic mean, or `empty` when there is no value."""
    listed = list(values)
    return divide(fsum(listed), len(listed), empty)


def weighted(**parts: tuple[float, float]) -> dict[str, float]:
    """Components from `name=(weight, value)`, with their weighted sum as `score`."""
    score = fsum(weight * value for weight, value in parts.values())
    return {"score": score} | {name: value for name, (_, value) in parts.items()}


def exact(seed: object, candidate: object) -> float:
    """1 if the two are equal, else 0."""
    return float(seed == candidate)


def ratio(seed: Sequence[Hashable], candidate: Sequence[Hashable]) -> float:
    """difflib's ratio with its junk heuristic, as the published evaluators use it. Two empty sides give 1."""
    if seed == candidate:
        return 1.0
    longest = LONGEST_FOR_DIFFLIB if isinstance(seed, str) else _MOST_ITEMS_FOR_DIFFLIB
    if len(seed) > longest or len(candidate) > 4 * longest:
        return indel(seed, candidate)
    if isinstance(seed, str) and isinstance(candidate, str) and len(candidate) >= _WORTH_AN_INDEX:
        return IndexedMatcher(seed, candidate).ratio()
    return SequenceMatcher(None, seed, candidate).ratio()


def indel(seed: Sequence[Hashable], candidate: Sequence[Hashable]) -> float:
    """The sequence ratio without the junk heuristic, hundreds of times faster."""
    if not (isinstance(seed, str) and isinstance(candidate, str)):
        seed, candidate = as_numbers(seed, candidate)
    if len(seed) * len(candidate) <= LONGEST_FOR_DIFFLIB**2:
        return Indel.normalized_similarity(seed, candidate)
    return 2 * shared_length(_as_text(seed), _as_text(candidate)) / (len(seed) + len(candidate))


def _as_text(items: Sequence[Hashable]) -> str:
    return items if isinstance(items, str) else "".join(chr(hash(number) % maxunicode) for number in items)


def as_numbers(seed: Iterable[Hashable], candidate: Iterable[Hashable]) -> tuple[list[int], list[int]]:
    """Number the distinct items, because rapidfuzz compares list items by their hash."""
    numbers: dict[Hashable, int] = {}
    return (
        [numbers.setdefault(item, len(numbers)) for item in seed],
        [numbers.setdefault(item, len(numbers)) for item in candidate],
    )


def jaccard(seed: Iterable[Hashable], candidate: Iterable[Hashable]) -> float:
    """Shared over all distinct items. Two empty sides give 1."""
    ours, theirs = set(seed), set(candidate)
    return divide(len(ours & theirs), len(ours | theirs))


def proportion(seed: float, candidate: float) -> float:
    """Smaller over larger: 1 when equal, 0 when just one is zero or the signs differ."""
    if seed == candidate:
        return 1.0
    return min(abs(seed), abs(candidate)) / max(abs(seed), abs(candidate)) if seed * candidate > 0 else 0.0


def banded(difference: float, bands: Mapping[float, float], beyond: float = 0.0) -> float:
    """The credit of the first band that the difference is under, as in `{0.5: 1, 2: 0.7}`."""
    return next((credit for limit, credit in bands.items() if abs(difference) < limit), beyond)
