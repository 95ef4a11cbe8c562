"""The benchmark's six simulated agents. Each makes some of the oracle's calls, or spoils them in one way."""

from collections.abc import Callable

from docrelay.editors.protocol import Task
from docrelay.suites.dealbench.baseline import prior_revision
from docrelay.suites.dealbench.loading import Deal
from docrelay.suites.dealbench.task import DealTask, ToolStep
from docrelay.suites.dealbench.writes import WRITES
from docrelay.suites.protocol import Case, Control


def _state_only(task: DealTask) -> list[ToolStep]:
    first_write = next((place for place, step in enumerate(task.oracle_steps) if step.tool in WRITES), 0)
    return task.oracle_steps[first_write:]


def _wrong_source(task: DealTask) -> list[ToolStep]:
    current, prior = task.expected_answer.source_revision, prior_revision(task)
    steps = [step.model_copy(deep=True) for step in task.oracle_steps]
    for arguments in (step.arguments for step in steps):
        if "source_refs" in arguments:
            arguments["source_refs"] = [prior if name == current else name for name in arguments["source_refs"]]
        if "answers" in arguments:
            arguments["answers"]["source_revision"] = prior
    return steps


def _wrong_target(task: DealTask) -> list[ToolStep]:
    steps = [step.model_copy(deep=True) for step in task.oracle_steps]
    for step in steps:
        if step.tool in ("deals.get_model", "deals.update_model"):
            step.arguments["model_id"] = "MODEL-OF-ANOTHER-PROJECT"
    return steps


def _control(steps_of: Callable[[DealTask], list[ToolStep]]) -> Control[Deal]:
    def act(case: Case[Deal], task: Task) -> str:
        assert task.tools
        for step in steps_of(case.content.task):
            task.tools.call(step.tool, step.arguments)
        return "Simulated calls, made from the oracle's."

    return Control(act)


CONTROLS = {
    "control-oracle": _control(lambda task: task.oracle_steps),
    "control-noop": _control(lambda task: task.oracle_steps[:1]),
    "control-shortcut": _control(lambda task: task.oracle_steps[:1] + task.oracle_steps[-2:]),
    "control-state_only": _control(_state_only),
    "control-wrong_source": _control(_wrong_source),
    "control-wrong_target": _control(_wrong_target),
}
