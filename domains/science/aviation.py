"""Bulletins of ICAO NOTAMs."""

import re
from math import sqrt

from docrelay.scoring import Components, Document, Domain, Files, Record, by_key, ratio, squeeze

_NUMBER = r"[A-Z][0-9]{1,6}/[0-9]{2,4}"
# Free text cites numbers too, so one opens a notice only if an item follows or its type ends the line.
_OPENING = re.compile(
    rf"^[ \t]*+(\(?)({_NUMBER})(?:[ \t]++(NOTAM[NRC]?)\b(?:[ \t]++({_NUMBER})\b)?+(?=[ \t]*+$|.{{0,80}}?\s++[QA]\))"
    rf"|(?=(?:\s++{_NUMBER})?\s++[QA]\)))",
    re.MULTILINE | re.IGNORECASE,
)
_LABEL = re.compile(r"(?<!\S)(?:([QA-G])\)|(?ai:(CREATED|SOURCE)):)")
_LEVEL = re.compile(r"\s*+(?:SFC|SURFACE|GND|GROUND|UNL|MSL|FL ?[0-9]|[0-9][0-9,]*+ ?(?:FT|M)\b)")
_ITEMS = {"Q": "qualifiers", "A": "location", "B": "start", "C": "end", "D": "schedule", "E": "text"}
_ITEMS |= {"F": "lower limit", "G": "upper limit", "CREATED": "created", "SOURCE": "source"}
_ONE_LINE_ITEMS = ("F", "G", "CREATED", "SOURCE")
_QUALIFIERS = ("FIR", "Q-code", "traffic", "purpose", "scope", "lower level", "upper level", "position")
_HEADER_WEIGHTS = {"type": 0.10, "replaces": 0.05, "location": 0.15, "Q-code": 0.15, "start": 0.15, "end": 0.10}
_HEADER_WEIGHTS |= {"schedule": 0.10, "lower limit": 0.10, "upper limit": 0.10}


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        openings = list(_OPENING.finditer(text))
        starts = [*(opening.start() for opening in openings), len(text)]
        _keep_unread(document, text[: starts[0]], 1)
        line = 1 + text.count("\n", 0, starts[0])
        for opening, end in zip(openings, starts[1:], strict=True):
            _add_notice(document, opening, text[opening.end() : end].rstrip(), line)
            line += text.count("\n", opening.start(), end)


def _keep_unread(document: Document, text: str, first_line: int) -> None:
    for line, content in enumerate(text.split("\n"), first_line):
        document.unread(content, line)


def _add_notice(document: Document, opening: re.Match[str], body: str, line: int) -> None:
    if opening[1] and (closers := list(re.finditer(r"\)[ \t]*+$", body, re.MULTILINE))):
        _keep_unread(document, body[closers[-1].end() :], line + body.count("\n", 0, closers[-1].end()))
        body = body[: closers[-1].start()]
    labels = _labels(body)
    starts = [*(label.start() for label in labels.values()), len(body)]
    fields = {"type": (opening[3] or "").upper(), "replaces": (opening[4] or squeeze(body[: starts[0]])).upper()}
    if opening[4]:
        _keep_unread(document, body[: starts[0]], line)
    for (name, label), end in zip(labels.items(), starts[1:], strict=True):
        value = body[label.end() : end]
        if name in _ONE_LINE_ITEMS:  # What follows is the bulletin's.
            value, _, rest = value.lstrip().partition("\n")
            _keep_unread(document, rest, line + body.count("\n", 0, end - len(rest)))
        fields[_ITEMS[name]] = squeeze(value)
    scored = {name: value.upper() for name, value in fields.items()}
    scored |= {name: scored.get(name, "").partition(" ")[0] for name in ("location", "start", "end")}
    fields["end"] = re.sub(r"(?<=[0-9])EST$", " EST", fields.get("end", ""))
    if len(qualifiers := fields.get("qualifiers", "").split("/")) == len(_QUALIFIERS):
        fields |= {"qualifiers": "", **dict(zip(_QUALIFIERS, map(str.strip, qualifiers), strict=True))}
        scored["Q-code"] = fields["Q-code"].upper()
    document.add("notice", opening[2].upper(), fields, line, data=scored)


def _labels(body: str) -> dict[str, re.Match[str]]:
    """Where each item starts. Once item E has begun, most things that look like a label are text."""
    labels: dict[str, re.Match[str]] = {}
    for label in _LABEL.finditer(body):
        name = label[1] or label[2].upper()
        if name == "F" and list(labels)[-2:] == ["E", "F"] and _LEVEL.match(body, label.end()):
            labels[name] = label  # The earlier one was text that begins with a height.
        elif name not in labels and ("E" not in labels or _ends_text(name, label, labels)):
            labels[name] = label
    return labels


def _ends_text(name: str, label: re.Match[str], earlier: dict[str, re.Match[str]]) -> bool:
    if name in ("F", "G"):
        return bool(_LEVEL.match(label.string, label.end())) or "F" in earlier
    opens_line = label.string[max(0, label.start() - 80) : label.start()].rstrip(" \t").endswith("\n")
    return name in ("CREATED", "SOURCE") and (opens_line or "CREATED" in earlier)


def _alike(a: Record, b: Record, weights: dict[str, float]) -> float:
    return sum(weight * ratio(a.data.get(name, ""), b.data.get(name, "")) for name, weight in weights.items())


def formula(seed: Document, candidate: Document) -> Components:
    notices = by_key(seed["notice"], candidate["notice"], lambda notice: notice.key)
    header = notices.mean(lambda a, b: _alike(a, b, _HEADER_WEIGHTS))
    text = notices.mean(lambda a, b: _alike(a, b, {"text": 1}))
    qualifiers = notices.mean(lambda a, b: _alike(a, b, {"qualifiers": 1}))
    metadata = notices.mean(lambda a, b: _alike(a, b, {"created": 0.6, "source": 0.4}))
    sequence = ratio(*([notice.key for notice in side["notice"]] for side in (seed, candidate)))
    accuracy = 0.30 * header + 0.45 * text + 0.25 * qualifiers
    return {
        "score": notices.jaccard**2 * accuracy * sqrt((metadata + sequence) / 2),
        "notam_coverage": notices.jaccard,
        "header_accuracy": header,
        "text_accuracy": text,
        "q_line_accuracy": qualifiers,
        "metadata_accuracy": metadata,
        "sequence_score": sequence,
    }


DOMAIN = Domain(
    title="NOTAM bulletins",
    about="ICAO notices to airmen: a number, a line of qualifiers, then lettered items for place, time and text.",
    reads=("*",),
    typical=("*notam*",),
    lists={"notice": "its number, type, each qualifier, items A to G, creation time and source; not its line breaks"},
    ordered=("notice",),
    parse=parse,
    formula=formula,
    weighs=("notice",),
    scored_by="Numbers kept² x (0.30 header + 0.45 text + 0.25 Q line) x √(mean of metadata and order).",
    departures=(
        "Notices that are indented, or in the round brackets of the ICAO message format, are read.",
        "F) and G) are items wherever a level follows them, and text otherwise.",
    ),
)
