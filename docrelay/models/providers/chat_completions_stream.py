"""A streamed chat completion, put together from its events.

The events are read as plain JSON: a model object for each four-character chunk costs more than all the rest of a step.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from docrelay.core.jsonl import Json
from docrelay.core.limits import MAX_REPLY_CHARS
from docrelay.models.messages import Message, Reply, TokenCounts, ToolCall
from docrelay.models.providers.protocol import OnFirstToken
from docrelay.models.providers.sse import BrokenStream, event_data

_DECODER = json.JSONDecoder()
_SIZE_OF_A_CALL = 1_000  # So that endless empty calls reach the limit too.


@dataclass
class _PartialCall:
    index: object
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    opaque: Json = field(default_factory=dict)  # Some providers sign a call, and want the signature back.


@dataclass
class Stream:
    content: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    refusal: list[str] = field(default_factory=list)
    calls: list[_PartialCall] = field(default_factory=list)
    finish_reason: str | None = None
    usage: Json | None = None
    size: int = 0

    def read(self, chunks: Iterable[bytes], on_first_token: OnFirstToken = None) -> None:
        for data in event_data(chunks):
            if data == "[DONE]":
                self.finish_reason = self.finish_reason or "stop"
                return
            self.add(data)
            if on_first_token and self.size:
                on_first_token()
                on_first_token = None
            if self.size > MAX_REPLY_CHARS:
                self.finish_reason = "length"
                return

    def add(self, data: str) -> None:
        """One event, or the whole answer of a server that does not stream."""
        try:
            event = _DECODER.raw_decode(data)[0]
            if event.get("error"):
                raise BrokenStream(f"the stream reported {str(event['error'])[:300]}")
            self.usage = event.get("usage") or self.usage
            for choice in event.get("choices") or ():
                self._add_delta(choice.get("delta") or choice.get("message") or {})
                self.finish_reason = choice.get("finish_reason") or self.finish_reason
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise BrokenStream(f"the stream held a malformed event ({type(error).__name__})") from None

    def reply(self) -> Reply:
        text = "".join(self.content or self.refusal)[:MAX_REPLY_CHARS]
        calls = [
            ToolCall(call.id or f"call_{place}", call.name, "".join(call.arguments), call.opaque)
            for place, call in enumerate(self.calls)
        ]
        finish_reason = "refusal" if self.refusal and self.finish_reason == "stop" else self.finish_reason
        return Reply(Message.assistant(text, *calls), "".join(self.reasoning) or None, finish_reason)

    def tokens(self) -> TokenCounts | None:
        read, written = _count(self.usage, "prompt_tokens"), _count(self.usage, "completion_tokens")
        if not read:
            return None
        total = max(read + written, _count(self.usage, "total_tokens"))
        # Some providers leave reasoning out of the completion tokens, and bill it all the same.
        reasoning = _count(self.usage, "completion_tokens_details", "reasoning_tokens") or total - read - written
        cached = _count(self.usage, "prompt_tokens_details", "cached_tokens")
        return TokenCounts(read, written, total, reasoning, cached)

    def _add_delta(self, delta: Json) -> None:
        if text := delta.get("content"):
            self._append(self.content, text if isinstance(text, str) else "".join(p.get("text", "") for p in text))
        if text := delta.get("reasoning_content") or delta.get("reasoning"):
            self._append(self.reasoning, str(text))
        if text := delta.get("refusal"):
            self._append(self.refusal, str(text))
        for part in delta.get("tool_calls") or ():
            self._add_call(part)

    def _add_call(self, part: Json) -> None:
        """A part goes on with the last call of its index, unless it brings another id."""
        index, call_id, function = part.get("index"), part.get("id"), part.get("function") or {}
        call = next((call for call in reversed(self.calls) if call.index == index), None)
        if call is None or (call_id and call.id and call_id != call.id):
            call = _PartialCall(index)
            self.calls.append(call)
            self.size += _SIZE_OF_A_CALL
        call.id = call.id or call_id or ""
        call.name = call.name or str(function.get("name") or "")
        call.opaque |= {key: value for key, value in part.items() if key not in ("index", "id", "type", "function")}
        arguments = function.get("arguments") or ""
        self._append(call.arguments, arguments if isinstance(arguments, str) else json.dumps(arguments))

    def _append(self, parts: list[str], text: str) -> None:
        parts.append(text)
        self.size += len(text)


def _count(usage: Any, *path: str) -> int:
    for key in path:
        usage = usage.get(key) if isinstance(usage, dict) else None
    return max(0, usage) if isinstance(usage, int) else 0
