"""A graph as Graphviz lays it out. Graphviz sees only a copy that has no link, image or file name in it."""

import html
import re
import warnings
from collections.abc import Iterator, Mapping
from functools import lru_cache

from lxml import etree

from docrelay.drawing import Box, CannotDraw, Picture, Point
from docrelay.scoring import Document
from domains.code.graphviz.dot import Graphs, Scope

MAX_NODES, MAX_EDGES = 500, 1_500
_WIDEST = 1_400
_ENGINES = ("dot", "neato", "fdp", "twopi", "circo")
_LABELS = {"label", "xlabel", "headlabel", "taillabel"}
_WORDS = {"shape", "style", "color", "fillcolor", "fontcolor", "bgcolor", "colorscheme", "rank", "rankdir", "dir"}
_WORDS |= {"arrowhead", "arrowtail", "constraint", "labelloc", "labeljust", "overlap", "fixedsize", "newrank"}
_SIZES = {"fontsize": 200, "penwidth": 20, "width": 20, "height": 20, "arrowsize": 5, "peripheries": 5, "sides": 20}
_SIZES |= {"nodesep": 5, "ranksep": 5, "minlen": 5, "weight": 100, "len": 20}
_PAIR = re.compile(r"(-?[\d.]+),(-?[\d.]+)")


def draw(document: Document, picture: Picture) -> None:
    graphs: Graphs | None = document.extra.get("graphs")
    if graphs is None or not graphs.nodes:
        return
    picture.limit(len(graphs.nodes), MAX_NODES, "nodes")
    picture.limit(len(document["edge"]), MAX_EDGES, "edges")
    source = _Source(document, graphs)
    engine = graphs.roots[0][1].settings["graph"].get("layout", "dot")
    image, size, outlines = _laid_out(source.text, engine if engine in _ENGINES else "dot")
    scale = min(1.0, _WIDEST / size[0])
    panel = picture.panel(width=size[0] * scale + 16, height=size[1] * scale + 16)
    panel.image(Box(8, 8, size[0] * scale, size[1] * scale), image, "image/svg+xml")
    for name, record in source.records.items():
        points = [(8 + x * scale, 8 + y * scale) for x, y in outlines.get(name, [])]
        if points:
            panel.spot(record, points if name.startswith("edge") else Box.around(points, 3))


class _Source:
    """The graph in DOT again, with ids of our own. `records` are by those ids."""

    def __init__(self, document: Document, graphs: Graphs) -> None:
        self._names = {name: f"node_{place}" for place, name in enumerate(graphs.nodes)}
        self.records = {self._names[r.key]: r for r in document["node"] if r.key in self._names}
        edges = [edge for _, top in graphs.roots for scope in top.family() for edge in scope.edges]
        self._edges = dict(zip(map(id, edges), document["edge"], strict=True))
        self._subgraphs = {record.key: record for record in document["subgraph"]}
        root = graphs.roots[0][1]
        lines = ["digraph {", f"graph {_attributes(root.settings['graph'])}"]
        scopes = [scope for _, top in graphs.roots for scope in top.family() if scope.settings["node"]]
        homes = {name: scope for scope in scopes for name, role in scope.members.items() if role == "member"}
        for name, node in graphs.nodes.items():
            defaults = homes.get(name, root).chain()
            attributes = {key: value for scope in defaults for key, value in scope.settings["node"].items()}
            attributes = {"label": "\\N"} | attributes | node.attributes
            attributes["label"] = attributes["label"].replace("\\N", name)
            lines.append(f"{self._names[name]} {_attributes(attributes, self._names[name])}")
        self._count = 0
        for _, scope in graphs.roots:
            lines += self._scope(scope)
        self.text = "\n".join([*lines, "}"])

    def _scope(self, scope: Scope) -> Iterator[str]:
        for child in scope.children:
            self._count += 1
            name = f"{'cluster' if child.name.lower().startswith('cluster') else 'group'}_{self._count}"
            if child.name in self._subgraphs:
                self.records[name] = self._subgraphs[child.name]
            yield f"subgraph {name} {{ graph {_attributes({'label': ''} | child.settings['graph'], name)}"
            yield from (self._names[member] for member in child.members if member in self._names)
            yield from self._scope(child)
            yield "}"
        defaults = {key: value for outer in scope.chain() for key, value in outer.settings["edge"].items()}
        for edge in scope.edges:
            self._count += 1
            name = f"edge_{self._count}"
            self.records[name] = self._edges[id(edge)]
            ends = [self._names.get(end) or self._names.get(end.partition(":")[0]) for end in (edge.tail, edge.head)]
            attributes = ({"dir": "none"} if edge.arrow == "--" else {}) | defaults | edge.inherited | edge.own
            if all(ends):
                yield f"{ends[0]} -> {ends[1]} {_attributes(attributes, name)}"


def _attributes(attributes: Mapping[str, str], identifier: str = "graph") -> str:
    kept = {"id": identifier, "fontname": "Helvetica"}
    for name, value in attributes.items():
        if name in _LABELS:
            kept[name] = _plain(value)
        elif name in _WORDS and re.fullmatch(r"[\w#,.:;() ]{1,80}", value) and value not in ("epsf", "custom"):
            kept[name] = value
        elif name in _SIZES and re.fullmatch(r"[0-9]{0,9}\.?[0-9]{1,9}", value):
            kept[name] = f"{min(float(value), _SIZES[name]):g}"
    return "[" + " ".join(f'{name}="{value}"' for name, value in kept.items()) + "]"


def _plain(label: str) -> str:
    """The text of a label, fit to stand between quotation marks. One in HTML keeps its words and its rows."""
    label = label[:2000]
    if re.match(r"<.*<.*>\s*>$", label, re.DOTALL):
        rows = re.sub(r"(?i)<br[^<>]*>|</tr>", r"\\n", " ".join(label[1:-1].split()))
        label = html.unescape(re.sub("<[^<>]*>", " ", rows))
    label = re.sub(r"\\(?![nlr{}|<> ])", "", label).replace("\n", "\\n")
    return "".join(filter(str.isprintable, label)).replace('"', '\\"').replace("&", "&amp;")


@lru_cache(maxsize=8)
def _laid_out(source: str, engine: str) -> tuple[bytes, Point, dict[str, list[Point]]]:
    """The image, its size, and the outline of each id."""
    pygraphviz = Picture.library("pygraphviz")
    try:
        with warnings.catch_warnings(action="ignore"):  # Of an unknown colour or shape, for which it has a default.
            image = pygraphviz.AGraph(string=source).draw(format="svg", prog=engine)
        root = etree.fromstring(image, etree.XMLParser(resolve_entities=False, remove_comments=True))
    except (OSError, ValueError, etree.XMLSyntaxError) as error:
        raise CannotDraw(f"Graphviz cannot lay it out ({str(error).strip()[:200]})") from None
    _, _, width, height = map(float, root.attrib["viewBox"].split())
    shift = re.search(r"translate\((\S+) (\S+)\)", root[0].get("transform", ""))
    right, down = map(float, shift.groups()) if shift else (0, 0)
    outlines = {group.get("id", ""): [(x + right, y + down) for x, y in _outline(group)] for group in root[0]}
    return etree.tostring(root), (width, height), outlines


def _outline(group: etree._Element) -> list[Point]:
    points: list[Point] = []
    for shape in group:
        if shape.get("rx"):
            x, y, across, up = (float(shape.get(name, 0)) for name in ("cx", "cy", "rx", "ry"))
            points += [(x - across, y - up), (x + across, y + up)]
        elif shape.get("x") and group.get("class") == "node":
            x, y = float(shape.get("x", 0)), float(shape.get("y", 0))
            points += [(x - 10, y - 12), (x + 10, y + 3)]
        points += [(float(x), float(y)) for x, y in _PAIR.findall(shape.get("d") or shape.get("points") or "")]
        if points and group.get("class") == "edge":
            return _along(points)
    return points


def _along(controls: list[Point]) -> list[Point]:
    """Points on a chain of cubic curves."""
    points = controls[:1]
    for start in range(0, len(controls) - 3, 3):
        for t in (0.25, 0.5, 0.75, 1):
            weights = (1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3
            x, y = (sum(w * p[axis] for w, p in zip(weights, controls[start:], strict=False)) for axis in (0, 1))
            points.append((x, y))
    return points
