"""Stops calling a model whose key, name or quota does not work, or that cannot be held to its limit."""

import threading
import time

from docrelay.core.errors import Outage

MOST_REJECTIONS = 8
_REJECTED_WITHIN = 0.5  # Seconds. A bad key is turned away at once; a good one may be silent for minutes.


class CircuitBreaker:
    """One model's requests go one at a time until one is not rejected, and stop if all of them are."""

    def __init__(self) -> None:
        self._change = threading.Condition()
        self._trial_since: float | None = None
        self._trusted = False
        self._rejections: list[str] = []
        self._tripped_by: str | None = None

    def admit(self) -> None:
        """Waits while a trial request is out. Raises `Outage` once the breaker has tripped."""
        with self._change:
            while not self._trusted and self._trial_since is not None:
                waited = time.monotonic() - self._trial_since
                self._trusted = waited >= _REJECTED_WITHIN
                self._change.wait(max(0, _REJECTED_WITHIN - waited))
            self.raise_if_tripped()
            if len(self._rejections) >= MOST_REJECTIONS:
                raise Outage(f"stopped after {MOST_REJECTIONS} rejections in a row: {self._rejections[-1]}")
            self._trial_since = time.monotonic()

    def raise_if_tripped(self) -> None:
        if self._tripped_by:
            raise Outage(self._tripped_by)

    def trip(self, cause: str) -> None:
        self._tripped_by = cause

    def record(self, rejection: str | None) -> None:
        with self._change:
            self._rejections = [*self._rejections, rejection] if rejection else []
            self._trusted = not rejection
            self._trial_since = None
            self._change.notify_all()
