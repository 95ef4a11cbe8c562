"""Undoing the changes to an Office file that its scope closes, and no others.

Records are put back one by one. A sheet or a slide that is closed as a whole, and still differs, is then copied over.
Every candidate is parsed, and counts only if the open records are as the edit left them.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from docrelay.core.errors import Unscorable
from docrelay.grading.accidents.office.edit import OfficeEdit, Repair
from docrelay.grading.accidents.office.package import REFUSALS, Package
from docrelay.grading.accidents.office.reverting import revert, revert_page
from docrelay.guard.scoped_records import Breach, Reading, ScopedRecords
from docrelay.scoring import number
from docrelay.scoring.records import Record

_MOST_TRIED_ALONE = 8


class OfficeScope:
    """`breaches` are those that `content` has. Both change with each repair."""

    def __init__(self, form: str, records: ScopedRecords, before: bytes, after: bytes, reading: Reading) -> None:
        self._form, self._records, self._before = form, records, Package(before)
        self._earlier = before
        self._wanted, self._faults = _wanted(reading), reading.faults
        self._stored_heights: dict[str, dict[str, str]] = {}
        self.content, self._reading = after, reading
        self.breaches = self._breaches(reading)

    def repair(self) -> None:
        if self.breaches and self._wanted == _wanted(self._records.before):  # There is no edit to keep.
            self.content, self.breaches = self._earlier, []
        while self.breaches and any(map(self._try, self._candidates())):
            pass

    def _candidates(self) -> Iterator[Sequence[Repair]]:
        edit = OfficeEdit(
            self._form, self._records.before.document, self._reading.document, self._before, Package(self.content)
        )
        records = [partial(revert, edit, found.name.kind, found.before, found.after) for found in self.breaches]
        pages = [partial(revert_page, edit, old, new) for old, new in self._closed_pages()]
        for repairs in (self._possible(records), self._possible(pages)):
            if repairs:
                yield repairs
        for group in (pages, records):
            if len(group) > 1:
                yield from ([repair] for repair in self._possible(group)[:_MOST_TRIED_ALONE])

    def _possible(self, repairs: Sequence[Repair]) -> list[Repair]:
        package, possible = Package(self.content), []
        for repair in repairs:
            try:
                repair(package)
            except REFUSALS:
                continue
            possible.append(repair)
        return possible

    def _closed_pages(self) -> Iterator[tuple[Any, Any]]:
        """The sheets or slides with a breach and no open record, before and after. Either may be None."""
        earlier, later = _pages(self._records.before), _pages(self._reading)
        breached = {record for found in self.breaches for record in (found.before, found.after)}
        rules = self._records.before.rules | self._reading.rules
        for key in {**earlier, **later}:
            pages = earlier.get(key), later.get(key)
            records = [record for page in pages if page for record in _records_of(page)]
            if not breached.isdisjoint(records) and all(rules.get(record) for record in records):
                yield pages

    def _try(self, repairs: Sequence[Repair]) -> bool:
        package = Package(self.content)
        try:
            for repair in repairs:
                repair(package)
            content = package.saved()
            reading = self._records.read(content)
        except (*REFUSALS, Unscorable):
            return False
        if reading.faults > self._faults or _wanted(reading) != self._wanted:
            return False
        breaches = self._breaches(reading)
        if len(breaches) >= len(self.breaches):
            return False
        self.content, self._reading, self.breaches = content, reading, breaches
        return True

    def _breaches(self, reading: Reading) -> list[Breach]:
        return [found for found in self._records.breaches(reading) if not self._comes_of_saving(found, reading)]

    def _comes_of_saving(self, breach: Breach, reading: Reading) -> bool:
        """openpyxl drops results, signs a file with no author, and marks each stored height as one that was set."""
        kind, new = breach.name.kind, breach.after
        if kind == "stored results" or (kind == "property" and new and new["value"] == "openpyxl"):
            return True
        if kind != "row" or breach.before or not new or list(new.fields) != ["height"]:
            return False
        sheet = next(key for key, page in _pages(reading).items() if page.part.name == new.data.part)
        earlier, row = _pages(self._records.before).get(sheet), new.key.rpartition(":")[2]
        return bool(earlier) and self._heights(earlier).get(row) == new["height"]

    def _heights(self, sheet: Any) -> dict[str, str]:
        if sheet.part.name not in self._stored_heights:
            rows = self._before.root(sheet.part.name).iterfind("{*}sheetData/*[@ht]")
            heights = {row.get("r", ""): f"{number(row.get('ht', '')) or 0:.0f}" for row in rows}
            self._stored_heights[sheet.part.name] = heights
        return self._stored_heights[sheet.part.name]


def _wanted(reading: Reading) -> dict[str, list[object]]:
    return {kind: records for kind, records in reading.wanted().items() if records and kind != "stored results"}


def _pages(reading: Reading) -> dict[str, Any]:
    """The reader's sheets or slides, by their earlier names."""
    extra = reading.document.extra
    return {page.record.key: page for page in [*extra.get("sheets", []), *extra.get("slides", [])]}


def _records_of(page: Any) -> list[Record]:
    if hasattr(page, "shapes"):
        return [page.record, *(record for shape in page.shapes for _, record in shape.records)]
    return [page.record, *page.cells, *(record for _, record in page.others)]
