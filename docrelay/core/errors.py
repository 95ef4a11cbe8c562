"""The failures that cross package lines."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user can mend. Commands print the message with no traceback."""


class Unscorable(InputError):
    """An environment cannot be scored here: an unreadable seed, no sandbox, no judge."""


class Outage(Exception):
    """No answer could be had. It says nothing about the model, so it never becomes a score."""


class ContextOverflow(Outage):
    """The request does not fit the model's context window."""


class WriteFailure(OSError):
    """A file of the results folder cannot be written, so nothing more should be paid for."""

    def __str__(self) -> str:
        return f"cannot write {self.filename}: {self.strerror}"


class ScorerFailure(Exception):
    """Our evaluator crashed or ran out of time."""


def how_to_install(extra: str) -> str:
    return f"in the checkout, pip install -e '.[{extra}]'"


def the_extra(name: str) -> str:
    """Ends a message such as "X needs ..."."""
    return f"the extra `{name}`: {how_to_install(name)}"


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    choices = sorted(known)
    close = get_close_matches(name.lower(), choices, n=3)
    if close:
        return InputError(f"unknown {kind} {name!r}; did you mean {' or '.join(close)}?")
    shown = choices if len(choices) <= 60 else [*choices[:60], "..."]
    return InputError(f"unknown {kind} {name!r}; choose from {', '.join(shown)}")
