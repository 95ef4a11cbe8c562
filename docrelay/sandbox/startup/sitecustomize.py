"""Runs inside the sandbox, as Python starts. Landlock cannot mount a private /tmp, so paths under it are redirected.

This is a convenience, not a guard: a path that is missed here is refused by the kernel.
"""

import builtins
import io
import os

_TMP = "/tmp"
_PRIVATE = os.environ.get("HOME", _TMP)
# The entries of the real /tmp that hold the working folder, the private folder or the interpreter.
_REAL = os.environ.get("DOCRELAY_REAL_TMP", "").split("/")
_WITH_ONE_PATH = (
    *("open", "stat", "lstat", "access", "readlink", "listxattr", "getxattr"),
    *("listdir", "scandir", "chdir", "mkdir", "rmdir", "remove", "unlink", "truncate"),
)
_WITH_TWO_PATHS = ("rename", "replace", "link", "symlink")


def _private(path: object) -> object:
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or not (text == _TMP or text.startswith(f"{_TMP}/")):
        return path
    rest = text.removeprefix(_TMP).lstrip("/")
    if rest and rest.partition("/")[0] in _REAL:
        return path
    return f"{_PRIVATE}/{rest}"


class _Redirected:
    """Not a function, which would turn into a method where a class keeps it."""

    def __init__(self, module: object, name: str, paths: int) -> None:
        self.__name__, self._original, self._paths = name, getattr(module, name), paths

    def __call__(self, *arguments: object, **options: object) -> object:
        return self._original(*map(_private, arguments[: self._paths]), *arguments[self._paths :], **options)


def _redirect(module: object, names: tuple[str, ...], paths: int) -> None:
    for name in names:
        setattr(module, name, _Redirected(module, name, paths))


if "DOCRELAY_REAL_TMP" in os.environ:
    _redirect(builtins, ("open",), paths=1)
    _redirect(io, ("open",), paths=1)
    _redirect(os, _WITH_ONE_PATH, paths=1)
    _redirect(os, _WITH_TWO_PATHS, paths=2)
