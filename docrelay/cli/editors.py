"""From a model name to its editor."""

from docrelay.chat.spec import ModelSpec
from docrelay.cli.services import Services
from docrelay.editing.controls import CONTROLS
from docrelay.editing.editor import Editor
from docrelay.editing.prompting import Prompts
from docrelay.errors import InputError, unknown_name
from model_openai import ChatEditor


def build_editor(name: str, services: Services) -> Editor:
    if name.startswith("control-"):
        if name not in CONTROLS:
            raise unknown_name("control", name, CONTROLS)
        return CONTROLS[name]
    if (spec := chat_spec(name, services)) is None:
        raise InputError(f"{name} is not a chat model")
    return ChatEditor(services.client(spec), Prompts(services.options.prompts_folder))


def chat_spec(name: str, services: Services) -> ModelSpec | None:
    """The chat model behind an editor, if one is. Its own table wins over the flags, which speak for all models."""
    spec = services.spec(name)
    if spec.command or spec.python:
        return None
    flags = {key: getattr(services.options, key) for key in ("max_tokens", "temperature", "reasoning_effort")}
    return spec.model_copy(update={key: value for key, value in flags.items() if getattr(spec, key) is None})
