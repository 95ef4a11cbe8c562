"""ADIF logs of amateur radio contacts."""

import re
from collections.abc import Iterator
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
    plain_number,
    ratio,
    squeeze,
)

_TAG = re.compile(r"<(?:(EO[HR])|([^\s,:<>{}][^\n,:<>{}]{0,80}):([0-9]{1,9})(?::([A-Z]))?)>", re.IGNORECASE)
_TAG_AHEAD = re.compile(rf"\s{{0,80}}(?:{_TAG.pattern})", re.IGNORECASE)
_HEADER_FIELD = re.compile(r"adif_vers?|created_timestamp|program(?:id|version)|userdef\d+")
_NUMERIC = re.compile(
    r"(?:my_)?(?:freq(?:_rx)?|[rt]x_pwr|cqz|ituz|(?:cq|itu)_zone|dxcc|distance|s[rt]x|age|ant_(?:az|el))"
)
_CASELESS = re.compile(
    r"(?:my_)?(?:call|operator|\w+_callsign|band(?:_rx)?|(?:sub|prop_)?mode|gridsquare|state|cont|iota|\w+_ref"
    r"|\w*qsl_(?:sent|rcvd)(?:_via)?)"
)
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
    for text in files.values():
        fields: dict[str, str] = {}
        start = 0
        for name, value, line in _tags(text, document):
            if name == "eoh":
                _add_header(document, fields, start)
            elif name == "eor":
                _add_contact(document, fields, start, closed=True)
            else:
                if name in fields and _starts_next(fields, name):
                    _add_contact(document, fields, start, closed=False)
                elif name in fields:
                    document.problem(f"{name} stands twice, first as {fields[name]}", line)
                start = start if fields else line
                fields[name] = value
        _add_contact(document, fields, start, closed=False)


def _starts_next(fields: dict[str, str], name: str) -> bool:
    """Whether a repeated field shows a missing <EOR>: it opened this contact, or it is the call or the date."""
    return name != next(reversed(fields)) and name in (*_NAMING[:2], next(iter(fields)))


def _tags(text: str, document: Document) -> Iterator[tuple[str, str, int]]:
    """Each tag's name, value and line. The text between fields is a comment."""
    tag = _TAG.search(text)
    place, line = 0, 1
    while tag:
        document.comment(text[place : tag.start()], line)
        line += text.count("\n", place, tag.start())
        name, place = (tag[1] or tag[2]).strip().lower(), tag.end()
        if tag[3]:
            place = _value_end(text, tag, document, line)
        value = _spell(name, text[tag.end() : place])
        if tag[4] and name.startswith("userdef"):  # Only here does a type say something new.
            value += f" (type {tag[4].upper()})"
        yield name, value, line
        line += text.count("\n", tag.start(), place)
        tag = _TAG.search(text, place)
    (document.comment if place else document.unread)(text[place:], line)


def _value_end(text: str, tag: re.Match[str], document: Document, line: int) -> int:
    """Where the declared length says, if that fits; else at the next tag."""
    length, following = int(tag[3]), _TAG.search(text, tag.end())
    end, stop = tag.end() + length, following.start() if following else len(text)
    if end > stop and _TAG_AHEAD.match(text, end):  # The value holds what looks like a tag.
        return end
    value = text[tag.end() : stop].rstrip()
    # Programs count characters or UTF-8 bytes, and a line break in a value is two of either.
    if length in (size + breaks for size in (len(value), len(value.encode())) for breaks in (0, value.count("\n"))):
        return stop
    if end <= stop and text[end - 1] != "\n" and re.match(r"[ \t]*(?:\n|//|$)", text[end:stop]):
        return end
    document.problem(f"{tag[2].lower()} has the wrong length", line)
    return stop


def _spell(name: str, value: str) -> str:
    value = squeeze(value)
    if name in ("time_on", "time_off") and len(value) == 6:
        return value.removesuffix("00")
    if _NUMERIC.fullmatch(name):
        return plain_number(value)
    return value.upper() if _CASELESS.fullmatch(name) else value


def _add_header(document: Document, fields: dict[str, str], line: int) -> None:
    if fields:
        document.add("header", "log", fields, line, label="of the log")
    fields.clear()


def _add_contact(document: Document, fields: dict[str, str], line: int, *, closed: bool) -> None:
    if header := {name: fields.pop(name) for name in list(fields) if _HEADER_FIELD.fullmatch(name)}:
        document.problem("the header has no <EOH>", line)
        _add_header(document, header, line)
    if fields:
        naming = tuple(fields.get(name, "") for name in _NAMING)
        document.add("contact", " ".join(filter(None, naming[:3])), fields, line, data=naming)
        if not closed:
            document.problem("a contact has no <EOR>", line)
    fields.clear()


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
    parse=parse,
    formula=formula,
    scored_by="Contacts found² x (0.50 + 0.35 weighted fields + 0.15 order).",
    departures=(
        "`040600` equals `0406`, and a value may hold a `<`.",
        "A missing <EOH> or <EOR> loses no contact.",
    ),
)
