"""Following a batch that is out: finding it if its id was never saved, and waiting for its end."""

import logging
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from docrelay.core.errors import Outage
from docrelay.core.stop import Stop
from docrelay.models.batch.anthropic import BatchError, MessageBatches, Status
from docrelay.models.batch.store import Batch

log = logging.getLogger(__name__)

Result = TypeVar("Result")
# A batch whose upload was cut off may still be in the making. It is looked for this long before it is sent again.
_SECONDS_TO_APPEAR = 30.0
_SECONDS_SURELY_MADE = 3_600
_CLOCK_SKEW = 86_400
_SHORTEST_WAIT, _LONGEST_WAIT = 0.05, 60.0
_SECONDS_BETWEEN_NOTICES = 600


@dataclass(frozen=True)
class Tracker:
    """Each method raises `Outage` on a stop, and `BatchError` once retrying is used up or cannot help."""

    api: MessageBatches
    max_retries: int
    stop: Stop

    def find(self, batch: Batch) -> str | None:
        """The provider's id for it, or `None` if it was never made.

        A batch takes no label, and shows its custom ids only once it has ended. So each of the same size is waited for.
        """
        log.info("\n%s: looking for a batch whose submission was cut off.", batch.model_name)
        started, ours, others = time.monotonic(), set(batch.custom_ids), set()
        while True:
            is_late = time.time() - batch.sent_at > _SECONDS_SURELY_MADE
            has_had_time = is_late or time.monotonic() - started >= _SECONDS_TO_APPEAR
            recent = self.retried(self.api.recent, batch.sent_at - _CLOCK_SKEW)
            candidates = [found for found in recent if found.requests == len(ours) and found.id not in others]
            for found in candidates:
                if found.has_ended:
                    if found.has_results and self.retried(self._first_custom_id, found.id) in ours:
                        return found.id
                    others.add(found.id)
            if has_had_time and all(found.has_ended for found in candidates):
                return None
            self._pause(started)

    def wait_for_end(self, batch: Batch) -> Status:
        started = noticed_at = time.monotonic()
        processing = None
        while True:
            status = self.retried(self.api.status, batch.id)
            if status.has_ended:
                return status
            if status.processing != processing or time.monotonic() - noticed_at > _SECONDS_BETWEEN_NOTICES:
                noticed_at, processing = time.monotonic(), status.processing
                minutes = max(0.0, time.time() - batch.sent_at) / 60
                notice = "\n%s: batch %s has %d of %d requests to go, after %.0f min. It goes on if you stop."
                log.info(notice, batch.model_name, batch.id, processing, status.requests, minutes)
            self._pause(started)

    def retried(self, ask: Callable[..., Result], *arguments: object) -> Result:
        """For what can be asked twice with no harm."""
        for retries in range(self.max_retries):
            try:
                return ask(*arguments)
            except BatchError as error:
                if not error.is_passing:
                    raise
                self.back_off(retries, error)
        return ask(*arguments)

    def back_off(self, retries: int, error: BatchError) -> None:
        self._sleep(min(max(2.0 ** min(retries - 1, 10), error.attempt.retry_after), _LONGEST_WAIT))

    def _first_custom_id(self, batch_id: str) -> str | None:
        try:
            with closing(self.api.results(batch_id)) as results:
                return next((custom_id for custom_id, _ in results), None)
        except BatchError as error:
            if error.attempt.status == 404:  # Too old to be of use, whoever's it is.
                return None
            raise

    def _pause(self, started: float) -> None:
        """An end is noticed within a fifth of the time that it took."""
        self._sleep(min(max((time.monotonic() - started) / 5, _SHORTEST_WAIT), _LONGEST_WAIT))

    def _sleep(self, seconds: float) -> None:
        if self.stop.event.wait(seconds):
            raise Outage(self.stop.cause)
