"""Measure how much a language model damages the documents delegated to it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docrelay.api import compare as compare
    from docrelay.api_reports import tables as tables
    from docrelay.editing.editor import EditResult as EditResult
    from docrelay.editing.editor import Task as Task
    from docrelay.editing.editor import Usage as Usage
    from docrelay.editing.fences import parse_reply as parse_reply
    from docrelay.errors import InputError as InputError
    from docrelay.errors import Outage as Outage

__version__ = "0.1.0"

# Loaded on first use, so that `--help` and a single domain start quickly.
_PUBLIC = {
    "compare": "docrelay.api",
    "tables": "docrelay.api_reports",
    "parse_reply": "docrelay.editing.fences",
    "Task": "docrelay.editing.editor",
    "EditResult": "docrelay.editing.editor",
    "Usage": "docrelay.editing.editor",
    "InputError": "docrelay.errors",
    "Outage": "docrelay.errors",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'docrelay' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)
