"""The parts that hang on a sheet: comments, tables, pivot tables and drawings."""

import re
from bisect import bisect_left
from collections.abc import Mapping

from docrelay.scoring import squeeze
from domains.office._ooxml.describing import contents, describe, settings
from domains.office._ooxml.drawing import identity, millimetres, read_graphic
from domains.office._ooxml.drawing_text import TextStyle, body_text, read_spans
from domains.office._ooxml.markup import Node, integer
from domains.office._ooxml.package import Part
from domains.office._ooxml.spans import text_fields
from domains.office.xlsx import formulas
from domains.office.xlsx.cells import Sheet, read_text, unescape
from domains.office.xlsx.styles import Styles

_DRAWINGS = ("xdr:sp", "xdr:pic", "xdr:graphicFrame", "xdr:cxnSp")
# Form controls are drawn in VML, which Excel does not keep well-formed.
_CONTROL = re.compile(rb"""ObjectType=["'](?!Note)(\w+)""")


def add_attachments(sheet: Sheet, root: Node, styles: Styles, people: Mapping[str, str]) -> None:
    _add_comments(sheet, styles, people)
    taken = [formulas.area(merge["ref"]) for merge in root.child("mergeCells").children]
    for reference in root.child("tableParts").children:
        table = sheet.part.open(reference["r:id"])
        if table.root:
            _add_table(sheet, table, taken)
    for pivot in sheet.part.each("pivottable"):
        _add_pivot_table(sheet, pivot)
    drawing = sheet.part.open(root.child("drawing")["r:id"])
    for anchor in drawing.root.children:
        for node in anchor.find(*_DRAWINGS):
            _add_drawing(sheet, drawing, anchor, node)
    legacy = sheet.part.target(root.child("legacyDrawing")["r:id"])
    controls = sorted(kind.decode() for kind in _CONTROL.findall(legacy.package.read(legacy.name)))
    if controls:
        sheet.add("object", "form controls", {"content": ", ".join(controls)}, root.child("legacyDrawing"))


def _add_comments(sheet: Sheet, styles: Styles, people: Mapping[str, str]) -> None:
    """A thread has a plain copy for older programs, which counts only once the thread is gone."""
    threads = sheet.part.related("threadedcomment")
    for node in threads.root.children:
        fields = {"text": node.named("text").text, "author": people.get(node["personId"], "")}
        fields |= {"thread": "reply" if node["parentId"] else "start", "resolved": "yes" if node.flag("done") else ""}
        sheet.add("comment", node["ref"], fields, node, threads)
    threaded = {node["ref"] for node in threads.root.children}
    notes = sheet.part.related("comments")
    authors = {str(index): author.text for index, author in enumerate(notes.root.child("authors").children)}
    for node in notes.root.child("commentList").children:
        if node["ref"] not in threaded:
            text, formatting = read_text(node.child("text"), styles)
            # Each program writes notes in a font of its own.
            emphasis = [words for words in formatting.split("; ") if words.startswith(("bold", "italic", "underline"))]
            author = authors.get(node["authorId"], "").strip()
            fields = {"text": text, "author": author, "formatting": "; ".join(emphasis)}
            sheet.add("comment", node["ref"], fields, node, notes)


def _add_table(sheet: Sheet, table: Part, taken: list[formulas.Area]) -> None:
    root = table.root
    area, place = formulas.area(root["ref"]), sheet.prefix + root["ref"]
    columns = root.child("tableColumns").children
    headings = [unescape(column["name"]) for column in columns]
    if len({heading.lower() for heading in headings}) < len(headings):
        table.fault("a table's headings are repeated", place)
    if len(headings) != area.right - area.left + 1:
        table.fault("a table's columns do not fit its range", place)
    elif root["headerRowCount"] != "0":
        start, end = (bisect_left(sheet.cells, row, key=lambda cell: cell.data.row) for row in (area.top, area.top + 1))
        cells = {cell.data.column: cell["value"] for cell in sheet.cells[start:end]}
        shown = [cells.get(column, "") for column in range(area.left, area.right + 1)]
        if any(squeeze(a).lstrip("'") != squeeze(b).lstrip("'") for a, b in zip(headings, shown, strict=True)):
            table.fault("a table's headings differ from their cells", place)
    if any(area.overlaps(other) for other in taken):
        table.fault("a table overlaps a merge or another table", place)
    taken.append(area)
    calculated = [formulas.tidy(node.text) for node in root.find("calculatedColumnFormula", "totalsRowFormula")]
    fields = {
        "range": root["ref"],
        "columns": ", ".join(headings),
        "formula": ", ".join(calculated),
        "totals": " ".join(
            column["totalsRowFunction"] for column in columns if column["totalsRowFunction"] != "none"
        ).strip(),
        "style": settings(root.child("tableStyleInfo"), table),
        "filter buttons": "yes" if root.child("autoFilter") else "",
        "criteria": contents(root.child("autoFilter"), table, ["ref", "sortState"]),
    }
    sheet.others.append(("table", table.add("table", root["displayName"], fields, root, place)))


def _add_pivot_table(sheet: Sheet, pivot: Part) -> None:
    root = pivot.root
    cache = pivot.related("pivotcachedefinition")
    cache.target(cache.root["r:id"])  # A copy of the source's rows.
    names = {str(index): node["name"] for index, node in enumerate(cache.root.child("cacheFields").children)}
    fields = {"range": root.child("location")["ref"], "source": contents(cache.root.child("cacheSource"), cache)}
    for field, tag in (("rows", "rowFields"), ("columns", "colFields"), ("filters", "pageFields")):
        fields[field] = ", ".join(names.get(node["x"] or node["fld"], "values") for node in root.child(tag).children)
    values = root.child("dataFields").children
    fields["values"] = ", ".join(f"{node['subtotal'] or 'sum'} of {names.get(node['fld'])}" for node in values)
    fields["hidden items"] = str(sum(item.flag("h") for item in root.find("item")) or "")
    fields["criteria"] = describe(root.child("filters"), pivot)
    record = pivot.add("pivot table", root["name"], fields, root, sheet.prefix + fields["range"])
    sheet.others.append(("pivot table", record))


def _address(corner: Node) -> str:
    column, row = (integer(corner.child(tag).text) + 1 for tag in ("xdr:col", "xdr:row"))
    return f"{formulas.column_letters(column)}{row}"


def _add_drawing(sheet: Sheet, drawing: Part, anchor: Node, node: Node) -> None:
    kind, fields = read_graphic(node, drawing, cached_data=False)
    if kind == "chart":
        fields["series"] = formulas.tidy(fields.get("series", ""))
    body = node.child("xdr:txBody")
    marks = [text_fields(read_spans(paragraph, drawing, TextStyle())) for paragraph in body.all("a:p")]
    fields["text"] = body_text(body, drawing)
    fields["rich text"] = "; ".join(value for found in marks for name, value in found.items() if name != "text")
    corners = [_address(corner) for corner in anchor.all("xdr:from", "xdr:to")]
    fields["range"] = ":".join(corners)
    for extent in anchor.all("xdr:ext"):
        fields["size"] = millimetres(extent["cx"], extent["cy"])
    key = fields.get("image") or fields.get("title") or kind
    place = sheet.prefix + corners[0] if corners else sheet.name
    label = fields.get("title") or identity(node)["name"]
    record = drawing.add(kind, sheet.prefix + key, fields, anchor, place, label=label)
    sheet.others.append((kind, record))
