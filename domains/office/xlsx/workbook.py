"""A whole workbook: its sheets, names and settings."""

import re

from docrelay.scoring import Document
from domains.office._ooxml.describing import meaning, settings
from domains.office._ooxml.markup import Node, integer
from domains.office._ooxml.package import Part
from domains.office._ooxml.reading import add_theme
from domains.office.xlsx import formulas
from domains.office.xlsx.attachments import add_attachments
from domains.office.xlsx.cells import CellReader, Sheet, Text, read_text
from domains.office.xlsx.sheets import add_ranges, sheet_fields
from domains.office.xlsx.styles import Styles

STORED_RESULTS = "stored results"
_SHEET_NAME = re.compile(r"[^\[\]:*?/\\]{1,31}")
_ORDER = (
    "fileVersion fileSharing workbookPr workbookProtection bookViews sheets functionGroups externalReferences "
    "definedNames calcPr oleSize customWorkbookViews pivotCaches"
)


def sheets_of(document: Document) -> list[Sheet]:
    sheets: list[Sheet] = document.extra.setdefault("sheets", [])
    return sheets


def read_workbook(main: Part, name_file: bool) -> None:
    """With `name_file`, addresses start with the file's name, as in `[costs.xlsx]Budget!C14`."""
    document = main.package.document
    styles = Styles(main)
    strings: list[Text] = []
    main.related("sharedstrings").parse("si", lambda item: strings.append(read_text(item, styles)))
    dates_from_1904 = main.root.child("workbookPr").flag("date1904")
    people = {person["id"]: person["displayName"] for person in main.related("person").root.children}
    main.check_order(main.root, _ORDER)
    sheets = _open_sheets(main, f"[{document.file}]" if name_file else "")
    for sheet in sheets:
        root = sheet.part.parse("row", CellReader(sheet, styles, strings, dates_from_1904).read_row)
        sheet.record.fields |= sheet_fields(sheet, root)
        add_ranges(sheet, root, styles)
        add_attachments(sheet, root, styles, people)
        document.lists.setdefault("cell", []).extend(sheet.cells)
    sheets_of(document).extend(sheets)
    _add_names(main, sheets)
    _add_settings(main, styles, dates_from_1904)
    _check_calculation_chain(main, sheets)
    add_theme(main.related("theme"))
    if any(cell.data.result for sheet in sheets for cell in sheet.cells):
        main.add(STORED_RESULTS, "of formulas", {})
    main.related("sheetmetadata")  # What it says shows in the `array` field of cells.
    for cache in main.root.child("pivotCaches").children:
        main.target(cache["r:id"])  # Each pivot table reads its own.


def _open_sheets(main: Part, file_prefix: str) -> list[Sheet]:
    sheets = []
    names = set()
    nodes = main.root.child("sheets").children
    for node in nodes:
        name = node["name"]
        if name.lower() in names or not _SHEET_NAME.fullmatch(name):
            main.fault("a sheet's name is repeated, too long or has a forbidden character", name)
        names.add(name.lower())
        fields = {"name": name, "visibility": "" if node["state"] == "visible" else node["state"]}
        record = main.add("sheet", file_prefix + name, fields, node, file_prefix + name)
        sheets.append(Sheet(name, file_prefix + formulas.sheet_prefix(name), main.open(node["r:id"]), record))
    if all(sheet.record["visibility"] for sheet in sheets):
        main.fault("no sheet is visible")
    if len({node["sheetId"] for node in nodes}) < len(nodes):
        main.fault("two sheets have the same id")
    return sheets


def _add_names(main: Part, sheets: list[Sheet]) -> None:
    for node in main.root.child("definedNames").children:
        name = node["name"].removeprefix("_xlnm.")
        if name == "_FilterDatabase" or name.startswith("_xlfn."):  # Excel makes these for itself.
            continue
        fields = {"formula": f"={formulas.tidy(node.text)}", "hidden": "yes" if node.flag("hidden") else ""}
        record = main.add("name", name, fields | {"note": node["comment"]}, node)
        if integer(node["localSheetId"], len(sheets)) < len(sheets):
            sheet = sheets[integer(node["localSheetId"])]
            record.key = sheet.prefix + name
            sheet.others.append(("name", record))
        elif node["localSheetId"]:
            main.fault("a name belongs to a sheet that is not there", name)


def _add_settings(main: Part, styles: Styles, dates_from_1904: bool) -> None:
    calculation = main.root.child("calcPr")
    values = {
        "date system": "1904" if dates_from_1904 else "",
        "default font": ", ".join(styles.default_font),
        "protection": settings(main.root.child("workbookProtection"), main),
        "calculation": "manual" if calculation["calcMode"] == "manual" else "",
        "iteration": "on" if calculation.flag("iterate") else "",
    }
    for name, value in values.items():
        if value:
            main.add("setting", name, {"value": value})
    for count, reference in enumerate(main.root.child("externalReferences").children, 1):
        link = main.target(reference["r:id"])
        targets = " ".join(meaning(link, child["r:id"]) for child in link.root.children)
        link.add("part", f"external link [{count}]", {"content": targets}, link.root)


def _check_calculation_chain(main: Part, sheets: list[Sheet]) -> None:
    ids = [node["sheetId"] for node in main.root.child("sheets").children]
    by_id = dict(zip(ids, sheets, strict=True))
    calculated = {
        sheet_id: {(cell.data.row, cell.data.column) for cell in sheet.cells if cell["formula"]}
        for sheet_id, sheet in by_id.items()
    }
    # The other cells of an array are on the chain too.
    with_arrays = {sheet_id for sheet_id, sheet in by_id.items() if any(cell["array"] for cell in sheet.cells)}
    stale: list[str] = []
    sheet_id = ""

    def check(entry: Node) -> None:
        nonlocal sheet_id
        sheet_id = entry["i"] or sheet_id
        if sheet_id not in with_arrays and formulas.position(entry["r"]) not in calculated.get(sheet_id, ()):
            stale.append(by_id[sheet_id].prefix + entry["r"] if sheet_id in by_id else "")

    for relationship in main.relationships.values():
        if relationship.kind == "calcchain":
            main.package.parse(relationship.target, "c", check)
    if stale:
        main.fault("the calculation chain lists a cell with no formula", stale[0])
