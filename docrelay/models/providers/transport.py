"""One request to an OpenAI, Azure or compatible server, and what came of it."""

from __future__ import annotations

import os
import re
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json
from docrelay.models.providers.stream import BrokenStream, Stream
from docrelay.models.spec import ModelSpec

if TYPE_CHECKING:
    import openai

_AZURE_VERSION = "2025-04-01-preview"
_NO_KEY = "no-key-needed"
_TOO_LONG = re.compile(r"context[_ ](length|window|size)|(prompt|input) is too long|input token count.*exceeds", re.I)
_FILTERED = {"content_filter", "content_policy_violation", "invalid_prompt"}
_POOLS = 31
_creating = threading.Lock()

Fault = Literal["passing", "rate_limit", "rejected", "too_long", "lasting"]


class Endpoint(NamedTuple):
    url: str | None
    key: str
    azure_version: str | None = None


@dataclass
class Attempt:
    """A value, not an exception, because a spoiled answer is still billed."""

    message: Json = field(default_factory=dict)
    reasoning: str | None = None
    finish_reason: str | None = None
    usage: Json | None = None
    billed: bool = True
    fault: Fault | None = None
    cause: str = ""
    retry_after: float = 0.0


def find_endpoint(spec: ModelSpec) -> Endpoint:
    """The default keys go only to the default endpoints, never to a server that a models file names."""
    get = os.environ.get
    by_default = get("OPENAI_API_KEY") or get("OPENAI_BASE_URL") or spec.api_key_env or spec.base_url
    if azure := spec.azure_endpoint or (not by_default and get("AZURE_OPENAI_ENDPOINT")):
        version = spec.api_version or get("OPENAI_API_VERSION") or _AZURE_VERSION
        return Endpoint(azure, _key(spec, spec.api_key_env or "AZURE_OPENAI_API_KEY"), version)
    url = spec.base_url or get("OPENAI_BASE_URL") or None
    keyless = not spec.api_key_env and (spec.base_url or (url and not get("OPENAI_API_KEY")))
    return Endpoint(url, _NO_KEY if keyless else _key(spec, spec.api_key_env or "OPENAI_API_KEY"))


def _key(spec: ModelSpec, variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        raise InputError(f"{spec.model} needs a key in {variable}. To try docrelay with none, use control-lossy.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a line break or another character that no key has")
    return key


def warm_up(spec: ModelSpec) -> None:
    """Load the client's libraries now: among hundreds of threads it takes twice as long."""
    _ = _client(find_endpoint(spec)).chat.completions.with_streaming_response


def send(spec: ModelSpec, request: Json, timeout: float) -> Attempt:
    try:
        endpoint = find_endpoint(spec)
    except InputError as error:  # On a cluster, this is the first look at the worker's environment.
        return Attempt(billed=False, fault="rejected", cause=str(error))
    attempt = _exchange(_client(endpoint), request, timeout)
    attempt.cause = attempt.cause.replace(endpoint.key, "[key]")[:400]
    return attempt


def _client(endpoint: Endpoint) -> openai.OpenAI:
    """A pool walks all its connections at every request, so the threads are spread over many pools."""
    with _creating:
        return _pooled_client(endpoint, threading.get_native_id() % _POOLS)


@cache
def _tls() -> ssl.SSLContext:
    import httpx2

    return httpx2.create_ssl_context()


@cache
def _pooled_client(endpoint: Endpoint, pool: int) -> openai.OpenAI:
    import httpx2
    import openai

    http = openai.DefaultHttpxClient(
        verify=_tls(), limits=httpx2.Limits(max_connections=None)
    )  # The runner bounds them.
    if endpoint.url and endpoint.azure_version:
        return openai.AzureOpenAI(
            azure_endpoint=endpoint.url,
            api_key=endpoint.key,
            api_version=endpoint.azure_version,
            max_retries=0,
            http_client=http,
        )
    url = endpoint.url or "https://api.openai.com/v1"
    return openai.OpenAI(base_url=url, api_key=endpoint.key, max_retries=0, http_client=http)


def _exchange(client: openai.OpenAI, request: Json, timeout: float) -> Attempt:
    import httpx2
    import openai

    stream, trouble = Stream(), "the stream stopped before the reply was finished"
    limits = httpx2.Timeout(timeout, connect=min(timeout, 30))
    try:
        # As the extra body, the request is sent as it is and not walked key by key.
        with client.chat.completions.with_streaming_response.create(
            model=request["model"], messages=[], stream=True, extra_body=request, timeout=limits
        ) as response:
            if "json" in response.headers.get("content-type", ""):
                stream.add(response.text().strip())
            else:
                stream.read(response.iter_bytes())
    except openai.APIStatusError as error:
        return _refused(error)
    except (openai.APIConnectionError, httpx2.RequestError) as error:
        cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.UnsupportedProtocol):
            return Attempt(billed=False, fault="passing", cause=f"cannot connect to {client.base_url.host}: {cause}")
        silent = isinstance(cause, httpx2.TimeoutException)
        trouble = f"nothing came for {timeout:g} s (--timeout)" if silent else f"the connection broke: {cause}"
    except BrokenStream as error:
        trouble = str(error)
    return _answered(stream, trouble)


def _answered(stream: Stream, trouble: str) -> Attempt:
    """A reply that was finished is kept, even if the connection broke before its usage came."""
    finish = "refusal" if stream.refusal and stream.finish_reason == "stop" else stream.finish_reason
    attempt = Attempt(stream.message, "".join(stream.reasoning) or None, finish, stream.usage)
    if finish in (None, "error"):
        attempt.fault, attempt.cause = "passing", trouble
    elif finish not in ("length", "content_filter", "refusal") and not (
        attempt.message["content"].strip() or stream.calls
    ):
        attempt.fault, attempt.cause = "passing", "an empty reply with no reason"
    return attempt


def _refused(error: openai.APIStatusError) -> Attempt:
    status = error.status_code
    detail = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
    attempt = Attempt(billed=False, cause=" ".join(f"HTTP {status}: {detail}".split()), fault="lasting")
    if status == 400 and error.code in _FILTERED:
        return Attempt({"role": "assistant", "content": ""}, finish_reason="content_filter", billed=False)
    if status in (401, 402, 403, 404) or error.code == "insufficient_quota":
        attempt.fault = "rejected"
    elif status == 413 or (status != 429 and _TOO_LONG.search(f"{error.code} {detail}"[:2000])):
        attempt.fault = "too_long"
    elif status in (408, 409, 429) or status >= 500:
        attempt.fault = "rate_limit" if status == 429 else "passing"
        attempt.retry_after = _retry_after(error.response.headers.get("retry-after", ""))
    return attempt


def _retry_after(header: str) -> float:
    with suppress(ValueError):
        return float(header)
    with suppress(ValueError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0.0
