"""The only writes to a user's files: atomic, inside the tree, and never to git's own."""

import os
import stat
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from docrelay.core.disk import writing_to
from docrelay.core.listing import VERSION_CONTROL
from docrelay.guard.pairs import Version

_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


def refusal(root: Path, name: str) -> str | None:
    """Why this file must not be written, if it must not."""
    parts = name.split("/")
    if {"", ".", ".."} & set(parts) or Path(name).is_absolute():
        return "it is outside the tree"
    if any(part.lower() in VERSION_CONTROL for part in (*root.resolve().parts, *parts)):
        return "it belongs to version control"
    path = root
    for part in parts:
        path /= part
        if path.is_symlink():
            return "it is behind a link"
    if path.exists() and not path.is_file():
        return "it is no regular file"
    return None


def permissions_of(path: Path) -> int | None:
    return stat.S_IMODE(path.stat().st_mode) if path.exists() else None


def write_version(path: Path, version: Version | None, permissions: int | None = None) -> None:
    """Readers see the old file or the new, never a part. Its permissions stay, but for the executable bit."""
    if version is None:
        path.unlink(missing_ok=True)
        return
    assert isinstance(version.content, bytes)
    if permissions is None:
        permissions = permissions_of(path)
    remove_draft(path)
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            _write_draft(path, version.content, permissions, version.executable)
            _draft(path).replace(path)
        finally:
            remove_draft(path)


def remove_draft(path: Path) -> None:
    """A kill can leave one."""
    with suppress(OSError):
        _draft(path).unlink()


def _draft(path: Path) -> Path:
    return path.with_name(f".docrelay-{sha256(os.fsencode(path.name)).hexdigest()[:12]}.part")


def _write_draft(path: Path, content: bytes, permissions: int | None, executable: bool | None) -> None:
    draft = _draft(path)
    with os.fdopen(os.open(draft, _CREATE, 0o666 if permissions is None else 0o600), "wb") as stream:
        stream.write(content)
        stream.flush()
        if permissions is None:
            permissions = stat.S_IMODE(draft.stat().st_mode)
        elif hasattr(os, "chown"):
            with suppress(OSError):  # Only root may give a file away.
                os.chown(draft, path.stat().st_uid, path.stat().st_gid)
        draft.chmod(_with_executable_bit(permissions, executable))
        os.fsync(stream.fileno())


def _with_executable_bit(permissions: int, executable: bool | None) -> int:
    if executable is None or executable == bool(permissions & stat.S_IXUSR):
        return permissions
    if executable:
        return permissions | stat.S_IXUSR | (permissions & 0o044) >> 2  # Whoever may read it may run it.
    return permissions & ~0o111
