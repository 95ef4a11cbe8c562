"""The pieces of the site that hold figures and no documents."""

from collections import defaultdict

from docrelay import __version__
from docrelay.core.jsonl import Json
from docrelay.report.formats import records
from docrelay.report.runs import Chain, Run
from docrelay.report.scores import BANDS, band
from docrelay.report.site.relays import address
from docrelay.report.study import Study, edit_of, outcome
from docrelay.report.table import Table
from docrelay.report.tables import build_tables, frames

_MOST_ROWS = 500


def overview(study: Study, title: str) -> dict[str, Json]:
    tables = build_tables(study)
    found = {name: records(frame) for name, frame in frames(tables).items()}
    runs = {run.name: run for run in study.runs}
    cells = defaultdict(list)
    for row in found["domains"]:
        figures = {key: row[key] for key in ("domain", "rs", "low", "high", "verdict", "missing", "stand_ins")}
        shade = None if row["rs"] is None else BANDS.index(band(row["rs"]))
        cells[row["model"]].append(figures | {"category": study.category_of(row["domain"]), "shade": shade})
    index = {
        "title": title,
        "version": __version__,
        "bands": BANDS,
        "steps": len(study.steps),
        "runs": [
            row
            | {
                "curve": [
                    {key: point[key] for key in ("k", "rs", "low", "high")}
                    for point in found["curves"]
                    if point["model"] == row["model"] and point["rs"] is not None
                ],
                "cells": cells[row["model"]],
                "chains": [_chain(runs[row["model"]], chain) for chain in runs[row["model"]].chains],
            }
            for row in found["ranking"]
        ],
        "rankings": [_shown(table, whole=False) for table in tables if table.name == "ranking"],
    }
    rest = [table for table in tables if table.name != "ranking" and (len(table.frame) or table.notes)]
    shown = [_shown(table, whole=table.name in ("edits", "domains")) for table in rest]
    return {"index": index, "tables": {"tables": shown}}


def _chain(run: Run, chain: Chain) -> Json:
    trips = [outcome(chain, k) for k in sorted(chain.steps) if k % 2 == 0]
    return {
        "id": address(run, chain),
        "sample": chain.sample_id,
        "domain": chain.domain,
        "trial": edit_of(chain, 1) if run.rules.kind == "single" else None,
        "curve": [[trip["k"], round(trip["score"], 2)] for trip in trips if trip["score"] is not None],
        "critical": next(([trip["k"], trip["drop"], trip["edit"]] for trip in trips if trip["critical"]), None),
    }


def _shown(table: Table, *, whole: bool) -> Json:
    grid = table.grid(whole=whole)
    cut = f"The first {_MOST_ROWS} of {len(grid.rows):,} rows. For all: docrelay report FOLDER --tables {table.name}"
    return {
        "name": table.name,
        "title": table.title,
        "header": grid.header,
        "rows": grid.rows[:_MOST_ROWS],
        "text_columns": grid.text_columns,
        "notes": table.notes + [cut] * (len(grid.rows) > _MOST_ROWS),
        "signatures": table.signatures,
    }
