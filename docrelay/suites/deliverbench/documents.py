"""The agent's files as the judge and the responders read them. Each is parsed in a worker, and once."""

import threading
from collections.abc import Iterable

from docrelay.core.errors import ScorerFailure
from docrelay.core.files import AnyFiles, as_bytes
from docrelay.grading.grader import Grader
from docrelay.grading.plain_text import Reading, read_as_text

Readings = dict[str, Reading]


class Documents:
    def __init__(self, files: AnyFiles, grader: Grader) -> None:
        self.files, self._grader = files, grader
        self._readings: Readings = {}
        self._lock = threading.Lock()

    def read(self, name: str) -> Reading:
        if name not in self.files:
            return Reading("missing")
        with self._lock:
            if name not in self._readings:
                try:
                    self._readings[name] = self._grader.in_worker(read_as_text, name, as_bytes(self.files[name]))
                except ScorerFailure as error:
                    self._readings[name] = Reading("invalid", str(error))
            return self._readings[name]


def chosen(readings: Readings, names: Iterable[str]) -> Readings:
    return {name: readings[name] for name in names}


def readable(readings: Readings) -> dict[str, str]:
    return {name: reading.text for name, reading in readings.items() if reading.status == "readable"}
