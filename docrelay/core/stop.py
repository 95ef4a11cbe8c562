"""The signal that ends a run gently: the calls in flight are saved, and no other begins."""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from docrelay.core.errors import WriteFailure

log = logging.getLogger(__name__)

INTERRUPTED = "interrupted"


class Stop:
    """`event` may be the caller's own. `cause` is why it was set."""

    def __init__(self, event: threading.Event | None = None) -> None:
        self.event = event or threading.Event()
        self.cause = INTERRUPTED

    def on_write_failure(self, error: WriteFailure) -> None:
        is_first = self.cause == INTERRUPTED
        if is_first:
            self.cause = str(error)
        self.event.set()
        if is_first:
            log.error("\nStopping, so that no more is paid for: %s", error)


@contextmanager
def stoppable_pool(workers: int, stopping: threading.Event) -> Iterator[ThreadPoolExecutor]:
    """For jobs that call a model. After Ctrl-C or an error, only those whose call is in flight go on."""
    with ThreadPoolExecutor(workers) as pool:
        try:
            yield pool
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            stopping.set()
            raise
