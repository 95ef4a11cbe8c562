"""Open each file, hand its main part to the format's reader, and make records of what all formats have."""

from collections.abc import Callable
from posixpath import splitext

from docrelay.scoring import BinaryFiles, Document, ParseError, Record
from docrelay.scoring.records import SYNTAX
from domains.office._ooxml.describing import contents, digest
from domains.office._ooxml.markup import Node
from domains.office._ooxml.package import Package, Part

SHARED_LISTS = {
    "picture": "the image's bytes, its alternative text, size and place",
    "chart": "its type, titles, series and formatting",
    "diagram": "the text and layout of SmartArt",
    "object": "an embedded file or a control",
    "theme": "its colours and fonts",
    "property": "the title, author, keywords and custom properties",
    "macros": "the bytes of the VBA project and its signatures",
    "part": "any other part, by its type and a hash",
}
_SPARE = "spare"
# Caches, and the state of the program that saved the file.
_NOISE = {
    *("thumbnail", "extendedproperties", "printersettings", "calcchain", "fonttable", "websettings", "people"),
    *("styleswitheffects", "commentsids", "commentsextensible", "viewprops", "presprops", "tablestyles", "person"),
    *("revisioninfo", "changesinfo", "notesmaster", "handoutmaster", "diagramdrawing", "customxmlprops", "theme"),
}
# These show only where an id refers to them. Left over, they are not part of the document.
_SHOWN_BY_ID = {
    *("image", "hyperlink", "header", "footer", "chart", "chartex", "drawing", "vmldrawing", "table", "package"),
    *("oleobject", "slide", "slidelayout", "slidemaster", "worksheet", "chartsheet", "media", "video", "audio"),
    *("diagramdata", "diagramlayout", "diagramcolors", "diagramquickstyle", "hdphoto"),
}
_PROPERTIES = {"title", "subject", "creator", "keywords", "description", "category", "contentStatus"}
_TYPE_OF_EXTENSION = {
    ".docx": "document.main",
    ".docm": "document.macroenabled",
    ".dotx": "template.main",
    ".xlsx": "sheet.main",
    ".xlsm": "sheet.macroenabled",
    ".xltx": "template.main",
    ".pptx": "presentation.main",
    ".pptm": "presentation.macroenabled",
    ".potx": "template.main",
}


def read_packages(files: BinaryFiles, document: Document, root_tag: str, read: Callable[[Part], None]) -> None:
    """Among several files, one that cannot be read is a fault."""
    errors = []
    for name, data in document.each_file(files):
        try:
            main = _main_part(Package(data, document), root_tag)
            if _TYPE_OF_EXTENSION.get(splitext(name)[1], "") not in main.package.content_type(main.name).lower():
                main.fault("the file's extension contradicts its content type")
            read(main)
            _add_properties(main.package.top)
            _add_other_parts(main.package)
        except ParseError as error:
            errors.append(f"{name}: {error}")
            document.problem(f"the file cannot be read: {error}")
    if errors and len(errors) == len(files):
        raise ParseError(errors[0])


def theme_colours(theme: Part) -> dict[str, str]:
    slots = [slot for slot in theme.root.first("a:clrScheme").children if slot.children]
    return {slot.name: "#" + (slot.children[0]["lastClr"] or slot.children[0]["val"]).lower() for slot in slots}


def theme_fonts(theme: Part) -> dict[str, str]:
    """The `major` font is for headings, and the `minor` one for the rest."""
    return {role: theme.root.first(f"a:{role}Font").child("a:latin")["typeface"] for role in ("major", "minor")}


def add_theme(theme: Part) -> None:
    """Copies of one theme, which a deck has for each master, are one record."""
    colours = ", ".join(f"{name} {colour}" for name, colour in theme_colours(theme).items())
    fields = {"colours": colours, "fonts": ", ".join(theme_fonts(theme).values())}
    document = theme.package.document
    if theme.root and not any(other.fields == fields and other.file == document.file for other in document["theme"]):
        theme.add("theme", "theme", fields, theme.root)


def set_aside_unused(document: Document, kind: str, unused: list[Record]) -> None:
    """Take unused styles or layouts out of the records. `match_definitions` can still find them."""
    document.extra.setdefault(f"{_SPARE} {kind}", []).extend(unused)
    gone = set(unused)
    document.lists[kind] = [record for record in document[kind] if record not in gone]


def match_definitions(seed: Document, candidate: Document, kind: str) -> None:
    """Compare the definitions that the seed uses. Whether the candidate uses them shows where they were used."""
    defined: dict[str, list[Record]] = {}
    for record in [*candidate[kind], *candidate.extra.get(f"{_SPARE} {kind}", [])]:
        defined.setdefault(record.key, []).append(record)
    candidate.lists[kind] = []
    for wanted in seed[kind]:
        choices = defined.get(wanted.key, [])
        if choices:
            chosen = next((record for record in choices if record.file == wanted.file), choices[0])
            choices.remove(chosen)
            candidate.lists[kind].append(chosen)


def all_text(node: Node) -> str:
    return " ".join(inner.text.strip() for inner in node.walk() if inner.text.strip())


def _main_part(package: Package, root_tag: str) -> Part:
    main = package.top.related("officedocument")
    if main.root.tag == root_tag:
        return main
    if main.root:
        raise ParseError(f"it holds a <{main.root.name}>, not a <{root_tag.rpartition(':')[2]}>")
    faults = [fault for fault in package.document[SYNTAX] if fault.file == package.document.file]
    raise ParseError(f"{faults[-1].place}: {faults[-1].key}" if faults else "it is a zip with no Office document in it")


def _add_properties(top: Part) -> None:
    core = top.related("coreproperties")
    for node in core.root.children:
        if node.name in _PROPERTIES and all_text(node):
            core.add("property", node.name, {"value": all_text(node)}, node)
    custom = top.related("customproperties")
    for node in custom.root.children:
        value = " ".join(contents(child, custom) for child in node.children)
        custom.add("property", node["name"], {"value": value}, node)


def _add_other_parts(package: Package) -> None:
    waiting = package.opened()
    seen = {part.name for part in waiting}
    for owner in waiting:
        for key, relationship in owner.relationships.items():
            kind = relationship.kind
            if key in owner.followed or kind in _NOISE or kind in _SHOWN_BY_ID:
                continue
            part = owner.target(key)
            if relationship.external:
                owner.add("part", kind, {"content": relationship.target})
            elif part and part.name not in seen:
                part.add("macros" if kind.startswith("vba") else "part", kind, {"content": digest(part)})
                seen.add(part.name)
                waiting.append(part)
