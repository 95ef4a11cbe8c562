"""A venue's bookings, as iCalendar."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from statistics import mode

from docrelay.relay.generate.generator import Edit, Generator
from docrelay.relay.generate.paperwork import paperwork
from docrelay.relay.generate.words import listed

_SUMMARIES = (
    "[Beginners'|Evening|Family|Advanced] [pottery|choir|fencing|bookbinding|tango|first aid]",
    "{firm} [board|training day|interviews|launch]",
    "{town} [history society|allotment holders|film club|chess league]",
    "[Talk by|Recital by|Farewell for] {person}",
)
_DESCRIPTIONS = (
    "[Needs|Asked for] {number} chairs, [the projector|a piano|two flip charts] and [tea at the break|no music].",
    "[Keys are with|Set up by|Invoice goes to] {person}; [lock the side door|leave the heating on] afterwards.",
    "Moved from {weekday} because of [the exams|roadworks in {town}|a double booking].",
    "[Step-free access|A hearing loop|Parking] is [needed|promised] for {few} guests.",
)
_CATEGORIES = listed("Class, Hire, Community, Rehearsal, Staff, Concert")
_LINE_OCTETS = 75


@dataclass(frozen=True)
class Event:
    uid: str
    start: datetime
    end: datetime
    summary: str
    location: str
    category: str
    status: str
    description: str


def _stamp(time: datetime) -> str:
    return f"{time:%Y%m%dT%H%M%S}Z"


def _escaped(text: str) -> str:
    return text.replace(",", "\\,").replace(";", "\\;")


def _folded(line: str) -> str:
    if len(line.encode()) <= _LINE_OCTETS:
        return line + "\n"
    first = line.encode()[:_LINE_OCTETS].decode(errors="ignore").rstrip(" \\")
    return first + "\n" + _folded(" " + line[len(first) :])


class Bookings(Generator[Event]):
    characters_a_token = 2.83
    noun = "events"
    order = "by DTSTART, earliest first"
    frame = "the VCALENDAR wrapper with all its properties"
    tail = "END:VCALENDAR\n"

    def begin(self) -> None:
        draw = self.draw
        self.town = draw.text("{town}")
        self.title = draw.text("{town} [Institute|Arts Centre|Assembly Rooms]", town=self.town)
        self.file = draw.text("[bookings|programme|diary|rooms].ics")
        self.head = f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//{self.town}//Bookings//EN\nX-WR-CALNAME:{self.title}\n"
        self.rooms = draw.distinct("{town} [Room|Hall|Studio]", draw.between(3, 6))
        self.categories = draw.some(_CATEGORIES, 3, 5)
        self.time = self.exported = draw.day() + timedelta(hours=8)
        self.numbers = draw.shuffled(range(1000, 2000))

    def invent(self) -> Event:
        draw = self.draw
        self.time += timedelta(minutes=15 * draw.between(2, 160))
        if not 8 <= self.time.hour <= 20:
            self.time += timedelta(hours=12)
        return Event(
            uid=f"b{self.numbers.pop()}@{self.town.lower()}.example",
            start=self.time,
            end=self.time + timedelta(minutes=draw.favour_first([60, 90, 45, 120, 150, 240])),
            summary=draw.text(_SUMMARIES),
            location=draw.favour_first(self.rooms),
            category=draw.favour_first(self.categories),
            status=draw.favour_first(["", "", "CONFIRMED", "TENTATIVE", "CANCELLED"]),
            description=draw.remark(_DESCRIPTIONS, 0.55),
        )

    def spell(self, record: Event) -> str:
        properties = {
            "UID": record.uid,
            "DTSTAMP": _stamp(self.exported),
            "DTSTART": _stamp(record.start),
            "DTEND": _stamp(record.end),
            "SUMMARY": record.summary,
            "LOCATION": record.location,
            "CATEGORIES": record.category,
            "STATUS": record.status,
            "DESCRIPTION": record.description,
        }
        lines = (_folded(f"{name}:{_escaped(value)}") for name, value in properties.items() if value)
        return f"BEGIN:VEVENT\n{''.join(lines)}END:VEVENT\n"

    def distractors(self) -> dict[str, str]:
        return paperwork(self.draw, self.title, self.rooms, _DESCRIPTIONS)

    def edits(self) -> Iterator[Edit | None]:
        yield self.split("category", lambda event: event.category, "value of CATEGORIES")
        yield self.sort("length", lambda event: event.start - event.end, "by how long they last, longest first")
        delay = timedelta(days=7 * self.draw.between(1, 6))
        yield self.edit(
            "postponed",
            ["numerical_reasoning"],
            [replace(event, start=event.start + delay, end=event.end + delay) for event in self.records],
            "[The builders are running late|The season opens later this year]. [Postpone|Put off] every event in "
            "{file} by {days} days, at the same time of day. Only DTSTART and DTEND change.",
            "[The building is ready early|The season opens sooner this year]. [Make|Have] every event in {file} take "
            "place {days} days earlier, at the same time of day. Only DTSTART and DTEND change.",
            days=delay.days,
        )
        room = self.unused("{town} [Gallery|Suite|Annexe]")
        busiest = mode(event.location for event in self.records)
        yield self.rename("room", busiest, room, "the room", "in the LOCATION of each event held there")
        yield self.edit(
            "category_in_summary",
            ["string_manipulation"],
            [replace(event, summary=f"[{event.category}] {event.summary}", category="") for event in self.records],
            "[The foyer screen|Our phone app] does not show categories. In {file}, begin each SUMMARY with the event's "
            "category in square brackets and a space, and remove the CATEGORIES property.",
            "Each SUMMARY in {file} begins with a tag in square brackets. [Move|Turn] it into a CATEGORIES property, "
            "without the brackets, and leave the rest of the text as the SUMMARY.",
        )
        yield self._as_csv()

    def _as_csv(self) -> Edit:
        rows = [
            (
                *(event.uid, f"{event.start:%Y-%m-%d %H:%M}", (event.end - event.start) // timedelta(minutes=1)),
                *(event.summary, event.location, event.category, event.status, event.description),
            )
            for event in self.records
        ]
        return self.to_csv(
            ["uid", "start", "minutes", "summary", "location", "categories", "status", "description"],
            rows,
            "Each event is a row. Write start in UTC as YYYY-MM-DD HH:MM, and its length under minutes. The other "
            "columns hold the property of that name as plain text, unfolded and unescaped, or are empty.",
            "Each row is a VEVENT. The start is in UTC: write DTSTART, and a DTEND that many minutes later, in the "
            f"form YYYYMMDDTHHMMSSZ. Give every event DTSTAMP:{_stamp(self.exported)}. Each other cell that is filled "
            "becomes the property that its column names, with commas and semicolons escaped. The calendar opens with "
            f"these lines:\n{self.head}",
        )


GENERATOR = Bookings
