"""The client for OpenAI, Azure and compatible servers, and the editor that makes one call a step."""

import json
import random
import threading
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from docrelay.chat.pacing import Door, Pace
from docrelay.chat.prices import Meter, most_tokens, price
from docrelay.chat.spec import ModelSpec
from docrelay.chat.transport import Attempt, find_endpoint, send
from docrelay.editing.editor import UNKNOWN_USAGE, EditResult, Place, Task, Usage, here
from docrelay.editing.fences import read_reply
from docrelay.editing.prompting import Prompts
from docrelay.errors import ContextOverflow, Outage
from docrelay.jsonl import Json
from docrelay.limits import DEFAULT_RETRIES, DEFAULT_TIMEOUT
from docrelay.templates import fill

__all__ = ["generate", "generate_json"]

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
    place: Place = here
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
                attempt = self.place(send, self.spec, request, self.timeout)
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


@dataclass(frozen=True)
class ChatEditor:
    client: ChatClient
    prompts: Prompts

    @property
    def settings(self) -> Json:
        return self.client.spec.comparable_settings | {"prompts": self.prompts.digest}

    def edit(self, task: Task) -> EditResult:
        question = {"role": "user", "content": task.retry.feedback if task.retry else self.prompts.for_task(task)}
        answer = self.client.complete([*task.history, question])
        reading = read_reply(answer.text, task.expected_names)
        return EditResult(
            reading.files,
            reply=answer.text,
            usage=answer.usage,
            finish_reason=answer.finish_reason,
            reasoning=answer.reasoning,
            failure=answer.failure,
            lenient=reading.lenient,
            requests=answer.requests,
            messages=[question, answer.message],
        )


def generate(
    messages: Sequence[Json],
    model: str = "gpt-4o-mini",
    *,
    max_tokens: int | None = None,
    temperature: float = 1.0,
    timeout: float = DEFAULT_TIMEOUT,
    max_retries: int = DEFAULT_RETRIES,
    is_json: bool = False,
    variables: Mapping[str, object] | None = None,
    return_metadata: bool = False,
) -> Any:
    """The reply's text, or with `return_metadata` a dict of `message`, `elapsed_time` and the usage.

    `variables` fill the `[[NAME]]` placeholders of the messages. Raises `docrelay.Outage` when no answer can be had.
    """
    spec = ModelSpec(model=model, max_tokens=max_tokens, temperature=temperature)
    find_endpoint(spec)
    filled = [
        message | {"content": fill(message["content"], variables or {})}
        if isinstance(message.get("content"), str)
        else message
        for message in messages
    ]
    started = time.monotonic()
    answer = ChatClient(spec, timeout, max_retries).complete(filled, **(JSON_MODE if is_json else {}))
    if not return_metadata:
        return answer.text
    return {"message": answer.text, "elapsed_time": time.monotonic() - started} | asdict(answer.usage)


def generate_json(messages: Sequence[Json], model: str = "gpt-4o-mini", **options: Any) -> Any:
    """Like `generate` in JSON mode, with the reply (or the metadata's `message`) decoded."""
    options["is_json"] = True
    answer = generate(messages, model, **options)
    return answer | {"message": json.loads(answer["message"])} if isinstance(answer, dict) else json.loads(answer)
