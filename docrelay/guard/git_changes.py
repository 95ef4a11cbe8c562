"""The files that changed in a git repository: in the working tree or the index, since HEAD or another commit."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.core.listing import has_file
from docrelay.core.saved import Opaque
from docrelay.guard.checkout import Checkout
from docrelay.guard.pairs import Changes, FilePair, Version, read_version, version_in
from docrelay.guard.renames import with_renames
from docrelay.guard.repository import Blob, Repository, Status

_LARGEST_NEW_FILE = 32_000_000


def git_changes(path: Path | None, *, staged: bool = False, since: str | None = None) -> Changes:
    """Those under `path`, or all in the repository of the working directory. Names are from the repository's root."""
    repository = repository_of(path or Path())
    start = None if since is None else repository.fork_point(since)
    if staged:
        pairs = _staged_pairs(repository, start)
    else:
        status = repository.status()
        start = start or status.head
        pairs = working_pairs(repository, start, status, repository.names_changed(start, status.head))
    under = f"{name_in(repository.root, path)}/" if path else "/"
    chosen = (pair for pair in with_renames(pairs) if under == "/" or f"{pair.name}/".startswith(under))
    return Changes(repository.root, chosen)


def repository_of(path: Path) -> Repository:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    return Repository.holding(path if path.is_dir() else path.parent)


def name_in(root: Path, path: Path) -> str:
    """The path from the root, with forward slashes. It is empty for the root, and for a path outside it."""
    real = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    return "/".join(real.relative_to(root.resolve()).parts) if real.is_relative_to(root.resolve()) else ""


def working_pairs(
    repository: Repository, commit: str | None, status: Status, committed: Collection[str] = ()
) -> Iterator[FilePair]:
    """The working tree against a commit. `committed` names the files that later commits changed.

    A submodule is compared with its own HEAD: the commits that an update brings are not this edit.
    """
    names = {*status.changed, *committed}
    blobs = repository.blobs(commit, names)
    if blobs:
        checkout = Checkout(repository, blobs)
        unchanged_since_head = repository.blobs(status.head, names - status.changed)
        for name, stored in checkout.stored(blobs):
            after = version_in(repository.root, name)
            before = checkout.version(name, blobs[name], stored, after)
            if after and before.executable is None:
                after = Version(after.content)
            is_outside_sparse_checkout = after is None and name in unchanged_since_head
            if before != after and not is_outside_sparse_checkout:
                yield FilePair(name, before, after)
    for name in sorted(names - blobs.keys()):
        if has_file(repository.root, name):
            yield FilePair(name, None, new_version(repository.root / name))
    for folder in status.submodules:
        inner = Repository(repository.root / folder)
        inner_status = inner.status()
        for pair in working_pairs(inner, inner_status.head, inner_status):
            yield replace(pair, name=f"{folder}/{pair.name}")


def new_version(path: Path) -> Version:
    """Untracked data would otherwise be read at every check."""
    size = path.lstat().st_size
    return read_version(path) if size <= _LARGEST_NEW_FILE else Version(Opaque(f"{size:,} bytes"))


def _staged_pairs(repository: Repository, commit: str | None) -> Iterable[FilePair]:
    staged = repository.staged(commit or repository.commit("HEAD"))
    merged = None if commit else repository.commit("MERGE_HEAD")
    if merged:  # What a merge takes unchanged from the other branch is not this edit.
        staged = {name: staged[name] for name in repository.staged(merged) if name in staged}
    if not staged:
        return
    staged = dict(sorted(staged.items(), key=lambda item: item[1][0] is None))  # New files come last.
    checkout = Checkout(repository, staged)

    def versions(blobs: Mapping[str, Blob]) -> Iterator[Version]:
        for name, stored in checkout.stored(blobs):
            yield checkout.version(name, blobs[name], stored, version_in(repository.root, name))

    old_versions = versions({name: old for name, (old, _) in staged.items() if old})
    new_versions = versions({name: new for name, (_, new) in staged.items() if new})
    for name, (old, new) in staged.items():
        pair = FilePair(name, next(old_versions) if old else None, next(new_versions) if new else None)
        if pair.before != pair.after:
            yield pair
