"""The ledger of a results folder, and the cap on it."""

import threading
import uuid
from contextlib import suppress
from math import fsum
from pathlib import Path

from docrelay.core.disk import Appender
from docrelay.core.errors import Outage
from docrelay.core.jsonl import Json
from docrelay.models.ledger import read_ledger

PRICE_HINT = "put usd_per_million_input and usd_per_million_output in its table of --models_file"


class Budget:
    """Each request is booked at the most it can cost before it goes out, then at what it did cost.

    So the cap holds with any number in flight, and a request whose bill never came (a kill, a stall) stays at its most.
    """

    def __init__(self, ledger: Path | None, cap: float | None = None, spent_before: float = 0.0) -> None:
        self.cap = cap
        self._unpriced = False
        self._ledger = Appender(ledger) if ledger else None
        self._held: dict[str, float] = {}
        self._change = threading.Condition()
        requests = read_ledger(ledger)
        self.spent = spent_before + fsum(request.billed or 0 for request in requests)
        self.unconfirmed = fsum(request.at_most for request in requests if request.billed is None)

    def reserve(self, model: str, at_most: float | None) -> str:
        if at_most is None:
            if self.cap is not None:
                raise Outage(f"--max_usd needs the price of {model}: {PRICE_HINT}")
            self._unpriced = True
            return ""
        with self._change:
            while self.cap is not None and self._booked + at_most > self.cap:
                if self.spent + self.unconfirmed + at_most > self.cap:
                    raise Outage(f"the next call could pass --max_usd {self.cap:g}; raise it to go on")
                self._change.wait()
            ticket = uuid.uuid4().hex[:16]
            self._held[ticket] = at_most
        try:
            self._book({"ticket": ticket, "model": model, "at_most": at_most})
        except OSError:
            self.settle(ticket, None)
            raise
        return ticket

    def settle(self, ticket: str, usd: float | None) -> None:
        if not ticket:
            return
        with self._change:
            at_most = self._held.pop(ticket)
            self.spent += usd or 0
            self.unconfirmed += at_most if usd is None else 0
            self._change.notify_all()
        if usd is not None:
            with suppress(OSError):  # The reply matters more. Unbooked, the request stays at its most.
                self._book({"ticket": ticket, "usd": usd})

    @property
    def summary(self) -> str:
        parts = [f"${self.spent:,.2f} spent"]
        if self.unconfirmed:
            parts.append(f"up to ${self.unconfirmed:,.2f} unconfirmed")
        if self._unpriced:
            parts.append("and calls of unknown price")
        return ", ".join(parts)

    def _book(self, entry: Json) -> None:
        if self._ledger:
            self._ledger.append(entry, sync=self.cap is not None and "at_most" in entry)

    @property
    def _booked(self) -> float:
        return self.spent + self.unconfirmed + fsum(self._held.values())
