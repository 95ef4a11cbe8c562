"""Styles and numbering: what a paragraph or a run looks like before its own formatting."""

import re
from collections.abc import Mapping

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import number
from domains.office._ooxml.markup import NOTHING, Node
from domains.office._ooxml.package import Part
from domains.office._ooxml.reading import set_aside_unused, theme_fonts
from domains.office._ooxml.spans import FORMATTING
from domains.office.docx.properties import Properties, for_latin_text, in_words, properties, with_font

# The parts of a table that its style can format, by their bit in `w:tblLook`. The last two bits turn bands off.
_TABLE_LOOK = {"firstRow": 0x20, "lastRow": 0x40, "firstColumn": 0x80, "lastColumn": 0x100}
_TABLE_LOOK |= {"noHBand": 0x200, "noVBand": 0x400}
TableStyle = Mapping[str, Properties]  # What a table's style gives to one cell, by `w:pPr`, `w:rPr` and `w:tcPr`.


def table_look(table_settings: Node) -> list[str]:
    look = table_settings.child("w:tblLook")
    bits = int(look["val"], 16) if re.fullmatch("[0-9A-Fa-f]{1,4}", look["val"]) else 0
    return [name for name, bit in _TABLE_LOOK.items() if (look.flag(name) if look[name] else bits & bit)]


class Styles:
    def __init__(self, main: Part) -> None:
        self._part, self._numbering = main.related("styles"), main.related("numbering")
        self._styles = {style["styleId"]: style for style in self._part.root.all("w:style")}
        defaults = (style for style in self._styles.values() if style.flag("default") and style["type"] == "paragraph")
        self.default = next(defaults, NOTHING)["styleId"]
        self._lists = {node["numId"]: node for node in self._numbering.root.all("w:num")}
        self._abstract = {node["abstractNumId"]: node for node in self._numbering.root.all("w:abstractNum")}
        self._fonts = theme_fonts(main.related("theme"))
        self._defaults = {
            tag: self.read(self._part.root.child("w:docDefaults", f"{tag}Default", tag)) for tag in ("w:pPr", "w:rPr")
        }
        self.has_other_scripts = False
        self._regions: dict[tuple[str, ...], TableStyle] = {}
        self._resolved: dict[tuple[str, str], Properties] = {}
        self._used = {self.default}

    def name(self, style_id: str) -> str:
        """Word capitalises built-in names as it pleases."""
        name = self._styles.get(style_id, NOTHING).child("w:name")["val"] or style_id
        return name[:1].upper() + name[1:]

    def use(self, style_id: str) -> str:
        """Note that the style shows in the document, and give its name."""
        self._used.update(style["styleId"] for style in self._chain(style_id))
        return "" if style_id == self.default else self.name(style_id)

    def read(self, node: Node) -> Properties:
        return with_font(properties(node, self._part), self._fonts)

    def resolved(self, style_id: str, tag: str) -> Properties:
        """The `w:pPr`, `w:rPr` or `w:tblPr` of a style, with that of the styles that it is based on."""
        if (style_id, tag) not in self._resolved:
            found: Properties = {}
            for style in reversed(self._chain(style_id)):
                found |= self.read(style.child(tag))
            self._resolved[style_id, tag] = found
        return self._resolved[style_id, tag]

    def inherited(self, style_id: str, tag: str, table: Mapping[str, Properties] = {}) -> Properties:
        """What a paragraph of this style, or a run in it, starts from."""
        defaults, own = self._defaults[tag], self.resolved(style_id, tag)
        # A table's style gives way only to a paragraph style that departs from the defaults.
        from_table = {
            name: value for name, value in table.get(tag, {}).items() if own.get(name) in (None, defaults.get(name))
        }
        return defaults | own | from_table

    def for_cell(self, table_settings: Node, row: int, rows: int, column: int, columns: int) -> TableStyle:
        look = table_look(table_settings)
        regions = {
            f"band{2 - (column - ('firstColumn' in look)) % 2}Vert": "noVBand" not in look,
            f"band{2 - (row - ('firstRow' in look)) % 2}Horz": "noHBand" not in look,
            "firstCol": "firstColumn" in look and column == 1,
            "lastCol": "lastColumn" in look and column == columns,
            "firstRow": "firstRow" in look and row == 1,
            "lastRow": "lastRow" in look and row == rows,
        }
        style_id = table_settings.child("w:tblStyle")["val"]
        names = [name for name, applies in regions.items() if applies]
        key = (style_id, *names)
        if key not in self._regions:
            chain = self._chain(style_id)[::-1]
            layers = [node for name in names for style in chain for node in style.children if node["type"] == name]
            self._regions[key] = {
                tag: {name: value for layer in chain + layers for name, value in self.read(layer.child(tag)).items()}
                for tag in ("w:pPr", "w:rPr", "w:tcPr")
            }
        return self._regions[key]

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
        unused = []
        for style_id, style in self._styles.items():
            parent = style.child("w:basedOn")["val"]
            fields = {"based on": self.name(parent)}
            for field, tag in (("layout", "w:pPr"), (FORMATTING, "w:rPr")):
                if style_id == self.default:
                    fields[field] = self._in_words(self.inherited(style_id, tag))
                else:
                    fields[field] = self._in_words(self.read(style.child(tag)), self.inherited(parent, tag))
            regions = sorted(style.all("w:tblStylePr"), key=lambda region: region["type"])
            fields["table"] = "; ".join(filter(None, map(self._table_region, [style, *regions])))
            record = self._part.add("style", self.name(style_id), fields, style)
            if style_id not in self._used:
                unused.append(record)
        set_aside_unused(self._part.package.document, "style", unused)

    def _in_words(self, own: Properties, inherited: Mapping[str, str] = {}) -> str:
        return ", ".join(in_words(own if self.has_other_scripts else for_latin_text(own), inherited))

    def _table_region(self, region: Node) -> str:
        tags = ("w:tblPr", "w:trPr", "w:tcPr") if region.tag == "w:style" else ("w:pPr", "w:rPr", "w:tblPr", "w:tcPr")
        words = self._in_words({name: value for node in region.all(*tags) for name, value in self.read(node).items()})
        return f"{region['type']}: {words}" if words else ""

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
