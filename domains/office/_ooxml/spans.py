"""Text with marks on stretches of it. However it was cut into runs, it gives the same fields."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

FORMATTING = "formatting"
LINKS = "links"
FIELDS = "fields"
ANCHORS = "anchors"
OBJECTS = "objects"
TRACKED = "tracked changes"
_QUOTED = 60


class Mark(NamedTuple):
    """The record's field that it belongs in, and what it is: `Mark("formatting", "bold")`."""

    field: str
    what: str


class Span(NamedTuple):
    """A span with no text marks a point, such as a bookmark. A `deleted` one is a tracked deletion."""

    text: str
    marks: frozenset[Mark]
    deleted: bool = False


def point(field: str, what: str) -> Span:
    return Span("", frozenset([Mark(field, what)]))


def joined(spans: Iterable[Span]) -> list[Span]:
    """With neighbours of equal marks as one."""
    groups = groupby(spans, key=lambda span: (span.marks, span.deleted))
    return [Span("".join(span.text for span in group), marks, deleted) for (marks, deleted), group in groups]


def plain_text(spans: Iterable[Span]) -> str:
    """As it would read with every tracked change accepted."""
    return "".join(span.text for span in spans if not span.deleted)


def text_fields(spans: Sequence[Span]) -> dict[str, str]:
    """`text`, and a field for each kind of mark, such as `bold: "net", "gross"; size 9`.

    Formatting that covers the whole text quotes none of it.
    """
    whole = "".join(span.text for span in spans)
    described: dict[str, list[str]] = {}
    for mark, stretches in sorted(_stretches(spans).items()):
        quotes = [_quote(whole, start, end, mark.field == TRACKED) for start, end in stretches if end > start]
        if mark.field == FORMATTING and stretches == [(0, len(whole))]:
            quotes = []
        if quotes:
            words = f"{mark.what}: {', '.join(quotes)}"
        elif len(stretches) > 1:
            words = f"{mark.what} ({len(stretches)} times)"
        else:
            words = mark.what
        described.setdefault(mark.field, []).append(words)
    return {"text": plain_text(spans)} | {field: "; ".join(parts) for field, parts in described.items()}


def shortened(text: str, width: int = _QUOTED) -> str:
    return text if len(text) <= width else f"{text[: width // 2]}…{text[-width // 2 :]}"


def _stretches(spans: Sequence[Span]) -> dict[Mark, list[tuple[int, int]]]:
    found: dict[Mark, list[tuple[int, int]]] = {}
    start = 0
    for span in spans:
        end = start + len(span.text)
        for mark in span.marks:
            stretches = found.setdefault(mark, [])
            if stretches and stretches[-1][1] == start:
                stretches[-1] = (stretches[-1][0], end)
            else:
                stretches.append((start, end))
        start = end
    return found


def _quote(whole: str, start: int, end: int, in_full: bool) -> str:
    """Where the same words stand earlier too, their number tells which are meant."""
    words = whole[start:end]
    earlier = whole.count(words, max(0, start - 2_000), start)
    quote = f'"{words if in_full else shortened(words)}"'
    return f"{quote} ({earlier + 1})" if earlier else quote
