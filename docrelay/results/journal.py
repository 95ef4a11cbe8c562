"""Paid work that has no row yet. It is on disk the moment it arrives, and a rerun takes it from there."""

import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from docrelay.core.disk import Appender, read_rows
from docrelay.core.errors import WriteFailure
from docrelay.core.journaled import working_on
from docrelay.core.jsonl import Json
from docrelay.core.stop import Stop
from docrelay.results.blobs import Blobs


class Journal:
    """When it cannot be written, `stop` ends the run, and the work is still returned: its row may yet be saved.

    A value is JSON, but a dict directly in it may hold binary files. Those go in a folder beside the journal.
    """

    def __init__(self, path: Path | None, stop: Stop | None = None) -> None:
        self._stop = stop
        self._path = path
        self._appender = Appender(path) if path else None
        self._blobs = Blobs(path.with_suffix(".blobs")) if path else None
        rows = read_rows(path, quiet=True) if path and path.exists() else ()
        self._kept: dict[str, Json] = {str(row.get("name")): self._value(row) for row in rows if "value" in row}
        self._locks: dict[str, threading.Lock] = {}

    def keep(self, name: str, work: Callable[[], Json]) -> Json:
        """What `work` returns, done once however many threads and runs ask."""
        with self._locks.setdefault(name, threading.Lock()):
            if name not in self._kept:
                with working_on(f"{self._path.name if self._path else ''}: {name}") as doing:
                    self._kept[name] = work()
                if self._save(name):
                    for callback in doing.once_saved:
                        callback()
            return self._kept[name]

    def get(self, name: str) -> Json | None:
        return self._kept.get(name)

    def discard(self) -> None:
        if self._path:
            with suppress(OSError):  # The next run clears it.
                self._path.unlink()
        if self._blobs:
            shutil.rmtree(self._blobs.path, ignore_errors=True)

    def _save(self, name: str) -> bool:
        if self._appender is None:
            return False
        try:
            self._appender.append(self._row(name, self._kept[name]))
        except WriteFailure as error:
            if self._stop is None:
                raise
            self._stop.on_write_failure(error)
            return False
        return True

    def _row(self, name: str, value: Json) -> Json:
        assert self._blobs
        stored = {key: self._blobs.put_files(part) for key, part in value.items() if isinstance(part, dict)}
        blobs = {key: digests for key, digests in stored.items() if digests}
        row = {"name": name, "value": value | {key: value[key] | digests for key, digests in blobs.items()}}
        return row | {"blobs": blobs} if blobs else row

    def _value(self, row: Json) -> Json:
        assert self._blobs
        value: Json = row["value"]
        for key, digests in row.get("blobs", {}).items():
            value[key] |= self._blobs.get_files(digests)
        return value
