"""A business application's tables, as SQLite DDL."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from statistics import mode

from docrelay.relay.generate.generator import Edit, Generator
from docrelay.relay.generate.paperwork import paperwork
from docrelay.relay.generate.words import listed

# No word begins another, so that alphabetical order does not depend on how an underscore is ranked.
_MODULES = listed("billing, crm, fleet, hr, shop, stock")
_THINGS = listed("asset, batch, claim, contract, delivery, invoice, member, permit, quote, refund, route, shift, visit")
_ASPECTS = listed("approvals, drafts, events, files, history, items, notes, rates")
_COLUMNS = (
    ("title", "VARCHAR", "NOT NULL"),
    ("code", "VARCHAR", "NOT NULL UNIQUE"),
    ("status", "VARCHAR", "DEFAULT '[new|open|draft]'"),
    ("email", "VARCHAR", ""),
    ("details", "TEXT", ""),
    ("quantity", "INTEGER", "NOT NULL DEFAULT [0|1]"),
    ("amount", "NUMERIC([10|12], 2)", "[NOT NULL|]"),
    ("due_on", "DATE", "[NOT NULL|]"),
    ("is_active", "BOOLEAN", "DEFAULT [0|1]"),
)
_COMMENTS = (
    "[Filled|Emptied|Rebuilt] by the {weekday} [import|batch job]; do not [edit by hand|add triggers].",
    "[Added|Last changed] by {person} for the {town} [pilot|contract|audit].",
    "Rows are kept for {few} [months|years], [by law|in theory|unless disputed].",
)


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    length: int
    clauses: str

    def __str__(self) -> str:
        kind = f"{self.type}({self.length})" if self.length else self.type
        return f"{self.name} {kind} {self.clauses}".rstrip()


@dataclass(frozen=True)
class Table:
    name: str
    comment: str
    columns: tuple[Column, ...]


class Schema(Generator[Table]):
    characters_a_token = 4.16
    noun = "tables"
    order = "alphabetically by name, each with the comment above it"
    separator = "\n"

    def begin(self) -> None:
        draw = self.draw
        self.title = draw.text("The database of {firm}")
        self.file = draw.text("[schema|tables|database].sql")
        self.modules = draw.some(_MODULES, 4, 6)
        self.unwritten = draw.shuffled(product(self.modules, _THINGS, _ASPECTS))

    def invent(self) -> Table:
        draw = self.draw
        columns = [Column("id", "INTEGER", 0, "PRIMARY KEY")]
        if len(self.records) == 1 or (self.records and draw.chance(0.5)):
            parent = draw.favour_first(self.records).name
            clauses = draw.text("[NOT NULL |]REFERENCES {parent} (id)[| ON DELETE CASCADE]", parent=parent)
            columns.append(Column(f"{parent.split('_')[1]}_id", "INTEGER", 0, clauses))
        for name, kind, clauses in draw.some(_COLUMNS, 2, 6):
            length = draw.pick([8, 16, 20, 40, 64, 80, 120, 255]) if kind == "VARCHAR" else 0
            columns.append(Column(name, draw.text(kind), length, draw.text(clauses)))
        return Table("_".join(self.unwritten.pop()), draw.remark(_COMMENTS, 0.5), tuple(columns))

    def arrange(self) -> None:
        self.records.sort(key=lambda table: table.name)

    def spell(self, record: Table) -> str:
        comment = f"-- {record.comment}\n" if record.comment else ""
        columns = ",\n".join(f"    {column}" for column in record.columns)
        return f"{comment}CREATE TABLE {record.name} (\n{columns}\n);\n"

    def distractors(self) -> dict[str, str]:
        return paperwork(self.draw, self.title, self.modules, _COMMENTS)

    def edits(self) -> Iterator[Edit | None]:
        yield self.split(
            "module",
            lambda table: table.name.partition("_")[0],
            "module (the part of a table's name before the first underscore; a comment goes with the table below it)",
        )
        yield self.sort(
            "width",
            lambda table: -len(table.columns),
            "by their number of columns, most first, each with the comment above it",
        )
        old = mode(table.name.partition("_")[0] for table in self.records)
        new = self.draw.text("[core|ops|legacy|shared]")
        yield self.rename("prefix", f"{old}_", f"{new}_", "the table prefix", "in table names and in REFERENCES")
        factor = self.draw.between(2, 4)
        yield self.edit(
            "longer_strings",
            ["numerical_reasoning"],
            self._with_columns(lambda column: replace(column, length=factor * column.length)),
            "[The new server counts bytes, not characters|Users keep running out of room]. [Multiply|Scale] the length "
            "of every VARCHAR in {file} by {factor}.",
            "[The new server counts characters, not bytes|The columns are far too wide]. Divide the length of [every|"
            "each] VARCHAR in {file} by {factor}.",
            factor=factor,
        )
        audit = Column("updated_at", "TIMESTAMP", 0, "NOT NULL DEFAULT CURRENT_TIMESTAMP")
        yield self.edit(
            "audit_column",
            ["context_expansion"],
            [replace(table, columns=(*table.columns, audit)) for table in self.records],
            "[The auditors|Our sync jobs] need to know when a row changed. Add `{column}` as the last column of every "
            "CREATE TABLE in {file}.",
            "Changes are [now logged elsewhere|no longer tracked]. [Remove|Take out] the updated_at column from every "
            "CREATE TABLE in {file}.",
            column=audit,
        )
        yield self.move_out(
            [replace(table, comment="") for table in self.records],
            ["table", "comment"],
            [(table.name, table.comment) for table in self.records if table.comment],
            "the `--` comments",
            "one `-- ` line directly above that table's CREATE TABLE",
        )

    def _with_columns(self, change: Callable[[Column], Column]) -> list[Table]:
        return [replace(table, columns=tuple(map(change, table.columns))) for table in self.records]


GENERATOR = Schema
