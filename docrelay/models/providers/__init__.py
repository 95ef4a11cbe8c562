"""The wire formats that models are called in. A new one is a module here, and a line in `PROVIDERS`."""

from collections.abc import Callable

from docrelay.core.jsonl import Json
from docrelay.models.endpoint import api_of
from docrelay.models.messages import Request
from docrelay.models.providers.anthropic_messages import AnthropicMessages
from docrelay.models.providers.chat_completions import ChatCompletions
from docrelay.models.providers.images import IMAGES, Images
from docrelay.models.providers.protocol import Provider
from docrelay.models.providers.responses import Responses
from docrelay.models.serialization import CHAT_COMPLETIONS, manifest_settings
from docrelay.models.spec import ModelSpec

PROVIDERS: dict[str, Callable[[ModelSpec], Provider]] = {
    CHAT_COMPLETIONS: ChatCompletions,
    "responses": Responses,
    "messages": AnthropicMessages,
    IMAGES: Images,
}


def provider_for(spec: ModelSpec) -> Provider:
    api = api_of(spec)
    return PROVIDERS[api](spec.model_copy(update={"api": api}))


def recorded_settings(spec: ModelSpec) -> Json:
    """Those that can change an answer, for the manifest. With no `api` among them, it is Chat Completions."""
    settings, api = manifest_settings(spec), api_of(spec)
    if api == CHAT_COMPLETIONS:
        return settings
    if api == IMAGES:
        return provider_for(spec).encode(Request(())) | {"api": api}
    if "temperature" in settings:
        settings["temperature"] = provider_for(spec).encode(Request(())).get("temperature", 1.0)
    return settings | {"api": api}
