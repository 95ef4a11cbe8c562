"""Scoring work that was done elsewhere: a workspace on disk, or a judge's verdicts."""

from pathlib import Path
from statistics import fmean

from docrelay import sandbox
from docrelay.core.errors import InputError, Outage, unknown_name
from docrelay.core.files import AnyFiles
from docrelay.core.jsonl import Json
from docrelay.engine.services import Services
from docrelay.suites.deliverbench.assessing import NEEDS_JUDGE, assess, judge_view, labels, process_metrics
from docrelay.suites.deliverbench.drift import drift
from docrelay.suites.deliverbench.events import SOURCE, Catalog, Holdings, Release
from docrelay.suites.deliverbench.project import CHECKPOINTS, DELIVERABLES, Project, Unit
from docrelay.suites.deliverbench.rubric import FINAL
from docrelay.suites.deliverbench.verdicts import Verdicts, plain_verdict, read_verdicts
from docrelay.suites.deliverbench.view import build_view
from docrelay.suites.options import SuiteOptions
from docrelay.suites.protocol import Outcome

_FORMS = ("workspace", "verdicts", "hits")


def score_stored(project: Project, prediction: Json, options: SuiteOptions, services: Services) -> Json:
    if sum(form in prediction for form in _FORMS) != 1:
        raise InputError("a prediction needs just one of `workspace`, `verdicts` and `hits`")
    step = prediction.get("step")
    if step is not None and str(step) not in project.units:
        raise unknown_name("step", str(step)[:100], project.units)
    given = {key: value for key, value in prediction.items() if key not in (*_FORMS, "error")}
    if "workspace" in prediction:
        return given | _score_workspace(project, prediction["workspace"], step, options, services)
    if step is None:
        raise InputError(f"`verdicts` and `hits` need a `step`: a stage, or {FINAL}")
    outcome = _scored(assess(project.units[step], _stored_verdicts(project.units[step], prediction)))
    return given | outcome.verdict | dict(outcome.metrics)


def _stored_verdicts(unit: Unit, prediction: Json) -> Verdicts:
    criteria = unit.rubric.criteria
    if "verdicts" in prediction:
        return read_verdicts(prediction["verdicts"], criteria)
    hits, known = prediction["hits"], [criterion.id for criterion in criteria]
    if not isinstance(hits, list):
        raise InputError("`hits` must be a list of the ids of criteria")
    for name in hits:
        if name not in known:
            raise unknown_name("criterion", str(name)[:100], known)
    return {criterion.id: plain_verdict(criterion, criterion.id in hits, "As stored.") for criterion in criteria}


def _score_workspace(
    project: Project, path: object, step: str | None, options: SuiteOptions, services: Services
) -> Json:
    if services.judge is None:
        raise InputError(NEEDS_JUDGE)
    folder = Path(str(path))
    if not any((folder / part).is_dir() for part in (CHECKPOINTS, DELIVERABLES)):
        raise InputError(f"{str(path)[:300]} is no folder with {CHECKPOINTS} or {DELIVERABLES} in it")
    workspace = sandbox.read_any_files(folder)
    outcomes = {}
    for unit in [step] if step else project.units:
        view = build_view(project, unit, _as_of(project, unit, workspace), [])
        outcomes[unit] = assess(project.units[unit], judge_view(project, unit, view, options, services))
    row: Json = {"labels": labels(options)}
    if FINAL in outcomes:
        row["collateral_damage"] = drift(project, workspace, services.grader)
    units = {unit: _scored(outcome).verdict for unit, outcome in outcomes.items()}
    if step:
        return row | units[step] | dict(outcomes[step].metrics)
    stages = {stage: outcomes[stage].metrics for stage in project.stages}
    pass_rate = fmean(metrics["pass_rate"] for metrics in stages.values())
    return row | dict(outcomes[FINAL].metrics) | process_metrics(stages) | {"pass_rate": pass_rate, "units": units}


def _as_of(project: Project, unit: str, workspace: AnyFiles) -> AnyFiles:
    """With the project's own static sources, and only those responses that had come by then."""
    files = {name: content for name, content in workspace.items() if not name.startswith(SOURCE)}
    for stage in (project.stages[name] for name in project.stages_up_to(unit)):
        files |= stage.released
        for event in stage.events:
            outputs, facts = list(event.outputs), project.facts.get(event.id)
            if isinstance(event, Release):
                outputs += [event.review_output, event.technical_output]
            if isinstance(event, Catalog) and isinstance(facts, Holdings):
                outputs += [event.receipt_output, *(name for fact in facts.facts for name in fact.files.values())]
            files |= {name: workspace[name] for name in outputs if name in workspace}
    return files


def _scored(outcome: Outcome) -> Outcome:
    if outcome.missing:
        raise Outage(outcome.missing)
    return outcome
