"""An answer of Anthropic's Messages API, streamed or whole."""

import json
from collections import defaultdict
from dataclasses import dataclass, field

from docrelay.core.jsonl import Json
from docrelay.core.limits import MAX_REPLY_CHARS
from docrelay.models.messages import PAUSED, Message, Opaque, Part, Reply, Text, TokenCounts, ToolCall
from docrelay.models.providers.chat_form import arguments_object
from docrelay.models.providers.protocol import Attempt
from docrelay.models.providers.stream import SIZE_OF_A_PART, Stream, count

MESSAGES = "messages"
_STREAMED_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


def read_message(message: Json, *, in_a_loop: bool = False) -> Attempt:
    """A whole message, or an error's body, as a batch's results hold them."""
    stream = AnthropicStream(in_a_loop)
    stream.add(message)
    return stream.attempt()


@dataclass
class _Block:
    start: Json
    pieces: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    citations: list[Json] = field(default_factory=list)

    @property
    def arguments(self) -> str:
        return "".join(self.pieces.get("partial_json", ())) or json.dumps(self.start.get("input") or {})

    def whole(self) -> Json:
        block = dict(self.start)
        for name, pieces in self.pieces.items():
            if name == "partial_json":
                block["input"] = arguments_object(self.arguments)
            else:
                block[name] = (block.get(name) or "") + "".join(pieces)
        if self.citations:
            block["citations"] = self.citations
        return block


@dataclass
class AnthropicStream(Stream):
    blocks: dict[int, _Block] = field(default_factory=dict)
    usage: Json = field(default_factory=dict)
    # Until it comes, the usage leaves out nearly all of the output.
    stop_reason: str | None = None

    def add(self, event: Json) -> None:
        kind = event.get("type")
        if kind == "content_block_delta":
            self._add_delta(self.blocks[event["index"]], event["delta"])
        elif kind == "content_block_start":
            self.blocks[event["index"]] = _Block(dict(event["content_block"]))
            self.size += SIZE_OF_A_PART
        elif kind == "message_start":
            self.model, self.usage = event["message"].get("model"), dict(event["message"].get("usage") or {})
        elif kind == "message_delta":
            self._end(event["delta"].get("stop_reason"), event.get("usage"))
        elif kind == "message_stop":
            self.reason, self.is_closed = self.stop_reason, True
        elif kind == "message":
            self.model = event.get("model")
            self.blocks = {index: _Block(dict(block)) for index, block in enumerate(event.get("content") or ())}
            self._end(event.get("stop_reason"), event.get("usage"))
            self.reason = self.stop_reason
        elif kind == "error" or event.get("error"):
            self.error = event

    def reply(self) -> Reply:
        blocks = [block.whole() for block in self.blocks.values()]
        calls = [
            ToolCall(str(block.start["id"]), str(block.start["name"]), block.arguments)
            for block in self.blocks.values()
            if block.start.get("type") == "tool_use" and self.reason != "schema_enforcement_failed"
        ]
        text = _text_of(blocks)[:MAX_REPLY_CHARS]
        parts: list[Part] = [Text(text), *calls]
        if self.reason == PAUSED or (self.in_a_loop and (calls or text.strip())):
            content = [block for block in blocks if _is_taken_back(block, has_calls=bool(calls))]
            parts.insert(0, Opaque(MESSAGES, {"content": content}))
        thoughts = [block["thinking"] for block in blocks if block.get("thinking")]
        return Reply(Message("assistant", tuple(parts)), "\n\n".join(thoughts) or None)

    def tokens(self) -> TokenCounts | None:
        usage = self.usage
        cached, cache_written = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
        read, written = count(usage, "input_tokens") + cached + cache_written, count(usage, "output_tokens")
        if not (read and self.stop_reason):
            return None
        return TokenCounts(
            read,
            written,
            read + written,
            reasoning=count(usage, "output_tokens_details", "thinking_tokens"),
            cached=cached,
            cache_written=cache_written,
            cache_written_for_an_hour=count(usage, "cache_creation", "ephemeral_1h_input_tokens"),
            searches=count(usage, "server_tool_use", "web_search_requests"),
            # Its priority tier is capacity paid for beforehand, not a price.
            tier="batch" if usage.get("service_tier") == "batch" else None,
        )

    def _add_delta(self, block: _Block, delta: Json) -> None:
        name = _STREAMED_FIELDS.get(delta["type"])
        if name:
            block.pieces[name].append(delta[name])
            self.size += len(delta[name])
        elif "citation" in delta:
            block.citations.append(delta["citation"])
            self.size += SIZE_OF_A_PART

    def _end(self, reason: object, usage: Json | None) -> None:
        self.usage |= {key: value for key, value in (usage or {}).items() if value is not None}
        if reason:
            self.stop_reason = str(reason)


def _text_of(blocks: list[Json]) -> str:
    """Citations split a sentence into blocks. Text on either side of a search is two paragraphs."""
    paragraphs: list[list[str]] = [[]]
    for block in blocks:
        if block.get("type") == "text":
            paragraphs[-1].append(block.get("text") or "")
        else:
            paragraphs.append([])
    return "\n\n".join(filter(None, map("".join, paragraphs)))


def _is_taken_back(block: Json, *, has_calls: bool) -> bool:
    """Blank text is refused as input, and so are thinking that was cut off unsigned and a call with no result."""
    kind = block.get("type")
    if kind == "text":
        return bool((block.get("text") or "").strip())
    if kind == "thinking":
        return bool(block.get("signature"))
    return has_calls or kind != "tool_use"
