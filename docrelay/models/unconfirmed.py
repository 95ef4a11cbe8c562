"""What requests whose bill never came count for against the cap."""

from collections import defaultdict
from dataclasses import dataclass
from math import fsum

from docrelay.models.ledger import Request


@dataclass
class _Account:
    """One model's sums, in dollars."""

    billed: float = 0.0
    booked_for_bills: float = 0.0
    booked_for_killed: float = 0.0


class Unconfirmed:
    """A request that a kill cut off was like any other, so it counts at the share of its booking that bills come to.

    One that ended with no bill may have been silent because it was long, so it counts in full.
    """

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.at_most = 0.0
        self._in_full = 0.0
        self._accounts: dict[str, _Account] = defaultdict(_Account)

    def note(self, request: Request) -> None:
        """Any request that is no longer in flight."""
        account = self._accounts[request.model]
        if request.billed:
            account.billed += request.billed
            account.booked_for_bills += request.at_most
        elif request.billed is None and not request.written_off:
            self.requests.append(request)
            self.at_most += request.at_most
            if request.ended:
                self._in_full += request.at_most
            else:
                account.booked_for_killed += request.at_most

    def forget(self) -> None:
        self.requests, self.at_most, self._in_full = [], 0.0, 0.0
        for account in self._accounts.values():
            account.booked_for_killed = 0.0

    @property
    def counted(self) -> float:
        accounts = self._accounts.values()
        return self._in_full + fsum(account.booked_for_killed * self._share(account) for account in accounts)

    @property
    def awaiting_a_bill(self) -> float:
        """The part of `counted` that will fall with the folder's first bill."""
        accounts = self._accounts.values()
        if any(account.booked_for_bills for account in accounts):
            return 0.0
        return fsum(account.booked_for_killed for account in accounts)

    def _share(self, account: _Account) -> float:
        """A model with no bill yet is taken to be like the others."""
        guides = [account] if account.booked_for_bills else list(self._accounts.values())
        booked = fsum(guide.booked_for_bills for guide in guides)
        return min(1.0, fsum(guide.billed for guide in guides) / booked) if booked else 1.0
