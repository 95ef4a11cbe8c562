"""The client for a chat model: retries, rate limits and the budget."""

import logging
import random
import threading
import time
from dataclasses import dataclass, field, replace
from functools import partial

from docrelay.core.errors import ContextOverflow, Outage
from docrelay.core.executor import Executor, run_locally
from docrelay.core.jsonl import Json
from docrelay.core.limits import DEFAULT_RETRIES, DEFAULT_TIMEOUT
from docrelay.core.stop import INTERRUPTED
from docrelay.models.batch.anthropic import TIER
from docrelay.models.batch.waves import Waves
from docrelay.models.budget import Budget
from docrelay.models.circuit_breaker import CircuitBreaker
from docrelay.models.departure import Departure, watching
from docrelay.models.latency import exclude_from_latency
from docrelay.models.messages import Completion, Message, Request, Text
from docrelay.models.output_limit import overrun
from docrelay.models.prices import bill, most_tokens, price
from docrelay.models.providers import provider_for, recorded_settings
from docrelay.models.providers.images import IMAGE_TOKENS_IN, IMAGES
from docrelay.models.providers.protocol import Attempt, Fault
from docrelay.models.rate_limiter import RateLimiters
from docrelay.models.spec import ModelSpec
from docrelay.models.usage import UNKNOWN_USAGE, Usage
from docrelay.models.well_formed import well_formed

log = logging.getLogger(__name__)

_LONGEST_WAIT = 900
# So that a call still ends if its model is always refused while another keeps the endpoint busy.
_MOST_FREE_RETRIES = 12
_MOST_PAUSES = 10
_NEVER_BETTER = (Fault.REJECTED, Fault.INVALID, Fault.TRUNCATED)


@dataclass
class ChatClient:
    spec: ModelSpec
    timeout: float = DEFAULT_TIMEOUT
    max_retries: int = DEFAULT_RETRIES
    budget: Budget = field(default_factory=lambda: Budget(None))
    execute: Executor = run_locally
    stopping: threading.Event = field(default_factory=threading.Event)
    limiters: RateLimiters = field(default_factory=RateLimiters)
    waves: Waves | None = None

    def __post_init__(self) -> None:
        self.provider = provider_for(self.spec)
        self.limiter = self.limiters.at(self.provider.address)
        self._breaker = CircuitBreaker()
        self._highest_prices: dict[int, float | None] = {}

    @property
    def settings(self) -> Json:
        """Those that can change an answer, for the manifest."""
        return recorded_settings(self.spec)

    @property
    def tier(self) -> str | None:
        """The one that its calls ask for."""
        return TIER if self._is_batched else self.provider.encode(Request(())).get("service_tier")

    @property
    def _is_batched(self) -> bool:
        return self.waves is not None and self.waves.submits

    def ask_for_json(self, prompt: str) -> Completion:
        return self.complete(Request((Message.user(prompt),), json_mode=True))

    def complete(self, request: Request) -> Completion:
        """The model's answer, or `Outage` once retrying is used up or cannot help."""
        answer = self._with_retries(well_formed(request))
        for _ in range(_MOST_PAUSES):
            if not answer.is_paused:
                break
            so_far = replace(request, messages=(*request.messages, answer.message))
            answer = _continued(answer, self._with_retries(well_formed(so_far)))
        return replace(answer, finish_reason="length") if answer.is_paused else answer

    def _with_retries(self, request: Request) -> Completion:
        usage, requests, free_retries = Usage(), 0, 0
        while True:
            provider = self.provider
            attempt, spent, probing = self._attempt(request)
            if attempt.fault is Fault.INVALID and not attempt.billed:
                if self.provider is provider:  # Else another thread has met the same refusal meanwhile.
                    self.provider = provider.adapted(request, attempt.cause) or provider
                if self.provider is not provider:
                    continue
            requests += 1
            reply = attempt.reply or (attempt.empty_reply if request.may_be_empty else None)
            if reply:
                usage += spent
                return Completion(**vars(reply), usage=usage, requests=requests)
            if attempt.fault is Fault.TOO_LONG:
                raise ContextOverflow(attempt.cause)
            is_free = probing and attempt.fault is Fault.RATE_LIMITED and free_retries < _MOST_FREE_RETRIES
            if is_free:
                free_retries += 1
            if attempt.fault in _NEVER_BETTER or requests - free_retries > self.max_retries:
                raise Outage(attempt.cause)
            if attempt.retry_after > _LONGEST_WAIT:
                raise Outage(f"{attempt.cause} (the server asks for a wait of {attempt.retry_after:.0f} s)")
            if attempt.tokens:
                usage += spent
            if self._is_batched:  # The next wave is wait enough.
                continue
            started = time.monotonic()
            self.stopping.wait(max(min(2 ** (requests - 2), 60), attempt.retry_after) * random.uniform(1, 1.25))
            if is_free:
                exclude_from_latency(time.monotonic() - started)

    def _attempt(self, request: Request) -> tuple[Attempt, Usage, bool]:
        """What came back, what it cost, and whether it was our own choice to send it beside other requests."""
        if self.waves:
            batched = self.waves.attempt(self.provider.encode(request), self.highest_price(request))
            if batched:
                return batched, usage_of(self.spec, batched), False
        started = time.monotonic()
        self._breaker.admit()
        with self.limiter.slot(self.spec.model):
            ticket = self._hold(request)
            departure = Departure(partial(self._book, ticket))
            exclude_from_latency(time.monotonic() - started)
            flight = self.limiter.on_send()
            # A cluster's worker cannot call back.
            on_first_token = partial(self.limiter.on_first_token, flight) if self.execute is run_locally else None
            attempt, usage = Attempt(fault=Fault.SPOILED), UNKNOWN_USAGE  # These stand if sending raises.
            try:
                try:
                    if self.execute is not run_locally:
                        departure.leave()
                    with watching(departure):
                        attempt = self.execute(self.provider.send, request, self.timeout, on_first_token)
                finally:
                    self.limiter.on_end(flight, attempt.fault)
                usage = usage_of(self.spec, attempt)
                self._stop_if_past_the_limit(attempt)
            finally:
                has_left = departure.happened or attempt.reply or attempt.tokens
                self.budget.settle(ticket, usage.total_usd if has_left else 0.0)
        if not has_left and self.stopping.is_set():
            raise Outage(INTERRUPTED)
        self._breaker.record(attempt.cause if attempt.fault in (Fault.REJECTED, Fault.UNKNOWN_ENDING) else None)
        return attempt, usage, self.limiter.adaptive and flight.load > 1

    def _hold(self, request: Request) -> str:
        """The budget's ticket. Under a cap it can be long in coming."""
        if self.stopping.is_set():
            raise Outage(INTERRUPTED)
        ticket = self.budget.hold(self.spec.model, self.highest_price(request))
        try:
            self._breaker.raise_if_tripped()
        except Outage:
            self.budget.settle(ticket, 0.0)
            raise
        return ticket

    def _book(self, ticket: str) -> None:
        """The last moment at which a stop can keep a request back."""
        if self.stopping.is_set():
            raise Outage(INTERRUPTED)
        self.budget.book(ticket)

    def highest_price(self, request: Request) -> float | None:
        read = most_tokens(self.provider.encode(request))
        if self.provider.spec.api == IMAGES:
            read += IMAGE_TOKENS_IN
        if read not in self._highest_prices:
            # Not flex: a server may answer in its usual tier.
            tier = self.tier if self.tier in ("priority", TIER) else None
            self._highest_prices[read] = price(self.spec, read, self.spec.output_limit, tier=tier)
        return self._highest_prices[read]

    def _stop_if_past_the_limit(self, attempt: Attempt) -> None:
        """The reply itself is paid for, and is kept."""
        if cause := overrun(self.provider.spec, attempt.tokens):
            log.warning("No more calls: %s", cause)
            self._breaker.trip(f"stopped, since {cause}")


def usage_of(spec: ModelSpec, attempt: Attempt) -> Usage:
    tokens = attempt.tokens
    if tokens is None:
        return UNKNOWN_USAGE if attempt.billed else Usage()
    usd = bill(spec, tokens, attempt.reply.model if attempt.reply else None)
    return Usage(tokens.input, tokens.output, tokens.reasoning, tokens.total, usd)


def _continued(paused: Completion, rest: Completion) -> Completion:
    gap = (Text("\n\n"),) if paused.text and rest.text else ()
    return replace(
        rest,
        message=Message("assistant", (*paused.message.parts, *gap, *rest.message.parts)),
        reasoning="\n\n".join(filter(None, (paused.reasoning, rest.reasoning))) or None,
        usage=paused.usage + rest.usage,
        requests=paused.requests + rest.requests,
    )
