"""The registry. A domain is a module `CATEGORY/NAME.py` or a package `CATEGORY/NAME/` that defines `DOMAIN`.

It is imported on first use. Another package supplies one through the entry point group `docrelay.domains`.
"""

from __future__ import annotations

import json
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, cast

from docrelay.core.errors import InputError, unknown_name

if TYPE_CHECKING:
    from docrelay.scoring import Domain

__all__ = ["CATEGORIES", "DOMAIN_NAMES", "category_of", "get_domain"]

CATEGORIES = ("code", "science", "creative", "records", "everyday", "general", "office", "media")
_BUILT_IN = {
    path.stem: category
    for category in CATEGORIES
    for path in (Path(__file__).parent / category).glob("[!_.]*")
    if path.suffix == ".py" or (path / "__init__.py").is_file()
}
_SUPPLIED = {entry.name: entry for entry in entry_points(group="docrelay.domains")}
DOMAIN_NAMES = sorted(_BUILT_IN | _SUPPLIED)
INDEX = Path(__file__).with_name("index.json")


@cache
def get_domain(name: str) -> Domain:
    if name in _BUILT_IN:
        return cast("Domain", import_module(f"{__name__}.{_BUILT_IN[name]}.{name}").DOMAIN)
    if name not in _SUPPLIED:
        raise unknown_name("domain", name, DOMAIN_NAMES)
    try:
        return cast("Domain", _SUPPLIED[name].load())
    except Exception as error:
        raise InputError(f"the domain {name!r} ({_SUPPLIED[name].value}) cannot be loaded: {error!r}") from error


@cache
def typical_names() -> dict[str, list[str]]:
    """Each domain's `typical`, from the index. Only a domain that the index lacks is imported."""
    index = json.loads(INDEX.read_bytes())
    patterns = {name: index[name] for name in _BUILT_IN if name in index}
    for name in DOMAIN_NAMES:
        if name not in patterns:
            with suppress(InputError):  # One that cannot be loaded says so when it is asked for.
                patterns[name] = list(get_domain(name).typical)
    return patterns


def fresh_index() -> str:
    """What `make pages` writes to the index."""
    lines = [f'  "{name}": {json.dumps(get_domain(name).typical)}' for name in sorted(_BUILT_IN)]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def is_built_in(name: str) -> bool:
    return name in _BUILT_IN


def category_of(name: str) -> str:
    return _BUILT_IN.get(name, "general")
