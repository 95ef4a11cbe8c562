"""A reply can hold half of a surrogate pair. It is stored as it came, but no server or program can be sent it."""

import json
import re
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from docrelay.models.messages import ToolCall

Value = TypeVar("Value")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def well_formed(value: Value) -> Value:
    """Text, JSON or a request, with U+FFFD in place of each lone surrogate."""
    return cast(Value, _mended(value))


def _mended(value: Any) -> Any:
    if isinstance(value, str):
        return value if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, list | tuple):
        return type(value)(map(_mended, value))
    if isinstance(value, dict):
        return {_mended(key): _mended(item) for key, item in value.items()}
    if isinstance(value, ToolCall):
        value = replace(value, arguments=_mended_arguments(value.arguments))
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{field.name: _mended(getattr(value, field.name)) for field in fields(value)})
    return value


def _mended_arguments(text: str) -> str:
    """Some providers take arguments as an object, so one that is only escaped here would come to life there."""
    if _ESCAPED_SURROGATE.search(text):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(text)
            mended = _mended(arguments)
            if mended != arguments:
                return json.dumps(mended, ensure_ascii=False)
    return text
