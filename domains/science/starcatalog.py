"""IVOA VOTable catalogues."""

from collections import Counter, defaultdict
from math import sqrt

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    banded,
    by_key,
    by_position,
    distinct,
    mean,
    number,
    ratio,
)
from domains.readers.renames import Members, renames
from domains.readers.xml import HEADER, Node, Vocabulary, plain_numbers, read_xml

Row = dict[str, str]
_KINDS = {"VOTABLE": HEADER, "RESOURCE": "resource", "TABLE": "table", "FIELD": "column", "TR": "row"}
_KINDS |= dict.fromkeys(("INFO", "PARAM", "COOSYS", "TIMESYS", "GROUP"), "note")
_PARENT = "(in)"
_SCORED_NUMBERS = {"float", "double", "int", "short", "long"}
_NUMBERS = _SCORED_NUMBERS | {"unsignedByte", "floatComplex", "doubleComplex"}
_BOOLEANS = {"t": "T", "true": "T", "1": "T", "f": "F", "false": "F", "0": "F"}
_VOTABLE = Vocabulary()


def parse(files: Files, document: Document) -> None:
    seen: Counter[str] = Counter()
    for top in read_xml(files, document, "VOTABLE", "TABLE"):
        for root in top.children:
            _add(document, root, "", seen)


def _add(document: Document, node: Node, parent: str, seen: Counter[str]) -> None:
    kind, name = _KINDS.get(node.name, HEADER), node["name"] or node["ID"]
    if kind in ("note", "column", "row"):
        key = name if kind == "column" else f"{node.name} {name}".strip()
        fields = _VOTABLE.fields(node) | {_PARENT: parent}
        if node.name == "PARAM":
            fields["@value"] = _spell(fields.get("@value", ""), node["datatype"])
        document.add(kind, key, fields, node.line, data={} if kind == "row" else node)
        return
    key = distinct(node.name if kind == HEADER else name[:200] or node.name, seen)
    document.add(kind, key, _VOTABLE.fields(node, _KINDS) | {_PARENT: parent}, node.line, data=node)
    children = list(node.find(*_KINDS))
    for child in children:
        if child.name != "TR" or kind != "table":
            _add(document, child, key, seen)
    if kind == "table":
        _add_rows(document, key, *([child for child in children if child.name == name] for name in ("FIELD", "TR")))


def _add_rows(document: Document, table: str, columns: list[Node], rows: list[Node]) -> None:
    seen: Counter[str] = Counter()
    names = [distinct(column["name"] or column["ID"] or "(no name)", seen) for column in columns]
    datatypes = {name: column["datatype"] for name, column in zip(names, columns, strict=True)}
    key_name = names[_key_place(columns)] if names else ""
    for row in rows:
        cells = row.all("TD")
        fields, values = {_PARENT: table} | row.misplaced("TABLEDATA"), {}
        for place, cell in enumerate(cells):
            name = names[place] if place < len(names) else f"(cell {place + 1})"
            values[name] = cell.text
            fields[name] = _spell(values[name], datatypes.get(name, ""))
            if cell.attributes or cell.children:
                fields |= {f"{name} {path}": value for path, value in _VOTABLE.fields(cell).items()}
        fields |= {f"TR {path}": value for path, value in _VOTABLE.fields(row, ("TD",)).items()}
        document.add("row", fields.get(key_name, ""), fields, row.line, data=values)
    if ragged := next((row for row in rows if len(row.all("TD")) != len(columns)), None):
        document.problem(f"a row of {table} does not have one cell for each column", ragged.line)


def _spell(value: str, datatype: str) -> str:
    if datatype == "boolean":
        return _BOOLEANS.get(value.lower(), value)
    if datatype in ("float", "double") and value.lower() == "nan":
        return ""  # Both are null.
    if datatype in _NUMBERS:
        return plain_numbers(value)
    return value


def _key_place(columns: list[Node]) -> int:
    return next((n for n, field in enumerate(columns) if "meta.id" in field["ucd"] and "meta.main" in field["ucd"]), 0)


def _held(document: Document) -> list[Record]:
    return [record for kind in ("resource", "table", "column", "note", "row") for record in document[kind]]


def _members(document: Document) -> Members:
    # A parent counts as its own member, so one that was emptied is not taken for one that was renamed.
    standing = [(record.key, record) for kind in ("resource", "table") for record in document[kind]]
    return standing + [(record[_PARENT], record.key) for record in _held(document)]


def _by_table(records: list[Record]) -> defaultdict[str, list[Record]]:
    tables = defaultdict(list)
    for record in records:
        tables[record[_PARENT]].append(record)
    return tables


def _cells(rows: list[Record], names: set[str]) -> Members:
    return [(name, value) for row in rows for name, value in row.fields.items() if name in names]


def reconcile(seed: Document, candidate: Document) -> None:
    """A renamed table or column is one fault, not one in every row."""
    parents = renames(seed.view(_members), _members(candidate))
    for record in _held(candidate):
        if record[_PARENT] in parents:
            record.fields[_PARENT] = parents[record[_PARENT]]
    columns, other_columns = _by_table(seed["column"]), _by_table(candidate["column"])
    seed_rows = _by_table(seed["row"])
    for table, rows in _by_table(candidate["row"]).items():
        ours, theirs = ({column.key for column in side[table]} for side in (columns, other_columns))
        _follow_datatypes(columns[table], other_columns[table], rows)
        if ours != theirs:
            old_names = renames(_cells(seed_rows[table], ours - theirs), _cells(rows, theirs - ours))
            for column in other_columns[table]:
                column.key = old_names.get(column.key, column.key)
            for row in rows:
                row.fields = {old_names.get(name, name): value for name, value in row.fields.items()}


def _follow_datatypes(seed: list[Record], candidate: list[Record], rows: list[Record]) -> None:
    """A column's changed type is one fault: its cells are read as the seed's are."""
    for ours, theirs in by_key(seed, candidate, lambda column: column.key):
        if ours.data["datatype"] != theirs.data["datatype"]:
            for row in rows:
                value = _spell(row.data.get(ours.key, ""), ours.data["datatype"])
                if row.fields.pop(ours.key, None) == row.key:
                    row.key = value
                if value:
                    row.fields[ours.key] = value


def _cell(ours: str, theirs: str, numeric: bool) -> float:
    if ours == theirs:
        return 1.0
    a, b = number(ours), number(theirs)
    if not numeric or a is None or b is None:
        return ratio(ours, theirs)
    if a == b:
        return 1.0
    return banded((a - b) / a, {0.001: 0.98, 0.01: 0.9, 0.1: 0.7}) if a else 0.0


def _attributes(a: Node, b: Node) -> float:
    return mean(a[name] == b[name] for name in ("datatype", "ucd", "unit", "arraysize") if a[name] or b[name])


def _metadata(seed: Document, candidate: Document) -> float:
    a, b = (next(iter(side.data("resource")), Node("", {})) for side in (seed, candidate))
    described = (a, b), (a.child("TABLE"), b.child("TABLE"))
    texts = [(x.child("DESCRIPTION").text, y.child("DESCRIPTION").text) for x, y in described]
    parts = [ratio(*pair) for pair in texts if any(pair)]
    ours, theirs = a.child("COOSYS"), b.child("COOSYS")
    if ours or theirs:
        parts.append(mean(ours[name] == theirs[name] for name in ("system", "epoch", "ID")) if ours and theirs else 0)
    return mean(parts)


def formula(seed: Document, candidate: Document) -> Components:
    fields: list[Node] = seed.data("column")
    key = fields[_key_place(fields)]["name"] if fields else ""
    numeric = {field["name"] for field in fields if field["datatype"] in _SCORED_NUMBERS}
    sides: list[list[Row]] = [[row for row in side.data("row") if row.get(key)] for side in (seed, candidate)]
    rows = by_key(sides[0], sides[1], lambda row: row[key])
    if not any(sides):
        rows = by_position(seed.data("row"), candidate.data("row"))
    accuracy = rows.mean(
        lambda a, b: mean(_cell(a.get(name, ""), b.get(name, ""), name in numeric) for name in a | b if name != key)
    )
    shared = {a.get(key) for a, _ in rows}
    order = ratio(*([row[key] for row in side if row[key] in shared] for side in sides))
    columns = by_key(fields, candidate.data("column"), lambda field: field["name"])
    attributes, metadata = columns.mean(_attributes), _metadata(seed, candidate)
    content = 0.70 * accuracy + 0.20 * attributes + 0.10 * columns.jaccard
    return {
        "score": rows.jaccard**1.2 * content * sqrt((metadata + order) / 2),
        "row_coverage": rows.jaccard,
        "row_accuracy": accuracy,
        "field_coverage": columns.jaccard,
        "field_attr_accuracy": attributes,
        "row_order": order,
        "metadata_score": metadata,
    }


DOMAIN = Domain(
    title="VOTable catalogue",
    about="Astronomical tables: columns with types, units and descriptors, then rows of cells in the same order.",
    reads=("*.xml", "*.vot"),
    typical=("*.vot",),
    lists={
        "row": "its table and each cell by column name; numbers and booleans by value",
        "column": "its table, attributes, description and values",
        "table": "its attributes and description, and a binary stream as text",
        "resource": "its attributes, description and links",
        "note": "an INFO, PARAM, GROUP, or coordinate or time system, with what it belongs to",
        HEADER: "the file's version and description, or a namespace in use",
    },
    ordered=("row", "column"),
    tables=("row",),
    drawing="domains.pictures.starcatalog:draw",
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("row",),
    scored_by="Rows kept^1.2 x (0.7 cells + 0.2 column attributes + 0.1 columns kept) x √(mean of metadata and order).",
    departures=(
        "Every file and any namespace is read; the published reader takes the first file and four namespaces.",
        "An XML slip costs what it spoiled, not the whole file.",
        "Rows with no key on either side pair by position.",
    ),
)
