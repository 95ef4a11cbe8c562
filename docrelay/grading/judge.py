"""A chat model as a judge. Each question is paid for once, so the same text always gets the same verdict."""

from collections.abc import Callable
from dataclasses import dataclass

from docrelay.core.errors import Outage
from docrelay.core.jsonl import Json
from docrelay.models.client import ChatClient
from docrelay.models.serialization import question_key
from docrelay.models.spec import ModelSpec
from docrelay.results.journal import Journal

_TRIES = 2


@dataclass(frozen=True)
class ChatJudge:
    client: ChatClient
    answers: Journal

    def ask(self, prompt: str, usable: Callable[[Json], bool]) -> Json:
        return self.answers.keep(question_key(self.client.spec, prompt), lambda: self._ask(prompt, usable))

    def _ask(self, prompt: str, usable: Callable[[Json], bool]) -> Json:
        for _ in range(_TRIES):
            try:
                completion = self.client.ask_for_json(prompt)
            except Outage as error:  # A plain outage: the judge's full window is not the editor's.
                raise Outage(f"the judge {self.client.spec.model}: {error}") from None
            answer = completion.json_object
            if answer is not None and usable(answer):
                return answer
        raise Outage(f"the judge {self.client.spec.model} gave no usable answer: {completion.text[:120]!r}")


@dataclass(frozen=True)
class KeptJudge:
    """Gives the answers that a `ChatJudge` kept, and makes no call."""

    spec: ModelSpec
    answers: Journal

    def ask(self, prompt: str, usable: Callable[[Json], bool]) -> Json:
        answer = self.answers.get(question_key(self.spec, prompt))
        if answer is None or not usable(answer):
            raise Outage(f"no verdict of the judge {self.spec.model} is kept for this text")
        return answer
