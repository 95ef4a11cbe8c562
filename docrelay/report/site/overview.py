"""The pieces of the site that hold figures and no documents."""

from collections import defaultdict
from statistics import fmean

from docrelay import __version__
from docrelay.core.jsonl import Json
from docrelay.report.analysis import Analysis, outcome
from docrelay.report.formats import records
from docrelay.report.headline import SHORTCUT_LIMITS, caveats
from docrelay.report.runs import RecordedRelay, Run
from docrelay.report.site.relay_pages import address
from docrelay.report.site.report_tables import other_tables, rankings
from docrelay.report.tables.catalog import build_tables, frames
from docrelay.report.tables.reconstruction import BANDS, band, band_notes

_POINT_KEYS = ("k", "rs", "low", "high", "no_shortcuts", "rs_verified", "missing")
_CELL_KEYS = ("domain", "rs", "low", "high", "verdict", "fidelity", "missing", "stand_ins")


def overview(analysis: Analysis, title: str) -> dict[str, Json]:
    tables = build_tables(analysis)
    found = {name: records(frame) for name, frame in frames(tables).items()}
    runs = {run.name: run for run in analysis.runs}
    cells, curves = defaultdict(list), defaultdict(list)
    for row in found["domains"]:
        cells[row["model"]].append(_cell(analysis, runs[row["model"]], row))
    for point in found["curves"]:
        if point["rs"] is not None:
            curves[point["model"]].append({key: point[key] for key in _POINT_KEYS if key in point})
    index = {
        "title": title,
        "version": __version__,
        "bands": BANDS,
        "band_notes": band_notes(analysis),
        "shortcut_limits": SHORTCUT_LIMITS,
        "steps": len(analysis.steps),
        "runs": [
            row
            | {
                "curve": curves[row["model"]],
                "cells": cells[row["model"]],
                "chains": [_relay(runs[row["model"]], relay) for relay in runs[row["model"]].relays],
                "caveats": caveats([runs[row["model"]]]),
            }
            for row in found["ranking"]
        ],
        "rankings": list(rankings(analysis, tables)),
    }
    return {"index": index, "tables": {"tables": list(other_tables(tables))}}


def _cell(analysis: Analysis, run: Run, row: Json) -> Json:
    """One run in one domain."""
    k = analysis.end(run)
    relays = [relay for relay in run.relays if relay.domain == row["domain"]]
    counted = [relay for relay in relays if relay.score(k) is not None]
    without_shortcuts = [0 if relay.took_shortcut_by(k) else relay.score(k) for relay in counted]
    is_checked = all(any(step.checked_for_shortcut for step in relay.steps.values()) for relay in relays)
    return {key: row[key] for key in _CELL_KEYS} | {
        "category": analysis.category_of(row["domain"]),
        "shade": None if row["rs"] is None else BANDS.index(band(row["rs"])),
        "no_shortcuts": _mean_points(without_shortcuts) if is_checked else None,
        "rs_verified": _mean_points([relay.verified_score(k) for relay in relays]),
    }


def _mean_points(scores: list[float | None]) -> float | None:
    known = [score for score in scores if score is not None]
    return 100 * fmean(known) if known else None


def _relay(run: Run, relay: RecordedRelay) -> Json:
    trips = [outcome(relay, k) for k in sorted(relay.steps) if not relay.steps[k].forward]
    return {
        "id": address(run, relay),
        "sample": relay.sample_id,
        "domain": relay.domain,
        "trial": relay.edit_at(1) if run.rules.kind == "single" else None,
        "curve": [[trip["k"], trip["score"]] for trip in trips if trip["score"] is not None],
        "critical": next(([trip["k"], trip["drop"], trip["edit"]] for trip in trips if trip["critical"]), None),
        "shortcut": relay.first_shortcut,
        "unmade": min((k for k, row in relay.steps.items() if row.edit_made is False), default=None),
    }
