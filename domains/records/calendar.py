"""iCalendar event lists."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from math import sqrt
from typing import NamedTuple

from docrelay.limits import MAX_DEPTH
from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    ParseError,
    by_key,
    jaccard,
    mean,
    numbered,
    ratio,
    squeeze,
)

_PROPERTY = re.compile(r'([A-Za-z][\w-]*)((?:;(?:"[^"]*"|[^":;])*+)*+):(.*)')
_PARAMETER = re.compile(r'(?:"[^"]*"|[^";])+')
_MOMENT = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)(?:T(\d\d):?(\d\d):?(\d\d)(Z?))?")
_DURATION = re.compile(r"\+?(-?)P(?:(\d{1,6})W)?(?:(\d{1,6})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,6})M)?(?:(\d{1,9})S)?)?")
_TIMES = {"DTSTART", "DTEND", "DTSTAMP", "DUE", "CREATED", "COMPLETED", "LAST-MODIFIED", "RECURRENCE-ID"}
_TIME_LISTS = {"EXDATE", "RDATE"}
# Properties and parameters whose values are keywords, in any letter case.
_KEYWORDS = {"ACTION", "CALSCALE", "CLASS", "METHOD", "STATUS", "TRANSP", "CUTYPE", "PARTSTAT", "RELATED", "ROLE"}
_KEYWORDS |= {"RANGE", "RELTYPE", "RSVP", "VALUE"}
# The value itself shows these.
_DEFAULT_TYPES = {"VALUE=TEXT", "VALUE=DATE", "VALUE=DATE-TIME", "VALUE=DURATION", "VALUE=URI"}


@dataclass
class Component:
    name: str
    line: int
    values: dict[str, list[str]] = field(default_factory=dict)
    spelled: dict[str, list[str]] = field(default_factory=dict)  # As compared: each with its parameters.

    def first(self, name: str) -> str:
        return self.values.get(name, [""])[0]


class Event(NamedTuple):
    key: str
    start: str
    end: str
    location: str
    categories: frozenset[str]


def parse(files: Files, document: Document) -> None:
    for text in files.values():
        stack: list[Component] = []
        for line, content in _unfolded(text):
            if not (found := _PROPERTY.match(content)):
                document.unread(content, line)
            elif (name := found[1].upper()) == "BEGIN":
                _begin(document, stack, Component(found[3].strip().upper(), line))
            elif name == "END" and found[3].strip().upper() in (part.name for part in stack):
                _close(document, stack, found[3].strip().upper(), ended=True)
            elif stack and name != "END":
                if name in _TIMES | _TIME_LISTS and re.match(r"\s*\d{4}-|\s*\d{8}T\d\d:", found[3]):
                    document.problem(f"{name} is written with dashes or colons", line)
                _set(stack[-1], name, found[2], found[3].strip())
            else:
                document.unread(content, line)
        while stack:
            _close(document, stack, stack[-1].name, ended=False)


def _unfolded(text: str) -> Iterator[tuple[int, str]]:
    lines: list[tuple[int, list[str]]] = []
    for line, content in numbered(text):
        if content.startswith((" ", "\t")) and lines:
            lines[-1][1].append(content[1:])
        elif content:
            lines.append((line, [content]))
    return ((line, "".join(parts)) for line, parts in lines)


def _begin(document: Document, stack: list[Component], component: Component) -> None:
    if component.name in (part.name for part in stack):  # No component holds its own kind.
        _close(document, stack, component.name, ended=False)
    if len(stack) >= MAX_DEPTH:
        raise ParseError(f"line {component.line}: nested deeper than the limit of {MAX_DEPTH}")
    stack.append(component)


def _set(component: Component, name: str, parameters: str, value: str) -> None:
    value = _MOMENT.sub(_iso, value) if name in _TIMES | _TIME_LISTS else value
    component.values.setdefault(name, []).append(value)
    pairs = (parameter.replace('"', "").partition("=") for parameter in _PARAMETER.findall(parameters))
    settings = {f"{key.upper()}={_spell(key.upper(), setting)}" for key, _, setting in pairs} - _DEFAULT_TYPES
    suffix = f" ({', '.join(sorted(settings))})" * bool(settings)
    items = _items(value) if name in _TIME_LISTS or name in ("CATEGORIES", "RESOURCES") else [value]
    component.spelled.setdefault(name, []).extend(_spell(name, item) + suffix for item in items)


def _spell(name: str, value: str) -> str:
    if name == "RRULE":
        parts = (part.partition("=") for part in value.upper().split(";") if part not in ("", "INTERVAL=1"))
        return ";".join(sorted(f"{key}={','.join(sorted(items.split(',')))}" for key, _, items in parts))
    if name in ("DURATION", "TRIGGER") and (found := _DURATION.fullmatch(value.upper())):
        weeks, days, hours, minutes, seconds = (int(part or 0) for part in found.groups()[1:])
        # A day is not 24 hours when the clocks change.
        minutes, seconds = divmod((hours * 60 + minutes) * 60 + seconds, 60)
        amounts = {"d": weeks * 7 + days, "min": minutes, "s": seconds}
        return found[1] + " ".join(f"{size} {unit}" for unit, size in amounts.items() if size) or "0"
    if value[:7].lower() == "mailto:":
        return "mailto:" + value[7:]
    return value.upper() if name in _KEYWORDS else _plain(value)


def _iso(moment: re.Match[str]) -> str:
    day = "-".join(moment.groups()[:3])
    return f"{day}T{moment[4]}:{moment[5]}:{moment[6]}{moment[7]}" if moment[4] else day


def _close(document: Document, stack: list[Component], name: str, *, ended: bool) -> None:
    while True:
        component = stack.pop()
        if component.name != name or not ended:
            document.problem(f"{component.name} has no END", component.line)
        _add(document, component, stack[-1] if stack else None)
        if component.name == name:
            return


def _add(document: Document, component: Component, parent: Component | None) -> None:
    fields = {name.lower(): " | ".join(sorted(filter(None, values))) for name, values in component.spelled.items()}
    if component.name == "VCALENDAR":
        for name, value in fields.items():
            if value:
                document.add("calendar property", name, {"value": value}, component.line)
    elif parent and parent.name != "VCALENDAR":  # An alarm or a zone rule is part of what holds it.
        inner = "; ".join(f"{name} {value}" for name, value in sorted(fields.items()) if value)
        parent.spelled.setdefault(component.name, []).append(inner or "empty")
    elif component.name == "VEVENT":
        event = _event(component)
        label = f"{event.start} {fields.get('summary', '')}"
        key = f"{component.first('UID')} {component.first('RECURRENCE-ID')}".strip()
        document.add("event", key, fields, component.line, data=event, label=label)
    else:
        key = f"{component.name} {component.first('UID') or component.first('TZID')}"
        document.add("component", key, fields, component.line)


def _plain(value: str) -> str:
    return squeeze(re.sub(r"\\([,;])|(\\\\)|\\N", lambda escape: escape[1] or escape[2] or r"\n", value))


def _items(value: str) -> list[str]:
    return re.findall(r"(?:\\.?|[^\\,])+", value)


def _event(event: Component) -> Event:
    start, end = (event.first(name).removesuffix("Z") for name in ("DTSTART", "DTEND"))
    categories = {_plain(item) for value in event.values.get("CATEGORIES", []) for item in _items(value)} - {""}
    description = _plain(event.first("DESCRIPTION"))
    if not categories and description.lower().startswith("track:"):
        categories = {description[6:].strip()}
    elif len(event.values.get("CATEGORIES", [])) > 1:
        categories = {",".join(sorted(categories))}
    key, location = event.first("UID").partition("@")[0], _plain(event.first("LOCATION")).lower()
    return Event(key, start, end or _day_after(start), location, frozenset(map(str.lower, categories)))


def _day_after(start: str) -> str:
    try:
        return str(date.fromisoformat(start) + timedelta(days=1))
    except (ValueError, OverflowError):
        return ""


def _accuracy(a: Event, b: Event) -> float:
    texts = [(ours, theirs) for ours, theirs in ((a.end, b.end), (a.location, b.location)) if ours or theirs]
    parts = [1.0 if ours == theirs else 0.5 * ratio(ours, theirs) for ours, theirs in texts]
    return mean(parts + [jaccard(a.categories, b.categories)] * bool(a.categories))


def formula(seed: Document, candidate: Document) -> Components:
    sides: list[list[Event]] = [seed.data("event"), candidate.data("event")]
    events = by_key(sides[0], sides[1], lambda event: event.key)
    accuracy = events.mean(_accuracy)
    ordering = ratio(*([key for _, key in sorted((event.start, event.key) for event in side)] for side in sides))
    ours, theirs = ({name for event in side for name in event.categories} for side in sides)
    category = jaccard(ours, theirs) if ours else 1.0
    return {
        "score": events.jaccard**2 * accuracy * sqrt((ordering + category) / 2),
        "event_coverage_score": events.jaccard,
        "event_accuracy_score": accuracy,
        "time_ordering_score": ordering,
        "category_score": category,
    }


DOMAIN = Domain(
    title="iCalendar events",
    about="An RFC 5545 calendar: events with times, places, rules and alarms, in folded `NAME:value` lines.",
    reads=("*.ics",),
    typical=("*.ics",),
    lists={
        "event": "every property and parameter, and its alarms",
        "component": "a time zone, to-do or journal entry, likewise",
        "calendar property": "its value",
    },
    parse=parse,
    formula=formula,
    scored_by="UIDs kept² x accuracy of end, location and categories x √(mean of time order and categories).",
    departures=("A missing END, prose around the calendar or a date with dashes does not void the file.",),
)
