"""The amount and unit that open an ingredient."""

import re
from typing import NamedTuple
from unicodedata import numeric

from docrelay.scoring import divide
from domains.readers.decimals import from_comma_style, lead_of_commas

_GLYPH = "[¼-¾⅐-⅞]"
_NUMBER = rf"(?:\d{{1,6}}[ -])?\d{{1,4}}[/⁄]\d{{1,4}}|(?:\d{{1,6}} ?)?{_GLYPH}|\d{{1,9}}(?:[.,]\d{{1,9}})?|\.\d{{1,9}}"
# Each unit's kind, size and other names.
_UNITS = {
    "l": ("volume", 1, "liter litre"),
    "ml": ("volume", 0.001, "milliliter millilitre"),
    "cl": ("volume", 0.01, "centiliter centilitre"),
    "cup": ("volume", 0.237, ""),
    "fl oz": ("volume", 0.0296, "floz"),
    "g": ("mass", 1, "gram gramme"),
    "kg": ("mass", 1000, "kilogram"),
    "oz": ("mass", 28.35, "ounce"),
    "lb": ("mass", 453.6, "pound"),
    "tbsp": ("spoons", 1, "tablespoon"),
    "tsp": ("spoons", 0.333, "teaspoon"),
}
_NAMES = {name: unit for unit, (_, _, names) in _UNITS.items() for name in (unit, *names.split())}
_METRIC = {"kg": (1000, "g"), "l": (1000, "ml"), "cl": (10, "ml")}
_OPENING = re.compile(
    rf"({_NUMBER})(?:(?: ?[-–] ?| to )({_NUMBER}))?(?: ?(?a:({'|'.join(_NAMES)}))s?\.?)? (.+)", re.IGNORECASE
)


class Quantity(NamedTuple):
    spelled: str
    kind: str
    size: float


def with_decimal_points(ingredients: list[str]) -> list[str]:
    """Beside `2,5 dl`, `1.500 g` is fifteen hundred."""
    parts = [text.partition(" ") for text in ingredients]
    if lead_of_commas(amount for amount, _, _ in parts) <= 0:
        return ingredients
    return [from_comma_style(amount) + space + rest for amount, space, rest in parts]


def split_quantity(text: str) -> tuple[Quantity | None, str]:
    """`¾ cups` is spelled `0.75 cup` and `0.25 kg` `250 g`. A range has the size of its middle."""
    if not (found := _OPENING.match(text)) or re.search(r"[/⁄]0+\b", text[: found.start(4)]):
        return None, text
    values = [_value(number) for number in found.groups()[:2] if number]
    unit = _NAMES.get((found[3] or "").lower(), "")
    kind, size, _ = _UNITS.get(unit, ("", 1, ""))
    factor, unit = _METRIC.get(unit, (1, unit))
    spelled = "-".join(f"{value * factor:.10g}" for value in values) + f" {unit}"
    return Quantity(spelled.strip(), kind, size * sum(values) / len(values)), found[4]


def _value(number: str) -> float:
    if re.search(_GLYPH, number):
        return float(number[:-1] or 0) + numeric(number[-1])
    if len(parts := re.split("[ /⁄-]", number)) > 1:
        *whole, top, bottom = map(float, parts)
        return sum(whole) + divide(top, bottom, empty=0.0)
    return float(re.sub(r"(?<!\b0),(?=\d{3}$)", "", number).replace(",", "."))
