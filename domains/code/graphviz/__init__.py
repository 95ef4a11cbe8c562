"""Graphviz DOT graphs."""

import re
from collections.abc import Callable, Iterable, Mapping
from math import sqrt
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    by_key,
    divide,
    mean,
    ratio,
    squeeze,
)
from domains.code.graphviz.dot import Attributes, Edge, Graphs, Node, Scope
from domains.code.graphviz.ordering import keep_ordering
from domains.readers.numbers import spell_number

_HTML = re.compile(r"<\s*<")
_SWITCHES = {"center", "compound", "concentrate", "constraint", "decorate", "fixedsize", "forcelabels", "headclip"}
_SWITCHES |= {"labelfloat", "landscape", "newrank", "nojustify", "overlap", "pin", "regular", "splines", "tailclip"}
_TRUTH = dict.fromkeys(("true", "yes", "1"), "true") | dict.fromkeys(("false", "no", "0"), "false")
_NODE_WEIGHTS = {"label": 2, "shape": 1.5, "fillcolor": 1, "color": 1, "url": 1}
_NODE_WEIGHTS |= dict.fromkeys(("fontcolor", "fontsize", "style", "tooltip", "row"), 0.5)
_NODE_WEIGHTS |= dict.fromkeys(("width", "height", "fixedsize"), 0.3)
_EDGE_WEIGHTS = {"arrow": 1.5, "arrowhead": 1, "color": 1, "label": 1, "arrowsize": 0.5, "style": 0.5, "weight": 0.5}


class Drawing(NamedTuple):
    """What the formula sees: lower case, and no defaults."""

    nodes: dict[str, Attributes]
    edges: list[tuple[str, str, Attributes]]
    homes: dict[str, str]
    settings: Attributes


def parse(files: Files, document: Document) -> None:
    graphs = document.extra["graphs"] = Graphs(document)
    for _, text in document.each_file(files):
        graphs.read(text)
    for name, node in graphs.nodes.items():
        if node.attributes or name not in graphs.linked:  # Else its edges say all there is to say.
            document.add("node", name, _fields(node.attributes), node.line, file=node.file)
    for kind, root in graphs.roots:
        document.add("graph", root.name, {"kind": kind}, root.line, file=root.file)
        where = {"graph": root.name} if len(graphs.roots) > 1 else {}
        for name, value in _settings(root).items():
            document.add("setting", name, {"value": value} | where, root.line, file=root.file)
        for scope in root.family():
            for edge in scope.edges:
                fields = _fields(edge.inherited | edge.own) | where
                document.add("edge", _edge_name(edge), fields, edge.line, data=edge, file=edge.file)
            if scope.parent and not scope.only_groups:
                _add_subgraph(document, scope, scope.parent)


def _add_subgraph(document: Document, scope: Scope, parent: Scope) -> None:
    fields = _settings(scope) | {f"node {name}": role for name, role in scope.members.items()}
    if any(outer.settings["edge"] for outer in scope.chain()[1:]):
        fields |= {f"edge {_edge_name(edge)}": "member" for edge in scope.edges}
    if parent.parent:
        fields["within"] = parent.name or "an unnamed subgraph"
    label = scope.name or "{" + " ".join(scope.members) + "}"
    document.add("subgraph", scope.name, fields, scope.line, file=scope.file, label=label)


def _settings(scope: Scope) -> Attributes:
    lists = {"" if kind == "graph" else f"{kind} default ": values for kind, values in scope.settings.items()}
    lists |= {f"later {kind} default ": values for kind, values in scope.late.items()}
    return {start + name: value for start, values in lists.items() for name, value in _fields(values).items()}


def _edge_name(edge: Edge) -> str:
    # In an undirected graph the ends can change places, unless an attribute tells them apart.
    oriented = edge.arrow == "->" or any(name == "dir" or "head" in name or "tail" in name for name in edge.own)
    return f" {edge.arrow} ".join([edge.tail, edge.head] if oriented else sorted([edge.tail, edge.head]))


def _fields(attributes: Attributes) -> Attributes:
    return {name: _value(name, value) or '""' for name, value in attributes.items()}


def _value(name: str, value: str) -> str:
    if name.endswith("color"):
        return value.lower()
    if name in _SWITCHES:
        return _TRUTH.get(value.lower(), value)
    if name == "style":
        return ",".join(sorted(map(str.strip, value.split(","))))
    if _HTML.match(value):
        return squeeze(value).replace("> <", "><").replace("< <", "<<").replace("> >", ">>")
    return (
        value
        if name.endswith(("label", "tooltip", "id", "group", "comment", "URL", "href"))
        else spell_number(name, value)
    )


def _lowered(attributes: Attributes) -> Attributes:
    return {name.lower(): squeeze(value).lower() for name, value in attributes.items() if value}


def _declared(node: Node) -> Attributes:
    outermost = [own for scope, own in node.statements if not scope.parent][-1:]
    lists = outermost + [own for scope, own in node.statements if scope.parent]
    return _lowered({name: value for own in lists for name, value in own.items()})


def _drawing(document: Document) -> Drawing:
    graphs: Graphs = document.extra["graphs"]
    nodes = {name.lower(): _declared(node) for name, node in graphs.nodes.items() if node.statements}
    drawing = Drawing(nodes, [], {}, {})
    for _, root in graphs.roots:
        drawing.settings.update(_lowered(root.bare))
        scopes = root.family()
        for scope in scopes:
            drawing.edges.extend(
                (edge.tail.lower(), edge.head.lower(), _lowered(edge.own) | {"arrow": edge.arrow})
                for edge in scope.edges
            )
        for name, scope in {scope.name.lower(): scope for scope in scopes[1:]}.items():
            drawing.homes.update(dict.fromkeys(map(str.lower, scope.members), name.removeprefix("cluster_")))
    return drawing


def _seed_names(ours: Drawing, theirs: Drawing) -> dict[str, str]:
    """When most ids differ, the seed's id for each node that an id, label or tooltip gives away."""
    names: dict[str, str] = {}
    if 2 * len(ours.nodes.keys() & theirs.nodes.keys()) >= len(ours.nodes):
        return names
    titles = {node[key]: name for name, node in ours.nodes.items() for key in ("tooltip", "label") if key in node}
    clues: list[Callable[[str, Attributes], str | None]] = [
        lambda _, node: node["id"] if node.get("id") in ours.nodes else None,
        lambda name, _: titles.get(name),
        lambda _, node: titles.get(node.get("label", "")) or titles.get(node.get("tooltip", "")),
    ]
    for clue in clues:
        if 2 * len(names) < len(ours.nodes):
            names = {name: found for name, node in theirs.nodes.items() if (found := clue(name, node))} | names
    return names


def _edges(drawing: Drawing, names: Mapping[str, str]) -> Iterable[tuple[object, Attributes]]:
    for tail, head, own in drawing.edges:
        ends = names.get(tail, tail), names.get(head, head)
        yield ends if own["arrow"] == "->" else tuple(sorted(ends)), own


def _agreement(a: Attributes, b: Attributes, weights: Mapping[str, float]) -> float:
    if a == b:
        return 1.0
    counted = {name: weight for name, weight in weights.items() if name in a or name in b}
    credit = sum(weight * _credit(name, a.get(name), b.get(name)) for name, weight in counted.items())
    return divide(credit, sum(counted.values()))


def _credit(name: str, a: str | None, b: str | None, share: float = 0.7) -> float:
    if a == b:
        return 1.0
    return share * ratio(a, b) if a and b and name != "arrow" and not name.endswith("color") else 0.0


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed.view(_drawing), candidate.view(_drawing)
    names = _seed_names(ours, theirs)
    renamed = [(names.get(name, name), node) for name, node in theirs.nodes.items()]
    nodes = by_key(ours.nodes.items(), renamed, lambda node: node[0])
    edges = by_key(_edges(ours, {}), _edges(theirs, names), lambda edge: edge[0])
    placed = [(names.get(name, name), home) for name, home in theirs.homes.items()]
    subgraphs = by_key(ours.homes.items(), placed, lambda node: node[0]).mean(lambda a, b: a == b)
    node_accuracy = nodes.mean(lambda a, b: _agreement(a[1], b[1], _NODE_WEIGHTS))
    edge_accuracy = edges.mean(lambda a, b: _agreement(a[1], b[1], _EDGE_WEIGHTS))
    keys = ours.settings | theirs.settings
    settings = mean(_credit("", ours.settings.get(key), theirs.settings.get(key), 0.5) for key in keys)
    score = nodes.jaccard**2 * node_accuracy * edges.jaccard * sqrt((edge_accuracy + subgraphs) / 2)
    return {
        "score": score * (0.8 + 0.2 * settings if settings < 0.5 else 1),
        "node_coverage": nodes.jaccard,
        "node_accuracy": node_accuracy,
        "edge_coverage": edges.jaccard,
        "edge_accuracy": edge_accuracy,
        "subgraph_score": subgraphs,
        "global_score": settings,
    }


DOMAIN = Domain(
    title="Graphviz graphs",
    about="A graph in the DOT language: nodes, edges, subgraphs and the attributes that say how they are drawn.",
    reads=("*.dot", "*.gv"),
    typical=("*.dot", "*.gv"),
    lists={
        "node": "its id and attributes; one that is only the end of an edge is part of that edge",
        "edge": "its ends, ports and attributes, and its order where `ordering` is set; a chain counts as its edges",
        "subgraph": "its name, attributes, defaults, members and parent",
        "setting": "an attribute of the graph, or a default for its nodes or edges",
        "graph": "its name and kind",
    },
    strict_spaces=True,
    drawing="domains.pictures.graphviz:draw",
    parse=parse,
    reconcile=keep_ordering,
    formula=formula,
    weighs=("node", "edge"),
    scored_by="Node ids kept² x node attributes x edges kept x √(mean of edge attributes and subgraph membership), "
    "less up to 20% for the graph's own attributes.",
    departures=(
        "A syntax slip costs what it spoiled; the published reader gives an empty graph for most.",
        "`a -> {b c}` is two edges.",
        "Every graph in a file is read, not only the first.",
    ),
)
