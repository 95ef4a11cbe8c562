"""OpenAI's Responses API. Nothing is stored at the server, so each turn of a loop sends all the earlier ones."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

from docrelay.core.jsonl import Json
from docrelay.models.endpoint import Endpoint
from docrelay.models.families import reasons_unasked
from docrelay.models.messages import Message, Request
from docrelay.models.providers.base import RawResponse, SdkProvider
from docrelay.models.providers.chat_form import content_parts, finished_body, kept_for, settings_with_limit_as
from docrelay.models.providers.openai_client import cache_options, openai_client, openai_sdk
from docrelay.models.providers.responses_stream import RESPONSES, ResponsesStream
from docrelay.models.serialization import dump_message

if TYPE_CHECKING:
    import httpx2


@dataclass(frozen=True)
class Responses(SdkProvider):
    def encode(self, request: Request) -> Json:
        spec = self.spec
        defaults = {"store": False} | self._tier() | cache_options(spec, request)
        body: Json = defaults | settings_with_limit_as("max_output_tokens", spec)
        body.pop("stream_options", None)
        reasoning = body["reasoning"] if isinstance(body.get("reasoning"), dict) else {}
        if "reasoning_effort" in body:
            body["reasoning"] = reasoning = {"effort": body.pop("reasoning_effort")} | reasoning
        effort = reasoning.get("effort")
        is_reasoning = effort != "none" if effort else reasons_unasked(spec.model)
        if "temperature" not in spec.params and (is_reasoning or body.get("temperature") == 1):
            body.pop("temperature", None)
        if request.json_mode and "response_format" not in spec.omit:
            body["text"] = {"format": {"type": "json_object"}} | body.get("text", {})
        if request.tools:
            body["include"] = list(dict.fromkeys([*body.get("include", ()), "reasoning.encrypted_content"]))
        body["input"] = [item for message in request.messages for item in _items(message)]
        # A strict function could have no optional argument.
        tools = [{"type": "function", **vars(tool), "strict": False} for tool in request.tools]
        return finished_body(spec, body, tools)

    def _sdk(self, endpoint: Endpoint) -> ModuleType:
        return openai_sdk(endpoint)

    def _resource(self, endpoint: Endpoint) -> Any:
        return openai_client(endpoint).responses.with_streaming_response

    def _open(self, resource: Any, body: Json, timeout: httpx2.Timeout) -> AbstractContextManager[RawResponse]:
        response = resource.create(model=self.spec.model, stream=True, extra_body=body, timeout=timeout)
        return cast(AbstractContextManager[RawResponse], response)

    def _stream(self, *, in_a_loop: bool) -> ResponsesStream:
        return ResponsesStream(in_a_loop)


def _items(message: Message) -> list[Json]:
    if kept := kept_for(RESPONSES, message):
        return [item for fields in kept for item in fields["output"]]
    stored = dump_message(message)
    content = stored.get("content") or ""
    if not isinstance(content, str):
        content = [_content_part(part, message.role) for part in content_parts(stored)]
    if "tool_call_id" in stored:
        return [{"type": "function_call_output", "call_id": stored["tool_call_id"], "output": content}]
    calls = [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in message.tool_calls
    ]
    return [{"role": message.role, "content": content}, *calls] if content or not calls else calls


def _content_part(part: Json, role: str) -> Json:
    kind = part.get("type")
    if kind == "text":
        return {"type": "output_text" if role == "assistant" else "input_text", "text": part["text"]}
    if kind == "image_url":
        image = part["image_url"]
        return {"type": "input_image", "image_url": image["url"], "detail": image.get("detail", "auto")}
    if kind == "file":
        return {"type": "input_file", **part["file"]}
    return part
