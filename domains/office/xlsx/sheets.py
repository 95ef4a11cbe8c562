"""What a sheet holds beside its cells: its set-up, columns, merges, links and rules."""

from bisect import bisect_right
from collections.abc import Iterator

from docrelay.scoring import number
from domains.office._ooxml.describing import contents, describe, meaning, settings
from domains.office._ooxml.markup import Node, integer
from domains.office._ooxml.reading import all_text
from domains.office.xlsx import formulas
from domains.office.xlsx.cells import Sheet, outline_fields
from domains.office.xlsx.styles import Styles

_ORDER = (
    "sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection protectedRanges scenarios "
    "autoFilter sortState dataConsolidate customSheetViews mergeCells phoneticPr conditionalFormatting dataValidations "
    "hyperlinks printOptions pageMargins pageSetup headerFooter rowBreaks colBreaks customProperties cellWatches "
    "ignoredErrors smartTags drawing legacyDrawing legacyDrawingHF picture oleObjects controls webPublishItems "
    "tableParts extLst"
)
_KEPT_WHOLE = ("protectedRanges", "scenarios", "dataConsolidate", "picture", "oleObjects", "controls")
_READ_EXTENSIONS = ("conditionalFormattings", "dataValidations", "sparklineGroups")
_PROTECTED_BY_DEFAULT = (
    "formatCells formatColumns formatRows insertColumns insertRows insertHyperlinks deleteColumns deleteRows sort "
    "autoFilter pivotTables"
)
_PAGE_DEFAULTS = {"orientation": "portrait", "paperSize": "1", "scale": "100", "fitToWidth": "1", "fitToHeight": "1"}
_MARGINS = {"left": 0.7, "right": 0.7, "top": 0.75, "bottom": 0.75}
_RULE_DEFAULTS = {"operator": "between", "errorStyle": "stop", "aboveAverage": "1", "imeMode": "noControl"}
_MESSAGES = ("promptTitle", "prompt", "errorTitle", "error")


def sheet_fields(sheet: Sheet, root: Node) -> dict[str, str]:
    part = sheet.part
    if root.tag == "worksheet":
        part.check_order(root, _ORDER, sheet.name)
    view, page = root.child("sheetViews", "sheetView"), root.child("pageSetup")
    pane, protection = view.child("pane"), root.child("sheetProtection")
    printing = [settings(page, part, _PAGE_DEFAULTS, set(page.attributes) - set(_PAGE_DEFAULTS))]
    printing += [settings(root.child("sheetPr", "pageSetUpPr"), part, skip=["autoPageBreaks"])]
    printing += [settings(root.child("printOptions"), part, skip=["gridLinesSet"])]
    margins = {side: round(number(root.child("pageMargins")[side]) or usual, 2) for side, usual in _MARGINS.items()}
    printing += [f"{side} margin={margin:g}" for side, margin in margins.items() if margin != _MARGINS[side]]
    printing += [
        f"{node.name}={','.join(b['id'] for b in node.children)}" for node in root.all("rowBreaks", "colBreaks")
    ]
    fields = {
        "tab colour": contents(root.child("sheetPr", "tabColor"), part),
        "gridlines": "hidden" if view["showGridLines"] in ("0", "false") else "",
        "direction": "right to left" if view.flag("rightToLeft") else "",
        "printing": " ".join(filter(None, printing)),
        "header and footer": " ".join(f"{n.name} {n.text}" for n in root.child("headerFooter").children if n.text),
    }
    if pane["state"].startswith("frozen"):
        fields["frozen"] = f"{integer(pane['ySplit'])} rows, {integer(pane['xSplit'])} columns"
    if protection.flag("sheet") or protection.flag("content"):
        fields["protection"] = settings(protection, part, dict.fromkeys(_PROTECTED_BY_DEFAULT.split(), "1"))
    extensions = [node for extension in root.child("extLst").children for node in extension.children]
    unknown = [node for node in root.children if node.name not in _ORDER.split() or node.name in _KEPT_WHOLE]
    for node in unknown + [node for node in extensions if node.name not in _READ_EXTENSIONS]:
        sheet.add("object", node.name, {"content": describe(node, part, ["shapeId"])}, node)
    return {name: value for name, value in fields.items() if value}


def add_ranges(sheet: Sheet, root: Node, styles: Styles) -> None:
    part = sheet.part
    _add_merges(sheet, root.child("mergeCells").children)
    _add_columns(sheet, root, styles)
    for link in root.child("hyperlinks").children:
        target = "#".join(filter(None, [meaning(part, link["r:id"]).removeprefix("#"), link["location"]]))
        sheet.add("link", link["ref"], {"target": target, "tip": link["tooltip"]}, link)
    for node in root.all("autoFilter"):
        sheet.add("filter", node["ref"], {"criteria": contents(node, part, ["ref", "sortState"])}, node)
    for node in root.find("dataValidation", "x:dataValidation"):
        fields = {"rule": settings(node, part, _RULE_DEFAULTS, ["sqref", *_MESSAGES]), "formula": _formulas(node)}
        fields["messages"] = " / ".join(filter(None, (node[name] for name in _MESSAGES)))
        sheet.add("validation", _range(node), fields, node)
    for group in root.find("conditionalFormatting", "x:conditionalFormatting"):
        for rule in group.all("cfRule", "x:cfRule"):
            idle = [] if rule["type"] == "aboveAverage" else ["aboveAverage"]
            words = [settings(rule, part, _RULE_DEFAULTS, ["dxfId", "priority", *idle])]
            words += [
                describe(node, part) for node in rule.children if node.name in ("colorScale", "dataBar", "iconSet")
            ]
            fields = {"rule": " ".join(words), "formula": _formulas(rule), "formatting": styles.conditional(rule)}
            sheet.add("conditional format", _range(group), fields, rule)
    for group in root.find("x:sparklineGroup"):
        for line in group.find("x:sparkline"):
            sheet.add("sparkline", _range(line), {"formula": _formulas(line), "type": group["type"] or "line"}, line)


def _range(node: Node) -> str:
    return " ".join(sorted((node["sqref"] or node.named("sqref").text).split()))


def _formulas(node: Node) -> str:
    names = ["formula", "formula1", "f"]
    if node["type"] not in ("list", "custom") and node["operator"] in ("", "between", "notBetween"):
        names.append("formula2")
    found = [child for child in node.children if child.name in names]
    return ", ".join(formulas.tidy(all_text(child)) for child in found)


def _add_merges(sheet: Sheet, merges: list[Node]) -> None:
    """A blank cell under a merge is not seen, so it is no record."""
    for merge in merges:
        sheet.add("merge", merge["ref"], {}, merge)
    waiting = sorted((formulas.area(merge["ref"]) for merge in merges), reverse=True)
    active: list[formulas.Area] = []
    rows: dict[int, list[formulas.Area]] = {}
    for row in sorted({area.top for area in waiting} | {cell.data.row for cell in sheet.cells} if merges else ()):
        active = [area for area in active if area.bottom >= row]
        while waiting and waiting[-1].top <= row:
            area = waiting.pop()
            at = bisect_right(active, area.left, key=lambda other: other.left)
            if any(area.overlaps(other) for other in active[max(0, at - 1) : at + 1]):
                sheet.part.fault("merged ranges overlap", f"{sheet.prefix}{formulas.column_letters(area.left)}{row}")
            else:
                active.insert(at, area)
        rows[row] = active

    def is_covered(row: int, column: int) -> bool:
        areas = rows.get(row, [])
        at = bisect_right(areas, column, key=lambda area: area.left) - 1
        return at >= 0 and column <= areas[at].right and (row, column) != (areas[at].top, areas[at].left)

    if merges:
        sheet.cells = [
            c for c in sheet.cells if c["value"] or c["formula"] or not is_covered(c.data.row, c.data.column)
        ]


def _add_columns(sheet: Sheet, root: Node, styles: Styles) -> None:
    last_used = max((cell.data.column for cell in sheet.cells), default=0)
    reached = 0
    for node in root.find("col"):
        if integer(node["min"]) <= reached:
            sheet.part.fault("column settings overlap", sheet.name)
            continue
        reached = integer(node["max"])
        index, width = integer(node["style"]), number(node["width"])
        style = styles.cells[index if index < len(styles.cells) else 0]
        fields = {"width": f"{width:.0f}" if width and node.flag("customWidth") else "", **outline_fields(node)}
        fields |= style.fields
        if any(fields.values()):
            for first, last in _each_column(integer(node["min"]), reached, last_used):
                sheet.add("column", f"{formulas.column_letters(first)}:{formulas.column_letters(last)}", fields, node)


def _each_column(first: int, last: int, last_used: int) -> Iterator[tuple[int, int]]:
    """A long run of unused columns, which may reach the sheet's edge, stays one record."""
    end = last if last - first < 50 else min(last, last_used, first + 16_384)
    yield from ((column, column) for column in range(first, end + 1))
    if end < last:
        yield max(first, end + 1), last
