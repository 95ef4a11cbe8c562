"""Files into and out of a folder that untrusted code has had its hands on. None of it may still be running."""

import errno
import os
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.core.files import text_or_bytes
from docrelay.core.limits import (
    MAX_BINARY_BYTES,
    MAX_DEPTH,
    MAX_FILE_CHARS,
    MAX_FILES,
    MAX_ROW_BYTES,
    MAX_WORKSPACE_BYTES,
)
from docrelay.core.names import stays_inside

_LONGEST_CHARACTER = 4
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO, errno.EROFS)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """A private folder that is removed whatever is left in it."""
    folder = Path(tempfile.mkdtemp(prefix="docrelay-")).resolve()
    try:
        yield folder
    finally:
        with suppress(RecursionError):
            shutil.rmtree(folder, ignore_errors=True)
        if folder.exists() and os.name == "posix":  # These two cope with any mode and depth, and follow no link.
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, folder], capture_output=True, check=False)


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Write each file anew, text as UTF-8. Raises `InputError` for a name or a size that cannot be written."""
    if len(files) > MAX_FILES:
        raise InputError(f"more than the limit of {MAX_FILES:,} files")
    for name, content in files.items():
        if not stays_inside(name) or len(Path(name).parts) > MAX_DEPTH:
            raise InputError(f"the path {name[:200]!r} leaves its folder or is nested too deep")
        limit, unit = (MAX_FILE_CHARS, "characters") if isinstance(content, str) else (MAX_BINARY_BYTES, "bytes")
        if len(content) > limit:
            raise InputError(f"{name} is over the limit of {limit:,} {unit}")
        try:
            _write(folder, name, content.encode(errors="replace") if isinstance(content, str) else content)
        except UnicodeError:
            raise InputError(f"{name[:200]!r} cannot be a file name") from None


def read_file(path: Path) -> str | None:
    """The text of a regular UTF-8 file; None for a link, a pipe, a device, other bytes or no file."""
    try:
        if not stat.S_ISREG(path.lstat().st_mode):
            return None
        with path.open("rb") as file:
            data = file.read(_LONGEST_CHARACTER * MAX_FILE_CHARS + 1)
        text = None if len(data) > _LONGEST_CHARACTER * MAX_FILE_CHARS else data.decode()
    except (OSError, UnicodeDecodeError):
        return None
    if text is None or len(text) > MAX_FILE_CHARS:
        raise InputError(f"{path.name} is over the limit of {MAX_FILE_CHARS:,} characters")
    return text


def read_files(folder: Path) -> dict[str, str]:
    """Every file that `read_file` gives, by its relative name. Raises `InputError` past a limit."""
    files: dict[str, str] = {}
    size = 0
    for path in _walk(folder):
        name = path.relative_to(folder).as_posix()
        if name.isprintable() and stays_inside(name) and (text := read_file(path)) is not None:
            files[name] = text
            if (size := size + len(text)) > MAX_ROW_BYTES:
                raise InputError(f"the files are over the limit of {MAX_ROW_BYTES:,} characters in all")
    return dict(sorted(files.items()))


def read_any_files(folder: Path) -> dict[str, str | bytes]:
    """Every regular file, as text or as bytes, by its relative name. Raises `InputError` past a limit."""
    files: dict[str, str | bytes] = {}
    size = 0
    for path in _walk(folder):
        name = path.relative_to(folder).as_posix()
        if not name.isprintable() or not stays_inside(name) or path.parent.name == "__pycache__":
            continue
        with suppress(OSError):
            found = path.lstat()
            if not stat.S_ISREG(found.st_mode):
                continue
            size += found.st_size
            if found.st_size > MAX_BINARY_BYTES:
                raise InputError(f"{name} is over the limit of {MAX_BINARY_BYTES:,} bytes")
            if size > MAX_WORKSPACE_BYTES:
                raise InputError(f"the files are over the limit of {MAX_WORKSPACE_BYTES:,} bytes in all")
            files[name] = text_or_bytes(path.read_bytes())
    return dict(sorted(files.items()))


def _write(folder: Path, name: str, data: bytes) -> None:
    path = folder
    try:
        for part in Path(name).parts[:-1]:
            if (path := path / part).is_symlink():
                raise InputError(f"the path {name!r} goes through a link")
            path.mkdir(exist_ok=True)
        (folder / name).unlink(missing_ok=True)
        with (folder / name).open("xb") as file:
            file.write(data)
    except OSError as error:
        if error.errno in _NO_ROOM:  # The machine's fault, not the name's.
            raise
        raise InputError(f"{name[:200]!r} cannot be written: {error.strerror}") from None


def _walk(folder: Path) -> Iterator[Path]:
    waiting, seen = [(folder, 0)], 0
    while waiting:
        place, depth = waiting.pop()
        if depth > MAX_DEPTH:
            raise InputError(f"folders are nested deeper than the limit of {MAX_DEPTH}")
        with suppress(OSError), os.scandir(place) as entries:
            for entry in entries:
                if (seen := seen + 1) > MAX_FILES:
                    raise InputError(f"more than the limit of {MAX_FILES:,} files")
                if entry.is_dir(follow_symlinks=False):
                    waiting.append((Path(entry.path), depth + 1))
                else:
                    yield Path(entry.path)
