"""A part's XML as a tree, with one spelling for each name: `w:p`, `a:t`, and no prefix in a spreadsheet."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from xml.parsers import expat

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import ParseError

_STANDARD = re.compile(r"http://(?:schemas\.openxmlformats\.org|purl\.oclc\.org/ooxml)/(.*)")
# Strict files use other addresses, which end the same once the year is taken out.
_PREFIXES = {
    "wordprocessingml/main": "w:",
    "spreadsheetml/main": "",
    "presentationml/main": "p:",
    "drawingml/main": "a:",
    "drawingml/chart": "c:",
    "drawingml/diagram": "dgm:",
    "drawingml/picture": "pic:",
    "drawingml/spreadsheetDrawing": "xdr:",
    "drawingml/wordprocessingDrawing": "wp:",
    "officeDocument/math": "m:",
    "officeDocument/relationships": "r:",
    "markup-compatibility": "mc:",
}


@dataclass(slots=True, eq=False)
class Node:
    """An element. `offset` is where its start tag stands in the part's bytes."""

    tag: str
    attributes: dict[str, str]
    children: list["Node"]
    offset: int = 0
    text: str = ""

    def __bool__(self) -> bool:
        return bool(self.tag)

    def __getitem__(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    @property
    def name(self) -> str:
        return self.tag.rpartition(":")[2]

    def flag(self, attribute: str) -> bool:
        return self[attribute] in ("1", "true", "on")

    def child(self, *path: str) -> "Node":
        """The first element on that path, or a node that is false and holds nothing."""
        for child in self.children:
            if child.tag == path[0]:
                return child.child(*path[1:]) if len(path) > 1 else child
        return NOTHING

    def named(self, name: str) -> "Node":
        """The first child with that local name, in whichever namespace."""
        return next((child for child in self.children if child.name == name), NOTHING)

    def all(self, *tags: str) -> list["Node"]:
        return [child for child in self.children if child.tag in tags]

    def find(self, *tags: str) -> Iterator["Node"]:
        """The outermost elements with one of these tags, at any depth below this one."""
        for child in self.children:
            if child.tag in tags:
                yield child
            elif child.children:
                yield from child.find(*tags)

    def first(self, *tags: str) -> "Node":
        return next(self.find(*tags), NOTHING)

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.children))


NOTHING = Node("", {}, [])


class IllFormed(Exception):
    """The part is not XML that Office accepts."""


def integer(text: str, default: int = 0) -> int:
    return int(text) if text.isdecimal() and len(text) < 19 else default


def parse(
    data: bytes, fault: Callable[[str], None], stream: str = "", consume: Callable[[Node], None] | None = None
) -> Node:
    """The root. Elements tagged `stream` go to `consume` and are not kept, so that a large sheet is never a tree.

    Of an `mc:AlternateContent`, only the first branch is kept. Entities are never expanded.
    """
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    top = Node("", {}, [])
    stack = [top]
    prefixes: set[str] = set()

    def start(name: str, attributes: dict[str, str]) -> None:
        for key in attributes:
            if " " in key:
                attributes = {_attribute(key): value for key, value in attributes.items()}
                if not prefixes.issuperset(attributes.get("mc:Ignorable", "").split()):
                    fault("a prefix in mc:Ignorable is not declared")
                break
        if len(stack) > MAX_DEPTH:
            raise ParseError(f"its XML is nested deeper than the limit of {MAX_DEPTH}")
        stack.append(Node(_tag(name), attributes, [], parser.CurrentByteIndex))

    def end(_: str) -> None:
        node = stack.pop()
        if node.tag == stream and consume:
            consume(node)
        elif node.tag == "mc:AlternateContent":
            stack[-1].children += node.first("mc:Choice", "mc:Fallback").children
        else:
            stack[-1].children.append(node)

    def characters(text: str) -> None:
        node = stack[-1]
        if not node.children:  # Office has no mixed content: between elements there is only layout.
            node.text += text

    def refuse_doctype(*_: object) -> None:
        raise IllFormed("it has a DOCTYPE")

    parser.buffer_size = 1 << 20
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = characters
    parser.StartNamespaceDeclHandler = lambda prefix, _: prefixes.add(prefix or "")
    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, LookupError, ValueError) as error:  # The last two are for unknown encodings.
        raise IllFormed(str(error)) from None
    return top.children[0] if top.children else NOTHING


@lru_cache(maxsize=4096)
def _tag(name: str) -> str:
    """Extensions share the prefix `x:`, whoever defined them."""
    uri, _, local = name.rpartition(" ")
    standard = _STANDARD.fullmatch(uri)
    if standard:
        return _PREFIXES.get(standard[1].replace("/2006", ""), "") + local
    return f"x:{local}" if uri else local


@lru_cache(maxsize=4096)
def _attribute(name: str) -> str:
    """Only relationships and compatibility marks keep a prefix."""
    tag = _tag(name)
    return tag if tag.startswith(("r:", "mc:")) else tag.rpartition(":")[2]
