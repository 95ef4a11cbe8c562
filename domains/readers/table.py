"""Delimited tables, as programs and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from docrelay.limits import MAX_FILE_CHARS
from docrelay.scoring import Document

_DECLARED = re.compile(r"sep=([,;\t|])\n")
_QUOTED = re.compile(r'"[^"]*"')
csv.field_size_limit(MAX_FILE_CHARS)


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_table(text: str, document: Document) -> list[Row]:
    """The rows that hold anything, header first, with trimmed cells."""
    declared = _DECLARED.match(text)
    text = "\n" + text[declared.end() :] if declared else text
    rows = _rows(text, declared[1] if declared else _separator(text), document)
    trimmed = (Row(line, [cell.replace("\xa0", " ").strip() for cell in cells]) for line, cells in rows)
    return [row for row in trimmed if any(row.cells)]


def _separator(text: str) -> str:
    """The one that most of the first lines hold; a comma between equals."""
    lines = [line for line in _QUOTED.sub("", text[:20_000]).split("\n") if line.strip()][:5]
    return max(
        ",;\t|", key=lambda mark: sorted([0, *(line.count(mark) for line in lines)])[len(lines) // 3 + bool(lines)]
    )


def _rows(text: str, separator: str, document: Document) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        document.problem(str(error), line)
