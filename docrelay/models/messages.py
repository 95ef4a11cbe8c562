"""What is said to a model and what it answers, in no provider's format."""

import json
from dataclasses import dataclass, field
from typing import Self

from docrelay.core.jsonl import Json
from docrelay.models.usage import Usage

MALFORMED_CALL = "malformed_call"
PAUSED = "pause_turn"
_FAILURES = {
    "length": "cut off at the token limit",
    "content_filter": "filtered",
    "refusal": "refused",
    "repetition": "stopped for repeating itself",
    MALFORMED_CALL: "a malformed tool call",
}


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Image:
    """In a user's message, or an image model's reply. Chat Completions takes none in a tool's result."""

    media_type: str
    content: bytes


@dataclass(frozen=True)
class ToolCall:
    """`arguments` is JSON as the model wrote it, which may be broken. `opaque` is what a provider wants back."""

    id: str
    name: str
    arguments: str
    opaque: Json = field(default_factory=dict)


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    text: str


@dataclass(frozen=True)
class Opaque:
    """What only one provider understands, such as signed reasoning. It goes back to that provider, and to no other."""

    provider: str
    fields: Json


Part = Text | Image | ToolCall | ToolResult | Opaque


@dataclass(frozen=True)
class Message:
    role: str
    parts: tuple[Part, ...] = ()

    @classmethod
    def user(cls, text: str, *images: Image) -> Self:
        return cls("user", (Text(text), *images))

    @classmethod
    def assistant(cls, text: str, *tool_calls: ToolCall) -> Self:
        return cls("assistant", (Text(text), *tool_calls))

    @classmethod
    def tool_result(cls, call: ToolCall, text: str) -> Self:
        return cls("tool", (ToolResult(call.id, text),))

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, Text | ToolResult))

    @property
    def images(self) -> list[Image]:
        return [part for part in self.parts if isinstance(part, Image)]

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]


@dataclass(frozen=True)
class ToolDefinition:
    """`parameters` is a JSON Schema."""

    name: str
    description: str
    parameters: Json


@dataclass(frozen=True)
class Request:
    """The model's own settings, such as its temperature, are in its `ModelSpec`."""

    messages: tuple[Message, ...]
    tools: tuple[ToolDefinition, ...] = ()
    json_mode: bool = False
    may_be_empty: bool = False  # Whether saying nothing is an answer.


@dataclass(frozen=True)
class TokenCounts:
    """`input` includes `cached` and `cache_written`. `total` includes `reasoning`, whether or not `output` does.

    `tier` is the one that the reply names, and `usd` the provider's own figure for the call.
    """

    input: int
    output: int
    total: int
    reasoning: int = 0
    cached: int = 0
    cache_written: int = 0
    cache_written_for_an_hour: int = 0
    searches: int = 0
    tier: str | None = None
    usd: float | None = None
    image_input: int = 0  # Of `input`, where pictures have a price of their own.


@dataclass(frozen=True)
class Reply:
    """`finish_reason` is in our own words, whatever the provider's. `model` is the one that says it answered."""

    message: Message
    reasoning: str | None = None
    finish_reason: str | None = None
    model: str | None = None

    @property
    def text(self) -> str:
        return self.message.text

    @property
    def failure(self) -> str | None:
        return _FAILURES.get(self.finish_reason or "")

    @property
    def declined(self) -> bool:
        return self.finish_reason in ("refusal", "content_filter")

    @property
    def is_paused(self) -> bool:
        """The server stopped between uses of its own tools, and goes on if the reply is sent back."""
        return self.finish_reason == PAUSED

    @property
    def json_object(self) -> Json | None:
        return json_object_in(self.text)


def json_object_in(reply: str) -> Json | None:
    """The object in a reply, which some models wrap in a fence or a sentence."""
    text = reply.rpartition("</think>")[2]
    try:
        return dict(json.loads(text[text.find("{") : text.rfind("}") + 1]))
    except (ValueError, RecursionError):
        return None


@dataclass(frozen=True, kw_only=True)
class Completion(Reply):
    """A reply and what it took. `usage` and `requests` include the attempts that were spoiled on the way."""

    usage: Usage
    requests: int
