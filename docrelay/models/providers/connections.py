"""What all wire formats need of HTTP: keys, pools of connections, and the meaning of a status or a broken line."""

from __future__ import annotations

import os
import ssl
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from docrelay.core.errors import InputError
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


def read_key(model: str, variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        raise InputError(f"{model} needs a key in {variable}. To try docrelay with none, use control-lossy.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a line break or another character that no key has")
    return key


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


def fault_of_status(status: int) -> Fault:
    if status in (401, 402, 403, 404):
        return Fault.REJECTED
    if status == 413:
        return Fault.TOO_LONG
    if status == 429:
        return Fault.RATE_LIMITED
    if status in (408, 409) or status >= 500:
        return Fault.UNAVAILABLE
    return Fault.INVALID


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
