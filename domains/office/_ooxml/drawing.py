"""DrawingML, which all three formats use: pictures, shapes, diagrams and their text."""

from collections.abc import Mapping
from typing import NamedTuple

from docrelay.scoring import number
from domains.office._ooxml.charts import chart_fields
from domains.office._ooxml.describing import attributes, contents, describe, meaning, settings
from domains.office._ooxml.markup import Node
from domains.office._ooxml.package import Part
from domains.office._ooxml.spans import FIELDS, FORMATTING, LINKS, OBJECTS, Mark, Span, joined, plain_text

_EMU_A_MILLIMETRE = 36_000
_RUN_WORDS = {"b": "bold", "i": "italic", "u": "underline", "latin": "font", "solidFill": "colour"}
_OFF = ("0", "none", "noStrike")
_BODY_DEFAULTS = {"lIns": "91440", "rIns": "91440", "tIns": "45720", "bIns": "45720", "wrap": "square", "vert": "horz"}
_PLAIN_OUTLINE = "prstGeom(prst=rect)"


class Graphic(NamedTuple):
    """`kind` is the list that it belongs in."""

    kind: str
    fields: dict[str, str]


def millimetres(*lengths: str) -> str:
    """To the millimetre, since programs round lengths differently."""
    return " x ".join(str(round((number(length) or 0) / _EMU_A_MILLIMETRE)) for length in lengths) + " mm"


def read_graphic(node: Node, part: Part, *, cached_data: bool = True, slides: Mapping[str, str] = {}) -> Graphic:
    """A picture, chart, diagram, embedded object or shape, apart from its text and where it stands."""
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
        return Graphic("picture", fields | {FORMATTING: _look(inner, part)})
    if inner.name in ("sp", "wsp", "cxnSp", "grpSp", "tbl"):
        return Graphic("shape", fields | {FORMATTING: _look(inner, part), "macro": inner["macro"]})
    content = describe(inner, part, ["txbxContent", "txBody", "cNvPr", "spid"])
    return Graphic("shape" if inner.name in ("wgp", "wpc") else "object", fields | {"content": content})


def identity(node: Node) -> Node:
    """The element with a drawing's id, name and alternative text."""
    return node.first("wp:docPr", "p:cNvPr", "xdr:cNvPr", "pic:cNvPr", "x:cNvPr")


def link(node: Node, part: Part, slides: Mapping[str, str]) -> str:
    """`slides` gives the name of each slide, by its part."""
    relationship = part.relationships.get(node["r:id"])
    if relationship and relationship.target in slides:
        return slides[relationship.target]
    return " ".join(filter(None, [meaning(part, node["r:id"]), node["action"], node["tooltip"]]))


def read_spans(paragraph: Node, part: Part, slides: Mapping[str, str] = {}) -> list[Span]:
    spans = []
    for child in paragraph.children:
        properties = child.child("a:rPr")
        marks = _run_marks(properties, part)
        if properties.child("a:hlinkClick"):
            marks.add(Mark(LINKS, link(properties.child("a:hlinkClick"), part, slides)))
        text = child.child("a:t").text
        if child.tag == "a:br":
            text, marks = "\n", set()
        elif child.tag == "a:fld":
            marks.add(Mark(FIELDS, child["type"]))
            if child["type"].startswith(("slidenum", "datetime")):  # What stands there is a cache.
                text = f"{{{child['type']}}}"
        elif child.tag not in ("a:r", "a:pPr", "a:endParaRPr"):
            text = "".join(node.text for node in child.find("m:t")) or "\ufffc"
            marks = {Mark(OBJECTS, describe(child, part, ["rPr", "ctrlPr"]))}
        if text:
            spans.append(Span(text, frozenset(marks)))
    return joined(spans)


def body_text(body: Node, part: Part) -> str:
    return "\n".join(plain_text(read_spans(paragraph, part)) for paragraph in body.find("a:p")).strip()


def _run_marks(properties: Node, part: Part) -> set[Mark]:
    found = attributes(properties, part, ["kumimoji", "bmk"])
    for child in properties.children:
        if child.name not in ("hlinkClick", "extLst"):
            found[child.name] = child["typeface"] or contents(child, part) or "1"
    marks = set()
    for name, value in found.items():
        word = _RUN_WORDS.get(name, name)
        if name == "sz":
            marks.add(Mark(FORMATTING, f"size {(number(value) or 0) / 100:g}"))
        elif value not in _OFF:
            marks.add(Mark(FORMATTING, word if value == "1" else f"{word} {value}"))
        elif name in ("b", "i"):  # A title or a table's heading is often bold by inheritance.
            marks.add(Mark(FORMATTING, f"not {word}"))
    return marks


def _look(shape: Node, part: Part) -> str:
    properties = shape.named("spPr") or shape.named("grpSpPr")
    body = shape.named("txBody")
    frame = body.child("a:bodyPr") or shape.named("bodyPr")
    words = [describe(child, part) for child in properties.children if child.name != "xfrm"]
    words += [settings(properties.child("a:xfrm"), part), describe(shape.named("style"), part)]
    words += [settings(frame, part, _BODY_DEFAULTS), *(child.name for child in frame.children)]
    words += [describe(body.child("a:lstStyle"), part)]
    return " ".join(word for word in words if word and word != _PLAIN_OUTLINE)


def _diagram_fields(ids: Node, part: Part) -> dict[str, str]:
    data = part.target(ids["r:dm"])
    texts = [body_text(point, data) for point in data.root.find("dgm:pt")]
    designs = [part.target(ids[name]).root["uniqueId"].rpartition("/")[2] for name in ("r:lo", "r:qs", "r:cs")]
    return {"text": "\n".join(filter(None, texts)), "layout": " ".join(designs)}
