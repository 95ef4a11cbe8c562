"""SVG drawings."""

from collections.abc import Collection, Iterator
from math import sqrt
from string import ascii_lowercase
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    banded,
    by_key,
    divide,
    jaccard,
    mean,
    number,
    proportion,
    ratio,
    squeeze,
)
from docrelay.scoring.pairing import text_matrix
from domains.creative.vector.svg_values import colour, declarations, spell, style_sheet
from domains.readers.xml import HEADER, Node, Vocabulary, read_xml

_SVG = Vocabulary()
_OPAQUE = ("metadata", "foreignObject")
_RIVALS = 20
_SPANS = ("tspan", "textPath", "a")
# Values that need not be stated. A property that is inherited has no fixed default.
_DEFAULTS = {"opacity": "1", "stop-opacity": "1", "flood-opacity": "1", "display": "inline"}
_ZERO_BY_DEFAULT: dict[str, tuple[str, ...]] = dict.fromkeys(("rect", "use", "image", "text", "svg"), ("x", "y"))
_ZERO_BY_DEFAULT |= {"circle": ("cx", "cy"), "ellipse": ("cx", "cy"), "line": ("x1", "y1", "x2", "y2")}
_PAINT = ("fill", "stroke", "opacity", "fill-opacity", "stroke-opacity")
_POSITIONS = ("x", "y", "cx", "cy", "x1", "y1")
_LENGTHS = {*_POSITIONS, "x2", "y2", "width", "height", "r", "rx", "ry", "font-size", "stroke-width"}
_OUTLINES = {"d", "points", "transform"}
_SPATIAL = _LENGTHS | _OUTLINES | {"id", "class", "viewBox", "font-family", "font-weight", "font-style", "text-anchor"}
_SPATIAL |= {"stroke-dasharray", "stroke-linecap", "stroke-linejoin", "marker-start", "marker-mid", "marker-end"}


class Shape(NamedTuple):
    key: tuple[str, ...]
    node: Node
    properties: dict[str, str]


def parse(files: Files, document: Document) -> None:
    for top in read_xml(files, document, "svg"):
        document.extra.setdefault("canvases", []).extend(top.find("svg"))
        for root in top.children:
            joints = {node: side for text in root.find("text") for node, side in _joints(text).items()}
            _add(document, root, 0, "", joints)


def _add(document: Document, node: Node, depth: int, owner: str, joints: dict[Node, str]) -> None:
    """Order and depth together fix the tree, so no element has to name its group."""
    whole = node.name in _OPAQUE
    fields = _SVG.fields(node, () if whole else {child.name for child in node.children})
    if text := fields.pop("(text)", ""):
        fields["text"] = text if whole else _own_text(node)
    if "@xlink:href" in fields and "@href" not in fields:
        fields["@href"] = fields.pop("@xlink:href")
    # A style wins over the attribute of the same name, which then stays under its `@`.
    fields.pop("@style", None)
    styled = {name: spell(name, value) for name, value in declarations(node["style"]).items()}
    for name in [name for name in fields if name[0] == "@" and name[1:] not in styled and name[1:] not in fields]:
        fields[name[1:]] = spell(name[1:], fields.pop(name))
    defaults = _DEFAULTS | dict.fromkeys(_ZERO_BY_DEFAULT.get(node.name, ()), "0")
    fields = {name: value for name, value in fields.items() if defaults.get(name) != value}
    # In a style, a default can still overrule an attribute or a style sheet's rule for the class.
    styled = {
        name: value for name, value in styled.items() if defaults.get(name) != value or node[name] or node["class"]
    }
    fields["(spacing)"] = joints.get(node, "")
    fields |= {f"style {name}" if name in fields else name: value for name, value in styled.items()}
    key = f"{node.name} #{node['id']}" if node["id"] else node.name
    whereabouts = text[:40] or (f"in #{owner}" if owner else "")
    label = key if node["id"] else f"{node.name} {whereabouts}".strip()
    document.add("element", key, fields | {"(depth)": str(depth)}, node.line, label=label)
    for child in [] if whole else node.children:
        _add(document, child, depth + 1, node["id"] or owner, joints)


def in_words(document: Document) -> dict[str, list[Record]]:
    return {"element": [element.reworded(_worded) for element in document["element"]]}


def _worded(field: str, value: str) -> tuple[str, str]:
    if field != "(depth)":
        return {"(spacing)": "spacing of its text"}.get(field, field), value
    groups = int(value) - 1
    if groups < 1:
        return "grouping", "ungrouped"
    return "grouping", "inside 1 group" if groups == 1 else f"inside {groups} groups"


def _joints(text: Node) -> dict[Node, str]:
    """The spacing that shows: a span that touches the word beside it, and runs of spaces that are preserved."""
    joints: dict[Node, str] = {}
    before = " "
    for span, side, run in _runs(text):
        if side == "before" and (span["x"] or span["y"] or span["dy"]):
            before = " "  # It starts a line of its own.
        if run and not (before.isspace() or run[0].isspace()):
            joints[span] = f"{joints.get(span, '')} none {side}".strip()
        if text["xml:space"] == "preserve" and "  " in run.strip() and "\n" not in run.strip():
            joints[span] = f"{joints.get(span, '')} {run.strip()}".strip()
        before = run[-1:] or before
    return joints


def _runs(node: Node) -> Iterator[tuple[Node, str, str]]:
    """Each stretch of text, with the element at whose edge it starts."""
    yield node, "before", node.lead
    for child in node.children:
        if child.name in _SPANS:
            yield from _runs(child)
        yield child, "after", child.tail


def _own_text(node: Node) -> str:
    """With a mark where each child stands in it."""
    text = squeeze(node.lead + "".join(f"<{child.name}>{child.tail}" for child in node.children))
    return style_sheet(text) if node.name == "style" else text


def _key(node: Node) -> tuple[str, ...]:
    if node["id"]:
        return node.name, "id", node["id"]
    if text := node.lead.strip():
        return node.name, "text", text[:50].lower()
    return node.name, *[f"{name}={node[name]}" for name in _POSITIONS if node[name]][:3]


def _drawn(parent: Node) -> Iterator[Node]:
    for node in parent.children:
        if node.name not in ("metadata", "title") and "xmlns" not in node.attributes:
            yield node
            if node.name != "defs":
                yield from _drawn(node)


def _nodes(document: Document) -> list[Node]:
    return [node for canvas in document.extra.get("canvases", []) for node in _drawn(canvas)]


def _shapes(document: Document) -> list[Shape]:
    """The first element of each key."""
    firsts = {_key(node): node for node in reversed(document.view(_nodes))}
    return [Shape(key, node, declarations(node["style"]) | node.attributes) for key, node in firsts.items()]


def _groups(document: Document) -> dict[str, set[tuple[str, ...]]]:
    groups = (node for node in document.view(_nodes) if node.name == "g")
    return {group["id"] or f"group {rank}": set(map(_key, group.children)) for rank, group in enumerate(groups)}


def _labels(document: Document) -> list[str]:
    return [text.lower() for node in document.view(_nodes) if node.name in ("text", "tspan") and (text := node.text)]


def _text_accuracy(ours: list[str], theirs: list[str]) -> float:
    won, unused = 0.0, list(theirs)
    for label in ours:
        if label in unused:
            unused.remove(label)
            won += 1
        elif unused and (similarities := text_matrix([label], unused)[0]).any():
            # Indel is never under difflib's ratio, so most labels are ruled out without the slow comparison.
            best, choice = 0.0, 0
            for place in (-similarities).argsort(kind="stable")[:_RIVALS].tolist():
                if similarities[place] > best and (similarity := ratio(label, unused[place])) > best:
                    best, choice = similarity, place
            if best:
                del unused[choice]
                won += best
    return divide(won, max(len(ours), len(theirs)))


def _property(name: str, ours: str, theirs: str) -> float:
    if ours == theirs or not (ours and theirs):
        return float(ours == theirs)
    if name in _LENGTHS:
        a, b = number(ours), number(theirs)
        return 0.0 if a is None or b is None else banded(a - b, {1: 1, 5: 0.7})
    if name in _OUTLINES:
        return ratio(ours, theirs)
    return 1.0 if ours.lower() == theirs.lower() else 0.7 * ratio(ours, theirs)


def _values(a: Shape, b: Shape, names: Collection[str]) -> list[tuple[str, str, str]]:
    ours, theirs = a.properties, b.properties
    return [(name, ours.get(name, ""), theirs.get(name, "")) for name in ours | theirs if name in names]


def _canvas(name: str, ours: str, theirs: str) -> float:
    if ours == theirs or name == "viewBox":
        return ratio(ours, theirs)
    a, b = (number(size.rstrip(ascii_lowercase + "%")) for size in (ours, theirs))
    if a is None or b is None:
        return 0.0
    return 1.0 if abs(a - b) < 1 else banded(1 - proportion(a, b), {0.05: 0.8})


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed.view(_groups), candidate.view(_groups)
    count = max(0.5, proportion(len(seed.view(_nodes)), len(candidate.view(_nodes))))
    coverage = 0.8 * jaccard(ours, theirs) + 0.2 * count if ours and theirs else float(not ours and not theirs)
    children = [jaccard(ours[name], theirs[name]) for name in ours if name in theirs]
    structure = (jaccard(ours, theirs) + mean(children, empty=float(not ours and not theirs))) / 2
    text = _text_accuracy(seed.view(_labels), _labels(candidate))
    shapes = by_key(seed.view(_shapes), _shapes(candidate), lambda shape: shape.key)
    paints = (x == y or colour(x) == colour(y) for a, b in shapes for _, x, y in _values(a, b, _PAINT))
    visual = mean(paints, empty=float(bool(shapes)))
    spatial = shapes.mean(lambda a, b: mean(_property(*values) for values in _values(a, b, _SPATIAL)))
    a, b = (side.extra.get("canvases", [Node("", {})])[0] for side in (seed, candidate))
    metadata = mean(_canvas(name, a[name], b[name]) for name in ("width", "height", "viewBox") if a[name] or b[name])
    return {
        "score": coverage * text * sqrt((2 * visual + spatial + structure) / 4) * min(1.0, 0.5 + metadata),
        "group_coverage": coverage,
        "text_accuracy": text,
        "visual_fidelity": visual,
        "spatial_accuracy": spatial,
        "structure_score": structure,
        "metadata_score": metadata,
    }


DOMAIN = Domain(
    title="SVG drawing",
    about="Shapes, labels and groups in painting order, with their geometry, paint and definitions.",
    reads=("*.svg",),
    typical=("*.svg",),
    lists={
        "element": "its attributes, style, text and depth; colours, numbers and path data may be spelled in any way",
        HEADER: "a namespace in use",
    },
    ordered=("element",),
    strict_spaces=True,
    drawing="domains.pictures.vector:draw",
    parse=parse,
    in_words=in_words,
    formula=formula,
    weighs=("element",),
    scored_by="Groups kept x labels x √(mean of paint twice, geometry and grouping), less where the canvas is wrong.",
    departures=(
        "A colour's name, `rgb()` and hex code are the same colour.",
        "An XML slip costs what it spoiled, not the whole file.",
    ),
)
