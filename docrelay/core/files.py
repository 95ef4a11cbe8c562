"""A document's files, and reading them from a user's disk."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeGuard

from docrelay.core.errors import InputError
from docrelay.core.limits import MAX_BINARY_BYTES, MAX_FILE_CHARS, MAX_FILES

# Text by relative name, with forward slashes.
Files = Mapping[str, str]
"""A document: the text of each file, by its relative path."""
BinaryFiles = Mapping[str, bytes]
"""The files that a binary domain reads, as they were saved."""
AnyFiles = Mapping[str, str | bytes]
"""A document that may hold both. Only the document of a binary domain has `bytes` in it."""


def as_bytes(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode(errors="replace")


def text_or_bytes(data: bytes) -> str | bytes:
    """Text if the data is UTF-8 with no NUL. A silent recording or a black bitmap can be valid UTF-8."""
    try:
        return data if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return data


def text_files(files: AnyFiles) -> dict[str, str]:
    return {name: content for name, content in files.items() if isinstance(content, str)}


def binary_files(files: AnyFiles) -> dict[str, bytes]:
    return {name: content for name, content in files.items() if isinstance(content, bytes)}


def is_document(value: object, *, binary: bool) -> TypeGuard[AnyFiles]:
    """Whether this maps names to text or, with `binary`, to text and bytes."""
    kinds = (str, bytes) if binary else (str,)
    return isinstance(value, Mapping) and all(
        isinstance(name, str) and isinstance(content, kinds) for name, content in value.items()
    )


def as_shown(files: AnyFiles) -> dict[str, str]:
    """For a reader of text: each binary file is one line, which differs where the bytes do."""
    return {name: content if isinstance(content, str) else _describe(content) for name, content in files.items()}


def _describe(data: bytes) -> str:
    return f"[binary: {len(data):,} bytes, SHA-256 {hashlib.sha256(data).hexdigest()}]\n"


def read_files(paths: Iterable[Path]) -> AnyFiles:
    """Files by their own name, and a folder's by their path within it. A folder's hidden files are passed over."""
    files: dict[str, str | bytes] = {}
    for path in paths:
        found = {inner.relative_to(path): inner for inner in path.rglob("*")} if path.is_dir() else {}
        shown = {
            name.as_posix(): inner
            for name, inner in sorted(found.items())
            if inner.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts)
        }
        for name, inner in shown.items() if path.is_dir() else [(path.name, path)]:
            if name in files:
                raise InputError(f"two files are called {name}; give the folder that holds them both")
            if len(files) >= MAX_FILES:
                raise InputError(f"{path} holds more than the limit of {MAX_FILES:,} files")
            files[name] = _read(inner)
    return files


def _read(path: Path) -> str | bytes:
    if path.stat().st_size > MAX_BINARY_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BINARY_BYTES:,} bytes")
    content = text_or_bytes(path.read_bytes())
    if isinstance(content, str) and len(content) > MAX_FILE_CHARS:
        raise InputError(f"{path} is over the limit of {MAX_FILE_CHARS:,} characters")
    return content
