"""The ranking of a suite's runs. Only complete runs are ranked, and only beside those with the same signature."""

from collections import defaultdict
from collections.abc import Sequence

from docrelay.core.jsonl import Json
from docrelay.report.suites.columns import MODEL, SuiteTable, count, row_of, suite_table, text, with_interval
from docrelay.report.suites.runs import SuiteRun, figures, interval_of, value_of

_DIGITS = 9  # Beyond these, a difference is the noise of sums.


def rankings(runs: Sequence[SuiteRun]) -> list[SuiteTable]:
    """A table for each set of runs that can be ranked together, then one for the rest."""
    groups = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.simulated):
        if not run.why_not_ranked:
            groups[run.signature].append(run)
    tables = [_ranking(_title(group[0]), group, rank=True) for group in groups.values()]
    apart = [run for run in runs if run.why_not_ranked]
    if apart:
        tables.append(_ranking("scores so far", apart, rank=False))
        tables[-1].notes.append(
            "These figures are over the tasks that have a score. The others are missing, and not 0."
        )
    tables[-1].notes += _notes(runs)
    return tables


def _title(run: SuiteRun) -> str:
    title = "simulated controls" if run.simulated else "ranking"
    return f"{title} ({', '.join(run.labels)})" if run.labels else title


def _ranking(title: str, runs: Sequence[SuiteRun], *, rank: bool) -> SuiteTable:
    metrics = runs[0].about.main_metrics
    key = metrics[0].key
    rows = [
        row_of(
            run,
            rank=None,
            **figures(metrics, run.counted_rows),
            tasks=len(run.scored),
            missing=len(run.missing),
            tasks_with_damage=sum(any(row.collateral_damage for row in rows) for rows in run.scored.values()),
            labels=", ".join(run.labels),
            reason=run.why_not_ranked,
        )
        for run in runs
    ]
    rows.sort(key=lambda row: (row[key] is None, -(row[key] or 0)))
    if rank:
        scores = [round(row[key] or 0, _DIGITS) for row in rows]
        for row, score in zip(rows, scores, strict=True):
            row["rank"] = scores.index(score) + 1
    columns = [count("rank"), MODEL, *with_interval(metrics), count("tasks")]
    if any(row["tasks_with_damage"] for row in rows):
        columns.append(count("tasks_with_damage", "with collateral damage"))
    if not rank:
        columns += [count("missing"), text("labels"), text("reason", "why no rank")]
    return suite_table("ranking", title, runs, rows, columns)


def _notes(runs: Sequence[SuiteRun]) -> list[str]:
    about = runs[0].about
    notes = []
    if any(data.get("source") == "starter" for run in runs for data in run.manifest.datasets):
        notes.append("The starter tasks are model-written and no part of the benchmark, so they say nothing about it.")
    elif about.published_tasks:
        sizes = sorted({len(run.record.tasks) for run in runs} - {about.published_tasks})
        notes += [
            f"The data has {size} tasks, not {about.published_tasks}, so published figures are not comparable."
            for size in sizes
        ]
    return [*notes, *about.notes, about.credit]


def by_model(runs: Sequence[SuiteRun]) -> dict[str, Json]:
    """The ranking for programs, with every metric and its interval."""
    ranks = {row.model: row.rank for table in rankings(runs) for row in table.frame.itertuples()}
    models = {}
    for run in sorted(runs, key=lambda run: run.name):
        rows, intervals = run.counted_rows, {}
        for metric in run.about.metrics:
            values = [(row.task_id, row.metrics[metric.key]) for row in rows if metric.key in row.metrics]
            bounds = interval_of(metric, values)
            intervals[metric.key] = None if bounds["low"] is None else [bounds["low"], bounds["high"]]
        models[run.name] = {
            "metrics": {metric.key: value_of(metric, rows) for metric in run.about.metrics},
            "intervals": intervals,
            "rank": ranks[run.name],
            "not_ranked_because": run.why_not_ranked,
            "simulated": run.simulated,
            "labels": run.labels,
            "signature": run.signature,
            "tasks": len(run.scored),
            "missing": len(run.missing),
        }
    return models
