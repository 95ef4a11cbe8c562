"""iCalendar event lists."""

from datetime import date, timedelta
from math import sqrt
from typing import NamedTuple

from docrelay.scoring import Components, Document, Domain, Files, by_key, jaccard, mean, ratio
from domains.records.calendar.icalendar import Component, items, plain, read_components


class Event(NamedTuple):
    key: str
    start: str
    end: str
    location: str
    categories: frozenset[str]


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        for component in read_components(text, document):
            _add(document, component)


def _add(document: Document, component: Component) -> None:
    if component.name == "VCALENDAR":
        for name, value in component.fields.items():
            document.add("calendar property", name, {"value": value}, component.line)
    elif component.name == "VEVENT":
        event = _event(component)
        label = f"{event.start} {plain(component.first('SUMMARY'))}"
        key = f"{component.first('UID')} {component.first('RECURRENCE-ID')}".strip()
        document.add("event", key, component.fields, component.line, data=event, label=label)
    else:
        key = f"{component.name} {component.first('UID') or component.first('TZID')}"
        document.add("component", key, component.fields, component.line)


def _event(event: Component) -> Event:
    start, end = (event.first(name).removesuffix("Z") for name in ("DTSTART", "DTEND"))
    categories = {plain(item) for value in event.values.get("CATEGORIES", []) for item in items(value)} - {""}
    description = plain(event.first("DESCRIPTION"))
    if not categories and description.lower().startswith("track:"):
        categories = {description[6:].strip()}
    elif len(event.values.get("CATEGORIES", [])) > 1:
        categories = {",".join(sorted(categories))}
    key, location = event.first("UID").partition("@")[0], plain(event.first("LOCATION")).lower()
    return Event(key, start, end or _day_after(start), location, frozenset(map(str.lower, categories)))


def _day_after(start: str) -> str:
    try:
        return str(date.fromisoformat(start) + timedelta(days=1))
    except (ValueError, OverflowError):
        return ""


def _accuracy(a: Event, b: Event) -> float:
    texts = [(ours, theirs) for ours, theirs in ((a.end, b.end), (a.location, b.location)) if ours or theirs]
    parts = [1.0 if ours == theirs else 0.5 * ratio(ours, theirs) for ours, theirs in texts]
    if a.categories:
        parts.append(jaccard(a.categories, b.categories))
    return mean(parts)


def _keys_by_start(document: Document) -> list[str]:
    return [key for _, key in sorted((event.start, event.key) for event in document.data("event"))]


def _categories(document: Document) -> set[str]:
    return {name for event in document.data("event") for name in event.categories}


def formula(seed: Document, candidate: Document) -> Components:
    events = by_key(seed.data("event"), candidate.data("event"), lambda event: event.key)
    accuracy = events.mean(_accuracy)
    ordering = ratio(seed.view(_keys_by_start), _keys_by_start(candidate))
    category = jaccard(seed.view(_categories), _categories(candidate)) if seed.view(_categories) else 1.0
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
    weighs=("event",),
    scored_by="UIDs kept² x accuracy of end, location and categories x √(mean of time order and categories).",
    departures=("A missing END, prose around the calendar or a date with dashes does not void the file.",),
)
