"""A Word document as pages. The lines and pages break where our own plain setting breaks them."""

import re
from collections import Counter
from itertools import groupby

from docrelay.drawing import FAINT, RULE, WIDTH, Box, Font, Panel, Picture
from docrelay.scoring import Document, Record
from domains.pictures import _office as office

MOST_PARAGRAPHS = 800
_HEIGHT, _MARGIN = 820, 56
_TEXT = WIDTH - 2 * _MARGIN
_PIXELS_A_POINT, _PIXELS_A_MILLIMETRE = 1.0, WIDTH / 210
_SIZES = {"title": 24, "subtitle": 13, "heading 1": 15, "heading 2": 13, "heading 3": 12}


def draw(document: Document, picture: Picture) -> None:
    pages = _Pages(document, picture)
    objects: dict[tuple[str | None, str], list[tuple[str, Record]]] = {}
    for kind in ("picture", "chart"):
        for record in document[kind]:
            objects.setdefault((record.file, record.place), []).append((kind, record))

    def held_by(paragraph: Record) -> list[tuple[str, Record]]:
        return objects.get((paragraph.file, paragraph.place), [])

    paragraphs = picture.excerpt(
        document["paragraph"], MOST_PARAGRAPHS, "paragraphs", lambda p: [p, *(record for _, record in held_by(p))]
    )
    for table, group in groupby(paragraphs, lambda paragraph: paragraph.data.cell and paragraph.data.cell[0]):
        if table:
            pages.add_table(next((r for r in document["table"] if r.place == f"table {table}"), None), list(group))
            continue
        for paragraph in group:
            pages.add_paragraph(paragraph)
            for kind, record in held_by(paragraph)[:20]:
                pages.add_object(kind, record)
    notes = [note for kind in ("footnote", "endnote", "comment") for note in document[kind]]
    for note in picture.excerpt(
        [note for note in notes if note.data and note.data.spans], 100, "notes", lambda note: [note]
    ):
        pages.add_paragraph(note, Font(9, FAINT))
    picture.note("The pages are an approximation: fonts and page breaks are not Word's.")


class _Pages:
    def __init__(self, document: Document, picture: Picture) -> None:
        self._document, self._picture = document, picture
        self._styles = {style.key.lower(): style for style in document["style"]}
        self._top = float(_HEIGHT)
        self._items: Counter[str] = Counter()  # Of each list, since the last heading.

    def add_paragraph(self, paragraph: Record, font: Font | None = None) -> None:
        name = paragraph["style"].lower()
        style = self._styles.get(name)
        font = font or Font(_SIZES.get(name, 11), bold=name.startswith("heading"))
        font = office.styled(font, style["formatting"] if style else "", _PIXELS_A_POINT)
        listing = f"{name} {paragraph['list']} {paragraph['numbering']}"
        is_item = bool(paragraph["list"] or paragraph["numbering"] or re.match("list (bullet|number)", name))
        self._items[listing] += 1
        indent = 22 if is_item else 0
        lines = office.lines_of(paragraph, _TEXT - indent, font, _PIXELS_A_POINT)
        if name.startswith("heading"):
            self._top += 8
            self._items.clear()
        panel, box = self._room(office.height_of(lines, font), gap=3 if is_item else 7)
        if is_item:
            panel.text(
                (box.x + 16, box.y + font.size),
                "•" if "bullet" in listing or not self._items else f"{self._items[listing]}.",
                font.size,
                anchor="end",
            )
        align = office.alignment(paragraph["layout"] + " " + (style["layout"] if style else ""))
        office.draw_lines(panel, lines, box._replace(x=box.x + indent, width=_TEXT - indent), font, align)
        for record in (paragraph, style):
            panel.spot(record, Box(box.x - 4, box.y - 2, box.width + 8, box.height + 4))

    def add_table(self, table: Record | None, cells: list[Record]) -> None:
        for row in office.table_rows(cells, office.column_widths(table, cells, _TEXT), Font(10), _PIXELS_A_POINT):
            panel, box = self._room(row.height, gap=0)
            row.draw(panel, box.x, box.y)
            panel.spot(table, box)
        self._top += 10

    def add_object(self, kind: str, record: Record) -> None:
        width, height = [*(side * _PIXELS_A_MILLIMETRE for side in office.millimetres(record["size"])), 200, 120][:2]
        shrink = min(1, _TEXT / max(1, width), 500 / max(1, height))
        panel, box = self._room(max(10, height * shrink), gap=7)
        box = box._replace(width=max(10, width * shrink))
        if kind == "picture":
            office.draw_picture(panel, self._picture, record, box)
        else:
            office.draw_stored_chart(panel, box, record)
        panel.spot(record, box)

    def _room(self, height: float, gap: float) -> tuple[Panel, Box]:
        if self._top + height > _HEIGHT - _MARGIN:
            self._new_page(max(_HEIGHT, height + 2 * _MARGIN))
        box = Box(_MARGIN, self._top, _TEXT, height)
        self._top += height + gap
        return self._picture.panels[-1], box

    def _new_page(self, height: float) -> None:
        page = self._picture.panel(f"Page {len(self._picture.panels) + 1}", height=height)
        page.rect(Box(0.5, 0.5, WIDTH - 1, height - 1), stroke=RULE)
        for kind, y in (("header", 20), ("footer", height - 42)):
            for place, record in enumerate(self._document[kind][:2]):
                box, font = Box(_MARGIN, y + 13 * place, _TEXT, 13), Font(9, FAINT)
                office.draw_lines(page, office.lines_of(record, _TEXT, font, _PIXELS_A_POINT)[:1], box, font)
                if len(self._picture.panels) == 1:
                    page.spot(record, box)
        self._top = _MARGIN
