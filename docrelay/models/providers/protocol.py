"""The contract between the client and a wire format: one request out, one attempt back."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from docrelay.core.jsonl import Json
from docrelay.models.messages import Reply, Request, TokenCounts
from docrelay.models.spec import ModelSpec

OnFirstToken = Callable[[], None] | None


class Fault(Enum):
    RATE_LIMITED = auto()
    UNAVAILABLE = auto()  # A 5xx, silence, or a connection that was refused or broke.
    SPOILED = auto()  # The server answered, with nothing usable.
    REJECTED = auto()  # The key, the model's name or the quota: no request will do better.
    UNKNOWN_ENDING = auto()  # It may have been broken off, so it is no answer.
    TOO_LONG = auto()
    TRUNCATED = auto()  # The server answered a part of the prompt.
    INVALID = auto()  # This request will never do better.


@dataclass(frozen=True)
class Attempt:
    """A `reply`, or else a `fault` and its `cause`. A value, not an exception, since a spoiled answer is billed."""

    reply: Reply | None = None
    tokens: TokenCounts | None = None
    billed: bool = True
    fault: Fault | None = None
    cause: str = ""
    retry_after: float = 0.0
    status: int | None = None
    empty_reply: Reply | None = None  # It ended in good order, and only its emptiness is the fault.


class Provider(Protocol):
    """It is built from a `ModelSpec`, and holds no connection, so that it can be sent to a cluster's worker."""

    @property
    def spec(self) -> ModelSpec: ...

    @property
    def address(self) -> str:
        """Models with the same address share a rate limiter."""

    def check(self) -> None:
        """Raises `InputError` if no request could be sent, as with no key."""

    def warm_up(self) -> None:
        """Load the libraries now: among hundreds of threads it takes twice as long."""

    def encode(self, request: Request) -> Json:
        """The body that `send` would send."""

    def send(self, request: Request, timeout: float, on_first_token: OnFirstToken = None) -> Attempt:
        """Never retries, and raises nothing that the server caused. A cause holds no key."""

    def adapted(self, request: Request, cause: str) -> "Provider | None":
        """One that would put the request in another way, if the server's refusal was only of its form."""
