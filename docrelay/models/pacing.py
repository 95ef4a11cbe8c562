"""How many requests may be out at once: fewer under rate limits, none with a key that does not work."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from docrelay.core.errors import Outage

MOST_REJECTIONS = 8
_REJECTED_WITHIN = 0.5  # Seconds. A bad key is turned away at once; a good one may be silent for minutes.


class Pace:
    """One endpoint's window: halved by a 429, and widened by each answer."""

    def __init__(self) -> None:
        self.window = math.inf
        self._in_flight = 0
        self._halved_at = -math.inf
        self._room = threading.Condition()

    @contextmanager
    def slot(self) -> Iterator[float]:
        """Yields the time at which the request went out."""
        with self._room:
            self._room.wait_for(lambda: self._in_flight + 1 <= self.window)
            self._in_flight += 1
        try:
            yield time.monotonic()
        finally:
            with self._room:
                self._in_flight -= 1
                self._room.notify(2)

    def slow_down(self, sent_at: float) -> None:
        with self._room:
            if sent_at >= self._halved_at:  # A burst of 429s to requests already out is one signal.
                self.window = max(1, min(self.window, self._in_flight) / 2)
                self._halved_at = time.monotonic()

    def speed_up(self) -> None:
        with self._room:
            self.window += 0.25


class Door:
    """One model's way in. Requests go one at a time until one is not turned away, and stop if all of them are."""

    def __init__(self) -> None:
        self._lock = threading.Condition()
        self._trial_since: float | None = None
        self._open = False
        self._rejections: list[str] = []

    def enter(self) -> None:
        with self._lock:
            while not self._open and self._trial_since is not None:
                waited = time.monotonic() - self._trial_since
                self._open = waited >= _REJECTED_WITHIN
                self._lock.wait(max(0, _REJECTED_WITHIN - waited))
            if len(self._rejections) >= MOST_REJECTIONS:
                raise Outage(f"stopped after {MOST_REJECTIONS} rejections in a row: {self._rejections[-1]}")
            self._trial_since = time.monotonic()

    def leave(self, rejection: str | None) -> None:
        with self._lock:
            self._rejections = [*self._rejections, rejection] if rejection else []
            self._open, self._trial_since = not rejection, None
            self._lock.notify_all()
