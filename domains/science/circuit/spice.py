"""SPICE syntax: cards, words, and numbers with scale factors."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from docrelay.scoring import Document, numbered, plain_number, squeeze

_REMARK = re.compile(r'"[^"]*"|(;|(?<!\S)//|(?<!\S)\$(?!\S))')
_EXPRESSION = re.compile(r"\{[^{}]*\}|'[^']*'")
_WORD = re.compile(r'"[^"]*"|[^\s(),=]+|=')
_VALUE = re.compile(
    r"(?<![\w.])((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d\d?)?+)(meg|[tgkmunµpf]|)(?:ohms?|hz|[svfha])?(?![\w.])", re.A
)
_SCALES = {"t": 12, "g": 9, "meg": 6, "k": 3, "": 0, "m": -3, "µ": -6, "u": -6, "n": -9, "p": -12, "f": -15}
_SUFFIXES = {power: suffix for suffix, power in _SCALES.items()}


def cards(text: str, document: Document) -> Iterator[tuple[int, str]]:
    """Lines with their continuations joined. Comments and the title go into `document`."""
    found: list[tuple[int, list[str]]] = []
    first = True
    for line, content in numbered(text):
        if not (content := content.strip()):
            continue
        if content.startswith("*") or (first and _is_title(content)):
            document.comment(content.removeprefix("*"), line)
        else:
            if remark := next((mark for mark in _REMARK.finditer(content) if mark[1]), None):
                document.comment(content[remark.end() :], line)
                content = content[: remark.start()]
            if content.startswith("+") and found:
                found[-1][1].append(content[1:])
            elif content:
                found.append((line, [content]))
        first = False
    return ((line, squeeze(" ".join(parts))) for line, parts in found)


def _is_title(content: str) -> bool:
    """SPICE takes any first line for the title. One that is plainly a card is read as a card."""
    name, *rest = content.lower().split()
    element = len(rest) >= 3 and (re.fullmatch(r"[a-z]\d+", name) or {"0", "gnd"} & set(rest[:2]))
    return not (element or name.startswith((".", "//", ";")))


def words(card: str) -> list[str]:
    """Brackets and commas only separate words, except in an expression, which is one word in braces."""
    parts, expressions = _EXPRESSION.split(card), _EXPRESSION.findall(card)
    found = _WORD.findall(parts[0])
    for expression, part in zip(expressions, parts[1:], strict=True):
        found += ["{" + expression[1:-1].replace(" ", "") + "}", *_WORD.findall(part)]
    return found


def split_settings(card: str) -> tuple[str, dict[str, str]]:
    """What comes before the first `name=value`, and the settings. A value runs to the next name."""
    masked = _EXPRESSION.sub(lambda expression: "_" * len(expression[0]), card)
    names = list(re.finditer(r"(?<![^\s(,])([a-z_][\w.]*+(?:\([\w, ]*+\))?) ?=(?!=)", masked))
    ends = [*(name.start() for name in names), len(card)]
    settings: dict[str, list[str]] = {}
    for name, end in zip(names, ends[1:], strict=True):
        value = card[name.end() : end].strip(" ,")
        if value.count(")") > value.count("("):  # The bracket that closes a model's list.
            value = value.removesuffix(")").strip()
        settings.setdefault(name[1], []).append(value)
    return card[: ends[0]].removesuffix("params: "), {name: ", then ".join(values) for name, values in settings.items()}


@lru_cache(maxsize=8192)
def spell(value: str) -> str:
    """One spelling for `100ps`, `0.1n` and `1e-10`, and for `'2 * a'`, `{2*a}` and `2*a`."""
    if _EXPRESSION.fullmatch(value):
        value = value[1:-1]
    return _VALUE.sub(_engineering, re.sub(r" (?![\w.{'])|(?<![\w.}']) ", "", value))


def _engineering(value: re.Match[str]) -> str:
    if len(value[1]) > 25:
        return value[0]
    amount = Decimal(value[1]).scaleb(_SCALES[value[2]])
    power = min(12, max(-15, amount.adjusted() // 3 * 3)) if amount and not 0.1 <= float(amount) < 1 else 0
    return plain_number(f"{amount.scaleb(-power):f}") + _SUFFIXES[power]
