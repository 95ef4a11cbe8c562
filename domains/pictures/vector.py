"""The drawing itself, copied without scripts, links, animation or anything that it would fetch."""

import re
from collections.abc import Mapping

from docrelay.drawing import WIDTH, Box, CannotDraw, Panel, Picture, Point
from docrelay.drawing.panel import as_xml
from docrelay.scoring import Document, Record
from domains.creative.vector.svg_values import declarations
from domains.pictures._svg_geometry import IDENTITY, Matrix, apply, extent, length, numbers, transformed
from domains.readers.xml import Node

MOST_DRAWINGS = 8
MAX_ELEMENTS = 30_000  # With every `use` expanded, which a browser must do too.
_MAX_DEPTH = 200
_DEFINITIONS = {"defs", "symbol", "marker", "pattern", "clipPath", "mask", "linearGradient", "radialGradient", "filter"}
_KEPT = {"svg", "g", "switch", "use", "image", "style", "stop", "text", "tspan", "textPath", *_DEFINITIONS}
_KEPT |= {"rect", "circle", "ellipse", "line", "polyline", "polygon", "path", "feGaussianBlur", "feOffset", "feBlend"}
_KEPT |= {"feFlood", "feComposite", "feMerge", "feMergeNode", "feColorMatrix", "feDropShadow"}
_NAME = re.compile(r"(?!on|xmlns)[A-Za-z][A-Za-z0-9-]*", re.IGNORECASE)
_OWN_TARGET = re.compile(r"#.*|data:image/(?:png|jpeg|gif|webp);base64,[\w+/=\s]*")
# An escape could spell any of the others.
_FETCH = re.compile(r"""url\((?!\s*+["']?#)[^)]*+\)?|@import[^;]*+;?|image-set\(|\\""", re.IGNORECASE)
_INHERITED = ("font-size", "text-anchor")


def draw(document: Document, picture: Picture) -> None:
    canvases = document.extra.get("canvases", [])
    inner = {node for canvas in canvases for child in canvas.children for node in child.find("svg")}
    roots = [canvas for canvas in canvases if canvas not in inner]
    if len(roots) > MOST_DRAWINGS:
        picture.note(f"The first {MOST_DRAWINGS} of {len(roots):,} drawings are shown.")
    waiting: dict[tuple[str, int | None], list[Record]] = {}
    for record in reversed(document["element"]):
        waiting.setdefault((record.key.partition(" ")[0], record.line), []).append(record)
    for root in roots[:MOST_DRAWINGS]:
        records = {}
        for node in _nodes(root):
            if waiting.get((node.name, node.line)):
                records[node] = waiting[node.name, node.line].pop()
        _draw_canvas(picture, root, records)


def _nodes(node: Node) -> list[Node]:
    return [node, *(inner for child in node.children for inner in _nodes(child))]


def _draw_canvas(picture: Picture, root: Node, records: Mapping[Node, Record]) -> None:
    view = numbers(root["viewBox"])
    if len(view) != 4:
        view = [0, 0, length(root["width"]), length(root["height"])]
    walk = _Walk(root, (view[2], view[3]))
    points = walk.visit(root, IDENTITY, {}, 0)
    box = Box(*view) if min(view[2:]) > 0 else Box.around(points or [(0, 0)], 10)
    scale = min((WIDTH - 16) / max(box.width, 1e-6), 900 / max(box.height, 1e-6))
    panel = picture.panel(width=box.width * scale + 16, height=box.height * scale + 16)
    frame = {
        "viewBox": " ".join(map(str, box)),
        "width": f"{box.width * scale:.0f}",
        "height": f"{box.height * scale:.0f}",
    }
    source = _copied(root, picture, {"xmlns": "http://www.w3.org/2000/svg"} | frame)
    panel.image(Box(8, 8, box.width * scale, box.height * scale), source.encode(), "image/svg+xml")
    for node, found in walk.boxes:
        _spot(panel, records.get(node), found, box, scale)


def _spot(panel: Panel, record: Record | None, found: Box, view: Box, scale: float) -> None:
    x, y = 8 + (found.x - view.x) * scale, 8 + (found.y - view.y) * scale
    panel.spot(record, Box(x - 3, y - 3, found.width * scale + 6, found.height * scale + 6))


def _copied(node: Node, picture: Picture, overrides: Mapping[str, str]) -> str:
    name = node.name
    if name == "a":
        name = "tspan" if node.lead.strip() or node.all("tspan") else "g"
    if name not in _KEPT:
        if name in ("script", "foreignObject", "set") or name.startswith("animate"):
            picture.note("Scripts, animation and embedded HTML are left out.")
        return ""
    attributes = {}
    for key, value in node.attributes.items():
        if key.rpartition(":")[2] != "href":
            if _NAME.fullmatch(key):
                attributes[key] = _FETCH.sub("none", value)
        elif node.name != "a" and _OWN_TARGET.fullmatch(value):
            attributes["href"] = value
        elif node.name != "a":
            picture.note("What the drawing takes from other files is left out.")
    written = "".join(f' {key}="{as_xml(value)}"' for key, value in (attributes | dict(overrides)).items())
    if name == "style":
        return f"<style>{as_xml(_FETCH.sub(' ', node.raw))}</style>"
    inside = "".join(_copied(child, picture, {}) + as_xml(child.tail) for child in node.children)
    return f"<{name}{written}>{as_xml(node.lead)}{inside}</{name}>"


class _Walk:
    """Finds the box of each element that is drawn, and of each copy that a `use` makes."""

    def __init__(self, root: Node, canvas: Point) -> None:
        self.boxes: list[tuple[Node, Box]] = []
        self._by_id = {node["id"]: node for node in reversed(_nodes(root))}
        self._canvas = canvas
        self._visits = 0

    def visit(
        self, node: Node, matrix: Matrix, inherited: Mapping[str, str], depth: int, shown: bool = True
    ) -> list[Point]:
        self._visits += 1
        if self._visits > MAX_ELEMENTS or depth > _MAX_DEPTH:
            raise CannotDraw(f"with its copies it has over {MAX_ELEMENTS:,} elements, or it contains itself")
        values = {**inherited, **node.attributes, **declarations(node["style"])}
        matrix = transformed(matrix, node["transform"])
        passed = {name: values[name] for name in _INHERITED if name in values}
        if node.name in ("text", "tspan"):
            passed |= {name: values[name] for name in ("x", "y") if name in values}
        text = node.text if node.lead.strip() else ""
        points = [apply(matrix, point) for point in extent(node.name, values, text, self._canvas)]
        target = (node["href"] or node["xlink:href"]).removeprefix("#")
        if node.name == "use" and target and target in self._by_id:
            moved = transformed(matrix, f"translate({length(node['x'])} {length(node['y'])})")
            points += self._visit_copy(self._by_id[target], node, moved, passed, depth + 1, shown)
        for child in node.children:
            is_drawn = child.name not in _DEFINITIONS
            found = self.visit(child, matrix, passed, depth + 1, shown and is_drawn)
            points += found if is_drawn else []
        if not points or not shown:
            return []
        box = Box.around(points)
        self.boxes.append((node, box))
        return [(box.x, box.y), (box.x + box.width, box.y + box.height)]

    def _visit_copy(
        self, original: Node, use: Node, matrix: Matrix, inherited: Mapping[str, str], depth: int, shown: bool
    ) -> list[Point]:
        view, width = numbers(original["viewBox"]), length(use["width"])
        if len(view) == 4 and view[2] > 0 and width:
            matrix = transformed(matrix, f"scale({width / view[2]}) translate({-view[0]} {-view[1]})")
        return self.visit(original, matrix, inherited, depth, shown)
