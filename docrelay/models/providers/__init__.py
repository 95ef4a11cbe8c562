"""The wire formats that models are called in. A new one is a module here, and a line in `PROVIDERS`."""

from collections.abc import Callable

from docrelay.models.providers.chat_completions import ChatCompletions
from docrelay.models.providers.protocol import Provider
from docrelay.models.serialization import CHAT_COMPLETIONS
from docrelay.models.spec import ModelSpec

PROVIDERS: dict[str, Callable[[ModelSpec], Provider]] = {CHAT_COMPLETIONS: ChatCompletions}


def provider_for(spec: ModelSpec) -> Provider:
    return PROVIDERS[CHAT_COMPLETIONS](spec)
