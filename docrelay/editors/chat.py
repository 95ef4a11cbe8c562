"""The editor that makes one call to a chat model for each step."""

from dataclasses import dataclass

from docrelay.core.fences import read_reply
from docrelay.core.jsonl import Json
from docrelay.editors.prompts import ChatPrompts
from docrelay.editors.protocol import EditResult, Task, answered_by
from docrelay.models.client import ChatClient
from docrelay.models.messages import Message, Request
from docrelay.models.serialization import dump_messages, load_messages


@dataclass(frozen=True)
class ChatEditor:
    client: ChatClient
    prompts: ChatPrompts

    @property
    def settings(self) -> Json:
        return self.client.settings | {"prompts": self.prompts.digest}

    def edit(self, task: Task) -> EditResult:
        question = Message.user(task.retry.feedback if task.retry else self.prompts.for_task(task))
        answer = self.client.complete(Request((*load_messages(task.history), question)))
        reading = read_reply(answer.text, task.expected_names)
        return EditResult(
            task.files if task.plain else reading.files,
            reply=answer.text,
            usage=answer.usage,
            finish_reason=answer.finish_reason,
            reasoning=answer.reasoning,
            failure=answer.failure,
            lenient=reading.lenient and not task.plain,
            requests=answer.requests,
            messages=dump_messages([question, answer.message]),
            row_keys=answered_by([answer.model]),
        )
