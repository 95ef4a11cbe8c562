"""Simulated editors, whose answers are made from the gold."""

import json
from collections.abc import Callable
from typing import Any

from docrelay.editors.protocol import Task
from docrelay.suites.livedrbench.question import FACTS, Parts, Question, items_of
from docrelay.suites.protocol import Case, Control


def right_answer(question: Question) -> Parts:
    if question.category not in FACTS:
        return question.gold
    fields = question.fact_fields
    return [[{name: next(iter(items_of(entry[name])), "") for name in fields} for entry in question.gold[0]]]


def _first_half(part: Any) -> Any:
    return part[: (len(part) + 1) // 2] if isinstance(part, list) else part


def _control(spoil: Callable[[Any], Any]) -> Control[Question]:
    def act(case: Case[Question], task: Task) -> str:
        parts = [spoil(part) for part in right_answer(case.content)]
        answer = json.dumps(parts[0] if len(parts) == 1 else parts, indent=1, ensure_ascii=False)
        return f"A simulated answer.\n\n```json\n{answer}\n```"

    return Control(act)


CONTROLS = {
    "control-oracle": _control(lambda part: part),
    "control-half": _control(_first_half),
    "control-noop": _control(lambda part: type(part)()),
    "control-prose": Control[Question](lambda case, task: "A simulated answer, with no JSON in it."),
}
