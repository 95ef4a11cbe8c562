"""The Chat Completions API, which nearly every server speaks."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self, cast

from docrelay.core.jsonl import Json
from docrelay.models.endpoint import Endpoint, limit_name_of, preset_of
from docrelay.models.messages import Request
from docrelay.models.presets import PRESETS
from docrelay.models.providers.base import RawResponse, SdkProvider
from docrelay.models.providers.chat_completions_stream import ChatStream
from docrelay.models.providers.chat_form import finished_body, settings_with_limit_as
from docrelay.models.providers.openai_client import cache_options, openai_client, openai_sdk
from docrelay.models.providers.protocol import Attempt, Fault, OnFirstToken
from docrelay.models.serialization import OTHER_PROVIDERS_PARTS, dump_messages
from docrelay.models.truncation import truncation

if TYPE_CHECKING:
    import httpx2


@dataclass(frozen=True)
class ChatCompletions(SdkProvider):
    # Whether the server has refused a turn for lack of `reasoning_content`.
    wants_reasoning: bool = False

    def encode(self, request: Request) -> Json:
        spec, preset = self.spec, preset_of(self.spec)
        limit_name = "max_tokens" if "max_tokens" in spec.params else limit_name_of(spec)
        body = self._tier() | cache_options(spec, request) | settings_with_limit_as(limit_name, spec)
        for name in preset.omit if preset else ():
            body.pop(name, None)
        if request.json_mode:
            body.setdefault("response_format", {"type": "json_object"})
        body["messages"] = dump_messages(request.messages)
        wants_reasoning = self.wants_reasoning or (preset is not None and preset.wants_reasoning)
        for message in body["messages"]:
            message.pop(OTHER_PROVIDERS_PARTS, None)
            if wants_reasoning and message.get("tool_calls"):
                message.setdefault("reasoning_content", "")
        return finished_body(spec, body, [{"type": "function", "function": vars(tool)} for tool in request.tools])

    def send(self, request: Request, timeout: float, on_first_token: OnFirstToken = None) -> Attempt:
        attempt = super().send(request, timeout, on_first_token)
        if attempt.reply and attempt.tokens:
            cause = truncation(request, attempt.tokens, is_ollama=preset_of(self.spec) is PRESETS["ollama"])
            if cause:
                return Attempt(tokens=attempt.tokens, fault=Fault.TRUNCATED, cause=cause)
        return attempt

    def adapted(self, request: Request, cause: str) -> Self | None:
        body = self.encode(request)
        if "max_completion_tokens" in body and "max_completion_tokens" in cause and _refuses_a_name(cause):
            return self._with_spec(limit_name="max_tokens")
        if "reasoning_content" in cause and replace(self, wants_reasoning=True).encode(request) != body:
            return replace(self, wants_reasoning=True)
        return super().adapted(request, cause)

    def _advice(self, attempt: Attempt) -> str | None:
        if attempt.status == 400 and "reasoning_effort" in attempt.cause and "tool" in attempt.cause.lower():
            return 'for tools, this model needs api = "responses" in its table'
        return super()._advice(attempt)

    def _sdk(self, endpoint: Endpoint) -> ModuleType:
        return openai_sdk(endpoint)

    def _resource(self, endpoint: Endpoint) -> Any:
        return openai_client(endpoint).chat.completions.with_streaming_response

    def _open(self, resource: Any, body: Json, timeout: httpx2.Timeout) -> AbstractContextManager[RawResponse]:
        response = resource.create(model=self.spec.model, messages=[], stream=True, extra_body=body, timeout=timeout)
        return cast(AbstractContextManager[RawResponse], response)

    def _stream(self, *, in_a_loop: bool) -> ChatStream:
        return ChatStream(in_a_loop)


def _refuses_a_name(cause: str) -> bool:
    """As against its value, which another name would not mend."""
    words = ("extra", "unknown", "unrecognized", "unsupported", "not supported", "unexpected", "not permitted")
    return any(word in cause.lower() for word in words)
