"""Decimal commas and thousands separators. `1.500` means what the numbers beside it say it means."""

import re
from collections.abc import Iterable

_DECIMAL_POINT = re.compile(r"[+-]?(?:\d*|\d{1,3}(?:,\d{3})+)\.\d+(?:[eE][+-]?\d+)? ?%?")
_DECIMAL_COMMA = re.compile(r"[+-]?(?:\d+|\d{1,3}(?:\.\d{3})+),\d+(?:[eE][+-]?\d+)? ?%?")
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3} ?%?")
_GROUPED_BY_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+ ?%?")
_GROUPED_BY_COMMAS = re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)? ?%?")


def lead_of_commas(numbers: Iterable[str]) -> int:
    """Of the numbers that can be read only one way: those with a decimal comma, less those with a point."""
    plain = [text for text in numbers if ("," in text or "." in text) and not _AMBIGUOUS.fullmatch(text)]
    return sum(bool(_DECIMAL_COMMA.fullmatch(text)) - bool(_DECIMAL_POINT.fullmatch(text)) for text in plain)


def is_ambiguous(text: str) -> bool:
    return bool(_AMBIGUOUS.fullmatch(text))


def from_comma_style(text: str) -> str:
    """`1.203,25` as `1203.25` and `1.500` as `1500`. Other text is returned as it is."""
    is_number = _DECIMAL_COMMA.fullmatch(text) or _GROUPED_BY_POINTS.fullmatch(text)
    return text.replace(".", "").replace(",", ".") if is_number else text


def from_point_style(text: str) -> str:
    """`1,203.25` as `1203.25`. Other text is returned as it is."""
    return text.replace(",", "") if "," in text and _GROUPED_BY_COMMAS.fullmatch(text) else text
