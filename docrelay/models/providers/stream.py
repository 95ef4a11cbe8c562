"""A streamed chat completion, put together from its events.

The events are read as plain JSON: a model object for each four-character chunk costs more than all the rest of a step.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from docrelay.core.jsonl import Json
from docrelay.core.limits import MAX_REPLY_CHARS

_DECODER = json.JSONDecoder()
_LONGEST_EVENT = 8 * MAX_REPLY_CHARS


class BrokenStream(Exception):
    pass


@dataclass
class Stream:
    content: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    refusal: list[str] = field(default_factory=list)
    calls: list[Json] = field(default_factory=list)
    finish_reason: str | None = None
    usage: Json | None = None
    size: int = 0

    def read(self, chunks: Iterable[bytes]) -> None:
        for line in _lines(chunks):
            if line.startswith("data:") and (data := line[5:].strip()):
                if data == "[DONE]":
                    self.finish_reason = self.finish_reason or "stop"
                    return
                self.add(data)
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

    @property
    def message(self) -> Json:
        text = "".join(self.content or self.refusal)[:MAX_REPLY_CHARS]
        calls = [
            {
                **call["rest"],  # Some providers sign a call, and want the signature back.
                "id": call["id"] or f"call_{place}",
                "type": "function",
                "function": {"name": call["name"], "arguments": "".join(call["arguments"])},
            }
            for place, call in enumerate(self.calls)
        ]
        return {"role": "assistant", "content": text} | ({"tool_calls": calls} if calls else {})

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
        call = next((call for call in reversed(self.calls) if call["index"] == index), None)
        if call is None or (call_id and call["id"] and call_id != call["id"]):
            self.calls.append(call := {"index": index, "id": "", "name": "", "arguments": [], "rest": {}})
            self.size += 1_000
        call["id"], call["name"] = call["id"] or call_id, call["name"] or str(function.get("name") or "")
        call["rest"] |= {key: value for key, value in part.items() if key not in ("index", "id", "type", "function")}
        arguments = function.get("arguments") or ""
        self._append(call["arguments"], arguments if isinstance(arguments, str) else json.dumps(arguments))

    def _append(self, parts: list[str], text: str) -> None:
        parts.append(text)
        self.size += len(text)


def _lines(chunks: Iterable[bytes]) -> Iterator[str]:
    """Only a newline ends a line: an event's JSON may hold U+2028 as it is."""
    pending = bytearray()
    for chunk in chunks:
        whole, newline, rest = chunk.rpartition(b"\n")
        if newline:
            yield from (pending + whole).decode(errors="replace").split("\n")
            pending.clear()
        pending += rest
        if len(pending) > _LONGEST_EVENT:
            raise BrokenStream("the stream held an endless event")
    yield pending.decode(errors="replace")
