"""The look of a cell, from its index among the workbook's styles."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from docrelay.scoring import number
from domains.office._ooxml.describing import contents, settings
from domains.office._ooxml.markup import NOTHING, Node, integer
from domains.office._ooxml.package import Part
from domains.office._ooxml.reading import theme_colours
from domains.office._ooxml.spans import FORMATTING

_BUILT_IN_FORMATS = {
    "1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%", "11": "0.00E+00",
    "12": "# ?/?", "13": "# ??/??", "14": "mm-dd-yy", "15": "d-mmm-yy", "16": "d-mmm", "17": "mmm-yy",
    "18": "h:mm AM/PM", "19": "h:mm:ss AM/PM", "20": "h:mm", "21": "h:mm:ss", "22": "m/d/yy h:mm",
    "37": "#,##0_);(#,##0)", "38": "#,##0_);[Red](#,##0)", "39": "#,##0.00_);(#,##0.00)",
    "40": "#,##0.00_);[Red](#,##0.00)", "45": "mm:ss", "46": "[h]:mm:ss", "47": "mmss.0", "48": "##0.0E+0",
    "0": "General", "49": "@",
}  # fmt: skip
_THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)), "hlink", "folHlink")
_FONT_SWITCHES = {"b": "bold", "i": "italic", "strike": "strike", "outline": "outline", "shadow": "shadow"}
_ALIGNMENT_DEFAULTS = {"horizontal": "general", "vertical": "bottom"}
_AUTOMATIC = ("", "#000000", "indexed 64", "indexed 8")
_NOT_A_CODE = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\[\]]*\]')
_IDLE_ESCAPE = re.compile(r'\\([-+ ()$:£€¥])|"([$£€¥])"|("[^"]*"|\\.)')


class CellStyle(NamedTuple):
    fields: Mapping[str, str] = {}
    is_date: bool = False
    shows_when_blank: bool = False


class Styles:
    def __init__(self, workbook: Part) -> None:
        self._part = workbook.related("styles")
        self._theme = theme_colours(workbook.related("theme"))
        root = self._part.root
        self._formats = _BUILT_IN_FORMATS | {n["numFmtId"]: n["formatCode"] for n in root.child("numFmts").children}
        self._palette = [colour["rgb"] for colour in root.child("colors", "indexedColors").children]
        records = root.child("cellXfs").children
        self.default_font = self.font(self._item("fonts", records[0]["fontId"] if records else "0"))
        self.cells = [self._cell_style(record) for record in records] or [CellStyle()]

    def font(self, node: Node) -> list[str]:
        words = [word for tag, word in _FONT_SWITCHES.items() if node.child(tag) and _is_on(node.child(tag))]
        name = (node.child("name") or node.child("rFont"))["val"]
        size, colour = number(node.child("sz")["val"]), self._colour(node.child("color"))
        if node.child("u") and node.child("u")["val"] != "none":
            words.append(f"underline {node.child('u')['val'] or 'single'}")
        if node.child("vertAlign")["val"] not in ("", "baseline"):
            words.append(node.child("vertAlign")["val"])
        if name:
            words.append(f"font {name}")
        if size:
            words.append(f"size {size:g}")
        if colour not in _AUTOMATIC:
            words.append(f"colour {colour}")
        return words

    def own_font(self, node: Node) -> list[str]:
        """What the font adds to the default one, so that a new default is one entry."""
        return [word for word in self.font(node) if word not in self.default_font]

    def conditional(self, rule: Node) -> str:
        look = rule.named("dxf") or self._item("dxfs", rule["dxfId"])
        fill = look.child("fill", "patternFill")
        colour = self._colour(fill.child("bgColor")) or self._colour(fill.child("fgColor"))
        words = [*self.font(look.child("font")), f"fill {colour}" if colour else ""]
        words += [*self._borders(look.child("border")), look.child("numFmt")["formatCode"]]
        return ", ".join(filter(None, words))

    def _item(self, table: str, index: str) -> Node:
        items = self._part.root.child(table).children
        if index and items and integer(index, len(items)) >= len(items):
            self._part.fault(f"a style refers to one of the {table} that is not there")
            return NOTHING
        return items[integer(index)] if index and items else NOTHING

    def _cell_style(self, record: Node) -> CellStyle:
        format_id = record["numFmtId"] or "0"
        code = self._formats.get(format_id, f"built-in {format_id}")
        code = _IDLE_ESCAPE.sub(lambda found: found[1] or found[2] or found[3], code)
        painted = self._fill(self._item("fills", record["fillId"]))
        painted += self._borders(self._item("borders", record["borderId"]))
        words = [*self.own_font(self._item("fonts", record["fontId"])), *painted]
        words.append(settings(record.child("alignment"), self._part, _ALIGNMENT_DEFAULTS))
        words.append(settings(record.child("protection"), self._part, {"locked": "1"}))
        is_date = format_id in self._formats and _is_date(code)
        fields = {
            "number format": "" if code.lower() == "general" else code,
            FORMATTING: ", ".join(filter(None, words)),
        }
        return CellStyle({name: value for name, value in fields.items() if value}, is_date, bool(painted))

    def _fill(self, fill: Node) -> list[str]:
        pattern = fill.child("patternFill")
        if fill.child("gradientFill"):
            return [f"fill {contents(fill, self._part)}"]
        if pattern["patternType"] in ("", "none"):
            return []
        if pattern["patternType"] == "solid":
            return [f"fill {self._colour(pattern.child('fgColor'))}"]
        return [" ".join(["fill", pattern["patternType"], *map(self._colour, pattern.children)])]

    def _borders(self, border: Node) -> list[str]:
        sides: dict[str, list[str]] = {}
        for side in border.children:
            if side["style"] not in ("", "none"):
                colour = self._colour(side.child("color"))
                line = side["style"] if colour in _AUTOMATIC else f"{side['style']} {colour}"
                sides.setdefault(line, []).append({"start": "left", "end": "right"}.get(side.name, side.name))
        return [f"border {line} {' '.join(names)}" for line, names in sides.items()]

    def _colour(self, node: Node) -> str:
        slot, index = integer(node["theme"], len(_THEME_ORDER)), integer(node["indexed"], len(self._palette))
        rgb = self._palette[index] if index < len(self._palette) else node["rgb"]
        if slot < len(_THEME_ORDER):
            colour = self._theme.get(_THEME_ORDER[slot], f"theme {slot}")
        elif rgb:
            colour = f"#{rgb[-6:].lower()}"
        else:
            colour = f"indexed {node['indexed']}" if node["indexed"] else ""
        tint = round(number(node["tint"]) or 0, 2)
        return f"{colour} tint {tint:g}" if tint else colour


def _is_on(switch: Node) -> bool:
    return switch["val"] not in ("0", "false")


def _is_date(code: str) -> bool:
    """A length of time, such as `[h]:mm`, is a number."""
    is_duration = re.search(r"\[[hms]+\]", code, re.IGNORECASE)
    return not is_duration and bool(re.search("[dmyhs]", _NOT_A_CODE.sub("", code), re.IGNORECASE))
