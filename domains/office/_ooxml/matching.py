"""Which of the candidate's rows, columns, sheets or slides is which of the seed's."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping

# Where more than this many items hold a value, it says nothing about which is which.
_TELLING = 8


def pair_similar(
    pairs: dict[int, int], ours: Mapping[int, Collection[Hashable]], theirs: Mapping[int, Collection[Hashable]]
) -> None:
    """Add to `pairs` (ours, by theirs) the free items that have half of the smaller one's values in common.

    Only items that share a rare value are compared, which keeps this linear.
    """
    taken = set(pairs.values())
    our_values = {index: set(values) for index, values in ours.items() if index not in taken}
    holders: dict[Hashable, list[int]] = {}
    for index, values in our_values.items():
        for value in values:
            holders.setdefault(value, []).append(index)
    proposals = []
    rare = {value: indices for value, indices in holders.items() if len(indices) <= _TELLING}
    for other in theirs.keys() - pairs.keys():
        values = set(theirs[other])
        votes = Counter(index for value in values for index in rare.get(value, ()))
        for index in sorted(votes, key=lambda index: (-votes[index], abs(index - other), index))[:_TELLING]:
            common = len(values & our_values[index])
            if 2 * common >= min(len(values), len(our_values[index])):
                proposals.append((-common / len(values | our_values[index]), abs(index - other), index, other))
    for _, _, index, other in sorted(proposals):
        if other not in pairs and index not in taken:
            pairs[other] = index
            taken.add(index)


def pair_equal(pairs: dict[int, int], ours: Mapping[int, Hashable], theirs: Mapping[int, Hashable]) -> None:
    """Add to `pairs` the items that are still free and equal, the first with the first."""
    taken = set(pairs.values())
    waiting: dict[Hashable, list[int]] = {}
    for index in reversed(list(ours)):
        if index not in taken:
            waiting.setdefault(ours[index], []).append(index)
    for other, value in theirs.items():
        if other not in pairs and waiting.get(value):
            pairs[other] = waiting[value].pop()
