"""Rows and columns, as a spreadsheet shows them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from docrelay.drawing.panel import FAINT, INK, RULE, Box, Panel
from docrelay.drawing.text import clipped, text_width
from docrelay.scoring import Record, number

_ROW, _SIZE, _WIDEST = 19, 11, 170
_HEADING = "#eef1f4"


class GridCell(NamedTuple):
    """`record` is the cell's own. If it is a field of its row's record, `field` names that."""

    text: str
    record: Record | None = None
    field: str = ""
    fill: str = ""
    colour: str = INK
    bold: bool = False
    is_number: bool | None = None


class GridRow(NamedTuple):
    """`cells` are by column, counted from 0."""

    name: str
    cells: Mapping[int, GridCell]
    record: Record | None = None


def draw_grid(panel: Panel, headings: Sequence[GridCell], rows: Sequence[GridRow]) -> dict[tuple[str, int], Box]:
    """Sizes the panel to the grid. Returns the box of each cell, by its row's name and its column."""
    widths = [max(30, min(_WIDEST, text_width(heading.text[:60], _SIZE) * 1.1 + 12)) for heading in headings]
    for row in rows:
        for column, cell in row.cells.items():
            if len(row.cells) > 1 or len(headings) == 1:  # A title runs on over its empty neighbours.
                widths[column] = max(widths[column], min(_WIDEST, text_width(cell.text[:60], _SIZE) * 1.05 + 12))
    edges = [max((text_width(row.name, _SIZE) for row in rows), default=0) + 16]
    for width in widths:
        edges.append(edges[-1] + width)
    right, bottom = edges[-1], _ROW * (len(rows) + 1)
    panel.width, panel.height = right + 1, bottom + 1
    panel.rect(Box(0, 0, right, _ROW), _HEADING)
    panel.rect(Box(0, 0, edges[0], bottom), _HEADING)
    across = "".join(f"M0,{y}H{right:.0f}" for y in range(0, bottom + 1, _ROW))
    panel.path(across + "".join(f"M{x:.0f},0V{bottom}" for x in [0, *edges]), stroke=RULE)
    for column, heading in enumerate(headings):
        box = Box(edges[column], 0, widths[column], _ROW)
        label = clipped(heading.text, box.width - 8, _SIZE)
        panel.text((box.x + box.width / 2, 13.5), label, _SIZE, anchor="middle", bold=True)
        panel.spot(heading.record, box)
    boxes = {}
    for place, row in enumerate(rows, 1):
        top = place * _ROW
        panel.text((edges[0] - 5, top + 13.5), row.name, _SIZE, FAINT, anchor="end")
        panel.spot(row.record, Box(0, top, right, _ROW))
        for column, width in enumerate(widths):
            box = boxes[row.name, column] = Box(edges[column], top, width, _ROW)
            if column in row.cells:
                room = right - box.x if len(row.cells) == 1 else width
                _draw_cell(panel, row.cells[column], box, room)
                panel.spot(row.cells[column].record or row.record, box, row.cells[column].field)
    return boxes


def _draw_cell(panel: Panel, cell: GridCell, box: Box, room: float) -> None:
    if cell.fill:
        panel.rect(box, cell.fill, RULE)
    if not cell.text:
        return
    is_number = number(cell.text) is not None if cell.is_number is None else cell.is_number
    text = clipped(cell.text, (box.width if is_number else room) - 8, _SIZE)
    x, anchor = (box.x + box.width - 4, "end") if is_number else (box.x + 4, "start")
    panel.text((x, box.y + 13.5), text, _SIZE, cell.colour, anchor=anchor, bold=cell.bold)
