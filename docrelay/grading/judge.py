"""A chat model as a judge. Each question is paid for once, so the same text always gets the same verdict."""

from collections.abc import Callable
from dataclasses import dataclass

from docrelay.core.errors import Outage
from docrelay.core.jsonl import Json
from docrelay.models.client import ChatClient
from docrelay.models.messages import Completion, Message, Request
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

    def ask_for_text(self, prompt: str, usable: Callable[[str], bool]) -> str:
        """The reply in the judge's own words. A failure does not quote it, since it may hold a benchmark's answers."""
        key = question_key(self.client.spec, prompt)
        return str(self.answers.keep(key, lambda: {"text": self._ask_for_text(prompt, usable)})["text"])

    def _ask_for_text(self, prompt: str, usable: Callable[[str], bool]) -> str:
        for _ in range(_TRIES):
            text = self._complete(prompt, json_mode=False).text.rpartition("</think>")[2].strip()
            if usable(text):
                return text
        raise Outage(f"the judge {self.client.spec.model} gave no usable answer")

    def _complete(self, prompt: str, *, json_mode: bool) -> Completion:
        try:
            return self.client.complete(Request((Message.user(prompt),), json_mode=json_mode))
        except Outage as error:  # A plain outage: the judge's full window is not the editor's.
            raise Outage(f"the judge {self.client.spec.model}: {error}") from None

    def _ask(self, prompt: str, usable: Callable[[Json], bool]) -> Json:
        for _ in range(_TRIES):
            completion = self._complete(prompt, json_mode=True)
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
