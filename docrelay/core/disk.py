"""Writes that survive a kill or a power cut."""

import logging
import os
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from docrelay.core.errors import InputError, WriteFailure
from docrelay.core.jsonl import Json, decode_object, encode_line, numbered_lines

log = logging.getLogger(__name__)
_APPEND = os.O_RDWR | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)


class _Append(NamedTuple):
    data: bytes
    sync: bool
    done: Future[None]


class Appender:
    """Adds rows to one file from any thread. Those that arrive during a write go together in the next (group commit).

    Each system call gives up the interpreter's lock, so hundreds of threads that wrote in turn would queue for seconds.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._waiting: list[_Append] = []
        self._joining, self._writing = threading.Lock(), threading.Lock()
        self._ends_whole = False

    def append(self, *rows: Json, sync: bool = True) -> None:
        """Returns once the rows are written."""
        own = _Append(b"".join(map(encode_line, rows)), sync, Future())
        with self._joining:
            self._waiting.append(own)
            is_first = len(self._waiting) == 1
        if is_first:
            self._write_waiting()
        with writing_to(self._path):
            own.done.result()

    def _write_waiting(self) -> None:
        group: list[_Append] = []
        try:
            with ExitStack() as closing:
                with self._writing:
                    group = self._take_waiting()
                    descriptor = os.open(self._path, _APPEND, 0o666)
                    closing.callback(os.close, descriptor)
                    self._write(descriptor, b"".join(append.data for append in group))
                if any(append.sync for append in group):
                    os.fsync(descriptor)
        except BaseException as error:  # Ctrl-C too, or the others would wait for ever.
            for append in group or self._take_waiting():
                append.done.set_exception(error)
        else:
            for append in group:
                append.done.set_result(None)

    def _take_waiting(self) -> list[_Append]:
        with self._joining:
            group, self._waiting = self._waiting, []
        return group

    def _write(self, descriptor: int, data: bytes) -> None:
        if not self._ends_whole and os.lseek(descriptor, 0, os.SEEK_END):
            os.lseek(descriptor, -1, os.SEEK_END)  # Close off a line that a kill left, so it spoils no other.
            data = data if os.read(descriptor, 1) == b"\n" else b"\n" + data
        self._ends_whole, written = False, 0
        try:
            while written < len(data):
                written += os.write(descriptor, data[written:])
        except OSError:
            with suppress(OSError):  # Take the half line back.
                os.ftruncate(descriptor, os.lseek(descriptor, 0, os.SEEK_END) - written)
            raise
        self._ends_whole = True


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """The system's own error for a full disk names no file."""
    try:
        yield
    except OSError as error:
        raise WriteFailure(error.errno, error.strerror, str(path)) from None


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
            Appender(keep_in).append({"file": path.name, "text": tail.decode(errors="replace")})
            stream.truncate(stream.seek(0, os.SEEK_END) - len(tail))


def replace_file(path: Path, data: bytes | Iterable[bytes], *, sync: bool = True) -> None:
    """Readers see the old content or the new, never a part."""
    draft = path.with_name(f"{path.name}.part")
    with writing_to(path):
        with draft.open("wb") as stream:
            stream.writelines([data] if isinstance(data, bytes) else data)
            if sync:
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(path)
