"""How many requests an endpoint should have in flight. These rules read no clock and take no lock."""

import math
from dataclasses import dataclass, field
from statistics import fmean

INITIAL_LIMIT = 10
HIGHEST_LIMIT = 1024
# The limit is this many times what the server is known to work on at once. So it is also the rate of growth.
_HEADROOM = 3
_LOWEST_FOR_A_QUEUE = 4
_LOWEST_FOR_ERRORS = 2
_SHORTEST_ROUND = 16  # Answers.
_BUSY_CPU = 0.7  # Of one core, which is all that the interpreter has.
_ERROR_WEIGHT = 0.1
_HIGH_ERROR_RATE = 0.25  # Three errors in a row reach it.


class CongestionWindow:
    """Unlimited until a request is refused. Then it halves, and every four answers allow one more."""

    def __init__(self, *, reopens: bool) -> None:
        self.limit = math.inf
        self._reopens = reopens
        self._reopens_at = math.inf
        self._halved_at = -math.inf
        self._error_rate = 0.0

    def on_answer(self) -> None:
        self._error_rate *= 1 - _ERROR_WEIGHT
        self.limit += 0.25
        if self._reopens and self.limit > self._reopens_at:  # Well past where the trouble was, so it has gone.
            self.limit = math.inf

    def on_rate_limit(self, in_flight: int, sent_at: float, now: float) -> None:
        self._halve(in_flight, sent_at, now, lowest=1)

    def on_error(self, in_flight: int, sent_at: float, now: float) -> None:
        """Every service fails now and then, at any load. Only a high rate of errors is a signal."""
        self._error_rate += _ERROR_WEIGHT * (1 - self._error_rate)
        if self._error_rate > _HIGH_ERROR_RATE:
            self._error_rate = 0.0
            self._halve(in_flight, sent_at, now, lowest=_LOWEST_FOR_ERRORS)

    def _halve(self, in_flight: int, sent_at: float, now: float, lowest: int) -> None:
        if sent_at < self._halved_at:  # A burst of refusals of requests already out is one signal.
            return
        self.limit = min(self.limit, max(lowest, min(self.limit, in_flight) / 2))
        self._reopens_at = 3 * self.limit + 1
        self._halved_at = now


@dataclass(frozen=True)
class FirstToken:
    """The start of an answer.

    `load` is the requests that were in flight when this one was sent, itself included. `older` is those sent before it
    that are still in flight. `cpu_seconds` is this process's CPU clock.
    """

    sent_at: float
    now: float
    load: int
    older: int
    cpu_seconds: float


@dataclass
class _Round:
    """About one round trip's worth of answers."""

    started_at: float
    cpu_seconds: float
    most_parallel: float = 0.0
    waits: list[float] = field(default_factory=list)
    loads: list[int] = field(default_factory=list)


class ParallelismLimit:
    """A small multiple of the requests that the server is seen to work on at once.

    Each first token gives two cautious estimates of that number, and the higher counts:

    - By order. A queue is first in, first out, so the server has also begun every older request that is in flight.
      This needs no clock, and the more that prompts, replies and silent reasoning differ in length, the more it shows.
    - By time, for answers that all take alike. If this one took k times the shortest wait, at least 1/k of the load was
      being served (Little's law).

    The limit rises at once. It falls only when a whole round has shown nothing near it.
    """

    def __init__(self) -> None:
        self.limit: float = INITIAL_LIMIT
        self._shortest_wait = math.inf
        self._round: _Round | None = None
        self._round_before_cut: _Round | None = None

    def on_first_token(self, token: FirstToken) -> None:
        wait = max(token.now - token.sent_at, 1e-6)
        self._shortest_wait = min(self._shortest_wait, wait)
        parallel = max(token.older + 1, token.load * self._shortest_wait / wait)
        self.limit = min(max(self.limit, _HEADROOM * parallel), HIGHEST_LIMIT)

        if self._round is None:
            self._round = _Round(token.now, token.cpu_seconds)
        self._round.most_parallel = max(self._round.most_parallel, parallel)
        if token.sent_at >= self._round.started_at:  # An older request tells of an older limit.
            self._round.waits.append(wait)
            self._round.loads.append(token.load)
        if len(self._round.waits) >= max(_SHORTEST_ROUND, token.load / 2):
            self._end_round(self._round, token)
            self._round = _Round(token.now, token.cpu_seconds)

    def _end_round(self, ended: _Round, token: FirstToken) -> None:
        before_cut, self._round_before_cut = self._round_before_cut, None
        if before_cut and _waits_ignored_the_load(before_cut, ended):
            self._shortest_wait = min(ended.waits)  # There was no queue: the work itself has become slower.
            return
        if token.cpu_seconds - ended.cpu_seconds > _BUSY_CPU * (token.now - ended.started_at):
            return  # The answers may have been waiting for us.
        justified = max(_HEADROOM * ended.most_parallel, _LOWEST_FOR_A_QUEUE)
        if self.limit > 1.5 * justified:
            self.limit = max(justified, self.limit / 2)
            self._round_before_cut = ended


def _waits_ignored_the_load(before: _Round, after: _Round) -> bool:
    """In a queue, waits fall in step with the load. Waits that differ widely prove nothing, and show in the order."""
    if min(after.waits) < 0.6 * fmean(after.waits):
        return False
    load_ratio = fmean(after.loads) / fmean(before.loads)
    wait_ratio = fmean(after.waits) / fmean(before.waits)
    return load_ratio < 0.75 and wait_ratio > (1 + load_ratio) / 2
