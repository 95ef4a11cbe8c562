"""Pairing a deleted file with the new one that it became. Git cannot, until the new one is added to the index."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from posixpath import basename, splitext

from docrelay.core.saved import describe_saved, looks_binary
from docrelay.guard.pairs import FilePair, Version

_LEAST_SHARED = 0.5  # As in git.
_COMMON = 20  # A line that this many deleted files have says nothing of which one was moved.


def with_renames(pairs: Iterable[FilePair]) -> Iterator[FilePair]:
    """New files must come after deleted ones. Where none was deleted, they then need not be held in memory."""
    deleted: dict[str, Version] = {}
    added: dict[str, Version] = {}
    for pair in pairs:
        if pair.after and (pair.before or not deleted):
            yield pair
        elif pair.before:
            deleted[pair.name] = pair.before
        elif pair.after:
            added[pair.name] = pair.after
    for old, new in _likely_renames(deleted, added) if deleted and added else []:
        if old in deleted and new in added:
            yield FilePair(new, deleted.pop(old), added.pop(new), old_name=old)
    yield from (FilePair(name, version, None) for name, version in deleted.items())
    yield from (FilePair(name, None, version) for name, version in added.items())


def _likely_renames(deleted: dict[str, Version], added: dict[str, Version]) -> list[tuple[str, str]]:
    """The likeliest first."""
    holders, sizes = defaultdict(list), {}
    for old, version in deleted.items():
        features = _features(old, version)
        sizes[old] = len(features)
        for feature in features:
            holders[feature].append(old)
    ranked = []
    for new, version in added.items():
        features = _features(new, version)
        telling = (holders[feature] for feature in features if 0 < len(holders.get(feature, ())) < _COMMON)
        for old, shared in Counter(name for names in telling for name in names).items():
            share = shared / max(sizes[old], len(features))
            # A file that became another format was converted, and is not held to the rules of the old one.
            if share >= _LEAST_SHARED and splitext(old)[1].lower() == splitext(new)[1].lower():
                ranked.append((-share, basename(old) != basename(new), old, new))
    return [(old, new) for *_, old, new in sorted(ranked)]


def _features(name: str, version: Version) -> set[int]:
    """Of text, its lines without what an accident can change in all of them. Of the rest, its name and its hash."""
    content = version.content
    if not isinstance(content, bytes) or looks_binary(content):
        return {hash(basename(name)), hash(describe_saved(content))}
    return {hash(line.strip()) for line in content.decode("ascii", errors="ignore").splitlines() if line.strip()}
