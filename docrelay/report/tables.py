"""The whole report, in reading order."""

from collections.abc import Iterable

import pandas as pd

from docrelay.report import accounts, difficulty, harm, scores
from docrelay.report.study import Study
from docrelay.report.table import Table


def build_tables(study: Study) -> list[Table]:
    curves, domains = scores.curves(study), scores.by_group(study, "domain")
    return [
        *scores.rankings(study, curves.frame),
        scores.wide(study, curves.frame),
        curves,
        harm.fidelity(study),
        scores.by_group(study, "category"),
        scores.readiness(study, domains.frame),
        domains,
        harm.critical(study),
        harm.loss(study),
        difficulty.operations(study),
        difficulty.edits(study),
        accounts.audit(study),
        accounts.cost(study),
        accounts.spending(study),
        accounts.endings(study),
        accounts.errors(study),
    ]


def steps_table(study: Study) -> Table:
    """The rows that all other tables are worked out from."""
    frame = study.steps.copy()
    frame.insert(1, "simulated", frame["model"].map({run.name: run.simulated for run in study.runs}))
    frame["signature"] = frame["model"].map({run.name: run.signature for run in study.runs})
    return Table("steps", "Every step", frame, study.runs)


def frames(tables: Iterable[Table]) -> dict[str, pd.DataFrame]:
    """By name. The rankings share one frame, where their `signature` and `k` tell them apart."""
    parts: dict[str, list[pd.DataFrame]] = {}
    for table in tables:
        parts.setdefault(table.name, []).append(table.frame)
    return {name: pd.concat(own, ignore_index=True) for name, own in parts.items()}
