"""The Chat Completions API, at OpenAI, Azure or a compatible server."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json
from docrelay.models.messages import Message, Reply, Request
from docrelay.models.providers import connections
from docrelay.models.providers.chat_completions_stream import Stream
from docrelay.models.providers.protocol import Attempt, Fault, OnFirstToken
from docrelay.models.providers.sse import BrokenStream
from docrelay.models.serialization import OTHER_PROVIDERS_PARTS, dump_messages, dump_settings
from docrelay.models.spec import ModelSpec

if TYPE_CHECKING:
    import openai

_OPENAI_URL = "https://api.openai.com/v1"
_AZURE_VERSION = "2025-04-01-preview"
_NO_KEY = "no-key-needed"
_TOO_LONG = re.compile(r"context[_ ](length|window|size)|(prompt|input) is too long|input token count.*exceeds", re.I)
_FILTERED = {"content_filter", "content_policy_violation", "invalid_prompt"}
_UNFINISHED = Attempt(fault=Fault.SPOILED, cause="the stream stopped before the reply was finished")


class Endpoint(NamedTuple):
    url: str
    key: str
    azure_version: str | None = None


@dataclass(frozen=True)
class ChatCompletions:
    spec: ModelSpec

    @property
    def address(self) -> str:
        return self._azure_url() or self._own_url() or _OPENAI_URL

    def check(self) -> None:
        self._endpoint()

    def warm_up(self) -> None:
        _ = connections.pooled(_new_client, self._endpoint()).chat.completions.with_streaming_response

    def encode(self, request: Request) -> Json:
        body = dump_settings(self.spec)
        if request.json_mode:
            body["response_format"] = {"type": "json_object"}
        if request.tools:
            body["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.tools]
        body["messages"] = dump_messages(request.messages)
        for message in body["messages"]:
            message.pop(OTHER_PROVIDERS_PARTS, None)
        return body

    def send(self, request: Request, timeout: float, on_first_token: OnFirstToken = None) -> Attempt:
        try:
            endpoint = self._endpoint()
        except InputError as error:  # On a cluster, this is the first look at the worker's environment.
            return Attempt(billed=False, fault=Fault.REJECTED, cause=str(error))
        attempt = _exchange(connections.pooled(_new_client, endpoint), self.encode(request), timeout, on_first_token)
        return replace(attempt, cause=attempt.cause.replace(endpoint.key, "[key]")[:400])

    def _own_url(self) -> str | None:
        return self.spec.base_url or os.environ.get("OPENAI_BASE_URL")

    def _azure_url(self) -> str | None:
        if self.spec.azure_endpoint:
            return self.spec.azure_endpoint
        if self._own_url() or self.spec.api_key_env or os.environ.get("OPENAI_API_KEY"):
            return None
        return os.environ.get("AZURE_OPENAI_ENDPOINT")

    def _endpoint(self) -> Endpoint:
        """The default keys go only to the default endpoints, never to a server that a models file names."""
        spec, url = self.spec, self.address
        if self._azure_url():
            version = spec.api_version or os.environ.get("OPENAI_API_VERSION") or _AZURE_VERSION
            return Endpoint(url, connections.read_key(spec.model, spec.api_key_env or "AZURE_OPENAI_API_KEY"), version)
        if spec.api_key_env:
            return Endpoint(url, connections.read_key(spec.model, spec.api_key_env))
        if spec.base_url or (self._own_url() and not os.environ.get("OPENAI_API_KEY")):
            return Endpoint(url, _NO_KEY)
        return Endpoint(url, connections.read_key(spec.model, "OPENAI_API_KEY"))


def _new_client(endpoint: Endpoint) -> openai.OpenAI:
    import openai

    http = openai.DefaultHttpxClient(**connections.pool_options())
    if endpoint.azure_version:
        return openai.AzureOpenAI(
            azure_endpoint=endpoint.url,
            api_key=endpoint.key,
            api_version=endpoint.azure_version,
            max_retries=0,
            http_client=http,
        )
    return openai.OpenAI(base_url=endpoint.url, api_key=endpoint.key, max_retries=0, http_client=http)


def _exchange(client: openai.OpenAI, body: Json, timeout: float, on_first_token: OnFirstToken) -> Attempt:
    import httpx2
    import openai

    stream, failure = Stream(), _UNFINISHED
    try:
        # As the extra body, the request is sent as it is and not walked key by key.
        with client.chat.completions.with_streaming_response.create(
            model=body["model"], messages=[], stream=True, extra_body=body, timeout=connections.time_limits(timeout)
        ) as response:
            if "json" in response.headers.get("content-type", ""):
                stream.add(response.text().strip())
            else:
                stream.read(response.iter_bytes(), on_first_token)
    except openai.APIStatusError as error:
        return _refused(error)
    except openai.APIConnectionError as error:
        failure = connections.connection_failure(error.__cause__, client.base_url.host, timeout)
    except httpx2.RequestError as error:
        failure = connections.connection_failure(error, client.base_url.host, timeout)
    except BrokenStream as error:
        failure = Attempt(fault=Fault.SPOILED, cause=str(error))
    return _answered(stream, failure)


def _answered(stream: Stream, failure: Attempt) -> Attempt:
    """A reply that was finished is kept, even if the connection broke before its usage came."""
    reply, tokens = stream.reply(), stream.tokens()
    if reply.finish_reason in (None, "error"):
        return replace(failure, tokens=tokens)
    if reply.failure or reply.text.strip() or reply.message.tool_calls:
        return Attempt(reply, tokens)
    return Attempt(tokens=tokens, fault=Fault.SPOILED, cause="an empty reply with no reason")


def _refused(error: openai.APIStatusError) -> Attempt:
    status = error.status_code
    if status == 400 and error.code in _FILTERED:
        return Attempt(Reply(Message.assistant(""), finish_reason="content_filter"), billed=False)
    detail = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
    fault = connections.fault_of_status(status)
    if error.code == "insufficient_quota":
        fault = Fault.REJECTED
    elif fault in (Fault.INVALID, Fault.UNAVAILABLE) and _TOO_LONG.search(f"{error.code} {detail}"[:2000]):
        fault = Fault.TOO_LONG
    wait = connections.retry_after(error.response.headers.get("retry-after", ""))
    return Attempt(billed=False, fault=fault, cause=" ".join(f"HTTP {status}: {detail}".split()), retry_after=wait)
