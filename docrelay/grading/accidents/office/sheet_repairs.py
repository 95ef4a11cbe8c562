"""Putting back what hung on a sheet."""

from collections.abc import Collection
from typing import Any

from docrelay.grading.accidents.office.cell_repairs import adopt_conditional_style
from docrelay.grading.accidents.office.edit import OfficeEdit
from docrelay.grading.accidents.office.package import (
    Package,
    Unsafe,
    beside,
    child_of,
    copy_of,
    insert_in_order,
    kind_of,
    local_name,
    references,
    remove,
)
from docrelay.scoring.records import Record

_ORDER = (
    "sheetData sheetCalcPr sheetProtection protectedRanges scenarios autoFilter sortState dataConsolidate "
    "customSheetViews mergeCells phoneticPr conditionalFormatting dataValidations hyperlinks printOptions pageMargins "
    "pageSetup headerFooter rowBreaks colBreaks customProperties cellWatches ignoredErrors smartTags drawing "
    "legacyDrawing legacyDrawingHF picture oleObjects controls webPublishItems tableParts extLst"
)
_IN_THE_SHEET = ("link", "merge", "validation", "conditional format", "sparkline")
_COMMENT_PARTS = ("comments", "threadedcomment")


def restore(edit: OfficeEdit, kind: str, sheet: Any, record: Record, lost: Collection[Record], draft: Package) -> None:
    """`sheet` is the reader's, in the earlier file. `lost` are the comments that come back with a comment."""
    if edit.has_moved(sheet.name, record["series"] + record["formula"]):
        raise Unsafe("what it was on, or refers to, may be elsewhere now")
    old_part, part = sheet.part.name, edit.sheet_parts[sheet.name]
    if kind in ("chart", "picture", "shape"):
        _restore_drawing(edit.before, old_part, record, part, draft)
    elif kind == "comment":
        _restore_comments(edit, sheet, lost, draft)
    elif kind in _IN_THE_SHEET:
        _restore_element(edit, record, part, draft)
    else:
        raise Unsafe("other parts depend on it")


def _restore_element(edit: OfficeEdit, record: Record, part: str, draft: Package) -> None:
    was, root = edit.before.element(record), draft.root(part)
    extension = next(was.iterancestors("{*}ext"), None)
    if extension is not None:
        extensions = child_of(root, "extLst", _ORDER)
        key = f"extension {extension.get('uri')} of {part}"
        if key not in draft.copies:
            if any(other.get("uri") == extension.get("uri") for other in extensions):
                raise Unsafe("some of the extension is left")
            extensions.append(draft.adopt(edit.before, record.data.part, extension, part))
            draft.copies[key] = part
        return
    copy = draft.adopt(edit.before, record.data.part, was, part)
    earlier_group = next(was.iterancestors())
    if local_name(was) == "cfRule":
        if copy.get("dxfId"):
            copy.set("dxfId", adopt_conditional_style(edit, copy.get("dxfId", ""), draft))
        group = beside(root, "conditionalFormatting", dict(earlier_group.items()))
        insert_in_order(root, group, _ORDER)
    else:
        group = child_of(root, local_name(earlier_group), _ORDER)
    group.append(copy)
    if group.get("count"):
        group.set("count", str(len(group)))


def _restore_drawing(before: Package, old_sheet: str, record: Record, sheet: str, draft: Package) -> None:
    """A group's shapes share one anchor, which comes back once."""
    old_drawing = record.data.part
    anchor = before.element(record)
    key = f"anchor {record.data.offset} of {old_drawing}"
    if key in draft.copies:
        return
    drawing = draft.copies[key] = _drawing_of(before, old_sheet, old_drawing, sheet, draft)
    wrapper = next(anchor.iterancestors("{*}AlternateContent"), anchor)
    copy, root = draft.adopt(before, old_drawing, wrapper, drawing), draft.root(drawing)
    taken = {names.get("id", "") for names in root.iter("{*}cNvPr")}
    highest = max((int(number) for number in taken if number.isdecimal()), default=0)
    if any(names.get("id") in taken for names in copy.iter("{*}cNvPr")):
        for step, names in enumerate(copy.iter("{*}cNvPr"), 1):
            names.set("id", str(highest + step))
    root.append(copy)


def _drawing_of(before: Package, old_sheet: str, old_drawing: str, sheet: str, draft: Package) -> str:
    """An empty one is made if the sheet has none."""
    root = draft.root(sheet)
    for reference in root.iterchildren("{*}drawing"):
        for _, attribute in references(reference):
            relationship = draft.relationship(sheet, reference.get(attribute))
            if relationship is not None:
                return draft.path(sheet, relationship)
        raise Unsafe("the sheet's drawing is not there")
    name = draft.free_name(old_drawing)
    draft.write(name, before.read(old_drawing))
    draft.root(name)[:] = []
    draft.set_content_type(name, before.content_type(old_drawing))
    reference = copy_of(next(before.root(old_sheet).iterchildren("{*}drawing")))
    for _, attribute in references(reference):
        relationship = before.relationship(old_sheet, reference.get(attribute))
        if relationship is not None:
            reference.set(attribute, draft.relate(sheet, dict(relationship.items()) | {"Target": f"/{name}"}))
    insert_in_order(root, reference, _ORDER)
    return name


def _restore_comments(edit: OfficeEdit, sheet: Any, lost: Collection[Record], draft: Package) -> None:
    """Comments, their threads and their boxes are in parts that must agree, so a sheet's come back together."""
    before, old_part, part = edit.before, sheet.part.name, edit.sheet_parts[sheet.name]
    if f"comments of {part}" in draft.copies:
        return
    draft.copies[f"comments of {part}"] = part
    partner = next(other for other in edit.new.extra["sheets"] if other.part.name == part)
    threads = {record.key for _, record in sheet.others if record in lost and record["thread"]}
    ours = {(record.key, record["text"]) for kind, record in sheet.others if kind == "comment" and record not in lost}
    theirs = {(r.key, r["text"]) for kind, r in partner.others if kind == "comment" and r.key not in threads}
    if ours != theirs or any(kind == "object" for kind, _ in [*sheet.others, *partner.others]):
        raise Unsafe("comments were changed too, or share their drawing with controls")
    root = draft.root(part)
    for relationship in draft.relationships(part):
        is_boxes = any(relationship.get("Id") in boxes.values() for boxes in root.iterchildren("{*}legacyDrawing"))
        if kind_of(relationship) in _COMMENT_PARTS or is_boxes:
            remove(relationship)
    for boxes in root.findall("{*}legacyDrawing"):
        remove(boxes)
    for boxes in before.root(old_part).iterchildren("{*}legacyDrawing"):
        insert_in_order(root, draft.adopt(before, old_part, boxes, part), _ORDER)
    for relationship in before.relationships(old_part):
        if kind_of(relationship) in _COMMENT_PARTS:
            draft.copy_relationship(before, old_part, relationship, part)
    if threads:
        draft.copy_related(before, before.main, "person", draft.main)
