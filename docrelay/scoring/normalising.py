"""Small normalisers, so that another spelling of the same thing is equal."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?")


def squeeze(text: str) -> str:
    """Trimmed, with each run of whitespace as one space."""
    return " ".join(text.split())


def numbered(text: str) -> Iterator[tuple[int, str]]:
    """Lines with their numbers. Unlike `splitlines`, only a newline ends one."""
    return enumerate(text.split("\n"), 1)


def number(text: str | None) -> float | None:
    """The finite decimal number that `text` spells, if it spells one."""
    text = (text or "").strip()
    if not _NUMBER.fullmatch(text):
        return None
    value = float(text)
    return value if math.isfinite(value) else None


def plain_number(text: str) -> str:
    """One spelling for `8`, `8.0` and `+0.8e1`, with no digit lost. Other text is returned as it is."""
    if not _NUMBER.fullmatch(text):
        return text
    digits = f"{Decimal(text):f}"
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return "0" if digits == "-0" else digits


def distinct(name: str, seen: Counter[str]) -> str:
    """The name, numbered from its second use on, so that things of the same name can be told apart."""
    seen[name] += 1
    return name if seen[name] == 1 else f"{name} ({seen[name]})"
