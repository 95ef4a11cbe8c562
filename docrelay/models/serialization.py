"""Messages, completions and settings as they are stored and shown to users' code.

The shape is that of Chat Completions, whichever provider is called. Results folders depend on it, so it cannot change.
"""

import base64
import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from docrelay.core.jsonl import Json
from docrelay.models.messages import Completion, Image, Message, Opaque, Part, Text, ToolCall, ToolResult
from docrelay.models.spec import ModelSpec
from docrelay.models.usage import Usage

CHAT_COMPLETIONS = "chat_completions"
OTHER_PROVIDERS_PARTS = "provider_parts"


def dump_messages(messages: Iterable[Message]) -> list[Json]:
    return [dump_message(message) for message in messages]


def load_messages(stored: Iterable[Json]) -> list[Message]:
    return [load_message(message) for message in stored]


def dump_message(message: Message) -> Json:
    stored: Json = {"role": message.role}
    images: list[Json] = []
    for part in message.parts:
        if isinstance(part, Text):
            stored["content"] = stored.get("content", "") + part.text
        elif isinstance(part, ToolCall):
            function = {"name": part.name, "arguments": part.arguments}
            call = {**part.opaque, "id": part.id, "type": "function", "function": function}
            stored.setdefault("tool_calls", []).append(call)
        elif isinstance(part, ToolResult):
            stored |= {"tool_call_id": part.call_id, "content": part.text}
        elif isinstance(part, Image):
            url = f"data:{part.media_type};base64,{base64.b64encode(part.content).decode()}"
            images.append({"type": "image_url", "image_url": {"url": url}})
        elif part.provider == CHAT_COMPLETIONS:
            stored |= part.fields
        else:
            stored.setdefault(OTHER_PROVIDERS_PARTS, []).append(asdict(part))
    if images:
        texts = [{"type": "text", "text": stored["content"]}] if stored.get("content") else []
        stored["content"] = texts + images
    return stored


def load_message(stored: Json) -> Message:
    """Whatever has no part of its own, such as a list for content, stays opaque. So dumping gives the same again."""
    rest = dict(stored)
    role = rest.pop("role", "")
    parts: list[Part] = [Opaque(**part) for part in rest.pop(OTHER_PROVIDERS_PARTS, ())]
    if isinstance(rest.get("content"), str):
        text = rest.pop("content")
        parts.append(ToolResult(rest.pop("tool_call_id"), text) if "tool_call_id" in rest else Text(text))
    calls = rest.get("tool_calls")
    if calls and isinstance(calls, list) and all(map(_is_function_call, calls)):
        parts.extend(map(_load_call, rest.pop("tool_calls")))
    if rest:
        parts.append(Opaque(CHAT_COMPLETIONS, rest))
    return Message(role, tuple(parts))


def dump_completion(completion: Completion) -> Json:
    return {
        "message": dump_message(completion.message),
        "reasoning": completion.reasoning,
        "finish_reason": completion.finish_reason,
        "model": completion.model,
        "usage": asdict(completion.usage),
        "requests": completion.requests,
    }


def load_completion(stored: Json) -> Completion:
    message, usage = load_message(stored["message"]), Usage(**stored["usage"])
    reply = (message, stored["reasoning"], stored["finish_reason"], stored.get("model"))
    return Completion(*reply, usage=usage, requests=stored["requests"])


def dump_settings(spec: ModelSpec) -> Json:
    """A request, less its messages, as OpenAI's Chat Completions would take it. Each wire format starts from this."""
    usual = {
        "model": spec.model,
        "max_completion_tokens": None if "max_tokens" in spec.params else spec.output_limit,
        "temperature": 1.0 if spec.temperature is None else spec.temperature,
        "reasoning_effort": spec.reasoning_effort,
        "stream_options": {"include_usage": True},
    }
    return {key: value for key, value in (usual | spec.params).items() if value is not None and key not in spec.omit}


def manifest_settings(spec: ModelSpec) -> Json:
    """The settings that can change an answer."""
    return {key: value for key, value in dump_settings(spec).items() if key != "stream_options"}


def question_key(spec: ModelSpec, prompt: str) -> str:
    """The name under which this model's answer to this prompt is kept."""
    question = json.dumps([dump_settings(spec), prompt], default=str)
    return hashlib.sha256(question.encode()).hexdigest()


def _is_function_call(call: Any) -> bool:
    if not isinstance(call, dict) or "id" not in call or call.get("type") != "function":
        return False
    function = call.get("function")
    if not isinstance(function, dict) or function.keys() != {"name", "arguments"}:
        return False
    return isinstance(function["arguments"], str)


def _load_call(call: Json) -> ToolCall:
    opaque = {key: value for key, value in call.items() if key not in ("id", "type", "function")}
    return ToolCall(call["id"], call["function"]["name"], call["function"]["arguments"], opaque)
