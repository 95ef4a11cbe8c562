"""The zip of parts, and the relationships that lead from one part to another."""

import posixpath
import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from docrelay.core import limits
from docrelay.scoring import Document, ParseError, Record
from domains.office._ooxml.markup import NOTHING, IllFormed, Node, parse
from domains.office._ooxml.spans import Span

_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"
_ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OverflowError)


class Source(NamedTuple):
    """A record's `data`: the part that holds it, and the byte at which its element starts there.

    A paragraph also has its `spans`, and in a table its `cell`: the table, row and column, each counted from 1.
    """

    part: str
    offset: int
    spans: Sequence[Span] = ()
    cell: tuple[int, int, int] | None = None


class Relationship(NamedTuple):
    """`kind` is the last word of the type, in lower case and with no hyphen. `target` is a part's name or a URL."""

    kind: str
    target: str
    external: bool


class Package:
    """One file. Its parts are read when they are asked for, and its records and faults go to `document`."""

    def __init__(self, data: bytes, document: Document) -> None:
        self.document = document
        self.digests: dict[str, str] = {}
        self._zip = _open_zip(data)
        self._entries = {unquote(entry.filename).lower(): entry for entry in self._zip.infolist()}
        self._parts: dict[str, Part] = {}
        self._faults: set[tuple[str, str]] = set()
        self._xml_bytes = self._tags = 0
        if len(self._entries) < len(self._zip.infolist()):
            self.fault("two parts have the same name")
        if "_rels/.rels" not in self._entries and any(name.endswith("/_rels/.rels") for name in self._entries):
            raise ParseError("its parts are inside an extra folder, so Office cannot open it")
        types = self.parse("[Content_Types].xml")
        self._types = {node["Extension"].lower(): node["ContentType"] for node in types.all("Default")}
        self._types |= {unquote(node["PartName"]).lower(): node["ContentType"] for node in types.all("Override")}
        self.top = Part(self, "")

    def fault(self, what: str, place: str = "") -> None:
        """Note what would make Office call the file corrupt. `what` holds no id or part name, which are noise."""
        if (what, place) not in self._faults:
            self._faults.add((what, place))
            self.document.problem(what, place=place)

    def part(self, name: str) -> "Part | None":
        entry = self._entries.get(name.lower())
        if entry is None:
            return None
        if entry.filename not in self._parts:
            self._parts[entry.filename] = Part(self, entry.filename)
            if not self.content_type(name):
                self.fault("a part has no content type", name)
        return self._parts[entry.filename]

    def opened(self) -> list["Part"]:
        """The parts that a reader has taken up as its own."""
        return [self.top, *(part for part in self._parts.values() if part.opened)]

    def content_type(self, name: str) -> str:
        name = unquote(name).lower()
        return self._types.get(f"/{name}") or self._types.get(name.rpartition(".")[2], "")

    def read(self, name: str) -> bytes:
        entry = self._entries.get(unquote(name).lower())
        if entry is None:
            return b""
        try:
            with self._zip.open(entry) as stream:
                return stream.read(entry.file_size)  # Never more than it declared.
        except _ZIP_ERRORS:
            self.fault("a part cannot be unpacked", name)
            return b""

    def parse(self, name: str, stream: str = "", consume: Callable[[Node], None] | None = None) -> Node:
        entry = self._entries.get(unquote(name).lower())
        if entry is None:
            return NOTHING
        self._xml_bytes += entry.file_size
        _within(self._xml_bytes, limits.MAX_OFFICE_XML_BYTES, "bytes of XML")
        data = self.read(name)
        self._tags += data.count(b"<")
        _within(self._tags, limits.MAX_OFFICE_TAGS, "XML tags")
        try:
            return parse(data, lambda what: self.fault(what, name), stream, consume)
        except IllFormed as error:
            self.fault(f"ill-formed XML: {str(error).partition(': line')[0]}", name)
            return NOTHING


class Part:
    """A part that is not there has no name, no XML and no relationships, and is false."""

    def __init__(self, package: Package, name: str) -> None:
        self.package, self.name = package, name
        self.opened = False
        self.followed: set[str] = set()  # The ids of the relationships that some record accounts for.

    def __bool__(self) -> bool:
        return bool(self.name)

    @cached_property
    def root(self) -> Node:
        return self.parse()

    def parse(self, stream: str = "", consume: Callable[[Node], None] | None = None) -> Node:
        root = self.package.parse(self.name, stream, consume)
        for node in root.walk():
            for attribute, value in node.attributes.items():
                if attribute.startswith("r:") and value and value not in self.relationships:
                    self.fault(f"<{node.name}> refers to a relationship that is not there")
        return root

    @cached_property
    def relationships(self) -> dict[str, Relationship]:
        if not self.name and self is not self.package.top:
            return {}
        folder, base = posixpath.split(self.name)
        found: dict[str, Relationship] = {}
        for node in self.package.parse(posixpath.join(folder, "_rels", f"{base}.rels")).children:
            kind = node["Type"].rpartition("/")[2].lower().replace("-", "")
            target = node["Target"]
            external = node["TargetMode"] == "External" or target.startswith("#")
            if not external:
                target = posixpath.normpath(unquote(posixpath.join("/", folder, target))).lstrip("/")
            if node["Id"] in found:
                self.fault("two relationships have the same id")
            found[node["Id"]] = Relationship(kind, target, external)
        return found

    def target(self, relationship_id: str) -> "Part":
        """The part behind an id."""
        self.followed.add(relationship_id)
        relationship = self.relationships.get(relationship_id)
        if relationship is None or relationship.external:
            return Part(self.package, "")
        part = self.package.part(relationship.target)
        if part is None:
            self.fault(f"a part is missing ({relationship.kind})")
            return Part(self.package, "")
        return part

    def open(self, relationship_id: str) -> "Part":
        """The `target`, for a reader that makes records of it. Whatever else it leads to becomes a `part` record."""
        part = self.target(relationship_id)
        part.opened = True
        return part

    def each(self, *kinds: str) -> Iterator["Part"]:
        """Open the parts of these kinds."""
        return (self.open(key) for key, relationship in self.relationships.items() if relationship.kind in kinds)

    def related(self, kind: str) -> "Part":
        return next(self.each(kind), Part(self.package, ""))

    def fault(self, what: str, place: str = "") -> None:
        self.package.fault(what, place or self.name)

    def check_order(self, node: Node, order: str, place: str = "") -> None:
        """`order` lists the local names of the children as the schema does. Others may stand anywhere."""
        names = order.split()
        ranks = [names.index(child.name) for child in node.children if child.name in names]
        if ranks != sorted(ranks):
            self.fault(f"the children of <{node.name}> are out of order", place)

    def add(
        self, kind: str, key: str, fields: Mapping[str, str], node: Node = NOTHING, place: str = "", **more: Any
    ) -> Record:
        """Add a record that `node` stands for. `more` is its `label`, and the rest of its `Source`."""
        label = more.pop("label", "")
        source = Source(self.name, node.offset, **more)
        return self.package.document.add(kind, key, fields, data=source, place=place, label=label)


def _open_zip(data: bytes) -> ZipFile:
    if data.startswith(_OLD_OR_ENCRYPTED):
        raise ParseError("it has a password or is in the old binary format; save it again with neither")
    # Counted first, since listing a zip takes memory for each entry.
    _within(sum(1 for _ in re.finditer(b"PK\x01\x02", data)), limits.MAX_OFFICE_PARTS, "parts")
    try:
        archive = ZipFile(BytesIO(data))
    except _ZIP_ERRORS:
        raise ParseError("it is not a zip archive, or is cut off") from None
    _within(sum(entry.file_size for entry in archive.infolist()), limits.MAX_OFFICE_BYTES, "bytes unpacked")
    if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in archive.infolist()):
        raise ParseError("it is compressed in a way that Office cannot read")
    return archive


def _within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise ParseError(f"it is over the limit of {limit:,} {what}")
