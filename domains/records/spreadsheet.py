"""Tables in CSV."""

from collections import Counter, defaultdict

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    distinct,
    divide,
    jaccard,
    mean,
    number,
    proportion,
    ratio,
)
from domains.readers.decimals import is_ambiguous, lead_of_commas
from domains.readers.numbers import Spellings
from domains.readers.renames import renames
from domains.readers.table import Padded, Row, read_table, renamed_columns

Cells = tuple[str, frozenset[tuple[str, str]]]  # The column names, and the cells that hold anything.
_FILE = "File"  # No column has this name, since theirs are in lower case.


def parse(files: Files, document: Document) -> None:
    document.extra["files"] = list(files)
    for name, text in document.each_file(files):
        if rows := read_table(text, document):
            _add_table(document, rows[0], rows[1:], name if len(files) > 1 else "")


def _add_table(document: Document, header: Row, rows: list[Row], file: str) -> None:
    document.extra.setdefault("header", [name.lower() for name in header.cells if name])
    padded_names = {cell.place: [("name", cell)] for cell in header.padded}
    for place, name in enumerate(header.cells):
        if name:
            column = document.add("column", name, {"name": name}, header.line)
            _keep_padding(document, column, padded_names.get(place, []))
    names = _field_names(header.cells, max((len(row.cells) for row in rows), default=0))
    grouping = [name.strip() for name in str(document.metadata.get("group_key") or "").split(",") if name.strip()]
    groups = document.extra.setdefault("groups", defaultdict(set))
    columns = "\n".join(sorted(set(header.cells) - {""}))
    as_written = document.extra.setdefault("written", defaultdict(list))
    for line, cells, written, padded in rows:
        fields = dict(zip(names, cells, strict=False)) | {_FILE: file}
        named = {name: _rounded(cell) for name, cell in zip(header.cells, cells, strict=False) if name and cell}
        identity = columns, frozenset(named.items())
        label = ", ".join(filter(None, cells[:2]))
        row = document.add("grouped row" if grouping else "row", "", fields, line, data=identity, label=label)
        _keep_padding(document, row, [(names[cell.place], cell) for cell in padded if cell.place < len(cells)])
        for name, text in zip(names, written, strict=False):
            as_written[name].append((row, text))
        if any(group := tuple(named.get(name, "") for name in grouping)):
            if group not in groups:
                document.add("group", ", ".join(group), line=line)
            groups[group].add(identity)


def _keep_padding(document: Document, record: Record, cells: list[tuple[str, Padded]]) -> None:
    for name, cell in cells:
        document.extra.setdefault("padded", []).append((record, name, cell, record[name]))
        if cell.quoted:
            record.fields[name] = f'"{cell.text}"'


def _field_names(header: list[str], width: int) -> list[str]:
    """A name of its own for every cell, even under a blank, repeated or missing heading."""
    seen: Counter[str] = Counter()
    names = []
    for heading in header + [""] * (width - len(header)):
        name = heading.lower() or "unnamed column"
        names.append(distinct(name, seen))
    return names


def _rounded(cell: str) -> str:
    return cell if (value := number(cell)) is None else f"{value:.10g}"


def _rows(document: Document) -> list[Cells]:
    return document.data("row") or document.data("grouped row")


def reconcile(seed: Document, candidate: Document) -> None:
    """A renamed column is one fault, not one in every row; so is a file too many or too few."""
    _follow_quoting(seed, candidate)
    rows = candidate["row"] + candidate["grouped row"]
    for row in rows:
        if len(seed.extra["files"]) == 1:
            row.fields.pop(_FILE, None)
        else:
            row.fields.setdefault(_FILE, candidate.extra["files"][0])
    _follow_columns(seed, candidate, rows)
    _follow_decimal_style(seed, candidate)
    spellings = seed.view(_spellings)
    for row in rows:
        row.fields = {name: spellings.of((name,), value) for name, value in row.fields.items()}


def _cells(document: Document) -> list[tuple[str, str]]:
    return [cell for row in document["row"] + document["grouped row"] for cell in row.fields.items()]


def _spellings(document: Document) -> Spellings:
    return Spellings(((name,), value) for name, value in _cells(document))


def _follow_quoting(seed: Document, candidate: Document) -> None:
    """Blanks that are kept are no damage, whether quotes were put round them or taken off."""
    ours = {(name, cell.text, cell.quoted) for _, name, cell, _ in seed.extra.get("padded", [])}
    for record, name, cell, trimmed in candidate.extra.get("padded", []):
        if (name, cell.text, cell.quoted) not in ours and (name, cell.text, not cell.quoted) in ours:
            record.fields[name] = trimmed if cell.quoted else f'"{cell.text}"'
            if not record[name]:
                del record.fields[name]


def _follow_columns(seed: Document, candidate: Document, rows: list[Record]) -> None:
    """A renamed column is known by its cells, or else by its place."""
    ours, theirs = ({column.key.lower(): column.key for column in side["column"]} for side in (seed, candidate))
    renamed = {}
    if ours.keys() - theirs.keys() and theirs.keys() - ours.keys():
        gone = [cell for cell in _cells(seed) if cell[0] in ours and cell[0] not in theirs]
        new = [cell for cell in _cells(candidate) if cell[0] in theirs and cell[0] not in ours]
        renamed = renames(gone, new) or renamed_columns(seed.extra["header"], candidate.extra["header"])
    for column in candidate["column"]:
        if column.key not in ours.values():
            column.key = ours.get(renamed.get(column.key.lower(), column.key.lower()), column.key)
    for row in rows if renamed else []:
        row.fields = {renamed.get(name, name): value for name, value in row.fields.items()}


def _follow_decimal_style(seed: Document, candidate: Document) -> None:
    """Where a column has lost the numbers that showed its style, `1.500` still means what it meant in the seed."""
    for name, cells in candidate.extra.get("written", {}).items():
        ours = seed.extra.get("written", {}).get(name, [])
        meanings = {text: row[name] for row, text in ours if is_ambiguous(text)}
        if meanings and not lead_of_commas(text for _, text in cells):
            for row, text in cells:
                if text in meanings:
                    row.fields[name] = meanings[text]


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
        "row": "every cell, numbers by value in their column's decimal style; a version or a code as text; "
        "blanks inside quotes",
        "grouped row": "a row whose place is free, because the environment names a `group_key`",
        "group": "a value of the `group_key`, where it first appears",
    },
    ordered=("column", "row", "group"),
    tables=("row", "grouped row"),
    drawing="domains.pictures.spreadsheet:draw",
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
