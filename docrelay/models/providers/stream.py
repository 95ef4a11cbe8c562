"""An answer as it arrives, in any wire format, and what it amounts to.

The events are read as plain JSON: a model object for each four-character chunk costs more than all the rest of a step.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from docrelay.core.jsonl import Json
from docrelay.core.limits import MAX_REPLY_CHARS
from docrelay.models.messages import Reply, TokenCounts
from docrelay.models.providers.endings import BROKE_OFF, ending_of
from docrelay.models.providers.protocol import Attempt, Fault, OnFirstToken
from docrelay.models.providers.refusals import refusal
from docrelay.models.providers.sse import BrokenStream, event_data

SIZE_OF_A_PART = 1_000  # So that endless empty calls or blocks reach the limit too.
_DECODER = json.JSONDecoder()
_UNFINISHED = Attempt(fault=Fault.SPOILED, cause="the stream stopped before the reply was finished")
_MALFORMED = (ValueError, TypeError, AttributeError, LookupError, RecursionError)


@dataclass
class Stream(ABC):
    """`reason` is the provider's own word for the ending. Reasoning goes back to it only `in_a_loop` of tools."""

    in_a_loop: bool = False
    reason: str | None = None
    error: object = None
    model: str | None = None
    size: int = 0
    is_closed: bool = False

    @abstractmethod
    def add(self, event: Json) -> None:
        """One event, or a whole answer that was not streamed."""

    @abstractmethod
    def reply(self) -> Reply:
        """What has come so far. Its ending and its model are filled in by `attempt`."""

    @abstractmethod
    def tokens(self) -> TokenCounts | None: ...

    def close(self) -> None:
        """On `[DONE]`."""
        self.is_closed = True

    def read(self, chunks: Iterable[bytes], on_first_token: OnFirstToken = None) -> None:
        for data in event_data(chunks):
            if data == "[DONE]":
                self.close()
            else:
                self.add_text(data)
            if on_first_token and self.size:
                on_first_token()
                on_first_token = None
            if self.size > MAX_REPLY_CHARS:
                self.reason = "length"
                return
            if self.is_closed or self.error:
                return

    def add_text(self, data: str) -> None:
        try:
            self.add(_DECODER.raw_decode(data)[0])
        except _MALFORMED as error:
            raise BrokenStream(f"the stream held a malformed event ({type(error).__name__})") from None

    def attempt(self, failure: Attempt | None = None) -> Attempt:
        """A reply that was finished is kept, even if the connection broke before its usage came."""
        try:
            reply, tokens = self.reply(), self.tokens()
        except _MALFORMED as error:
            return Attempt(fault=Fault.SPOILED, cause=f"the answer was malformed ({type(error).__name__})")
        ending = ending_of(self.reason) if self.reason else None
        if self.error:
            refused = refusal(self.error)
            if refused.reply:
                ending = refused.reply.finish_reason
            # OpenRouter follows a cut-off with a 400 that only repeats it.
            elif not (ending == "length" and refused.fault in (Fault.INVALID, Fault.TOO_LONG)):
                had_begun = bool(self.size) or refused.fault in (Fault.SPOILED, Fault.UNAVAILABLE)
                return replace(refused, tokens=tokens, billed=had_begun or tokens is not None)
        elif self.reason is None:
            return replace(failure or _UNFINISHED, tokens=tokens)
        if ending is None:
            cause = f"the reply ended with {self.reason!r:.80}, which docrelay does not know"
            return Attempt(tokens=tokens, fault=Fault.UNKNOWN_ENDING, cause=cause)
        if ending == BROKE_OFF:
            return Attempt(tokens=tokens, fault=Fault.SPOILED, cause=f"the server broke off the reply: {self.reason}")
        if ending == "stop":  # Some formats have one word for every orderly end.
            ending = reply.finish_reason or ending
        reply = replace(reply, finish_reason=ending, model=self.model[:200] if isinstance(self.model, str) else None)
        if reply.failure or reply.is_paused or reply.text.strip() or reply.message.tool_calls or reply.message.images:
            return Attempt(reply, tokens)
        return Attempt(tokens=tokens, fault=Fault.SPOILED, cause="an empty reply with no reason", empty_reply=reply)


def count(usage: Any, *path: str) -> int:
    for key in path:
        usage = usage.get(key) if isinstance(usage, dict) else None
    return max(0, usage) if isinstance(usage, int) else 0
