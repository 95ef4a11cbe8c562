"""For `reconcile`: a record that holds only for what follows it, such as an alias, must keep its place among those."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import accumulate

from docrelay.scoring import Document, Record

EVERYTHING = "*"
Names = Callable[[Document], Iterable[tuple[Record, str]]]
"""Records, each with a name that it defines or uses. A record may come several times."""


def keep_precedence(seed: Document, candidate: Document, definitions: Names, uses: Names) -> None:
    """Mark each definition that has changed sides with a use of its name in the same file.

    Only records that are otherwise intact are looked at, so a lost or changed one causes no second entry.
    """
    ours, theirs = _shared(definitions(seed), definitions(candidate))
    if not ours:
        return
    our_uses, their_uses = map(_Uses, _shared(uses(seed), uses(candidate)))
    moved = [
        new
        for key, records in ours.items()
        for old, new in zip(records, theirs[key], strict=True)
        if our_uses.before(old, key[0]) != their_uses.before(new, key[0])
    ]
    for record in moved:
        record.fields = record.fields | {"has passed what it applies to": "yes"}


def every(*kinds: str) -> Names:
    """All records of these kinds, for a definition that applies to all that follows it."""
    return lambda document: ((record, EVERYTHING) for kind in kinds for record in document[kind])


_Groups = dict[tuple[str, Hashable], list[Record]]


def _shared(seed: Iterable[tuple[Record, str]], candidate: Iterable[tuple[Record, str]]) -> tuple[_Groups, _Groups]:
    """By name and content, the records that both sides have equally often."""
    ours, theirs = _grouped(seed), _grouped(candidate)
    keys = [key for key, records in ours.items() if len(records) == len(theirs.get(key, ()))]
    return {key: ours[key] for key in keys}, {key: theirs[key] for key in keys}


def _grouped(named: Iterable[tuple[Record, str]]) -> _Groups:
    groups: _Groups = defaultdict(list)
    for record, name in named:
        groups[name, (record.file, record.identity)].append(record)
    return groups


class _Uses:
    """A running sum of hashes stands for the set of uses above a line, so that each question takes one search."""

    def __init__(self, groups: _Groups) -> None:
        found: dict[tuple[str, str | None], list[tuple[int, int]]] = defaultdict(list)
        for key, records in groups.items():
            for record in records:
                found[key[0], record.file].append((record.line or 0, hash(key)))
        self._lines = {name: sorted(line for line, _ in uses) for name, uses in found.items()}
        self._sums = {name: [0, *accumulate(code for _, code in sorted(uses))] for name, uses in found.items()}

    def before(self, definition: Record, name: str) -> int:
        key = name, definition.file
        return self._sums[key][bisect_left(self._lines[key], definition.line or 0)] if key in self._lines else 0
