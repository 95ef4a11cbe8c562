"""The pieces of the site that hold figures and no documents."""

from collections import defaultdict

from docrelay import __version__
from docrelay.core.jsonl import Json
from docrelay.report.analysis import Analysis, outcome
from docrelay.report.formats import records
from docrelay.report.headline import SHORTCUT_LIMITS, VERIFIED
from docrelay.report.runs import RecordedRelay, Run
from docrelay.report.site.relay_pages import address
from docrelay.report.tables.base import Table
from docrelay.report.tables.catalog import build_tables, frames
from docrelay.report.tables.reconstruction import BANDS, band

_MOST_ROWS = 500


def overview(analysis: Analysis, title: str) -> dict[str, Json]:
    tables = build_tables(analysis)
    found = {name: records(frame) for name, frame in frames(tables).items()}
    runs = {run.name: run for run in analysis.runs}
    cells = defaultdict(list)
    for row in found["domains"]:
        figures = {key: row[key] for key in ("domain", "rs", "low", "high", "verdict", "missing", "stand_ins")}
        shade = None if row["rs"] is None else BANDS.index(band(row["rs"]))
        cells[row["model"]].append(figures | {"category": analysis.category_of(row["domain"]), "shade": shade})
    has_targets = any(run.has_targets for run in analysis.runs)
    index = {
        "title": title,
        "version": __version__,
        "bands": BANDS,
        "cheating": [VERIFIED, SHORTCUT_LIMITS] if has_targets else [SHORTCUT_LIMITS],
        "steps": len(analysis.steps),
        "runs": [
            row
            | {
                "curve": [
                    {key: point[key] for key in ("k", "rs", "low", "high", "rs_verified") if key in point}
                    for point in found["curves"]
                    if point["model"] == row["model"] and point["rs"] is not None
                ],
                "cells": cells[row["model"]],
                "chains": [_relay(runs[row["model"]], relay) for relay in runs[row["model"]].relays],
            }
            for row in found["ranking"]
        ],
        "rankings": [shown_table(table, whole=False) for table in tables if table.name == "ranking"],
    }
    rest = [table for table in tables if table.name != "ranking" and (len(table.frame) or table.notes)]
    shown = [shown_table(table, whole=table.name in ("edits", "domains")) for table in rest]
    return {"index": index, "tables": {"tables": shown}}


def _relay(run: Run, relay: RecordedRelay) -> Json:
    trips = [outcome(relay, k) for k in sorted(relay.steps) if not relay.steps[k].forward]
    return {
        "id": address(run, relay),
        "sample": relay.sample_id,
        "domain": relay.domain,
        "trial": relay.edit_at(1) if run.rules.kind == "single" else None,
        "curve": [[trip["k"], round(trip["score"], 2)] for trip in trips if trip["score"] is not None],
        "critical": next(([trip["k"], trip["drop"], trip["edit"]] for trip in trips if trip["critical"]), None),
    }


def shown_table(table: Table, *, whole: bool) -> Json:
    grid = table.grid(whole=whole)
    notes = list(table.notes)
    if len(grid.rows) > _MOST_ROWS:
        command = f"docrelay report FOLDER --tables {table.name}"
        notes.append(f"The first {_MOST_ROWS} of {len(grid.rows):,} rows. For all: {command}")
    return {
        "name": table.name,
        "title": table.title,
        "header": grid.header,
        "rows": grid.rows[:_MOST_ROWS],
        "text_columns": grid.text_columns,
        "notes": notes,
        "signatures": table.signatures,
    }
