"""Excel workbooks."""

from docrelay.scoring import BinaryFiles, Document, Domain
from domains.office._ooxml.reading import SHARED_LISTS, read_packages
from domains.office.xlsx.reconciling import reconcile
from domains.office.xlsx.workbook import read_workbook


def parse(files: BinaryFiles, document: Document) -> None:
    read_packages(files, document, "workbook", lambda main: read_workbook(main, name_file=len(files) > 1))


DOMAIN = Domain(
    title="Excel workbooks",
    about="Cells and formulas, with their formats, names, rules, comments, charts and macros.",
    reads=("*.xlsx", "*.xlsm", "*.xltx"),
    typical=("*.xlsx", "*.xlsm", "*.xltx"),
    binary=True,
    lists={
        "sheet": "its name, visibility, frozen panes, protection and print set-up",
        "cell": "its value or formula, number format, formatting and rich text",
        "row": "a height that was set, and whether it is hidden or grouped",
        "column": "its width and format, and whether it is hidden or grouped",
        "gap": "blank rows or columns that were added or taken out",
        "name": "a defined name's formula",
        "merge": "its range",
        "link": "its cell and target",
        "comment": "its cell, text and author",
        "validation": "its range, rule and messages",
        "conditional format": "its range, rule and formatting",
        "filter": "its range and criteria",
        "table": "its range, columns and style",
        "pivot table": "its range, source and fields",
        "sparkline": "its cell and data",
        "shape": "a text box or drawing: its text, cell and formatting",
        "setting": "the date system, the default font and protection",
        "stored results": "whether formulas still have their last results, which readers that do not calculate need",
        **SHARED_LISTS,
    },
    ordered=("sheet", "cell"),
    keyed=("cell", "row", "column"),
    drawing="domains.pictures.xlsx:draw",
    parse=parse,
    reconcile=reconcile,
    scored_by="Fidelity: the share of records that are intact. There is no published evaluator.",
)
