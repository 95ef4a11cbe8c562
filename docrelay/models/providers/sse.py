"""Server-sent events, which every wire format streams in."""

from collections.abc import Iterable, Iterator

from docrelay.core.limits import MAX_REPLY_CHARS

_LONGEST_EVENT = 8 * MAX_REPLY_CHARS


class BrokenStream(Exception):
    pass


def event_data(chunks: Iterable[bytes]) -> Iterator[str]:
    """The text of each `data:` line. Only a newline ends a line: an event's JSON may hold U+2028 as it is."""
    pending = bytearray()
    for chunk in chunks:
        if not pending and chunk.endswith(b"\n"):  # Nearly every chunk.
            yield from _data_in(chunk)
            continue
        whole, newline, rest = chunk.rpartition(b"\n")
        if newline:
            yield from _data_in(pending + whole)
            pending.clear()
        pending += rest
        if len(pending) > _LONGEST_EVENT:
            raise BrokenStream("the stream held an endless event")
    yield from _data_in(pending)


def _data_in(lines: bytes | bytearray) -> Iterator[str]:
    for line in lines.decode(errors="replace").split("\n"):
        if line.startswith("data:"):
            data = line[5:].strip()
            if data:
                yield data
