"""The formatting of a run, paragraph, cell, table or section, in words."""

import re
from collections.abc import Mapping

from docrelay.scoring import number
from domains.office._ooxml.describing import attributes, contents
from domains.office._ooxml.markup import Node
from domains.office._ooxml.package import Part

Properties = dict[str, str]

REVISIONS = ("w:ins", "w:del", "w:moveFrom", "w:moveTo", "w:cellIns", "w:cellDel", "w:cellMerge")
# Word keeps a second font, size and weight for these scripts: Hebrew, Arabic, those of India and of East Asia.
OTHER_SCRIPTS = re.compile("[\u0590-\u1cff\u2e80-\ud7ff\uf900-\ufdff\ufe70-\uffef]")
_FOR_OTHER_SCRIPTS = ("bCs", "iCs", "szCs", "rFonts ")
# Read elsewhere, or worked out again by Word.
_LEFT_OUT = {
    *("pStyle", "rStyle", "tblStyle", "numPr", "rPr", "sectPr", "headerReference", "footerReference"),
    *("lang", "noProof", "cnfStyle", "tcW", "webHidden", "printerSettings", "tblLook"),
}
_THEME_COLOURS = ("themeColor", "themeShade", "themeTint", "themeFill", "themeFillShade", "themeFillTint")
_GROUPS = ("pBdr", "tcBorders", "tblBorders", "tcMar", "tblCellMar", "footnotePr", "endnotePr")
_NO_SWITCHES = ("rFonts", "spacing", "ind", "cols", "tabs", "docGrid", "pgNumType")
_UNSET = {"0", "none", "auto", "nil", "clear", "baseline", "dxa"}
_DEFAULTS = {"jc": "left", "widowControl": "1", "sz": "20", "szCs": "20", "type": "nextPage", "vAlign": "top"}
_DEFAULTS |= {"textDirection": "lrTb", "pgNumType fmt": "decimal", "footnotePr numFmt": "decimal"}
_DEFAULTS |= {"cols num": "1", "cols space": "720", "cols equalWidth": "1", "pgSz orient": "portrait"}
_WORDS = {"b": "bold", "i": "italic", "u": "underline", "color": "colour", "jc": "align", "vanish": "hidden"}
_WORDS |= {"shd fill": "fill", "ind left": "indent", "gridSpan": "columns spanned", "tblHeader": "repeats as heading"}


def properties(node: Node, part: Part) -> Properties:
    """The children of a `w:pPr` or its like, with an item for each attribute, since each is inherited alone."""
    found: Properties = {}
    for child in node.children:
        name = child.name
        if name in _LEFT_OUT or child.tag in REVISIONS or name.endswith("Change"):
            continue
        if name == "docGrid" and child["type"] in ("", "default"):  # No grid is in use.
            continue
        values = attributes(child, part, ("hint", *_THEME_COLOURS))
        if name in _GROUPS:
            found |= {f"{name} {inner.name}": _side(inner, part) for inner in child.children}
        elif child.children:
            found[name] = contents(child, part)
        elif values or name in _NO_SWITCHES:
            found |= {name if key == "val" else f"{name} {key}": value for key, value in values.items()}
        else:
            found[name] = "1"
    return found


def with_font(found: Properties, theme_fonts: Mapping[str, str]) -> Properties:
    """With one `font` for Latin text, whether it is named or taken from the theme."""
    names = [found.pop(f"rFonts {key}", "") for key in ("asciiTheme", "ascii", "hAnsiTheme", "hAnsi")]
    font = next(filter(None, names), "")
    font = theme_fonts.get(font.removesuffix("HAnsi").removesuffix("Ascii")) or font
    return found | {"font": font} if font else found


def for_latin_text(found: Properties) -> Properties:
    return {name: value for name, value in found.items() if not name.startswith(_FOR_OTHER_SCRIPTS)}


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
        elif name in ("b", "i") and value == "0":
            words.append(f"not {word}")
        else:
            words.append(word if value == "1" else f"{word} {value}")
    return words


def _side(node: Node, part: Part) -> str:
    """A border or a margin."""
    return "none" if node["val"] in ("nil", "none") or node["w"] == "0" else contents(node, part, _THEME_COLOURS)
