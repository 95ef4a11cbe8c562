"""A suite's run, from its options to its last row: load, check, record the manifest, play."""

import logging
import platform
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from docrelay import __version__
from docrelay.core.errors import InputError, unknown_name
from docrelay.editors.command import CommandAgent
from docrelay.editors.protocol import Editor
from docrelay.editors.python import PythonEditor
from docrelay.editors.remote import RemoteEditor
from docrelay.editors.serving import require_mcp
from docrelay.engine.batching import set_up_batches
from docrelay.engine.editors import AGENTIC, build_agent, build_editor
from docrelay.engine.episode import Pause, Progress
from docrelay.engine.options import RunOptions
from docrelay.engine.runner import Runner
from docrelay.engine.running import run_episodes
from docrelay.engine.services import Services
from docrelay.results.folder import ResultsFolder
from docrelay.results.manifest import Manifest, Rules
from docrelay.results.suite_rows import SuiteRecord, TaskRecord
from docrelay.suites.log import SuiteLog
from docrelay.suites.options import SuiteOptions
from docrelay.suites.protocol import Case, Control, Data, Suite
from docrelay.suites.step import Step

log = logging.getLogger(__name__)

EditorFactory = Callable[[str, RunOptions, Services], Editor]


def editors_for(suite: Suite[Any]) -> EditorFactory:
    def make_editor(name: str, options: RunOptions, services: Services) -> Editor:
        if name.startswith("control-"):
            if name not in suite.controls:
                raise unknown_name("control", name, suite.controls)
            return suite.controls[name]
        if suite.takes_tools or name.startswith(AGENTIC):
            return build_agent(name, options, services, needs_scripts=suite.has_workspace)
        return build_editor(name, options, services)

    return make_editor


@contextmanager
def open_suite(
    suite: Suite[Any], options: SuiteOptions, make_editor: EditorFactory, stopping: threading.Event | None = None
) -> Iterator["SuiteRun"]:
    """A run that holds its folder's lock and has settled what is to be done. A dry run takes and changes nothing."""
    data = load(suite, options)
    cases = chosen(data, options)
    folder = ResultsFolder(options.folder_of(suite.about.name))
    with ExitStack() as resources:
        if not options.dry_run:
            resources.enter_context(folder.writing())
        rows = SuiteLog(folder)
        services = resources.enter_context(
            Services(options, folder, stopping=stopping, judge_temperature=suite.judge_temperature)
        )
        resources.callback(rows.close)
        editors = {name: make_editor(name, options, services) for name in dict.fromkeys(options.model_names)}
        set_up_batches(editors, options, services)
        run = SuiteRun(suite, data, cases, options, rows, services, editors)
        run.prepare()
        yield run


def load(suite: Suite[Any], options: SuiteOptions) -> Data[Any]:
    data = suite.load(options)
    if not data.cases:
        raise InputError(f"{options.input_path} holds no task of {suite.about.title}")
    task_id, count = Counter(case.id for case in data.cases).most_common(1)[0]
    if count > 1:
        raise InputError(f"{options.input_path} has {count} tasks with the id {task_id}")
    return data


def chosen(data: Data[Any], options: SuiteOptions) -> list[Case[Any]]:
    ids, categories = {case.id for case in data.cases}, {case.category for case in data.cases}
    for task_id in options.sample_id:
        if task_id not in ids:
            raise unknown_name("task", task_id, ids)
    for category in (*options.domains, *options.skip_domains):
        if category not in categories:
            raise unknown_name("category", category, categories)
    ids = set(options.sample_id) or ids
    categories = (set(options.domains) or categories) - set(options.skip_domains)
    cases = [case for case in data.cases if case.id in ids and case.category in categories]
    if not cases:
        raise InputError("no task is left by these choices")
    return cases


class SuiteEpisode:
    """One editor's task as the engine sees it. A run takes each step that has no score once."""

    def __init__(self, run: "SuiteRun", model_name: str, case: Case[Any]) -> None:
        self.model_name, self.sample_id, self.length, self.case = model_name, case.id, len(case.steps), case
        self.to_take = deque(step for step in case.steps if not run.log.is_scored(model_name, case.id, step))
        self.missing: str | None = None
        self._run = run

    def steps_left(self) -> int:
        return len(self.to_take)

    def advance(self) -> float | None:
        run, case, model, name = self._run, self.case, self.model_name, self.to_take[0]
        editor = run.editors[model]
        if isinstance(editor, Control):
            editor = replace(editor, case=case)
        earlier = [run.log.rows[model, case.id, step] for step in case.steps[: case.steps.index(name)]]
        journal = run.log.journal(model, case.id, name, run.services.stop)
        step = Step(case, name, model, editor, earlier, run.options, run.services, journal, run.folder.blobs)
        outcome = run.suite.play(step)
        row = step.row(run.suite.about.name, outcome)
        run.log.append(row, hide_reply=outcome.hide_reply)
        if row.is_scored:
            journal.discard()
        self.missing = self.missing or outcome.missing
        self.to_take.popleft()
        return row.total_usd


class SuiteRun:
    """Only `play` makes calls."""

    def __init__(
        self,
        suite: Suite[Any],
        data: Data[Any],
        cases: list[Case[Any]],
        options: SuiteOptions,
        rows: SuiteLog,
        services: Services,
        editors: Mapping[str, Editor],
    ) -> None:
        self.suite, self.data, self.options, self.services, self.editors = suite, data, options, services, editors
        self.log, self.folder = rows, rows.folder
        self.episodes = [SuiteEpisode(self, model, case) for case in cases for model in editors]

    @property
    def unfinished(self) -> list[SuiteEpisode]:
        return [episode for episode in self.episodes if episode.steps_left() or episode.missing]

    def prepare(self) -> None:
        for name, editor in self.editors.items():
            self._fit(name, editor)
        manifest = self._manifest(self.suite.prepare(self.options, self.services, self.editors))
        if self.options.dry_run:
            return
        if self.unfinished:
            self.services.check_clients()
        manifest.save(self.folder)
        self.log.open()

    def play(self, on_progress: Callable[[Progress], object]) -> Runner:
        """Run what is unfinished. The runner that is returned tells how that ended."""
        episodes = self.unfinished
        if not episodes:
            log.info("All %d tasks are done already.", len(self.episodes))
        runner = run_episodes(episodes, self.editors, self.options, self.services, on_progress)
        for episode in episodes:
            if episode.missing and not episode.steps_left():
                runner.pauses.append(Pause(episode.model_name, episode.sample_id, episode.missing))
        self.suite.export(self.folder, self.data, list(self.log.rows.values()))
        return runner

    def _fit(self, name: str, editor: Editor) -> None:
        if isinstance(editor, RemoteEditor):
            editor.take_plain_tasks(self.data.tools, has_workspace=self.suite.has_workspace)
        if isinstance(editor, CommandAgent) and self.suite.brings_tools:
            require_mcp(f"{name} reaches the tools over MCP, and so")
        if isinstance(editor, PythonEditor) and self.suite.has_workspace and not editor.binary:
            raise InputError(f"{name} would get files that are not text; give it `binary = True` if it can take bytes")

    def _manifest(self, settings: dict[str, Any]) -> Manifest:
        judge = self.services.judge
        tasks = {
            case.id: TaskRecord(category=case.category, digest=case.digest, steps=list(case.steps))
            for case in self.data.cases
        }
        record = SuiteRecord(about=self.suite.about, settings=settings, tasks=tasks)
        planned = {episode.sample_id: [episode.length] for episode in self.episodes}
        has_scripts = any("agent_tools" in editor.settings for editor in self.editors.values())
        sandbox = self.services.sandbox_kind if has_scripts else None
        asked = Manifest(
            rules=Rules(kind="suite"),
            suite=record,
            scorer_version=self.suite.about.version,
            judge=judge.client.settings if judge else None,
            models={name: editor.settings for name, editor in self.editors.items()},
            environments={case.id: case.digest for case in self.data.cases},
            plan={name: {"tasks": planned} for name in self.editors},
            datasets=[{"source": self.data.source, "revision": self.data.revision, "sha256": record.digest}],
            versions=[{"docrelay": __version__, "python": platform.python_version()}],
            sandboxes=[sandbox] if sandbox else [],
        )
        begun = {(model, task_id) for model, task_id, _ in self.log.rows}
        for episode in self.unfinished:
            if self.log.has_journal(episode.model_name, episode.sample_id, episode.to_take[0]):
                begun.add((episode.model_name, episode.sample_id))
        stored = Manifest.load(self.folder)
        if stored is None and (begun or any(self.folder.rows())):
            raise InputError(
                f"{self.folder.manifest} is missing, so the folder's rows cannot be shown to be comparable"
            )
        if stored is None:
            return asked
        return stored.extended(asked, {model for model, _ in begun}, {task_id for _, task_id in begun})
