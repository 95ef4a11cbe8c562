"""iCalendar syntax: components of folded `NAME:value` lines, with one spelling for each value."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import Document, ParseError, numbered, plain_number, squeeze

_PROPERTY = re.compile(r'([A-Za-z][\w-]*)((?:;(?:"[^"]*"|[^":;])*+)*+):(.*)')
_PARAMETER = re.compile(r'(?:"[^"]*"|[^";])+')
_NEEDLESS_QUOTES = re.compile(r'"([^",]*)"|("[^"]*")')  # Without them a comma would part two values.
_MOMENT = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)(?:T(\d\d):?(\d\d):?(\d\d)(Z?))?")
_DURATION = re.compile(r"\+?(-?)P(?:(\d{1,6})W)?(?:(\d{1,6})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,6})M)?(?:(\d{1,9})S)?)?")
_TIMES = {"DTSTART", "DTEND", "DTSTAMP", "DUE", "CREATED", "COMPLETED", "LAST-MODIFIED", "RECURRENCE-ID"}
_TIME_LISTS = {"EXDATE", "RDATE"}
# Properties and parameters whose values are keywords, in any letter case.
_KEYWORDS = {"ACTION", "CALSCALE", "CLASS", "METHOD", "STATUS", "TRANSP", "CUTYPE", "PARTSTAT", "RELATED", "ROLE"}
_KEYWORDS |= {"LANGUAGE", "RANGE", "RELTYPE", "RSVP", "VALUE"}
_NUMBERS = {"GEO", "PERCENT-COMPLETE", "PRIORITY", "REPEAT", "SEQUENCE"}
# These stand straight in the calendar, so one that begins ends whatever else is open there.
_ENTRIES = {"VEVENT", "VTODO", "VJOURNAL", "VFREEBUSY", "VTIMEZONE"}
# The value itself shows these.
_DEFAULT_TYPES = {"VALUE=TEXT", "VALUE=DATE", "VALUE=DATE-TIME", "VALUE=DURATION", "VALUE=URI"}
# What RFC 5545 takes a missing parameter or property to mean.
_DEFAULT_PARAMETERS = {"RELATED=START", "ROLE=REQ-PARTICIPANT", "PARTSTAT=NEEDS-ACTION", "RSVP=FALSE"}
_DEFAULT_PARAMETERS |= {"CUTYPE=INDIVIDUAL", "RELTYPE=PARENT", "FBTYPE=BUSY", "ENCODING=8BIT", *_DEFAULT_TYPES}
_DEFAULTS = {"calscale": "GREGORIAN", "class": "PUBLIC", "transp": "OPAQUE", "sequence": "0", "priority": "0"}


@dataclass
class Component:
    name: str
    line: int
    values: dict[str, list[str]] = field(default_factory=dict)
    spelled: dict[str, list[str]] = field(default_factory=dict)  # As compared: each with its parameters.

    def first(self, name: str) -> str:
        return self.values.get(name, [""])[0]

    @property
    def fields(self) -> dict[str, str]:
        joined = {name.lower(): " | ".join(sorted(filter(None, values))) for name, values in self.spelled.items()}
        return {name: value for name, value in joined.items() if value not in ("", _DEFAULTS.get(name))}


def read_components(text: str, document: Document) -> Iterator[Component]:
    """Each calendar and what stands straight in it. An alarm or a zone rule is a field of what holds it."""
    stack: list[Component] = []
    for line, content in _unfolded(text):
        if not (found := _PROPERTY.match(content)):
            document.unread(content, line)
            continue
        name, value = found[1].upper(), found[3].strip()
        if name == "BEGIN":
            yield from _begin(document, stack, Component(value.upper(), line))
        elif name == "END" and value.upper() in (part.name for part in stack):
            while stack[-1].name != value.upper():
                yield from _close(document, stack)
            yield from _close(document, stack, ended=True)
        elif stack and name != "END":
            if name in _TIMES | _TIME_LISTS and re.match(r"\d{4}-|\d{8}T\d\d:", value):
                document.problem(f"{name} is written with dashes or colons", line)
            elif name in _TIMES and len(value) == len("YYYYMMDD") and "VALUE=DATE" not in found[2].upper():
                document.problem(f"{name} is a date without VALUE=DATE", line)
            _set(stack[-1], name, found[2], value)
        else:
            document.unread(content, line)
    while stack:
        yield from _close(document, stack)


def plain(value: str) -> str:
    return squeeze(re.sub(r"\\([,;])|(\\\\)|\\N", lambda escape: escape[1] or escape[2] or r"\n", value))


def items(value: str) -> list[str]:
    return re.findall(r"(?:\\.?|[^\\,])+", value)


def _unfolded(text: str) -> Iterator[tuple[int, str]]:
    lines: list[tuple[int, list[str]]] = []
    for line, content in numbered(text):
        if content.startswith((" ", "\t")) and lines:
            lines[-1][1].append(content[1:])
        elif content:
            lines.append((line, [content]))
    return ((line, "".join(parts)) for line, parts in lines)


def _begin(document: Document, stack: list[Component], component: Component) -> Iterator[Component]:
    rivals = _ENTRIES if component.name in _ENTRIES else {component.name}
    while any(part.name in rivals for part in stack):
        yield from _close(document, stack)
    if len(stack) >= MAX_DEPTH:
        raise ParseError(f"line {component.line}: nested deeper than the limit of {MAX_DEPTH}")
    stack.append(component)


def _close(document: Document, stack: list[Component], *, ended: bool = False) -> Iterator[Component]:
    component = stack.pop()
    if not ended:
        document.problem(f"{component.name} has no END", component.line)
    if stack and "VCALENDAR" not in (stack[-1].name, component.name):
        inner = "; ".join(f"{name} {value}" for name, value in sorted(component.fields.items()))
        stack[-1].spelled.setdefault(component.name, []).append(inner or "empty")
    else:
        yield component


def _set(component: Component, name: str, parameters: str, value: str) -> None:
    value = _MOMENT.sub(_iso, value) if name in _TIMES | _TIME_LISTS else value
    component.values.setdefault(name, []).append(value)
    pairs = (_NEEDLESS_QUOTES.sub(r"\1\2", parameter).partition("=") for parameter in _PARAMETER.findall(parameters))
    settings = {f"{key.upper()}={_spell(key.upper(), setting)}" for key, _, setting in pairs} - _DEFAULT_PARAMETERS
    suffix = f" ({', '.join(sorted(settings))})" if settings else ""
    parts = items(value) if name in _TIME_LISTS or name in ("CATEGORIES", "RESOURCES") else [value]
    component.spelled.setdefault(name, []).extend(_spell(name, part) + suffix for part in parts)


def _spell(name: str, value: str) -> str:
    if name == "RRULE":
        rule = re.sub(r"(?<=[=,])\+(?=\d)", "", value.upper())
        parts = (part.partition("=") for part in rule.split(";") if part not in ("", "INTERVAL=1", "WKST=MO"))
        return ";".join(sorted(f"{key}={','.join(sorted(choices.split(',')))}" for key, _, choices in parts))
    if name in ("DURATION", "TRIGGER") and (found := _DURATION.fullmatch(value.upper())):
        weeks, days, hours, minutes, seconds = (int(part or 0) for part in found.groups()[1:])
        # A day is not 24 hours when the clocks change.
        minutes, seconds = divmod((hours * 60 + minutes) * 60 + seconds, 60)
        amounts = {"d": weeks * 7 + days, "min": minutes, "s": seconds}
        return found[1] + " ".join(f"{size} {unit}" for unit, size in amounts.items() if size) or "0"
    if name in _NUMBERS:
        return ";".join(plain_number(part.strip()) for part in value.split(";"))
    if value[:7].lower() == "mailto:":
        return "mailto:" + value[7:]
    return value.upper() if name in _KEYWORDS else plain(value)


def _iso(moment: re.Match[str]) -> str:
    day = "-".join(moment.groups()[:3])
    return f"{day}T{moment[4]}:{moment[5]}:{moment[6]}{moment[7]}" if moment[4] else day
