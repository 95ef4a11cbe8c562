"""BIND zone files."""

from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

from docrelay.scoring import Components, Document, Domain, Files, by_key, exact, jaccard, mean, proportion
from domains.code.dns.zonefile import Resource, Statement, canonical, resolve, resource, seconds, statements

_UNNAMED = "example.com."
_SOA_FIELDS = ("server", "mailbox", "serial", "refresh", "retry", "expire", "minimum")


@dataclass
class Zone:
    """What a line inherits from the lines above it."""

    apex: str
    origin: str
    owner: str = "@"
    default_ttl: int | None = None
    last_ttl: int | None = None


class RecordSet(NamedTuple):
    key: tuple[str, str]
    ttls: list[int]
    data: set[str]


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        lines = list(statements(text, document))
        apex = _apex(lines)
        if apex:
            document.add("zone", "", {"origin": apex}, label="name")
        elif len(files) == 1:
            document.extra["unnamed"] = lines
        _add_statements(document, lines, apex or _UNNAMED)


def _add_statements(document: Document, lines: list[Statement], apex: str) -> None:
    zone = Zone(apex, apex)
    for statement in lines:
        if found := _reading(zone, statement):
            _add_record(document, zone, statement, found)
        else:
            _add_other(document, zone, statement)


def reconcile(seed: Document, candidate: Document) -> None:
    """A file that has lost the line which named its zone is still read as that zone, so that this is one fault."""
    if "unnamed" in candidate.extra and len(seed["zone"]) == 1:
        named = Document()
        _add_statements(named, candidate.extra["unnamed"], seed["zone"][0]["origin"])
        for kind in ("record", "directive"):
            for record, renamed in zip(candidate[kind], named[kind], strict=False):
                record.key, record.fields = renamed.key, renamed.fields


def _apex(lines: list[Statement]) -> str | None:
    """The `$ORIGIN` above the SOA, or else its absolute owner. BIND's own dumps open with `$ORIGIN .`, no zone."""
    at_root = False
    for words in (statement.words for statement in lines if len(statement.words) > 1):
        if words[0].upper() == "$ORIGIN":
            if not (at_root := words[1] == "."):
                return resolve(words[1], ".")
        elif "SOA" in map(str.upper, words[1:4]):
            return resolve(words[0], ".") if at_root or words[0].endswith(".") else None
    return None


def _add_other(document: Document, zone: Zone, statement: Statement) -> None:
    for comment in statement.comments:
        document.comment(comment, statement.line)
    name, *values = statement.words or [""]
    name = name.upper()
    if name == "$ORIGIN" and len(values) == 1 and (origin := resolve(values[0], zone.origin)):
        zone.origin = origin
    elif name == "$TTL" and len(values) == 1 and (ttl := seconds(values[0])) is not None:
        zone.default_ttl = ttl
    elif name in ("$GENERATE", "$INCLUDE"):
        fields = {"text": " ".join(values), "origin": resolve("@", zone.origin, zone.apex)}
        document.add("directive", name, fields | {"ttl": str(zone.default_ttl or "")}, statement.line)
    else:
        document.unread(" ".join(statement.words), statement.line)


def _reading(zone: Zone, statement: Statement) -> Resource | None:
    """Indentation says whether the first word is an owner, unless only the other reading is valid."""
    words, indented = statement.words, statement.indented
    if not words or words[0].startswith("$"):
        return None
    invalid = None
    for owned in (not indented, indented):
        if found := resource(words, owned=owned):
            if canonical(found.family, found.kind, found.data, zone.origin, zone.apex) is not None:
                return found
            if found.kind in words:  # Only a type in capitals tells a bad record from a sentence such as "Add a host".
                invalid = invalid or found
    return invalid


def _add_record(document: Document, zone: Zone, statement: Statement, found: Resource) -> None:
    line = statement.line
    if bool(found.owner) == statement.indented:
        document.problem("an owner must stand in the first column, and only an owner", line)
    if found.owner:
        zone.owner = resolve(found.owner, zone.origin, zone.apex) or found.owner
    if (data := canonical(found.family, found.kind, found.data, zone.origin, zone.apex)) is None:
        document.problem(f"{zone.owner} has invalid {found.kind} data", line)
    soa = dict(zip(_SOA_FIELDS, data.split(), strict=False)) if data and found.kind == "SOA" else {}
    ttl = _ttl(zone, found, soa)
    fields = (soa or {"data": found.data if data is None else data}) | {"ttl": str(ttl)}
    fields["class"] = "" if found.family == "IN" else found.family
    fields["zone"] = zone.apex if document["zone"] and document["zone"][0]["origin"] != zone.apex else ""
    fields["comment"] = "; ".join(filter(None, statement.comments))
    weighed = Resource(zone.owner, ttl, found.family, found.kind, (data or found.data).lower().rstrip("."))
    document.add("record", f"{zone.owner} {found.kind}", fields, line, data=weighed)
    if soa:
        document.extra.setdefault("soa", list(soa.values()))


def _ttl(zone: Zone, found: Resource, soa: dict[str, str]) -> int:
    """The record's own, or else `$TTL`, the last one stated or the SOA's minimum, in that order."""
    if found.ttl is not None:
        zone.last_ttl = found.ttl
    elif zone.default_ttl is not None:
        return zone.default_ttl
    elif soa and zone.last_ttl is None:
        zone.last_ttl = int(soa["minimum"])
    return zone.last_ttl or 0


def _record_sets(document: Document) -> list[RecordSet]:
    sets: dict[tuple[str, str], RecordSet] = {}
    for record in document.data("record"):
        key = (record.owner, record.kind)
        members = sets.setdefault(key, RecordSet(key, [], set()))
        members.ttls.append(record.ttl)
        members.data.add(record.data)
    return list(sets.values())


def _soa(ours: list[str], theirs: list[str]) -> float:
    if not ours or not theirs:
        return exact(ours, theirs)
    timers = map(proportion, map(int, ours[3:]), map(int, theirs[3:]))
    return mean([*map(exact, ours[:3], theirs[:3]), *timers])


def formula(seed: Document, candidate: Document) -> Components:
    sets = by_key(seed.view(_record_sets), _record_sets(candidate), lambda members: members.key)
    data = sets.mean(lambda a, b: jaccard(a.data, b.data))
    ttl = sets.mean(lambda a, b: proportion(min(a.ttls), min(b.ttls)))
    soa = _soa(seed.extra.get("soa", []), candidate.extra.get("soa", []))
    return {
        "score": sets.jaccard**2 * data * sqrt((ttl + soa) / 2),
        "record_coverage": sets.jaccard,
        "rdata_accuracy": data,
        "ttl_accuracy": ttl,
        "soa_accuracy": soa,
    }


DOMAIN = Domain(
    title="DNS zone files",
    about="An RFC 1035 master file: resource records that inherit their owner, origin and TTL from the lines above.",
    reads=("*.zone", "*.db", "*.txt"),
    typical=("*.zone",),
    lists={
        "record": "its owner, type, class, effective TTL, data and comment; not how they are abbreviated",
        "zone": "the name that the others are relative to",
        "directive": "a `$GENERATE` or `$INCLUDE` line, with the origin and TTL in force",
    },
    strict_spaces=True,
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("record",),
    scored_by="Record sets kept² x their data x √(mean of TTLs and SOA fields).",
    departures=(
        "A bad line costs only itself, and a CNAME beside other records is kept.",
        "With `$ORIGIN .` or no `$ORIGIN`, the SOA's owner names the zone. Records outside the zone count.",
        "`$GENERATE` is not expanded, so only fidelity sees it.",
    ),
)
