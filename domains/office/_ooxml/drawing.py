"""DrawingML, which all three formats use: pictures, charts, diagrams and shapes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from docrelay.scoring import number
from domains.office._ooxml.charts import chart_fields
from domains.office._ooxml.describing import attributes, contents, describe, settings
from domains.office._ooxml.drawing_text import body_text, link
from domains.office._ooxml.markup import Node
from domains.office._ooxml.package import Part
from domains.office._ooxml.spans import FORMATTING, LINKS

_EMU_A_MILLIMETRE = 36_000
_BODY_DEFAULTS = {"lIns": "91440", "rIns": "91440", "tIns": "45720", "bIns": "45720", "wrap": "square", "vert": "horz"}
_BODY_DEFAULTS |= {"anchor": "t", "numCol": "1"}
_PLAIN = {"geometry": "prstGeom(prst=rect)", "fill": "noFill", "ln": "none", "fit": "noAutofit"} | _BODY_DEFAULTS


class Graphic(NamedTuple):
    """`kind` is the list that it belongs in."""

    kind: str
    fields: dict[str, str]


def millimetres(*lengths: str) -> str:
    """To the millimetre, since programs round lengths differently."""
    return " x ".join(str(round((number(length) or 0) / _EMU_A_MILLIMETRE)) for length in lengths) + " mm"


def read_graphic(
    node: Node, part: Part, *, cached_data: bool = True, slides: Mapping[str, str] = {}, parents: Sequence[Node] = ()
) -> Graphic:
    """A picture, chart, diagram, embedded object or shape, apart from its text and where it stands.

    `parents` are the placeholders that it inherits from, the nearest first.
    """
    names = identity(node)
    fields = {"alternative text": " ".join(filter(None, [names["title"], names["descr"]]))}
    fields |= {LINKS: link(names.child("a:hlinkClick"), part, slides), "hidden": "yes" if names.flag("hidden") else ""}
    data = node.first("a:graphicData")
    inner = data.children[0] if data.children else node
    if inner.name == "chart":
        return Graphic("chart", chart_fields(part.open(inner["r:id"]), cached_data) | fields)
    if inner.name == "relIds":
        return Graphic("diagram", _diagram_fields(inner, part) | fields)
    if inner.name == "pic":
        fill = inner.named("blipFill")
        media = [describe(child, part) for child in inner.first("p:nvPr").children if child.name != "ph"]
        fields |= {"image": contents(fill.child("a:blip"), part, ["cstate"]).removeprefix("embed=")}
        fields |= {"crop": settings(fill.child("a:srcRect"), part), "media": " ".join(filter(None, media))}
        return Graphic("picture", fields | {FORMATTING: _look(inner, part, parents)})
    if inner.name in ("sp", "wsp", "cxnSp", "grpSp", "tbl"):
        return Graphic("shape", fields | {FORMATTING: _look(inner, part, parents), "macro": inner["macro"]})
    content = describe(inner, part, ["txbxContent", "txBody", "cNvPr", "spid"])
    return Graphic("shape" if inner.name in ("wgp", "wpc") else "object", fields | {"content": content})


def identity(node: Node) -> Node:
    """The element with a drawing's id, name and alternative text."""
    return node.first("wp:docPr", "p:cNvPr", "xdr:cNvPr", "pic:cNvPr", "x:cNvPr")


def _look(shape: Node, part: Part, parents: Sequence[Node]) -> str:
    """The properties that make a difference. A shape with a style has a fill and a line unless it says otherwise."""
    inherited = _PLAIN | ({"fill": "styled", "ln": "styled"} if shape.named("style") else {})
    for parent in reversed(parents):
        inherited |= _shape_properties(parent, part)
    own = _shape_properties(shape, part).items()
    return ", ".join(f"{name} {value}" for name, value in own if value and value != inherited.get(name, "0"))


def _shape_properties(shape: Node, part: Part) -> dict[str, str]:
    properties, body = shape.named("spPr"), shape.named("txBody")
    frame = body.child("a:bodyPr") or shape.named("bodyPr")
    found = attributes(properties.child("a:xfrm"), part) | attributes(frame, part)
    for child in properties.children:
        if child.name.endswith(("Fill", "Geom")):
            found["fill" if child.name.endswith("Fill") else "geometry"] = describe(child, part)
        elif child.name != "xfrm":
            found[child.name] = "none" if child.child("a:noFill") else contents(child, part)
    for fit in frame.all("a:noAutofit", "a:normAutofit", "a:spAutoFit"):
        found["fit"] = fit.name
    return found | {"style": contents(shape.named("style"), part), "levels": contents(body.child("a:lstStyle"), part)}


def _diagram_fields(ids: Node, part: Part) -> dict[str, str]:
    data = part.target(ids["r:dm"])
    texts = [body_text(point, data) for point in data.root.find("dgm:pt")]
    designs = [part.target(ids[name]).root["uniqueId"].rpartition("/")[2] for name in ("r:lo", "r:qs", "r:cs")]
    return {"text": "\n".join(filter(None, texts)), "layout": " ".join(designs)}
