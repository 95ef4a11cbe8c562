"""From a unit's frozen work to its verdicts, and from those to checks and figures."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from docrelay.core.errors import InputError
from docrelay.core.files import AnyFiles
from docrelay.core.jsonl import Json
from docrelay.engine.services import Services
from docrelay.grading.pages import why_no_pages
from docrelay.results.suite_rows import Check
from docrelay.suites.deliverbench.judging import RubricJudge
from docrelay.suites.deliverbench.project import Project, Script, Unit
from docrelay.suites.deliverbench.rubric import DIMENSIONS, FINAL, Criterion
from docrelay.suites.deliverbench.scripted import scripted_verdicts
from docrelay.suites.deliverbench.verdicts import Verdict, Verdicts, hits_of, still_open, without_contradictions
from docrelay.suites.deliverbench.view import Viewer
from docrelay.suites.options import SuiteOptions
from docrelay.suites.protocol import Outcome

NEEDS_JUDGE = "DeliverBench needs --judge_model: a model checks the rubrics, and plays the agent's colleagues"
TARGETS = {
    "final_artifact": "final_artifact_quality",
    "cross_file_relation": "cross_file_coherence",
    "package_delivery": "package_delivery",
}
_PASS_MARK = 0.9


def why_text_only(options: SuiteOptions) -> str | None:
    return "--text_only was given" if options.text_only else why_no_pages(options.unsafe_no_sandbox)


def labels(options: SuiteOptions) -> list[str]:
    if not options.judge_model:
        return ["scripted judge"]
    return ["text-only"] if why_text_only(options) else []


def script_of(project: Project) -> Script:
    if project.script is None:
        raise InputError(NEEDS_JUDGE)
    return project.script


def judge_view(project: Project, unit: str, view: AnyFiles, options: SuiteOptions, services: Services) -> Verdicts:
    viewer = Viewer(view, services, renders=not labels(options))
    if services.judge:
        return RubricJudge(project, unit, viewer, services).verdicts()
    return scripted_verdicts(script_of(project), project.units[unit].rubric, viewer.documents)


def assess(unit: Unit, given: Verdicts) -> Outcome:
    """A criterion with no verdict leaves the unit with no score, which is not 0."""
    criteria, verdicts = unit.rubric.criteria, without_contradictions(given, unit)
    undecided = still_open(criteria, verdicts)
    if undecided:
        first, name = undecided[0].id, unit.rubric.evaluation_unit
        cause = (
            f"{name} lacks a verdict on {len(undecided)} of its {len(criteria)} criteria ({first}: {verdicts[first]})"
        )
        checks = [_check(criterion, verdicts[criterion.id], {}) for criterion in criteria]
        return Outcome(checks=checks, verdict={"status": "judge_error"}, missing=cause)
    result, checks = unit.rubric.score(hits_of(verdicts)), []
    for criterion, entry in zip(criteria, result["criteria"], strict=True):
        verdict = verdicts[criterion.id]
        assert isinstance(verdict, Verdict)
        entry.update(verdict.model_dump(exclude_none=True))
        checks.append(_check(criterion, verdict, entry))
    is_final = unit.rubric.evaluation_unit == FINAL
    stage_metrics = {"step_score": result["score"], "pass_rate": float(result["score"] >= _PASS_MARK)}
    return Outcome(_final_metrics(result) if is_final else stage_metrics, checks, verdict=result)


def process_metrics(stages: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    """From each stage's own metrics."""
    scores = {f"step_score_{stage}": metrics["step_score"] for stage, metrics in stages.items()}
    return {"process_delivery_quality": fmean(scores.values())} | scores


def _final_metrics(result: Json) -> dict[str, float]:
    breakdown = result["breakdown"]
    metrics = {
        "final_delivery_quality": result["score"],
        "reward": result["score"],
        "final_delivery_quality_raw": result["score_raw"],
        "final_hurdle": float(bool(result["hurdles"])),
        **{key: breakdown["target"].get(target) for target, key in TARGETS.items()},
        **{f"final_dimension_{name}": breakdown["dimension"].get(name) for name in DIMENSIONS},
    }
    return {key: value for key, value in metrics.items() if value is not None}


def _check(criterion: Criterion, verdict: Verdict | str, entry: Json) -> Check:
    kind = "bonus" if criterion.bonus else criterion.kind
    category = criterion.dimension if kind == "positive" else f"{criterion.dimension}, {kind}"
    check = Check(id=criterion.id, passed=None, description=criterion.description, category=category)
    if isinstance(verdict, str):
        return check.model_copy(update={"evidence": verdict})
    counts = entry.get("effective_hit", verdict.hit)
    evidence: Sequence[str] = [verdict.reason, *verdict.evidence]
    if verdict.hit and not counts:
        evidence = [f"Met, but it needs {', '.join(entry['blocked_by'])}.", *evidence]
    passed = counts if criterion.kind == "positive" else not counts
    return check.model_copy(update={"passed": passed, "points": criterion.weight, "evidence": "\n".join(evidence)})
