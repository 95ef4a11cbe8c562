"""Tells the code that makes a call which journaled work it is for. The name is the same in every run."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass
class Work:
    """`once_saved` are called when the work's result is on disk. `tries` counts each call's, in this go."""

    name: str
    once_saved: list[Callable[[], None]] = field(default_factory=list)
    tries: Counter[str] = field(default_factory=Counter)


current_work: ContextVar[Work | None] = ContextVar("current_work", default=None)


@contextmanager
def working_on(name: str) -> Iterator[Work]:
    work = Work(name)
    token = current_work.set(work)
    try:
        yield work
    finally:
        current_work.reset(token)
