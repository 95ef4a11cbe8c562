"""MARC 21 catalogue records as MARCXML."""

import re
from collections import Counter
from typing import NamedTuple
from unicodedata import normalize

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    by_key,
    distinct,
    divide,
    mean,
    ratio,
    squeeze,
    weighted,
)
from domains.readers.renames import renames
from domains.readers.xml import HEADER, Node, Vocabulary, add_header, read_xml

_MARC = Vocabulary()
_FIELDS = ("leader", "controlfield", "datafield")
_POSITIONAL = {"leader", "006", "007", "008"}
_LEADER_LENGTH = 24
_ACCENTED = re.compile(r".[\u0300-\u036f]{1,8}")
_LAYOUT = re.compile(r"\A[ \t]*+\n\s*+")


class Field(NamedTuple):
    indicators: tuple[str, str] = (" ", " ")
    subfields: tuple[tuple[str, str], ...] = ()


class Entry(NamedTuple):
    leader: str
    controls: dict[str, list[str]]
    fields: dict[str, list[Field]]


def parse(files: Files, document: Document) -> None:
    seen: Counter[str] = Counter()
    for top in read_xml(files, document, "record", "collection"):
        add_header(document, top, _MARC, ("record",))
        _add_records(document, top, seen)
    _sort_fields(document)


def _add_records(document: Document, parent: Node, seen: Counter[str]) -> None:
    for record in parent.find("record"):
        if any(record.find("record")):  # A harvest wraps each MARC record in a record of its own.
            document.add(HEADER, "wrapper", _MARC.fields(record, ("record",)), record.line)
            _add_records(document, record, seen)
            continue
        nodes = list(record.find(*_FIELDS))
        names = (node.text for tag in ("001", "245") for node in nodes if node["tag"] == tag)
        name = distinct(_composed(next(names, ""))[:80] or "no number", seen)
        entry = Entry(_positional(record.first("leader")), {}, {})
        document.add("record", name, _MARC.fields(record, _FIELDS), record.line, data=entry)
        for node in nodes:
            _add_field(document, node, name, entry)


def _add_field(document: Document, node: Node, name: str, entry: Entry) -> None:
    fields = _MARC.fields(node, ("subfield",) if node.name == "datafield" else ()) | node.misplaced("record")
    tag = fields.pop("@tag", node.name)
    if node.name == "datafield":
        subfields = list(node.find("subfield"))
        indicators = (node["ind1"].strip() or " ", node["ind2"].strip() or " ")
        fields |= {"@ind1": "", "@ind2": ""}
        field = Field(indicators, tuple((subfield["code"], _composed(subfield.raw.strip())) for subfield in subfields))
        entry.fields.setdefault(tag, []).append(field)
        fields["indicators"] = "".join(indicators).replace("#", "'#'").replace(" ", "#")
        fields["subfields"] = _composed(" ".join(map(_subfield, subfields)))
    else:
        fields |= {"(text)": "", "value": _positional(node) if tag in _POSITIONAL else node.raw.strip()}
        if node.name == "controlfield":
            entry.controls.setdefault(tag, []).append(node.raw.strip())
            entry.fields.setdefault(tag, []).append(Field())
        elif len(node.raw) != _LEADER_LENGTH:
            document.problem(f"a leader is not {_LEADER_LENGTH} characters long", node.line)
    document.add("field", f"{tag} of {name}", fields, node.line, data=(tag, name))


def _composed(text: str) -> str:
    """Catalogues often write an accent as a character of its own, and editors join it to its letter."""
    return text if text.isascii() else _ACCENTED.sub(lambda letter: normalize("NFC", letter[0]), text)


def _positional(node: Node) -> str:
    """Blanks count here, except those that only pad or indent the value."""
    return _LAYOUT.sub("", node.raw).rstrip()


def _with_blanks(text: str) -> str:
    """Blanks are data, as in an LCCN, unless they lay out the XML over lines. Quotes show those at the ends."""
    if "\n" in text:
        return squeeze(text)
    return text if text == text.strip() else f'"{text}"'


def _subfield(node: Node) -> str:
    fields = _MARC.fields(node) | node.misplaced("datafield")
    code, text = fields.pop("@code", ""), fields.pop("(text)", "")
    if not node.children:
        text = _with_blanks(node.raw)
    text = text.replace("$", "{dollar}")
    return " ".join([f"${code}", text, *(f"({name} {value})" for name, value in sorted(fields.items()))])


def _sort_fields(document: Document) -> None:
    """The order of a record's fields means something; the order of records does not."""
    document["field"].sort(key=lambda field: field.data[1])


def _members(document: Document) -> list[tuple[str, object]]:
    return [(field.data[1], (field.data[0], field.identity[1])) for field in document["field"]]


def reconcile(seed: Document, candidate: Document) -> None:
    if not (old_names := renames(seed.view(_members), _members(candidate))):
        return
    for record in candidate["record"]:
        record.key = old_names.get(record.key, record.key)
    for field in candidate["field"]:
        tag, name = field.data[0], old_names.get(field.data[1], field.data[1])
        field.key, field.data = f"{tag} of {name}", (tag, name)
    _sort_fields(candidate)


def _leader_accuracy(a: Entry, b: Entry) -> float:
    ours, theirs = (entry.leader.ljust(_LEADER_LENGTH)[:_LEADER_LENGTH] for entry in (a, b))
    return mean(map(str.__eq__, ours, theirs))


def _control_accuracy(a: Entry, b: Entry) -> float:
    def credit(tag: str) -> float:
        ours, theirs = (entry.controls.get(tag, [""])[-1] for entry in (a, b))
        return 1.0 if ours == theirs else 0.5 * ratio(ours, theirs)

    return mean(credit(tag) if tag in a.fields and tag in b.fields else 0.0 for tag in a.fields | b.fields)


def _field_similarity(a: Field, b: Field) -> float:
    indicators = sum(map(str.__eq__, a.indicators, b.indicators)) / 2
    unrelated = a.subfields and set(a.subfields).isdisjoint(b.subfields)  # The usual case, and far quicker to see.
    return (indicators + (0 if unrelated else 2 * ratio(a.subfields, b.subfields))) / 3


def _data_accuracy(a: Entry, b: Entry) -> float:
    won = 0.0
    for tag, fields in a.fields.items():
        unused = list(b.fields.get(tag, []))
        for field in fields:
            if field in unused:
                unused.remove(field)
                won += 1
                continue
            similarities = [_field_similarity(field, other) for other in unused]
            if best := max(similarities, default=0):
                del unused[similarities.index(best)]
                won += best
    return divide(won, sum(max(len(a.fields.get(tag, [])), len(b.fields.get(tag, []))) for tag in a.fields | b.fields))


def _control_number(record: Record) -> str:
    return str(record.data.controls.get("001", [""])[0]) or record.key


def formula(seed: Document, candidate: Document) -> Components:
    records = by_key(seed["record"], candidate["record"], _control_number)
    accuracy = weighted(
        leader_accuracy=(0.05, records.mean(lambda a, b: _leader_accuracy(a.data, b.data))),
        control_field_accuracy=(0.05, records.mean(lambda a, b: _control_accuracy(a.data, b.data))),
        data_field_accuracy=(0.90, records.mean(lambda a, b: _data_accuracy(a.data, b.data))),
    )
    return accuracy | {"score": records.jaccard * accuracy["score"], "record_coverage": records.jaccard}


DOMAIN = Domain(
    title="MARCXML catalogue",
    about="MARC 21 records: a leader, control fields, and data fields with two indicators and coded subfields.",
    reads=("*.xml", "*.marcxml"),
    typical=("*.marcxml",),
    lists={
        "record": "that it is there, by its control number",
        "field": "its record, tag, indicators and subfields; blanks count in these, the leader and 006 to 008",
        HEADER: "what stands around the records, or a namespace in use",
    },
    ordered=("field",),
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("record",),
    scored_by="Control numbers kept x (0.05 leader + 0.05 control fields + 0.90 indicators and subfields).",
    departures=(
        "A record without a control number pairs by its title; the published evaluator leaves it out.",
        "A letter with a combining accent equals the same letter as one character.",
        "An XML slip or a leader of the wrong length costs what it spoiled, not the whole file.",
    ),
)
