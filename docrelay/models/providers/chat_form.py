"""Messages and settings are kept in the form of Chat Completions. This reads them for the other wire formats."""

import json

from docrelay.core.jsonl import Json
from docrelay.models.messages import Message, Opaque
from docrelay.models.serialization import dump_settings
from docrelay.models.spec import LIMIT_NAMES, ModelSpec


def settings_with_limit_as(name: str, spec: ModelSpec) -> Json:
    settings = dump_settings(spec)
    for other in LIMIT_NAMES:
        if other in settings:
            del settings[other]
            settings[name] = spec.output_limit
    return settings


def finished_body(spec: ModelSpec, body: Json, tools: list[Json]) -> Json:
    """With our tools beside those of `params`, such as a provider's own search, and with nothing of `omit`."""
    if tools:
        body["tools"] = [*tools, *body.get("tools", ())]
    return {key: value for key, value in body.items() if key not in spec.omit}


def content_parts(stored: Json) -> list[Json]:
    content = stored.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def kept_for(api: str, message: Message) -> list[Json]:
    """What this wire format sent in the message and wants back unchanged."""
    return [part.fields for part in message.parts if isinstance(part, Opaque) and part.provider == api]


def arguments_object(arguments: str) -> Json:
    """Empty, where the model wrote no object."""
    try:
        value = json.loads(arguments)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
