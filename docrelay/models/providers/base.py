"""What sending a request takes in any wire format."""

from __future__ import annotations

import json
import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from types import ModuleType
from typing import TYPE_CHECKING, Any, Protocol, Self

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json
from docrelay.models.endpoint import Endpoint, address_of, endpoint_of, preset_of
from docrelay.models.families import retirement
from docrelay.models.messages import Request
from docrelay.models.providers import connections
from docrelay.models.providers.protocol import Attempt, Fault, OnFirstToken
from docrelay.models.providers.refusals import refusal
from docrelay.models.providers.sse import BrokenStream
from docrelay.models.providers.stream import Stream
from docrelay.models.spec import ModelSpec

if TYPE_CHECKING:
    import httpx2

log = logging.getLogger(__name__)

# Parameters that we add unasked and can do without, and the words by which a server's refusal names each.
_DISPENSABLE = {
    "response_format": r"response.format|json",
    "text": r"text\.format|json",
    "stream_options": r"stream_options",
    "include": r"['`(]include\b|encrypted.content is not supported",
    "prompt_cache_options": r"prompt_cache_options",
    "cache_control": r"cache_control",
}


class RawResponse(Protocol):
    """As both SDKs give it."""

    @property
    def headers(self) -> httpx2.Headers: ...

    def text(self) -> str: ...

    def iter_bytes(self) -> Iterator[bytes]: ...


@dataclass(frozen=True)
class SdkProvider(ABC):
    """A `Provider` that calls through an official SDK, and reads the stream raw."""

    spec: ModelSpec

    @abstractmethod
    def encode(self, request: Request) -> Json: ...

    @abstractmethod
    def _sdk(self, endpoint: Endpoint) -> ModuleType:
        """Raises `InputError` if an extra is missing."""

    @abstractmethod
    def _resource(self, endpoint: Endpoint) -> Any:
        """The part of this thread's client that makes the call."""

    @abstractmethod
    def _open(self, resource: Any, body: Json, timeout: httpx2.Timeout) -> AbstractContextManager[RawResponse]:
        """As the extra body, a request is sent as it is and not walked key by key."""

    @abstractmethod
    def _stream(self, *, in_a_loop: bool) -> Stream: ...

    @property
    def address(self) -> str:
        return address_of(self.spec)

    def check(self) -> None:
        spec = self.spec
        self._sdk(endpoint_of(spec))
        body = self.encode(Request(()))
        if spec.temperature not in (None, 1) and "temperature" not in (*body, *spec.omit):
            log.warning("%s takes no temperature here, so it runs at its own.", spec.model)
        if spec.service_tier and "service_tier" not in (*body, *spec.omit):
            log.warning("%s has no %s tier, so it is called at the usual price.", spec.model, spec.service_tier)

    def warm_up(self) -> None:
        self._resource(endpoint_of(self.spec))

    def send(self, request: Request, timeout: float, on_first_token: OnFirstToken = None) -> Attempt:
        try:
            endpoint = endpoint_of(self.spec)
            attempt = self._exchange(endpoint, request, timeout, on_first_token)
        except InputError as error:  # On a cluster, this is the first look at the worker's environment.
            return Attempt(billed=False, fault=Fault.REJECTED, cause=str(error))
        cause = endpoint.without_secrets(attempt.cause)[:400]
        advice = self._advice(attempt)
        return replace(attempt, cause=f"{cause} ({advice})" if advice else cause)

    def adapted(self, request: Request, cause: str) -> Self | None:
        body = self.encode(request)
        for name, words in _DISPENSABLE.items():
            if name in body and name not in self.spec.params and re.search(words, cause, re.IGNORECASE):
                return self._with_spec(omit=(*self.spec.omit, name))
        return None

    def _with_spec(self, **changes: object) -> Self:
        return replace(self, spec=self.spec.model_copy(update=changes))

    def _body_to_send(self, request: Request) -> Json:
        return self.encode(request)

    def _tier(self) -> Json:
        preset = preset_of(self.spec)
        if self.spec.service_tier and (preset is None or preset.has_flex):
            return {"service_tier": self.spec.service_tier}
        return {}

    def _advice(self, attempt: Attempt) -> str | None:
        return retirement(self.spec.model) if attempt.status in (404, 410) else None

    def _exchange(self, endpoint: Endpoint, request: Request, timeout: float, on_first_token: OnFirstToken) -> Attempt:
        import httpx2

        sdk, host = self._sdk(endpoint), httpx2.URL(endpoint.url).host
        goes_on = any(message.role == "assistant" for message in request.messages[-1:])  # With a paused reply.
        stream, failure = self._stream(in_a_loop=bool(request.tools) or goes_on), None
        body = self._body_to_send(request)
        try:
            with self._open(self._resource(endpoint), body, connections.time_limits(timeout)) as response:
                if "json" in response.headers.get("content-type", ""):
                    stream.add_text(response.text().strip())
                else:
                    stream.read(response.iter_bytes(), on_first_token)
        except sdk.APIStatusError as error:
            return refused(error.response)
        except sdk.APIConnectionError as error:
            failure = connections.connection_failure(error.__cause__, host, timeout)
        except httpx2.RequestError as error:
            failure = connections.connection_failure(error, host, timeout)
        except BrokenStream as error:
            failure = Attempt(fault=Fault.SPOILED, cause=str(error))
        return stream.attempt(failure)


def refused(response: httpx2.Response) -> Attempt:
    """The meaning of the response in an SDK's `APIStatusError`. Its cause may still hold a key."""
    import httpx2

    body: object
    try:
        body = json.loads(response.text)
    except httpx2.ResponseNotRead:
        body = response.reason_phrase
    except (ValueError, RecursionError):
        body = response.text or response.reason_phrase
    return refusal(body, response.status_code, connections.retry_after(response.headers.get("retry-after", "")))
