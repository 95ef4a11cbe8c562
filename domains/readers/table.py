"""Delimited tables, as programs and spreadsheets save them."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median_high
from typing import NamedTuple

from docrelay.core.limits import MAX_FILE_CHARS
from docrelay.scoring import Document
from domains.readers.decimals import from_comma_style, from_point_style, lead_of_commas
from domains.readers.numbers import names_a_code

_DECLARED = re.compile(r'"?sep=([,;\t|])"?\n')
_QUOTED = re.compile(r'"[^"]*"')
_SAMPLE_ROWS = 40
csv.field_size_limit(MAX_FILE_CHARS)


class Padded(NamedTuple):
    """A cell with blanks at an end, as it is written. Only inside quotes are they surely part of its value."""

    place: int
    text: str
    quoted: bool


class Row(NamedTuple):
    line: int
    cells: list[str]
    written: Sequence[str] = ()  # The cells before their decimal style was changed.
    padded: Sequence[Padded] = ()


def read_table(text: str, document: Document) -> list[Row]:
    """The rows that hold anything, header first, with trimmed cells and decimal points. A title becomes a comment."""
    text = text.replace("\xa0", " ")
    declared = _DECLARED.match(text)
    text = "\n" + text[declared.end() :] if declared else text
    separator = declared[1] if declared else _separator(text)
    rows = [
        Row(line, [cell.strip() for cell in cells], padded=_padded(source, separator))
        for line, cells, source in _rows(text, separator, document)
    ]
    rows = [row for row in rows if any(row.cells)]
    start = _header_place(rows)
    for row in rows[:start]:
        document.comment(", ".join(filter(None, row.cells)), row.line)
    return _with_decimal_points(rows[start:], separator)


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


def _rows(text: str, separator: str, document: Document) -> Iterator[tuple[int, list[str], str]]:
    """Each row's line, cells and text. After a stray quote, the lines that it would swallow are read one by one."""
    lines = [f"{line}\n" for line in text.split("\n")]
    done = 0
    while done < len(lines):
        start = done
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield done + 1, cells, "".join(lines[done : start + reader.line_num])
                done = start + reader.line_num
        except csv.Error:
            end = max(done + 1, start + reader.line_num - 1)
            for place in range(done, end):
                yield place + 1, _lone_row(lines[place], separator, document, place + 1), lines[place]
            done = end


def _lone_row(text: str, separator: str, document: Document, line: int) -> list[str]:
    unpadded = re.sub(rf'" +(?=[{separator}\n])', '"', text)
    try:
        return next(csv.reader([unpadded], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        document.problem("a quote is not closed at the end of its cell", line)
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True))


def _padded(source: str, separator: str) -> list[Padded]:
    """The csv module does not say which cells were quoted."""
    if not re.search(rf'\A | ["\n{separator}]|["{separator}] |\n"|"\n.|"\t|\t"', source):
        return []
    cells = re.findall(rf'(?: *+"((?:[^"]|"")*+)" *+|([^{separator}\n]*+))[{separator}\n]', source)
    return [
        Padded(place, quoted.replace('""', '"') or bare, bool(quoted))
        for place, (quoted, bare) in enumerate(cells)
        if (quoted or bare) != (quoted or bare).strip()
    ]


def _header_place(rows: list[Row]) -> int:
    """A title reaches less than half way across the table, or is one cell above a table of two columns."""
    widths = [max(n for n, cell in enumerate(row.cells, 1) if cell) for row in rows[:_SAMPLE_ROWS]]
    usual = median_high(widths or [0])
    return next((n for n, width in enumerate(widths) if width >= usual or width > max(1, (usual - 1) // 2)), 0)


def _with_decimal_points(rows: list[Row], separator: str) -> list[Row]:
    """A column's own numbers say how it is written. Where they cannot, the table's do, and then its separator."""
    columns: dict[int, list[str]] = defaultdict(list)
    for row in rows[1:]:
        for place, cell in enumerate(row.cells):
            columns[place].append(cell)
    leads = {place: lead_of_commas(cells) for place, cells in columns.items()}
    has_commas = any("," in cell and from_comma_style(cell) != cell for cells in columns.values() for cell in cells)
    table_lead = sum(leads.values()) + (has_commas and separator == ";")
    styles = {}
    for place, lead in leads.items():
        if lead > 0 or (lead == 0 and table_lead > 0 and not names_a_code("".join(rows[0].cells[place : place + 1]))):
            styles[place] = from_comma_style
        elif lead < 0:
            styles[place] = from_point_style
    return rows[:1] + [
        Row(row.line, [styles.get(place, str)(cell) for place, cell in enumerate(row.cells)], row.cells, row.padded)
        for row in rows[1:]
    ]
