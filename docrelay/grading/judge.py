"""A chat model as a judge. Each question is paid for once, so the same text always gets the same verdict."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass

from docrelay.core.errors import Outage
from docrelay.core.jsonl import Json
from docrelay.models.client import JSON_MODE, ChatClient
from docrelay.results.journal import Journal

_TRIES = 2


@dataclass(frozen=True)
class ChatJudge:
    client: ChatClient
    answers: Journal

    def ask(self, prompt: str, usable: Callable[[Json], bool]) -> Json:
        question = json.dumps([self.client.spec.request_settings, prompt], default=str)
        return self.answers.keep(hashlib.sha256(question.encode()).hexdigest(), lambda: self._ask(prompt, usable))

    def _ask(self, prompt: str, usable: Callable[[Json], bool]) -> Json:
        for _ in range(_TRIES):
            try:
                completion = self.client.complete([{"role": "user", "content": prompt}], **JSON_MODE)
            except Outage as error:  # A plain outage: the judge's full window is not the editor's.
                raise Outage(f"the judge {self.client.spec.model}: {error}") from None
            if (answer := completion.json_object) is not None and usable(answer):
                return answer
        raise Outage(f"the judge {self.client.spec.model} gave no usable answer: {completion.text[:120]!r}")
