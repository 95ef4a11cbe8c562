"""Under `ordering=out` or `in`, a node's edges are drawn from left to right in the order in which they are written."""

from collections import defaultdict

from docrelay.scoring import Document, Record
from docrelay.scoring.pairing import equal_places
from docrelay.scoring.tracing import out_of_order
from domains.code.graphviz.dot import Graphs, Scope

_Fan = tuple[str, str]  # A node, and `out` or `in`.


def keep_ordering(seed: Document, candidate: Document) -> None:
    """Mark the fewest edges that explain a new order at such a node."""
    fans = seed.view(_ordered_fans)
    if not fans:
        return
    ours, theirs = _as_written(seed), _as_written(candidate)
    same = equal_places(enumerate(edge.identity for edge in ours), enumerate(edge.identity for edge in theirs))
    places = defaultdict(list)
    for row, column in sorted(same):
        for fan in fans.intersection(zip(ours[row].data.nodes, ("out", "in"), strict=True)):
            places[fan].append((row, column))
    for (node, _), pairs in sorted(places.items()):
        for _, column in out_of_order(pairs):
            theirs[column].fields["order"] = f"changed at {node}"


def _as_written(document: Document) -> list[Record]:
    return sorted(document["edge"], key=lambda edge: edge.data.number)


def _ordered_fans(document: Document) -> set[_Fan]:
    """A graph's own setting overrides those of its nodes."""
    graphs: Graphs = document.extra["graphs"]
    rules = {name: node.attributes.get("ordering", "") for name, node in graphs.nodes.items()}
    for _, root in graphs.roots:
        for scope in root.family():
            of_graph, default = _ordering(scope, "graph"), _ordering(scope, "node")
            for name in scope.members:
                rules[name] = of_graph or graphs.nodes[name].attributes.get("ordering", rules[name] or default)
    return {(name, rule) for name, rule in rules.items() if rule}


def _ordering(scope: Scope, kind: str) -> str:
    settings = (outer.settings[kind] for outer in reversed(scope.chain()))
    return next((values["ordering"] for values in settings if "ordering" in values), "")
