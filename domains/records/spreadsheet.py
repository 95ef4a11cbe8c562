"""Tables in CSV."""

import re
from collections import Counter, defaultdict

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    distinct,
    divide,
    jaccard,
    mean,
    number,
    plain_number,
    proportion,
    ratio,
)
from domains.readers.table import Row, read_table, renamed_columns

Cells = tuple[str, frozenset[tuple[str, str]]]  # The column names, and the cells that hold anything.
_FILE = "File"  # No column has this name, since theirs are in lower case.
_CODE = re.compile(r"0\d")  # A leading zero makes a code, not a number.


def parse(files: Files, document: Document) -> None:
    document.extra["files"] = list(files)
    for name, text in document.each_file(files):
        if rows := read_table(text, document):
            _add_table(document, rows[0], rows[1:], name if len(files) > 1 else "")


def _add_table(document: Document, header: Row, rows: list[Row], file: str) -> None:
    document.extra.setdefault("header", [name.lower() for name in header.cells if name])
    for name in filter(None, header.cells):
        document.add("column", name, line=header.line)
    names = _field_names(header.cells, max((len(row.cells) for row in rows), default=0))
    grouping = [name.strip() for name in str(document.metadata.get("group_key") or "").split(",") if name.strip()]
    groups = document.extra.setdefault("groups", defaultdict(set))
    columns = "\n".join(sorted(set(header.cells) - {""}))
    for line, cells in rows:
        fields = {name: _value(cell) for name, cell in zip(names, cells, strict=False)} | {_FILE: file}
        named = {name: _rounded(cell) for name, cell in zip(header.cells, cells, strict=False) if name and cell}
        identity = columns, frozenset(named.items())
        label = ", ".join(filter(None, cells[:2]))
        document.add("grouped row" if grouping else "row", "", fields, line, data=identity, label=label)
        if any(group := tuple(named.get(name, "") for name in grouping)):
            if group not in groups:
                document.add("group", ", ".join(group), line=line)
            groups[group].add(identity)


def _field_names(header: list[str], width: int) -> list[str]:
    """A name of its own for every cell, even under a blank, repeated or missing heading."""
    seen: Counter[str] = Counter()
    names = []
    for heading in header + [""] * (width - len(header)):
        name = heading.lower() or "unnamed column"
        names.append(distinct(name, seen))
    return names


def _value(cell: str) -> str:
    return cell if _CODE.match(cell) else plain_number(cell)


def _rounded(cell: str) -> str:
    return cell if (value := number(cell)) is None else f"{value:.10g}"


def _rows(document: Document) -> list[Cells]:
    return document.data("row") or document.data("grouped row")


def reconcile(seed: Document, candidate: Document) -> None:
    """A renamed column is one fault, not one in every row; so is a file too many or too few."""
    rows = candidate["row"] + candidate["grouped row"]
    for row in rows:
        if len(seed.extra["files"]) == 1:
            row.fields.pop(_FILE, None)
        else:
            row.fields.setdefault(_FILE, candidate.extra["files"][0])
    if renamed := renamed_columns(seed.extra.get("header", []), candidate.extra.get("header", [])):
        for row in rows:
            row.fields = {renamed.get(name, name): value for name, value in row.fields.items()}


def _order(seed: Document, candidate: Document) -> float:
    ours, theirs = seed.extra.get("groups"), candidate.extra.get("groups")
    if not ours or not theirs:
        return ratio(_rows(seed), _rows(candidate))
    kept = mean(jaccard(rows, theirs.get(group, ())) for group, rows in ours.items())
    return 0.4 * ratio(list(ours), list(theirs)) + 0.6 * kept


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = _rows(seed), _rows(candidate)
    names, other_names = seed.extra.get("header", []), candidate.extra.get("header", [])
    header = 0.9 if names != other_names and set(names) == set(other_names) else jaccard(names, other_names)
    preservation, order, count = jaccard(ours, theirs), _order(seed, candidate), proportion(len(ours), len(theirs))
    present = divide(min(len(ours), len(theirs)), len(ours))
    return {
        "score": (0.60 * preservation + 0.25 * present**2 * order + 0.15 * count) * (0.85 + 0.15 * header),
        "row_preservation_score": preservation,
        "order_score": order,
        "count_score": count,
        "header_score": header,
    }


DOMAIN = Domain(
    title="CSV tables",
    about="One header row and rows of cells, separated by commas, semicolons, tabs or bars.",
    reads=("*",),
    typical=("*.csv", "*.tsv"),
    lists={
        "column": "its name",
        "row": "every cell, numbers by value; a code keeps its leading zeros",
        "grouped row": "a row whose place is free, because the environment names a `group_key`",
        "group": "a value of the `group_key`, where it first appears",
    },
    ordered=("column", "row", "group"),
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("row", "grouped row"),
    settings=("group_key",),
    scored_by="(0.60 whole rows kept + 0.25 order x share present² + 0.15 row count) x (0.85 + 0.15 header).",
    departures=(
        "A byte-order mark, another separator or decimal commas change nothing.",
        "A title above the header is not the header, and a stray quote costs only its row.",
        "Every file gets the clean-up of numbers and spaces, whatever its name.",
    ),
)
