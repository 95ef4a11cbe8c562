"""The client for a chat model: retries, pacing and the budget."""

import json
import random
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from docrelay.core.errors import ContextOverflow, Outage
from docrelay.core.executor import Executor, run_locally
from docrelay.core.jsonl import Json
from docrelay.core.limits import DEFAULT_RETRIES, DEFAULT_TIMEOUT
from docrelay.models.pacing import Door, Pace
from docrelay.models.prices import Meter, most_tokens, price
from docrelay.models.providers.transport import Attempt, send
from docrelay.models.spec import ModelSpec
from docrelay.models.usage import UNKNOWN_USAGE, Usage

JSON_MODE: Json = {"response_format": {"type": "json_object"}}
_LONGEST_WAIT = 900
_FAILURES = {"length": "cut off at the token limit", "content_filter": "filtered", "refusal": "refused"}
_paces: dict[str | None, Pace] = defaultdict(Pace)


@dataclass(frozen=True)
class Completion:
    """`usage` and `requests` include the attempts that were spoiled on the way."""

    message: Json
    reasoning: str | None
    finish_reason: str | None
    usage: Usage
    requests: int

    @property
    def text(self) -> str:
        return str(self.message["content"])

    @property
    def json_object(self) -> Json | None:
        """The object in the reply, which some models wrap in a fence or a sentence."""
        text = self.text.rpartition("</think>")[2]
        try:
            return dict(json.loads(text[text.find("{") : text.rfind("}") + 1]))
        except (ValueError, RecursionError):
            return None

    @property
    def failure(self) -> str | None:
        return _FAILURES.get(self.finish_reason or "")


@dataclass
class ChatClient:
    spec: ModelSpec
    timeout: float = DEFAULT_TIMEOUT
    max_retries: int = DEFAULT_RETRIES
    meter: Meter | None = None
    execute: Executor = run_locally
    stopping: threading.Event = field(default_factory=threading.Event)
    _door: Door = field(default_factory=Door, init=False)
    _highest_prices: dict[int, float | None] = field(default_factory=dict, init=False)

    def complete(self, messages: Sequence[Json], **extra: Any) -> Completion:
        """The model's answer, or `Outage` once retrying is used up or cannot help."""
        request = self.spec.request_settings | extra | {"messages": list(messages)}
        usage = Usage()
        for number in range(1, self.max_retries + 2):
            attempt, spent = self._attempt(request)
            if attempt.fault is None:
                return Completion(attempt.message, attempt.reasoning, attempt.finish_reason, usage + spent, number)
            if attempt.fault == "too_long":
                raise ContextOverflow(attempt.cause)
            if attempt.fault in ("rejected", "lasting") or number > self.max_retries:
                break
            if attempt.retry_after > _LONGEST_WAIT:
                raise Outage(f"{attempt.cause} (the server asks for a wait of {attempt.retry_after:.0f} s)")
            usage += spent if attempt.usage else Usage()
            self.stopping.wait(max(min(2 ** (number - 2), 60), attempt.retry_after) * random.uniform(1, 1.25))
        raise Outage(attempt.cause)

    def _attempt(self, request: Json) -> tuple[Attempt, Usage]:
        pace = _paces[self.spec.base_url or self.spec.azure_endpoint]
        self._door.enter()
        with pace.slot() as sent_at:
            if self.stopping.is_set():
                raise Outage("interrupted")
            ticket = self.meter.reserve(self.spec.model, self._at_most(request)) if self.meter else ""
            usage = UNKNOWN_USAGE
            try:
                attempt = self.execute(send, self.spec, request, self.timeout)
                usage = self._usage(attempt)
            finally:
                if self.meter:
                    self.meter.settle(ticket, usage.total_usd)
            if attempt.fault == "rate_limit":
                pace.slow_down(sent_at)
            elif attempt.fault is None:
                pace.speed_up()
        self._door.leave(attempt.cause if attempt.fault == "rejected" else None)
        return attempt, usage

    def _at_most(self, request: Json) -> float | None:
        if (read := most_tokens(request)) not in self._highest_prices:
            self._highest_prices[read] = price(self.spec, read, self.spec.output_limit)
        return self._highest_prices[read]

    def _usage(self, attempt: Attempt) -> Usage:
        read, written = _count(attempt.usage, "prompt_tokens"), _count(attempt.usage, "completion_tokens")
        if not read:
            return UNKNOWN_USAGE if attempt.billed else Usage()
        total = max(read + written, _count(attempt.usage, "total_tokens"))
        # Some providers leave reasoning out of the completion tokens, and bill it all the same.
        reasoning = _count(attempt.usage, "completion_tokens_details", "reasoning_tokens") or total - read - written
        cached = _count(attempt.usage, "prompt_tokens_details", "cached_tokens")
        return Usage(read, written, reasoning, total, price(self.spec, read, total - read, cached))


def _count(usage: Any, *path: str) -> int:
    for key in path:
        usage = usage.get(key) if isinstance(usage, dict) else None
    return max(0, usage) if isinstance(usage, int) else 0
