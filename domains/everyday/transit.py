"""GTFS timetables."""

import re
from collections.abc import Callable
from functools import lru_cache
from posixpath import basename
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    divide,
    jaccard,
    mean,
    number,
    plain_number,
    proportion,
    ratio,
    weighted,
)
from domains.readers.renames import seed_keys
from domains.readers.table import Row, read_table, renamed_columns

# For each file: what a row is, and its key columns.
_TABLES = {
    "agency": ("agency", "agency_id"),
    "routes": ("route", "route_id"),
    "stops": ("stop", "stop_id"),
    "trips": ("trip", "trip_id"),
    "stop_times": ("stop time", "trip_id", "stop_sequence"),
    "calendar": ("service", "service_id"),
    "calendar_dates": ("service date", "service_id", "date"),
    "fare_attributes": ("fare", "fare_id"),
    "fare_rules": ("fare rule", "fare_id", "route_id", "origin_id", "destination_id"),
    "frequencies": ("frequency", "trip_id", "start_time"),
    "shapes": ("shape point", "shape_id", "shape_pt_sequence"),
    "directions": ("direction", "route_id", "direction_id"),
}
_KINDS = (*(kind for kind, *_ in _TABLES.values()), "row")
# A sequence number is a position, so damage names these rows by what they hold.
_NAMED_BY = {"stop_times": ("trip_id", "stop_id"), "shapes": ("shape_id", "shape_pt_lat", "shape_pt_lon")}
_LINKS = (
    ("routes", "agency", "agency_id"),
    ("trips", "routes", "route_id"),
    ("fare_rules", "routes", "route_id"),
    ("directions", "routes", "route_id"),
    ("trips", "calendar", "service_id"),
    ("stop_times", "trips", "trip_id"),
    ("stop_times", "stops", "stop_id"),
)
_NUMERIC = re.compile(r".*_(?:lat|lon|sequence|traveled|secs|duration)|price|amount|min_transfer_time")

# What GTFS takes an empty cell to mean.
_DEFAULTS = dict.fromkeys(("pickup_type", "drop_off_type", "location_type", "exact_times", "transfer_type"), "0")
_DEFAULTS |= dict.fromkeys(("wheelchair_boarding", "wheelchair_accessible", "bikes_allowed"), "0")
_DEFAULTS |= {"route_color": "FFFFFF", "route_text_color": "000000"}
Cells = dict[str, str]


class Table(NamedTuple):
    columns: list[str]
    rows: list[Cells]
    file: str | None = None
    line: int | None = None  # Of its header.


def parse(files: Files, document: Document) -> None:
    for file, text in document.each_file(files):
        name = basename(file).lower().removesuffix(".txt")
        kind, *keys = _TABLES.get(name, ("row",))
        rows = read_table(text, document)
        start = next((n for n, row in enumerate(rows) if set(keys) & {cell.lower() for cell in row.cells}), 0)
        for row in rows[:start]:
            document.unread(", ".join(row.cells), row.line)
        header, *body = rows[start:] or [Row(1, [])]
        columns = [cell.lower() for cell in header.cells]
        table = document.extra.setdefault(name, Table(columns, [], document.file, header.line))
        if not body and columns:
            document.add("empty table", name, {"columns": ", ".join(sorted(columns))}, header.line)
        if long := next((row for row in body if len(row.cells) > len(columns)), None):
            document.problem(f"{name} has rows longer than its header", long.line)
        for row in body:
            cells = _cells(columns, row.cells)
            table.rows.append({column: value.lower() for column, value in cells.items()})
            document.add(kind, _key(name, cells), _stated(cells), row.line, data=name)


def _cells(columns: list[str], values: list[str]) -> Cells:
    cells: Cells = {}
    for n, value in enumerate(values):
        if value:
            column = columns[n] if n < len(columns) else ""
            cells[column if column and column not in cells else f"column {n + 1}"] = _spelling(column)(value)
    return cells


def _stated(cells: Cells) -> Cells:
    return {column: value for column, value in cells.items() if _DEFAULTS.get(column) != value}


@lru_cache(maxsize=1024)
def _spelling(column: str) -> Callable[[str], str]:
    if _NUMERIC.fullmatch(column):
        return plain_number
    if column.endswith(("_time", "_window")):
        return lambda time: time.zfill(8) if time[1:2] == ":" and len(time) == 7 else time
    return str.upper if column.endswith("_color") else str


def _key(name: str, cells: Cells) -> str:
    if name not in _TABLES:
        return f"{name} {cells[min(cells)]}" if cells else name
    return " ".join(cells[column] for column in _NAMED_BY.get(name, _TABLES[name][1:]) if column in cells)


def reconcile(seed: Document, candidate: Document) -> None:
    """A renamed column is one fault. So is an id that is changed throughout the feed, in the row that defines it."""
    rows = [record for kind in _KINDS for record in candidate[kind]]
    renamed = {name: renamed_columns(_table(seed, name).columns, t.columns) for name, t in candidate.extra.items()}
    for name, columns in renamed.items():
        table = candidate.extra[name]
        for new, old in columns.items():
            candidate.problem(f"column {old} of {name} is headed {new or 'by nothing'}", table.line, file=table.file)
    for row in rows:
        if columns := renamed[row.data]:
            cells = {columns.get(column, column): value for column, value in row.fields.items()}
            row.fields = _stated({column: _spelling(column)(value) for column, value in cells.items()})
            row.key = _key(row.data, row.fields)
    for owner, *keys in _TABLES.values():
        if len(keys) == 1 and (ids := seed_keys(seed, candidate, owner)):
            _follow_ids(rows, owner, keys[0], ids)


def _follow_ids(rows: list[Record], owner: str, key: str, ids: dict[str, str]) -> None:
    links = [f"from_{key}", f"to_{key}", *(["parent_station"] if owner == "stop" else [])]
    for row in rows:
        defines = row.data in _TABLES and _TABLES[row.data][0] == owner
        if found := [column for column in (links if defines else [key, *links]) if row[column] in ids]:
            row.fields |= {column: ids[row[column]] for column in found}
            row.key = _key(row.data, row.fields)


def _preservation(name: str, ours: Table, theirs: Table) -> float:
    if name not in _TABLES:
        a, b = ({frozenset(row.items()) for row in table.rows} for table in (ours, theirs))
        return divide(len(a & b), len(a))
    rows, others = ({tuple(map(row.get, _TABLES[name][1:])): row for row in table.rows} for table in (ours, theirs))
    columns = {*ours.columns, *theirs.columns}
    shares = (
        1.0 if row == other else mean(row.get(column) == other.get(column) for column in columns)
        for key, row in rows.items()
        if (other := others.get(key))
    )
    return divide(sum(shares), len(rows)) * min(1.0, divide(len(ours.rows), len(theirs.rows)))


def _calls(document: Document) -> dict[str, list[str]]:
    trips: dict[str, list[str]] = {}
    for row in sorted(_table(document, "stop_times").rows, key=lambda row: number(row.get("stop_sequence")) or 0):
        trips.setdefault(row.get("trip_id", ""), []).append(row.get("stop_id", ""))
    return trips


def _table(document: Document, name: str) -> Table:
    table: Table = document.extra.get(name, Table([], []))
    return table


def _integrity(seed: Document, candidate: Document) -> float:
    checks: list[bool] = []
    for source, target, column in _LINKS:
        if source in candidate.extra and target in candidate.extra:
            ids = {row[column] for row in _table(candidate, target).rows if column in row}
            rows = _table(candidate, source).rows if ids else []
            if target in seed.extra:
                rows = rows + _table(seed, source).rows
            checks += [row[column] in ids for row in rows if column in row]
    return mean(checks)


def _header(ours: list[str], theirs: list[str]) -> float:
    return 1.0 if ours == theirs else 0.95 if set(ours) == set(theirs) else jaccard(ours, theirs)


def formula(seed: Document, candidate: Document) -> Components:
    tables = [(name, table, _table(candidate, name)) for name, table in seed.extra.items()]
    sizes = [sum(len(table.rows) for table in side.extra.values()) for side in (seed, candidate)]
    kept = divide(sum(len(ours.rows) * _preservation(name, ours, theirs) for name, ours, theirs in tables), sizes[0])
    calls = _calls(candidate)
    parts = weighted(
        file_presence_score=(0.35, mean(name in candidate.extra for name in seed.extra)),
        stop_times_order_score=(0.25, mean(ratio(a, calls.get(trip, [])) for trip, a in seed.view(_calls).items())),
        referential_integrity_score=(0.15, _integrity(seed, candidate)),
        row_count_score=(0.15, proportion(*sizes)),
        header_score=(0.10, mean(_header(ours.columns, theirs.columns) for _, ours, theirs in tables)),
    )
    return parts | {"score": kept * parts["score"], "row_preservation_score": kept}


DOMAIN = Domain(
    title="GTFS timetables",
    about="A transit feed: linked CSV tables of agencies, routes, stops, trips, stop times, calendars and fares.",
    reads=("*.txt",),
    typical=("stop_times.txt", "stops.txt", "trips.txt", "routes.txt"),
    spans=(
        "agency.txt",
        "calendar*.txt",
        "fare_*.txt",
        "feed_info.txt",
        "frequencies.txt",
        "levels.txt",
        "pathways.txt",
        "routes.txt",
        "shapes.txt",
        "stop*.txt",
        "transfers.txt",
        "trips.txt",
    ),
    lists={kind: f"every filled cell of its row in {name}.txt" for name, (kind, *_) in _TABLES.items()}
    | {"row": "every filled cell of a row in any other file", "empty table": "its columns"},
    tables=_KINDS,
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("stop", "route", "trip", "stop time"),
    scored_by="Cells kept x (0.35 files + 0.25 order of stops + 0.15 links + 0.15 row count + 0.10 headers).",
    departures=(
        "`4:20:00` equals `04:20:00`, and `4.5` equals `4.50` in a price, distance or coordinate.",
        "A byte-order mark, the letter case of a header or a surplus cell hides no column or row.",
    ),
)
