"""The benchmark's three methods: names, facts and records."""

import json
from collections.abc import Collection
from dataclasses import replace
from math import prod
from typing import Any

from docrelay.core.jsonl import Json
from docrelay.suites.livedrbench.marks import Claim, Marks, share
from docrelay.suites.livedrbench.matching import ExactMatcher, Matcher, have_same_keys
from docrelay.suites.livedrbench.question import FACTS, RECORDS, Parts, Question, RecordRules, items_of
from docrelay.suites.livedrbench.replies import Reading

_LOWEST_RIGHT_GRADE = 2
_NOT_IN_THE_GOLD = "the judge named a match that is not among the unused gold, which the benchmark counts as a hit"


def mark(question: Question, reading: Reading, matcher: Matcher) -> Marks:
    method = _facts if question.category in FACTS else _records if question.category in RECORDS else _names
    if reading.parts is None:
        nothing: Parts = [type(part)() for part in question.gold]
        return Marks(gold=method(question, nothing, ExactMatcher()).gold, remarks=[str(reading.fault)])
    marks = method(question, reading.parts, matcher)
    return replace(marks, remarks=[*marks.remarks, *matcher.remarks])


def _names(question: Question, parts: Parts, matcher: Matcher) -> Marks:
    """A gold name is used up by its match, so a repeat is wrong."""
    gold: list[Claim] = []
    predicted: list[Claim] = []
    remarks = []
    for gold_part, part in zip(question.gold, parts, strict=True):
        names = [_name(item) for item in gold_part]
        unused = dict(enumerate(names))
        for name in map(_name, part):
            match = matcher.find(list(unused.values()), name)
            predicted.append(Claim(name, match is not None))
            if match is None:
                continue
            places = [place for place, candidate in unused.items() if candidate.lower() == match.lower()]
            if places:
                del unused[places[0]]
            else:
                remarks.append(_NOT_IN_THE_GOLD)
        gold += [Claim(name, place not in unused) for place, name in enumerate(names)]
    return Marks.of_hits(sum(claim.holds for claim in predicted), gold, predicted, remarks)


def _name(item: Any) -> str:
    return str(item["title"] if isinstance(item, dict) else item)


def _facts(question: Question, parts: Parts, matcher: Matcher) -> Marks:
    """Each field is scored apart, and the figures are multiplied, F1 too."""
    fields = [_one_field(name, question.gold[0], parts[0], matcher) for name in question.fact_fields]
    return Marks(
        prod(marks.precision for marks in fields),
        prod(marks.recall for marks in fields),
        prod(marks.f1 for marks in fields),
        [claim for marks in fields for claim in marks.gold],
        [claim for marks in fields for claim in marks.predicted],
        [remark for marks in fields for remark in marks.remarks],
    )


def _one_field(name: str, entries: list[Json], items: list[Json], matcher: Matcher) -> Marks:
    accepted = [items_of(entry[name]) for entry in entries]
    every_accepted = [text for texts in accepted for text in texts]
    values = [item.get(name) or "" for item in items]
    gold = [Claim(f"{name}: {' or '.join(texts)}", _any_match(texts, values, matcher)) for texts in accepted]
    predicted = [Claim(f"{name}: {value}", _any_match(every_accepted, [value], matcher)) for value in values]
    remarks = []
    if any(isinstance(entry[name], str) for entry in entries):
        remarks.append(
            "a gold value is a plain text and was read whole, where the benchmark's scorer takes its letters"
        )
    precision = share(sum(claim.holds for claim in predicted), len(predicted))
    recall = share(sum(claim.holds for claim in gold), len(gold))
    return Marks.of_shares(precision, recall, gold, predicted, remarks)


def _any_match(accepted: list[str], values: list[str], matcher: Matcher) -> bool:
    """The judge is asked only if no pair is plainly equal, and only until it says yes."""
    pairs = [(text, value) for text in accepted for value in values if value.strip()]
    if any(text.strip().lower() == value.strip().lower() for text, value in pairs):
        return True
    return any(matcher.same(text, value) for text, value in pairs)


def _records(question: Question, parts: Parts, matcher: Matcher) -> Marks:
    rules = question.rules
    gold: list[Claim] = []
    predicted: list[Claim] = []
    remarks, hits, is_void = [], 0, False
    for gold_part, part in zip(question.gold, parts, strict=True):
        is_list = isinstance(gold_part, list)
        unused = dict(enumerate(items_of(gold_part)))
        earned: dict[int, set[str]] = {}
        for record in items_of(part):
            match = matcher.align(list(unused.values()), record, rules) if is_list else gold_part
            grades = matcher.grade(match, record) if match else {}
            right = {name for name, grade in grades.items() if grade >= _LOWEST_RIGHT_GRADE}
            if any(name in grades and name not in right for name in rules.main_claims):
                if is_list:
                    right = set()
                else:
                    is_void = True
            hits += len(right.difference(rules.ignore_keys))
            predicted += _fields(record, right, rules, is_list)
            places = [place for place, candidate in unused.items() if match and have_same_keys(candidate, match, rules)]
            if places:
                del unused[places[0]]
                earned[places[0]] = right
            elif match:
                remarks.append(_NOT_IN_THE_GOLD)
        for place, record in enumerate(items_of(gold_part)):
            gold += _fields(record, earned.get(place, ()), rules, is_list)
    if is_void:
        return Marks(gold=gold, predicted=predicted, remarks=["a main claim is wrong, so the whole task scores 0"])
    return Marks.of_hits(hits, gold, predicted, remarks)


def _fields(record: Json, right: Collection[str], rules: RecordRules, is_in_list: bool) -> list[Claim]:
    """A claim for each field that counts. In a list, it says which record it is of."""
    keys = [f"{key} {_text(record[key])}" for key in rules.primary_keys if key in record]
    owner = f" (of {', '.join(keys)})" if is_in_list and keys else ""
    counted = {name: value for name, value in record.items() if name not in rules.ignore_keys}
    return [Claim(f"{name}{owner}: {_text(value)}", name in right) for name, value in counted.items()]


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
