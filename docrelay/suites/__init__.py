"""Other benchmarks of delegated work, run on the engine. Each is a package here whose `SUITE` is a `Suite`."""

from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any

from docrelay.core.errors import unknown_name

if TYPE_CHECKING:
    from docrelay.suites.protocol import Suite


def suite_names() -> list[str]:
    return sorted(module.name for module in iter_modules(__path__) if module.ispkg)


def get_suite(name: str) -> "Suite[Any]":
    if name not in suite_names():
        raise unknown_name("suite", name, suite_names())
    suite: Suite[Any] = import_module(f"{__name__}.{name}").SUITE
    return suite
