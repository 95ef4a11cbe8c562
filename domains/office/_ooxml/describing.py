"""Any XML in one short spelling, without what changes from save to save."""

import re
from collections.abc import Collection, Mapping
from hashlib import sha256

from domains.office._ooxml.markup import Node
from domains.office._ooxml.package import Part

_NOISE_ELEMENTS = {
    *("lang", "noProof", "proofErr", "lastRenderedPageBreak", "rsid", "rsids", "endParaRPr"),
    *("creationId", "modId", "uniqueId", "rowId", "colId", "useLocalDpi", "printSettings", "sldIdLst"),
}
_NOISE_ATTRIBUTES = {
    *("id", "uid", "paraId", "textId", "anchorId", "editId", "dirty", "err", "smtClean", "smtId", "noProof"),
    *("lang", "altLang", "mc:Ignorable", "panose", "pitchFamily", "charset", "count", "dyDescent"),
}
_IDLE = {("space", "preserve"), ("space", "0"), ("leader", "none"), ("prstDash", "solid")}
# Elements that say nothing when they are empty.
_WRAPPERS = {"extLst", "ext", "avLst", "lstStyle", "rPr", "pPr", "defRPr", "spPr", "bodyPr", "layout", "srcRect", "ln"}
_SPELLINGS = {"true": "1", "on": "1", "false": "0", "off": "0", "start": "left", "end": "right"}
_MEASURE = re.compile(r"(-?\d{1,9}(?:\.\d{1,9})?)(pt|%)")
_COLOUR = re.compile(r"[0-9A-Fa-f]{6}")
_COLOUR_ATTRIBUTES = {("srgbClr", "val"), ("color", "val"), ("shd", "fill")}


def attributes(node: Node, part: Part, skip: Collection[str] = ()) -> dict[str, str]:
    """With each relationship id replaced by what it leads to, and a strict file's spellings by the usual ones."""
    found = {}
    for name, value in node.attributes.items():
        is_noise = name in _NOISE_ATTRIBUTES or name.startswith("rsid") or (name, value) in _IDLE
        if value and not is_noise and name not in skip:
            spelled = meaning(part, value) if name.startswith("r:") else _spell(node, name, value)
            found[_SPELLINGS.get(name, name).removeprefix("r:")] = spelled
    return dict(sorted(found.items()))


def describe(node: Node, part: Part, skip: Collection[str] = ()) -> str:
    """Such as `ln(w=9525 solidFill(srgbClr(#ff0000)))`. `skip` holds local names of elements and attributes."""
    name = node.name
    if not node or name in _NOISE_ELEMENTS or name in skip or (name, node["val"]) in _IDLE:
        return ""
    inside = contents(node, part, skip)
    if name in _WRAPPERS and (not inside or (node.attributes.keys() == {"uri"} and " " not in inside)):
        return ""
    return f"{name}({inside})" if inside else name


def contents(node: Node, part: Part, skip: Collection[str] = ()) -> str:
    """`describe` without the element's own name."""
    words = [value if name == "val" else f"{name}={value}" for name, value in attributes(node, part, skip).items()]
    if node.children:
        words += [describe(child, part, skip) for child in node.children]
    else:
        words.append(node.text.strip())
    return " ".join(filter(None, words))


def settings(node: Node, part: Part, defaults: Mapping[str, str] | None = None, skip: Collection[str] = ()) -> str:
    """The attributes that are not at their default, which is 0 unless `defaults` gives another."""
    found = attributes(node, part, skip).items()
    return " ".join(f"{name}={value}" for name, value in found if value != (defaults or {}).get(name, "0"))


def meaning(part: Part, relationship_id: str) -> str:
    """A URL, or the digest of a part."""
    relationship = part.relationships.get(relationship_id)
    if relationship is None:
        return ""
    target = part.target(relationship_id)
    if relationship.external:
        return relationship.target
    if relationship.kind in ("slide", "slidelayout", "slidemaster"):  # These are records themselves.
        return relationship.kind
    return digest(target) if target else "missing"


def digest(part: Part) -> str:
    known = part.package.digests
    if part.name not in known:
        known[part.name] = "itself"  # Parts can refer to each other in a circle.
        is_xml = part.package.content_type(part.name).endswith(("/xml", "+xml"))
        if is_xml and not part.package.content_type(part.name).startswith("image/"):
            known[part.name] = short_hash(describe(part.root, part).encode())
        else:
            data = part.package.read(part.name)
            known[part.name] = f"{len(data):,} bytes, {short_hash(data)}"
    return known[part.name]


def short_hash(data: bytes) -> str:
    return f"hash {sha256(data).hexdigest()[:16]}"


def _spell(node: Node, name: str, value: str) -> str:
    if _COLOUR.fullmatch(value) and (name == "color" or (node.name, name) in _COLOUR_ATTRIBUTES):
        return f"#{value.lower()}"
    measure = _MEASURE.fullmatch(value)
    if measure and node.tag.startswith("w:"):
        per_point = 2 if node.name in ("sz", "szCs", "kern", "position") else 20
        return str(round(float(measure[1]) * (per_point if measure[2] == "pt" else 50)))
    if measure and measure[2] == "%":
        return str(round(float(measure[1]) * (1 if node.tag.startswith("c:") else 1000)))
    return _SPELLINGS.get(value, value)
