"""Where work that needs keys or a sandbox is done: in this process, or on a worker of a cluster."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

Result = TypeVar("Result")


class Executor(Protocol):
    def __call__(self, function: Callable[..., Result], /, *arguments: Any) -> Result:
        """What `function(*arguments)` returns. On a cluster, all of them must pickle."""


def run_locally(function: Callable[..., Result], /, *arguments: Any) -> Result:
    return function(*arguments)
