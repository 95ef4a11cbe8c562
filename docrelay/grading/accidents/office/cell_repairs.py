"""Putting back a cell's formula, value or style. The edited file has its own tables of strings and styles."""

import re

from lxml import etree

from docrelay.grading.accidents.office.edit import OfficeEdit
from docrelay.grading.accidents.office.package import (
    Element,
    Package,
    Unsafe,
    beside,
    child_of,
    copy_of,
    kind_of,
    local_name,
    remove,
)
from docrelay.scoring.records import Record

_STYLE_TABLES = "numFmts fonts fills borders cellStyleXfs cellXfs cellStyles dxfs tableStyles colors extLst"
_FIRST_CUSTOM_FORMAT = 164


def cell_in(edit: OfficeEdit, old: Record, new: Record | None, draft: Package) -> Element:
    """The edited file's element for an earlier cell. It is made if the cell is gone."""
    if new:
        return draft.element(new)
    if edit.has_moved(old.data.sheet) or old.data.sheet not in edit.sheet_parts:
        raise Unsafe("the cell's place is not known")
    rows = draft.root(edit.sheet_parts[old.data.sheet]).find("{*}sheetData")
    if rows is None:
        raise Unsafe("the sheet has no cells")
    return _child_at(_child_at(rows, "row", str(old.data.row)), "c", old.place.rpartition("!")[2])


def _child_at(parent: Element, tag: str, address: str) -> Element:
    def rank(text: str | None) -> tuple[int, str]:
        if not text:
            raise Unsafe("a row or a cell has no address")
        return len(text), text

    # Rows mostly count from 1 with no gaps, so the search starts where the row would then be.
    place = min(len(parent), int(address)) if address.isdecimal() else len(parent)
    child = parent[place - 1] if place else None
    while child is not None and rank(child.get("r")) > rank(address):
        child = child.getprevious()
    if child is not None and child.get("r") == address:
        return child
    made = beside(parent, tag, {"r": address})
    if child is None:
        parent.insert(0, made)
    else:
        child.addnext(made)
    parent.attrib.pop("spans", "")
    return made


def restore_formula(edit: OfficeEdit, old: Record, new: Record | None, draft: Package) -> None:
    """The value stays, as the formula's last result. The workbook is calculated when it is next opened."""
    was = edit.before.element(old)
    stored = was.find("{*}f")
    if edit.has_moved(old.data.sheet, old["formula"]) or stored is None or was.get("cm") or _lacks_source(edit, old):
        raise Unsafe("what the formula refers to may be elsewhere now")
    if ":" in old["array"]:
        raise Unsafe("the other cells of its array may have been edited")
    cell = cell_in(edit, old, new, draft)
    formula = copy_of(stored)
    if stored.get("t") == "shared":
        formula.attrib.clear()
        formula.text = stored.text or _as_stored(old)
    if cell.get("t") in ("s", "inlineStr"):
        cell.set("t", "str")
        cell[:] = [beside(cell, "v")]
        cell[0].text = (new["value"] if new else old.data.result).removeprefix("'")
    cell.insert(0, formula)
    recalculate(draft)


def recalculate(draft: Package) -> None:
    """Excel then works out the results, and the order of calculation, when it opens the file."""
    if "calculation" not in draft.copies:
        draft.copies["calculation"] = ""
        for calculation in draft.root(draft.main).iterchildren("{*}calcPr"):
            calculation.set("fullCalcOnLoad", "1")
        for relationship in draft.relationships(draft.main):
            if kind_of(relationship) == "calcchain":
                remove(relationship)


def _lacks_source(edit: OfficeEdit, cell: Record) -> bool:
    """Whether the formula uses a name, a table or another workbook that is gone."""
    words = set(re.findall(r"[\w.]+", cell["formula"].lower()))
    return not words.isdisjoint(edit.lost_names) or any(
        link in cell["formula"] for link in edit.lost_names if "[" in link
    )


def _as_stored(cell: Record) -> str:
    if cell["newer functions"]:
        raise Unsafe("the formula's prefixes are not known")
    return cell["formula"].removeprefix("=")


def restore_content(edit: OfficeEdit, old: Record, new: Record | None, draft: Package) -> None:
    copy_value(edit, edit.before.element(old), cell_in(edit, old, new, draft))


def copy_value(edit: OfficeEdit, was: Element, cell: Element) -> None:
    """The edited file has other shared strings, so a string is written in the cell."""
    if was.get("t") == "s":
        strings, index = edit.before.items(edit.before.related(edit.before.main, "sharedstrings")), was.findtext("{*}v")
        if not index or not index.isdecimal() or int(index) >= len(strings):
            raise Unsafe("a string is not there")
        text = beside(cell, "is")
        text.extend(copy_of(child) for child in strings[int(index)])
        cell[:] = [text]
        cell.set("t", "inlineStr")
    else:
        cell[:] = [copy_of(child) for child in was if local_name(child) in ("v", "is")]
        cell.set("t", was.get("t", "n"))


def write_text(new: Record, text: str, draft: Package) -> None:
    if new["rich text"]:
        raise Unsafe("the formatting within the cell would go")
    cell = draft.element(new)
    cell.set("t", "inlineStr")
    cell[:] = [beside(cell, "is")]
    cell[0].append(beside(cell, "t", {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}))
    cell[0][0].text = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)


def restore_style(edit: OfficeEdit, old: Record, new: Record | None, draft: Package, *, whole: bool = False) -> None:
    """Unless it is the `whole` style, a cell that has formatting of its own gets only its number format back."""
    cell = cell_in(edit, old, new, draft)
    own = cell.get("s", "0") if new and new["formatting"] and not whole else ""
    cell.set("s", adopt_style(edit, edit.before.element(old).get("s", "0"), draft, own))


def adopt_style(edit: OfficeEdit, earlier: str, draft: Package, own: str = "") -> str:
    """The index here of an earlier style, or of the style `own` with the earlier one's number format."""
    key = f"style {earlier} on {own}"
    if key not in draft.copies:
        before, after = (package.root(package.related(package.main, "styles")) for package in (edit.before, draft))
        was = _item(before, "cellXfs", earlier)
        style = copy_of(_item(after, "cellXfs", own) if own else was)
        if not own:
            style.set("xfId", "0")
            for table, attribute in (("fonts", "fontId"), ("fills", "fillId"), ("borders", "borderId")):
                style.set(attribute, _index_in(after, table, _item(before, table, was.get(attribute, "0"))))
                style.set(f"apply{attribute.removesuffix('Id').title()}", "1")
        style.set("numFmtId", _number_format(before, after, was.get("numFmtId", "0")))
        style.set("applyNumberFormat", "1")
        draft.copies[key] = _index_in(after, "cellXfs", style)
    return draft.copies[key]


def adopt_conditional_style(edit: OfficeEdit, index: str, draft: Package) -> str:
    before, after = (package.root(package.related(package.main, "styles")) for package in (edit.before, draft))
    return _index_in(after, "dxfs", _item(before, "dxfs", index))


def _item(styles: Element, table: str, index: str) -> Element:
    items = styles.findall(f"{{*}}{table}/*")
    if not index.isdecimal() or int(index) >= len(items):
        raise Unsafe("a style is not there")
    return items[int(index)]


def _index_in(styles: Element, name: str, item: Element) -> str:
    """It is added unless the table has its like."""
    table = child_of(styles, name, _STYLE_TABLES)
    items = [_spelt(other) for other in table.iterchildren(etree.Element)]
    if _spelt(item) not in items:
        table.append(copy_of(item))
        items.append(_spelt(item))
        table.set("count", str(len(items)))
    return str(items.index(_spelt(item)))


def _spelt(item: Element) -> list[object]:
    return [(inner.tag, sorted(inner.items())) for inner in item.iter(etree.Element)]


def _number_format(before: Element, after: Element, key: str) -> str:
    codes = {entry.get("numFmtId"): entry.get("formatCode", "") for entry in before.iterfind("{*}numFmts/*")}
    if key not in codes:
        return key
    table = child_of(after, "numFmts", _STYLE_TABLES)
    keys = {entry.get("formatCode"): entry.get("numFmtId", "0") for entry in table}
    if codes[key] not in keys:
        taken = [int(entry.get("numFmtId", "0")) for entry in after.iter("{*}numFmt")]
        keys[codes[key]] = str(max([_FIRST_CUSTOM_FORMAT - 1, *taken]) + 1)
        table.append(beside(table, "numFmt", {"numFmtId": keys[codes[key]], "formatCode": codes[key]}))
        table.set("count", str(len(table)))
    return keys[codes[key]]
