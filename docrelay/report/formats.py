"""Tables as text. Names come from datasets and replies, so each format escapes them in its own way."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from docrelay.core.jsonl import Json
from docrelay.core.rounding import DIGITS
from docrelay.core.terminal import plain_table, printable
from docrelay.report import latex
from docrelay.report.tables.base import Grid, Table
from docrelay.report.tables.catalog import frames
from docrelay.report.tables.matrix import Matrix


def for_people(tables: Iterable[Table], style: str, *, whole: bool = False) -> str:
    """`style` is `terminal`, `markdown` or `latex`. A table with no rows and nothing to say is left out."""
    write = {"terminal": _terminal, "markdown": _markdown, "latex": _latex}[style]
    parts = []
    for table in tables:
        if style == "latex" and isinstance(table, Matrix):
            parts.append(latex.shaded_matrix(table))
            continue
        grid, notes = table.grid(whole=whole), table.notes
        if table.brief is not None and not whole and len(table.brief) != len(table.frame):
            notes = [*notes, f"For all {len(table.frame):,} rows: --tables {table.name}"]
        if grid.rows or notes or whole:
            parts.append(write(table.title, grid, [*notes, *table.signatures]))
    return "\n\n".join(parts) + "\n"


def as_csv(frame: pd.DataFrame) -> str:
    stream = io.StringIO()
    # With this line end, the writer quotes a cell that holds either of its characters.
    writer = csv.writer(stream, lineterminator="\r\n")
    writer.writerow(frame.columns)
    writer.writerows(map(_csv_cell, row.values()) for row in records(frame))
    return stream.getvalue()


def as_json(tables: Sequence[Table], **first: object) -> str:
    about: dict[str, Json] = {}
    for table in tables:
        entry = about.setdefault(table.name, {"signatures": [], "notes": []})
        entry["signatures"] = list(dict.fromkeys([*entry["signatures"], *(run.signature for run in table.runs)]))
        entry["notes"] += table.notes
    content = {name: about[name] | {"rows": records(frame)} for name, frame in frames(tables).items()}
    return json.dumps(first | {"tables": content}, indent=1, allow_nan=False) + "\n"


def by_model(tables: Sequence[Table]) -> dict[str, Json]:
    found = frames(table for table in tables if table.name in ("ranking", "curves"))
    points = [point for point in records(found["curves"]) if point["relays"]]
    models = {}
    for row in sorted(records(found["ranking"]), key=lambda row: row["model"]):
        own = [point for point in points if point["model"] == row["model"]]
        models[row["model"]] = {
            "rs": {point["k"]: point["rs"] for point in own},
            "rs_no_shortcuts": {point["k"]: point["no_shortcuts"] for point in own},
            "rs_interval": {p["k"]: None if p["low"] is None else [p["low"], p["high"]] for p in own},
            "rank": row["rank"] and int(row["rank"]),
            "not_ranked_because": row["reason"] or None,
            **{key: row[key] for key in ("simulated", "signature", "relays", "missing")},
        }
        verified = {point["k"]: point["rs_verified"] for point in own if point.get("rs_verified") is not None}
        if verified:
            models[row["model"]]["rs_verified"] = verified
    return models


def records(frame: pd.DataFrame) -> list[Json]:
    """Plain values, with `None` for all that is unknown."""
    plain = frame.astype(object).where(frame.notna(), None)
    return [dict(zip(frame.columns, row, strict=True)) for row in plain.to_numpy().tolist()]


def _csv_cell(value: object) -> object:
    """Without the noise of sums, a spreadsheet rounds a figure as the other formats do."""
    return round(value, DIGITS) if isinstance(value, float) else _inert(value)


def _inert(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{value}" if isinstance(value, str) and re.match(r"[\t\r\n]|\s*[=+\-@＝＋－＠]", value) else value


def _terminal(title: str, grid: Grid, notes: list[str]) -> str:
    body = plain_table(grid.header, grid.rows, grid.text_columns) if grid.rows else "No rows."
    return "\n".join([printable(title), "=" * len(title), body, *map(printable, notes)])


def _markdown(title: str, grid: Grid, notes: list[str]) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~#!$]|:(?=//)|(?<=www)\.)", r"\\\1", printable(text.strip()))

    rule = ["---" if place in grid.text_columns else "---:" for place in range(len(grid.header))]
    header, *rows = _escaped_rows(grid, escaped)
    body = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows)) if rows else "No rows."
    return "\n\n".join([f"## {escaped(title)}", body, *map(escaped, notes)])


def _latex(title: str, grid: Grid, notes: list[str]) -> str:
    columns = "".join("l" if place in grid.text_columns else "r" for place in range(len(grid.header)))
    header, *rows = (" & ".join(row) + r" \\" for row in _escaped_rows(grid, latex.escaped))
    body = [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    opening = [r"\begin{table}", r"\centering\small", rf"\caption{{{latex.escaped(title)}}}"]
    remarks = [rf"\par{{\footnotesize {latex.escaped(note)}}}" for note in notes]
    return "\n".join([*opening, *(body if rows else ["No rows."]), *remarks, r"\end{table}"])


def _escaped_rows(grid: Grid, escaped: Callable[[str], str]) -> list[list[str]]:
    return [list(map(escaped, row)) for row in (grid.header, *grid.rows)]
