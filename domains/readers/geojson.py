"""GeoJSON features, each with all that it holds as fields, and how the formulas compare places."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from docrelay.scoring import Document, banded, number, plain_number, squeeze
from domains.readers.json_text import Number, read_json
from domains.readers.numbers import names_a_code

Position = tuple[float, float]
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")
_PLAIN_NAME = re.compile(r"[\w:-]+(?: [\w:-]+)*")


class Feature(NamedTuple):
    id: Any
    properties: dict[str, Any]
    geometry: dict[str, Any]
    fields: dict[str, str]
    line: int | None

    @property
    def point(self) -> Position | None:
        axes = self.geometry.get("coordinates")
        if self.geometry.get("type") != "Point" or not isinstance(axes, list) or len(axes) < 2:
            return None
        longitude, latitude = number(str(axes[0])), number(str(axes[1]))
        return None if longitude is None or latitude is None else (longitude, latitude)


def read_geojson(text: str, document: Document) -> tuple[dict[str, Any], list[Feature]]:
    """The collection's own members, which are added to `document` as its header, and its features."""
    root = read_json(text, document)
    if isinstance(root, list) and any(isinstance(item, dict) and "geometry" in item for item in root):
        document.problem("the features are not in a FeatureCollection", 1)
        root = {"type": "FeatureCollection", "features": root}
    if isinstance(root, dict) and root.keys() & {"geometry", "coordinates", "geometries"} and "features" not in root:
        return {}, [_feature(root if "geometry" in root else {"geometry": root}, 1)]
    if not isinstance(root, dict) or not isinstance(items := root.get("features"), list):
        document.unread(_spell(root), 1)
        return {}, []
    members = {name: value for name, value in root.items() if name != "features"}
    document.add("header", "FeatureCollection", dict(_flatten(members, "")), 1)
    features, lines = [], getattr(items, "lines", {})
    for place, item in enumerate(items):
        if isinstance(item, dict):
            features.append(_feature(item, lines.get(place)))
        else:
            document.unread(_spell(item), lines.get(place))
    return members, features


def nearness(a: Position | None, b: Position | None) -> float:
    """The published credit for a position, by the larger of its two differences in degrees."""
    if a is None or b is None:
        return float(a == b)
    return banded(max(abs(a[0] - b[0]), abs(a[1] - b[1])), {0.0001: 1, 0.001: 0.9, 0.01: 0.5})


def straightened(text: str) -> str:
    """A place's text as the published formulas compare it: plain quotes and dashes, in lower case."""
    return squeeze(text if text.isascii() else text.translate(_TYPOGRAPHY)).lower()


def _feature(item: dict[str, Any], line: int | None) -> Feature:
    properties, geometry = _object(item.get("properties")), _object(item.get("geometry"))
    rest = {name: value for name, value in item.items() if name != "properties" or value not in (None, properties)}
    fields = dict(_flatten(properties, "")) | dict(_flatten(rest, "/"))
    fields["/type"] = "" if item.get("type") == "Feature" else fields.get("/type", "(missing)")
    return Feature(item.get("id"), properties, geometry, fields, line)


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _flatten(members: dict[str, Any], path: str) -> Iterator[tuple[str, str]]:
    for name, value in members.items():
        step = path + (name if _PLAIN_NAME.fullmatch(name) else repr(name))
        if isinstance(value, dict) and value:
            yield from _flatten(value, f"{step}.")
        elif isinstance(value, Number):  # Only a position is no more exact than a float.
            yield step, value.written if names_a_code(name) else plain_number(value.written)
        else:
            yield step, _spell(value)


def _spell(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_spell, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_spell(name)}: {_spell(value[name])}" for name in sorted(value)) + "}"
    if isinstance(value, int | float) and not isinstance(value, bool):
        text = repr(value or 0)  # Minus zero is zero.
        return plain_number(text) if "e" in text else text.removesuffix(".0")
    # A lone surrogate can be written as an escape, and cannot be printed.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
