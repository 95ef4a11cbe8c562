"""Rewrite a candidate's addresses as the seed's, so that a renamed sheet or an inserted row is one fault.

Keys and references change. A record's `place` and `data` still say where it stands in the candidate.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from docrelay.scoring import Document, Record
from domains.office._ooxml.matching import pair_equal, pair_similar
from domains.office.xlsx import formulas
from domains.office.xlsx.aligning import Axis, align
from domains.office.xlsx.cells import Sheet
from domains.office.xlsx.workbook import STORED_RESULTS, sheets_of

_WITH_REFERENCES = ("formula", "array", "range", "series")
_KEYED_BY_RANGE = {
    "row",
    "column",
    "merge",
    "link",
    "comment",
    "validation",
    "conditional format",
    "filter",
    "sparkline",
}


class _Match(NamedTuple):
    """The seed's sheet, and how the candidate's lies on it."""

    sheet: Sheet
    rows: Axis
    columns: Axis


class _Translator:
    """For the sheets of one file."""

    def __init__(self, matches: Mapping[Sheet, _Match]) -> None:
        self._matches = {sheet.name.lower(): match for sheet, match in matches.items()}
        self.is_needed = any(
            sheet.prefix != match.sheet.prefix or not match.rows.is_identity or not match.columns.is_identity
            for sheet, match in matches.items()
        )

    def formula(self, text: str, home: str) -> str:
        def move(sheet: str, row: int, column: int, *_: bool) -> tuple[int, int]:
            match = self._matches.get((sheet or home).lower())
            return (match.rows.nearest(row), match.columns.nearest(column)) if match else (row, column)

        return formulas.move_references(text, move, self._rename)

    def fields(self, record: Record, home: str) -> None:
        for name in _WITH_REFERENCES:
            if name in record.fields:
                record.fields[name] = self.formula(record.fields[name], home)

    def _rename(self, name: str) -> str:
        match = self._matches.get(name.lower())
        return match.sheet.name if match else name


def reconcile(seed: Document, candidate: Document) -> None:
    ours, theirs = sheets_of(seed), sheets_of(candidate)
    pairs = _pair_sheets(ours, theirs)
    matches = {theirs[other]: _Match(ours[index], *align(ours[index], theirs[other])) for other, index in pairs.items()}
    for file in dict.fromkeys(sheet.record.file for sheet in theirs):
        translator = _Translator({sheet: match for sheet, match in matches.items() if sheet.record.file == file})
        if translator.is_needed:
            _translate_file(seed, candidate, file, matches, translator)
    # A sheet that moved is one entry, so its cells are put back in the seed's order.
    in_order = sorted(range(len(theirs)), key=lambda other: pairs.get(other, len(ours)))
    candidate.lists["cell"] = [cell for other in in_order for cell in theirs[other].cells]
    if not seed[STORED_RESULTS]:
        candidate.lists.pop(STORED_RESULTS, None)


def _pair_sheets(ours: list[Sheet], theirs: list[Sheet]) -> dict[int, int]:
    pairs: dict[int, int] = {}
    pair_equal(pairs, *({n: sheet.prefix for n, sheet in enumerate(side)} for side in (ours, theirs)))
    pair_equal(pairs, *({n: sheet.name.lower() for n, sheet in enumerate(side)} for side in (ours, theirs)))
    if len(pairs) < min(len(ours), len(theirs)):
        pair_similar(pairs, *({n: _contents(sheet) for n, sheet in enumerate(side)} for side in (ours, theirs)))
    return pairs


def _contents(sheet: Sheet) -> set[str]:
    return {cell["value"] or cell["formula"] for cell in sheet.cells} or {""}


def _translate_file(
    seed: Document, candidate: Document, file: str | None, matches: Mapping[Sheet, _Match], translator: _Translator
) -> None:
    """A range that reads as in the seed is left alone: the row that moved under it is the one entry."""
    unchanged: set[object] = {record.identity for kind in seed.lists if kind != "cell" for record in seed[kind]}
    on_sheets = set()
    for sheet in sheets_of(candidate):
        if sheet.record.file != file:
            continue
        for cell in sheet.cells:
            if "formula" in cell.fields:
                translator.fields(cell, sheet.name)
        on_sheets |= {record for _, record in sheet.others}
        if sheet in matches:
            _translate_cells(candidate, sheet, matches[sheet])
            _translate_others(sheet, matches[sheet], translator, unchanged)
    for record in candidate["name"]:
        if record.file == file and record not in on_sheets and record.identity not in unchanged:
            translator.fields(record, "")


def _translate_cells(candidate: Document, sheet: Sheet, match: _Match) -> None:
    sheet.record.key = match.sheet.record.key
    row_of, column_of = cache(match.rows.partner), cache(match.columns.partner)
    for cell in sheet.cells:
        row, column = row_of(cell.data.row), column_of(cell.data.column)
        cell.label = cell.place
        if row and column:
            cell.key = f"{match.sheet.prefix}{formulas.column_letters(column)}{row}"
        else:
            cell.key = f"new {formulas.column_letters(cell.data.column)}{cell.data.row}"
    for axis, lines, spell in ((match.rows, "rows", str), (match.columns, "columns", formulas.column_letters)):
        for line, count in axis.gaps():
            place = f"{sheet.prefix}{spell(line)}:{spell(line)}"
            change = f"{abs(count)} {'more' if count > 0 else 'fewer'} blank {lines} before it"
            candidate.add("gap", place, {"change": change}, file=sheet.record.file, place=place)


def _translate_others(sheet: Sheet, match: _Match, translator: _Translator, unchanged: set[object]) -> None:
    """Each kind is translated whole or not at all, whichever leaves more of it as in the seed."""
    kinds: dict[str, list[Record]] = {}
    for kind, record in sheet.others:
        kinds.setdefault(kind, []).append(record)
    for kind, records in kinds.items():
        translated = [replace(record, fields=dict(record.fields)) for record in records]
        for record in translated:
            translator.fields(record, sheet.name)
            if record.key.startswith(sheet.prefix):
                rest = record.key.removeprefix(sheet.prefix)
                record.label = record.label or record.key
                record.key = match.sheet.prefix + (
                    translator.formula(rest, sheet.name) if kind in _KEYED_BY_RANGE else rest
                )
        before, after = (len(unchanged & {record.identity for record in side}) for side in (records, translated))
        if after >= before:
            for record, new in zip(records, translated, strict=True):
                record.key, record.fields, record.label = new.key, new.fields, new.label
