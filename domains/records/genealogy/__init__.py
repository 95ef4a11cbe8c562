"""GEDCOM family trees."""

import re
from collections import Counter
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    by_assignment,
    by_key,
    jaccard,
    mean,
    on_text,
    ratio,
    squeeze,
)
from domains.records.genealogy.gedcom import Node, read_records

# In the order they are named: a family is named after its people.
_KINDS = ("record", "person", "family")
_KIND_OF = {"INDI": "person", "FAM": "family"}
_POINTER = re.compile(r"@[^@#\s][^@\s]*@")
_WORDS = {"BIRT": "birth", "DEAT": "death", "MARR": "marriage", "PLAC": "place", "OCCU": "occupation"}
_WORDS |= {"HUSB": "husband", "CHIL": "children", "FAMC": "child in", "FAMS": "spouse in", "SOUR": "source"}


@dataclass
class Entry:
    node: Node
    title: str = ""
    sketch: str = ""  # Its content, with the links to the kinds that are named before it.


class Person(NamedTuple):
    key: str
    facts: tuple[str, ...]  # Sex, and the date and place of birth and of death.


class Family(NamedTuple):
    key: tuple[str, ...]
    children: frozenset[str]
    marriage: tuple[str, ...]


def parse(files: Files, document: Document) -> None:
    seen: set[str] = set()
    for _, text in document.each_file(files):
        for node in read_records(text, document):
            if node.xref in seen and node.xref:
                document.problem(f"{node.xref} is defined twice", node.line)
            seen.add(node.xref)
            document.add(_KIND_OF.get(node.tag, "record"), "", line=node.line, data=Entry(node))
    _link(document)


def reconcile(seed: Document, candidate: Document) -> None:
    if any(_identities(seed[kind]) != _identities(candidate[kind]) for kind in _KINDS):
        _link(candidate, seed)


def _identities(records: list[Record]) -> set[object]:
    return {record.identity for record in records}


def _link(document: Document, seed: Document | None = None) -> None:
    """Ids are arbitrary, so name each record by its content, or after its partner in the seed, and link by name."""
    names: dict[str, str] = {}
    for kind in _KINDS:
        for entry in document.data(kind):
            entry.title = _title(entry.node, names)
            entry.sketch = _text(entry.node, names, dangling=False)
        records = _in_order(document[kind])
        partners = _partners(_in_order(seed[kind]), records) if seed else {}
        taken = set(partners.values())
        counts: Counter[str] = Counter()
        for record in records:
            record.key = partners.get(record) or _free_name(record.data.title, counts, taken)
        for record in reversed(document[kind]):
            names[record.data.node.xref] = record.key
        names.pop("", None)
    for kind in _KINDS:
        for record in document[kind]:
            node = record.data.node
            record.fields = _fields(node, "", names) | ({"record type": node.tag} if kind == "record" else {})


def _in_order(records: list[Record]) -> list[Record]:
    return sorted(records, key=lambda record: (record.data.sketch, record.data.node.xref))


def _free_name(title: str, counts: Counter[str], taken: set[str]) -> str:
    while True:
        counts[title] += 1
        name = title if counts[title] == 1 else f"{title} ({counts[title]})"
        if name not in taken:
            taken.add(name)
            return name


def _partners(ours: list[Record], theirs: list[Record]) -> dict[Record, str]:
    titles, sketches = on_text(attrgetter("data.title")), on_text(attrgetter("data.sketch"))
    pairs = by_assignment(
        ours, theirs, lambda a, b: (titles(a, b) + sketches(a, b)) / 2, identity=attrgetter("data.sketch"), floor=0.6
    )
    return {candidate: seed.key for seed, candidate in pairs}


def _title(node: Node, names: dict[str, str]) -> str:
    if node.tag == "INDI":
        return f"{_name(node) or 'unnamed'} {_year(_event(node, 'BIRT')[0])}".strip()
    if node.tag == "FAM":
        return " & ".join(names.get(xref, "?") for xref in node.values("HUSB") + node.values("WIFE")) or "no parents"
    return " ".join([node.tag, *node.values("TITL")[:1], *node.values("NAME")[:1], node.value])[:60].strip()


def _value(node: Node, names: dict[str, str], dangling: bool = True) -> str:
    value = node.value
    if _POINTER.fullmatch(value):
        return names.get(value, value if dangling else "")
    if node.tag == "SEX":
        return value.upper()
    if node.tag == "DATE":
        return re.sub(r"\b0(?=\d [A-Z])", "", value.upper())
    if node.tag == "PLAC":
        return ", ".join(map(str.strip, value.split(",")))
    if node.tag == "NAME" and len(parts := value.split("/")) == 3:
        return "{} /{}/ {}".format(*map(str.strip, parts)).strip()
    return value


def _text(node: Node, names: dict[str, str], dangling: bool = True) -> str:
    """The order of different tags is free; among equal ones the first is the preferred, or the eldest."""
    children = sorted(node.children, key=attrgetter("tag"))
    inner = "; ".join(f"{child.tag} {_text(child, names, dangling)}" for child in children)
    value = _value(node, names, dangling)
    return f"{value} ({inner})".lstrip() if inner else value or "(empty)"


def _fields(node: Node, path: str, names: dict[str, str]) -> dict[str, str]:
    value = _value(node, names)
    fields = {path or "value": value or "(empty)"} if value or not node.children else {}
    groups: dict[str, list[Node]] = {}
    for child in node.children:
        groups.setdefault(f"{path} {_WORDS.get(child.tag, child.tag.lower())}".strip(), []).append(child)
    for name, group in groups.items():
        if len(group) == 1:
            fields |= _fields(group[0], name, names)
        else:
            fields[name] = " | ".join(_text(child, names) for child in group)
    return fields


def _name(person: Node) -> str:
    node = next((child for child in person.children if child.tag == "NAME"), Node("NAME", "", 0, []))
    parts = node.value.split("/") if node.value else [node.last("GIVN"), node.last("SURN")]
    given, surname = map(squeeze, [*parts, ""][:2])
    return given if f" {surname} ".lower() in f" {given} ".lower() else f"{given} {surname}".strip()


def _event(node: Node, tag: str) -> tuple[str, ...]:
    parts = [part for event in node.children if event.tag == tag for part in event.children]
    last = {part.tag: part for part in parts}
    return tuple(_value(last[name], {}).lower() if name in last else "" for name in ("DATE", "PLAC"))


def _year(date: str) -> str:
    found = re.search(r"\b\d{4}\b", date)
    return found[0] if found else ""


def _people(document: Document) -> dict[str, Person]:
    """By id. Records with one id are one person, whose first value of each fact stays."""
    merged: dict[str, list[str]] = {}
    for place, entry in enumerate(document.data("person")):
        node = entry.node
        facts = [_name(node).lower(), node.last("SEX").lower(), *_event(node, "BIRT"), *_event(node, "DEAT")]
        xref = node.xref or f"number {place}"
        merged[xref] = [first or fact for first, fact in zip(merged.get(xref, facts), facts, strict=True)]
    return {xref: Person(f"{name}|{_year(facts[1])}", tuple(facts)) for xref, (name, *facts) in merged.items()}


def _families(document: Document) -> list[Family]:
    keys = {xref: person.key for xref, person in document.view(_people).items()}
    return [
        Family(
            (keys.get(node.last("HUSB"), ""), keys.get(node.last("WIFE"), "")),
            frozenset(keys.get(xref, xref) for xref in node.values("CHIL")),
            _event(node, "MARR"),
        )
        for node in map(attrgetter("node"), document.data("family"))
    ]


def _match(ours: tuple[str, ...], theirs: tuple[str, ...]) -> float:
    return mean(1.0 if a == b else 0.5 * ratio(a, b) for a, b in zip(ours, theirs, strict=True) if a or b)


def formula(seed: Document, candidate: Document) -> Components:
    people = by_key(seed.view(_people).values(), candidate.view(_people).values(), lambda person: person.key)
    families = by_key(seed.view(_families), _families(candidate), lambda family: family.key)
    accuracy = people.mean(lambda a, b: _match(a.facts, b.facts))
    relationships = 0.6 * families.jaccard + 0.4 * families.mean(lambda a, b: jaccard(a.children, b.children))
    events = families.mean(lambda a, b: _match(a.marriage, b.marriage))
    return {
        "score": 0.45 * people.jaccard**2 * accuracy + 0.35 * relationships + 0.20 * events,
        "individual_coverage": people.jaccard,
        "individual_accuracy": accuracy,
        "relationship_score": relationships,
        "event_score": events,
    }


DOMAIN = Domain(
    title="GEDCOM family trees",
    about="People, families and sources as lines that nest by level and point to one another by id.",
    reads=("*.ged",),
    typical=("*.ged",),
    lists={
        "person": "every name, event, note and link; a link counts by whom it leads to, not by its id",
        "family": "its spouses, its children in order, and every event and note",
        "record": "the header, or a source, repository, note or submitter, likewise",
    },
    strict_spaces=True,
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("person", "family"),
    scored_by="0.45 people kept² x sex, birth and death + 0.35 couples and their children + 0.20 marriages.",
    departures=(
        "Indented lines are read, and a skipped level does not void the file.",
        "`01 JAN` equals `1 JAN`.",
    ),
)
