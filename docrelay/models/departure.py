"""The moment at which a request leaves: the connection stands, and its first byte is next. Until then it is free."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import httpx2


@dataclass
class Departure:
    """If `before` raises, the request does not leave."""

    before: Callable[[], None]
    happened: bool = False

    def leave(self) -> None:
        if not self.happened:
            self.before()
            self.happened = True


_watched: ContextVar[Departure | None] = ContextVar("departure", default=None)


@contextmanager
def watching(departure: Departure) -> Iterator[None]:
    """For what this thread sends through a client that has `trace_departure` as a request hook."""
    token = _watched.set(departure)
    try:
        yield
    finally:
        _watched.reset(token)


def trace_departure(request: httpx2.Request) -> None:
    departure = _watched.get()
    if departure is None:
        return

    def trace(event: str, details: dict[str, Any]) -> None:
        if event.endswith("send_request_headers.started") and details["request"].method != b"CONNECT":
            departure.leave()

    request.extensions["trace"] = trace
