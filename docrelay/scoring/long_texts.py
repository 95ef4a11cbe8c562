"""The characters that two long texts share, in about linear time: they are cut where they agree."""

from rapidfuzz.distance import LCSseq

_CELLS_A_PIECE = 10_000**2
_PROBE_SIZES = (1024, 128, 16)
_PROBES = 7


def shared_length(a: str, b: str) -> int:
    """At most the length of the longest common subsequence, and close to it for texts that are alike."""
    total, waiting = 0, [(a, b)]
    while waiting:
        a, b = waiting.pop()
        if a == b or len(a) * len(b) <= _CELLS_A_PIECE:
            total += len(a) if a == b else LCSseq.similarity(a, b)
            continue
        if len(a) < len(b):
            a, b = b, a
        ours, theirs = _meeting_point(a, b)
        waiting += [(a[:ours], b[:theirs]), (a[ours:], b[theirs:])]
    return total


def _meeting_point(a: str, b: str) -> tuple[int, int]:
    """Several stretches of `a` are looked for in `b`. The median shift is taken, so that a moved one cannot mislead."""
    starts = [len(a) * (2 + n) // (_PROBES + 3) for n in range(_PROBES)]
    for size in _PROBE_SIZES:
        matches = [(start, _nearest(a[start : start + size], b, start * len(b) // len(a))) for start in starts]
        found = sorted(((ours, theirs) for ours, theirs in matches if theirs >= 0), key=lambda at: at[1] - at[0])
        if len(found) >= 3:
            return found[len(found) // 2]
    return len(a) // 2, len(b) // 2


def _nearest(probe: str, text: str, expected: int) -> int:
    places = [text.find(probe, expected), text.rfind(probe, 0, expected + len(probe))]
    return min((place for place in places if place >= 0), key=lambda place: abs(place - expected), default=-1)
