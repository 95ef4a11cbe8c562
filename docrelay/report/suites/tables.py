"""A suite's whole report, in reading order."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import fsum

from docrelay.models.ledger import read_ledger
from docrelay.report.suites.columns import (
    MODEL,
    Column,
    SuiteTable,
    count,
    dollars,
    figure,
    row_of,
    suite_table,
    text,
    with_interval,
)
from docrelay.report.suites.ranking import rankings
from docrelay.report.suites.runs import SuiteRun, figures, value_of
from docrelay.results.suite_rows import SuiteRow

_OUTCOMES = {True: "passed", False: "failed", None: "undecided"}


def build_tables(runs: Sequence[SuiteRun]) -> list[SuiteTable]:
    tables = [*rankings(runs), _parts(runs), _categories(runs), _tasks(runs), _failed_checks(runs)]
    if is_revealed(runs):
        tables.append(checks_table(runs))
    return [*tables, _collateral_damage(runs), _cost(runs)]


def is_revealed(runs: Sequence[SuiteRun]) -> bool:
    return any(check.private for run in runs for row in run.rows for check in row.checks)


def _parts(runs: Sequence[SuiteRun]) -> SuiteTable:
    metrics = [metric for metric in runs[0].about.metrics if metric.minor]
    rows = [row_of(run, **{metric.key: value_of(metric, run.counted_rows) for metric in metrics}) for run in runs]
    return suite_table("parts", "the parts of the score", runs, rows if metrics else [], [MODEL, *map(figure, metrics)])


def _categories(runs: Sequence[SuiteRun]) -> SuiteTable:
    metrics, rows = runs[0].about.main_metrics, []
    for run in runs:
        groups = defaultdict(list)
        for row in run.counted_rows:
            groups[row.category].append(row)
        for category, own in sorted(groups.items()):
            tasks = len({row.task_id for row in own})
            rows.append(row_of(run, category=category, **figures(metrics, own), tasks=tasks))
    rows.sort(key=lambda row: row["category"])
    columns = [text("category"), MODEL, *with_interval(metrics), count("tasks")]
    return suite_table("categories", "by category", runs, rows, columns)


def _step_column(runs: Sequence[SuiteRun]) -> list[Column]:
    return [text("step")] if _has_steps(runs) else []


def _has_steps(runs: Sequence[SuiteRun]) -> bool:
    return any(len(task.steps) > 1 for run in runs for task in run.record.tasks.values())


def _tasks(runs: Sequence[SuiteRun]) -> SuiteTable:
    """Every row, those of unfinished tasks too."""
    about = runs[0].about
    rows = [
        row_of(
            run,
            task_id=row.task_id,
            category=row.category,
            step=row.step,
            status=row.status,
            **{metric.key: row.metrics.get(metric.key) for metric in about.metrics},
            failed_checks=sum(check.passed is False for check in row.checks),
            collateral_damage=len(row.collateral_damage),
            failure=row.failure,
        )
        for run in runs
        for row in run.rows
    ]
    title, first = "each step", about.metrics[0].key
    if not _has_steps(runs):
        title = "each task, the lowest first"
        rows.sort(key=lambda row: (row["simulated"], row[first] is not None, row[first] or 0))
    columns = [MODEL, text("task_id", "task"), *_step_column(runs), *map(figure, about.main_metrics)]
    columns += [count("failed_checks"), text("status"), text("failure")]
    return suite_table("tasks", title, runs, rows, columns, long=True)


def _failed_checks(runs: Sequence[SuiteRun]) -> SuiteTable:
    rows = []
    for run in runs:
        checks = [(row.step, check) for row in run.rows for check in row.checks]
        made = Counter((step, check.id) for step, check in checks)
        failed = Counter((step, check.id) for step, check in checks if check.passed is False)
        rows += [
            row_of(run, step=step, check=check, failed=times, tasks=made[step, check])
            for (step, check), times in failed.items()
        ]
    rows.sort(key=lambda row: (row["simulated"], -row["failed"]))
    notes = []
    if any(row.withheld for run in runs for row in run.rows):
        notes.append("What gives an answer away is withheld. To see it, in a report that you do not share: --reveal")
    columns = [MODEL, *_step_column(runs), text("check"), count("failed"), count("tasks", "of tasks")]
    return suite_table("failed_checks", "the checks that fail most", runs, rows, columns, notes, long=True)


def checks_table(runs: Sequence[SuiteRun]) -> SuiteTable:
    rows = [
        row_of(run, task_id=row.task_id, step=row.step, check=check.id, **check.model_dump(exclude={"id"}))
        for run in runs
        for row in run.rows
        for check in row.checks
    ]
    rows.sort(key=lambda row: row["passed"] is True)
    outcome = Column("outcome", lambda row: _OUTCOMES[row["passed"]], True)
    columns = [MODEL, text("task_id", "task"), *_step_column(runs), text("check"), outcome]
    columns += [text("description"), text("evidence"), text("private", "not for sharing")]
    return suite_table("checks", "every check, the failed ones first", runs, rows, columns, long=True)


def _collateral_damage(runs: Sequence[SuiteRun]) -> SuiteTable:
    keys = ("kind", "file", "list", "key", "field", "before", "after", "expected")
    rows = [
        row_of(run, task_id=row.task_id, step=row.step, **{key: entry.get(key) for key in keys})
        for run in runs
        for row in run.rows
        for entry in row.collateral_damage
    ]
    rows.sort(key=lambda row: (row["simulated"], row["kind"] == "undone"))
    columns = [MODEL, text("task_id", "task"), *_step_column(runs), *map(text, keys)]
    notes = ["This list stands beside the score, and does not change it."] if rows else []
    return suite_table("collateral_damage", "collateral damage", runs, rows, columns, notes, long=True)


def _cost(runs: Sequence[SuiteRun]) -> SuiteTable:
    rows = [
        row_of(
            run,
            rows=len(run.rows),
            model_errors=sum(row.status == "model_error" for row in run.rows),
            **{key: _total(run.rows, key) for key in ("prompt_tokens", "completion_tokens", "total_usd")},
        )
        for run in runs
        if not run.simulated
    ]
    notes = []
    for folder in dict.fromkeys(run.folder for run in runs):
        ledger = read_ledger(folder.ledger)
        billed = fsum(request.billed or 0 for request in ledger)
        unconfirmed = fsum(request.at_most for request in ledger if request.billed is None)
        if ledger:
            beyond = f", and up to ${unconfirmed:,.4f} whose bill never came" if unconfirmed else ""
            notes.append(
                f"All spending in {folder.path.name}, judges and failed calls included: ${billed:,.4f}{beyond}."
            )
    columns = [MODEL, count("rows"), count("model_errors"), count("prompt_tokens"), count("completion_tokens")]
    return suite_table("cost", "what the editors cost", runs, rows, [*columns, dollars("total_usd", "USD")], notes)


def _total(rows: Sequence[SuiteRow], key: str) -> float | None:
    """Unknown if any part is."""
    values = [getattr(row, key) for row in rows]
    return None if None in values else sum(values)
