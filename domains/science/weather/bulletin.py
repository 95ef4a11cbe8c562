"""The lines of a weather bulletin, as records."""

import re
from collections import Counter
from typing import NamedTuple

from docrelay.scoring import Document, Record, distinct, numbered, squeeze
from domains.science.weather.metar import group_of, read_groups

_REPORT = re.compile(
    r"(?:(?P<type>METAR|SPECI|TAF) )?(?P<flags>(?:(?:COR|AMD|RTD) ){0,3})(?P<station>[A-Z][A-Z0-9]{3})"
    r"(?= \d{6}Z?\b| \d{4}/\d{4}\b| NIL\b)(?: (?P<time>\d{6})(?P<zone>Z?)\b)?(?P<body>.*)"
)
_KEYWORD = re.compile(r"(?:METAR|SPECI|TAF)(?: AMD| COR)?")
_VALIDITY = re.compile(r"((?: (?:COR|AMD|RTD)){0,3}) (\d{4}/\d{4})\b")
_CHANGE = re.compile(r"\b((?:PROB\d\d(?: TEMPO| INTER)?|TEMPO|BECMG|INTER|FM\d{4,6})(?: \d{4}/\d{4})?)\b")
_TREND = re.compile(r"\b(?:NOSIG|TEMPO|BECMG)\b")
_CODE = re.compile(r"[A-Z0-9/+$.= -]+")
_RULE = re.compile(r"[-=_*~#]{3,}")
_HEADER = re.compile(r"([A-Za-z][A-Za-z ]{0,30}):(.*)")
_HEADING = re.compile(r"\b(?:BULLETIN|(METARS?|SPECIS?|OBSERVATIONS)|(TAFS?|FORECASTS))\b", re.IGNORECASE)


class Change(NamedTuple):
    kind: str
    time: str
    conditions: str


def read_bulletin(text: str, document: Document) -> None:
    section, sections = "", set[str]()
    strays: list[tuple[Record, str]] = []
    for line, content in _unwrapped(text):
        if report := _REPORT.match(content.rstrip("= ")):
            is_forecast = report["type"] == "TAF" or (not report["type"] and _VALIDITY.match(report["body"]))
            record = (_add_forecast if is_forecast else _add_observation)(document, report, line)
            if section == ("observations" if is_forecast else "forecasts"):
                strays.append((record, section))
            if report["time"] and not report["zone"]:
                document.problem("a report's time has no Z", line)
        elif header := _HEADER.match(content):
            document.add("header", header[1].upper().strip(), {"value": header[2].strip()}, line)
        elif len(content) < 60 and _HEADING.search(content):
            document.add("heading", content.strip("-=#* "), line=line)
            section = _section(content)
            sections.add(section)
        elif not _RULE.fullmatch(content):
            document.unread(content, line)
    if sections >= {"observations", "forecasts"}:  # Otherwise the fault is a lost heading.
        for record, section in strays:
            record.fields["section"] = section


def _section(heading: str) -> str:
    observations, forecasts = map(any, zip(*_HEADING.findall(heading), strict=True))
    if observations == forecasts:
        return ""
    return "observations" if observations else "forecasts"


def _unwrapped(text: str) -> list[tuple[int, str]]:
    """Each report and header on one line."""
    lines: list[tuple[int, list[str]]] = []
    in_report = in_remarks = False
    last_line, before = 0, ""
    for line, written in numbered(text):
        if not (content := squeeze(written)):
            continue
        if report := _REPORT.match(content):
            runs_on = not report["type"] and line == last_line + 1 and bool(_KEYWORD.fullmatch(before))
        elif line > last_line + 1:
            runs_on = in_report and bool(_CHANGE.match(content))
        elif in_report:
            runs_on = _continues_report(written, in_remarks)
        else:
            runs_on = before.endswith(",") and bool(_HEADER.match(lines[-1][1][0])) and not _HEADER.match(content)
        if not runs_on:
            lines.append((line, []))
            in_report = in_remarks = False
        lines[-1][1].append(content)
        in_report = (in_report or bool(report)) and not content.endswith("=")
        in_remarks = in_remarks or "RMK" in content
        last_line, before = line, content
    return [(line, " ".join(parts)) for line, parts in lines]


def _continues_report(written: str, in_remarks: bool) -> bool:
    first = written.split()[0].removesuffix("=")
    if group_of(first) != "other" or first in ("RMK", "NOSIG", "$", "") or _CHANGE.match(first):
        return True
    if _RULE.match(first) or _HEADING.match(first) or "BULLETIN" in written:
        return False
    is_code = _CODE.fullmatch(written) and (in_remarks or re.search(r"\d", written))
    return bool(is_code) or written[0].isspace()


def _add_observation(document: Document, report: re.Match[str], line: int) -> Record:
    body, mark, remarks = report["body"].removesuffix(" $").partition(" RMK")
    end = trend.start() if (trend := _TREND.search(body)) else len(body)
    fields = {"type": report["type"], **read_groups(report["flags"] + body[:end]), "trend": body[end:]}
    fields["remarks"] = (mark + remarks).strip()
    if report["body"].endswith(" $"):
        fields["maintenance flag"] = "$"
    return document.add("observation", _name(report), fields, line)


def _add_forecast(document: Document, report: re.Match[str], line: int) -> Record:
    validity = _VALIDITY.match(report["body"])
    late_flags, period = validity.groups() if validity else ("", "")
    body, mark, remarks = report["body"][validity.end() if validity else 0 :].partition(" RMK")
    base, *parts = map(str.strip, _CHANGE.split(body))
    fields = {"type": report["type"], "flags": squeeze(report["flags"] + late_flags), "validity": period}
    fields |= {"base conditions": base, "remarks": (mark + remarks).strip()}
    openings, changes, seen = parts[::2], [Change("", "", base)], Counter[str]()
    for opening, conditions in zip(openings, parts[1::2], strict=True):
        fields[distinct(opening, seen)] = conditions or "(empty)"
        changes += _changes(opening, conditions)
    # Groups in order of time need no field of their order, which would list a lost group twice.
    if openings != sorted(openings, key=lambda opening: (re.sub(r"PROB\d\d|\D", "", opening)[:4], opening)):
        fields["order of changes"] = ", ".join(openings)
    return document.add("forecast", _name(report), fields, line, data=changes)


def _changes(opening: str, conditions: str) -> list[Change]:
    """The published score takes `PROB40 TEMPO` for two groups, the first of them empty."""
    kinds = opening.replace("FM", "FM ").split()
    time = kinds.pop() if kinds[-1][0].isdigit() else ""
    return [*(Change(kind, "", "") for kind in kinds[:-1]), Change(kinds[-1], time, conditions)]


def _name(report: re.Match[str]) -> str:
    return f"{report['station']} {report['time']}Z" if report["time"] else report["station"]
