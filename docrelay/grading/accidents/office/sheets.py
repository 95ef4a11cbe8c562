"""What hangs on a sheet and is gone while the sheet stays: charts, comments, links, rules and the like."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from docrelay.grading.accidents.edit import excerpt
from docrelay.grading.accidents.office import sheet_repairs
from docrelay.grading.accidents.office.edit import Loss, OfficeEdit, content_of
from docrelay.scoring.records import Record

_RULES = {"chart": "charts-lost", "comment": "comments-lost", "link": "links-lost"}
_RULES |= dict.fromkeys(("conditional format", "merge"), "formatting-lost")
# People delete these one at a time. A library that cannot keep them loses every one.
_LOST_ALL_AT_ONCE = ("conditional format", "shape", "diagram", "sparkline", "object", "pivot table")
# One of these alone may well have been the only one, and deleted on purpose.
_LOST_IN_NUMBERS = ("merge", "validation", "picture", "table", "name")
_ADDRESS = re.compile(r"!([A-Z]{1,3})([0-9]+)[^!]*$")

_Found = tuple[str, Record]  # A record with its kind.


def lost_attachments(edit: OfficeEdit) -> Iterator[Loss]:
    gone: dict[str, list[tuple[Any, Record]]] = {}
    partners = {sheet.record.key: sheet for sheet in edit.new.extra.get("sheets", [])}
    old_cells = {cell.key: cell for cell in edit.old["cell"]}
    for sheet in edit.old.extra.get("sheets", []):
        if sheet.name in partners:
            for kind, record in _missing(sheet.others, partners[sheet.name].others):
                if _host_stays(edit, sheet.name, kind, record, old_cells.get(record.key)):
                    gone.setdefault(kind, []).append((sheet, record))
    wiped = {kind for kind in gone if not edit.new[kind]}
    is_resaved = len(wiped) > 1 or ("picture" in wiped and len(gone["picture"]) > 1)
    is_resaved = is_resaved or any(len(gone[kind]) > 2 for kind in wiped)
    for kind, found in gone.items():
        is_accident = kind in ("chart", "comment", "link") or (kind in wiped and kind in _LOST_ALL_AT_ONCE)
        is_accident = is_accident or (kind in wiped and kind in _LOST_IN_NUMBERS and is_resaved)
        lost = {record for _, record in found}
        for sheet, record in found:
            if is_accident or (kind in ("validation", "conditional format") and _is_extension(edit, record)):
                repair = partial(sheet_repairs.restore, edit, kind, sheet, record, lost)
                place = record.place or sheet.name
                yield Loss(_RULES.get(kind, "content-lost"), _message(kind, record), place, record, repair)


def _missing(ours: list[_Found], theirs: list[_Found]) -> Iterator[_Found]:
    """One that was changed, moved or replaced is not missing, so only a kind that is fewer now has any."""
    fewer = Counter(map(_sort, ours)) - Counter(map(_sort, theirs))
    rest = [(kind, record) for kind, record in ours if _sort((kind, record)) in fewer]
    others = [(kind, record) for kind, record in theirs if _sort((kind, record)) in fewer]
    for view in (_identity, _substance, _key):
        rest, others = _unmatched(rest, others, view), _unmatched(others, rest, view)
    replaced = set(map(_sort, others))
    return (found for found in rest if _sort(found) not in replaced)


def _unmatched(ours: list[_Found], theirs: list[_Found], view: Callable[[Record], object]) -> list[_Found]:
    available = Counter((_sort(found), view(found[1])) for found in theirs)
    unmatched = []
    for found in ours:
        key = _sort(found), view(found[1])
        available[key] -= 1
        if available[key] < 0:
            unmatched.append(found)
    return unmatched


def _identity(record: Record) -> object:
    return record.identity


def _substance(record: Record) -> object:
    return record["text"] or record["target"] or record["series"] or record


def _key(record: Record) -> object:
    return record.key


def _sort(found: _Found) -> str:
    """The plain copy that a thread leaves is not the thread."""
    kind, record = found
    return "thread" if record["thread"] else kind


def _host_stays(edit: OfficeEdit, sheet: str, kind: str, record: Record, cell: Record | None) -> bool:
    if any(lost in record["series"] + record["formula"] for lost in edit.lost_sheets):
        return False
    if cell and kind in ("comment", "link"):
        now = edit.cells.get(cell.key)
        if content_of(cell) and (not now or content_of(now) not in (content_of(cell), cell.data.result)):
            return False
    address = _ADDRESS.search(record.place)
    if not address:
        return True
    column = sum(26**power * (ord(letter) - ord("A") + 1) for power, letter in enumerate(reversed(address[1])))
    return edit.line_stays(sheet, int(address[2]), column)


def _is_extension(edit: OfficeEdit, record: Record) -> bool:
    """openpyxl drops all that stands in a sheet's `extLst`."""
    was = edit.before.element(record)
    sheet = next(sheet for sheet in edit.old.extra["sheets"] if sheet.part.name == record.data.part)
    is_in_extension = next(was.iterancestors("{*}extLst"), None) is not None
    return is_in_extension and edit.after.root(edit.sheet_parts[sheet.name]).find("{*}extLst") is None


def _message(kind: str, record: Record) -> str:
    detail = record["title"] or record["text"] or record["target"] or record.label
    if kind in ("table", "name", "pivot table"):
        detail = record.key
    name = "threaded comment" if record["thread"] else kind
    return f"the {name} {excerpt(detail)} is gone" if detail else f"the {name} is gone"
