"""A Dask cluster as the place where calls are made, code is run and documents are scored.

The relays themselves stay with the results folder, so rows, retries and the budget work as on one machine, and a worker
needs no shared disk. When a worker dies, the scheduler gives its jobs to another.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from docrelay.editing.editor import Place
from docrelay.errors import InputError, Outage, ScorerFailure

Result = TypeVar("Result")
_CONNECT_SECONDS = 15


@contextmanager
def connect(address: str) -> Iterator[Place]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs the extra `cluster`: in the checkout, pip install '.[cluster]'") from None
    from joblib import Parallel, delayed, parallel_config

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None

    def on_cluster(function: Callable[..., Result], /, *arguments: Any) -> Result:
        try:
            with parallel_config(backend="dask", client=client, wait_for_workers_timeout=0):
                (answer,) = Parallel(n_jobs=2, batch_size=1)([delayed(_job)((function, arguments))])
        except Exception as error:
            raise Outage(f"the cluster failed: {error!r}"[:400]) from error
        if isinstance(answer, Exception):
            raise answer
        return cast(Result, answer)

    with client:
        yield on_cluster


def _job(work: tuple[Callable[..., object], tuple[object, ...]]) -> object:
    """Our own failures travel as values, which tells them from the cluster's."""
    try:
        return work[0](*work[1])
    except (InputError, Outage, ScorerFailure) as error:
        return error
