"""The data of a site's pages for suites: an index of runs and tasks, and a piece for each task of each run."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from docrelay.core.jsonl import Json
from docrelay.report.site.report_tables import shown_table
from docrelay.report.suites.runs import SuiteRun, figures, value_of
from docrelay.report.suites.tables import build_tables, is_revealed
from docrelay.results.rows import as_object, as_objects
from docrelay.results.suite_rows import SuiteRow

Suites = Mapping[str, Sequence[SuiteRun]]
_LONGEST_TEXT = 200_000


def suite_index(runs: Sequence[SuiteRun]) -> Json:
    about = runs[0].about
    categories = {task_id: task.category for run in runs for task_id, task in run.record.tasks.items()}
    return {
        "name": about.name,
        "title": about.title,
        "metric": about.metrics[0].title,
        "categories": list(categories.items()),
        "revealed": is_revealed(runs),
        "runs": [_run(run) for run in runs],
    }


def suite_tables(runs: Sequence[SuiteRun]) -> Iterator[Json]:
    """Each with a name of its own, since the site may hold other suites and relays."""
    suite, seen = runs[0].about.name, Counter[str]()
    for table in build_tables(runs):
        seen[table.name] += 1
        name = f"{suite}-{table.name}" if seen[table.name] == 1 else f"{suite}-{table.name}-{seen[table.name]}"
        if len(table.frame) or table.notes:
            yield shown_table(table, whole=table.brief is not None) | {"name": name, "suite": suite, "kind": table.name}


def task_pieces(suites: Suites) -> Iterator[tuple[str, Json]]:
    for run in (run for runs in suites.values() for run in runs):
        for task_id, rows in run.tasks.items():
            taken = {row.step for row in rows}
            untaken = [step for step in run.record.tasks[task_id].steps if step not in taken]
            yield _address(run, task_id), {"steps": [_step(run, row) for row in rows], "untaken": untaken}


def _address(run: SuiteRun, task_id: str) -> str:
    return "task-" + hashlib.sha256(json.dumps([run.about.name, run.name, task_id]).encode()).hexdigest()[:16]


def _run(run: SuiteRun) -> Json:
    metrics = run.about.main_metrics
    found = figures(metrics, run.counted_rows)
    return {
        "model": run.name,
        "simulated": run.simulated,
        "labels": run.labels,
        "signature": run.signature,
        "not_ranked": run.why_not_ranked,
        "figures": [[metric.title, metric.shown(found[metric.key])] for metric in metrics],
        "tasks": [_task(run, task_id) for task_id in dict.fromkeys([*run.tasks, *run.missing])],
    }


def _task(run: SuiteRun, task_id: str) -> Json:
    rows, metric = run.tasks.get(task_id, []), run.about.metrics[0]
    return {
        "id": task_id,
        "piece": _address(run, task_id) if rows else None,
        "score": metric.shown(value_of(metric, rows)) if task_id in run.scored else None,
        "failed": sum(check.passed is False for row in rows for check in row.checks),
        "damage": sum(len(row.collateral_damage) for row in rows),
        "failure": next((row.failure for row in rows if row.failure), None),
    }


def _step(run: SuiteRun, row: SuiteRow) -> Json:
    metrics = [metric for metric in run.about.metrics if metric.key in row.metrics]
    return {
        "name": row.step,
        "status": row.status,
        "failure": row.failure,
        "figures": [[metric.title, metric.shown(row.metrics[metric.key])] for metric in metrics if not metric.minor],
        "parts": [[metric.title, metric.shown(row.metrics[metric.key])] for metric in metrics if metric.minor],
        "checks": [check.model_dump() for check in row.checks],
        "damage": [{key: _text(value) for key, value in entry.items()} for entry in row.collateral_damage],
        "verdict": _text(row.verdict) if row.verdict else None,
        "trajectory": _messages(row.trajectory),
        "files": list(row.files.items()),
        "withheld": row.withheld,
    }


def _messages(trajectory: Sequence[Json]) -> list[Json]:
    """A call is shown with its result."""
    calls: dict[str, Json] = {}
    shown = []
    for message in trajectory:
        content = message.get("content")
        if isinstance(content, list):
            content = "\n".join(part.get("text", "[a picture]") for part in as_objects(content))
        call = calls.get(str(message.get("tool_call_id")))
        if call is not None:
            call["result"] = _text(content)
        elif content:
            shown.append({"role": str(message.get("role")), "text": _text(content)})
        for made in as_objects(message.get("tool_calls")):
            function = as_object(made.get("function"))
            shown.append({"tool": str(function.get("name")), "text": _text(function.get("arguments"))})
            calls[str(made.get("id"))] = shown[-1]
    return shown


def _text(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, indent=1, ensure_ascii=False)
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}\n[The row has the rest.]"
