"""The ledger of a results folder, and the cap on it."""

import threading
import uuid
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import count
from math import fsum, inf
from pathlib import Path

from docrelay.core.disk import Appender
from docrelay.core.errors import Outage, WriteFailure
from docrelay.core.jsonl import Json
from docrelay.core.stop import Stop
from docrelay.models.ledger import Request, read_ledger
from docrelay.models.unconfirmed import Unconfirmed

PRICE_HINT = "put usd_per_million_input and usd_per_million_output in its table of --models_file"
_SECONDS_BETWEEN_LOOKS = 1.0  # For a stop, while a batch holds the money for hours.


class Budget:
    """A request holds the most that it can cost until its bill comes. So the cap holds with any number in flight.

    `in_batches` are the tickets of an earlier run whose bills are still to come.
    `refusal` is why a request was last turned away, if one was.
    """

    def __init__(
        self,
        ledger: Path | None,
        cap: float | None = None,
        spent_before: float = 0.0,
        stop: Stop | None = None,
        in_batches: Collection[str] = (),
    ) -> None:
        self.cap = cap
        self.spent = spent_before
        self.refusal: str | None = None
        self._stop = stop or Stop()
        self._unpriced = False
        self._ledger = Appender(ledger) if ledger else None
        self._held: dict[str, Request] = {}
        self._not_booked: set[str] = set()
        self._in_batches: dict[str, Request] = {}
        self._unconfirmed = Unconfirmed()
        self._has_probed = False
        # Tickets are counted: drawing one at random is a system call, and under the lock it makes every thread queue.
        self._run_id, self._ticket_numbers = uuid.uuid4().hex[:12], count()
        self._change = threading.Condition()
        for request in read_ledger(ledger):
            if request.ticket in in_batches and not request.ended:
                self._in_batches[request.ticket] = request
            else:
                self._close(request)

    @property
    def unconfirmed(self) -> float:
        """The most that the requests whose bill never came can have cost."""
        return self._unconfirmed.at_most

    @property
    def left(self) -> float:
        """What the cap allows for requests in flight and to come."""
        with self._change:
            return inf if self.cap is None else self.cap - self.spent - self._unconfirmed.counted

    def reserve(self, model: str, at_most: float | None) -> str:
        ticket = self.hold(model, at_most)
        try:
            self.book(ticket)
        except WriteFailure:
            self.settle(ticket, 0.0)
            raise
        return ticket

    def hold(self, model: str, at_most: float | None) -> str:
        """Waits until the cap has room, and returns a ticket. Raises `Outage` if no bill to come can make room."""
        with self._change:
            while True:
                if self._stop.event.is_set():
                    raise Outage(self._stop.cause)
                ticket = self.hold_if_room(model, at_most)
                if ticket is not None:
                    return ticket
                self._change.wait(_SECONDS_BETWEEN_LOOKS)

    def hold_if_room(self, model: str, at_most: float | None) -> str | None:
        """As `hold`, but `None` in place of waiting."""
        if at_most is None:
            if self.cap is not None:
                raise Outage(f"--max_usd needs the price of {model}: {PRICE_HINT}")
            self._unpriced = True
            return ""
        with self._change:
            if self.cap is not None and not self._has_room(at_most):
                return None
            request = Request(f"{self._run_id}-{next(self._ticket_numbers)}", model, at_most)
            self._held[request.ticket] = request
            self._not_booked.add(request.ticket)
            return request.ticket

    def book(self, *tickets: str) -> None:
        """Put held requests in the ledger, just before they leave."""
        with self._change:
            requests = [self._held[ticket] for ticket in tickets if ticket in self._not_booked]
        self._write(map(_booking, requests), sync=self.cap is not None)
        with self._change:
            self._not_booked.difference_update(tickets)

    def settle(self, ticket: str, usd: float | None) -> None:
        """`None` is a bill that never came."""
        with suppress(WriteFailure):  # The run is stopping, and the reply matters more.
            self.settle_all({ticket: usd}, sync=False)

    def settle_all(self, bills: Mapping[str, float | None], *, sync: bool = True) -> None:
        """A ticket that is settled already is passed over, so that a batch can be collected again after a kill."""
        entries = []
        with self._change:
            for ticket, usd in bills.items():
                request = self._held.pop(ticket, None) or self._in_batches.pop(ticket, None)
                if request is None:
                    continue
                request.billed, request.ended = usd, True
                self._close(request)
                if ticket in self._not_booked:
                    self._not_booked.remove(ticket)
                    if usd == 0:
                        continue
                    entries.append(_booking(request))
                entries.append({"ticket": ticket, "usd": usd})
            self._change.notify_all()
        self._write(entries, sync=sync)

    def await_batch(self, tickets: Iterable[str]) -> None:
        """This run will settle these tickets of an earlier one, so other requests can wait for that."""
        with self._change:
            for ticket in self._in_batches.keys() & tickets:
                self._held[ticket] = self._in_batches.pop(ticket)

    def leave_batch(self, tickets: Iterable[str]) -> None:
        """This run will not settle these tickets, so no request may wait for that."""
        with self._change:
            for ticket in self._held.keys() & tickets:
                self._in_batches[ticket] = self._held.pop(ticket)
            self._change.notify_all()

    def write_off(self, *, keep: bool) -> float:
        """Stop counting what is unconfirmed now, in later runs too if `keep`. Returns the most it can have cost."""
        at_most = self.unconfirmed
        if keep:
            self._write({"ticket": request.ticket, "written_off": True} for request in self._unconfirmed.requests)
        self._unconfirmed.forget()
        return at_most

    @property
    def summary(self) -> str:
        parts = [f"${self.spent:,.2f} spent"]
        with self._change:
            in_batches = _booked(self._in_batches)
        if self.unconfirmed:
            parts.append(f"up to ${self.unconfirmed:,.2f} unconfirmed")
        if in_batches:
            parts.append(f"up to ${in_batches:,.2f} in batches")
        if self._unpriced:
            parts.append("and calls of unknown price")
        return ", ".join(parts)

    def _has_room(self, at_most: float) -> bool:
        room = self.left - _booked(self._in_batches)
        if at_most <= room - _booked(self._held):
            return True
        # After a kill that came before any bill, one request goes alone, to learn what those that were cut off cost.
        may_fit = at_most <= room + self._unconfirmed.awaiting_a_bill
        if self._held and may_fit:
            return False
        if may_fit and not self._has_probed:
            self._has_probed = True
            return True
        self.refusal = self._why_full(at_most)
        raise Outage(self.refusal)

    def _why_full(self, at_most: float) -> str:
        cap, counted = f"--max_usd {self.cap:g}", self._unconfirmed.counted
        if at_most <= self.left:
            return f"batches that are not collected yet fill {cap}; run their models again, or raise it"
        if at_most <= self.left + counted:
            return (
                f"requests whose bill never came (after a kill or a stall) fill {cap}; "
                "raise it, or stop counting them with --write_off_unconfirmed"
            )
        return f"the next call could pass {cap}; raise it to go on"

    def _close(self, request: Request) -> None:
        self.spent += request.billed or 0
        self._unconfirmed.note(request)

    def _write(self, entries: Iterable[Json], *, sync: bool = True) -> None:
        lines = list(entries)
        if self._ledger is None or not lines:
            return
        try:
            self._ledger.append(*lines, sync=sync)
        except WriteFailure as error:
            self._stop.on_write_failure(error)
            raise


def _booking(request: Request) -> Json:
    return {"ticket": request.ticket, "model": request.model, "at_most": request.at_most}


def _booked(requests: Mapping[str, Request]) -> float:
    return fsum(request.at_most for request in requests.values())
