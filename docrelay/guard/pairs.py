"""A file before and after an edit, and the pairs of two files or two folders."""

import stat
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.core.listing import has_file, list_files
from docrelay.core.saved import Saved, read_saved


@dataclass(frozen=True)
class Version:
    """`executable` is None where it cannot be known, as on Windows."""

    content: Saved
    executable: bool | None = None


@dataclass(frozen=True)
class FilePair:
    """`name` is relative, with forward slashes. None stands for no file.

    `read_as` is the name that tells the format, where `name` does not. `old_name` is that of a renamed file.
    """

    name: str
    before: Version | None
    after: Version | None
    read_as: str = ""
    old_name: str = ""


@dataclass(frozen=True)
class Changes:
    """The files that differ. The edited ones are under `root`, which is where repairs are written."""

    root: Path
    pairs: Iterable[FilePair]


def read_version(path: Path, *, follow_link: bool = False) -> Version:
    content = read_saved(path, follow_link=follow_link)
    if sys.platform == "win32" or (path.is_symlink() and not follow_link):
        return Version(content)
    return Version(content, bool(path.stat().st_mode & stat.S_IXUSR))


def version_in(root: Path, name: str) -> Version | None:
    """No link is followed, at the end of the name or on the way."""
    return read_version(root / name) if has_file(root, name) else None


def changes_between(before: Path, after: Path) -> Changes:
    for path in (before, after):
        if not path.exists():
            raise InputError(f"{path} does not exist")
    if before.is_dir() != after.is_dir():
        raise InputError("give two files or two folders")
    if before.is_dir():
        return Changes(after, _changed_files(before, after))
    old, new = read_version(before, follow_link=True), read_version(after, follow_link=True)
    if not before.is_file() or not after.is_file():  # A pipe's mode says nothing of the file.
        old = Version(old.content, new.executable)
    return Changes(after.parent, [FilePair(after.name, old, new, _telling_name(before, after))])


def _changed_files(before: Path, after: Path) -> Iterator[FilePair]:
    for name in sorted({*list_files(before), *list_files(after)}):
        pair = FilePair(name, version_in(before, name), version_in(after, name))
        if pair.before != pair.after:
            yield pair


def _telling_name(before: Path, after: Path) -> str:
    """One of the two is often a copy, such as `cart.py.orig`."""
    from docrelay.grading.detect import typical_domain

    return before.name if typical_domain(before.name) and not typical_domain(after.name) else after.name
