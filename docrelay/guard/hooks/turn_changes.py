"""What changed since a snapshot, which is the agent's work and none of the user's."""

from collections.abc import Iterator
from pathlib import Path

from docrelay.core.listing import has_file
from docrelay.guard.git_changes import new_version, working_pairs
from docrelay.guard.hooks.snapshots import Snapshot, files_outside_git, stamp_of
from docrelay.guard.pairs import Changes, FilePair, version_in
from docrelay.guard.renames import with_renames
from docrelay.guard.repository import Repository

_MOST_COMMITS = 500


def changes_since(snapshot: Snapshot) -> Changes:
    root = Path(snapshot.root)
    pairs = [*_copied_files(snapshot, root), *_other_files(snapshot, root)]
    return Changes(root, with_renames(sorted(pairs, key=lambda pair: pair.before is None)))


def _copied_files(snapshot: Snapshot, root: Path) -> Iterator[FilePair]:
    for name, copy in snapshot.files.items():
        if copy and has_file(root, name) and stamp_of((root / name).lstat()) == copy.stamp:
            continue
        pair = FilePair(name, snapshot.version(copy) if copy else None, version_in(root, name))
        if pair.before != pair.after:
            yield pair


def _other_files(snapshot: Snapshot, root: Path) -> Iterator[FilePair]:
    if not snapshot.in_git:
        added = [name for name in files_outside_git(root) if name not in snapshot.files]
        yield from (FilePair(name, None, new_version(root / name)) for name in added)
        return
    repository = Repository(root)
    status = repository.status()
    status.changed -= snapshot.files.keys()
    committed = _committed(repository, snapshot.head, status.head) - snapshot.files.keys()
    for pair in working_pairs(repository, snapshot.head, status, committed):
        if pair.name not in snapshot.files:
            yield pair


def _committed(repository: Repository, start: str | None, head: str | None) -> set[str]:
    """The files of the commits made in this turn. What a pull, a merge or another branch brought is left out."""
    names = repository.names_changed(start, head)
    if not names or start is None:
        return names
    moves = repository.answer("log", "--walk-reflogs", "--no-show-signature", f"-{_MOST_COMMITS}", "--format=%H %gs")
    made: list[str] = []
    for move in (moves or "").splitlines():
        commit, _, action = move.partition(" ")
        if commit == start:
            flags = ("--stdin", "-r", "-z", "--root", "--name-only", "--no-commit-id")
            return names.intersection(repository.fields("diff-tree", *flags, given="".join(made).encode()))
        if action.startswith("commit"):
            made.append(f"{commit}\n")
    return names  # No log of HEAD's moves is kept.
