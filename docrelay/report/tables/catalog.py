"""The whole report, in reading order."""

from collections.abc import Iterable

import pandas as pd

from docrelay.report.analysis import Analysis
from docrelay.report.tables import accounts, difficulty, harm, reconstruction
from docrelay.report.tables.base import Table


def build_tables(analysis: Analysis) -> list[Table]:
    curves, domains = reconstruction.curves(analysis), reconstruction.by_group(analysis, "domain")
    return [
        *reconstruction.rankings(analysis, curves.frame),
        reconstruction.wide(analysis, curves.frame),
        curves,
        harm.fidelity(analysis),
        reconstruction.by_group(analysis, "category"),
        reconstruction.readiness(analysis, domains.frame),
        domains,
        harm.critical(analysis),
        harm.loss(analysis),
        difficulty.operations(analysis),
        difficulty.edits(analysis),
        accounts.audit(analysis),
        accounts.cost(analysis),
        accounts.spending(analysis),
        accounts.endings(analysis),
        accounts.errors(analysis),
    ]


def steps_table(analysis: Analysis) -> Table:
    """The rows that all other tables are worked out from."""
    frame = analysis.steps.copy()
    frame.insert(1, "simulated", frame["model"].map({run.name: run.simulated for run in analysis.runs}))
    frame["signature"] = frame["model"].map({run.name: run.signature for run in analysis.runs})
    return Table("steps", "Every step", frame, analysis.runs)


def frames(tables: Iterable[Table]) -> dict[str, pd.DataFrame]:
    """By name. The rankings share one frame, where their `signature` and `k` tell them apart."""
    parts: dict[str, list[pd.DataFrame]] = {}
    for table in tables:
        parts.setdefault(table.name, []).append(table.frame)
    return {name: pd.concat(own, ignore_index=True) for name, own in parts.items()}
