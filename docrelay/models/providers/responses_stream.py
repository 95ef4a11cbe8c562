"""A streamed answer of the Responses API. Its last event holds the whole of it."""

from dataclasses import dataclass, field

from docrelay.core.jsonl import Json
from docrelay.core.limits import MAX_REPLY_CHARS
from docrelay.models.messages import Message, Opaque, Part, Reply, Text, TokenCounts, ToolCall
from docrelay.models.providers.stream import SIZE_OF_A_PART, Stream, count

RESPONSES = "responses"
_CLOSING_EVENTS = ("response.completed", "response.incomplete", "response.failed")


@dataclass
class ResponsesStream(Stream):
    response: Json = field(default_factory=dict)
    # These two stand in where the last event has no output, as after a filter's error.
    finished_items: list[Json] = field(default_factory=list)
    deltas: list[str] = field(default_factory=list)

    def add(self, event: Json) -> None:
        kind = event.get("type") or ""
        if kind.endswith(".delta"):
            self.size += len(event.get("delta") or "")
            if kind == "response.output_text.delta":
                self.deltas.append(event["delta"])
        elif kind == "response.output_item.added":
            self.size += SIZE_OF_A_PART
        elif kind == "response.output_item.done":
            self.finished_items.append(event["item"])
        elif kind in _CLOSING_EVENTS:
            self._finish(event["response"], kind.removeprefix("response."))
        elif event.get("object") == "response":
            self._finish(event, event.get("status"))
        elif kind == "error" or event.get("error"):
            self.error = event

    def reply(self) -> Reply:
        items = self._items()
        messages = [item for item in items if item.get("type") == "message"]
        # Commentary is what the model says while it works, and may hold a draft.
        answers = [item for item in messages if item.get("phase") != "commentary"] or messages
        text = "\n\n".join(filter(None, (_joined(item, "content", "text") for item in answers)))
        refusal = "".join(_joined(item, "content", "refusal") for item in messages)
        calls = [
            ToolCall(str(item["call_id"]), str(item["name"]), str(item.get("arguments") or ""))
            for item in items
            if item.get("type") == "function_call"
        ]
        parts: list[Part] = [Text((text or refusal or "".join(self.deltas))[:MAX_REPLY_CHARS]), *calls]
        if self.in_a_loop and (calls or text):
            parts.insert(0, Opaque(RESPONSES, {"output": _without_last_reasoning(items)}))
        thoughts = [
            _joined(item, "content", "text") or _joined(item, "summary", "text", between="\n\n")
            for item in items
            if item.get("type") == "reasoning"
        ]
        ending = "refusal" if refusal else "tool_calls" if calls else None
        return Reply(Message("assistant", tuple(parts)), "\n\n".join(filter(None, thoughts)) or None, ending)

    def tokens(self) -> TokenCounts | None:
        usage, tier = self.response.get("usage"), self.response.get("service_tier")
        read, written = count(usage, "input_tokens"), count(usage, "output_tokens")
        if not read:
            return None
        return TokenCounts(
            read,
            written,
            read + written,
            reasoning=count(usage, "output_tokens_details", "reasoning_tokens"),
            cached=count(usage, "input_tokens_details", "cached_tokens"),
            cache_written=count(usage, "input_tokens_details", "cache_write_tokens"),
            searches=sum(item.get("type") == "web_search_call" for item in self._items()),
            tier=tier and str(tier),
        )

    def _finish(self, response: Json, status: object) -> None:
        self.model, self.error = response.get("model"), response.get("error")
        self.reason = str((response.get("incomplete_details") or {}).get("reason") or status)
        self.response, self.is_closed = response, True

    def _items(self) -> list[Json]:
        return self.response.get("output") or self.finished_items


def _joined(item: Json, place: str, key: str, between: str = "") -> str:
    return between.join(part.get(key) or "" for part in item.get(place) or ())


def _without_last_reasoning(items: list[Json]) -> list[Json]:
    """Reasoning that was cut off before it led to anything is refused as input."""
    kept = list(items)
    while kept and kept[-1].get("type") == "reasoning":
        kept.pop()
    return kept
