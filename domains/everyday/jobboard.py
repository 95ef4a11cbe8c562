"""Job listings in plain text."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import sqrt
from operator import attrgetter
from typing import Any, NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    by_assignment,
    exact,
    jaccard,
    number,
    numbered,
    on_text,
    plain_number,
    proportion,
    ratio,
)
from domains.readers.decimals import from_comma_style
from domains.readers.matrices import on_values
from domains.readers.plain_text import is_rule, plain, unbulleted
from domains.readers.prose import unwrapped

_OPENING = re.compile(r"(?:\W{0,8}|\d{1,4}[.)] |(?:Job|Listing|Job ID|ID):? )\[?(JOB-\d++)[\])]?[ :|–—-]*(.*)")
_LABELLED = re.compile(r"([^\W\d_][\w/&'-]*(?: [\w/&'-]+){0,3}) ?:(?: |$|(?![\d/]))(.*)")
_FIELDS = {name: name for name in ("title", "company", "location", "type", "salary", "skills", "posted")}
_FIELDS |= {"adjusted salary": "salary", "tech": "skills"}
_AMOUNT = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:,\d{3})++|\d++)(?:\.\d+)?(?![.,]?\d)")
_GROUPED_BY_POINTS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:\.\d{3})++(?:,\d\d?)?(?![.,]?\d)")
_PERIOD = re.compile(r"(?: ?/ ?| per | an? )(year|yr|annum|hour|hr|month|week|day)\b", re.IGNORECASE)
_PERIODS = {"yr": "year", "annum": "year", "hr": "hour"}
_PAY = re.compile(r"(?<![\d.])([\d.]{1,30}+)/(year|hour)")
_HOURS_A_YEAR = 2080
# The weight of each field, and the similarity of those that are not text.
_TEXTS = {"title": 0.15, "company": 0.15, "location": 0.15, "type": 0.10}
_VALUES: dict[str, tuple[float, Callable[[Any, Any], float]]] = {
    "salary": (0.25, proportion),
    "skills": (0.15, jaccard),
    "posted": (0.05, exact),
}


@dataclass
class Listing:
    id: str
    line: int
    values: dict[str, list[str]] = field(default_factory=dict)  # The lines of each field.

    def begin(self, name: str, value: str) -> None:
        """Of a field that stands twice, the score reads the last."""
        if any(earlier := self.values.get(name, [])):
            self.values.setdefault(f"earlier {name}", []).extend(earlier)
        self.values[name] = [value]


class Job(NamedTuple):
    title: str
    company: str
    location: str
    type: str
    salary: float
    skills: frozenset[str]
    posted: str


def parse(files: Files, document: Document) -> None:
    for _, content in document.each_file(files):
        for listing in _listings(content, document):
            _add_job(document, listing)


def _listings(content: str, document: Document) -> list[Listing]:
    """What belongs to no listing goes into `document`."""
    lines = [(line, plain(raw)) for line, raw in numbered(content)]
    last_opening = next((line for line, text in reversed(lines) if _OPENING.match(text)), 0)
    listings: list[Listing] = []
    notes: dict[int, list[str]] = {}  # Prose, under the line at which each run of it starts.
    listing, name, run = None, "", 0
    for line, text in lines:
        label, value = _labelled(unbulleted(text))
        if opening := _OPENING.match(text):
            listing, name, run = Listing(opening[1], line, {"title": [opening[2]]}), "title", 0
            listings.append(listing)
        elif is_rule(text):
            listing, name, run = None, "", 0
        elif not text:
            name = ""
        elif listing and label and (name or label in _FIELDS or line < last_opening):  # Otherwise it is the footer.
            name, run = _FIELDS.get(label, label), 0
            listing.begin(name, value)
        elif label:
            document.add("board detail", label, {"value": value}, line)
            run = 0
        elif listing and name:
            name = "other" if name == "posted" and any(listing.values[name]) else name  # A date is never wrapped.
            listing.values.setdefault(name, []).append(text)
        else:
            run = run or line
            notes.setdefault(run, [f"after {listing.id}:" if listing else ""]).append(unbulleted(text))
    for line, texts in notes.items():
        document.add("note", "", {"text": unwrapped(texts)}, line)
    return listings


def _labelled(text: str) -> tuple[str, str]:
    """An unusual label needs its capital, or the second line of a sentence could pass for one."""
    found = _LABELLED.match(text)
    return (found[1].lower(), found[2]) if found and (text[0].isupper() or found[1] in _FIELDS) else ("", text)


def _one_line(text: str) -> Iterator[tuple[str, str]]:
    """The fields of a listing that stands on one line. Parts with no telling shape fill the fields still free."""
    title, *parts = (part.strip() for part in re.split(r"\|" if "|" in text else "[–—]", text))
    yield "title", title
    fields = [_field_of(part) for part in parts if part]
    free = [name for name in ("company", "location", "type") if name not in dict(fields)]
    for name, value in fields:
        if name:
            yield name, value
        elif free[:2] == ["company", "location"] and (both := re.fullmatch(r"([^(]+) \((.+)\)", value)):
            yield free.pop(0), both[1]
            yield free.pop(0), both[2]
        else:
            yield free.pop(0) if free else "other", value


def _field_of(part: str) -> tuple[str, str]:
    label, value = _labelled(part)
    if label in _FIELDS:
        return _FIELDS[label], value
    if re.match(r"[$€£]\d", part):
        return "salary", part
    return "posted" if re.fullmatch(r"\d{4}-\d\d-\d\d", part) else "", part


def _add_job(document: Document, listing: Listing) -> None:
    if not listing.values.keys() & {"company", "salary", "skills"}:
        for name, value in _one_line(unwrapped(listing.values.pop("title"))):
            listing.begin(name, value)
    fields = {name: unwrapped(lines) for name, lines in listing.values.items()}
    skills = sorted(filter(None, map(str.strip, fields.get("skills", "").lower().split(","))))
    fields |= {"skills": ", ".join(skills), "salary": _salary(fields.get("salary", ""))}
    title, company, location, kind = (fields.get(name, "").lower() for name in _TEXTS)
    job = Job(title, company, location, kind, _yearly(fields["salary"]), frozenset(skills), fields.get("posted", ""))
    document.add("job", listing.id, fields, listing.line, data=job)


def _yearly(salary: str) -> float:
    pay = _PAY.search(salary)
    return (number(pay[1]) or 0) * (_HOURS_A_YEAR if pay[2] == "hour" else 1) if pay else 0


def _salary(text: str) -> str:
    text = _GROUPED_BY_POINTS.sub(lambda amount: from_comma_style(amount[0]), text)
    text = _AMOUNT.sub(lambda amount: plain_number(amount[0].replace(",", "")), text)
    text = _PERIOD.sub(lambda period: f"/{_PERIODS.get(period[1].lower(), period[1].lower())}", text)
    return re.sub(r"(?<=\d) ?[-–—] ?(?=[$€£\d])", "-", text)


def _similarity(a: Job, b: Job) -> float:
    texts = sum(weight * ratio(getattr(a, name), getattr(b, name)) for name, weight in _TEXTS.items())
    return texts + sum(weight * alike(getattr(a, name), getattr(b, name)) for name, (weight, alike) in _VALUES.items())


def _similarities(seed: Sequence[Record], candidate: Sequence[Record]) -> Any:
    texts = sum(weight * on_text(attrgetter(f"data.{name}"))(seed, candidate) for name, weight in _TEXTS.items())
    return texts + sum(
        weight * on_values(attrgetter(f"data.{name}"), alike, seed, candidate)
        for name, (weight, alike) in _VALUES.items()
    )


def formula(seed: Document, candidate: Document) -> Components:
    jobs = by_assignment(seed["job"], candidate["job"], _similarities, identity=lambda job: job.data)
    ours, theirs = ({job.key: place for place, job in enumerate(side["job"])} for side in (seed, candidate))
    coverage, count = jaccard(ours, theirs), proportion(len(seed["job"]), len(candidate["job"]))
    accuracy = jobs.recall * jobs.mean(lambda a, b: _similarity(a.data, b.data))
    sequence = ratio([ours[a.key] for a, _ in jobs], [theirs[b.key] for _, b in jobs])
    return {
        "score": coverage**2 * accuracy * sqrt((sequence + count) / 2),
        "coverage_score": coverage,
        "accuracy_score": accuracy,
        "sequence_score": sequence,
        "count_factor": count,
    }


DOMAIN = Domain(
    title="Job boards",
    about="A header, then listings: `[JOB-0001] Title` and a line each for company, place, pay, skills and date.",
    reads=("*.txt",),
    lists={
        "job": "its id, title and every field; the order of fields and skills and the spelling of pay are free",
        "board detail": "a labelled line of the header or footer",
        "note": "any other text, and the listing it follows",
    },
    ordered=("job",),
    parse=parse,
    formula=formula,
    weighs=("job",),
    scored_by="Ids kept² x accuracy of the best-matching listings x √(mean of order and count).",
    departures=(
        "`per year` is `/year`, and fields may be bulleted, bold or in another letter case.",
        "An id starts a listing only at the start of a line, after any marks or a word such as `Job`.",
    ),
)
