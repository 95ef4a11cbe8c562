"""One call to a chat model, under the names that the published harness uses."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from docrelay.core.jsonl import Json
from docrelay.core.limits import DEFAULT_MODEL, DEFAULT_RETRIES, DEFAULT_TIMEOUT
from docrelay.core.templates import fill
from docrelay.models.client import ChatClient
from docrelay.models.endpoint import spec_of_name
from docrelay.models.latency import latency_clock
from docrelay.models.messages import Message, Reply, Request
from docrelay.models.rate_limiter import RateLimiters
from docrelay.models.serialization import load_messages
from docrelay.models.spec import ModelSpec

__all__ = ["generate", "generate_json"]

# Calls from many threads yield to an endpoint's 429s together.
_limiters = RateLimiters()


def generate(
    messages: Sequence[Json],
    model: str = DEFAULT_MODEL,
    *,
    max_tokens: int | None = None,
    temperature: float = 1.0,
    timeout: float = DEFAULT_TIMEOUT,
    max_retries: int = DEFAULT_RETRIES,
    is_json: bool = False,
    variables: Mapping[str, object] | None = None,
    return_metadata: bool = False,
) -> Any:
    """The reply's text, or with `return_metadata` a dict of `message`, `elapsed_time` and the usage.

    `variables` fill the `[[NAME]]` placeholders of the messages. Raises `docrelay.Outage` when no answer can be had.
    """
    named = spec_of_name(model)
    spec = ModelSpec(model=named.model, provider=named.provider, max_tokens=max_tokens, temperature=temperature)
    client = ChatClient(spec, timeout, max_retries, limiters=_limiters)
    client.provider.check()
    filled = [
        message | {"content": fill(message["content"], variables or {})}
        if isinstance(message.get("content"), str)
        else message
        for message in messages
    ]
    started = latency_clock()
    answer = client.complete(Request(tuple(load_messages(filled)), json_mode=is_json))
    if not return_metadata:
        return answer.text
    return {"message": answer.text, "elapsed_time": latency_clock() - started} | asdict(answer.usage)


def generate_json(messages: Sequence[Json], model: str = DEFAULT_MODEL, **options: Any) -> Any:
    """Like `generate` in JSON mode, with the reply (or the metadata's `message`) decoded."""
    options["is_json"] = True
    answer = generate(messages, model, **options)
    return answer | {"message": _decoded(answer["message"])} if isinstance(answer, dict) else _decoded(answer)


def _decoded(text: str) -> Any:
    """A server with no JSON mode may wrap the object in a fence or a sentence."""
    try:
        return json.loads(text)
    except ValueError:
        wrapped = Reply(Message.assistant(text)).json_object
        if wrapped is None:
            raise
        return wrapped
