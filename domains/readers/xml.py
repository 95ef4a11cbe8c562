"""XML of any vocabulary, read past an editor's slips. No DTD, entity, include or URL is ever followed."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from lxml import etree

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import Document, Files, ParseError, plain_number, squeeze
from docrelay.scoring.records import SYNTAX
from domains.readers._xml_mending import mend

HEADER = "header"
EMPTY = "(empty)"
_XML = "http://www.w3.org/XML/1998/namespace"
_WORD = re.compile(r"\w")


@dataclass(slots=True, eq=False)
class Node:
    """An element, by its local name. Where its namespace is not its parent's, `xmlns` is among the attributes."""

    name: str
    attributes: dict[str, str]
    line: int | None = None
    parent: str = ""
    lead: str = ""
    tail: str = ""
    children: list["Node"] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.name)

    def __getitem__(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    @property
    def raw(self) -> str:
        """All the text inside, as written, with a space where an inner element begins or ends."""
        return self.lead + "".join(f" {child.raw} {child.tail}" for child in self.children)

    @property
    def text(self) -> str:
        return squeeze(self.raw if self.children else self.lead)

    def all(self, *names: str) -> list["Node"]:
        return [child for child in self.children if child.name in names]

    def child(self, name: str) -> "Node":
        """The first child of that name, or a node that is false and holds nothing."""
        return next((child for child in self.children if child.name == name), _NOTHING)

    def find(self, *names: str) -> Iterator["Node"]:
        """The outermost elements with one of these names, at any depth below this one."""
        for child in self.children:
            if child.name in names:
                yield child
            elif child.children:
                yield from child.find(*names)

    def first(self, name: str) -> "Node":
        return next(self.find(name), _NOTHING)

    def misplaced(self, *parents: str) -> dict[str, str]:
        """A field that shows when a record stands in another element than its format allows."""
        return {} if self.parent in parents else {"inside": self.parent or "nothing"}


_NOTHING = Node("", {})


@dataclass(frozen=True)
class Vocabulary:
    """How a format's elements become fields.

    `spell` gives the one spelling of a value, from the name of its attribute or element. `named_by` maps an element
    to the attribute that tells it from its siblings, whose order is then free.
    """

    spell: Callable[[str, str], str] = lambda _, value: value
    named_by: Mapping[str, str] = field(default_factory=dict)

    def fields(self, node: Node, skip: Collection[str] = ()) -> dict[str, str]:
        """Everything in the node but the elements in `skip`, under paths such as `@lat`, `name` and `link[2]@href`."""
        fields: dict[str, str] = {}
        self._collect(node, "", skip, fields)
        return fields

    def _collect(self, node: Node, path: str, skip: Collection[str], fields: dict[str, str]) -> None:
        naming = self.named_by.get(node.name) if path else None
        for name, value in node.attributes.items():
            if name != naming or not value:
                fields[f"{path}@{name}"] = self.spell(name, squeeze(value)) or EMPTY
        if text := _own_text(node, skip):
            fields[path or "(text)"] = self.spell(node.name, text)
        elif path and not node.children and node.attributes.keys() <= {naming}:
            fields[path] = EMPTY
        seen: dict[str, int] = {}
        for child in node.children:
            if child.name not in skip:
                name = child[self.named_by.get(child.name, "")]
                step = f"{child.name}[{name}]" if name else child.name
                count = seen[step] = seen.get(step, 0) + 1
                step += f"[{count}]" if count > 1 else ""
                self._collect(child, f"{path}/{step}" if path else step, skip, fields)


def read_xml(files: Files, document: Document, *expected: str) -> Iterator[Node]:
    """For each file, a nameless node that holds its root. Comments, faults and namespaces go into `document`.

    A file with none of the `expected` elements is of another format and is kept as text. All files are read at once;
    the nodes then come as in `Document.each_file`.
    """
    tops = {}
    for name, text in document.each_file(files):
        found = Document()
        found.file = document.file
        top = _read(text, found)
        if any(top.find(*expected)):
            tops[name] = top
            for kind, records in found.lists.items():
                document.lists.setdefault(kind, []).extend(records)
        else:
            document.unread(text, 1)
    if files and not tops:
        raise ParseError(f"{', '.join(files)}: no <{expected[0]}> element")
    return (top for _, top in document.each_file(tops))


def add_header(document: Document, top: Node, vocabulary: Vocabulary, skip: Collection[str]) -> None:
    """One record for all that a root holds besides the elements in `skip`, which are records themselves."""
    for root in top.children:
        if root.name not in skip:
            document.add(HEADER, root.name, vocabulary.fields(root, skip), root.line)


def plain_numbers(text: str) -> str:
    return " ".join(map(plain_number, text.split()))


def _own_text(node: Node, skip: Collection[str]) -> str:
    if not node.children:
        return squeeze(node.lead)
    text = squeeze(" ".join([node.lead, *(child.tail for child in node.children)]))
    if not _WORD.search(text):
        return text
    # Among words, it matters where an inner element stands.
    marked = (f" {child.tail}" if child.name in skip else f" <{child.name}> {child.tail}" for child in node.children)
    return squeeze(node.lead + "".join(marked))


def _read(text: str, document: Document) -> Node:
    # A DOCTYPE never reaches libxml2, which would expand its entities in attributes whatever it is told.
    root, faults = (None, []) if "<!DOCTYPE" in text else _parse(text)
    if root is not None and not faults:
        elements = [*reversed(list(root.itersiblings(preceding=True))), root, *root.itersiblings()]
    else:
        root, remaining = _parse(mend(text, document))
        elements = [] if root is None else list(root)
        for what, line in dict(reversed(remaining or ([] if document[SYNTAX] else faults[:1]))).items():
            document.problem(what, line)
    top, namespaces = Node("", {}), dict[str, None]()
    _adopt(top, elements, None, 0, document, namespaces)
    for uri in namespaces:
        if uri and uri != _XML:
            document.add(HEADER, f"namespace {_nickname(uri)}", {"uri": uri})
    return top


def _parse(text: str) -> tuple[etree._Element | None, list[tuple[str, int]]]:
    parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False, load_dtd=False, no_network=True)
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError:
        root = None
    errors = parser.error_log.filter_from_errors()
    # A namespace's name need not be a URI, and a repeated id breaks no reader.
    faults = (error for error in errors if not error.type_name.startswith(("WAR_", "DTD_")))
    return root, [(error.message.strip(), error.line) for error in faults]


def _adopt(
    parent: Node,
    elements: list[etree._Element],
    namespace: str | None,
    depth: int,
    document: Document,
    namespaces: dict[str, None],
) -> None:
    pieces: list[str] = []  # Text that comments interrupt.
    for element in elements:
        if not isinstance(tag := element.tag, str):
            if isinstance(element, etree._ProcessingInstruction):
                document.unread(f"{element.target} {element.text or ''}", element.sourceline)
            else:
                document.comment(element.text or "", element.sourceline)
            pieces.append(element.tail or "")
            continue
        if depth >= MAX_DEPTH:
            raise ParseError(f"line {element.sourceline}: nested deeper than the limit of {MAX_DEPTH}")
        if pieces:
            _append_text(parent, pieces)
        uri, name = _split(tag)
        attributes = {_attribute(key, namespaces): value for key, value in element.items()}
        if uri != namespace:
            namespaces[uri] = None
            if namespace is not None:
                attributes["xmlns"] = _nickname(uri) or "(none)"
        node = Node(name, attributes, element.sourceline, parent.name, element.text or "", element.tail or "")
        parent.children.append(node)
        if len(element):
            _adopt(node, list(element), uri, depth + 1, document, namespaces)
    if pieces:
        _append_text(parent, pieces)


def _append_text(parent: Node, pieces: list[str]) -> None:
    if parent.children:
        parent.children[-1].tail += "".join(pieces)
    else:
        parent.lead += "".join(pieces)
    pieces.clear()


def _attribute(key: str, namespaces: dict[str, None]) -> str:
    if key[0] != "{":
        return key
    uri, name = _split(key)
    namespaces[uri] = None
    return f"{_nickname(uri)}:{name}"


@lru_cache(maxsize=1024)
def _split(tag: str) -> tuple[str, str]:
    uri, _, name = tag.rpartition("}")
    return uri[1:], name.rpartition(":")[2]  # An undeclared prefix stays in the tag.


@lru_cache(maxsize=64)
def _nickname(uri: str) -> str:
    """A namespace's last word, such as `xlink`. It stands for the prefix, which each writer chooses freely."""
    words: list[str] = re.findall(r"[/:]([A-Za-z]{2,40})", uri)
    return "xml" if uri == _XML else words[-1] if words else uri[:40]
