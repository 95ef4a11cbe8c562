"""A Dask cluster as the place where calls are made, code is run and documents are scored.

The relays themselves stay on joblib's threads beside the results folder, so rows, retries and the budget work as on one
machine, and a worker needs no shared disk. When a worker dies, the scheduler gives its jobs to another.
"""

import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

from docrelay.core.errors import InputError, Outage, ScorerFailure, the_extra
from docrelay.core.executor import Executor

Result = TypeVar("Result")
_CONNECT_SECONDS = 15
_FIRST_WORKER_SECONDS = 300


@contextmanager
def connect(address: str) -> Iterator[Executor]:
    try:
        import distributed
    except ImportError:
        raise InputError(f"--scheduler needs {the_extra('cluster')}") from None
    open_client: Any = distributed.Client
    try:
        if (parts := urlsplit(address)).scheme not in ("tcp", "tls") or not parts.port:
            raise ValueError("give it as tcp://HOST:PORT")
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()  # Dask is slow to give up.
        client = open_client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None

    def on_cluster(function: Callable[..., Result], /, *arguments: Any) -> Result:
        # Not joblib's Dask backend: it polls for each waiting job, and runs jobs here if the cluster has one thread.
        try:
            answer = client.submit(_Job(function, arguments), pure=False).result()
        except Exception as error:
            raise Outage(f"the cluster failed: {error!r}"[:400]) from error
        if isinstance(answer, Exception):
            raise answer
        return cast(Result, answer)

    with client:
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"no worker has joined {address} in {_FIRST_WORKER_SECONDS} s") from None
        yield on_cluster


class _Job:
    """Opaque to Dask, which would otherwise look for keys and tasks inside the arguments."""

    def __init__(self, function: Callable[..., object], arguments: tuple[object, ...]) -> None:
        self.function, self.arguments, self.__name__ = function, arguments, function.__name__

    def __call__(self) -> object:
        """Our own failures travel as values, which tells them from the cluster's."""
        try:
            return self.function(*self.arguments)
        except (InputError, Outage, ScorerFailure) as error:
            return error
