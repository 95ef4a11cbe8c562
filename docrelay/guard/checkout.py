"""Git's stored files as they would stand in the working tree, so that the two can be compared byte for byte."""

import io
import os
from collections.abc import Collection, Iterator, Mapping, Sequence

from docrelay.core.limits import MAX_BINARY_BYTES
from docrelay.core.saved import Opaque, looks_binary
from docrelay.guard.pairs import Version
from docrelay.guard.repository import EXECUTABLE, LINK, Blob, Repository

_FILTERS = ("filter", "ident", "working-tree-encoding")
_ABSENT = ("unspecified", "unset")
_BYTES_A_CALL = 64_000_000


class Checkout:
    """Reads the blobs of some files, with the conversions that their attributes and the settings ask for."""

    def __init__(self, repository: Repository, names: Collection[str]) -> None:
        self._repository = repository
        self._attributes: dict[str, dict[str, str]] = {name: {} for name in names}
        listed = b"".join(os.fsencode(name) + b"\0" for name in names)
        fields = repository.fields("check-attr", "-z", "--stdin", "text", "eol", *_FILTERS, given=listed)
        for name, attribute, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
            self._attributes[name][attribute] = value
        lines = repository.answer("config", "--type=bool-or-str", "--get-regexp", r"^core\.(autocrlf|filemode)$") or ""
        settings = dict(line.partition(" ")[::2] for line in lines.splitlines())
        self._autocrlf = settings.get("core.autocrlf", "false") != "false"
        self._knows_executable_bit = settings.get("core.filemode") != "false"

    def stored(self, blobs: Mapping[str, Blob]) -> Iterator[tuple[str, bytes | Opaque]]:
        """The bytes as git keeps them, in order, and a bounded amount at a time."""
        sizes = self._ask_about([blob.id for blob in blobs.values()], "--batch-check=%(objectsize)").splitlines()
        batch: dict[str, int] = {}
        total = 0
        for name, size in zip(blobs, sizes, strict=True):
            batch[name] = int(size) if size.isdigit() else MAX_BINARY_BYTES + 1  # A partial clone may lack it.
            total += batch[name]
            if total > _BYTES_A_CALL:
                yield from self._read(batch, blobs)
                batch, total = {}, 0
        yield from self._read(batch, blobs)

    def _read(self, sizes: Mapping[str, int], blobs: Mapping[str, Blob]) -> Iterator[tuple[str, bytes | Opaque]]:
        wanted = [blobs[name].id for name, size in sizes.items() if size <= MAX_BINARY_BYTES]
        stream = io.BytesIO(self._ask_about(wanted, "--batch"))
        for name, size in sizes.items():
            if size > MAX_BINARY_BYTES:
                yield name, Opaque(f"git's object {blobs[name].id}")
            else:
                stream.readline()
                yield name, stream.read(size)
                stream.readline()

    def _ask_about(self, ids: Sequence[str], flag: str) -> bytes:
        return self._repository.ask("cat-file", flag, given="\n".join(ids).encode()) if ids else b""

    def version(self, name: str, blob: Blob, stored: bytes | Opaque, on_disk: Version | None) -> Version:
        """Where git converts line ends, either kind may stand on disk, so the version gets the kind that does."""
        if isinstance(stored, Opaque):
            return Version(stored)
        if blob.mode == LINK:
            return Version(Opaque(f"a link to {os.fsdecode(stored)}"))
        content, converts = stored, self._converts_line_ends(name, stored)
        is_filtered = any(self._attributes[name][attribute] not in _ABSENT for attribute in _FILTERS)
        if is_filtered or (converts and on_disk is None):
            content = self._repository.ask("cat-file", "--filters", f"--path={name}", blob.id)
        if converts and on_disk and isinstance(on_disk.content, bytes) and b"\0" not in content:
            content = content.replace(b"\r\n", b"\n")
            if 2 * on_disk.content.count(b"\r\n") > on_disk.content.count(b"\n"):
                content = content.replace(b"\n", b"\r\n")
        return Version(content, blob.mode == EXECUTABLE if self._knows_executable_bit else None)

    def _converts_line_ends(self, name: str, stored: bytes) -> bool:
        text, eol = self._attributes[name]["text"], self._attributes[name]["eol"]
        if text == "unset":
            return False
        if text == "set" or (text == "unspecified" and eol not in _ABSENT):
            return True
        # Left to guess, git spares a file that was committed with CRLF.
        return (text == "auto" or self._autocrlf) and b"\r" not in stored and not looks_binary(stored)
