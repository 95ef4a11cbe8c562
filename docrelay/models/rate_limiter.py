"""Holds the requests to one endpoint to the number that it can take, and shares that among its models."""

import threading
import time
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from docrelay.models.concurrency import HIGHEST_LIMIT, CongestionWindow, FirstToken, ParallelismLimit
from docrelay.models.providers.protocol import Fault


@dataclass
class Flight:
    """A request that has been sent. `load` is how many were then in flight, itself included."""

    number: int
    sent_at: float
    load: int
    answering: bool = False


class RateLimiter:
    """It always yields to 429s. If `adaptive`, it also starts small, and yields to errors and to a server's queue."""

    def __init__(self, *, adaptive: bool) -> None:
        self.adaptive = adaptive
        self._window = CongestionWindow(reopens=adaptive)
        self._parallelism = ParallelismLimit()
        self._lock = threading.Lock()
        self._slots: Counter[str] = Counter()  # Those taken, by model.
        self._waiting: dict[str, deque[threading.Event]] = {}
        self._sent = 0
        self._in_flight: list[int] = []  # The flights' numbers, ascending.

    @property
    def limit(self) -> float:
        return min(self._window.limit, self._parallelism.limit) if self.adaptive else self._window.limit

    def capacity(self) -> int:
        """How many callers of one model are worth having."""
        return int(min(self.limit, HIGHEST_LIMIT))

    @contextmanager
    def slot(self, model: str) -> Iterator[None]:
        granted = threading.Event()
        with self._lock:
            self._waiting.setdefault(model, deque()).append(granted)
            self._grant_slots()
        try:
            granted.wait()
            yield
        finally:
            with self._lock:
                if granted.is_set():
                    self._slots[model] -= 1
                else:  # Interrupted while it waited.
                    self._waiting[model].remove(granted)
                self._grant_slots()

    def on_send(self) -> Flight:
        with self._lock:
            self._sent += 1
            self._in_flight.append(self._sent)
            return Flight(self._sent, time.monotonic(), len(self._in_flight))

    def on_first_token(self, flight: Flight) -> None:
        if flight.answering or not self.adaptive:
            return
        flight.answering = True
        with self._lock:
            older = bisect_left(self._in_flight, flight.number)
            token = FirstToken(flight.sent_at, time.monotonic(), flight.load, older, time.process_time())
            self._parallelism.on_first_token(token)
            self._grant_slots()

    def on_end(self, flight: Flight, fault: Fault | None) -> None:
        if fault is None:
            self.on_first_token(flight)  # For an answer that was not streamed, or came through a cluster.
        with self._lock:
            if fault is None:
                self._window.on_answer()
            elif fault is Fault.RATE_LIMITED:
                self._window.on_rate_limit(len(self._in_flight), flight.sent_at, time.monotonic())
            elif fault is Fault.UNAVAILABLE and self.adaptive:
                self._window.on_error(len(self._in_flight), flight.sent_at, time.monotonic())
            self._in_flight.remove(flight.number)

    def _grant_slots(self) -> None:
        """A free slot goes to the waiting model that has fewest, and among equals to each in turn."""
        while self._slots.total() + 1 <= self.limit:
            models = [model for model, queue in self._waiting.items() if queue]
            if not models:
                return
            model = min(models, key=lambda name: self._slots[name])
            self._slots[model] += 1
            self._waiting[model].popleft().set()
            self._waiting[model] = self._waiting.pop(model)


class RateLimiters:
    """One for each endpoint. A run has its own."""

    def __init__(self, *, adaptive: bool = False) -> None:
        self._adaptive = adaptive
        self._by_address: dict[str, RateLimiter] = {}

    def at(self, address: str) -> RateLimiter:
        return self._by_address.setdefault(address.rstrip("/"), RateLimiter(adaptive=self._adaptive))
