"""Setting text with no font at hand. Widths are estimates, a little over those of Helvetica."""

from collections.abc import Iterable
from functools import lru_cache
from unicodedata import combining, east_asian_width

from docrelay.drawing.panel import INK, Box, Panel
from docrelay.scoring import Record


@lru_cache(maxsize=4096)
def _letter_width(letter: str) -> float:
    if letter in " ijlftI.,:;!|'()[]/-r":
        return 0.31
    if letter in "mwMW@%…—":
        return 0.88
    if combining(letter):
        return 0.0
    if east_asian_width(letter) in "WF":
        return 1.0
    return 0.7 if letter.isupper() else 0.56


def text_width(text: str, size: float = 12) -> float:
    return size * sum(map(_letter_width, text))


def clipped(text: str, width: float, size: float = 12) -> str:
    """One line that fits the width."""
    text = " ".join(text[:1000].split())
    if text_width(text, size) <= width:
        return text
    room = width / size - _letter_width("…")
    for place, letter in enumerate(text):
        room -= _letter_width(letter)
        if room < 0:
            return text[:place] + "…"
    return text


def wrapped(text: str, width: float, size: float = 12, most: int = 60) -> list[str]:
    """At most `most` lines that fit the width. A word that is too long is broken."""
    lines: list[str] = []
    line, used = "", 0.0
    for word in text.split():
        whole = text_width(word, size) <= width
        for place, piece in enumerate([word] if whole else word):
            gap = " " if line and place == 0 else ""
            needed = text_width(gap + piece, size)
            if line and used + needed > width:
                if len(lines) + 1 >= most:
                    return [*lines, clipped(line + "…", width, size)]
                lines.append(line)
                line, used = piece, text_width(piece, size)
            else:
                line, used = line + gap + piece, used + needed
    return [*lines, line]


def flow(panel: Panel, top: float, words: Iterable[tuple[str, Record | None, str]], size: float = 12) -> float:
    """Sets short texts in lines across the panel, each with its record and colour. Returns where they end."""
    margin, leading = 12, size * 1.65
    x, room = float(margin), panel.width - 2 * margin
    for text, record, colour in words:
        text = clipped(text, room, size)
        width = text_width(text, size)
        if x + width > margin + room:
            x, top = margin, top + leading
        panel.text((x, top + size * 1.15), text, size, colour or INK)
        panel.spot(record, Box(x - 2, top + 1, width + 4, leading - 3))
        x += width + size * 0.6
    return top + leading
