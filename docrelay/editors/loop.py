"""The tool loop: an editor that lets a chat model work on the files through tools, turn by turn."""

import json
from dataclasses import dataclass, replace

from docrelay.core.errors import ContextOverflow, InputError
from docrelay.core.jsonl import Json, decode_object
from docrelay.core.names import matches
from docrelay.editors.prompts import AgentPrompts
from docrelay.editors.protocol import EditResult, Task, answered_by
from docrelay.editors.tools import TOOL_SETS, Session, Tools, plain_tools
from docrelay.editors.workspace import Scripts, Workspace
from docrelay.models.client import ChatClient
from docrelay.models.messages import MALFORMED_CALL, Completion, Message, Part, Request, Text, ToolCall, ToolResult
from docrelay.models.serialization import dump_completion, dump_messages, load_completion, load_messages
from docrelay.models.usage import Usage

_LIMITS = {"turn_limit": "limit of turns", "token_limit": "limit of tokens", "context_limit": "context window's end"}
_MALFORMED = "Error: that tool call was malformed, so nothing was run. Make it again."
_CHARS_PER_TOKEN = 3  # Only for the limit, where a server reports no usage.


@dataclass(frozen=True)
class ToolLoop:
    client: ChatClient
    prompts: AgentPrompts
    tool_set: str
    max_turns: int
    max_total_tokens: int
    scripts: Scripts
    can_run_python: bool = True
    binary = True

    @property
    def settings(self) -> Json:
        lacking = {} if self.can_run_python else {"run_python": False}
        return self.client.settings | {
            **lacking,
            "prompts": self.prompts.digest,
            "agent_tools": self.tool_set,
            "agent_max_turns": self.max_turns,
            "agent_max_total_tokens": self.max_total_tokens,
            "agent_script_timeout": self.scripts.seconds,
            "agent_script_output": self.scripts.max_output,
        }

    def edit(self, task: Task) -> EditResult:
        workspace = Workspace(task, self.scripts)
        session = Session(self._tools(task), workspace, task.tools)
        messages = [Message.user(task.retry.feedback if task.retry else self.prompts.for_task(task))]
        answers: list[Completion] = []
        ending = self._converse(task, session, messages, answers)
        delivered = all(any(matches(name, pattern) for name in workspace.files) for pattern in task.expected_names)
        failure = None
        if ending in _LIMITS and task.plain:
            failure = f"stopped at the {_LIMITS[ending]}"
        elif ending in _LIMITS and not (workspace.worked and delivered):
            failure = f"stopped at the {_LIMITS[ending]}, without the files"
        elif ending not in _LIMITS and not workspace.finished:
            failure = answers[-1].failure
        models = answered_by(answer.model for answer in answers)
        trajectory = dump_messages(messages)
        return EditResult(
            workspace.files,
            reply=answers[-1].text if task.plain else None,
            usage=sum((answer.usage for answer in answers), Usage()),
            finish_reason=ending,
            reasoning="\n\n".join(answer.reasoning for answer in answers if answer.reasoning) or None,
            failure=failure,
            requests=sum(answer.requests for answer in answers),
            messages=trajectory,
            whole_workspace=True,
            row_keys=session.row_keys(len(answers)) | {"trajectory": trajectory} | models,
        )

    def _tools(self, task: Task) -> Tools:
        tools = plain_tools(self.tool_set, has_workspace=task.has_workspace) if task.plain else TOOL_SETS[self.tool_set]
        return {name: tool for name, tool in tools.items() if self.can_run_python or name != "run_python"}

    def _converse(self, task: Task, session: Session, messages: list[Message], answers: list[Completion]) -> str | None:
        """Add to `messages` and `answers` until the step ends, and say why it did. An `Outage` passes through."""
        tools = session.definitions
        sent = [_sendable(message) for message in load_messages(task.history)]
        history_length, tokens = len(sent), 0
        for turn in range(1, self.max_turns + 1):
            sent.extend(map(_sendable, messages[len(sent) - history_length :]))
            # With no `finish` to call, a model that is done may have nothing to add to its last call.
            request = Request(tuple(sent), tools, may_be_empty=task.plain and sent[-1].role == "tool")
            try:
                answer = self._ask(task, turn, request)
            except ContextOverflow:
                if turn == 1:
                    raise
                return "context_limit"
            answers.append(answer)
            messages.append(answer.message)
            calls = answer.message.tool_calls
            messages += _results(session, calls, turn)
            if session.workspace.finished:
                return "finish"
            slipped = answer.finish_reason == MALFORMED_CALL
            if not calls and not slipped and (task.plain or session.workspace.worked or answer.declined):
                return answer.finish_reason
            tokens += answer.usage.total_tokens or _estimated_tokens([*sent, answer.message])
            if tokens >= self.max_total_tokens:
                return "token_limit"
            if not calls and turn < self.max_turns:
                messages.append(Message.user(_MALFORMED if slipped else self.prompts.reminder))
        return "turn_limit"

    def _ask(self, task: Task, turn: int, request: Request) -> Completion:
        return load_completion(task.keep(f"turn {turn}", lambda: dump_completion(self.client.complete(request))))


def _results(session: Session, calls: list[ToolCall], turn: int) -> list[Message]:
    """Pictures follow in a user's message, since Chat Completions takes none in a tool's result."""
    answers = [session.call(call.name, call.arguments, turn) for call in calls]
    messages = [Message.tool_result(call, answer.text) for call, answer in zip(calls, answers, strict=True)]
    images = [image for answer in answers for image in answer.images]
    if images:
        messages.append(Message.user("The pictures that those calls returned, in order.", *images))
    return messages


def _estimated_tokens(messages: list[Message]) -> int:
    return len(json.dumps(dump_messages(messages))) // _CHARS_PER_TOKEN


def _sendable(message: Message) -> Message:
    """Servers refuse an empty message or a call with broken arguments, which would make the model's slip an outage."""
    if message.tool_calls:
        return replace(message, parts=tuple(map(_with_sound_arguments, message.parts)))
    if message.role == "assistant" and not any(isinstance(part, Text) for part in message.parts):
        message = replace(message, parts=(*message.parts, Text("")))
    return replace(message, parts=tuple(map(_with_some_text, message.parts)))


def _with_sound_arguments(part: Part) -> Part:
    if isinstance(part, ToolCall):
        try:
            decode_object(part.arguments.encode(errors="replace"))
        except InputError:
            return replace(part, arguments="{}")
    return part


def _with_some_text(part: Part) -> Part:
    if isinstance(part, Text | ToolResult) and not part.text:
        return replace(part, text="(empty)")
    return part
