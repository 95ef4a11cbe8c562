"""An editor whose tool calls come from outside: a client that asks for each task in turn."""

import json
import threading
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue

from docrelay.core.errors import Outage
from docrelay.core.jsonl import Json
from docrelay.editors.prompts import AgentPrompts
from docrelay.editors.protocol import EditResult, Task
from docrelay.editors.toolbox import Answer, portable
from docrelay.editors.tools import TOOL_SETS, Session, Submit, describe, plain_tools
from docrelay.editors.workspace import Scripts, Workspace
from docrelay.models.messages import Message, ToolCall, ToolDefinition
from docrelay.models.serialization import dump_messages

NEXT_TASK, SUBMIT = "next_task", "submit"
_ABOUT_NEXT_TASK = "Get the task to work on, with the names of its files. Until it is submitted, this gives it again."
_NO_TASK = Answer(f"Error: no task is open; call {NEXT_TASK}", failed=True)
_LOOK_SECONDS = 0.1


class RemoteEditor:
    """Any thread may `request`; one at a time may `edit`.

    A call is answered only when the editor comes for the next, so by the time `submit` returns its row is on disk.
    Each call is kept as it arrives, so a rerun finds the workspace as the client left it.
    """

    def __init__(self, tool_set: str, scripts: Scripts, stopping: threading.Event, *, can_run_python: bool) -> None:
        tools = {SUBMIT if name == "finish" else name: tool for name, tool in TOOL_SETS[tool_set].items()}
        self._tools = {name: tool for name, tool in tools.items() if can_run_python or name != "run_python"}
        self.binary = can_run_python  # No other tool can change a binary file.
        self._tool_set, self._scripts, self._stopping = tool_set, scripts, stopping
        self._prompts = AgentPrompts("agent", FINISH=SUBMIT)
        self._own_tools: tuple[ToolDefinition, ...] = ()
        self._calls: SimpleQueue[tuple[Json, Future[Answer]]] = SimpleQueue()
        self._caller: Future[Answer] | None = None
        self._answer, self._shown = _NO_TASK, False

    def take_plain_tasks(self, own_tools: Sequence[ToolDefinition], *, has_workspace: bool) -> None:
        """A client lists the tools once, before its first task, so those that the tasks bring are named here."""
        tools = plain_tools(self._tool_set, has_workspace=has_workspace) | {SUBMIT: Submit}
        self._tools = {name: tool for name, tool in tools.items() if name in self._tools}
        self._own_tools = portable(own_tools)

    @property
    def settings(self) -> Json:
        return {
            "served_by": "mcp",
            "prompts": self._prompts.digest,
            "agent_tools": self._tool_set,
            "run_python": "run_python" in self._tools,
            "agent_script_timeout": self._scripts.seconds,
            "agent_script_output": self._scripts.max_output,
        }

    @property
    def tools(self) -> list[ToolDefinition]:
        nothing = {"type": "object", "properties": {}}
        return [ToolDefinition(NEXT_TASK, _ABOUT_NEXT_TASK, nothing), *describe(self._tools), *self._own_tools]

    def request(self, name: str, arguments: Json) -> Future[Answer]:
        answer: Future[Answer] = Future()
        self._calls.put(({"name": name, "arguments": json.dumps(arguments)}, answer))
        return answer

    def edit(self, task: Task) -> EditResult:
        workspace = Workspace(task, self._scripts)
        session = Session(self._tools, workspace, task.tools)
        messages = [Message.user(self._prompt(task, workspace))]
        self._shown, turn = False, 0
        while not workspace.finished:
            turn += 1
            kept = task.keep(f"call {turn}", lambda: self._next_tool_call(task, workspace))
            call = ToolCall(f"call_{turn}", kept["name"], kept["arguments"])
            answer = session.call(call.name, call.arguments, turn)
            if self._shown:  # Else the call is one from before a restart, and nobody waits for it.
                self._answer = answer
            messages += [Message.assistant("", call), Message.tool_result(call, answer.text)]
        return EditResult(
            workspace.files,
            reply=workspace.answer,
            finish_reason="finish",
            messages=dump_messages(messages),
            whole_workspace=True,
            row_keys=session.row_keys(turn),
        )

    def close(self, last_word: str) -> None:
        """Answer every further call with this, until the client leaves."""
        with suppress(Outage):
            while True:
                call = self._next_call()
                self._answer = Answer(last_word, failed=call["name"] != NEXT_TASK)

    def _prompt(self, task: Task, workspace: Workspace) -> str:
        """The whole task each time, since the client may have been started anew."""
        parts = [self._prompts.for_task(replace(task, files=workspace.files))]
        if task.retry:
            parts.append(task.retry.feedback)
        if task.plain:
            parts.append(f"\nCall {SUBMIT} when you are done.")
        if workspace.worked:
            parts.append("The workspace has the changes that were made for this task so far.")
        return "\n".join(parts)

    def _next_tool_call(self, task: Task, workspace: Workspace) -> Json:
        """No call touches a task that the client has not been shown."""
        while True:
            call = self._next_call()
            if call["name"] == NEXT_TASK:
                self._answer, self._shown = Answer(self._prompt(task, workspace)), True
            elif self._shown:
                return call

    def _next_call(self) -> Json:
        if self._caller:
            with suppress(InvalidStateError):  # The client has given up on it.
                self._caller.set_result(self._answer)
        self._caller, self._answer = None, _NO_TASK
        while not self._stopping.is_set():
            with suppress(Empty):
                call, self._caller = self._calls.get(timeout=_LOOK_SECONDS)
                return call
        raise Outage("the client has left")
