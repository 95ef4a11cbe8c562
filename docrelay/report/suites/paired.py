"""The difference between two runs of a suite, task by task."""

from collections.abc import Sequence

from docrelay.core.errors import InputError, unknown_name
from docrelay.core.jsonl import Json
from docrelay.report.suites.columns import Column, SuiteTable, count, span, suite_table, text
from docrelay.report.suites.runs import SuiteRun, interval_of
from docrelay.results.suite_rows import Metric, SuiteRow

Pairs = Sequence[tuple[SuiteRow, SuiteRow]]


def paired_tables(runs: Sequence[SuiteRun], first: str, second: str) -> list[SuiteTable]:
    a, b = both = [_named(runs, name) for name in (first, second)]
    if a is b:
        raise InputError(f"both names are the run {a.name!r}")
    shared = [task for task in a.scored if task in b.scored and a.record.tasks[task] == b.record.tasks[task]]
    pairs = [pair for task in shared for pair in zip(a.scored[task], b.scored[task], strict=True)]
    tail: Json = {
        "simulated": a.simulated or b.simulated,
        "signature": " against ".join(dict.fromkeys(run.signature for run in both)),
    }
    metrics = {metric.key: metric for metric in a.about.metrics}
    overall = [row | tail for metric in metrics.values() if (row := _difference(metric, pairs))]
    if not overall:
        raise InputError(f"{a.name} and {b.name} have no task in common with a score")
    leading, categories = metrics[overall[0]["metric"]], []
    for category in sorted({row.category for row, _ in pairs}):
        row = _difference(leading, [pair for pair in pairs if pair[0].category == category])
        if row:
            categories.append({"category": category} | row | tail)
    legend = f"A is {a.label} and B is {b.label}."
    notes = [legend, _reading(leading, overall[0])]
    unpaired = len(a.scored) + len(b.scored) - 2 * len(shared)
    if unpaired:
        notes.append(f"Tasks left out for want of a partner: {unpaired}.")
    if a.signature != b.signature:
        notes.append("The signatures differ, so the difference is not the models' alone.")

    def shown(key: str) -> Column:
        return Column(key, lambda row: metrics[row["metric"]].shown(row[key]))

    bounds = Column("95% interval", lambda row: span(metrics[row["metric"]], row))
    columns = [shown("A"), shown("B"), shown("difference"), bounds, count("tasks")]
    title = Column("metric", lambda row: metrics[row["metric"]].title, True)
    caution = "Categories have few tasks, so some intervals will leave out 0 by chance."
    return [
        suite_table("overall", "A minus B", both, overall, [title, *columns], notes),
        suite_table(
            "categories",
            f"{leading.title} by category",
            both,
            categories,
            [text("category"), *columns],
            [legend, caution],
        ),
    ]


def _difference(metric: Metric, pairs: Pairs) -> Json | None:
    key = metric.key
    values = [(a.task_id, a.metrics[key], b.metrics[key]) for a, b in pairs if key in a.metrics and key in b.metrics]
    if not values:
        return None
    differences = [(task, ours - theirs) for task, ours, theirs in values]
    return {
        "metric": key,
        "A": metric.of([ours for _, ours, _ in values]),
        "B": metric.of([theirs for _, _, theirs in values]),
        "difference": metric.of([difference for _, difference in differences]),
        **interval_of(metric, differences),
        "tasks": len({task for task, _ in differences}),
    }


def _named(runs: Sequence[SuiteRun], name: str) -> SuiteRun:
    for run in runs:
        if run.name == name:
            return run
    several = [repr(run.name) for run in runs if run.model == name]
    if several:
        raise InputError(f"{name} ran more than once; choose from {', '.join(several)}")
    raise unknown_name("model", name, (run.name for run in runs))


def _reading(metric: Metric, row: Json) -> str:
    if row["low"] is None:
        return "One task gives no interval."
    if row["low"] <= 0 <= row["high"]:
        return f"The interval of {metric.title} holds 0: these tasks do not tell the two apart."
    return f"The interval of {metric.title} leaves out 0: {'A' if row['low'] > 0 else 'B'} did better."
