"""Tools that a task brings with it, such as those of a simulated firm."""

import json
import re
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from docrelay.core.jsonl import Json, is_nested_too_deeply
from docrelay.models.messages import Image, ToolDefinition


class Answer(NamedTuple):
    """What a tool gives back. The tool loop shows `images` to the model after the turn's results."""

    text: str
    failed: bool = False
    images: tuple[Image, ...] = ()


class Toolbox(Protocol):
    """A resumed step makes its calls again, so the same calls must get the same answers."""

    @property
    def definitions(self) -> Sequence[ToolDefinition]: ...

    def call(self, name: str, arguments: Json) -> Answer:
        """A wrong name or wrong arguments get a failed answer, and raise nothing."""


class Call(NamedTuple):
    name: str
    arguments: Json
    answer: Answer


class Recorder:
    """A toolbox that notes each call to another, and takes them one at a time."""

    def __init__(self, toolbox: Toolbox) -> None:
        self.calls: list[Call] = []
        self._toolbox = toolbox
        self._lock = threading.Lock()

    @property
    def definitions(self) -> Sequence[ToolDefinition]:
        return self._toolbox.definitions

    def call(self, name: str, arguments: Json) -> Answer:
        if is_nested_too_deeply(arguments):  # No row could hold the call, so it is not made.
            return Answer("Error: the arguments are nested too deeply", failed=True)
        arguments = json.loads(json.dumps(arguments))  # As they will be stored, whatever the caller does to them later.
        with self._lock:
            answer = self._toolbox.call(name, arguments)
            self.calls.append(Call(name, arguments, answer))
        return answer


def portable(definitions: Iterable[ToolDefinition]) -> tuple[ToolDefinition, ...]:
    """With names that every provider takes. OpenAI and Anthropic refuse a dot."""
    return tuple(replace(tool, name=_portable_name(tool.name)) for tool in definitions)


def own_name(toolbox: Toolbox, name: str) -> str:
    """What the toolbox calls the tool, whichever spelling was used."""
    return next((tool.name for tool in toolbox.definitions if _portable_name(tool.name) == name), name)


def _portable_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)
