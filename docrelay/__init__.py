"""Measure how much a language model damages the documents delegated to it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docrelay.api.compare import compare as compare
    from docrelay.api.tables import tables as tables
    from docrelay.core.errors import InputError as InputError
    from docrelay.core.errors import Outage as Outage
    from docrelay.core.fences import parse_reply as parse_reply
    from docrelay.editors.protocol import EditResult as EditResult
    from docrelay.editors.protocol import Task as Task
    from docrelay.models.usage import Usage as Usage

__version__ = "0.1.0"

# Loaded on first use, so that `--help` and a single domain start quickly.
_PUBLIC = {
    "compare": "docrelay.api.compare",
    "tables": "docrelay.api.tables",
    "parse_reply": "docrelay.core.fences",
    "Task": "docrelay.editors.protocol",
    "EditResult": "docrelay.editors.protocol",
    "Usage": "docrelay.models.usage",
    "InputError": "docrelay.core.errors",
    "Outage": "docrelay.core.errors",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'docrelay' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)
