"""For `reconcile`: finding what was renamed, so that one renaming is one fault and not one in all that it holds."""

from collections import Counter
from collections.abc import Hashable, Sequence

from docrelay.scoring import Document
from docrelay.scoring.tracing import trace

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


def seed_keys(seed: Document, candidate: Document, kind: str) -> dict[str, str]:
    """From the candidate's key to the seed's, for each record of `kind` whose key is new and replaces a lost one."""
    ours, theirs = seed[kind], candidate[kind]
    shared = {record.key for record in ours} & {record.key for record in theirs}
    if all(record.key in shared for record in theirs):
        return {}
    pairs = ((theirs[b].key, ours[a].key) for a, b in trace(ours, theirs, ordered=False).changed)
    return {new: old for new, old in pairs if new not in shared and old not in shared}


def adopt_names(seed: Document, candidate: Document, owners: str, members: str) -> None:
    """Give a renamed owner the seed's name again, in its key and in its members. Its `name` field keeps the change.

    Each record of `members` names its owner in a field called as the list `owners` is.
    """
    ours, theirs = ({record.key for record in side[owners]} for side in (seed, candidate))
    if not (ours - theirs and theirs - ours):
        return
    found = renames(_members(seed, owners, members), _members(candidate, owners, members))
    # A name that only the members changed is their own fault, and stays.
    names = {new: old for new, old in found.items() if new in theirs and new not in ours and old not in theirs}
    for owner in candidate[owners]:
        owner.key = names.get(owner.key, owner.key)
    for member in candidate[members]:
        if member[owners] in names:
            member.fields[owners] = names[member[owners]]


def _members(document: Document, owners: str, members: str) -> Members:
    return [(member[owners], frozenset((member.fields | {owners: ""}).items())) for member in document[members]]
