"""One model's calls, wave by wave.

A call with no answer yet joins the next wave and raises `Deferred`. When no episode can go on, the runner sends the
wave, and then takes each deferred step again from its start. So nothing waits in memory that a kill could lose.
"""

import hashlib
import json
import logging
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from docrelay.core.errors import Outage, WriteFailure
from docrelay.core.journaled import current_work
from docrelay.core.jsonl import Json
from docrelay.models.batch.anthropic import MOST_BYTES, MOST_REQUESTS, SECONDS_RESULTS_LAST, BatchError, Status
from docrelay.models.batch.store import Batch, BatchStore
from docrelay.models.batch.tracking import Tracker
from docrelay.models.budget import Budget
from docrelay.models.departure import Departure, watching
from docrelay.models.latency import add_to_latency
from docrelay.models.providers.protocol import Attempt, Fault
from docrelay.models.usage import Usage

log = logging.getLogger(__name__)

_MISSING = Attempt(billed=False, fault=Fault.UNAVAILABLE, cause="its batch ended with no result for it")


class Deferred(Exception):
    """The call is in the next wave. Its step is to be taken again after that."""


@dataclass
class _Call:
    key: str
    body: Json
    size: int
    at_most: float | None
    ticket: str = ""


class Waves:
    """Unless `submits`, it only collects what an earlier run sent. `usage` gives what an attempt cost."""

    def __init__(
        self,
        model_name: str,
        tracker: Tracker,
        store: BatchStore,
        budget: Budget,
        usage: Callable[[Attempt], Usage],
        *,
        submits: bool,
    ) -> None:
        self.submits = submits
        self._model_name, self._store, self._budget, self._usage = model_name, store, budget, usage
        self._tracker, self._api, self._stop = tracker, tracker.api, tracker.stop
        self._next: dict[str, _Call] = {}
        # By key, the tries of this run that failed. They are told again each time, so that the client can count them.
        self._failures: dict[str, list[Attempt]] = defaultdict(list)
        self._refused_in_a_row = 0
        self._cut_off: dict[str, BatchError] = {}  # By name, the batches that may or may not have been made.

    def attempt(self, body: Json, at_most: float | None) -> Attempt | None:
        """The outcome of this call's next try. `None` if it is to be made directly."""
        work = current_work.get()
        if work is None:
            return None
        # Two relays can ask the very same, and each must get an answer of its own.
        question = json.dumps([work.name, body], sort_keys=True).encode()
        key = hashlib.sha256(question).hexdigest()[:32]
        work.tries[key] += 1
        failures = self._failures.get(key, [])
        if work.tries[key] <= len(failures):
            return failures[work.tries[key] - 1]
        answer = self._store.answer(key)
        if answer is not None:
            work.once_saved.append(partial(self._store.remove_answer, key))
            add_to_latency(answer["seconds"])
            return self._api.read(answer["result"])
        if not self.submits:
            return None
        self._next[key] = _Call(key, body, len(question), at_most)
        raise Deferred

    def send(self) -> bool:
        """Submit as much of the next wave as the cap has room for. Returns whether any call fared differently."""
        if self._next and self._stop.event.is_set():
            raise Outage(self._stop.cause)
        calls, self._next = list(self._next.values()), {}
        held, refused = [], False
        for call in calls:
            try:
                ticket = self._budget.hold_if_room(self._api.spec.model, call.at_most)
            except Outage as refusal:
                self._failures[call.key].append(Attempt(billed=False, fault=Fault.INVALID, cause=str(refusal)))
                refused = True
                continue
            if ticket is not None:
                held.append(replace(call, ticket=ticket))
        unsent = dict.fromkeys((call.ticket for call in held), 0.0)
        try:
            for part in _parts(held):
                self._submit(part, unsent)
        finally:
            self._budget.settle_all(unsent)
        return refused or bool(held)

    def collect(self) -> None:
        """Wait for each of the model's batches, keep its answers and book its bills. An `Outage` loses none."""
        batches = self._own_batches()
        self._budget.await_batch(ticket for batch in batches for ticket in batch.tickets)
        for batch in batches:
            self._collect(batch)

    def leave(self) -> None:
        """This run will collect no more."""
        for batch in self._own_batches():
            self._budget.leave_batch(batch.tickets)
            notice = "\n%s: a batch of %d requests is out. The same command collects it, within 29 days."
            log.warning(notice, self._model_name, len(batch.keys))

    def _own_batches(self) -> list[Batch]:
        return [batch for batch in self._store.batches() if batch.model_name == self._model_name]

    def _submit(self, calls: list[_Call], unsent: dict[str, float]) -> None:
        """Never tried twice: where it is not known whether the batch was made, `collect` looks for it."""
        keys, tickets = [call.key for call in calls], [call.ticket for call in calls]
        batch = Batch(uuid.uuid4().hex[:24], self._model_name, time.time(), keys, tickets)

        def write_down() -> None:
            if self._stop.event.is_set():
                raise Outage(self._stop.cause)
            try:
                self._store.save(batch)
            except WriteFailure as error:  # The SDK would pass it off as a broken connection.
                self._stop.on_write_failure(error)
                raise
            self._budget.book(*tickets)
            for ticket in tickets:
                unsent.pop(ticket, None)

        departure = Departure(write_down)
        try:
            with watching(departure):
                batch.id = self._api.create(dict(zip(batch.custom_ids, (call.body for call in calls), strict=True)))
        except BatchError as error:
            if departure.happened and not error.did_nothing:
                self._cut_off[batch.name] = error
                return
            self._close(batch, dict.fromkeys(tickets, 0.0))
            self._note_refusal(keys, error)
            return
        self._refused_in_a_row = 0
        self._store.save(batch)
        log.info("\n%s: a batch of %d requests is sent, as %s.", self._model_name, len(keys), batch.id)

    def _note_refusal(self, keys: list[str], error: BatchError) -> None:
        """It says nothing of any one request, whatever its words."""
        fault = error.attempt.fault if error.is_passing else Fault.REJECTED
        for key in keys:
            self._failures[key].append(Attempt(billed=False, fault=fault, cause=f"sending a batch failed: {error}"))
        if error.is_passing:
            self._tracker.back_off(self._refused_in_a_row, error)
            self._refused_in_a_row += 1

    def _collect(self, batch: Batch) -> None:
        try:
            batch.id = batch.id or self._tracker.find(batch)
            if batch.id is None:
                self._close(batch, dict.fromkeys(batch.tickets, 0.0))
                if batch.name in self._cut_off:
                    self._note_refusal(batch.keys, self._cut_off.pop(batch.name))
                return
            self._store.save(batch)
            status = self._tracker.wait_for_end(batch)
            outcomes = self._tracker.retried(self._keep_answers, batch, status)
        except BatchError as error:
            if error.attempt.status == 404 and time.time() - batch.sent_at > SECONDS_RESULTS_LAST:
                log.warning("\nThe results of batch %s have expired, so its requests are made again.", batch.id)
                self._close(batch, dict.fromkeys(batch.tickets))
                return
            path = self._store.path_of(batch)
            raise Outage(f"its batch cannot be collected now: {error} (deleting {path} gives it up)") from None
        bills = {}
        for key, ticket in zip(batch.keys, batch.tickets, strict=True):
            failure, bills[ticket] = outcomes.get(key, (_MISSING, 0.0))
            if failure:
                self._failures[key].append(failure)
        self._close(batch, bills)

    def _keep_answers(self, batch: Batch, status: Status) -> dict[str, tuple[Attempt | None, float | None]]:
        """By key, the failure if there was one, and the bill."""
        assert batch.id
        if not status.has_results:
            raise BatchError(Attempt(fault=Fault.REJECTED, cause="its results are gone", status=404))
        keys = dict(zip(batch.custom_ids, batch.keys, strict=True))
        outcomes, succeeded = {}, 0
        for custom_id, result in self._api.results(batch.id):
            if result.get("type") == "succeeded":
                succeeded += 1
            if custom_id in keys:
                attempt = self._api.read(result)
                if attempt.reply:
                    self._store.save_answer(keys[custom_id], {"result": result, "seconds": status.seconds})
                outcomes[keys[custom_id]] = (None if attempt.reply else attempt, self._usage(attempt).total_usd)
        if succeeded < status.succeeded:
            raise BatchError(Attempt(fault=Fault.UNAVAILABLE, cause="its results stopped short"))
        return outcomes

    def _close(self, batch: Batch, bills: dict[str, float | None]) -> None:
        self._budget.settle_all(bills)
        self._store.remove(batch)


def _parts(calls: list[_Call]) -> Iterator[list[_Call]]:
    part: list[_Call] = []
    size = 0
    for call in calls:
        if part and (len(part) == MOST_REQUESTS or size + call.size > MOST_BYTES):
            yield part
            part, size = [], 0
        part.append(call)
        size += call.size
    if part:
        yield part
