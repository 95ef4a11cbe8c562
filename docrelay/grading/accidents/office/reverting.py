"""Putting any record of an Office file back as it was, or a whole sheet or slide."""

from itertools import count
from typing import Any

from docrelay.grading.accidents.office import cell_repairs, sheet_repairs
from docrelay.grading.accidents.office.edit import STORIES, OfficeEdit
from docrelay.grading.accidents.office.package import (
    Element,
    Package,
    Unsafe,
    child_of,
    copy_of,
    kind_of,
    local_name,
    references,
    remove,
)
from docrelay.grading.accidents.office.paragraphs import restore_notes
from docrelay.scoring.records import Record

_ON_A_SHEET = ("chart", "picture", "link", "merge", "validation")
_WORKBOOK_ORDER = "definedNames calcPr oleSize customWorkbookViews pivotCaches webPublishing fileRecoveryPr extLst"


def revert(edit: OfficeEdit, kind: str, old: Record | None, new: Record | None, draft: Package) -> None:
    """`old` is None for a record that was added, and `new` for one that was deleted."""
    if old and new and old.identity == new.identity:
        raise Unsafe("it was moved")
    if kind == "cell":
        _revert_cell(edit, old, new, draft)
    elif kind in STORIES:
        _revert_paragraph(edit, kind, old, new, draft)
    elif edit.form == "xlsx" and old and kind in ("comment", *_ON_A_SHEET):
        sheet = next(sheet for sheet in edit.old.extra["sheets"] if (kind, old) in sheet.others)
        if sheet.name not in edit.sheet_parts:
            raise Unsafe("its sheet is gone")
        if new and kind != "comment":
            remove(draft.element(new))
        sheet_repairs.restore(edit, kind, sheet, old, [] if new else [old], draft)
    else:
        raise Unsafe("it cannot be put back alone")


def _revert_cell(edit: OfficeEdit, old: Record | None, new: Record | None, draft: Package) -> None:
    if new and not old and new.key != new.place:
        raise Unsafe("it is in a new row or column")
    if new and draft.element(new).find("{*}f[@ref]") is not None:
        raise Unsafe("other cells rest on its formula")
    if old:
        cell_repairs.restore_content(edit, old, new, draft)
        if not new or any(old[field] != new[field] for field in ("formatting", "number format")):
            cell_repairs.restore_style(edit, old, new, draft, whole=True)
        if old["formula"]:
            cell_repairs.restore_formula(edit, old, new, draft)
    elif new:
        remove(draft.element(new))
    cell_repairs.recalculate(draft)


def _revert_paragraph(edit: OfficeEdit, kind: str, old: Record | None, new: Record | None, draft: Package) -> None:
    if any(record["starts"] or record["ends"] for record in (old, new) if record) and not (old and new):
        raise Unsafe("a cell, a row or a section came or went with it")
    if old:
        anchor, is_below = (new, True) if new else _neighbour(edit, kind, old)
        copy = draft.adopt(edit.before, old.data.part, edit.before.element(old), anchor.data.part)
        place = draft.element(anchor)
        latest = draft.latest_at.get(place, place)
        if is_below and place.getparent() is None:
            raise Unsafe("its neighbour was taken out")
        if is_below:
            place.addprevious(copy)
        else:
            latest.addnext(copy)
        if new or not is_below:
            draft.latest_at[place] = copy
        restore_notes(edit, copy, draft)
    if new:
        remove(draft.element(new))


def _neighbour(edit: OfficeEdit, kind: str, old: Record) -> tuple[Record, bool]:
    """The nearest paragraph of the same cell, box or body that is still there, and whether it is below."""
    was = edit.before.element(old)
    place = edit.old[kind].index(old)
    for records, is_below in ((edit.old[kind][:place][::-1], False), (edit.old[kind][place + 1 :], True)):
        for record in records:
            if record in edit.paragraphs:
                if edit.before.element(record).getparent() is was.getparent():
                    return edit.paragraphs[record], is_below
                break
    raise Unsafe("nothing that stood beside it is left")


def revert_page(edit: OfficeEdit, old: Any, new: Any, draft: Package) -> None:
    """`old` and `new` are a reader's sheets or slides. One of them is None if it was added or deleted."""
    is_sheet = edit.form == "xlsx"
    if new:
        entry = draft.element(new.record) if is_sheet else next(e for e in _entries(draft) if e.get("id") == new.id)
        if not old:
            _remove_page(entry, draft)
            return
    else:
        entry = _added_entry(edit, old, draft)
    old_part = old.part.name if is_sheet else old.record.data.part
    if any(kind_of(found) == "pivottable" for found in edit.before.relationships(old_part)):
        raise Unsafe("a pivot table shares its cache")
    name = (new.part.name if is_sheet else new.record.data.part) if new else draft.free_name(old_part)
    draft.copy_part(edit.before, old_part, name)
    if not new:
        _relate_entry(edit.before, old_part, entry, name, draft)
    if is_sheet:
        earlier = edit.before.element(old.record)
        entry.attrib.update({"name": old.name, "state": earlier.get("state", "visible")})
        _adopt_tables(edit, draft.root(name), draft)


def _relate_entry(before: Package, old_part: str, entry: Element, part: str, draft: Package) -> None:
    listed = {key for other in _entries(draft) if other is not entry for key in other.values()}
    for left in draft.relationships(draft.main):  # A script that deletes a slide often leaves this.
        if kind_of(left) == "slide" and left.get("Id") not in listed:
            remove(left)
    was = next(found for found in before.relationships(before.main) if before.path(before.main, found) == old_part)
    for _, attribute in references(entry):
        entry.set(attribute, draft.relate(draft.main, dict(was.items()) | {"Target": f"/{part}"}))


def _pages(extra: dict[str, Any]) -> list[Any]:
    return list(extra.get("sheets") or extra.get("slides") or [])


def _entries(package: Package) -> list[Element]:
    root = package.root(package.main)
    return [*root.iterfind("{*}sheets/{*}sheet"), *root.iterfind("{*}sldIdLst/{*}sldId")]


def _remove_page(entry: Element, draft: Package) -> None:
    place = _entries(draft).index(entry)
    for _, attribute in references(entry):
        relationship = draft.relationship(draft.main, entry.get(attribute))
        if relationship is not None:
            remove(relationship)
    remove(entry)
    _shift_names(draft, place, -1)


def _added_entry(edit: OfficeEdit, old: Any, draft: Package) -> Element:
    """It goes after the nearest earlier page that is still there."""
    ours, entries = _pages(edit.old.extra), _entries(draft)
    if not entries or len(ours) != len(_entries(edit.before)):
        raise Unsafe("the list of sheets or slides is not whole")
    entry = copy_of(_entries(edit.before)[ours.index(old)])
    label = "name" if local_name(entry) == "sheet" else "id"
    above = {found.get(label) for found in _entries(edit.before)[: ours.index(old)]}
    place = max((n + 1 for n, found in enumerate(entries) if found.get(label) in above), default=0)
    attribute = "sheetId" if label == "name" else "id"
    taken = {found.get(attribute) for found in entries}
    entry.set(attribute, next(str(n) for n in count(int(entry.get(attribute, "1"))) if str(n) not in taken))
    next(entries[0].iterancestors()).insert(place, entry)
    _shift_names(draft, place, 1)
    for name in edit.before.root(edit.before.main).iterfind(f"{{*}}definedNames/*[@localSheetId='{ours.index(old)}']"):
        names = child_of(draft.root(draft.main), "definedNames", _WORKBOOK_ORDER)
        names.append(copy_of(name))
        names[-1].set("localSheetId", str(place))
    return entry


def _shift_names(draft: Package, place: int, step: int) -> None:
    """A name that belongs to a sheet gives that sheet's position."""
    root = draft.root(draft.main)
    for name in root.findall("{*}definedNames/*[@localSheetId]"):
        position = int(name.get("localSheetId", ""))
        if position == place and step < 0:
            remove(name)
        elif position >= place:
            name.set("localSheetId", str(position + step))
    for view in root.iterfind("{*}bookViews/*[@activeTab]"):
        position = int(view.get("activeTab", ""))
        view.set("activeTab", str(max(0, position + step) if position >= place else position))


def _adopt_tables(edit: OfficeEdit, sheet: Element, draft: Package) -> None:
    """Give an earlier sheet the edited workbook's strings and styles."""
    for element in sheet.iter("{*}c", "{*}row", "{*}col", "{*}cfRule"):
        attribute = "style" if local_name(element) == "col" else "s"
        if element.get("cm") or element.get("vm"):
            raise Unsafe("a cell rests on the workbook's metadata")
        if element.get(attribute, "0") != "0":
            element.set(attribute, cell_repairs.adopt_style(edit, element.get(attribute, ""), draft))
        if element.get("dxfId"):
            element.set("dxfId", cell_repairs.adopt_conditional_style(edit, element.get("dxfId", ""), draft))
    for cell in sheet.findall("{*}sheetData/*/{*}c[@t='s']"):
        cell_repairs.copy_value(edit, cell, cell)
    cell_repairs.recalculate(draft)
