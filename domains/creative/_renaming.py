"""A renamed instrument, group or voice is one fault, not one for everything in it."""

from docrelay.scoring import Document
from domains.readers.renames import Members, renames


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
