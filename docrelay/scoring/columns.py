"""Lists whose fields are columns. A lost, new or renamed column is one entry, though it harms each row."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from docrelay.scoring.pairing import Places
from docrelay.scoring.records import Record
from docrelay.scoring.tracing import Trace, pair, trace

COLUMN = "column"


class Column(NamedTuple):
    """`before` and `after` are its names; the side that lacks it has none. `rows` are those that have a cell in it."""

    before: str
    after: str
    rows: list[Record]


@dataclass(frozen=True)
class TableTrace(Trace):
    """`listed` is the damage that remains between `seed_rows` and `candidate_rows`, which have the same columns.

    `columns` are those that need an entry, because no record of their own has one.
    """

    listed: Trace
    seed_rows: list[Record]
    candidate_rows: list[Record]
    columns: list[Column]


def trace_table(seed: Sequence[Record], candidate: Sequence[Record], ordered: bool, headings: set[str]) -> Trace:
    """`headings` name, in lower case, the columns whose own record is lost or invented."""
    ours, theirs = _by_file(seed), _by_file(candidate)
    tables = [(ours[file], theirs[file]) for file in ours if file in theirs] or [(list(seed), list(candidate))]
    columns = [column for a, b in tables if a and b for column in _changed_columns(a, b, headings)]
    if not columns:
        return trace(seed, candidate, ordered)
    seed_rows, candidate_rows = _without(columns, seed), _without(columns, candidate)
    same, listed = pair(seed_rows, candidate_rows, ordered)
    harmed: Places = [(a, b) for a, b in same if seed_rows[a] is not seed[a] or candidate_rows[b] is not candidate[b]]
    paired = {seed[a] for a, _ in same + listed.changed} | {candidate[b] for _, b in same + listed.changed}
    unlisted = [
        column
        for column in columns
        if not paired.isdisjoint(column.rows) and headings.isdisjoint({column.before.lower(), column.after.lower()})
    ]
    changed = sorted(listed.changed + harmed)
    return TableTrace(changed, listed.moved, listed.lost, listed.invented, listed, seed_rows, candidate_rows, unlisted)


def _by_file(rows: Sequence[Record]) -> dict[str | None, list[Record]]:
    files = defaultdict(list)
    for row in rows:
        files[row.file].append(row)
    return files


def _changed_columns(seed: list[Record], candidate: list[Record], headings: set[str]) -> Iterator[Column]:
    gone, new = _only_in(seed, candidate, headings), _only_in(candidate, seed, headings)
    if not {name for row in seed for name in row.fields} - gone.keys():
        return  # It is another table altogether.
    for name, rows in gone.items():
        values = Counter(row[name] for row in rows)
        for other in list(new)[:50]:  # A header that is all new would take quadratic time.
            if 2 * (values & Counter(row[other] for row in new[other])).total() > len(rows):
                yield Column(name, other, rows + new.pop(other))
                break
        else:
            yield Column(name, "", rows)
    for name, rows in new.items():
        yield Column("", name, rows)


def _only_in(rows: list[Record], others: list[Record], headings: set[str]) -> dict[str, list[Record]]:
    """The rows that fill each column which the others lack. A field that few rows have is no column."""
    shared = {name for row in others for name in row.fields}
    filled = defaultdict(list)
    for row in rows:
        for name in row.fields:
            if name not in shared:
                filled[name].append(row)
    enough = max(3, len(rows) / 2)
    return {name: some for name, some in filled.items() if len(some) >= enough or name.lower() in headings}


def _without(columns: list[Column], rows: Sequence[Record]) -> list[Record]:
    """A row that is affected is copied: a renamed column gets its old name, and any other is left out."""
    copies: dict[Record, Record] = {}
    for column in columns:
        for row in column.rows:
            if row not in copies:
                copies[row] = replace(row, fields=dict(row.fields))
            fields = copies[row].fields
            if not (column.before and column.after):
                del fields[column.before or column.after]
            elif column.after in fields:
                fields[column.before] = fields.pop(column.after)
    return [copies.get(row, row) for row in rows]
