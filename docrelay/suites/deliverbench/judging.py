"""The judge: the shared tool loop over a read-only view, asked about eight criteria at a time."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count

from docrelay.core.errors import Outage
from docrelay.core.jsonl import Json
from docrelay.core.stop import INTERRUPTED
from docrelay.core.templates import fill, load_template
from docrelay.editors.loop import ToolLoop
from docrelay.editors.prompts import AgentPrompts
from docrelay.editors.protocol import Task
from docrelay.editors.workspace import Scripts
from docrelay.engine.services import Services
from docrelay.models.messages import Message, Reply
from docrelay.models.serialization import question_key
from docrelay.suites.deliverbench.project import Project
from docrelay.suites.deliverbench.responders import sha256
from docrelay.suites.deliverbench.rubric import Criterion
from docrelay.suites.deliverbench.verdicts import Verdict, Verdicts, read_verdicts, still_open, without_contradictions
from docrelay.suites.deliverbench.view import ROOT, Viewer, inventory

BATCH = 8
_BATCHES_AT_ONCE = 4
# Fixed, so that the limits that a user sets for the editor do not change the judge.
_TURNS, _TOKENS, _SCRIPT_SECONDS, _SCRIPT_OUTPUT = 60, 5_000_000, 120, 20_000
_MOST_LISTED = 400


class RubricJudge:
    """Each turn is kept with the folder's judgements, by the view's hashes. The same work gets the same verdicts."""

    def __init__(self, project: Project, unit: str, viewer: Viewer, services: Services) -> None:
        assert services.judge
        self._project, self._unit, self._viewer = project, project.units[unit], viewer
        self._client, self._answers = services.judge.client, services.judge.answers
        self._digest = sha256(json.dumps(inventory(viewer.files)))
        scripts = Scripts(_SCRIPT_SECONDS, _SCRIPT_OUTPUT, services.options.unsafe_no_sandbox, services.execute)
        has_sandbox = services.sandbox_kind is not None
        self._loop = ToolLoop(self._client, AgentPrompts("agent"), "basic", _TURNS, _TOKENS, scripts, has_sandbox)

    def verdicts(self) -> Verdicts:
        """What stays open after all tries is not asked about again in this run. Each later run tries it once more."""
        criteria = self._unit.rubric.criteria
        batches = [criteria[start : start + BATCH] for start in range(0, len(criteria), BATCH)]
        verdicts = without_contradictions(_together(self._judge_batch, batches), self._unit)
        for run in count(1):
            undecided = still_open(criteria, verdicts)
            given_up = self._key(self._prompt(criteria), f"given up in run {run}")
            if not undecided or self._answers.get(given_up) is None:
                break
            again = _together(partial(self._try, f"after run {run}"), [[criterion] for criterion in undecided])
            verdicts = without_contradictions({**verdicts, **again}, self._unit)
        if undecided:
            self._answers.keep(given_up, lambda: {"open": [criterion.id for criterion in undecided]})
        return verdicts

    def _judge_batch(self, batch: Sequence[Criterion]) -> Verdicts:
        verdicts = dict(self._try("first", batch))
        undecided = still_open(batch, verdicts)
        if undecided:
            verdicts |= self._try("second", undecided)
        for criterion in still_open(batch, verdicts):
            verdicts |= self._try("alone", [criterion])
        return verdicts

    def _try(self, name: str, criteria: Sequence[Criterion]) -> Verdicts:
        prompt = self._prompt(criteria)
        key = self._key(prompt, name)

        def keep(part: str, work: Callable[[], Json]) -> Json:
            return self._answers.keep(f"{key}: {part}", work)

        def converse() -> Json:
            files = dict(self._viewer.files)
            task = Task(files, prompt, (), keep=keep, binary=True, plain=True, tools=self._viewer, read_only=(ROOT,))
            return {"reply": self._loop.edit(task).reply or ""}

        try:
            reply = Reply(Message.assistant(keep("reply", converse)["reply"]))
        except Outage as error:
            cause = INTERRUPTED if str(error) == INTERRUPTED else f"the judge {self._client.spec.model}: {error}"
            raise Outage(cause) from None
        return read_verdicts((reply.json_object or {}).get("verdicts"), criteria)

    def _key(self, prompt: str, name: str) -> str:
        return question_key(self._client.spec, f"{self._digest} {name}\n{prompt}")

    def _prompt(self, criteria: Sequence[Criterion]) -> str:
        """It shows no weight, dependency or other verdict."""
        shown = [
            criterion.model_dump(include={"id", "description", "artifact_scope"}) | {"criterion_type": criterion.kind}
            for criterion in criteria
        ]
        notes = ["pages" if self._viewer.renders else "text_only"]
        if any(criterion.is_language_hurdle for criterion in criteria):
            notes.append("language")
        values = {
            "JUDGE_INSTRUCTION": self._project.judge_instruction,
            "TASK_PROMPT": self._unit.task_prompt,
            "FILES": listing(list(self._viewer.files)),
            "NOTES": "\n".join(load_template(f"deliverbench_judge_{note}") for note in notes),
            "CRITERIA": json.dumps(shown, ensure_ascii=False, indent=1),
        }
        return fill(load_template("deliverbench_judge"), values)


def listing(names: Sequence[str]) -> str:
    lines = [json.dumps(name, ensure_ascii=False) for name in names[:_MOST_LISTED]]
    if len(names) > _MOST_LISTED:
        lines.append(f"and {len(names) - _MOST_LISTED} more")
    return "\n".join(lines) or "(none)"


def _together(judge: Callable[[Sequence[Criterion]], Verdicts], batches: Sequence[Sequence[Criterion]]) -> Verdicts:
    """After an outage in one batch, those in flight are still waited for, since their turns are paid."""
    verdicts: dict[str, Verdict | str] = {}
    with ThreadPoolExecutor(_BATCHES_AT_ONCE) as pool:
        for found in pool.map(judge, batches):
            verdicts |= found
    return verdicts
