"""MySQL table definitions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    by_key,
    divide,
    jaccard,
    plain_number,
    weighted,
)
from domains.code.dbschema.mysql import Column, Key, Script, Table
from domains.readers.parts import Part, add_part, follow_owners
from domains.readers.precedence import EVERYTHING, keep_precedence

_TYPE_CLASSES = {
    "integer": re.compile(r"(?:tiny|small|medium|big)?int\b"),
    "text": re.compile(r"(?:(?:var)?char|(?:tiny|medium|long)?text|enum|set|json)\b"),
    "real": re.compile(r"(?:float|double|real)\b(?!\()"),
    "blob": re.compile(r"(?:(?:tiny|medium|long)?blob|binary)\b"),
    "timestamp": re.compile(r"timestamp\b"),
    "datetime": re.compile(r"datetime\b"),
}
_SETTING = re.compile(r"(?:/\*!\d* ?)?(?:set|use|begin|start|commit|rollback|unlock|(?:create|drop) database)\b")
_ROWS = ("row", "numbered row")
_COSTS = (0.20, 0.15, 0.06, 0.02)
_KEY_NAMES = {"primary": "primary key", "unique": "unique key", "foreign": "foreign key"}


class Traits(NamedTuple):
    type: str
    primary: bool
    required: bool
    has_default: bool


class Shape(NamedTuple):
    """A table as SQLite's catalogue shows it."""

    name: str
    columns: dict[str, Traits]
    indexes: set[frozenset[str]]
    primary: frozenset[str]


def parse(files: Files, document: Document) -> None:
    script = Script(document)
    for _, text in document.each_file(files):
        script.read(text)
    document.extra["tables"] = list(script.standing.values())
    for name, (words, line, file) in script.drops.items():
        document.add("statement", "", {"text": f"{words} {name}"}, line, file=file)
    for table in script.tables:
        document.add("table", table.name, table.options, table.line, file=table.file)
        for column in table.columns:
            add_part(document, "column", Part(table.name, column.name), column.fields, column.line, file=column.file)
        for key in table.keys:
            fields = {"kind": _KEY_NAMES.get(key.kind, key.kind), "on": key.definition}
            add_part(document, "key", Part(table.name, _key_name(key)), fields, key.line, file=key.file)


def reconcile(seed: Document, candidate: Document) -> None:
    follow_owners(seed, candidate)
    _follow_types(seed, candidate)
    keep_precedence(seed, candidate, _effects, _affected)


def _follow_types(seed: Document, candidate: Document) -> None:
    """A changed table is no fault in a row or a default that is written as before."""
    kinds = {row.key: kind for kind in _ROWS for row in seed[kind]}
    values = {(row.key, row.data): row.fields for kind in _ROWS for row in seed[kind]}
    rows = [(kind, row) for kind in _ROWS for row in candidate.lists.pop(kind, [])]
    for kind, row in rows:
        row.fields = values.get((row.key, row.data), row.fields)
        candidate.lists.setdefault(kinds.get(row.key, kind), []).append(row)
    for ours, theirs in by_key(seed["column"], candidate["column"], lambda column: column.key):
        is_same = ours["default"] and plain_number(ours["default"]) == plain_number(theirs["default"])
        if is_same and ours["type"] != theirs["type"]:
            theirs.fields = theirs.fields | {"default": ours["default"]}


def _effects(document: Document) -> Iterator[tuple[Record, str]]:
    """A script runs from the top: a statement acts on the tables that it names, and a setting on all that follows."""
    for statement in document["statement"]:
        text = statement["text"].lower()
        for name in [EVERYTHING] if _SETTING.match(text) else set(re.findall(r"\w+", text)):
            yield statement, name
    for table in document["table"]:
        yield table, f"rows of {table.key.lower()}"


def _affected(document: Document) -> Iterator[tuple[Record, str]]:
    for record in document["table"] + document["row"] + document["numbered row"]:
        name = record.key.partition("(")[0].strip().lower()
        yield from ((record, used) for used in (EVERYTHING, name, f"rows of {name}"))


def _key_name(key: Key) -> str:
    """MySQL calls every primary key PRIMARY, and an unnamed index after its first column."""
    if key.kind == "primary":
        return "PRIMARY"
    return key.name if key.name or key.kind == "check" else key.columns[0]


def _traits(column: Column, primary: frozenset[str]) -> Traits:
    written = column.fields.get("type", "").removesuffix(" unsigned")
    kind = next((name for name, pattern in _TYPE_CLASSES.items() if pattern.match(written)), written)
    return Traits(kind, column.name.lower() in primary, "not null" in column.fields, column.has_default)


def _shape(table: Table) -> Shape:
    primary = frozenset(name for key in table.keys if key.kind == "primary" for name in key.columns)
    columns = {column.name.lower(): _traits(column, primary) for column in table.columns}
    indexes = {frozenset(key.columns) for key in table.keys if key.kind == "unique" or key.separate}
    if primary and [traits.type for traits in columns.values() if traits.primary] != ["integer"]:
        indexes.add(primary)
    return Shape(table.name.lower(), columns, indexes, primary)


def _shapes(document: Document) -> list[Shape]:
    return list(map(_shape, document.extra["tables"]))


def _columns(a: Shape, b: Shape) -> float:
    columns = by_key(a.columns.items(), b.columns.items(), lambda column: column[0])
    costs = (
        cost for (_, x), (_, y) in columns for cost, ours, theirs in zip(_COSTS, x, y, strict=True) if ours != theirs
    )
    return divide(len(columns) - sum(costs), len(a.columns) + 0.3 * len(columns.invented))


def formula(seed: Document, candidate: Document) -> Components:
    tables = by_key(seed.view(_shapes), _shapes(candidate), lambda table: table.name)
    return weighted(
        table_presence_score=(0.25, tables.jaccard),
        column_score=(0.40, tables.mean(_columns)),
        index_score=(0.20, tables.mean(lambda a, b: jaccard(a.indexes, b.indexes))),
        pk_score=(0.15, tables.mean(lambda a, b: a.primary == b.primary)),
    )


DOMAIN = Domain(
    title="MySQL schema",
    about="Table definitions in MySQL's dialect of SQL: columns, keys, constraints and options.",
    reads=("*.sql",),
    typical=("*.sql",),
    lists={
        "table": "its name and options, and whether it is dropped first",
        "column": "its table, place, exact type, default, collation, comment and other clauses",
        "key": "an index, foreign key or check, whether it is written in its table or added afterwards",
        "row": "the table and values of an inserted row",
        "numbered row": "likewise, where `AUTO_INCREMENT` numbers it by its place",
        "statement": "the text of any other statement, letter case outside strings aside, and its place among the "
        "tables and rows that it acts on",
    },
    ordered=("column", "numbered row", "statement"),
    strict_spaces=True,
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("table",),
    scored_by="0.25 tables kept + 0.40 columns + 0.20 unique and stand-alone indexes + 0.15 primary keys.",
    departures=(
        "The script is read, not run in SQLite, so a slip or a clause that SQLite lacks does not lose a table.",
        "`UNIQUE INDEX` counts like its synonym `UNIQUE KEY`.",
        "`ALTER TABLE` takes effect when it only adds keys or last columns. Any other is compared as text.",
    ),
)
