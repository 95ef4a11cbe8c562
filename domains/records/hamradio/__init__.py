"""ADIF logs of amateur radio contacts."""

import re
from collections import Counter
from math import nextafter
from operator import eq

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    banded,
    by_assignment,
    divide,
    each_pair,
    number,
    ratio,
)
from domains.records.hamradio.adif import Tag, read_tags

_HEADER_FIELD = re.compile(r"adif_vers?|created_timestamp|program(?:id|version)|userdef\d+")
_NAMING = ("call", "qso_date", "time_on", "band")
_EXACT = {"band", "rst_sent", "rst_rcvd", "gridsquare", "my_gridsquare"}
_WEIGHTS = {
    name: weight
    for weight, names in {
        3: "call qso_date time_on band mode freq",
        2: "rst_sent rst_rcvd",
        1.5: "gridsquare my_gridsquare state cnty cqz ituz dxcc cont name qth",
        1: "qsl_sent qsl_rcvd lotw_qsl_sent eqsl_qsl_sent lotw_qslsdate eqsl_qslsdate tx_pwr comment notes award "
        "time_off qso_date_off",
    }.items()
    for name in names.split()
}


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        tags: list[Tag] = []
        earlier = len(document["contact"])
        for tag in read_tags(text, document):
            if tag.name == "eoh":
                _add_header(document, tags)
                if len(document["contact"]) > earlier:
                    document.problem("the header follows a contact", tag.line)
            elif tag.name == "eor":
                _add_contacts(document, tags, closed=True)
            else:
                tags.append(tag)
                continue
            tags = []
        _add_contacts(document, tags, closed=False)


def _fields(document: Document, tags: list[Tag]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for name, value, line in tags:
        if name in fields:
            document.problem(f"{name} stands twice, first as {fields[name]}", line)
        fields[name] = value
    return fields


def _add_header(document: Document, tags: list[Tag]) -> None:
    if tags:
        document.add("header", "log", _fields(document, tags), tags[0].line, label="of the log")


def _add_contacts(document: Document, tags: list[Tag], *, closed: bool) -> None:
    if header := [tag for tag in tags if _HEADER_FIELD.fullmatch(tag.name)]:
        document.problem("the header has no <EOH>", header[0].line)
        _add_header(document, header)
        tags = [tag for tag in tags if not _HEADER_FIELD.fullmatch(tag.name)]
    contacts = _split(tags) if tags else []
    for contact in contacts:
        fields = _fields(document, contact)
        naming = tuple(fields.get(name, "") for name in _NAMING)
        document.add("contact", " ".join(filter(None, naming[:3])), fields, contact[0].line, data=naming)
        if not closed or contact is not contacts[-1]:
            document.problem("a contact has no <EOR>", contact[0].line)


def _split(tags: list[Tag]) -> list[list[Tag]]:
    """Two naming fields that repeat show a lost <EOR>. A repeated first field, call or date starts a contact."""
    counts = Counter(tag.name for tag in tags)
    if sum(counts[name] > 1 for name in _NAMING) < 2:
        return [tags]
    contacts: list[list[Tag]] = [[]]
    seen: set[str] = set()
    for tag in tags:
        if tag.name in seen and tag.name in ("call", "qso_date", contacts[-1][0].name):
            contacts.append([])
            seen.clear()
        contacts[-1].append(tag)
        seen.add(tag.name)
    return contacts


def _field_similarity(name: str, ours: str, theirs: str) -> float:
    if ours == theirs or not ours or not theirs or name in _EXACT:
        return float(ours == theirs)
    if name == "freq" and (a := number(ours)) is not None and (b := number(theirs)) is not None:
        return banded(a - b, {0.001: 1, 0.01: 0.8})
    return ratio(ours, theirs)


def _similarity(a: Record, b: Record) -> float:
    if (agreed := sum(map(eq, a.data, b.data))) < 3:
        return 0.0
    weights = {name: _WEIGHTS.get(name, float(name.startswith("app_"))) for name in a.fields | b.fields}
    total = sum(weight * _field_similarity(name, a[name].lower(), b[name].lower()) for name, weight in weights.items())
    return divide(total, sum(weights.values())) * (1.0 if agreed == 4 else 0.8)


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed["contact"], candidate["contact"]
    contacts = by_assignment(
        ours, theirs, each_pair(_similarity), identity=lambda contact: contact.identity, floor=nextafter(0.3, 1)
    )
    accuracy = contacts.mean(lambda a, b: 1.0 if a.fields == b.fields else _similarity(a, b))
    places = {b: place for place, (_, b) in enumerate(contacts)}
    found = [places[contact] for contact in theirs if contact in places]
    ordering = ratio(found, sorted(found))
    return {
        "score": contacts.recall**2 * (0.50 + 0.35 * accuracy + 0.15 * ordering),
        "qso_coverage_score": contacts.recall,
        "field_accuracy_score": accuracy,
        "ordering_score": ordering,
    }


DOMAIN = Domain(
    title="ADIF radio logs",
    about="Amateur radio contacts as `<NAME:length>value` fields, each contact closed by `<EOR>`.",
    reads=("*.adi", "*.adif"),
    typical=("*.adi", "*.adif"),
    lists={"contact": "every field; declared lengths are checked", "header": "every field"},
    ordered=("contact",),
    tables=("contact",),
    parse=parse,
    formula=formula,
    weighs=("contact",),
    scored_by="Contacts found² x (0.50 + 0.35 weighted fields + 0.15 order).",
    departures=(
        "`040600` equals `0406`, and a value may hold a `<`.",
        "A missing <EOH> or <EOR> loses no contact.",
    ),
)
