"""Styles and numbering: what a paragraph or a run looks like before its own formatting."""

from collections.abc import Mapping

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import number
from domains.office._ooxml.describing import attributes, contents, describe
from domains.office._ooxml.markup import NOTHING, Node
from domains.office._ooxml.package import Part
from domains.office._ooxml.reading import set_aside_unused
from domains.office._ooxml.spans import FORMATTING

Properties = dict[str, str]

REVISIONS = ("w:ins", "w:del", "w:moveFrom", "w:moveTo", "w:cellIns", "w:cellDel", "w:cellMerge")
# Read elsewhere, or worked out again by Word.
_LEFT_OUT = {
    *("pStyle", "rStyle", "tblStyle", "numPr", "rPr", "sectPr", "headerReference", "footerReference"),
    *("lang", "noProof", "cnfStyle", "tcW", "webHidden", "printerSettings"),
}
_LEFT_OUT_ATTRIBUTES = ("hint", "themeColor", "themeShade", "themeTint", "themeFill", "themeFillShade", "themeFillTint")
_UNSET = {"0", "none", "auto", "nil", "clear", "baseline"}
_DEFAULTS = {"jc": "left", "widowControl": "1", "sz": "20", "szCs": "20", "type": "nextPage", "vAlign": "top"}
_WORDS = {"b": "bold", "i": "italic", "u": "underline", "color": "colour", "rFonts ascii": "font", "jc": "align"}
_WORDS |= {"vanish": "hidden", "vertAlign": "position", "shd fill": "fill", "ind left": "indent"}


def properties(node: Node, part: Part) -> Properties:
    """The children of a `w:pPr` or its like, with an item for each attribute, since each is inherited alone."""
    found = {}
    for child in node.children:
        if child.name in _LEFT_OUT or child.tag in REVISIONS or child.name.endswith("Change"):
            continue
        values = attributes(child, part, _LEFT_OUT_ATTRIBUTES)
        if child.children:
            found[child.name] = contents(child, part)
        elif not values and child.name not in ("rFonts", "spacing", "ind", "cols", "tabs", "tcBorders", "tblBorders"):
            found[child.name] = "1"
        else:
            found |= {child.name if name == "val" else f"{child.name} {name}": values[name] for name in values}
    return found


def in_words(own: Mapping[str, str], inherited: Mapping[str, str] = {}) -> list[str]:
    """The properties that make a difference."""
    words = []
    for name, value in sorted(own.items()):
        before = inherited.get(name, _DEFAULTS.get(name, "0"))
        if value == before or (value in _UNSET and before in _UNSET):
            continue
        word = _WORDS.get(name, name)
        if name == "sz":
            words.append(f"size {(number(value) or 0) / 2:g}")
        else:
            words.append(word if value == "1" else f"{word} {value}")
    return words


class Styles:
    def __init__(self, main: Part) -> None:
        self._part, self._numbering = main.related("styles"), main.related("numbering")
        self._styles = {style["styleId"]: style for style in self._part.root.all("w:style")}
        defaults = (style for style in self._styles.values() if style.flag("default") and style["type"] == "paragraph")
        self.default = next(defaults, NOTHING)["styleId"]
        self._lists = {node["numId"]: node for node in self._numbering.root.all("w:num")}
        self._abstract = {node["abstractNumId"]: node for node in self._numbering.root.all("w:abstractNum")}
        self._resolved: dict[tuple[str, str], Properties] = {}
        self._used = {self.name(self.default)}

    def name(self, style_id: str) -> str:
        """Word capitalises built-in names as it pleases."""
        name = self._styles.get(style_id, NOTHING).child("w:name")["val"] or style_id
        return name[:1].upper() + name[1:]

    def use(self, style_id: str) -> str:
        """Note that the style shows in the document, and give its name."""
        self._used.update(self.name(style["styleId"]) for style in self._chain(style_id))
        return "" if style_id == self.default else self.name(style_id)

    def resolved(self, style_id: str, tag: str) -> Properties:
        """The `w:pPr` or `w:rPr` of a style, with what it inherits."""
        if (style_id, tag) not in self._resolved:
            chain = self._chain(style_id)
            is_character_style = bool(chain) and chain[0]["type"] == "character"
            defaults = NOTHING if is_character_style else self._part.root.child("w:docDefaults", f"{tag}Default", tag)
            found = properties(defaults, self._part)
            for style in reversed(chain):
                found |= properties(style.child(tag), self._part)
            self._resolved[style_id, tag] = found
        return self._resolved[style_id, tag]

    def list_level(self, own: Node, style_id: str) -> tuple[str, Properties]:
        """A paragraph's list in words, such as `level 1, decimal %1.`, and the layout that the level gives it."""
        sources = [own.child("w:numPr"), *(style.child("w:pPr", "w:numPr") for style in self._chain(style_id))]
        list_id, depth = (
            next((source.child(tag)["val"] for source in sources if source.child(tag)), "0")
            for tag in ("w:numId", "w:ilvl")
        )
        if list_id not in self._lists:
            return "", {}
        definition = self._lists[list_id]
        override = next((node for node in definition.all("w:lvlOverride") if node["ilvl"] == depth), NOTHING)
        levels = self._levels(definition)
        level = override.child("w:lvl") or next((node for node in levels if node["ilvl"] == depth), NOTHING)
        words = (
            f"level {(number(depth) or 0) + 1:g}, {level.child('w:numFmt')['val']} {level.child('w:lvlText')['val']}"
        )
        start = override.child("w:startOverride")["val"] or level.child("w:start")["val"]
        if start not in ("", "1") and level.child("w:numFmt")["val"] != "bullet":
            words += f", from {start}"
        return words, properties(level.child("w:pPr"), self._numbering)

    def add_records(self) -> None:
        """Each style holds what it adds to its parent, so that one change is one entry."""
        for style_id, style in self._styles.items():
            parent = style.child("w:basedOn")["val"]
            fields = {"based on": self.name(parent)}
            for field, tag in (("layout", "w:pPr"), (FORMATTING, "w:rPr")):
                if style_id == self.default:
                    words = in_words(self.resolved(style_id, tag))
                else:
                    words = in_words(properties(style.child(tag), self._part), self.resolved(parent, tag))
                fields[field] = ", ".join(words)
            fields["table"] = " ".join(describe(node, self._part) for node in style.all("w:tblPr", "w:tblStylePr"))
            self._part.add("style", self.name(style_id), fields, style)
        set_aside_unused(self._part.package.document, "style", self._used)

    def _levels(self, definition: Node) -> list[Node]:
        abstract = self._abstract.get(definition.child("w:abstractNumId")["val"], NOTHING)
        shared = abstract.child("w:numStyleLink")["val"]
        if shared:
            owners = (node for node in self._abstract.values() if node.child("w:styleLink")["val"] == shared)
            abstract = next(owners, abstract)
        return abstract.all("w:lvl")

    def _chain(self, style_id: str) -> list[Node]:
        chain: list[Node] = []
        while style_id in self._styles and self._styles[style_id] not in chain and len(chain) < MAX_DEPTH:
            chain.append(self._styles[style_id])
            style_id = chain[-1].child("w:basedOn")["val"]
        return chain
