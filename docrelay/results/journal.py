"""Paid work that has no row yet. It is on disk the moment it arrives, and a rerun takes it from there."""

import threading
from collections.abc import Callable
from pathlib import Path

from docrelay.core.disk import Appender, read_rows
from docrelay.core.jsonl import Json


class Journal:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._appender = Appender(path) if path else None
        rows = read_rows(path, quiet=True) if path and path.exists() else ()
        self._kept: dict[str, Json] = {str(row.get("name")): row["value"] for row in rows if "value" in row}
        self._locks: dict[str, threading.Lock] = {}

    def keep(self, name: str, work: Callable[[], Json]) -> Json:
        """What `work` returns, done once however many threads and runs ask."""
        with self._locks.setdefault(name, threading.Lock()):
            if name not in self._kept:
                value = work()
                if self._appender:
                    self._appender.append({"name": name, "value": value})
                self._kept[name] = value
            return self._kept[name]

    def get(self, name: str) -> Json | None:
        return self._kept.get(name)

    def discard(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)
