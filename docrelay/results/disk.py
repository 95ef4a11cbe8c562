"""Writes that survive a kill or a power cut."""

import logging
import os
import threading
from collections.abc import Iterator
from pathlib import Path

from docrelay.errors import InputError
from docrelay.jsonl import Json, decode_object, encode_line, numbered_lines

log = logging.getLogger(__name__)
_appending = threading.Lock()


def append_rows(path: Path, *rows: Json, sync: bool = True) -> None:
    """A line that a kill left unfinished is closed off first, so it spoils no other."""
    data = b"".join(map(encode_line, rows))
    with path.open("a+b") as stream:
        with _appending:
            if stream.seek(0, os.SEEK_END):
                stream.seek(-1, os.SEEK_END)
                data = data if stream.read(1) == b"\n" else b"\n" + data
            stream.write(data)
            stream.flush()
        if sync:
            os.fsync(stream.fileno())


def read_rows(path: Path, *, quiet: bool = False) -> Iterator[Json]:
    """The whole rows. A torn line is passed over, with a warning."""
    for number, line in numbered_lines(path):
        try:
            yield decode_object(line)
        except InputError as error:
            if not quiet:
                log.warning("%s, line %d: passed over, %s", path, number, error)


def cut_torn_tail(path: Path, keep_in: Path) -> None:
    """Move an unfinished last line out of the way, so that any JSONL reader can open the file."""
    with path.open("r+b") as stream:
        if not stream.seek(0, os.SEEK_END) or (stream.seek(-1, os.SEEK_END), stream.read(1))[1] == b"\n":
            return
        stream.seek(0)
        tail = next(line for line in stream if not line.endswith(b"\n"))
        try:
            decode_object(tail)
        except InputError:
            append_rows(keep_in, {"file": path.name, "text": tail.decode(errors="replace")})
            stream.truncate(stream.seek(0, os.SEEK_END) - len(tail))


def replace_file(path: Path, data: bytes) -> None:
    """Readers see the old content or the new, never a part."""
    draft = path.with_name(f"{path.name}.part")
    with draft.open("wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(path)
