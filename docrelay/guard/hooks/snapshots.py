"""A tree as it was when the user sent a prompt: its commit, and copies of the files that git does not hold."""

import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Self

from docrelay.core.errors import InputError
from docrelay.core.listing import has_file, list_files
from docrelay.core.saved import Opaque
from docrelay.guard.backups import state_folder
from docrelay.guard.pairs import Version, read_version
from docrelay.guard.repository import NoRepository, Repository, Status
from docrelay.guard.settings import Settings

MAX_FILES, MAX_BYTES = 5_000, 200_000_000
_KEPT_SECONDS = 7 * 24 * 3600
_INDEX = "index.json"


class Copy(NamedTuple):
    """`stamp` changes with any write. `digest` names the copy, and is None for a link or a file past the limits."""

    stamp: str
    digest: str | None
    executable: bool | None


@dataclass
class Snapshot:
    """`files` differ from `head`, with None for one that was deleted. Outside git it has all the files.

    The `settings` are kept too, so that an agent cannot switch the guard off by editing them.
    """

    id: str
    root: str
    in_git: bool
    head: str | None
    settings: Settings
    request: str | None = None
    files: dict[str, Copy | None] = field(default_factory=dict)

    @classmethod
    def take(cls, snapshot_id: str, folder: Path, request: str | None) -> Self:
        earlier = None
        with suppress(InputError):
            earlier = cls.load(snapshot_id)
        kept_in = folder_of(snapshot_id)
        (kept_in / _INDEX).unlink(missing_ok=True)  # If this fails, an old one must not stand for it.
        try:
            repository = Repository.holding(folder)
        except NoRepository:
            root, head, names, in_git = folder.resolve(), None, files_outside_git(folder), False
        else:
            status = repository.status()
            root, head, names, in_git = repository.root, status.head, list(uncommitted(repository, status)), True
        snapshot = cls(snapshot_id, str(root), in_git, head, Settings.load(root), request)
        kept_in.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        kept_in.mkdir(exist_ok=True)
        snapshot._copy(names, earlier.files if earlier and earlier.root == snapshot.root else {})
        _write(kept_in / _INDEX, json.dumps(vars(snapshot), default=asdict).encode())
        snapshot._tidy()
        return snapshot

    @classmethod
    def load(cls, snapshot_id: str) -> Self:
        try:
            kept = json.loads((folder_of(snapshot_id) / _INDEX).read_bytes())
            files = {name: Copy(*copy) if copy else None for name, copy in kept["files"].items()}
            return cls(**kept | {"files": files, "settings": Settings(**kept["settings"])})
        except (FileNotFoundError, ValueError, TypeError, KeyError):
            raise InputError(f"there is no snapshot {snapshot_id!r} from the start of the turn") from None

    def version(self, copy: Copy) -> Version:
        if copy.digest is None:
            return Version(Opaque("a file of which no copy was kept"))
        return Version((folder_of(self.id) / copy.digest).read_bytes(), copy.executable)

    def _copy(self, names: list[str], earlier: dict[str, Copy | None]) -> None:
        """The smallest first, up to the limits. What is as it was at the last prompt is not read again."""
        root, kept_in = Path(self.root), folder_of(self.id)
        present = {name: (root / name).lstat() for name in names if has_file(root, name)}
        self.files = dict.fromkeys(names)
        total = 0
        for count, name in enumerate(sorted(present, key=lambda name: present[name].st_size), 1):
            stamp, known = stamp_of(present[name]), earlier.get(name)
            total += present[name].st_size
            self.files[name] = Copy(stamp, None, None)
            if known and known.stamp == stamp and known.digest:
                self.files[name] = known
            elif count <= MAX_FILES and total <= MAX_BYTES and os.access(root / name, os.R_OK):
                version = read_version(root / name)
                if isinstance(version.content, bytes):
                    digest = sha256(version.content).hexdigest()
                    _write(kept_in / digest, version.content)
                    self.files[name] = Copy(stamp, digest, version.executable)

    def _tidy(self) -> None:
        kept_in = folder_of(self.id)
        needed = {_INDEX, *(copy.digest for copy in self.files.values() if copy)}
        for path in kept_in.iterdir():
            if path.name not in needed and path.suffix != ".part":
                path.unlink(missing_ok=True)
        for other in kept_in.parent.iterdir():
            with suppress(OSError):
                if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    shutil.rmtree(other)


def folder_of(snapshot_id: str) -> Path:
    if not re.fullmatch(r"[0-9a-f]+", snapshot_id):
        raise InputError(f"{snapshot_id!r} is not the id of a snapshot")
    return state_folder() / "snapshots" / snapshot_id


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino} {status.st_mode}"


def uncommitted(repository: Repository, status: Status) -> Iterator[str]:
    yield from status.changed
    for folder in status.submodules:
        inner = Repository(repository.root / folder)
        yield from (f"{folder}/{name}" for name in uncommitted(inner, inner.status()))


def files_outside_git(folder: Path) -> list[str]:
    count = 0
    for _, folders, files in os.walk(folder):  # An agent that starts in a home must not wait for all of it.
        count += len(folders) + len(files)
        if count > MAX_FILES:
            raise InputError(f"{folder} is no git repository, and has over {MAX_FILES:,} files and folders")
    return list_files(folder)


def _write(path: Path, content: bytes) -> None:
    """Cursor can run its own hooks and Claude Code's at once, so each process has its own draft."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    draft.write_bytes(content)
    draft.replace(path)
