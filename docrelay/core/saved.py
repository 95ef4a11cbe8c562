"""Files as they were saved, whatever they hold."""

import codecs
import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from docrelay.core.limits import MAX_BINARY_BYTES

_SNIFFED_BYTES = 8_000  # As many as git looks at.


@dataclass(frozen=True)
class Opaque:
    """Stands for a link, or for a file too large to hold. Equal descriptions mean equal contents."""

    description: str


Saved = bytes | Opaque


class SavedFiles(Mapping[str, Saved]):
    """Some files of a folder, each read when it is asked for."""

    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self._folder, self._names = folder, dict.fromkeys(names)

    def __getitem__(self, name: str) -> Saved:
        if name not in self._names:
            raise KeyError(name)
        return read_saved(self._folder / name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def read_saved(path: Path, *, follow_link: bool = False) -> Saved:
    """A link is its target's name, as in git."""
    if not follow_link and path.is_symlink():
        return Opaque(f"a link to {path.readlink()}")
    size = path.stat().st_size
    if size <= MAX_BINARY_BYTES:
        with path.open("rb") as stream:  # A pipe has no size to go by.
            return stream.read() if size else stream.read(MAX_BINARY_BYTES + 1)
    with path.open("rb") as stream:
        return Opaque(_description(size, hashlib.file_digest(stream, "sha256").hexdigest()))


def describe_saved(content: Saved) -> str:
    if isinstance(content, Opaque):
        return content.description
    return _description(len(content), hashlib.sha256(content).hexdigest()) if content else "empty"


def _description(size: int, digest: str) -> str:
    return f"{size:,} bytes, SHA-256 {digest[:16]}"


def looks_binary(data: bytes) -> bool:
    """Git's test, a zero byte near the start, but UTF-16 is text."""
    return b"\0" in data[:_SNIFFED_BYTES] and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def is_blank(content: Saved) -> bool:
    return isinstance(content, bytes) and not content.removeprefix(codecs.BOM_UTF8).strip()
