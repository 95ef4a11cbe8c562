"""Each table as a grid."""

from collections.abc import Mapping, Sequence

from docrelay.drawing import GridCell, GridRow, Picture, draw_grid
from docrelay.scoring import Document, Record

MOST_TABLES, MOST_ROWS, MOST_COLUMNS = 12, 200, 40


def draw(document: Document, picture: Picture) -> None:
    tables: dict[str | None, tuple[dict[str, Record], list[Record]]] = {}
    for column in document["column"]:
        tables.setdefault(column.file, ({}, []))[0].setdefault(column.key.lower(), column)
    for row in document["row"] + document["grouped row"]:
        tables.setdefault(row.file, ({}, []))[1].append(row)
    for file in picture.excerpt(list(tables), MOST_TABLES, "tables", lambda file: tables[file][1]):
        draw_table(picture, (file or "") if len(tables) > 1 else "", *tables[file], hidden="File")


def draw_table(
    picture: Picture, title: str, columns: Mapping[str, Record], rows: Sequence[Record], hidden: str
) -> None:
    """`columns` are by the name of their field in a row. The field `hidden` is no column."""
    used = dict.fromkeys(name for row in rows for name in row.fields if name != hidden)
    strays = [name for name in used if name not in columns]
    # The cells of a renamed column go by the seed's name for it.
    fields = [name if name in used or not strays else strays.pop(0) for name in columns]
    headings = [GridCell(record["name"] or record.key, record) for record in columns.values()]
    fields, headings = fields + strays, headings + [GridCell(name) for name in strays]
    if len(fields) > MOST_COLUMNS:
        picture.note(f"The first {MOST_COLUMNS} of {len(fields):,} columns are drawn.")
    fields = fields[:MOST_COLUMNS]
    lines = [
        GridRow(str(number), {place: GridCell(row[name], field=name) for place, name in enumerate(fields)}, row)
        for number, row in picture.excerpt(list(enumerate(rows, 1)), MOST_ROWS, "rows", lambda item: item[1:])
    ]
    draw_grid(picture.panel(title), headings[:MOST_COLUMNS], lines)
