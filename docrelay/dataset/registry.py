"""The one place that imports `domains`, a top-level name that a user's own module can hide."""

import sys
import threading
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from docrelay.core.errors import InputError

if TYPE_CHECKING:
    from docrelay.scoring import Domain

_OURS = Path(__file__).resolve().parents[2] / "domains" / "__init__.py"
# Domains share modules, which two threads must not import at once.
_importing = threading.RLock()


def get_domain(name: str) -> "Domain":
    _refuse_another_module()
    import domains

    with _importing:
        return domains.get_domain(name)


def is_binary(name: str) -> bool:
    """False for a domain that cannot be loaded, which scores nothing."""
    try:
        return get_domain(name).binary
    except InputError:
        return False


def is_built_in(name: str) -> bool:
    _refuse_another_module()
    import domains

    return domains.is_built_in(name)


def domain_names() -> list[str]:
    _refuse_another_module()
    import domains

    return domains.DOMAIN_NAMES


def typical_names() -> dict[str, list[str]]:
    _refuse_another_module()
    import domains

    with _importing:
        return domains.typical_names()


def category_of(name: str) -> str:
    _refuse_another_module()
    import domains

    return domains.category_of(name)


@cache
def _refuse_another_module() -> None:
    """It is found but not imported, so that none of its code runs."""
    if "domains" in sys.modules:
        found = getattr(sys.modules["domains"], "__file__", None)
    else:
        spec = find_spec("domains")
        found = spec.origin if spec else None
    if found is None or Path(found).resolve() != _OURS:
        culprit = found or "another module called domains"
        raise InputError(f"{culprit} hides docrelay's own package `domains`; rename it, or run from another folder")
