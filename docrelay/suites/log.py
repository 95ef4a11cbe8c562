"""The rows of a suite's folder as the runner needs them: which steps are done, and where the next row goes."""

import hashlib
import json
from pathlib import Path

from docrelay.core.disk import Appender, cut_torn_tail
from docrelay.core.errors import Outage
from docrelay.core.stop import INTERRUPTED, Stop
from docrelay.results.folder import ResultsFolder
from docrelay.results.journal import Journal
from docrelay.results.suite_rows import SuiteRow, read_suite_rows


class SuiteLog:
    """Reading changes nothing in the folder. Call `open` under its lock before the first `append`."""

    def __init__(self, folder: ResultsFolder) -> None:
        self.folder = folder
        self.rows = {row.key: row for row in read_suite_rows(folder, reveal=True)}
        self._pending = folder.journal / "pending"
        self._appenders: dict[Path, Appender] = {}
        self._closed = False

    def open(self) -> None:
        self._pending.mkdir(exist_ok=True)
        for path in self.folder.row_files():
            if path.name.startswith("results_"):
                cut_torn_tail(path, self.folder.journal / "torn.jsonl")
        waiting = set(self._pending.iterdir())
        for key, row in self.rows.items():  # A kill can come between writing a row and clearing its journal.
            if row.is_scored and self._journal_path(*key) in waiting:
                Journal(self._journal_path(*key)).discard()

    def close(self) -> None:
        """An abandoned step may outlive the folder's lock. Its reply stays in the journal, for the next run."""
        self._closed = True

    def is_scored(self, model: str, task_id: str, step: str) -> bool:
        row = self.rows.get((model, task_id, step))
        return row is not None and row.is_scored

    def has_journal(self, model: str, task_id: str, step: str) -> bool:
        return self._journal_path(model, task_id, step).exists()

    def journal(self, model: str, task_id: str, step: str, stop: Stop) -> Journal:
        return Journal(self._journal_path(model, task_id, step), stop)

    def append(self, row: SuiteRow, *, hide_reply: bool) -> None:
        if self._closed:
            raise Outage(INTERRUPTED)
        path = self.folder.row_file(f"results_{row.suite}", row.model_name)
        public, private = row.split(hide_reply=hide_reply)
        if private:
            self.folder.private.mkdir(exist_ok=True)
            self._appender(self.folder.private / path.name).append(private)
        self._appender(path).append(public)
        self.rows[row.key] = row

    def _appender(self, path: Path) -> Appender:
        return self._appenders.setdefault(path, Appender(path))

    def _journal_path(self, *key: str) -> Path:
        return self._pending / f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()[:24]}.jsonl"
