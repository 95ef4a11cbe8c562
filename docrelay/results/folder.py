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
from docrelay.results.blobs import Blobs
from docrelay.results.published import Row, read_row
from docrelay.results.rows import StepRow

_UNUSABLE = re.compile(r'[/\\\0<>:"|?*]' if os.name == "nt" else r"[/\\\0]")
_MOST_ROUND_TRIPS = 10_000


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

    @property
    def blobs(self) -> Blobs:
        """The binary files that rows name."""
        return Blobs(self.path / "blobs")

    @property
    def ledger(self) -> Path:
        return self.journal / "spend.jsonl"

    @property
    def batches(self) -> Path:
        return self.journal / "batches"

    @property
    def judgements(self) -> Path:
        return self.journal / "judgements.jsonl"

    @property
    def private(self) -> Path:
        """The parts of a suite's rows that give its answers away."""
        return self.path / "private"

    @property
    def audit_verdicts(self) -> Path:
        return self.path / "audit" / "verdicts.jsonl"

    @property
    def superseded(self) -> Path:
        """Files of rows as they were before they were rescored in place. Nothing reads them."""
        return self.path / "superseded"

    def row_files(self) -> list[Path]:
        return sorted(self.path.glob("*.jsonl"))

    def row_file(self, subject: str, model: str) -> Path:
        return self.path / f"{subject}_{_UNUSABLE.sub('', model.replace('_', '-'))}.jsonl"

    def rows(self) -> Iterator[Row]:
        for path in self.row_files():
            for data in read_rows(path):
                check_version(data, path)
                if row := read_row(data):
                    yield row

    def steps(self) -> Iterator[StepRow]:
        """Every step of a relay. One that names no relay waits for the round trip's row that does."""
        waiting: dict[str, StepRow] = {}
        for row in self.rows():
            if not isinstance(row, StepRow):
                for response_id in (row.forward_id, row.backward_id):
                    if response_id in waiting:
                        step = waiting.pop(response_id)
                        step.relay_id = row.relay_id
                        step.previous_id = None if step.forward else row.forward_id
                        yield step
            elif not row.relay_id:
                waiting[row.response_id] = row
            elif 1 <= row.round_trip <= _MOST_ROUND_TRIPS:
                yield row
            else:
                raise InputError(f"{self.path} has a round_trip_num outside 1 to {_MOST_ROUND_TRIPS:,}")

    def environment(self, sample_id: str) -> Environment | None:
        """As it was run, so that a folder can be viewed and rescored with no dataset at hand."""
        path = self._environment_file(sample_id)
        try:
            return Environment.from_row(decode_object(path.read_bytes())) if path.is_file() else None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def store(self, environment: Environment) -> None:
        path = self._environment_file(environment.sample_id)
        data = encode_line(environment.to_row())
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


def check_version(content: Json, path: Path) -> None:
    version = content.get("format_version", 0)
    if version not in range(FORMAT_VERSION + 1):
        raise InputError(f"{path} has format version {version!r}, which a later docrelay wrote; upgrade to read it")
