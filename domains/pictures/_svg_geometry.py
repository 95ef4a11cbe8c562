"""Roughly where an SVG element lies: enough to put a mark round it."""

import re
from collections.abc import Mapping
from math import cos, radians, sin, tan

from docrelay.drawing import Point, coordinate, text_width
from domains.creative.vector.svg_values import spell

Matrix = tuple[float, float, float, float, float, float]
IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*+|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?")
_PIXELS = {"mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96.0, "pt": 4 / 3, "pc": 16.0, "em": 16.0}


def numbers(text: str) -> list[float]:
    return [coordinate(word) or 0.0 for word in _NUMBER.findall(text)]


def length(text: str, whole: float = 0) -> float:
    """In pixels. A percentage is of `whole`."""
    value = next(iter(numbers(text[:60])), 0.0)
    return value * whole / 100 if text.endswith("%") else value * _PIXELS.get(text[-2:], 1)


def apply(matrix: Matrix, point: Point) -> Point:
    a, b, c, d, e, f = matrix
    return a * point[0] + c * point[1] + e, b * point[0] + d * point[1] + f


def transformed(matrix: Matrix, transform: str) -> Matrix:
    for name, arguments in re.findall(r"(\w+) ?\(([^()]*)\)", transform[:1000]):
        a, b, c, d, _, _ = matrix
        g, h, i, j, k, m = _step(name, numbers(arguments) or [0])
        x, y = apply(matrix, (k, m))
        parts = [max(-1e9, min(1e9, v)) for v in (a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j, x, y)]
        matrix = parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]
    return matrix


def _step(name: str, values: list[float]) -> Matrix:
    first, second, third, fourth, fifth, sixth = [*values, 0, 0, 0, 0, 0][:6]
    c, s = cos(radians(first)), sin(radians(first))
    steps: dict[str, Matrix] = {
        "matrix": (first, second, third, fourth, fifth, sixth),
        "translate": (1, 0, 0, 1, first, second),
        "scale": (first, 0, 0, second if len(values) > 1 else first, 0, 0),
        "rotate": (c, s, -s, c, second - c * second + s * third, third - s * second - c * third),
        "skewX": (1, 0, tan(radians(first)), 1, 0, 0),
        "skewY": (1, tan(radians(first)), 0, 1, 0, 0),
    }
    return steps.get(name, IDENTITY)


def extent(name: str, values: Mapping[str, str], text: str, canvas: Point) -> list[Point]:
    """Points that enclose the element, without its children. `values` has what it inherits too."""

    def pair(across: str, down: str) -> Point:
        return length(values.get(across, ""), canvas[0]), length(values.get(down, ""), canvas[1])

    if name in ("rect", "image"):
        return _corners(*pair("x", "y"), *pair("width", "height"))
    if name in ("circle", "ellipse"):
        (x, y), (across, down) = pair("cx", "cy"), pair("r", "r") if name == "circle" else pair("rx", "ry")
        return _corners(x - across, y - down, 2 * across, 2 * down)
    if name == "line":
        return [pair("x1", "y1"), pair("x2", "y2")]
    if name in ("polygon", "polyline"):
        found = numbers(values.get("points", ""))
        return list(zip(found[::2], found[1::2], strict=False))
    if name == "path":
        return _path_points(values.get("d", ""))
    if name in ("text", "tspan") and text:
        size = length(values.get("font-size", ""), 16) or 16
        (x, y), width = pair("x", "y"), text_width(text[:300], size) * 1.1
        x -= width * {"middle": 0.5, "end": 1}.get(values.get("text-anchor", ""), 0)
        return _corners(x, y - size * 0.9, width, size * 1.2)
    return []


def _corners(x: float, y: float, width: float, height: float) -> list[Point]:
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


def _path_points(data: str) -> list[Point]:
    points: list[Point] = []
    for command, arguments in re.findall("([MLHVCSQTA])([^A-DF-Z]*)", spell("d", data)):
        values, (x, y) = numbers(arguments), points[-1] if points else (0, 0)
        if command in "HV" and values:
            points.append((values[0], y) if command == "H" else (x, values[0]))
        else:
            values = values[-2:] if command == "A" else values
            points += zip(values[::2], values[1::2], strict=False)
    return points
