"""EDIFACT syntax: segments, in whatever separators the file declares."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docrelay.scoring import Document, plain_number

_ADVICE = re.compile(r"UNA([^\w\s]{2}[.,][^\w\n]{2}\W)")
_DEFAULT_ADVICE = ":+.? '"
_RELEASED = str.maketrans({mark: f"?{mark}" for mark in "?:+'"})
# Where numbers stand, as (element, component). Elsewhere digits are codes, and their zeros count.
_NUMBERS = {tag: [(1, 1)] for tag in ("QTY", "MOA", "PCD", "CNT")} | {
    "PRI": [(1, 1), (1, 4)],
    "RTE": [(1, 1), (1, 2)],
    "CUX": [(1, 3), (2, 3), (3, 0)],
    "TAX": [(4, 0), (5, 3)],
    "MEA": [(3, 1), (3, 2), (3, 3)],
    "DIM": [(2, 1), (2, 2), (2, 3)],
    "QVR": [(1, 0)],
    "PAC": [(1, 0)],
}


class Segment(NamedTuple):
    elements: tuple[tuple[str, ...], ...]  # The tag is element 0.
    line: int

    @property
    def tag(self) -> str:
        return self.elements[0][0]

    def element(self, place: int) -> tuple[str, ...]:
        return self.elements[place] if place < len(self.elements) else ()

    def value(self, element: int, component: int = 0) -> str:
        parts = self.element(element)
        return parts[component] if component < len(parts) else ""

    @property
    def text(self) -> str:
        """What follows the tag, in the default separators."""
        elements = (self.elements[0][1:], *self.elements[1:])
        return "+".join(":".join(part.translate(_RELEASED) for part in parts) for parts in elements).removeprefix("+")


def read_segments(text: str, document: Document) -> Iterator[Segment]:
    pieces = [_DEFAULT_ADVICE, *_ADVICE.split(text)]
    line = 1
    for advice, body in zip(pieces[::2], pieces[1::2], strict=True):
        line += advice.count("\n")
        for start, parts in _sources(body, advice, line, document):
            yield Segment(_elements("".join(parts), advice), start)
        line += body.count("\n")


def _sources(text: str, advice: str, line: int, document: Document) -> list[tuple[int, list[str]]]:
    """The text of each segment, with the line where it starts."""
    end, release = advice[5], re.escape(advice[3].strip())
    opening = re.compile(rf"[A-Z][A-Z0-9]{{2}}(?:[{re.escape(advice[:2])}]|$)")
    released = rf"{release}\n?.|" if release else ""
    # Other files are wrapped at a fixed width, and their line ends mean nothing.
    one_a_line = 2 * text.count(end + "\n") > text.count(end)
    sources: list[tuple[int, list[str]]] = []
    for piece in re.finditer(rf"((?:{released}[^{re.escape(end)}])*+)({re.escape(end)}?)", text):
        rows, is_open = piece[1].split("\n"), False
        for n, row in enumerate(rows):
            ahead = row.lstrip() if one_a_line else (row + "".join(rows[n + 1 : n + 2])).lstrip()
            if row.strip() and (one_a_line or not is_open) and opening.match(ahead):
                if is_open:
                    document.problem("a segment has no terminator", sources[-1][0])
                sources.append((line + n, [row.lstrip()]))
            elif is_open:
                sources[-1][1].append(row)
            elif n == 0 and sources and row.strip() and piece[2] and end != "\n":
                document.problem(f"a {end} in a value is not released", line)
                sources[-1][1].append(end + row)
            else:
                document.unread(row, line + n)
                continue
            is_open = True
        if is_open and not piece[2]:
            document.problem("a segment has no terminator", sources[-1][0])
        line += piece[0].count("\n")
    return sources


def _elements(source: str, advice: str) -> tuple[tuple[str, ...], ...]:
    component, element, release = advice[0], advice[1], advice[3]
    if release != " " and release in source:
        elements = _split_released(source, component, element, release)
    else:
        elements = [text.split(component) for text in source.split(element)]
    for at, part in _NUMBERS.get(elements[0][0], ()):
        if at < len(elements) and part < len(elements[at]):
            elements[at][part] = plain_number(elements[at][part].replace(",", "."))
    trimmed = [tuple(_without_empty_end([text.rstrip() for text in parts])) for parts in elements]
    while len(trimmed) > 1 and not trimmed[-1]:
        trimmed.pop()
    return (trimmed[0] or ("",), *trimmed[1:])


def _split_released(source: str, component: str, element: str, release: str) -> list[list[str]]:
    elements: list[list[list[str]]] = [[[]]]
    characters = iter(source)
    for character in characters:
        if character == element:
            elements.append([[]])
        elif character == component:
            elements[-1].append([])
        else:
            elements[-1][-1].append(next(characters, "") if character == release else character)
    return [list(map("".join, parts)) for parts in elements]


def _without_empty_end(parts: list[str]) -> list[str]:
    while parts and not parts[-1]:
        parts.pop()
    return parts
