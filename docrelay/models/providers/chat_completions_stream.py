"""A streamed chat completion, put together from its events."""

import json
from dataclasses import dataclass, field
from typing import Any

from docrelay.core.jsonl import Json
from docrelay.core.limits import MAX_REPLY_CHARS
from docrelay.models.messages import Message, Opaque, Part, Reply, Text, TokenCounts, ToolCall
from docrelay.models.providers.endings import BROKE_OFF, ending_of
from docrelay.models.providers.stream import SIZE_OF_A_PART, Stream, count
from docrelay.models.serialization import CHAT_COMPLETIONS

_REASONING_FIELDS = ("reasoning_content", "reasoning")
_DETAIL_TEXTS = ("text", "summary")


@dataclass
class _PartialCall:
    index: object
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    opaque: Json = field(default_factory=dict)  # Some providers sign a call, and want the signature back.


@dataclass
class ChatStream(Stream):
    content: list[str] = field(default_factory=list)
    refusal: list[str] = field(default_factory=list)
    # By the name that it arrived under, which is the name to give it back under.
    reasoning: dict[str, list[str]] = field(default_factory=dict)
    thinking: list[str] = field(default_factory=list)  # Mistral's, which it does not take back.
    reasoning_details: list[Json] = field(default_factory=list)
    extra_content: object = None
    calls: list[_PartialCall] = field(default_factory=list)
    usage: Any = None
    tier: str | None = None

    def add(self, event: Json) -> None:
        self.model = event.get("model") or self.model
        self.tier = event.get("service_tier") or self.tier
        self.usage = event.get("usage") or self.usage
        if "x_groq" in event:
            self.usage = self.usage or (event["x_groq"] or {}).get("usage")
        if event.get("error") or event.get("object") == "error":
            self.error = event
        for choice in event.get("choices") or ():
            self._add_delta(choice.get("delta") or choice.get("message") or {})
            self.error = self.error or choice.get("error")
            if choice.get("finish_reason"):
                self._end(str(choice["finish_reason"]), str(choice.get("native_finish_reason")))

    def close(self) -> None:
        super().close()
        self.reason = self.reason or "stop"  # Snowflake gives none.

    def reply(self) -> Reply:
        parts: list[Part] = [Text("".join(self.content or self.refusal)[:MAX_REPLY_CHARS])]
        for place, call in enumerate(self.calls):
            parts.append(ToolCall(call.id or f"call_{place}", call.name, "".join(call.arguments), call.opaque))
        fields: Json = {name: "".join(pieces) for name, pieces in self.reasoning.items()}
        details = _joined(self.reasoning_details)
        in_details = "".join(detail.get("text") or detail.get("summary") or "" for detail in details)
        reasoning = next(filter(None, [*fields.values(), "".join(self.thinking), in_details]), None)
        if details:
            fields["reasoning_details"] = details
        if self.extra_content:
            fields["extra_content"] = self.extra_content
        if fields and self.in_a_loop:
            parts.append(Opaque(CHAT_COMPLETIONS, fields))
        return Reply(Message("assistant", tuple(parts)), reasoning, "refusal" if self.refusal else None)

    def tokens(self) -> TokenCounts | None:
        usage = self.usage
        read, written = count(usage, "prompt_tokens"), count(usage, "completion_tokens")
        if not read:
            return None
        total = max(read + written, count(usage, "total_tokens"))
        return TokenCounts(
            read,
            written,
            total,
            # Some providers leave reasoning out of the completion tokens, and bill it all the same.
            reasoning=count(usage, "completion_tokens_details", "reasoning_tokens") or total - read - written,
            cached=count(usage, "prompt_tokens_details", "cached_tokens") or count(usage, "prompt_cache_hit_tokens"),
            cache_written=count(usage, "prompt_tokens_details", "cache_write_tokens"),
            tier=self.tier and str(self.tier),
            usd=_charge(usage),
        )

    def _end(self, reason: str, native_reason: str) -> None:
        """OpenRouter says `error` or `stop` for endings that it has no word for, and keeps the provider's own."""
        native = ending_of(native_reason)
        if reason in ("error", "stop") and native not in (None, "stop", "tool_calls", "pause_turn"):
            reason = native_reason
        if self.reason is None or ending_of(self.reason) in ("stop", "tool_calls") or ending_of(reason) == BROKE_OFF:
            self.reason = reason

    def _add_delta(self, delta: Json) -> None:
        content = delta.get("content")
        if isinstance(content, list):
            for part in content:
                self._append(self.content, part.get("text") or "")
                self._append(self.thinking, _text_of(part.get("thinking") or ""))
        elif content:
            self._append(self.content, content)
        if content and len(delta) == 1:  # Nearly every event.
            return
        for name in _REASONING_FIELDS:
            if delta.get(name) is not None:
                self._append(self.reasoning.setdefault(name, []), str(delta[name]))
        for detail in delta.get("reasoning_details") or ():
            self.reasoning_details.append(detail)
            self.size += 1 + len(detail.get("text") or detail.get("summary") or detail.get("data") or "")
        self.extra_content = delta.get("extra_content") or self.extra_content
        self._append(self.refusal, str(delta.get("refusal") or ""))
        for part in delta.get("tool_calls") or ():
            self._add_call(part)

    def _add_call(self, part: Json) -> None:
        """A part goes on with the last call of its index, unless it brings another id or begins another call."""
        index, call_id, function = part.get("index"), part.get("id"), part.get("function") or {}
        call = next((call for call in reversed(self.calls) if call.index == index), None)
        if call is None or _is_another(call, call_id, function.get("name")):
            call = _PartialCall(index)
            self.calls.append(call)
            self.size += SIZE_OF_A_PART
        call.id = call.id or call_id or ""
        call.name = call.name or str(function.get("name") or "")
        call.opaque |= {key: value for key, value in part.items() if key not in ("index", "id", "type", "function")}
        arguments = function.get("arguments") or ""
        self._append(call.arguments, arguments if isinstance(arguments, str) else json.dumps(arguments))

    def _append(self, parts: list[str], text: str) -> None:
        if text:
            parts.append(text)
            self.size += len(text)


def _is_another(call: _PartialCall, call_id: object, name: object) -> bool:
    if call_id or call.id:
        return bool(call_id and call.id and call_id != call.id)
    # Gemini sends each call whole, and may give it neither an id nor an index of its own.
    return bool(name and call.name and call.arguments and call.arguments[-1].rstrip().endswith("}"))


def _text_of(thinking: Any) -> str:
    return thinking if isinstance(thinking, str) else "".join(part.get("text") or "" for part in thinking)


def _joined(pieces: list[Json]) -> list[Json]:
    """OpenRouter's reasoning, whose text streams in pieces and is signed in a late one. Encrypted ones come whole."""
    runs: list[list[Json]] = []
    for piece in pieces:
        last = runs[-1][-1] if runs else None
        if last and "data" not in piece and all(piece.get(key) == last.get(key) for key in ("type", "index")):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return [_merged(run) for run in runs]


def _merged(run: list[Json]) -> Json:
    detail: Json = {}
    for piece in run:
        detail |= {key: value for key, value in piece.items() if value or key not in detail}
    for key in _DETAIL_TEXTS:
        if key in detail:
            detail[key] = "".join(piece.get(key) or "" for piece in run)
    return detail


def _charge(usage: Json) -> float | None:
    """OpenRouter's. With the user's own key for the provider behind it, that provider bills the rest."""
    amounts = [usage.get("cost")]
    if usage.get("is_byok"):
        amounts.append((usage.get("cost_details") or {}).get("upstream_inference_cost") or 0)
    known = [amount for amount in amounts if isinstance(amount, int | float) and 0 <= amount < 1e9]
    return float(sum(known)) if len(known) == len(amounts) else None
