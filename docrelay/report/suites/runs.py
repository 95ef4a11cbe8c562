"""Suites' folders, read into runs."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from docrelay.core.jsonl import Json
from docrelay.report.bootstrap import interval
from docrelay.results.folder import ResultsFolder
from docrelay.results.manifest import Manifest
from docrelay.results.suite_rows import About, Metric, SuiteRecord, SuiteRow, read_suite_rows


@dataclass
class SuiteRun:
    """One model in one folder. `tasks` has the last row of each step that has one, in the steps' order."""

    model: str
    folder: ResultsFolder
    manifest: Manifest
    record: SuiteRecord
    tasks: dict[str, list[SuiteRow]]
    name: str

    @property
    def about(self) -> About:
        return self.record.about

    @property
    def simulated(self) -> bool:
        return bool(self.manifest.models[self.model].get("simulated"))

    @property
    def label(self) -> str:
        return f"{self.name} (simulated)" if self.simulated else self.name

    @property
    def rows(self) -> list[SuiteRow]:
        return [row for rows in self.tasks.values() for row in rows]

    @cached_property
    def scored(self) -> dict[str, list[SuiteRow]]:
        """The tasks with a score for every step. Only these count."""
        return {
            task_id: rows
            for task_id, rows in self.tasks.items()
            if sum(row.is_scored for row in rows) == len(self.record.tasks[task_id].steps)
        }

    @property
    def counted_rows(self) -> list[SuiteRow]:
        return [row for rows in self.scored.values() for row in rows]

    @cached_property
    def missing(self) -> list[str]:
        """The tasks that were asked for, and have no score."""
        asked = self.manifest.plan.get(self.model, {}).get("tasks", {})
        return [task_id for task_id in self.record.tasks if task_id in asked and task_id not in self.scored]

    @cached_property
    def labels(self) -> list[str]:
        return sorted({label for row in self.rows for label in row.labels})

    @cached_property
    def signature(self) -> str:
        """All that two runs must share to be ranked together."""
        parts = [f"{self.about.name} v{self.about.version}", f"data:{self.record.digest[:12]}"]
        judge = self.manifest.judge
        if judge:
            parts.append(f"judge:{judge.get('model')}")
        if judge or self.record.settings:
            settings = json.dumps([judge, self.record.settings], sort_keys=True)
            parts.append(f"settings:{hashlib.sha256(settings.encode()).hexdigest()[:8]}")
        return "|".join([*parts, *self.labels, *(["simulated"] if self.simulated else [])])

    @property
    def why_not_ranked(self) -> str | None:
        if self.missing:
            return f"no score for {len(self.missing)} of its {len(self.missing) + len(self.scored)} tasks"
        if len(self.scored) < len(self.record.tasks):
            return f"ran {len(self.scored)} of the {len(self.record.tasks)} tasks"
        return None


def is_suite_folder(path: Path) -> bool:
    manifest = Manifest.load(ResultsFolder(path))
    return bool(manifest and manifest.suite)


def load_suite_runs(paths: Iterable[Path], *, reveal: bool = False) -> dict[str, list[SuiteRun]]:
    """By the suite's name. With `reveal`, rows have the parts that give answers away."""
    suites = defaultdict(list)
    for path in dict.fromkeys(path.resolve() for path in paths):
        for run in _runs_in(ResultsFolder(path), reveal):
            suites[run.about.name].append(run)
    for runs in suites.values():
        _name_apart(runs)
    return dict(suites)


def _runs_in(folder: ResultsFolder, reveal: bool) -> list[SuiteRun]:
    manifest = Manifest.load(folder)
    assert manifest and manifest.suite
    latest = {row.key: row for row in read_suite_rows(folder, reveal=reveal)}
    runs = []
    for model in manifest.models:
        tasks = {
            task_id: [latest[model, task_id, step] for step in task.steps if (model, task_id, step) in latest]
            for task_id, task in manifest.suite.tasks.items()
        }
        begun = {task_id: rows for task_id, rows in tasks.items() if rows}
        runs.append(SuiteRun(model, folder, manifest, manifest.suite, begun, model))
    return runs


def _name_apart(runs: list[SuiteRun]) -> None:
    """A model that ran in several folders gets each folder's name or, if that is not enough, its path."""
    for whole_path in (False, True):
        counts = Counter(run.name for run in runs)
        for run in runs:
            if counts[run.name] > 1:
                run.name = f"{run.model} [{run.folder.path if whole_path else run.folder.path.name}]"


def value_of(metric: Metric, rows: Iterable[SuiteRow]) -> float | None:
    values = [row.metrics[metric.key] for row in rows if metric.key in row.metrics]
    return metric.of(values) if values else None


def interval_of(metric: Metric, values: Sequence[tuple[str, float]]) -> Json:
    """`low` and `high`, from each row's task and value. Tasks are drawn, since a task's steps are not independent."""
    bounds = interval(pd.DataFrame(values, columns=["sample_id", "score"]))
    scale = len(values) if metric.counted else 1
    return {name: None if bound is None else bound * scale for name, bound in bounds.items()}


def figures(metrics: Sequence[Metric], rows: Sequence[SuiteRow]) -> Json:
    """Each metric under its key, and the interval of the first."""
    first = metrics[0]
    values = [(row.task_id, row.metrics[first.key]) for row in rows if first.key in row.metrics]
    found = {metric.key: value_of(metric, rows) for metric in metrics}
    return {first.key: found[first.key]} | interval_of(first, values) | found
