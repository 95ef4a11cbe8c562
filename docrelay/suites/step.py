"""One step of a suite's task: what the suite is handed, and the row that comes of it."""

import json
import secrets
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Generic

from docrelay.core.files import as_bytes, text_or_bytes
from docrelay.core.jsonl import Json
from docrelay.editors.protocol import Editor, EditResult, Task, is_read_only
from docrelay.editors.toolbox import Call, Recorder
from docrelay.engine.edits import TimedEdit, journaled_edit
from docrelay.engine.services import Services
from docrelay.models.messages import Message, ToolCall
from docrelay.models.serialization import dump_messages
from docrelay.models.usage import Usage
from docrelay.results.blobs import Blobs
from docrelay.results.journal import Journal
from docrelay.results.suite_rows import SuiteRow
from docrelay.suites.options import SuiteOptions
from docrelay.suites.protocol import Case, Content, Outcome


@dataclass
class Step(Generic[Content]):
    """`earlier` are the rows of the task's earlier steps. `services` has the judge."""

    case: Case[Content]
    name: str
    model_name: str
    editor: Editor
    earlier: Sequence[SuiteRow]
    options: SuiteOptions
    services: Services
    journal: Journal
    blobs: Blobs
    _edits: list[TimedEdit] = field(default_factory=list)

    @property
    def simulated(self) -> bool:
        return bool(self.editor.settings.get("simulated"))

    @property
    def history(self) -> tuple[Json, ...]:
        """All that was said in this task so far, for a `Task` that goes on with the conversation."""
        before = [message for row in self.earlier for message in row.trajectory]
        return (*before, *(message for result, _ in self._edits for message in result.messages))

    def edit(self, task: Task, name: str = "edit") -> EditResult:
        """Put a plain task to the editor, once however often the step is taken.

        The calls to `task.tools` are in the result's `row_keys["steps"]`. Score from those: on resuming, the result
        may come from the journal, with no call made to the tools. `row_keys["undone"]` names the read-only files
        that the editor changed, which are put back.
        """
        edit = journaled_edit(_Watched(self.editor), replace(task, plain=True), self.journal, name)
        self._edits.append(edit)
        return edit.result

    def keep(self, name: str, work: Callable[[], Json]) -> Json:
        """What `work` returns, done once. Every paid call that is neither the editor's nor the judge's goes here."""
        return self.journal.keep(name, work)

    def files_of(self, row: SuiteRow) -> dict[str, str | bytes]:
        return {name: text_or_bytes(data) for name, data in self.blobs.get_files(row.files).items()}

    def row(self, suite_name: str, outcome: Outcome) -> SuiteRow:
        results = [result for result, _ in self._edits]
        last = results[-1] if results else EditResult({})
        failure = outcome.missing or outcome.failure or last.failure
        models = sorted({model for result in results for model in result.row_keys.get("answered_by", ())})
        return SuiteRow(
            suite=suite_name,
            task_id=self.case.id,
            category=self.case.category,
            step=self.name,
            model_name=self.model_name,
            response_id=secrets.token_hex(12),
            timestamp=datetime.now().strftime("%Y-%m-%d_%H-%M-%S"),
            simulated=self.simulated,
            status="scorer_error" if outcome.missing else "model_error" if failure else "ok",
            failure=failure,
            metrics={} if outcome.missing else dict(outcome.metrics),
            checks=list(outcome.checks),
            collateral_damage=list(outcome.collateral_damage),
            labels=list(outcome.labels),
            verdict=outcome.verdict,
            reply=last.reply,
            trajectory=[message for result in results for message in result.messages],
            steps=[call for result in results for call in result.row_keys.get("steps", ())],
            files={name: self.blobs.put(as_bytes(content)) for name, content in outcome.files.items()},
            finish_reason=last.finish_reason,
            llm_latency=sum(seconds for _, seconds in self._edits),
            answered_by=models,
            **asdict(sum((result.usage for result in results), Usage())),
        )


@dataclass(frozen=True)
class _Watched:
    """Gives every kind of editor the same account: its calls, a whole trajectory, and read-only files as they were."""

    editor: Editor

    @property
    def settings(self) -> Json:
        return self.editor.settings

    def edit(self, task: Task) -> EditResult:
        recorder = Recorder(task.tools) if task.tools else None
        result = self.editor.edit(replace(task, tools=recorder))
        calls = recorder.calls if recorder else []
        messages = result.messages or dump_messages(
            [Message.user(task.instruction), Message.assistant(result.reply or "")]
        )
        if not any("tool_calls" in message for message in messages):
            messages = [*messages[:1], *_as_messages(calls), *messages[1:]]
        left = result.files if result.whole_workspace else task.files | result.files
        writable = {name: part for name, part in left.items() if not is_read_only(name, task.read_only)}
        protected = {name: part for name, part in task.files.items() if is_read_only(name, task.read_only)}
        row_keys = {
            "steps": [{"tool": call.name, "arguments": call.arguments} for call in calls],
            "answered_by": result.row_keys.get("answered_by", []),
            "undone": sorted(
                name for name in {*left, *protected} if name not in writable and left.get(name) != protected.get(name)
            ),
        }
        return replace(result, files=protected | writable, messages=messages, row_keys=row_keys)


def _as_messages(calls: Sequence[Call]) -> list[Json]:
    messages = []
    for number, (name, arguments, answer) in enumerate(calls, 1):
        call = ToolCall(f"call_{number}", name, json.dumps(arguments, ensure_ascii=False))
        messages += [Message.assistant("", call), Message.tool_result(call, answer.text)]
    return dump_messages(messages)
