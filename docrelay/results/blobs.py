"""Binary files, each stored once under the SHA-256 of its bytes. Rows and journals hold only the hashes."""

import hashlib
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from docrelay.core.disk import replace_file, writing_to
from docrelay.core.errors import InputError
from docrelay.core.files import AnyFiles, binary_files

_DIGEST = re.compile(r"[0-9a-f]{64}")
# Two relays can return the same bytes at the same moment.
_writing = threading.Lock()


@dataclass(frozen=True)
class Blobs:
    path: Path

    def put(self, data: bytes) -> str:
        """The hash to `get` it by. It is on disk by then, so a row never names a blob that a crash has lost."""
        digest = hashlib.sha256(data).hexdigest()
        file = self.path / digest
        with _writing, writing_to(file):
            if not file.is_file() or file.read_bytes() != data:
                self.path.mkdir(parents=True, exist_ok=True)
                replace_file(file, data)
        return digest

    def get(self, digest: object) -> bytes:
        if not isinstance(digest, str) or not _DIGEST.fullmatch(digest):
            raise InputError(f"{str(digest)[:80]!r} is no SHA-256, so it names nothing in {self.path}")
        file = self.path / digest
        if not file.is_file():
            raise InputError(f"{file} is missing; a results folder must be copied with its blobs")
        data = file.read_bytes()
        if hashlib.sha256(data).hexdigest() != digest:
            raise InputError(f"{file} is not what it was when it was stored")
        return data

    def put_files(self, files: AnyFiles) -> dict[str, str]:
        """The hash of each binary file, by its name."""
        return {name: self.put(data) for name, data in binary_files(files).items()}

    def get_files(self, digests: Mapping[str, object]) -> dict[str, bytes]:
        return {name: self.get(digest) for name, digest in digests.items()}
