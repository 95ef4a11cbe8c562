"""For `reconcile`: what the seed calls the records that the candidate names differently."""

from docrelay.scoring import Document
from docrelay.scoring.tracing import trace


def seed_keys(seed: Document, candidate: Document, kind: str) -> dict[str, str]:
    """From the candidate's key to the seed's, for each record of `kind` whose key is new and replaces a lost one."""
    ours, theirs = seed[kind], candidate[kind]
    shared = {record.key for record in ours} & {record.key for record in theirs}
    if all(record.key in shared for record in theirs):
        return {}
    pairs = ((theirs[b].key, ours[a].key) for a, b in trace(ours, theirs, ordered=False).changed)
    return {new: old for new, old in pairs if new not in shared and old not in shared}
