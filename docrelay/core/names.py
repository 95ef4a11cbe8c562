"""File names in a workspace: which are safe, and which match an expected name or wildcard."""

import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from pathlib import PureWindowsPath


def stays_inside(name: str) -> bool:
    """Whether `name` is a relative path that no system resolves outside its folder."""
    path = PureWindowsPath(name)  # Knows both separators, and drives.
    return bool(path.parts) and not path.anchor and ".." not in path.parts and "\0" not in name


def is_wildcard(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def matches(name: str, pattern: str) -> bool:
    return name == pattern or (is_wildcard(pattern) and fnmatchcase(name, pattern))


def example(pattern: str) -> str:
    """A name that matches."""
    if not is_wildcard(pattern):
        return pattern
    return re.sub(r"\[([^]!])[^]]*\]", r"\1", pattern).replace("*", "part").replace("?", "x")


def mismatch(names: Collection[str], expected: Sequence[str]) -> tuple[str, str] | None:
    """The error and its detail, when these are not the files that were asked for."""
    if missing := [pattern for pattern in expected if not any(matches(name, pattern) for name in names)]:
        return "context_mismatch", f"missing {', '.join(missing)}; got {', '.join(names) or 'no file'}"[:500]
    extra = [name for name in names if not any(matches(name, pattern) for pattern in expected)]
    if extra and any(map(is_wildcard, expected)):
        return "wildcard_mismatch", f"{', '.join(extra)} matches none of {', '.join(expected)}"[:500]
    return None
