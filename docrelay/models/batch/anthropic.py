"""Anthropic's Message Batches. Each method is one try, and raises `BatchError` for what the server caused."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from docrelay.core.jsonl import Json
from docrelay.models.endpoint import endpoint_of
from docrelay.models.providers import connections
from docrelay.models.providers.anthropic_messages import anthropic_client
from docrelay.models.providers.anthropic_stream import read_message
from docrelay.models.providers.base import refused
from docrelay.models.providers.protocol import Attempt, Fault
from docrelay.models.spec import ModelSpec

if TYPE_CHECKING:
    from anthropic.resources.messages import Batches
    from anthropic.types.messages import MessageBatch

TIER = "batch"
# Well under the provider's 100,000 and 256 MB, since a batch is held in memory several times over as it is sent.
MOST_REQUESTS = 10_000
MOST_BYTES = 50_000_000
SECONDS_RESULTS_LAST = 29 * 86_400
_PAGE = 1_000
_OVERLOADED = 529


class BatchError(Exception):
    def __init__(self, attempt: Attempt) -> None:
        super().__init__(attempt.cause)
        self.attempt = attempt

    @property
    def is_passing(self) -> bool:
        return self.attempt.fault in (Fault.RATE_LIMITED, Fault.UNAVAILABLE, Fault.SPOILED)

    @property
    def did_nothing(self) -> bool:
        """After silence or a server's error, a batch may have been made all the same."""
        status = self.attempt.status
        return status is not None and (status == _OVERLOADED or (status < 500 and status != 408))


@dataclass(frozen=True)
class Status:
    """A state that we do not know counts as still running."""

    id: str
    has_ended: bool
    has_results: bool
    requests: int
    processing: int
    succeeded: int
    seconds: float


@dataclass(frozen=True)
class MessageBatches:
    spec: ModelSpec
    timeout: float

    def create(self, bodies: Mapping[str, Json]) -> str:
        """`bodies` are by custom id. Returns the batch's id."""
        requests = [{"custom_id": custom_id, "params": body} for custom_id, body in bodies.items()]
        with self._batches() as batches:
            return _status(batches.create(requests=[], extra_body={"requests": requests})).id

    def status(self, batch_id: str) -> Status:
        with self._batches() as batches:
            return _status(batches.retrieve(batch_id))

    def recent(self, since: float) -> list[Status]:
        """Newest first, and at least all that were made since that time."""
        found: list[Status] = []
        with self._batches() as batches:
            for page in batches.list(limit=_PAGE).iter_pages():
                found += map(_status, page.data)
                if not page.data or page.data[-1].created_at.timestamp() < since:
                    break
        return found

    def results(self, batch_id: str) -> Generator[tuple[str, Json], None, None]:
        """Each custom id with its result, in any order."""
        with self._batches() as batches, closing(batches.results(batch_id)) as lines:
            for line in lines:
                yield line.custom_id, line.result.to_dict(warnings=False)

    def read(self, result: Json) -> Attempt:
        """Only a result that succeeded is billed."""
        kind = result.get("type")
        if kind == "succeeded":
            attempt = read_message(result.get("message") or {})
            return replace(attempt, tokens=attempt.tokens and replace(attempt.tokens, tier=TIER))
        if kind == "errored":
            error = result.get("error") or {}
            attempt = read_message(error if "error" in error else {"error": error})
            cause = attempt.cause.replace("the stream reported", "the batch reported")
            return replace(attempt, billed=False, cause=endpoint_of(self.spec).without_secrets(cause)[:400])
        if kind == "canceled":  # Someone meant that, so it is not sent again unasked.
            return Attempt(billed=False, fault=Fault.INVALID, cause="its batch was cancelled")
        return Attempt(billed=False, fault=Fault.UNAVAILABLE, cause=f"its result in the batch was {kind!r:.80}")

    @contextmanager
    def _batches(self) -> Iterator[Batches]:
        import anthropic
        import httpx2

        endpoint = endpoint_of(self.spec)
        host = httpx2.URL(endpoint.url).host
        try:
            client = anthropic_client(endpoint).with_options(timeout=connections.time_limits(self.timeout))
            yield client.messages.batches
        except anthropic.APIStatusError as error:
            failure = replace(refused(error.response), status=error.status_code)
        except anthropic.APIConnectionError as error:
            failure = connections.connection_failure(error.__cause__, host, self.timeout)
        except httpx2.RequestError as error:
            failure = connections.connection_failure(error, host, self.timeout)
        except (anthropic.AnthropicError, ValueError, TypeError, AttributeError) as error:
            failure = Attempt(fault=Fault.SPOILED, cause=f"the answer about a batch was malformed: {error}")
        else:
            return
        raise BatchError(replace(failure, cause=endpoint.without_secrets(failure.cause)[:400]))


def _status(batch: MessageBatch) -> Status:
    counts = batch.request_counts
    if not isinstance(batch.id, str):
        raise TypeError("it has no id")
    return Status(
        batch.id,
        has_ended=batch.processing_status == "ended",
        has_results=bool(batch.results_url) and not batch.archived_at,
        requests=counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired,
        processing=counts.processing,
        succeeded=counts.succeeded,
        seconds=(batch.ended_at - batch.created_at).total_seconds() if batch.ended_at else 0.0,
    )
