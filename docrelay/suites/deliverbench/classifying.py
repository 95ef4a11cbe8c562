"""The responders' model. It only classifies and quotes: no word of its own reaches the agent."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from pydantic import BaseModel, Field, StrictBool, StrictInt, ValidationError

from docrelay.core.jsonl import Json
from docrelay.core.templates import fill, load_template
from docrelay.scoring import Judge
from docrelay.suites.deliverbench.documents import Readings, readable
from docrelay.suites.deliverbench.events import Fact, Reviewer

Texts = Mapping[str, str]


class Quote(BaseModel):
    """`line` counts from 1. The model gives it only when it is asked to choose from numbered lines."""

    document: str
    quote: str = ""
    line: StrictInt | None = None

    def locate(self, texts: Texts) -> bool:
        """Whether it is in its document. If so, `quote` and `line` are both filled in."""
        text = texts.get(self.document, "")
        if self.quote.strip() and self.quote in text:
            self.line = text.count("\n", 0, text.index(self.quote)) + 1
            return True
        lines = text.split("\n")
        if self.quote or self.line is None or not 1 <= self.line <= len(lines):
            return False
        self.quote = lines[self.line - 1].strip()
        return bool(self.quote)


class Request(Quote):
    fact_ids: list[str]


class Finding(BaseModel):
    id: str
    issue: StrictBool
    evidence: list[Quote] = []
    reason: str = ""


class Classifier(Protocol):
    def match_requests(self, facts: Sequence[Fact], texts: Texts) -> list[Request]: ...

    def find_faults(self, reviewer: Reviewer, readings: Readings) -> list[Finding]:
        """Those that are confirmed, in the order of the checks."""


class _Reply(BaseModel):
    @property
    def quotes(self) -> Sequence[Quote]:
        return ()


class _Requests(_Reply):
    questions: list[Request]

    @property
    def quotes(self) -> Sequence[Quote]:
        return self.questions


class _Findings(_Reply):
    findings: list[Finding] = Field(alias="checks")

    @property
    def quotes(self) -> Sequence[Quote]:
        return [quote for finding in self.findings if finding.issue for quote in finding.evidence]


class _Support(BaseModel):
    id: str
    supported: StrictBool


class _Confirmations(_Reply):
    checks: list[_Support]


Reply = TypeVar("Reply", bound=_Reply)


@dataclass(frozen=True)
class ModelClassifier:
    """The judge keeps each answer by its prompt, so the same inputs always get the same response."""

    judge: Judge

    def match_requests(self, facts: Sequence[Fact], texts: Texts) -> list[Request]:
        known = {fact.id for fact in facts}
        given = {"facts": [{"id": fact.id, "question": fact.question} for fact in facts]}

        def is_sound(reply: _Requests) -> bool:
            return all(known.issuperset(request.fact_ids) for request in reply.questions)

        return self._ask("requests", given, texts, _Requests, is_sound).questions

    def find_faults(self, reviewer: Reviewer, readings: Readings) -> list[Finding]:
        texts, ids = readable(readings), [check.id for check in reviewer.checks]
        given: Json = {
            "role": reviewer.role,
            "checks": [{"id": check.id, "test": check.test} for check in reviewer.checks],
            "targets": reviewer.assessment_targets or reviewer.required_inputs or list(readings),
            "absent_or_empty": [name for name in readings if name not in texts],
        }

        def has_each_check(reply: _Findings) -> bool:
            return sorted(finding.id for finding in reply.findings) == sorted(ids)

        found = self._ask("review", given, texts, _Findings, has_each_check).findings
        flagged = {finding.id: finding for finding in found if finding.issue}
        if not flagged:
            return []

        def has_each_finding(reply: _Confirmations) -> bool:
            return sorted(check.id for check in reply.checks) == sorted(flagged)

        given["findings"] = [finding.model_dump() for finding in flagged.values()]
        confirmations = self._ask("confirm", given, texts, _Confirmations, has_each_finding).checks
        supported = {check.id for check in confirmations if check.supported}
        return [flagged[check_id] for check_id in ids if check_id in supported]

    def _ask(
        self, name: str, given: Json, texts: Texts, shape: type[Reply], is_sound: Callable[[Reply], bool]
    ) -> Reply:
        """If a quote is not in its document, the model is asked once more, to choose from numbered lines."""

        def is_usable(answer: Json) -> bool:
            try:
                return is_sound(shape.model_validate(answer))
            except ValidationError:
                return False

        def has_true_quotes(reply: Reply) -> bool:
            return all(quote.locate(texts) for quote in reply.quotes)

        reply = shape.model_validate(self.judge.ask(_prompt(name, given | {"documents": texts}), is_usable))
        if has_true_quotes(reply):
            return reply
        numbered = {document: dict(enumerate(text.split("\n"), 1)) for document, text in texts.items()}
        again = _prompt(name, given | {"documents": numbered}, load_template("deliverbench_lines"))
        answer = self.judge.ask(
            again, lambda answer: is_usable(answer) and has_true_quotes(shape.model_validate(answer))
        )
        reply = shape.model_validate(answer)
        has_true_quotes(reply)  # Fills in the text of each chosen line.
        return reply


def _prompt(name: str, given: Json, note: str = "") -> str:
    values = {"MATERIAL": json.dumps(given, ensure_ascii=False, indent=1), "NOTE": note}
    return fill(load_template(f"deliverbench_{name}"), values)
