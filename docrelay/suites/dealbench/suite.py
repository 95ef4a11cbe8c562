"""DealBench-100 as a suite: one step a task, scored from the calls that the agent made."""

import json
from collections.abc import Mapping

from pydantic import TypeAdapter, ValidationError

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json, is_nested_too_deeply
from docrelay.editors.protocol import Task
from docrelay.engine.services import Services
from docrelay.results.suite_rows import About, Check, Metric
from docrelay.suites.dealbench.controls import CONTROLS
from docrelay.suites.dealbench.loading import PUBLISHED_TASKS, Deal, load
from docrelay.suites.dealbench.task import ToolStep
from docrelay.suites.dealbench.verdict import collateral_damage, verdict
from docrelay.suites.dealbench.world import World, replay
from docrelay.suites.options import SuiteOptions
from docrelay.suites.protocol import Case, Data, Outcome, Suite, Workload
from docrelay.suites.step import Step

_CATEGORIES = ("discovery", "model_accuracy", "decision", "committed_state", "deliverable", "readback", "containment")
_STEPS = TypeAdapter(list[ToolStep])
_CHARS_PER_TOKEN = 3  # JSON is denser than prose.
_LONGEST_EVIDENCE = 2_000
# Long, or of an earlier scoring: a run's own row can be a prediction.
_NOT_PASSED_ON = ("steps", "trajectory", "error", "metrics", "verdict")


class DealBench(Suite[Deal]):
    about = About(
        name="dealbench",
        title="DealBench-100",
        version=1,
        credit="DealBench-100 is by Blobfish AI, and its tasks are under CC BY 4.0.",
        metrics=[
            Metric(key="score", title="DealScore", decimals=2),
            Metric(key="passed", title="strict passes", counted=True),
            *(Metric(key=name, title=name.replace("_", " "), decimals=2, minor=True) for name in _CATEGORIES),
        ],
        published_tasks=PUBLISHED_TASKS,
    )
    takes_tools = brings_tools = True
    controls = CONTROLS

    def load(self, options: SuiteOptions) -> Data[Deal]:
        return load(options.input_path, options.dataset_revision)

    def play(self, step: Step[Deal]) -> Outcome:
        deal = step.case.content
        result = step.edit(Task({}, deal.task.prompt, (), domain="dealbench", tools=World(deal.task, deal.tools)))
        world = replay(deal.task, _STEPS.validate_python(result.row_keys["steps"]))
        found = verdict(world)
        checks = [Check(**check | {"evidence": _in_words(check["evidence"])}) for check in found.pop("checks")]
        return Outcome(self.metrics_of(found), checks, collateral_damage(world), verdict=found)

    def score(self, case: Case[Deal], prediction: Json, options: SuiteOptions, services: Services) -> Json:
        if "steps" not in prediction or is_nested_too_deeply(prediction["steps"]):
            raise InputError("a prediction needs `steps`: a list of calls, each with `tool` and `arguments`")
        try:
            steps = _STEPS.validate_python(prediction["steps"])
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{'.'.join(['steps', *map(str, fault['loc'])])}: {fault['msg']}") from None
        world = replay(case.content.task, steps)
        given = {key: value for key, value in prediction.items() if key not in _NOT_PASSED_ON}
        return given | verdict(world) | {"collateral_damage": collateral_damage(world)}

    def metrics_of(self, scored: Json) -> Mapping[str, float]:
        return {"score": scored["score"], "passed": float(scored["passed"]), **scored["category_scores"]}

    def forecast(self, case: Case[Deal], step: str) -> tuple[Workload, Workload]:
        """An agent that makes the oracle's calls, one a turn."""
        deal = case.content
        trace = replay(deal.task, deal.task.oracle_steps).trace
        context = len(deal.task.prompt) + len(json.dumps([vars(tool) for tool in deal.tools]))
        read, written = context, 0
        for call in trace:
            asked = len(call["tool"]) + len(json.dumps(call["arguments"]))
            context += asked + len(json.dumps(call["result"]))
            read, written = read + context, written + asked
        return Workload(len(trace) + 1, read // _CHARS_PER_TOKEN, written // _CHARS_PER_TOKEN), Workload(0, 0, 0)


def _in_words(evidence: object) -> str:
    text = evidence if isinstance(evidence, str) else json.dumps(evidence, ensure_ascii=False)
    return "nothing was written" if evidence is None else text[:_LONGEST_EVIDENCE]
