"""Each sheet as a grid, with its charts and pictures. A formula shows its stored result, or else itself."""

import re
from typing import Any

from docrelay.drawing import FAINT, Box, Font, GridCell, GridRow, Panel, Picture, coordinate, draw_grid, flow
from docrelay.scoring import Document, Record
from domains.pictures import _office as office

MOST_SHEETS, MOST_ROWS, MOST_COLUMNS, MOST_OBJECTS = 12, 150, 30, 6
_AREA = re.compile(r"\$?([A-Z]{1,3})?\$?([0-9]{1,7})?(?::\$?([A-Z]{1,3})?\$?([0-9]{1,7})?)?")


def draw(document: Document, picture: Picture) -> None:
    sheets = document.extra.get("sheets", [])
    for sheet in picture.excerpt(sheets, MOST_SHEETS, "sheets", lambda sheet: [sheet.record, *sheet.cells]):
        panel = picture.panel(sheet.name)
        boxes, columns = _draw_cells(panel, picture, sheet)
        panel.width = max(panel.width, 380)
        for kind, record in sheet.others[:300]:
            if kind not in ("chart", "picture"):
                panel.spot(record, _covered(record.place.rpartition("!")[2], boxes, columns))
        for kind, record in [item for item in sheet.others if item[0] in ("chart", "picture")][:MOST_OBJECTS]:
            box = Box(10, panel.height + 10, 360, 200)
            if kind == "chart":
                office.draw_chart(panel, box, record, *_series(record, sheets))
            else:
                office.draw_picture(panel, picture, record, box)
            panel.spot(record, box)
            panel.height += 215
        panel.height = flow(panel, panel.height + 3, [(f"Sheet: {sheet.name}", sheet.record, FAINT)], 11) + 3


def _letters(column: int) -> str:
    return (_letters((column - 1) // 26) if column > 26 else "") + chr(65 + (column - 1) % 26)


def _number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _draw_cells(panel: Panel, picture: Picture, sheet: Any) -> tuple[dict[tuple[str, int], Box], list[int]]:
    by_row: dict[int, list[Record]] = {}
    by_column: dict[int, list[Record]] = {}
    for cell in sheet.cells:
        by_row.setdefault(cell.data.row, []).append(cell)
        by_column.setdefault(cell.data.column, []).append(cell)
    rows = picture.excerpt(_with_gaps(by_row, MOST_ROWS), MOST_ROWS, "rows", lambda row: by_row.get(row, []))
    columns = picture.excerpt(
        _with_gaps(by_column, MOST_COLUMNS), MOST_COLUMNS, "columns", lambda n: by_column.get(n, [])
    )
    places = {column: place for place, column in enumerate(columns)}
    lines = [
        GridRow(str(row), {places[c.data.column]: _cell(c) for c in by_row.get(row, []) if c.data.column in places})
        for row in rows
    ]
    return draw_grid(panel, [GridCell(_letters(column)) for column in columns], lines), columns


def _with_gaps(used: dict[int, list[Record]], most: int) -> list[int]:
    """Empty rows or columns are drawn too, if there is room."""
    last = max(used, default=1)
    return list(range(1, last + 1)) if last <= most else sorted(used)


def _value(cell: Record) -> str:
    return str(cell["value"] or cell.data.result or cell["formula"])


def _cell(cell: Record) -> GridCell:
    font, fill = (
        office.styled(Font(11), cell["formatting"]),
        re.search(r"fill [^,#]*(#[0-9a-f]{6})", cell["formatting"]),
    )
    text, value = _value(cell), coordinate(_value(cell))
    form = re.search(r"[#0][#0,]*(?:\.(0{1,9}))?(%?)", cell["number format"].partition(";")[0][:80])
    if value is not None and form:
        currency = re.search(r"[£€¥]|(?<!\[)\$", cell["number format"])
        digits = format(abs(value) * (100 if form[2] else 1), f"{',' if ',' in form[0] else ''}.{len(form[1] or '')}f")
        text = f"{'-' if value < 0 else ''}{currency[0] if currency else ''}{digits}{form[2]}"
    colour = FAINT if font.colour == "#ffffff" and not fill else font.colour
    return GridCell(text, cell, "", fill[1] if fill else "", colour, font.bold, value is not None)


def _bounds(area: str) -> tuple[range, range]:
    """The rows and columns of a range such as `B2:C9` or `B:B`."""
    found = _AREA.fullmatch(area.partition(" ")[0])
    if not found or not found[0]:
        return range(0), range(0)
    left, top, right, bottom = found.groups()
    rows = range(int(top), int(bottom or top) + 1) if top else range(1, 2**21)
    return rows, range(_number(left), _number(right or left) + 1) if left else range(1, 2**15)


def _covered(area: str, boxes: dict[tuple[str, int], Box], columns: list[int]) -> Box | tuple[()]:
    rows, wanted = _bounds(area)
    inside = [box for (row, place), box in boxes.items() if columns[place] in wanted and int(row) in rows]
    if not inside:
        return ()
    return Box.around([inside[0][:2], (inside[-1].x + inside[-1].width, inside[-1].y + inside[-1].height)])


def _series(chart: Record, sheets: list[Any]) -> tuple[list[str], dict[str, list[float]]]:
    """From the cells that each series refers to: its name, its categories and its values."""

    def values(reference: str) -> list[str]:
        name, _, area = reference.strip().rpartition("!")
        rows, columns = _bounds(area)
        cells: list[Record] = next((sheet.cells for sheet in sheets if sheet.name == name.strip("'")), [])
        return [_value(cell) for cell in cells if cell.data.row in rows and cell.data.column in columns]

    names, series = [], {}
    for text in chart["series"].split("; ")[:6]:
        references = text.split(",")
        if len(references) == 3:
            names = values(references[1])
            series[" ".join(values(references[0]))] = [coordinate(value) or 0.0 for value in values(references[2])]
    return names, series
