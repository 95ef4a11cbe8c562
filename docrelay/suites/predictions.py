"""Scoring a file of stored answers: a row out for each row in."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from docrelay.core.disk import replace_file
from docrelay.core.errors import InputError, Outage, unknown_name
from docrelay.core.jsonl import Json, decode, encode_line
from docrelay.core.stop import stoppable_pool
from docrelay.core.terminal import plain_table
from docrelay.engine.services import Services
from docrelay.results.folder import ResultsFolder
from docrelay.results.suite_rows import About
from docrelay.suites.options import SuiteOptions
from docrelay.suites.protocol import Case, Suite
from docrelay.suites.run import chosen, load


@dataclass(frozen=True)
class Scored:
    """`rows` are in the order given. One that could not be scored has `error`, and a line in `problems`.

    `means` gives each metric and the count of `rows`, for each category and for `overall`. Printed, it is a table.
    """

    rows: list[Json]
    means: dict[str, Json]
    problems: list[str]
    notes: list[str]
    about: About

    def __str__(self) -> str:
        metrics = [metric for metric in self.about.main_metrics if metric.key in self.means["overall"]]
        lines = [
            [name, str(means["rows"]), *(m.shown(means.get(m.key)) for m in metrics)]
            for name, means in self.means.items()
        ]
        return "\n".join([plain_table(["", "rows", *(metric.title for metric in metrics)], lines), *self.notes])


def score_predictions(suite: Suite[Any], options: SuiteOptions, path: Path, output: Path | None) -> Scored:
    """A judge's verdicts and the spending are kept in `results_folder`, or else beside `output`."""
    if output and output.resolve() in (path.resolve(), Path(options.input_path).resolve()):
        raise InputError(f"--output would overwrite {output}, which is an input")
    data = load(suite, options)
    cases = {case.id: case for case in data.cases}
    wanted = {case.id: case for case in chosen(data, options)}
    predictions = suite.read_predictions(path)
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
    kept_in = options.results_folder or (output and output.with_name(f"{output.name}.kept"))
    folder = ResultsFolder(kept_in) if kept_in and options.judge_model else None
    with ExitStack() as resources:
        if folder:
            resources.enter_context(folder.writing())
        services = resources.enter_context(Services(options, folder, judge_temperature=suite.judge_temperature))
        suite.prepare(options, services, {})
        services.check_clients()
        pool = resources.enter_context(
            stoppable_pool(options.num_workers or options.default_workers, services.stopping)
        )
        scored = list(pool.map(lambda item: _score(suite, cases, item[1], options, services), predictions))
    rows = [row for _, row in scored]
    if output:
        replace_file(output, map(encode_line, rows))
    places = (place for place, _ in predictions)
    problems = [f"{place}: {row['detailed_error']}" for place, row in zip(places, rows, strict=True) if "error" in row]
    means, notes = _means(suite, wanted, [(task_id, row) for task_id, row in scored if task_id in wanted])
    if problems:
        notes.append(f"{len(problems)} rows could not be scored, and are left out.")
    return Scored(rows, means, problems, notes, suite.about)


def _score(
    suite: Suite[Any], cases: Mapping[str, Case[Any]], prediction: object, options: SuiteOptions, services: Services
) -> tuple[str | None, Json]:
    """The task's id, if the row names one, and the row out."""
    task_id = None
    try:
        prediction = decode(prediction) if isinstance(prediction, bytes) else prediction
        if not isinstance(prediction, dict):
            raise InputError("a prediction must be a JSON object")
        task_id = suite.task_of(prediction)
        if task_id not in cases:
            raise unknown_name("task", task_id[:200], cases)
        return task_id, suite.score(cases[task_id], prediction, options, services)
    except (InputError, Outage) as error:
        kind = "bad_row" if isinstance(error, InputError) else "scorer_error"
        return task_id, {"task_id": task_id, "error": kind, "detailed_error": str(error)}


def _means(
    suite: Suite[Any], cases: Mapping[str, Case[Any]], scored: list[tuple[str | None, Json]]
) -> tuple[dict[str, Json], list[str]]:
    notes = []
    if suite.last_prediction_counts:
        last = {task_id: row for task_id, row in scored if task_id}
        replaced = sum(task_id is not None for task_id, _ in scored) - len(last)
        if replaced:
            notes.append(f"{replaced} rows are left out, since a later row answers the same task.")
        scored = list(last.items())
    counted: list[tuple[str, Mapping[str, Any]]] = [
        (task_id, suite.metrics_of(row)) for task_id, row in scored if task_id and "error" not in row
    ]
    answered = {task_id for task_id, _ in scored}
    absent = {task_id: suite.unanswered(case) for task_id, case in cases.items() if task_id not in answered}
    if any(metrics is not None for metrics in absent.values()):
        counted += [(task_id, metrics) for task_id, metrics in absent.items() if metrics is not None]
        notes.append(f"{len(absent)} tasks have no prediction, and stay in the means, as the benchmark has it.")
    elif absent:
        notes.append(f"{len(absent)} of the {len(cases)} tasks have no prediction, and are left out.")
    groups = defaultdict(list)
    for task_id, row in sorted(counted, key=lambda pair: cases[pair[0]].category):
        groups[cases[task_id].category].append(row)
    groups["overall"] = [row for _, row in counted]
    means: dict[str, Json] = {}
    for name, rows in groups.items():
        values = {m.key: [row[m.key] for row in rows if row.get(m.key) is not None] for m in suite.about.metrics}
        means[name] = {"rows": len(rows)} | {m.key: m.of(values[m.key]) for m in suite.about.metrics if values[m.key]}
    return means, notes
