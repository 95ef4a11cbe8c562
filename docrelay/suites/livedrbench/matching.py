"""The four questions that scoring puts to a judge, and exact matching, which answers them for controls."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json
from docrelay.core.templates import fill, load_template
from docrelay.grading.judge import ChatJudge
from docrelay.models.messages import json_object_in
from docrelay.suites.livedrbench.question import RecordRules

_KINDS = ("find", "same", "align", "grade")
_TRUE_OR_FALSE = re.compile(r"\W*(true|false)\b", re.IGNORECASE)
_GRADE_AS_TEXT = ("0", "1", "2", "3")


class Matcher(Protocol):
    """`remarks` gathers whatever was odd about the answers, without quoting them."""

    remarks: list[str]

    def find(self, gold: Sequence[str], predicted: str) -> str | None: ...

    def same(self, gold: str, predicted: str) -> bool: ...

    def align(self, gold: Sequence[Json], predicted: Json, rules: RecordRules) -> Json:
        """The gold record that the prediction speaks of, or an empty one."""

    def grade(self, gold: Json, predicted: Json) -> Mapping[str, float]:
        """From 0 to 3, by field."""


@dataclass
class ExactMatcher:
    remarks: list[str] = field(default_factory=list)

    def find(self, gold: Sequence[str], predicted: str) -> str | None:
        return predicted if predicted in gold else None

    def same(self, gold: str, predicted: str) -> bool:
        return gold == predicted

    def align(self, gold: Sequence[Json], predicted: Json, rules: RecordRules) -> Json:
        return next((record for record in gold if have_same_keys(record, predicted, rules)), {})

    def grade(self, gold: Json, predicted: Json) -> Mapping[str, float]:
        return {name: 3 if name in predicted and predicted[name] == value else 0 for name, value in gold.items()}


@dataclass
class JudgeMatcher:
    """A reply that cannot be read is an `Outage`, so it never becomes a score."""

    judge: ChatJudge
    prompts_folder: Path | None
    remarks: list[str] = field(default_factory=list)

    def find(self, gold: Sequence[str], predicted: str) -> str | None:
        found = self._object(self._prompt("find", GOLD=gold, PRED=predicted), _is_match)
        return found.get("match") or None

    def same(self, gold: str, predicted: str) -> bool:
        prompt = self._prompt("same", GOLD=gold, PRED=predicted)
        reply = self.judge.ask_for_text(prompt, lambda text: bool(_TRUE_OR_FALSE.match(text))).lower()
        word = _TRUE_OR_FALSE.match(reply)
        if word and word[1] == "true" and reply != "true":
            self.remarks.append("the judge wrote more than the bare word True, which the benchmark counts as a no")
        return reply == "true"

    def align(self, gold: Sequence[Json], predicted: Json, rules: RecordRules) -> Json:
        shown = {"PRIMARY_KEYS": rules.primary_keys, "NOTE": rules.evaluation_note}
        return self._object(self._prompt("align", GOLD=gold, PRED=predicted, **shown), lambda _: True)

    def grade(self, gold: Json, predicted: Json) -> Mapping[str, float]:
        grades = self._object(self._prompt("grade", GOLD=gold, PRED=predicted), _are_grades)
        if any(isinstance(grade, str) for grade in grades.values()):
            self.remarks.append("the judge wrote grades as texts, which were read as numbers")
        return {name: float(grade) for name, grade in grades.items()}

    def _prompt(self, kind: str, **values: object) -> str:
        as_json = {name: json.dumps(value, ensure_ascii=False) for name, value in values.items()}
        return fill(_template(kind, self.prompts_folder), as_json)

    def _object(self, prompt: str, usable: Callable[[Json], bool]) -> Json:
        def is_usable(text: str) -> bool:
            found = json_object_in(text)
            return found is not None and usable(found)

        reply = self.judge.ask_for_text(prompt, is_usable)
        if not (reply.startswith("{") and reply.endswith("}")):
            self.remarks.append("the judge put a fence or words around its JSON, which was read all the same")
        return json_object_in(reply) or {}


def have_same_keys(first: Json, second: Json, rules: RecordRules) -> bool:
    return all(first.get(key) == second.get(key) for key in rules.primary_keys)


def prompts_digest(folder: Path | None) -> str:
    templates = [_template(kind, folder) for kind in _KINDS]
    for kind, template in zip(_KINDS, templates, strict=True):
        if "[[GOLD]]" not in template or "[[PRED]]" not in template:
            raise InputError(f"judge_claims_{kind}.txt in {folder} needs both [[GOLD]] and [[PRED]]")
    return hashlib.sha256(json.dumps(templates).encode()).hexdigest()[:16]


def _template(kind: str, folder: Path | None) -> str:
    return load_template(f"judge_claims_{kind}", folder)


def _is_match(reply: Json) -> bool:
    return isinstance(reply.get("match"), str | None)


def _are_grades(reply: Json) -> bool:
    return all(grade in _GRADE_AS_TEXT or (type(grade) in (int, float) and 0 <= grade <= 3) for grade in reply.values())
