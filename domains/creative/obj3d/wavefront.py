"""Wavefront geometry and material files, read into records."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from docrelay.scoring import Document, Record, numbered, plain_number

POINTS = {"v": "vertex", "vt": "texture point", "vn": "normal"}
_SHAPES = {"f": "face", "l": "line", "p": "points"}
_CORNER = re.compile(r"([+-]?[0-9]{1,9})(?:/([+-]?[0-9]{1,9})?(?:/([+-]?[0-9]{1,9})?)?)?")
_STRAY = re.compile(r"[^\w\s/+.-]")
_DEFAULTS = {"v": (3, "1"), "vt": (2, "0")}  # A last coordinate that need not be written.

Corner = tuple[int | None, ...]  # Places from 0 among the vertices, texture points and normals.


class Shape(NamedTuple):
    kind: str
    corners: list[Corner]


@dataclass
class Part:
    """What follows a `g` or `o` line, as the formula sees it."""

    material: str = ""
    unused_material: str = ""
    vertices: list[int] = field(default_factory=list)
    faces: list[list[int]] = field(default_factory=list)


def read_materials(text: str, document: Document) -> None:
    material: Record | None = None
    for line, keyword, values in _statements(text, document):
        if keyword == "newmtl":
            material = document.add("material", " ".join(values), {"name": " ".join(values)}, line)
        elif material and values and keyword.capitalize() not in material.fields:
            values = values * 3 if keyword in ("ka", "kd", "ks", "ke") and len(values) == 1 else values
            material.fields[keyword.capitalize()] = " ".join(map(plain_number, values))
        else:
            document.unread(" ".join([material.key if material else "", keyword, *values]), line)


def read_geometry(text: str, document: Document) -> None:
    parts: dict[str, Part] = document.extra.setdefault("parts", {})
    earlier = [len(document[kind]) for kind in POINTS.values()]
    state = dict.fromkeys(("object", "group", "material", "smoothing"), "")
    name = "default"
    awaited: dict[tuple[str, int], int] = {}  # Points that were used before they were defined, and on which line.
    for line, keyword, values in _statements(text, document):
        value = " ".join(values)
        if keyword in POINTS:
            if keyword == "v":
                parts.setdefault(name, Part()).vertices.append(len(document["vertex"]))
            _add_point(document, keyword, value, line)
        elif keyword in _SHAPES and (corners := _corners(document, value, earlier, line)):
            document.add("face", "", state, line, data=Shape(_SHAPES[keyword], corners))
            for point in _undefined(document, corners):
                awaited.setdefault(point, line)
            if keyword == "f":
                parts.setdefault(name, Part()).faces.append([corner[0] or 0 for corner in corners])
                parts[name].material, parts[name].unused_material = state["material"], ""
        elif keyword in ("g", "o"):
            kind, name = "group" if keyword == "g" else "object", value.lower() or "default"
            state[kind] = value
            parts.setdefault(name, Part(state["material"]))
            document.add(kind, value, {"name": value}, line)
        elif keyword == "usemtl":
            state["material"] = value
            if name in parts and not parts[name].faces:
                parts[name].material = parts[name].unused_material = value
        elif keyword == "s":
            state["smoothing"] = "" if value.lower() in ("0", "off") else value
        elif keyword == "mtllib":
            document.add("library", value, line=line)
        else:
            document.unread(" ".join([keyword, *map(plain_number, values)]), line)
    too_early = [line for (kind, place), line in awaited.items() if place < len(document[kind])]
    if too_early:  # One misplaced block of points is one fault, however many faces use it.
        document.problem("a face stands above a point that it uses", too_early[0])


def _undefined(document: Document, corners: list[Corner]) -> Iterator[tuple[str, int]]:
    for kind, places in zip(POINTS.values(), zip(*corners, strict=True), strict=True):
        defined = len(document[kind])
        yield from ((kind, place) for place in places if place is not None and place >= defined)


def _statements(text: str, document: Document) -> Iterator[tuple[int, str, list[str]]]:
    words: list[str] = []
    for line, content in numbered(text + "\n"):
        code, *remark = re.split(r"(?<!\S)#", content, maxsplit=1)
        document.comment("".join(remark), line)
        words += code.rstrip().removesuffix("\\").split()
        if words and not code.rstrip().endswith("\\"):
            yield line, words[0].lower(), words[1:]
            words = []


def _add_point(document: Document, keyword: str, value: str, line: int) -> None:
    if "," in value:
        document.problem("commas between coordinates", line)
    coordinates = [plain_number(part) for part in value.replace(",", " ").split()]
    size, default = _DEFAULTS.get(keyword, (0, ""))
    position = " ".join(coordinates[:size] if coordinates[size:] == [default] else coordinates)
    document.add(POINTS[keyword], position, {"position": position}, line)


def _corners(document: Document, value: str, earlier: list[int], line: int) -> list[Corner]:
    """Indices count from the start of their own file or, if negative, back from their line."""
    indices = _STRAY.sub(" ", value)
    found = [_CORNER.fullmatch(corner) for corner in indices.split()]
    if not all(found):
        return []
    if indices != value:
        document.problem("stray characters between corners", line)
    sizes = [len(document[kind]) for kind in POINTS.values()]
    return [
        tuple(
            None if index is None else int(index) + (size if index[0] == "-" else start - 1)
            for index, size, start in zip(corner.groups(), sizes, earlier, strict=True)
        )
        for corner in found
        if corner
    ]
