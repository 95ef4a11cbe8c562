"""What Word documents, workbooks and slides have in common: formatted paragraphs, pictures and charts."""

import re
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from docrelay.drawing import (
    FAINT,
    RULE,
    Box,
    CannotDraw,
    Font,
    Panel,
    Picture,
    clipped,
    coordinate,
    text_width,
    wrapped,
)
from docrelay.scoring import Record
from domains.office._ooxml.describing import short_hash

_LARGEST_IMAGE, _MOST_PIXELS = 30_000_000, 50_000_000
_SERIES = ("#4f81bd", "#c0504d", "#9bbb59", "#8064a2", "#4bacc6", "#f79646")
Lines = list[list[tuple[str, Font]]]


def styled(font: Font, formatting: str, scale: float = 1) -> Font:
    """With what a record's `formatting` says. `scale` is pixels a point."""
    size, colour = re.search(r"\bsize ([0-9]{1,3})", formatting), re.search(r"colour (#[0-9a-f]{6})", formatting)
    return Font(
        max(4, min(60, int(size[1]) * scale)) if size else font.size,
        colour[1] if colour else font.colour,
        font.bold or bool(re.search(r"(?<!not )\bbold\b", formatting)),
        font.italic or bool(re.search(r"(?<!not )\bitalic\b", formatting)),
    )


def millimetres(text: str) -> list[float]:
    """Of a field such as `20 x 45 mm`."""
    return [coordinate(part) or 0.0 for part in text.removesuffix(" mm").split(" x ")] if text else []


def lines_of(paragraph: Record, width: float, font: Font, scale: float) -> Lines:
    """The paragraph's words, each in its own font, in lines that fit the width."""
    lines: Lines = [[]]
    used = 0.0
    for span in paragraph.data.spans:
        own = styled(font, ", ".join(sorted(mark.what for mark in span.marks if mark.field == "formatting")), scale)
        for word in [] if span.deleted else re.findall(r"\n|[^\s]{1,30}[ \t]*|[ \t]+", span.text[:6000]):
            needed = _width(word, own)
            if word == "\n" or (used + _width(word.rstrip(), own) > width and lines[-1]):
                lines.append([])
                used = 0.0
            if word != "\n":
                run = lines[-1].pop()[0] if lines[-1] and lines[-1][-1][1] == own else ""
                lines[-1].append((run + word, own))
                used += needed
    return lines[:80]


def _width(text: str, font: Font) -> float:
    return text_width(text, font.size) * (1.07 if font.bold else 1)


def height_of(lines: Lines, font: Font) -> float:
    return sum(1.25 * max((own.size for _, own in line), default=font.size) for line in lines)


def draw_lines(panel: Panel, lines: Lines, box: Box, font: Font, align: str = "") -> None:
    y = box.y
    for line in lines:
        height = height_of([line], font)
        x = box.x + box.width * {"middle": 0.5, "end": 1}.get(align, 0)
        # Without its theme and its fills a page is white, and white text would vanish.
        runs = [(text, own._replace(colour=FAINT) if own.colour == "#ffffff" else own) for text, own in line]
        panel.runs((x, y + height * 0.78), runs, align)
        y += height


def alignment(layout: str) -> str:
    if re.search(r"\b(?:center|centre|centred|ctr)\b", layout):
        return "middle"
    return "end" if re.search(r"\b(?:jc|algn|align|aligned) (?:right|end|r)\b", layout) else ""


def draw_placeholder(panel: Panel, box: Box, text: str) -> None:
    panel.rect(box, "#f1f3f5", RULE)
    lines = wrapped(text, max(20, box.width - 10), 10, max(1, int(box.height // 14)))
    for place, line in enumerate(lines):
        y = box.y + box.height / 2 + (place - len(lines) / 2) * 13 + 10
        panel.text((box.x + box.width / 2, y), line, 10, FAINT, anchor="middle", italic=True)


def draw_picture(panel: Panel, picture: Picture, record: Record, box: Box) -> None:
    """The image itself where Pillow is installed and reads it, and else its description."""
    data = _image_bytes(picture.files.get(record.file or ""), record["image"])
    with suppress(CannotDraw, OSError, ValueError, SyntaxError):
        image = picture.library("PIL.Image").open(BytesIO(data), formats=("PNG", "JPEG", "GIF", "BMP", "WEBP"))
        if image.width * image.height <= _MOST_PIXELS:
            image.thumbnail((700, 700))
            saved = BytesIO()
            image.convert("RGBA").save(saved, "WEBP", quality=75, method=2)
            panel.image(box, saved.getvalue(), "image/webp")
            return
    draw_placeholder(panel, box, f"Picture: {record['alternative text'] or record.label}")


def _image_bytes(package: str | bytes | None, described: str) -> bytes:
    """The member of the package that has the size and the hash of the description."""
    size = coordinate(described.partition(" ")[0].replace(",", ""))
    if isinstance(package, bytes) and size and size <= _LARGEST_IMAGE:
        with suppress(BadZipFile), ZipFile(BytesIO(package)) as members:
            for member in [member for member in members.infolist() if member.file_size == size][:10]:
                data = members.read(member)
                if described.endswith(short_hash(data)):
                    return data
    return b""


def draw_chart(panel: Panel, box: Box, chart: Record, names: list[str], series: Mapping[str, list[float]]) -> None:
    """Bars and lines are drawn plainly. Any other chart is named."""
    kind, values = chart["type"].partition(" ")[0], [value for run in series.values() for value in run]
    if kind not in ("bar", "line") or not any(values) or len(values) > 400 or min(box.width, box.height) < 80:
        draw_placeholder(panel, box, f"Chart ({chart['type']}): {chart['title'] or chart.label}")
        return
    panel.rect(box, "#fff", RULE)
    heading = f"{chart['title']} ({', '.join(series)})" if chart["title"] else ", ".join(series)
    panel.text(
        (box.x + box.width / 2, box.y + 15), clipped(heading, box.width - 10, 11), 11, anchor="middle", bold=True
    )
    low, high = min(0, *values), max(0, *values)
    slot = (box.width - 50) / max(map(len, series.values()))

    def level(value: float) -> float:
        return box.y + 26 + (box.height - 48) * (high - value) / (high - low)

    for value in (low, high):
        panel.line([(box.x + 42, level(value)), (box.x + box.width - 8, level(value))], RULE)
        panel.text((box.x + 39, level(value) + 3), f"{value:.5g}", 9, FAINT, anchor="end")
    for place, run in enumerate(series.values()):
        colour, width = _SERIES[place % len(_SERIES)], 0.7 * slot / len(series)
        if kind == "line" and run:
            panel.line([(box.x + 42 + (n + 0.5) * slot, level(value)) for n, value in enumerate(run)], colour, 2)
        for n, value in enumerate(run if kind == "bar" else []):
            x = box.x + 42 + (n + 0.15) * slot + place * width
            panel.rect(Box.around([(x, level(0)), (x + width, level(value))]), colour)
    for n, name in enumerate(names[: int((box.width - 49) / slot)] if slot > 18 else []):
        at = box.x + 42 + (n + 0.5) * slot, box.y + box.height - 8
        panel.text(at, clipped(name, slot, 9), 9, FAINT, anchor="middle")


def draw_stored_chart(panel: Panel, box: Box, chart: Record) -> None:
    """A chart whose record holds its values, as `[name], [categories], [values]` for each series."""
    names: list[str] = []
    series = {}
    for text in chart["series"].split("; ")[:12]:
        lists = re.findall(r"\[([^\][]*)\]", text)
        if len(lists) == 3:
            names = lists[1].split(", ")
            series[lists[0]] = [coordinate(value) or 0.0 for value in lists[2].split(", ")]
    draw_chart(panel, box, chart, names, series)


def table_rows(cells: list[Record], widths: list[float], font: Font, scale: float) -> list["TableRow"]:
    """A table's paragraphs, set in columns of these widths."""
    rows: dict[int, TableRow] = {}
    for paragraph in cells:
        _, row, column = paragraph.data.cell
        column = min(column, len(widths)) - 1
        lines = lines_of(paragraph, widths[column] - 8, font._replace(bold=row == 1), scale)
        rows.setdefault(row, TableRow(widths, font, {})).cells.setdefault(column, []).append((paragraph, lines))
    return list(rows.values())


class TableRow(NamedTuple):
    widths: list[float]
    font: Font
    cells: dict[int, list[tuple[Record, Lines]]]

    @property
    def height(self) -> float:
        return 6 + max(sum(height_of(lines, self.font) for _, lines in cell) for cell in self.cells.values())

    def draw(self, panel: Panel, x: float, top: float) -> None:
        for column, width in enumerate(self.widths):
            panel.rect(Box(x, top, width, self.height), stroke="#9aa5b1")
            y = top + 3
            for paragraph, lines in self.cells.get(column, []):
                box = Box(x + 4, y, width - 8, height_of(lines, self.font))
                draw_lines(panel, lines, box, self.font, alignment(paragraph["layout"]))
                panel.spot(paragraph, Box(x, y - 2, width, box.height + 4))
                y += box.height
            x += width


def column_widths(table: Record | None, cells: list[Record], whole: float) -> list[float]:
    """The table's own proportions if it has them for every column."""
    count = min(30, max(paragraph.data.cell[2] for paragraph in cells))
    stated = millimetres(table["columns"])[:30] if table else []
    shares = stated if len(stated) >= count and min(stated) > 0 else [1.0] * count
    return [whole * share / sum(shares) for share in shares]
