"""A whole deck: its slides in order, their comments and animations, and the layouts behind them."""

from collections.abc import Mapping

from docrelay.scoring import Document
from domains.office._ooxml.describing import contents, describe, short_hash
from domains.office._ooxml.drawing import millimetres
from domains.office._ooxml.drawing_text import body_text
from domains.office._ooxml.markup import Node
from domains.office._ooxml.package import Part
from domains.office._ooxml.reading import add_theme, set_aside_unused
from domains.office.pptx.slides import Slide, SlideReader

_ORDER = "sldMasterIdLst notesMasterIdLst handoutMasterIdLst sldIdLst sldSz notesSz embeddedFontLst custShowLst"


def slides_of(document: Document) -> list[Slide]:
    slides: list[Slide] = document.extra.setdefault("slides", [])
    return slides


def read_deck(main: Part) -> None:
    document = main.package.document
    entries = main.root.child("p:sldIdLst").children
    parts = [main.open(entry["r:id"]) for entry in entries]
    names = {part.name: f"slide {count}" for count, part in enumerate(parts, 1)}
    _check_slide_list(main, entries, names)
    sections = {s["id"]: section["name"] for section in main.root.find("x:section") for s in section.find("x:sldId")}
    authors = {
        node["id"]: node["name"] for part in main.each("commentauthors", "authors") for node in part.root.children
    }
    used = set()
    read = set()
    for entry, part in zip(entries, parts, strict=True):
        if not part.root or part.name in read:
            continue
        read.add(part.name)
        name, layout = names[part.name], part.related("slidelayout")
        if not layout:
            part.fault("a slide has no layout", name)
        used |= {layout.name, layout.related("slidemaster").name}
        fields = _slide_fields(part, name) | {"layout": _layout_name(layout), "section": sections.get(entry["id"], "")}
        slide = Slide(name, entry["id"], part.add("slide", name, fields, part.root, name))
        reader = SlideReader(slide, main, part, names)
        reader.read_shapes(part.root.child("p:cSld", "p:spTree"))
        slide.record.label = next((r["text"] for s in slide.shapes for _, r in s.records if r["text"]), "(no text)")
        reader.read_notes()
        _add_comments(slide, reader, part, authors)
        slides_of(document).append(slide)
    _add_layouts(main, used)
    size = main.root.child("p:sldSz")
    main.add("setting", "slide size", {"value": millimetres(size["cx"], size["cy"])}, size)
    for node in main.root.all("p:custShowLst", "p:modifyVerifier", "p:embeddedFontLst"):
        main.add("setting", node.name, {"value": contents(node, main)}, node)


def _check_slide_list(main: Part, entries: list[Node], names: Mapping[str, str]) -> None:
    main.check_order(main.root, _ORDER)
    if len({entry["id"] for entry in entries}) < len(entries) or len(names) < len(entries):
        main.fault("two slides have the same id or part")
    listed = {entry["r:id"] for entry in entries}
    if any(relationship.kind == "slide" and key not in listed for key, relationship in main.relationships.items()):
        main.fault("a slide was taken off the list, and its relationship was left")


def _slide_fields(part: Part, name: str) -> dict[str, str]:
    root = part.root
    part.check_order(root, "cSld clrMapOvr transition timing extLst", name)
    shapes = {node["id"]: node["name"] for node in root.find("p:cNvPr")}
    if any(target["spid"] not in shapes for target in root.find("p:spTgt")):
        part.fault("an animation's shape is gone", name)
    transition = root.child("p:transition")
    effects = [node for node in root.child("p:timing").walk() if node["presetClass"]]
    animations = [
        f"{node['presetClass']} {node['presetID']} {node['nodeType']} of {shapes.get(node.first('p:spTgt')['spid'])}"
        for node in effects
    ]
    return {
        "hidden": "yes" if root["show"] in ("0", "false") else "",
        "background": contents(root.child("p:cSld", "p:bg"), part),
        "transition": contents(transition, part) if transition.children or transition["advTm"] else "",
        "animations": "; ".join(animations),
    }


def _add_comments(slide: Slide, reader: SlideReader, part: Part, authors: Mapping[str, str]) -> None:
    shape = reader.new_shape("comments")
    for comments in part.each("comments"):
        for node in comments.root.walk():
            if node.name in ("cm", "reply"):
                text = node.named("text").text or body_text(node.named("txBody"), comments)
                fields = {
                    "text": text,
                    "author": authors.get(node["authorId"], ""),
                    "in": f"{slide.name}, {shape.name}",
                }
                fields["resolved"] = "yes" if node["status"] == "resolved" else ""
                record = comments.add("comment", text, fields, node, slide.name, label=f"by {fields['author']}")
                shape.records.append(("comment", record))


def _layout_name(part: Part) -> str:
    return part.root.child("p:cSld")["name"] or ("master" if part.root.tag == "p:sldMaster" else "unnamed")


def _add_layouts(main: Part, used: set[str]) -> None:
    unused = []
    for master in main.each("slidemaster"):
        add_theme(master.related("theme"))
        for part in (master, *master.each("slidelayout")):
            drawn = [shape for shape in part.root.find("p:sp") if not shape.first("p:ph")]
            design = describe(part.root, part, ["sldLayoutIdLst", "t", "name"])
            fields = {"text": "\n".join(body_text(shape, part) for shape in drawn).strip()}
            fields["design"] = short_hash(design.encode())
            record = part.add("layout", _layout_name(part), fields, part.root)
            if part.name not in used:
                unused.append(record)
    set_aside_unused(main.package.document, "layout", unused)
