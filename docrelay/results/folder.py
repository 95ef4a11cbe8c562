"""Where things stand in a results folder."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from docrelay.core.disk import read_rows, replace_file
from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json, decode_object, encode_line
from docrelay.dataset.environment import Environment
from docrelay.results import FORMAT_VERSION

_UNUSABLE = re.compile(r'[/\\\0<>:"|?*]' if os.name == "nt" else r"[/\\\0]")
_STEP_KEYS = {
    "sample_id": str,
    "model_name": str,
    "round_trip_num": int,
    "round_trip_direction": str,
    "rid_chain": list,
}


@dataclass(frozen=True)
class ResultsFolder:
    path: Path

    @property
    def manifest(self) -> Path:
        return self.path / "manifest.json"

    @property
    def journal(self) -> Path:
        """Spending, a judge's answers, and replies that have no row yet."""
        return self.path / "journal"

    def row_files(self) -> list[Path]:
        return sorted(self.path.glob("*.jsonl"))

    def row_file(self, subject: str, model: str) -> Path:
        return self.path / f"{subject}_{_UNUSABLE.sub('', model.replace('_', '-'))}.jsonl"

    def rows(self) -> Iterator[Json]:
        for path in self.row_files():
            for row in read_rows(path):
                check_version(row, path)
                yield row

    def environment(self, sample_id: str) -> Environment | None:
        """As it was run, so that a folder can be viewed and rescored with no dataset at hand."""
        path = self._environment_file(sample_id)
        try:
            return Environment.from_row(decode_object(path.read_bytes())) if path.is_file() else None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def store(self, environment: Environment) -> None:
        path, data = self._environment_file(environment.sample_id), encode_line(environment.to_row())
        if not path.is_file() or path.read_bytes() != data:
            path.parent.mkdir(exist_ok=True)
            replace_file(path, data, sync=False)  # A resumed run stores it again.

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The system releases the lock when its holder dies, so a kill leaves none behind."""
        from filelock import FileLock, Timeout

        self.journal.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.journal / "writer.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(f"another run is writing to {self.path}; wait for it, or use another folder") from None
        try:
            yield
        finally:
            lock.release()

    def _environment_file(self, sample_id: str) -> Path:
        return self.path / "environments" / f"{_UNUSABLE.sub('-', sample_id)}.json"


def is_step(row: Json) -> bool:
    """Whether this is a step of a relay, ours or the published harness's."""
    return all(isinstance(row.get(key), kind) for key, kind in _STEP_KEYS.items()) and bool(row["rid_chain"])


def step_number(row: Json) -> int:
    """The k of RS@k, from 1."""
    return int(2 * row["round_trip_num"] - (row["round_trip_direction"] == "forward"))


def check_version(content: Json, path: Path) -> None:
    if (version := content.get("format_version", 0)) not in range(FORMAT_VERSION + 1):
        raise InputError(f"{path} has format version {version!r}, which a later docrelay wrote; upgrade to read it")
