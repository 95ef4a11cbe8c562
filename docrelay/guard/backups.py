"""What each repair replaced. It is kept outside the tree, where git and an agent do not see it."""

import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

from docrelay.core.disk import replace_file
from docrelay.core.errors import InputError
from docrelay.guard.pairs import Version

KEPT_REPAIRS = 20
_INDEX, _FINISHED = "index.json", "finished"


def state_folder() -> Path:
    if os.environ.get("XDG_STATE_HOME"):
        return Path(os.environ["XDG_STATE_HOME"]) / "docrelay"
    if sys.platform == "win32" and os.environ.get("LOCALAPPDATA"):
        return Path(os.environ["LOCALAPPDATA"]) / "docrelay"
    return Path.home() / ".local" / "state" / "docrelay"


def digest(version: Version | None) -> str | None:
    if version is None:
        return None
    return sha256(version.content).hexdigest() if isinstance(version.content, bytes) else version.content.description


@dataclass(frozen=True)
class Entry:
    """One replaced file. The contents are given by their hashes; None stands for no file."""

    name: str
    replaced: str | None
    permissions: int | None
    written: str | None


class Backup:
    """The files that one repair replaced. It counts once its index is written, which is before any of them changes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def entries(self) -> list[Entry]:
        index = self.folder / _INDEX
        try:
            return [Entry(**entry) for entry in json.loads(index.read_bytes())] if index.exists() else []
        except (ValueError, TypeError):
            raise InputError(f"{index} is damaged; the files beside it are what the repair replaced") from None

    def add(self, entries: list[Entry], contents: Mapping[str, bytes]) -> None:
        self.folder.mkdir(exist_ok=True)
        for name, content in contents.items():
            replace_file(self.folder / name, content)
        self.list_only([*self.entries(), *entries])

    def list_only(self, entries: list[Entry]) -> None:
        replace_file(self.folder / _INDEX, json.dumps([asdict(entry) for entry in entries]).encode())
        if sys.platform != "win32":  # The names must outlast a power cut too.
            descriptor = os.open(self.folder, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)

    def finish(self) -> None:
        (self.folder / _FINISHED).touch()

    def is_finished(self) -> bool:
        return (self.folder / _FINISHED).exists()

    def remove(self) -> None:
        (self.folder / _INDEX).unlink(missing_ok=True)
        shutil.rmtree(self.folder)


class Backups:
    """The backups of one tree, oldest first."""

    def __init__(self, root: Path) -> None:
        self._folder = state_folder() / "undo" / sha256(os.fsencode(root.resolve())).hexdigest()[:24]

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock

        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self._folder / "lock"):
            yield

    def all(self) -> list[Backup]:
        return [Backup(path) for path in sorted(self._folder.glob("[0-9]*"))]

    def start(self) -> Backup:
        """A repair that was killed is carried on, so that one undo takes back both parts."""
        backups = self.all()
        if backups and not backups[-1].is_finished():
            return backups[-1]
        for backup in backups[: -(KEPT_REPAIRS - 1)]:
            backup.remove()
        number = int(backups[-1].folder.name) + 1 if backups else 1
        return Backup(self._folder / f"{number:08}")
