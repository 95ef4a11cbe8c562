"""Features on a map."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from docrelay.drawing import Box, CannotDraw, Picture, Point, coordinate
from docrelay.drawing.panel import outline
from docrelay.scoring import Document, Record
from domains.pictures._maps import MAX_POSITIONS, draw_map, draw_names, thinned

_LAYERS = ("Polygon", "LineString", "Point")
_SPECK = 5  # Pixels. A smaller shape would not be seen.
_NAMES = ("name", "title", "name_en", "admin", "label", "id")


class Shape(NamedTuple):
    kind: str
    runs: list[list[Point]]
    record: Record


def draw(document: Document, picture: Picture) -> None:
    shapes = _shapes(document)
    if not shapes:
        raise CannotDraw("no feature has coordinates")
    picture.limit(sum(len(run) for shape in shapes for run in shape.runs), MAX_POSITIONS, "positions")
    panel = picture.panel()
    fitted = picture.seed.view(_shapes) or shapes
    frame = draw_map(panel, [position for shape in fitted for run in shape.runs for position in run])
    names = []
    for kind, runs, record in sorted(shapes, key=lambda shape: _LAYERS.index(shape.kind)):
        lines = [list(map(frame, run)) for run in runs]
        longest = max(lines, key=len)
        box = Box.around(longest if kind == "Polygon" else [longest[len(longest) // 2]])
        names.append(((box.x + box.width / 2, box.y + box.height / 2), _name(record)))
        if kind == "Polygon":
            panel.path("".join(outline(thinned(line)) + "Z" for line in lines), "#cfe2c2b0", "#5d7f52")
        for line in lines:
            if kind == "Point":
                for point in line:
                    panel.circle(point, 4, "#35618f", "#fff")
                    panel.spot(record, Box.around([point], 8))
                continue
            if kind == "LineString":
                panel.line(thinned(line), "#35618f", 2)
            if max(Box.around(line)[2:]) > _SPECK:
                panel.spot(record, thinned(line))
            elif line is longest:
                panel.circle(line[0], 2.5, "#5d7f52")
                panel.spot(record, Box.around(line, 6))
    draw_names(panel, names[::-1])


def _name(record: Record) -> str:
    properties = {name.lower(): value for name, value in record.data.properties.items()}
    return next((str(properties[name]) for name in _NAMES if properties.get(name)), "")


def _shapes(document: Document) -> list[Shape]:
    return [shape for record in document["feature"] for shape in _parts(record.data.geometry, record)]


def _parts(geometry: Any, record: Record) -> Iterator[Shape]:
    if not isinstance(geometry, dict):
        return
    if isinstance(geometry.get("geometries"), list):
        for part in geometry["geometries"]:
            yield from _parts(part, record)
    kind = str(geometry.get("type")).removeprefix("Multi")
    runs = list(_runs([geometry.get("coordinates")]))
    if runs:
        yield Shape(kind if kind in _LAYERS else "Point", runs, record)


def _runs(nested: list[Any]) -> Iterator[list[Point]]:
    """Each innermost list of positions."""
    run = []
    for item in nested:
        if isinstance(item, list) and item and isinstance(item[0], list):
            yield from _runs(item)
        elif isinstance(item, list) and len(item) > 1:
            x, y = coordinate(item[0]), coordinate(item[1])
            if x is not None and y is not None:
                run.append((x, y))
    if run:
        yield run
