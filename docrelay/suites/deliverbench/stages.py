"""One step of a project: the opening, a stage, or FINAL. The workspace and the conversation come from earlier rows."""

import re
from dataclasses import replace
from functools import partial

from docrelay.core.errors import Outage
from docrelay.core.files import AnyFiles
from docrelay.core.jsonl import Json
from docrelay.core.templates import fill, load_template
from docrelay.editors.command import OUT_OF_TIME
from docrelay.editors.protocol import Task
from docrelay.editors.remote import RemoteEditor
from docrelay.suites.deliverbench.assessing import assess, judge_view, labels, process_metrics, script_of
from docrelay.suites.deliverbench.classifying import Classifier, ModelClassifier
from docrelay.suites.deliverbench.documents import Documents
from docrelay.suites.deliverbench.drift import drift
from docrelay.suites.deliverbench.events import SOURCE
from docrelay.suites.deliverbench.judging import listing
from docrelay.suites.deliverbench.project import CURRENT, DELIVERABLES, OPENING, Project, folder_of, under, within
from docrelay.suites.deliverbench.responders import UnreadableInput, respond
from docrelay.suites.deliverbench.rubric import FINAL
from docrelay.suites.deliverbench.scripted import ScriptedClassifier
from docrelay.suites.deliverbench.view import build_view
from docrelay.suites.protocol import Outcome
from docrelay.suites.step import Step

_HALTED = "halted"
_ABSOLUTE_WORKSPACE = re.compile(r"(?<![A-Za-z0-9_./~-])/workspace(?:/(?=[^\s`'\")])|(?P<alone>/|(?![A-Za-z0-9_-])))")


def play(step: Step[Project]) -> Outcome:
    for row in step.earlier:
        if row.verdict.get("status") == _HALTED:
            raise Outage(f"{row.failure}. The benchmark ends the project there; a new try needs a new --results_folder")
    if step.name == OPENING:
        return _opening(step)
    return _final(step) if step.name == FINAL else _stage(step)


def _opening(step: Step[Project]) -> Outcome:
    project = step.case.content
    prompt = fill(
        load_template(f"deliverbench_opening_{project.language}"), {"BACKGROUND": _relative(project.background)}
    )
    result = step.edit(Task({}, prompt, (), domain="deliverbench"))
    return Outcome(failure=None if (result.reply or "").strip() else "no acknowledgement")


def _stage(step: Step[Project]) -> Outcome:
    project, folder = step.case.content, folder_of(step.name)
    before = step.files_of(step.earlier[-1]) if step.earlier else {}
    try:
        files, receipts = _release(step, before)
    except UnreadableInput as error:
        return Outcome(verdict={"status": _HALTED}, missing=str(error))
    task = Task(
        files,
        _assignment(step, before, files),
        (),
        domain="deliverbench",
        history=step.history,
        binary=True,
        # Later stages' folders too, since each must begin empty.
        read_only=(SOURCE, *(folder_of(stage) for stage in project.stages if stage != step.name)),
        folders=(folder, CURRENT, DELIVERABLES),
    )
    result = step.edit(task)
    if (result.failure or "").startswith(OUT_OF_TIME):
        return Outcome(verdict={"status": _HALTED}, files=result.files, missing=f"{step.name} {result.failure}")
    left = result.files or files  # Work that is over the limits of size comes back as no files at all.
    frozen = {name: content for name, content in left.items() if not name.startswith(CURRENT)}
    frozen = within(folder, under(CURRENT, left)) | frozen
    undone = result.row_keys["undone"] if result.files else []
    view = build_view(project, step.name, frozen, [*_receipts(step), *receipts], undone)
    outcome = _judged(step, view)
    damage = [{"kind": "undone", "file": name, "key": "a change to a read-only file"} for name in undone]
    return replace(outcome, verdict=outcome.verdict | {"responses": receipts}, files=frozen, collateral_damage=damage)


def _final(step: Step[Project]) -> Outcome:
    project, workspace = step.case.content, step.files_of(step.earlier[-1])
    outcome = _judged(step, build_view(project, FINAL, workspace, _receipts(step)))
    package = within(DELIVERABLES, under(DELIVERABLES, workspace))
    outcome = replace(outcome, files=package, collateral_damage=drift(project, workspace, step.services.grader))
    stages = [row for row in step.earlier if row.step in project.stages]
    unscored = [row.step for row in stages if not row.is_scored]
    if outcome.missing or unscored:
        return replace(outcome, missing=outcome.missing or f"the project has no figures until {unscored[0]} is graded")
    return replace(outcome, metrics={**outcome.metrics, **process_metrics({row.step: row.metrics for row in stages})})


def _judged(step: Step[Project], view: AnyFiles) -> Outcome:
    project = step.case.content
    verdicts = judge_view(project, step.name, view, step.options, step.services)
    return replace(assess(project.units[step.name], verdicts), labels=labels(step.options))


def _release(step: Step[Project], before: AnyFiles) -> tuple[dict[str, str | bytes], list[Json]]:
    """The workspace with this stage's sources and responses, and the responses' receipts. No file is replaced."""
    project, judge = step.case.content, step.services.judge
    classifier: Classifier = ModelClassifier(judge) if judge else ScriptedClassifier(script_of(project))
    files, receipts = {**project.stages[step.name].released, **before}, []
    for event in project.stages[step.name].events:
        documents = Documents(files, step.services.grader)
        response = step.keep(f"response {event.id}", partial(respond, event, project, documents, classifier))
        files = response["files"] | files
        receipts.append(response["receipt"])
    return dict(sorted(files.items())), receipts


def _receipts(step: Step[Project]) -> list[Json]:
    return [receipt for row in step.earlier for receipt in row.verdict.get("responses", [])]


def _assignment(step: Step[Project], before: AnyFiles, files: AnyFiles) -> str:
    project = step.case.content
    text = project.stages[step.name].assignment
    if not step.earlier or isinstance(step.editor, RemoteEditor):  # An MCP client may have been started anew.
        text = f"{project.background}\n\n{text}"
    values = {
        "ASSIGNMENT": _relative(text),
        "STAGE": step.name,
        "FOLDER": folder_of(step.name),
        "NEW_FILES": listing([name for name in files if name not in before]),
        "OLD_FILES": listing(list(before)),
    }
    return fill(load_template("deliverbench_stage"), values)


def _relative(text: str) -> str:
    """The reference's workspace is /workspace. A command agent must not write to the user's own folder of that name."""
    return _ABSOLUTE_WORKSPACE.sub(lambda found: "" if found["alone"] is None else "./", text)
