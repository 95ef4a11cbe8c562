"""Which lines or tokens of an edited text are those of the earlier one."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

_MOST_COMPARISONS = 100_000_000  # A bit of memory each. A larger stretch with no unique item counts as rewritten.
_MOST_PAIRINGS = 40_000
_LONGEST_COMPARED = 1_000
_LEAST_ALIKE = 0.55


class Hunk(NamedTuple):
    """The positions of what was taken out, and of what stands in its place. Either may be empty."""

    old: range
    new: range


def equal_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """A patience diff: items that are unique on both sides are matched first, which keeps `}` with its own block."""
    pairs: list[tuple[int, int]] = []
    pending = [Hunk(range(len(old)), range(len(new)))]
    while pending:
        whole = pending.pop()
        middle = trimmed(old, new, whole)
        pairs += zip(range(whole.old.start, middle.old.start), whole.new, strict=False)
        pairs += zip(range(middle.old.stop, whole.old.stop), range(middle.new.stop, whole.new.stop), strict=True)
        if not middle.old or not middle.new:
            continue
        anchors = _unique_anchors(old, new, middle)
        if anchors:
            pending += gaps(anchors, middle)
        pairs += anchors or _common_subsequence(old, new, middle)
    return sorted(pairs)


def trimmed(old: Sequence[Hashable], new: Sequence[Hashable], hunk: Hunk) -> Hunk:
    """Without the equal items at its two ends."""
    old_start, old_stop, new_start, new_stop = hunk.old.start, hunk.old.stop, hunk.new.start, hunk.new.stop
    while old_start < old_stop and new_start < new_stop and old[old_start] == new[new_start]:
        old_start, new_start = old_start + 1, new_start + 1
    while old_start < old_stop and new_start < new_stop and old[old_stop - 1] == new[new_stop - 1]:
        old_stop, new_stop = old_stop - 1, new_stop - 1
    return Hunk(range(old_start, old_stop), range(new_start, new_stop))


def gaps(pairs: Sequence[tuple[int, int]], within: Hunk) -> Iterator[Hunk]:
    old_start, new_start = within.old.start, within.new.start
    for old_stop, new_stop in [*pairs, (within.old.stop, within.new.stop)]:
        if old_start < old_stop or new_start < new_stop:
            yield Hunk(range(old_start, old_stop), range(new_start, new_stop))
        old_start, new_start = old_stop + 1, new_stop + 1


def likeness(first: str, second: str) -> float:
    """From 0 to 1, indentation aside."""
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity(first.strip()[:_LONGEST_COMPARED], second.strip()[:_LONGEST_COMPARED])


def alike_pairs(old: dict[int, str], new: dict[int, str]) -> list[tuple[int, int]]:
    """The lines that are most likely edits of each other, in order."""
    if len(old) * len(new) > _MOST_PAIRINGS:
        return []
    # For each length of the new side: the best total so far, and the pairs that give it.
    best: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0, ())] * (len(new) + 1)
    for old_place, old_line in old.items():
        row = [best[0]]
        for column, (new_place, new_line) in enumerate(new.items()):
            choice = max(best[column + 1], row[column], key=lambda option: option[0])
            gain = likeness(old_line, new_line) - _LEAST_ALIKE
            total, pairs = best[column]
            if gain > 0 and total + gain > choice[0]:
                choice = total + gain, (*pairs, (old_place, new_place))
            row.append(choice)
        best = row
    return list(best[-1][1])


def _unique_anchors(old: Sequence[Hashable], new: Sequence[Hashable], hunk: Hunk) -> list[tuple[int, int]]:
    old_counts = Counter(old[hunk.old.start : hunk.old.stop])
    new_counts = Counter(new[hunk.new.start : hunk.new.stop])
    places = {old[place]: place for place in hunk.old if old_counts[old[place]] == 1 == new_counts[old[place]]}
    return _longest_rising([(places[new[place]], place) for place in hunk.new if new[place] in places])


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    tops: list[tuple[int, int]] = []
    previous = {}
    for pair in pairs:
        pile = bisect_left(tops, pair)
        previous[pair] = tops[pile - 1] if pile else None
        tops[pile : pile + 1] = [pair]
    chain = []
    link = tops[-1] if tops else None
    while link:
        chain.append(link)
        link = previous[link]
    return chain[::-1]


def _common_subsequence(old: Sequence[Hashable], new: Sequence[Hashable], hunk: Hunk) -> list[tuple[int, int]]:
    ours, theirs = old[hunk.old.start : hunk.old.stop], new[hunk.new.start : hunk.new.stop]
    if len(ours) * len(theirs) > _MOST_COMPARISONS or set(ours).isdisjoint(theirs):
        return []
    from rapidfuzz.distance import Indel

    numbers = {item: number for number, item in enumerate({*ours, *theirs})}  # The library would compare hashes.
    blocks = Indel.editops([numbers[item] for item in ours], [numbers[item] for item in theirs]).as_matching_blocks()
    return [(hunk.old[block.a + step], hunk.new[block.b + step]) for block in blocks for step in range(block.size)]
