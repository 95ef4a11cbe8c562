"""Delimited tables, as programs and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from statistics import median_high
from typing import NamedTuple

from docrelay.core.limits import MAX_FILE_CHARS
from docrelay.scoring import Document

_DECLARED = re.compile(r'"?sep=([,;\t|])"?\n')
_QUOTED = re.compile(r'"[^"]*"')
_DECIMAL_POINT = re.compile(r"[+-]?[\d,]*\.\d+%?")
_DECIMAL_COMMA = re.compile(r"[+-]?(?:\d+|\d{1,3}(?:\.\d{3})+),\d+(?:[eE][+-]?\d+)? ?%?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_SAMPLE_ROWS = 40
csv.field_size_limit(MAX_FILE_CHARS)


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_table(text: str, document: Document) -> list[Row]:
    """The rows that hold anything, header first, with trimmed cells and decimal points. A title becomes a comment."""
    text = text.replace("\xa0", " ")
    declared = _DECLARED.match(text)
    text = "\n" + text[declared.end() :] if declared else text
    separator = declared[1] if declared else _separator(text)
    rows = [Row(line, [cell.strip() for cell in cells]) for line, cells in _rows(text, separator, document)]
    rows = [row for row in rows if any(row.cells)]
    start = _header_place(rows)
    for line, cells in rows[:start]:
        document.comment(", ".join(filter(None, cells)), line)
    if _has_decimal_commas(rows, separator):
        return [Row(line, list(map(_with_point, cells))) for line, cells in rows[start:]]
    return rows[start:]


def renamed_columns(seed: list[str], candidate: list[str]) -> dict[str, str]:
    """Each new name in the candidate's header, with the vanished one whose place it has."""
    new_names, old_names = set(candidate) - set(seed), set(seed) - set(candidate)
    return {new: old for old, new in zip(seed, candidate, strict=False) if new in new_names and old in old_names}


def _separator(text: str) -> str:
    """The mark that most lines hold, and equally often. Between equals a comma is likelier to be inside a cell."""
    lines = [line for line in _QUOTED.sub("_", text[:20_000]).split("\n") if line.strip()][:_SAMPLE_ROWS]

    def fit(mark: str) -> tuple[int, int]:
        counts = Counter(line.count(mark) for line in lines if mark in line)
        usual, regular = counts.most_common(1)[0] if counts else (0, 0)
        return counts.total() + regular, usual

    best = max("\t;,|", key=fit)
    return best if fit(best)[0] > len(lines) / 2 else ","


def _rows(text: str, separator: str, document: Document) -> Iterator[tuple[int, list[str]]]:
    """After a stray quote, the lines that it would swallow are read one by one."""
    lines = [f"{line}\n" for line in text.split("\n")]
    done = 0
    while done < len(lines):
        start = done
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield done + 1, cells
                done = start + reader.line_num
        except csv.Error:
            end = max(done + 1, start + reader.line_num - 1)
            yield from ((n + 1, _lone_row(lines[n], separator, document, n + 1)) for n in range(done, end))
            done = end


def _lone_row(text: str, separator: str, document: Document, line: int) -> list[str]:
    unpadded = re.sub(rf'" +(?=[{separator}\n])', '"', text)
    try:
        return next(csv.reader([unpadded], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        document.problem("a quote is not closed at the end of its cell", line)
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True))


def _header_place(rows: list[Row]) -> int:
    """A title reaches less than half way across the table, or is one cell above a table of two columns."""
    widths = [max(n for n, cell in enumerate(row.cells, 1) if cell) for row in rows[:_SAMPLE_ROWS]]
    usual = median_high(widths or [0])
    return next((n for n, width in enumerate(widths) if width >= usual or width > max(1, (usual - 1) // 2)), 0)


def _has_decimal_commas(rows: list[Row], separator: str) -> bool:
    """The numbers that can be read only one way decide; where none can, semicolons mean decimal commas."""
    commas = [cell for row in rows for cell in row.cells if "," in cell and _DECIMAL_COMMA.fullmatch(cell)]
    if not commas:
        return False
    points = [cell for row in rows for cell in row.cells if _DECIMAL_POINT.fullmatch(cell)]
    for_commas, for_points = (sum(not _MAYBE_THOUSANDS.fullmatch(cell) for cell in side) for side in (commas, points))
    return for_commas + (separator == ";") > for_points


def _with_point(cell: str) -> str:
    return cell.replace(".", "").replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell
