"""Which parents were renamed, judged by what they hold, so that one renaming is one fault."""

from collections import Counter
from collections.abc import Hashable, Sequence

Members = Sequence[tuple[str, Hashable]]


def renames(seed: Members, candidate: Members) -> dict[str, str]:
    """From (parent, member) pairs: each new name, with the vanished one that held at least half of its members."""
    ours, theirs = Counter(name for name, _ in seed), Counter(name for name, _ in candidate)
    owners: dict[Hashable, dict[str, None]] = {}
    for name, member in seed:
        # A member that many parents hold says little about any of them.
        if name not in theirs and len(holders := owners.setdefault(member, {})) < 8:
            holders[name] = None
    votes = Counter((name, old) for name, member in candidate if name not in ours for old in owners.get(member, ()))
    found: dict[str, str] = {}
    for (name, old), count in votes.most_common():
        if 2 * count >= theirs[name] and name not in found and ours.pop(old, 0):
            found[name] = old
    return found
