"""Measure how much a language model damages the documents delegated to it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docrelay.api import compare as compare

__version__ = "0.1.0"

# Loaded on first use, so that `--help` and a single domain start quickly.
_PUBLIC = {
    "compare": "docrelay.api",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'docrelay' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)
