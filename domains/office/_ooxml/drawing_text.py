"""The text in a shape, on a slide or on a sheet."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from docrelay.scoring import number
from domains.office._ooxml.describing import attributes, contents, describe, meaning
from domains.office._ooxml.markup import Node
from domains.office._ooxml.package import Part
from domains.office._ooxml.spans import FIELDS, FORMATTING, LINKS, OBJECTS, Mark, Span, joined, plain_text

_WORDS = {"b": "bold", "i": "italic", "u": "underline", "latin": "font", "solidFill": "colour", "algn": "align"}
_DEFAULTS = {"u": "none", "strike": "noStrike", "cap": "none", "algn": "l", "bullet": "buNone", "sz": "1800"}
_DEFAULTS |= {"lnSpc": "spcPct(100000)", "spcBef": "spcPts(0)", "spcAft": "spcPts(0)"}
_BULLETS = ("buNone", "buChar", "buAutoNum", "buBlip")


@dataclass(frozen=True)
class TextStyle:
    """What a paragraph and its runs inherit, and what the `theme`'s names for colours and fonts stand for."""

    inherited: Mapping[str, str] = field(default_factory=dict)
    theme: Mapping[str, str] = field(default_factory=dict)

    def in_words(self, node: Node, part: Part) -> list[str]:
        """The properties of a paragraph or a run that make a difference."""
        words = []
        for name, value in sorted(text_properties(node, part).items()):
            before = self.inherited.get(name, _DEFAULTS.get(name, "0"))
            if self.theme.get(value, value) == self.theme.get(before, before):
                continue
            word = _WORDS.get(name, name)
            if name == "sz":
                words.append(f"size {(number(value) or 0) / 100:g}")
            elif name in ("b", "i") and value == "0":
                words.append(f"not {word}")
            else:
                words.append(word if value == "1" else f"{word} {value}")
        return words


def text_properties(node: Node, part: Part) -> dict[str, str]:
    found = attributes(node, part, ["kumimoji", "bmk", "lvl"])
    if found.get("spc") == "-1":  # A hundredth of a point, which LibreOffice writes for none.
        del found["spc"]
    for child in node.children:
        if child.name in _BULLETS:
            found["bullet"] = describe(child, part)
        elif child.name not in ("hlinkClick", "extLst", "defRPr"):
            found[child.name] = child["typeface"] or contents(child, part) or "1"
    return found


def link(node: Node, part: Part, slides: Mapping[str, str]) -> str:
    """`slides` gives the name of each slide, by its part."""
    relationship = part.relationships.get(node["r:id"])
    if relationship and relationship.target in slides:
        return slides[relationship.target]
    return " ".join(filter(None, [meaning(part, node["r:id"]), node["action"], node["tooltip"]]))


def read_spans(paragraph: Node, part: Part, style: TextStyle, slides: Mapping[str, str] = {}) -> list[Span]:
    spans = []
    for child in paragraph.children:
        properties = child.child("a:rPr")
        marks = {Mark(FORMATTING, word) for word in style.in_words(properties, part)}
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
    return "\n".join(plain_text(read_spans(paragraph, part, TextStyle())) for paragraph in body.find("a:p")).strip()
