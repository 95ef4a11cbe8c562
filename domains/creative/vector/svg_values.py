"""One spelling for each SVG value: colours, lengths, lists of points, transforms and path data."""

import re
from functools import lru_cache

import webcolors

from docrelay.scoring import plain_number, squeeze
from domains.creative.vector.paths import AXES, Segment, absolute

_NUMBER = r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]{1,3}(?![0-9]))?"
_TOKEN = re.compile(rf"{_NUMBER}|[^\s,]")
_QUANTITY = re.compile(rf"({_NUMBER})(?:px)?|([A-Za-z]+|[^\s,])")
_ARC = re.compile(r"[\s,]*+".join(["", *[f"((?>{_NUMBER}))"] * 3, "([01])", "([01])", *[f"((?>{_NUMBER}))"] * 2]))
_COMMAND = re.compile(r"([MmZzLlHhVvCcSsQqTtAa])")
_CHANNEL = r"([0-9]{1,3}(?:\.[0-9]{1,20})?%?)"
_RGB = re.compile(rf"rgb\( ?{_CHANNEL}[, ]+{_CHANNEL}[, ]+{_CHANNEL} ?\)")
_LINK = re.compile(r"""url\( ?(["']?)([^\s"'()]*+)\1 ?\)""")
_RULE_BODY = re.compile(r" ?\{([^{}]*+)\} ?")
_DECLARATION = re.compile(r"""(?:"[^"]*"|'[^']*'|\([^()]*\)|[^;])++""")
_COLOURS = {"fill", "stroke", "color", "stop-color", "flood-color", "lighting-color"}
_GEOMETRY = re.compile(
    r"[cdfr]?[xy][12]?|r|ref[XY]|points|viewBox|offset|rotate|stdDeviation|font-size|stroke-(?:dash.*|miterlimit)"
    r"|.*(?:[wW]idth|[hH]eight|opacity|[tT]ransform|spacing)"
)


@lru_cache(maxsize=4096)
def spell(name: str, value: str) -> str:
    value = _LINK.sub(r"url(\2)", value)
    if name in _COLOURS:
        return colour(value)
    if name == "d":
        return _path(value)
    if _GEOMETRY.fullmatch(name):
        words = " ".join(plain_number(digits) or word for digits, word in _QUANTITY.findall(value))
        return re.sub(r" (?=[()%]|[a-z]{2}\b)|(?<=\() ", "", words)
    if name == "font-family":
        return ", ".join(family.strip(" '\"") for family in value.split(","))
    return " ".join(sorted(value.split())) if name == "class" else value


def colour(value: str) -> str:
    lower = value.lower()
    if found := _RGB.fullmatch(lower):
        return "#" + "".join(f"{_channel(part):02x}" for part in found.groups())
    try:
        return str(webcolors.normalize_hex(lower) if lower.startswith("#") else webcolors.name_to_hex(lower))
    except ValueError:
        return lower if lower.isalpha() else value


def _channel(text: str) -> int:
    return min(255, round(float(text[:-1]) * 255 / 100 if text.endswith("%") else float(text)))


def style_sheet(text: str) -> str:
    def body(rule: re.Match[str]) -> str:
        styles = "; ".join(f"{name}: {spell(name, value)}" for name, value in declarations(rule[1]).items())
        return f" {{ {styles} }} "

    return squeeze(_RULE_BODY.sub(body, text).replace(",", ", "))


def declarations(style: str) -> dict[str, str]:
    """The properties of a `style` attribute. A part with no value is kept under its own text."""
    parts = (declaration.partition(":") for declaration in _DECLARATION.findall(style))
    return {squeeze(name) or ":": squeeze(value) or "(empty)" for name, _, value in parts if (name + value).strip()}


def _path(data: str) -> str:
    """Every command written out, including those that a further run of numbers implies."""
    lead, *parts = _COMMAND.split(data)
    segments: list[Segment] = []
    for command, text in zip(parts[::2], parts[1::2], strict=True):
        numbers = [plain_number(word) for word in (_arcs(text) if command in "Aa" else _TOKEN.findall(text))]
        size = len(AXES.get(command.upper(), "")) or len(numbers) + 1
        for start in range(0, len(numbers) or 1, size):
            segments.append((command, numbers[start : start + size]))
            command = {"M": "L", "m": "l"}.get(command, command)
    words = [word for command, numbers in absolute(segments) for word in (command, *numbers)]
    return " ".join(_TOKEN.findall(lead) + words)


def _arcs(text: str) -> list[str]:
    """An arc's two flags need no separator, so `01.5` can be three values."""
    words, place = list[str](), 0
    while found := _ARC.match(text, place):
        words += found.groups()
        place = found.end()
    return words + _TOKEN.findall(text, place)
