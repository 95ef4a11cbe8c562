"""An Office file as parts that a repair can change. It is opened only after the format's reader has accepted it."""

import posixpath
from io import BytesIO
from itertools import count
from urllib.parse import quote, unquote
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo
from zlib import error as ZlibError

from lxml import etree

from docrelay.scoring.records import Record

Element = etree._Element

_TYPES = "[Content_Types].xml"
_NO_RELATIONSHIPS = b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'
_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)
# What these lead to belongs to the whole file, so a second copy of it would be a fault.
_NEVER_COPIED = {"slide", "slidelayout", "slidemaster", "notesmaster", "worksheet"}


class Unsafe(Exception):
    """There is no sure way to make this repair."""


# The others come from a file that lacks an element, or has junk for a number. It is then left as it is.
REFUSALS = (Unsafe, ValueError, LookupError, StopIteration, expat.ExpatError)


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def beside(element: Element, name: str, attributes: dict[str, str] | None = None) -> Element:
    """A new element in the namespace of `element`, which differs between strict files and others."""
    return element.makeelement(etree.QName(etree.QName(element).namespace, name), attributes)


def copy_of(element: Element) -> Element:
    """With every prefix in scope, since `mc:Choice` names them in an attribute."""
    return etree.fromstring(etree.tostring(element, with_tail=False), _PARSER)


def remove(element: Element) -> None:
    parent = element.getparent()
    if parent is not None:
        parent.remove(element)


def insert_in_order(parent: Element, child: Element, order: str) -> None:
    """`order` lists the local names of the children as the schema does."""
    names = order.split()
    later = names[names.index(local_name(child)) + 1 :]
    parent.insert(next((at for at, other in enumerate(parent) if local_name(other) in later), len(parent)), child)


def child_of(parent: Element, name: str, order: str) -> Element:
    """It is made if it is not there."""
    child = parent.find(f"{{*}}{name}")
    if child is None:
        child = beside(parent, name)
        insert_in_order(parent, child, order)
    return child


def kind_of(relationship: Element) -> str:
    return relationship.get("Type", "").rpartition("/")[2].lower()


def references(element: Element) -> list[tuple[Element, str]]:
    """Each attribute, at any depth, that holds the id of a relationship."""
    return [
        (inner, name)
        for inner in element.iter(etree.Element)
        for name, value in inner.items()
        if value and ("/relationships}" in name or name.endswith("}relid"))
    ]


class Package:
    """Elements can be changed in place. `saved` keeps the bytes of each part that was not."""

    def __init__(self, data: bytes) -> None:
        self._data, self._zip = data, ZipFile(BytesIO(data))
        self._names = {unquote(name).lower(): name for name in self._zip.namelist()}
        self._written: dict[str, bytes] = {}
        self._roots: dict[str, tuple[Element, bytes]] = {}
        self._as_read: dict[str, list[Element]] = {}
        self._by_offset: dict[str, dict[int, Element]] = {}
        self.latest_at: dict[Element, Element] = {}  # What was last put in the place of an element, or after it.
        self._by_id: dict[str, dict[str | None, Element]] = {}
        self._items: dict[str, list[Element]] = {}
        self.copies: dict[str, str] = {}  # What the parts and styles that came from the earlier file are called here.

    def name_of(self, name: str) -> str:
        """As the zip spells it, or empty if there is no such part."""
        return self._names.get(unquote(name).lower(), "")

    def read(self, name: str) -> bytes:
        try:
            return self._written[name] if name in self._written else self._zip.read(name)
        except (KeyError, BadZipFile, ZlibError, EOFError, RuntimeError) as error:
            raise Unsafe(f"{name} cannot be unpacked") from error

    def write(self, name: str, content: bytes) -> None:
        self._names[unquote(name).lower()] = name
        self._written[name] = content
        self._roots.pop(name, None)
        self._by_offset.pop(name, None)
        self._by_id.pop(name, None)

    def root(self, name: str) -> Element:
        if name not in self._roots:
            try:
                root = etree.fromstring(self.read(name), _PARSER)
            except etree.XMLSyntaxError as error:
                raise Unsafe(f"{name} is ill-formed") from error
            self._roots[name] = root, etree.tostring(root)
            self._as_read[name] = list(root.iter(etree.Element))
        return self._roots[name][0]

    def items(self, name: str) -> list[Element]:
        """The children of a part's root, for looking up by index."""
        if name not in self._items:
            self._items[name] = list(self.root(name).iterchildren(etree.Element))
        return self._items[name]

    def element(self, record: Record) -> Element:
        """The element that a record was read from."""
        name = record.data.part
        if name not in self._by_offset:
            self.root(name)
            elements = self._as_read[name]
            offsets: list[int] = []
            parser = expat.ParserCreate()
            parser.StartElementHandler = lambda *_: offsets.append(parser.CurrentByteIndex)
            parser.Parse(self.read(name), True)
            if len(offsets) != len(elements):
                raise Unsafe(f"{name} is read in two ways")
            self._by_offset[name] = dict(zip(offsets, elements, strict=True))
        if record.data.offset not in self._by_offset[name]:
            raise Unsafe("the record has no element")
        return self._by_offset[name][record.data.offset]

    @property
    def main(self) -> str:
        return self.related("", "officedocument")

    def relationships(self, owner: str) -> list[Element]:
        name = self.name_of(_relationships_name(owner))
        return list(self.root(name).iterchildren(etree.Element)) if name else []

    def relationship(self, owner: str, key: str | None) -> Element | None:
        found = self._ids(owner).get(key)
        return found if found is not None and found.getparent() is not None else None

    def _ids(self, owner: str) -> dict[str | None, Element]:
        """A sheet can have thousands of links. One that was removed stays here, and keeps its id from being reused."""
        name = self.name_of(_relationships_name(owner))
        if name not in self._by_id:
            self._by_id[name] = {found.get("Id"): found for found in self.relationships(owner)}
        return self._by_id[name]

    def path(self, owner: str, relationship: Element) -> str:
        """The name that a relationship leads to, whether or not the part is there. It is empty for a URL."""
        target = relationship.get("Target", "")
        if relationship.get("TargetMode") == "External" or target.startswith("#"):
            return ""
        path = posixpath.normpath(posixpath.join("/", posixpath.dirname(owner), target)).lstrip("/")
        return self.name_of(path) or path

    def related(self, owner: str, kind: str) -> str:
        paths = (self.path(owner, found) for found in self.relationships(owner) if kind_of(found) == kind)
        return self.name_of(next(paths, ""))

    def relate(self, owner: str, attributes: dict[str, str]) -> str:
        """Add a relationship, under the id that it asks for if that is free."""
        name = self.name_of(_relationships_name(owner))
        if not name:
            name = _relationships_name(owner)
            self.write(name, _NO_RELATIONSHIPS)
        root = self.root(name)
        taken = self._ids(owner)
        key = attributes["Id"]
        if key in taken:
            key = next(f"rId{number}" for number in count(len(taken) + 1) if f"rId{number}" not in taken)
        taken[key] = beside(root, "Relationship", attributes | {"Id": key})
        root.append(taken[key])
        return key

    def content_type(self, name: str) -> str:
        types = self.root(self.name_of(_TYPES))
        entries = [entry for entry in types if self.name_of(entry.get("PartName", "").lstrip("/")) == name]
        entries += [entry for entry in types if name.lower().endswith("." + entry.get("Extension", "/").lower())]
        return entries[0].get("ContentType", "") if entries else ""

    def set_content_type(self, name: str, content_type: str) -> None:
        if self.content_type(name) != content_type:
            types = self.root(self.name_of(_TYPES))
            types[:] = [entry for entry in types if self.name_of(entry.get("PartName", "").lstrip("/")) != name]
            types.append(beside(types, "Override", {"PartName": f"/{name}", "ContentType": content_type}))

    def free_name(self, name: str) -> str:
        stem, extension = posixpath.splitext(name)
        others = (f"{stem.rstrip('0123456789')}{number}{extension}" for number in count(1))
        return next(other for other in others if not self.name_of(other)) if self.name_of(name) else name

    def copy_part(self, source: "Package", name: str, new_name: str = "") -> str:
        """Bring a part over with its content type and all that it leads to. Gives its name here."""
        if name in self.copies and not new_name:
            return self.copies[name]
        content = source.read(name)
        is_here = self.name_of(name) == name and self.read(name) == content
        if is_here and not new_name and not source.relationships(name):
            return name
        new_name = self.copies[name] = new_name or self.free_name(name)
        self.write(new_name, content)
        self.set_content_type(new_name, source.content_type(name))
        if source.relationships(name) or self.relationships(new_name):
            self.write(_relationships_name(new_name), _NO_RELATIONSHIPS)
        for relationship in source.relationships(name):
            self.copy_relationship(source, name, relationship, new_name)
        return new_name

    def copy_relationship(self, source: "Package", old_owner: str, relationship: Element, owner: str) -> str:
        """Gives its id here. One that was left behind is used again."""
        path = source.path(old_owner, relationship)
        attributes = dict(relationship.items())
        left = self.relationship(owner, relationship.get("Id"))
        is_left = left is not None and dict(left.items()) == attributes
        if is_left and (not path or (self.name_of(path) and self.read(self.name_of(path)) == source.read(path))):
            return attributes["Id"]
        if path:
            is_shared = kind_of(relationship) in _NEVER_COPIED and path not in self.copies
            name = self._same_part(source, path) if is_shared else self.copy_part(source, path)
            attributes["Target"] = quote(posixpath.relpath(f"/{name}", posixpath.dirname(f"/{owner}")), safe="/%")
        return self.relate(owner, attributes)

    def copy_related(self, source: "Package", old_owner: str, kind: str, owner: str) -> None:
        """Bring over the part of this kind, unless `owner` has one."""
        if self.related(owner, kind):
            return
        for relationship in self.relationships(owner):
            if kind_of(relationship) == kind:
                remove(relationship)
        for relationship in source.relationships(old_owner):
            if kind_of(relationship) == kind:
                self.copy_relationship(source, old_owner, relationship, owner)

    def _same_part(self, source: "Package", name: str) -> str:
        if not self.name_of(name) or not _is_same_xml(self.root(self.name_of(name)), source.root(name)):
            raise Unsafe(f"{name} is no longer the same")
        return self.name_of(name)

    def adopt(self, source: "Package", old_owner: str, element: Element, owner: str) -> Element:
        """A copy of an element of the earlier file, which can be put in the part `owner`."""
        copy = copy_of(element)
        for inner, attribute in references(copy):
            relationship = source.relationship(old_owner, inner.get(attribute))
            if relationship is None:
                raise Unsafe("the earlier file lacks a relationship")
            inner.set(attribute, self.copy_relationship(source, old_owner, relationship, owner))
        return copy

    def _reachable(self) -> set[str]:
        found: set[str] = set()
        waiting = [""]
        for owner in waiting:
            paths = {self.name_of(self.path(owner, relationship)) for relationship in self.relationships(owner)}
            waiting += paths - found - {""}
            found |= paths
        return found

    def _drop_orphans(self) -> None:
        """The parts that a repair has cut loose."""
        orphans = Package(self._data)._reachable() - self._reachable()
        types = self.root(self.name_of(_TYPES))
        types[:] = [
            entry for entry in types if self.name_of(entry.get("PartName", "").lstrip("/")) not in orphans - {""}
        ]
        gone = {*orphans, *map(_relationships_name, orphans - {""})}
        self._names = {key: name for key, name in self._names.items() if name not in gone}

    def saved(self) -> bytes:
        self._drop_orphans()
        entries = {entry.filename: entry for entry in self._zip.infolist()}
        stream = BytesIO()
        with ZipFile(stream, "w") as archive:
            for name in self._names.values():
                content = self.read(name)
                if name in self._roots and etree.tostring(self._roots[name][0]) != self._roots[name][1]:
                    content = etree.tostring(self.root(name).getroottree(), encoding="UTF-8", standalone=True)
                entry = ZipInfo(name, entries[name].date_time) if name in entries else ZipInfo(name)
                archive.writestr(entry, content, ZIP_DEFLATED)
        return stream.getvalue()


def _relationships_name(owner: str) -> str:
    folder, base = posixpath.split(owner)
    return posixpath.join(folder, "_rels", f"{base}.rels")


def _is_same_xml(first: Element, second: Element) -> bool:
    """A library that saves a file again changes only the layout of the parts that it leaves alone."""
    ours, theirs = (
        [(inner.tag, dict(inner.items()), (inner.text or "").strip()) for inner in root.iter(etree.Element)]
        for root in (first, second)
    )
    return ours == theirs
