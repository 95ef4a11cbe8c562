"""One step of a relay: put the task to the editor, judge what comes back, and write the row."""

import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from docrelay.core.errors import ContextOverflow, ScorerFailure
from docrelay.core.fences import write_files
from docrelay.core.files import AnyFiles, as_shown, text_files
from docrelay.core.jsonl import Json
from docrelay.core.names import mismatch
from docrelay.core.templates import fill, load_template
from docrelay.editors.protocol import Editor, EditResult, Retry, Task
from docrelay.engine.edits import TimedEdit, journaled_edit
from docrelay.grading.grader import Grader
from docrelay.grading.targets import lost_target_keys, target_keys
from docrelay.grading.verdict import lost_verdict, shortcut_keys, verdict
from docrelay.models.usage import Usage
from docrelay.relay.plan import Relay, Step
from docrelay.relay.progress import ResultsLog
from docrelay.results import FORMAT_VERSION
from docrelay.results.journal import Journal
from docrelay.results.manifest import Rules
from docrelay.results.rows import file_keys, position_keys

# Past this many times the seed, a full context window is the model's own doing.
_BLOAT = 2


@dataclass(frozen=True)
class Stepper:
    log: ResultsLog
    grader: Grader
    rules: Rules

    def advance(self, relay: Relay, editor: Editor) -> Json:
        """Take the next step and return its row. After an `Outage` there is no row, and what was paid for is kept."""
        step = relay.step(self.log.position(relay).steps + 1)
        files = self.log.files(relay)
        journal = self.log.journal(relay, step.number)
        simulated = bool(editor.settings.get("simulated"))
        try:
            if self.rules.keep_going or any(text.strip() for text in files.values()):
                outcome = self._edited(relay, step, files, self._tries(relay, step, files, editor, journal), simulated)
            else:
                outcome = self._lost(relay, step, "the last step left no file with any text")
        except ContextOverflow as error:
            if _size(files) <= _BLOAT * _size(relay.environment.first_files):
                raise
            outcome = self._lost(relay, step, f"the model's own output has outgrown its context window: {error}")
        row = self._heading(relay, step) | {"simulated": simulated} | outcome
        self.log.append(relay, row)
        journal.discard()
        return row

    def _task(self, relay: Relay, step: Step, files: AnyFiles) -> Task:
        target_length = relay.environment.metadata.get("target_length")
        return Task(
            relay.shuffled(step, {**_shown_distractors(relay), **files}),
            step.instruction,
            step.target.names,
            domain=relay.environment.sample_type,
            current_length=sum(len(text.split()) for text in text_files(files).values()),
            target_length=target_length if isinstance(target_length, int) else None,
            random_seed=relay.random_seed(step),
            history=tuple(self.log.position(relay).history),
            binary=relay.environment.is_binary,
        )

    def _tries(self, relay: Relay, step: Step, files: AnyFiles, editor: Editor, journal: Journal) -> list[TimedEdit]:
        task = self._task(relay, step, files)
        tries = [journaled_edit(editor, task, journal, "try 1")]
        while len(tries) <= self.rules.repair:
            last = tries[-1].result
            feedback = self._feedback(relay, step, files, last)
            if not feedback:
                break
            task = replace(task, history=(*task.history, *last.messages), retry=Retry(feedback, last.files))
            try:
                tries.append(journaled_edit(editor, task, journal, f"try {len(tries) + 1}"))
            except ContextOverflow:  # No room to mend it, so the last try stands.
                break
        return tries

    def _feedback(self, relay: Relay, step: Step, before: AnyFiles, result: EditResult) -> str | None:
        """What a colleague could see without the seed. An edited state need not parse, so only names count there."""
        files = relay.environment.compared(relay.environment.document_in(result.files, step.target))
        problems = [f"The answer was {result.failure}."] if result.failure else []
        if wrong_names := mismatch(files, step.target.names):
            problems.append(f"Wrong files: {wrong_names[1]}.")
        elif not step.forward:
            with suppress(ScorerFailure):
                found = self.grader.compare(relay.environment, files)
                problems += [found["detailed_error"]] if "error" in found else found.get("problems", [])
        if self.rules.repair_accidents:
            problems += self._accidents(step, before, files)
        values = {"PROBLEMS": "\n".join(problems), "FILE_NAMES": ", ".join(step.target.names)}
        return fill(load_template("repair"), values) if problems else None

    def _accidents(self, step: Step, before: AnyFiles, after: AnyFiles) -> list[str]:
        from docrelay.grading.accidents.steps import step_accidents

        try:
            found = self.grader.in_worker(step_accidents, before, after, not step.forward)
        except ScorerFailure:
            return []
        return ["These changes look unintended. Keep any that the task asked for.", *found] if found else []

    def _edited(self, relay: Relay, step: Step, before: AnyFiles, tries: list[TimedEdit], simulated: bool) -> Json:
        environment, results = relay.environment, [result for result, _ in tries]
        last = results[-1]
        after = environment.document_in(last.files, step.target)
        reply = write_files(as_shown(last.files)) if last.reply is None else last.reply
        row = {
            "raw_llm_response": reply,
            "reasoning_content": last.reasoning,
            "finish_reason": last.finish_reason,
            "lenient": last.lenient,
            "llm_latency": sum(seconds for _, seconds in tries),
            "num_retries": sum(result.requests for result in results),
            **asdict(sum((result.usage for result in results), Usage())),
            **(shortcut_keys(environment, before, after, self.grader) if step.forward else {}),
            **target_keys(self.grader, environment, step.target, before, after),
            **verdict(self.grader, environment, step.target, after, failed=bool(last.failure), simulated=simulated),
        }
        messages = [message for result in results for message in result.messages]
        sometimes = {
            "failure": last.failure,
            "repairs": len(results) - 1,
            "collateral_damage": _harmed_distractors(relay, step, last),
            # One question and its answer are in the row already.
            "trajectory": messages if len(messages) > 2 or self.rules.conversation == "continuous" else None,
        }
        row |= file_keys(reply, last.files, step.target.names, self.log.folder.blobs)
        return last.row_keys | row | {key: value for key, value in sometimes.items() if value}

    def _lost(self, relay: Relay, step: Step, cause: str) -> Json:
        no_call = {"raw_llm_response": "", "reasoning_content": None, "finish_reason": None, "lenient": False}
        spent = {"llm_latency": 0.0, "num_retries": 0} | asdict(Usage())
        unmade = lost_target_keys(relay.environment, step.target)
        return no_call | spent | unmade | lost_verdict(self.grader, relay.environment, step.target, cause)

    def _heading(self, relay: Relay, step: Step) -> Json:
        response_id = secrets.token_hex(12)
        return {
            "format_version": FORMAT_VERSION,
            "sample_id": relay.environment.sample_id,
            "sample_type": relay.environment.sample_type,
            "model_name": relay.model,
            "distractor_included": relay.distractors,
            "relay_id": relay.id,
            "relay_index": relay.repeat,
            "response_id": response_id,
            "timestamp": datetime.now().strftime("%Y-%m-%d_%H-%M-%S"),
            "initial_state_id": relay.environment.start.state_id,
            **position_keys(step.number, step.target.state_id, response_id, self.log.position(relay).last),
            "edit_prompt": step.instruction,
            "edit_size": None,
            "shortcut": None,
        }


def _shown_distractors(relay: Relay) -> AnyFiles:
    return relay.environment.distractors if relay.distractors else {}


def _harmed_distractors(relay: Relay, step: Step, result: EditResult) -> list[str]:
    shown = {name: text for name, text in _shown_distractors(relay).items() if name not in step.target.names}
    left = result.files if result.whole_workspace else shown | result.files
    return [name for name, text in shown.items() if left.get(name) != text]


def _size(files: AnyFiles) -> int:
    return sum(map(len, files.values()))
