"""Spellings that several formats share."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from decimal import Decimal


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(rows)
    return stream.getvalue()


def json_text(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def filled(members: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in members.items() if value not in ("", None, [])}


def decimal(number: int, places: int) -> Decimal:
    """`decimal(1250, 2)` is 12.50."""
    return Decimal(f"{number}e-{places}")


def slug(name: str) -> str:
    return name.lower().replace(" ", "_")


def in_words(items: Iterable[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last
