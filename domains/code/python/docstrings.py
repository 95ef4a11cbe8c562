"""Docstrings: prose may be wrapped anywhere, but code keeps its lines and their indentation."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docrelay.scoring import squeeze

_FENCES = ("```", "~~~")
_OPENS_CODE = re.compile(r"\.\. (?:code|code-block|sourcecode|testcode)::.*|(?!\.\. ).*::|(?:examples?|usage):", re.I)
# A directive, a field, an item of a list or a section such as `Args:`.
_OPENS_PROSE = re.compile(
    r"\.\. |:\w|[-*+] |\d+[.)] "
    r"|(?:\w+ )?(?:args|arguments|attributes|notes?|parameters|raises|returns|warnings?|yields):",
    re.I,
)


class _Line(NamedTuple):
    indent: int
    text: str


def docstring_parts(docstring: str) -> Iterator[str]:
    lines, place = _lines(docstring), 0
    while place < len(lines):
        line = lines[place]
        if line.text.startswith(">>>"):
            end = next((n for n in range(place, len(lines)) if not lines[n].text), len(lines))
            yield from (f"⏎ {' ' * (indent - line.indent)}{text}" for indent, text in lines[place:end])
        else:
            end = _end_of_code(lines, place)
            if line.text:
                yield squeeze(line.text)
            yield from _code(lines[place + 1 : end])
        place = end


def _lines(docstring: str) -> list[_Line]:
    """The first line follows the quotes, so it is given the margin of the others, the closing quotes included."""
    lines = [_Line(len(line) - len(line.lstrip()), line.strip()) for line in docstring.expandtabs(4).split("\n")]
    margin = min([line.indent for line in lines[1:] if line.text] + [lines[-1].indent])
    return [_Line(margin, lines[0].text), *lines[1:]]


def _end_of_code(lines: list[_Line], place: int) -> int:
    """Where the code ends that the line at `place` introduces. If it introduces none, at the next line."""
    opening, start = lines[place], place + 1
    following = range(start, len(lines))
    if not opening.text or not following:
        return start
    if opening.text.startswith(_FENCES) and opening.text.count(opening.text[:3]) == 1:
        return next((n + 1 for n in following if lines[n].text.startswith(opening.text[:3])), len(lines))
    is_set_off = not lines[start].text and not _OPENS_PROSE.match(opening.text)
    if not is_set_off and not _OPENS_CODE.fullmatch(opening.text):
        return start
    end = next((n for n in following if lines[n].text and lines[n].indent <= opening.indent), len(lines))
    has_doctest = any(line.text.startswith(">>>") for line in lines[start:end])  # What stands round one is prose.
    return start if has_doctest else end


def _code(lines: list[_Line]) -> Iterator[str]:
    """Indentation is kept as levels, so that its width is as free as in the program itself."""
    indents = sorted({line.indent for line in lines if line.text})
    levels = {indent: level for level, indent in enumerate(indents)}
    return (f"⏎ {'  ' * levels[indent]}{text}" for indent, text in lines if text)
