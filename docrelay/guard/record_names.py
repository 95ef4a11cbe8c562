"""What a user would call each record: its function, key path, section, sheet and cell, or column."""

from bisect import bisect_left
from collections.abc import Sequence

from docrelay.guard.patterns import RecordName
from docrelay.scoring.records import COMMENT, SYNTAX, UNREAD, Document, Record

_CODE = ("python", "source")
_NAMELESS = (COMMENT, UNREAD, SYNTAX)


def record_names(domain: str, document: Document, lines: Sequence[bytes]) -> dict[Record, RecordName]:
    """`lines` are the file's, or none for a binary file. The first of a record's names is the one to show."""
    names = {
        record: _own_names(domain, kind, record)
        for kind, records in document.lists.items()
        for record in records
        if kind not in _NAMELESS or not lines
    }
    if domain == "text":
        _add_sections(document["block"], names)
    located = sorted((record for record in names if record.line), key=lambda record: record.line or 0)
    starts = [record.line or 0 for record in located]
    for kind in _NAMELESS if lines else ():
        for record in document[kind]:
            owner = _owner(record.line, starts, lines) if record.line and located else None
            names[record] = () if owner is None else names[located[owner]]
    return {
        record: RecordName(kind, names[record] or ("",))
        for kind, records in document.lists.items()
        for record in records
    }


def _own_names(domain: str, kind: str, record: Record) -> tuple[str, ...]:
    if domain in _CODE and kind == "statement":  # A method also goes by its name without the class.
        parts = (record.key or record.label.removeprefix("in ")).split(".")
        return tuple(".".join(parts[start:]) for start in range(len(parts)))
    if domain == "text":
        return ()
    if domain == "notebook" and kind in ("output", "attachment"):
        return (record.label.removeprefix("of "),)
    return tuple(filter(None, (record.place, record.label, record.key)))


def _add_sections(blocks: Sequence[Record], names: dict[Record, tuple[str, ...]]) -> None:
    """A block goes by each heading that it is under."""
    headings: list[tuple[int, str]] = []
    for block in blocks:
        level = block["kind"].removeprefix("heading ")
        if level.isdigit():
            headings = [(depth, title) for depth, title in headings if depth < int(level)]
            headings.append((int(level), block["text"]))
        titles = [title for _, title in headings]
        names[block] = tuple(" > ".join(titles[start:]) for start in reversed(range(len(titles))))


def _owner(line: int, starts: Sequence[int], lines: Sequence[bytes]) -> int | None:
    """A comment belongs to the record on its line or just below. One that is deeper than that ends the record above."""
    below = bisect_left(starts, line)
    if line > len(lines) or (below < len(starts) and starts[below] > len(lines)):
        return None
    next_indent = _indent(lines[starts[below] - 1]) if below < len(starts) else 0
    if below and _indent(lines[line - 1]) > next_indent:
        return below - 1
    if below == len(starts):
        return None
    stands_apart = not next_indent and not all(text.strip() for text in lines[line : starts[below]])
    return None if stands_apart else below


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
