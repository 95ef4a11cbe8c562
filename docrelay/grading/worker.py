"""What runs in a scoring worker. It imports no more than parsing needs, so that a worker starts quickly."""

from collections.abc import Callable
from importlib import import_module

from docrelay.dataset.registry import get_domain
from docrelay.scoring import Files, Metadata
from docrelay.scoring.reference import Reference

_references: dict[str, Reference] = {}


def ask(question: Callable[[Reference], object], digest: str, domain: str, seed: Files, metadata: Metadata) -> object:
    """Each seed is parsed once."""
    if digest not in _references:
        _references[digest] = Reference(get_domain(domain), seed, metadata)
    return question(_references[digest])


def load_solver() -> None:
    import_module("scipy.optimize")
