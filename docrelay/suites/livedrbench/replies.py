"""Taking the answer out of a reply. No model is asked, and no value is changed."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from docrelay.suites.livedrbench.question import Parts, Question, why_malformed

_FENCE = re.compile(r"^[ \t]*`{3,}.*$", re.MULTILINE)
# Not a citation such as [3], a link's text or a check box.
_OPENING = re.compile(r'\[\]|\[\s*["{\[]|\{\s*["}]')
_DECODER = json.JSONDecoder(strict=False, parse_constant=str)
# A failure takes time in proportion to the text before it.
_MOST_FAILURES = 200


class Reading(NamedTuple):
    """The parts, or else why there are none."""

    parts: Parts | None
    fault: str | None = None


def read_parts(question: Question, parts: object) -> Reading:
    if parts is None:
        return Reading(None, "there is no prediction")
    fault = why_malformed(question, parts)
    if fault or not isinstance(parts, list):
        return Reading(None, f"malformed answer: {fault}")
    return Reading(parts)


def read_reply(question: Question, reply: str) -> Reading:
    """The last JSON that has the gold's shape and is not empty. What is in code fences comes first."""
    text = reply.rpartition("</think>")[2]
    fenced = [value for block in _FENCE.split(text)[1::2] for value in _values(block)]
    anywhere = list(_values(text))
    if not fenced and not anywhere:
        return Reading(None, "malformed answer: the reply holds no valid JSON")
    for values in (fenced, anywhere):
        fitting = [parts for parts in _layouts(values, len(question.gold)) if not why_malformed(question, parts)]
        if fitting:
            return Reading(next((parts for parts in fitting if any(parts)), fitting[0]))
    last = (fenced or anywhere)[-1]
    return read_parts(question, last if len(question.gold) > 1 and isinstance(last, list) else [last])


def _values(text: str) -> Iterator[Any]:
    """The outermost objects and lists. What stands inside a broken one, before its fault, is not taken for a whole."""
    position = failures = 0
    while failures < _MOST_FAILURES:
        opening = _OPENING.search(text, position)
        if opening is None:
            return
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            position, failures = max(error.pos, opening.end()), failures + 1
        except (RecursionError, ValueError):  # Past Python's limits of nesting or of digits.
            return
        else:
            yield value


def _layouts(values: list[Any], count: int) -> Iterator[Any]:
    """Each way to take these values for `count` parts, from the last value back."""
    for end in range(len(values), 0, -1):
        value = values[end - 1]
        if end >= count:
            yield values[end - count : end]
        yield value
        if isinstance(value, dict):
            yield [inner for inner in value.values() if isinstance(inner, list | dict)]
            tables = {key: rows for key, rows in value.items() if _is_table(rows)}
            beside = {key: field for key, field in value.items() if key not in tables}
            yield [beside, *tables.values()]


def _is_table(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(row, dict) for row in value)
