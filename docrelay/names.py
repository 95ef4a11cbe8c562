"""File names in a workspace: which are safe, and which match an expected name or wildcard."""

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
