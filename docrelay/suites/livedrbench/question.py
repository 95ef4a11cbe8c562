"""A task of LiveDRBench, and the shape that its gold and its answers must have."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from docrelay.core.jsonl import is_nested_too_deeply

ENTITIES, PRIOR_ART = "entities", "prior-art"
FACTS = ("scifacts-geo", "scifacts-materials")
RECORDS = ("novel-datasets-identification", "novel-datasets-identi-extraction", "novel-datasets-peer", "flights")
CATEGORIES = (ENTITIES, PRIOR_ART, *FACTS, *RECORDS)
# Each item of an answer costs a call to the judge, or several.
MAX_ITEMS = 2_000

# An answer, like the gold, is a list of parts. Each is an object or a list.
Parts = list[Any]


class RecordRules(BaseModel):
    """The benchmark's `eval_info`."""

    primary_keys: list[str] = []
    main_claims: list[str] = []
    ignore_keys: list[str] = []
    evaluation_note: Any = {}


@dataclass(frozen=True)
class Question:
    """`is_secret` means that the gold came scrambled, and must stay out of whatever is shared."""

    key: int | str
    category: str
    text: str
    gold: Parts
    rules: RecordRules
    is_secret: bool

    @property
    def fact_fields(self) -> tuple[str, ...]:
        entries = self.gold[0]
        return ("material", "paper_title") if entries and "material" in entries[0] else ("paper_title",)


def task_id(key: object) -> str:
    """The same for 7, 7.0 and "7"."""
    if isinstance(key, float) and key.is_integer():
        return str(int(key))
    return str(key).strip()


def items_of(part: Any) -> list[Any]:
    return part if isinstance(part, list) else [part]


def why_malformed(question: Question, parts: object) -> str | None:
    """The reason quotes neither the answer nor the gold."""
    if not isinstance(parts, list):
        return f"the answer is {_kind(parts)}, and not a list of parts"
    if len(parts) != len(question.gold):
        return f"the number of parts is {len(parts)}, and should be {len(question.gold)}"
    if is_nested_too_deeply(parts):
        return "the answer is nested too deeply"
    for number, (part, gold) in enumerate(zip(parts, question.gold, strict=True), 1):
        if _kind(part) != _kind(gold):
            return f"part {number} is {_kind(part)}, and should be {_kind(gold)}"
        if len(items_of(part)) > MAX_ITEMS:
            return f"part {number} has more than the limit of {MAX_ITEMS:,} items"
        for place, item in enumerate(items_of(part), 1):
            fault = _fault_of_item(question, item)
            if fault:
                return f"item {place} of part {number} {fault}"
    return None


def why_unusable(question: Question) -> str | None:
    """What is wrong with the task's own gold, if anything."""
    gold = question.gold
    if not isinstance(gold, list) or not gold or not all(isinstance(part, list | dict) for part in gold):
        return "they must be a list of parts, each an object or a list"
    if question.category in RECORDS:
        if any(isinstance(part, list) for part in gold) and not question.rules.primary_keys:
            return "a part is a list, so `eval_info` needs `primary_keys`"
    elif not all(isinstance(part, list) for part in gold):
        return "in this category each part must be a list"
    if question.category not in FACTS:
        return why_malformed(question, gold)
    if len(gold) != 1 or not all(isinstance(entry, dict) for entry in gold[0]):
        return "in this category they must be one list of objects"
    for field in question.fact_fields:
        if not all(isinstance(text, str) for entry in gold[0] for text in items_of(entry.get(field))):
            return f"each entry needs `{field}`, a list of the accepted texts"
    return None


def _fault_of_item(question: Question, item: Any) -> str | None:
    wanted = "a text" if question.category == ENTITIES else "an object"
    if _kind(item) != wanted:
        return f"is {_kind(item)}, and should be {wanted}"
    if question.category == PRIOR_ART and not isinstance(item.get("title"), str):
        return "has no text under `title`"
    if question.category in FACTS:
        for field in question.fact_fields:
            if not isinstance(item.get(field), str | None):
                return f"has {_kind(item[field])} under `{field}`, and should have a text"
    return None


def _kind(value: object) -> str:
    kinds = {dict: "an object", list: "a list", str: "a text", bool: "true or false", type(None): "null"}
    return kinds.get(type(value), "a number")
