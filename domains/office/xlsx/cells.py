"""The cells of a sheet, read a row at a time."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from docrelay.scoring import Record, number
from domains.office._ooxml.markup import Node, integer
from domains.office._ooxml.package import Part
from domains.office._ooxml.spans import FORMATTING, Mark, Span, joined, text_fields
from domains.office.xlsx import formulas
from domains.office.xlsx.styles import CellStyle, Styles

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_LOOKS_LIKE_NO_TEXT = re.compile(
    r"'|#[A-Z]|TRUE$|FALSE$|\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|[+-]?[\d.]++(?:[eE][+-]?\d++)?$"
)
_LAST_ROW, _LAST_COLUMN, _LAST_DAY = 1_048_576, 16_384, 2_950_000


class Cell(NamedTuple):
    """A cell's `data`. Its row and column count from 1 in its own file. `result` is a formula's last result."""

    part: str
    offset: int
    sheet: str
    row: int
    column: int
    result: str


@dataclass(eq=False)
class Sheet:
    """`prefix` starts the key of each of its records. `others` are all of those but its cells, with their lists."""

    name: str
    prefix: str
    part: Part
    record: Record
    cells: list[Record] = field(default_factory=list)
    others: list[tuple[str, Record]] = field(default_factory=list)

    def add(self, kind: str, where: str, fields: dict[str, str], node: Node, part: Part | None = None) -> Record:
        """Add a record that the cell or range `where` identifies."""
        place = self.prefix + where
        record = (part or self.part).add(kind, place, fields, node, place)
        self.others.append((kind, record))
        return record


Text = tuple[str, str]  # The characters, and the formatting of stretches of them.


def read_text(node: Node, styles: Styles) -> Text:
    """A shared or inline string, or a comment's text."""
    if len(node.children) == 1 and node.children[0].tag == "t":
        return unescape(node.children[0].text), ""
    spans = [Span(unescape(node.child("t").text), frozenset())]
    for run in node.all("r"):
        marks = frozenset(Mark(FORMATTING, word) for word in styles.own_font(run.child("rPr")))
        spans.append(Span(unescape(run.child("t").text), marks))
    fields = text_fields(joined(span for span in spans if span.text))
    return fields["text"], fields.get(FORMATTING, "")


class CellReader:
    def __init__(self, sheet: Sheet, styles: Styles, strings: list[Text], dates_from_1904: bool) -> None:
        self._sheet, self._styles, self._strings = sheet, styles, strings
        self._epoch = datetime(1904, 1, 1) if dates_from_1904 else datetime(1899, 12, 30)
        self._cell_styles = {str(index): style for index, style in enumerate(styles.cells)}
        self._row = 0
        self._shared: dict[str, tuple[str, str, int, int]] = {}
        self._arrays: list[formulas.Area] = []

    def read_row(self, row: Node) -> None:
        previous, self._row = self._row, integer(row["r"], self._row + 1)
        if not previous < self._row <= _LAST_ROW:
            self._fault("rows are out of order", f"{self._row}:{self._row}")
        height = number(row["ht"]) if row.flag("customHeight") else None
        if height or row.flag("hidden") or integer(row["outlineLevel"]):
            fields = {"height": f"{height:.0f}" if height else "", **outline_fields(row)}
            self._sheet.add("row", f"{self._row}:{self._row}", fields, row)
        self._arrays = [area for area in self._arrays if area.bottom >= self._row]
        column, digits = 0, str(self._row)
        for cell in row.all("c"):
            column += 1
            address = formulas.column_letters(column) + digits
            if cell.attributes.get("r", address) != address:
                stated_row, stated_column = formulas.position(cell["r"]) or (0, column)
                if stated_row != self._row or not column <= stated_column <= _LAST_COLUMN:
                    self._fault("cells are out of order", cell["r"])
                column, address = stated_column, formulas.column_letters(stated_column) + digits
            self._read_cell(cell, column, address)

    def _read_cell(self, cell: Node, column: int, address: str) -> None:
        style = self._cell_styles.get(cell.attributes.get("s", "0"))
        if style is None:
            self._fault("a cell's style is not there", address)
            style = CellStyle()
        value = rich_text = result = ""
        formula = None
        for child in cell.children:
            if child.tag == "f":
                formula = child
            elif child.tag == "is":
                value, rich_text = _as_typed(read_text(child, self._styles))
            elif child.tag == "v" and child.text:
                value, rich_text = self._value(cell.attributes.get("t", "n"), child.text, style, address)
        if formula is not None:
            fields, result = self._formula(cell, formula, column, address), value
        elif self._arrays and any(area.left <= column <= area.right for area in self._arrays):
            return  # One of an array formula's results.
        elif value:
            fields = {"value": value, "rich text": rich_text} if rich_text else {"value": value}
        elif style.shows_when_blank:
            fields = {}
        else:
            return
        fields |= style.fields
        sheet = self._sheet
        key = sheet.prefix + address
        data = Cell(sheet.part.name, cell.offset, sheet.name, self._row, column, result)
        sheet.cells.append(Record(key, fields, None, data, "", sheet.record.file, key))

    def _value(self, kind: str, stored: str, style: CellStyle, address: str) -> Text:
        if kind == "s":
            index = integer(stored.strip(), len(self._strings))
            if index < len(self._strings):
                return _as_typed(self._strings[index])
            self._fault("a cell's shared string is not there", address)
            return "", ""
        if kind in ("str", "inlineStr"):
            return _as_typed((unescape(stored), ""))
        if kind == "b":
            return "TRUE" if stored.strip() in ("1", "true") else "FALSE", ""
        if kind == "d":
            return re.sub(r"\.0*$", "", stored.removesuffix("Z")).replace("T", " ").removesuffix(" 00:00:00"), ""
        value = number(stored)
        if value is None:
            if kind != "e":
                self._fault("a number cell holds text", address)
            return stored, ""
        return self._date(value) if style.is_date and 0 <= value < _LAST_DAY else f"{value + 0:.15g}", ""

    def _date(self, serial: float) -> str:
        if self._epoch.year == 1899 and 1 <= serial < 61:  # Excel counts a 29 February 1900 that never was.
            if serial >= 60:
                return "1900-02-29"
            serial += 1
        moment = self._epoch + timedelta(milliseconds=round(serial * 86_400_000))
        text = moment.isoformat(" ", "milliseconds").removesuffix(".000")
        return text.partition(" ")[2] if serial < 1 else text.removesuffix(" 00:00:00")

    def _formula(self, cell: Node, node: Node, column: int, address: str) -> dict[str, str]:
        text, newer = formulas.tidy(unescape(node.text)), formulas.newer_functions(node.text)
        if not formulas.is_balanced(text):
            self._fault("a formula does not parse", address)
        if node["t"] == "shared" and text:
            self._shared[node["si"]] = (text, newer, self._row, column)
        elif node["t"] == "shared" and node["si"] in self._shared:
            first, newer, row, first_column = self._shared[node["si"]]
            text = formulas.copied(first, self._row - row, column - first_column)
        elif node["t"] == "shared":
            self._fault("a shared formula has no first cell", address)
        elif node["t"] == "dataTable":
            text = f"TABLE({node['r1']},{node['r2']})"
        fields = {"formula": f"={text}"}
        if newer:
            fields["newer functions"] = newer
        if node["t"] in ("array", "dataTable"):
            self._arrays.append(formulas.area(node["ref"]))
            fields["array"] = (
                "dynamic" if cell["cm"] else node["ref"] or address
            )  # How far a dynamic one spills is a result.
        return fields

    def _fault(self, what: str, address: str) -> None:
        self._sheet.part.fault(what, self._sheet.prefix + address)


def outline_fields(line: Node) -> dict[str, str]:
    """Of a row or a column."""
    level = integer(line["outlineLevel"])
    return {"hidden": "yes" if line.flag("hidden") else "", "group level": str(level or "")}


def _as_typed(text: Text) -> Text:
    """Text that could be taken for another type gets the apostrophe with which it is typed in Excel."""
    return (f"'{text[0]}", text[1]) if _LOOKS_LIKE_NO_TEXT.match(text[0]) else text


def unescape(text: str) -> str:
    if "_x" in text:
        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\r\n", "\n")
