"""What all wire formats need of HTTP: pools of connections, time limits, and the meaning of a broken line."""

from __future__ import annotations

import ssl
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from docrelay.models.departure import trace_departure
from docrelay.models.providers.protocol import Attempt, Fault

if TYPE_CHECKING:
    import httpx2

Client = TypeVar("Client")
Endpoint = TypeVar("Endpoint", bound=Hashable)
_POOLS = 31
_CONNECT_SECONDS = 30
_clients: dict[Hashable, object] = {}
_creating = threading.Lock()


def pooled(create: Callable[[Endpoint], Client], endpoint: Endpoint) -> Client:
    """This thread's client. A pool walks all its connections at every request, so threads are spread over many."""
    key = (create, endpoint, threading.get_native_id() % _POOLS)
    with _creating:
        if key not in _clients:
            _clients[key] = create(endpoint)
        return cast(Client, _clients[key])


def pool_options() -> dict[str, Any]:
    """For an SDK's HTTP client. The rate limiter and the runner bound the connections."""
    import httpx2

    limits = httpx2.Limits(max_connections=None)
    return {"verify": _tls(), "limits": limits, "event_hooks": {"request": [trace_departure]}}


def time_limits(timeout: float) -> httpx2.Timeout:
    import httpx2

    return httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS))


def connection_failure(error: BaseException | None, host: str, timeout: float) -> Attempt:
    import httpx2

    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.UnsupportedProtocol):
        return Attempt(billed=False, fault=Fault.UNAVAILABLE, cause=f"cannot connect to {host}: {error}")
    if isinstance(error, httpx2.TimeoutException):
        return Attempt(fault=Fault.UNAVAILABLE, cause=f"nothing came for {timeout:g} s (--timeout)")
    return Attempt(fault=Fault.UNAVAILABLE, cause=f"the connection broke: {error}")


def retry_after(header: str) -> float:
    with suppress(ValueError):
        return float(header)
    with suppress(ValueError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0.0


@cache
def _tls() -> ssl.SSLContext:
    import httpx2

    return httpx2.create_ssl_context()
