"""The tool loop: an editor that lets a chat model work on the files through tools, turn by turn."""

import json
from dataclasses import asdict, dataclass, replace

from docrelay.core.errors import ContextOverflow, InputError
from docrelay.core.jsonl import Json, decode_object
from docrelay.core.names import matches
from docrelay.editors.briefing import Briefing
from docrelay.editors.protocol import EditResult, Task
from docrelay.editors.tools import TOOL_SETS, Session, describe
from docrelay.editors.workspace import Scripts, Workspace
from docrelay.models.client import ChatClient, Completion
from docrelay.models.usage import Usage

_LIMITS = {"turn_limit": "limit of turns", "token_limit": "limit of tokens", "context_limit": "context window's end"}
_CHARS_PER_TOKEN = 3  # Only for the limit, where a server reports no usage.


@dataclass(frozen=True)
class ToolLoop:
    client: ChatClient
    briefing: Briefing
    tool_set: str
    max_turns: int
    max_total_tokens: int
    scripts: Scripts

    @property
    def settings(self) -> Json:
        return self.client.spec.comparable_settings | {
            "prompts": self.briefing.digest,
            "agent_tools": self.tool_set,
            "agent_max_turns": self.max_turns,
            "agent_max_total_tokens": self.max_total_tokens,
            "agent_script_timeout": self.scripts.seconds,
            "agent_script_output": self.scripts.max_output,
        }

    def edit(self, task: Task) -> EditResult:
        session = Session(TOOL_SETS[self.tool_set], workspace := Workspace(task, self.scripts))
        messages = [{"role": "user", "content": task.retry.feedback if task.retry else self.briefing.for_task(task)}]
        answers: list[Completion] = []
        ending, failure = self._converse(task, session, messages, answers), None
        delivered = all(any(matches(name, pattern) for name in workspace.files) for pattern in task.expected_names)
        if ending in _LIMITS and not (workspace.worked and delivered):
            failure = f"stopped at the {_LIMITS[ending]}, without the files"
        elif ending not in _LIMITS and not workspace.finished:
            failure = answers[-1].failure
        return EditResult(
            workspace.files,
            usage=sum((answer.usage for answer in answers), Usage()),
            finish_reason=ending,
            reasoning="\n\n".join(answer.reasoning for answer in answers if answer.reasoning) or None,
            failure=failure,
            requests=sum(answer.requests for answer in answers),
            messages=messages,
            whole_workspace=True,
            row_keys=session.row_keys(len(answers)) | {"trajectory": messages},
        )

    def _converse(self, task: Task, session: Session, messages: list[Json], answers: list[Completion]) -> str | None:
        """Add to `messages` and `answers` until the step ends, and say why it did. An `Outage` passes through."""
        tokens = 0
        for turn in range(1, self.max_turns + 1):
            sent = [*map(_sendable, task.history), *map(_sendable, messages)]
            try:
                answers.append(answer := self._ask(task, turn, sent))
            except ContextOverflow:
                if turn == 1:
                    raise
                return "context_limit"
            messages.append(answer.message)
            for call in (calls := answer.message.get("tool_calls", [])):
                result = session.call(call["function"]["name"], call["function"]["arguments"], turn)
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": result.text})
            if session.workspace.finished:
                return "finish"
            if not calls and (session.workspace.worked or answer.finish_reason in ("refusal", "content_filter")):
                return answer.finish_reason
            tokens += answer.usage.total_tokens or len(json.dumps([sent, answer.message])) // _CHARS_PER_TOKEN
            if tokens >= self.max_total_tokens:
                return "token_limit"
            if not calls and turn < self.max_turns:
                messages.append({"role": "user", "content": self.briefing.reminder})
        return "turn_limit"

    def _ask(self, task: Task, turn: int, messages: list[Json]) -> Completion:
        tools = [{"type": "function", "function": tool} for tool in describe(TOOL_SETS[self.tool_set])]
        kept = task.keep(f"turn {turn}", lambda: asdict(self.client.complete(messages, tools=tools)))
        return replace(Completion(**kept), usage=Usage(**kept["usage"]))


def _sendable(message: Json) -> Json:
    """A server that parses earlier calls refuses broken arguments, which would turn the model's slip into an outage."""
    if "tool_calls" not in message:
        return message | {"content": message["content"] or "(empty)"}
    calls = []
    for call in message["tool_calls"]:
        try:
            decode_object(call["function"]["arguments"].encode(errors="replace"))
        except InputError:
            call = call | {"function": call["function"] | {"arguments": "{}"}}
        calls.append(call)
    return message | {"tool_calls": calls}
