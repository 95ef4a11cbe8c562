"""Anthropic's Messages API. `AnthropicMessages.encode` also gives the `params` of a request in a batch."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

from docrelay.core.errors import InputError, the_extra
from docrelay.core.jsonl import Json
from docrelay.models.endpoint import Endpoint
from docrelay.models.families import takes_thinking_budget
from docrelay.models.messages import Message, Request
from docrelay.models.providers import connections
from docrelay.models.providers.anthropic_stream import MESSAGES, AnthropicStream
from docrelay.models.providers.base import RawResponse, SdkProvider
from docrelay.models.providers.chat_form import (
    arguments_object,
    content_parts,
    finished_body,
    kept_for,
    settings_with_limit_as,
)
from docrelay.models.serialization import dump_message
from docrelay.models.spec import ModelSpec

if TYPE_CHECKING:
    import anthropic
    import httpx2

_SYSTEM_ROLES = ("system", "developer")
_SMALLEST_BUDGET = 1_024
# The share of the output limit that a model which takes no effort may think for.
_THINKING_SHARES = {"minimal": 0.0, "low": 0.1, "medium": 0.25, "high": 0.5, "xhigh": 0.65, "max": 0.8}


@dataclass(frozen=True)
class AnthropicMessages(SdkProvider):
    def encode(self, request: Request) -> Json:
        """It has no JSON mode, so the prompt must ask for JSON."""
        spec = self.spec
        body: Json = {"max_tokens": spec.output_limit} | settings_with_limit_as("max_tokens", spec)
        body.pop("stream_options", None)
        if "temperature" not in spec.params:
            body.pop("temperature", None)
        if "reasoning_effort" in body:
            for name, value in _thinking(spec, body.pop("reasoning_effort")).items():
                body[name] = value | body.get(name, {}) if name == "output_config" else body.get(name, value)
        # Writing to the cache costs a quarter more, which pays only if a later turn reads it.
        if request.tools or any(message.role == "assistant" for message in request.messages):
            body.setdefault("cache_control", {"type": "ephemeral"})
        system = [block for message in request.messages if message.role in _SYSTEM_ROLES for block in _blocks(message)]
        if system:
            body["system"] = system
        body["messages"] = _turns([message for message in request.messages if message.role not in _SYSTEM_ROLES])
        tools = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
        return finished_body(spec, body, tools)

    def _sdk(self, endpoint: Endpoint) -> ModuleType:
        try:
            import anthropic
        except ImportError:
            raise InputError(f"{self.spec.model} needs {the_extra('anthropic')}") from None
        if endpoint.key is None:
            raise InputError(f"entra_id does not work with the Messages API: give {self.spec.model} a key")
        return anthropic

    def _resource(self, endpoint: Endpoint) -> Any:
        return anthropic_client(endpoint).messages.with_streaming_response

    def _open(self, resource: Any, body: Json, timeout: httpx2.Timeout) -> AbstractContextManager[RawResponse]:
        required = {"model": self.spec.model, "max_tokens": self.spec.output_limit, "messages": []}
        response = resource.create(**required, stream=True, extra_body=body, timeout=timeout)
        return cast(AbstractContextManager[RawResponse], response)

    def _stream(self, *, in_a_loop: bool) -> AnthropicStream:
        return AnthropicStream(in_a_loop)


def anthropic_client(endpoint: Endpoint) -> anthropic.Anthropic:
    """This thread's."""
    return connections.pooled(_new_client, endpoint)


def _new_client(endpoint: Endpoint) -> anthropic.Anthropic:
    import anthropic

    return anthropic.Anthropic(
        base_url=endpoint.url.rstrip("/").removesuffix("/v1"),
        api_key=endpoint.key,
        # The SDK sends the key as a bearer token. The documented header is this one, and gateways look for it.
        default_headers={"x-api-key": endpoint.key or "", **dict(endpoint.headers)},
        max_retries=0,
        http_client=anthropic.DefaultHttpxClient(**connections.pool_options()),
    )


def _thinking(spec: ModelSpec, effort: str) -> Json:
    if effort == "none":
        return {"thinking": {"type": "disabled"}}
    if not takes_thinking_budget(spec.model):
        return {"thinking": {"type": "adaptive"}, "output_config": {"effort": "low" if effort == "minimal" else effort}}
    if effort not in _THINKING_SHARES:
        raise InputError(f"{spec.model} takes no effort {effort!r}; choose from none, {', '.join(_THINKING_SHARES)}")
    if spec.output_limit <= _SMALLEST_BUDGET:
        raise InputError(f"{spec.model} cannot think unless --max_tokens is over {_SMALLEST_BUDGET:,}")
    budget = max(_SMALLEST_BUDGET, int(spec.output_limit * _THINKING_SHARES[effort]))
    return {"thinking": {"type": "enabled", "budget_tokens": budget}}


def _turns(messages: list[Message]) -> list[Json]:
    """The results of one turn's calls go back in one message."""
    turns: list[Json] = []
    for message in messages:
        role = "assistant" if message.role == "assistant" else "user"
        blocks = _blocks(message) or [{"type": "text", "text": "(empty)"}]
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        else:
            turns.append({"role": role, "content": blocks})
    return turns


def _blocks(message: Message) -> list[Json]:
    if kept := kept_for(MESSAGES, message):
        return [block for fields in kept for block in fields["content"]]
    stored = dump_message(message)
    blocks = [_block(part) for part in content_parts(stored) if part.get("type") != "text" or part["text"].strip()]
    if "tool_call_id" in stored:
        return [{"type": "tool_result", "tool_use_id": stored["tool_call_id"], "content": blocks}]
    for call in message.tool_calls:
        blocks.append({"type": "tool_use", "id": call.id, "name": call.name, "input": arguments_object(call.arguments)})
    return blocks


def _block(part: Json) -> Json:
    if part.get("type") != "image_url":
        return part
    url = part["image_url"]["url"]
    if not url.startswith("data:"):
        return {"type": "image", "source": {"type": "url", "url": url}}
    media_type, _, data = url.removeprefix("data:").partition(";base64,")
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}
