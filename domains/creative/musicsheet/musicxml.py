"""MusicXML scores. music21 is handed one note at a time, never the file, so no entity or link can reach it."""

from fractions import Fraction
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from docrelay.scoring import number, plain_number
from domains.creative.musicsheet.notes import Sheet, Tone, tone
from domains.readers.xml import Node, Vocabulary, read_xml

_VOCABULARY = Vocabulary(lambda name, value: value if name in ("text", "words") else plain_number(value))
_ROOTS = ("score-partwise", "score-timewise")


@lru_cache(maxsize=4096)
def _sound(step: str, alter: str, octave: str, duration: str, divisions: float) -> tuple[list[Tone], Fraction] | None:
    from music21.exceptions21 import Music21Exception
    from music21.musicxml.xmlToM21 import MeasureParser

    note = Element("note")
    parser: Any = MeasureParser()  # Its methods have no annotations.
    parser.divisions = divisions
    SubElement(note, "duration").text = duration or "0"
    written = SubElement(note, "pitch")
    for name, value in (("step", step), ("alter", alter), ("octave", octave)):
        SubElement(written, name).text = value
    try:
        pitches = [parser.xmlToPitch(note)] if step else []
        quarters = Fraction(parser.xmlToDuration(note).quarterLength)
        return [tone(pitch.step, pitch.alter, pitch.octave) for pitch in pitches], quarters / 4
    except (Music21Exception, ValueError, ArithmeticError, LookupError):
        return None


def read_musicxml(text: str, sheet: Sheet) -> None:
    for top in read_xml({"the score": text}, sheet.document, *_ROOTS):
        for root in top.children:
            _add_settings(root, sheet)
            parts: dict[str, list[tuple[Node, Node]]] = {}
            for outer in root.all("part", "measure"):
                for inner in outer.children:
                    part, measure = (outer, inner) if outer.name == "part" else (inner, outer)
                    parts.setdefault(f"part {part['id']}", []).append((measure, inner))
            for voice, measures in parts.items():
                sheet.document.add("voice", voice, {"name": voice}, measures[0][1].line)
                _add_measures(measures, voice, sheet)


def _add_settings(root: Node, sheet: Sheet) -> None:
    for path, value in _VOCABULARY.fields(root, ("part", "measure")).items():
        sheet.document.add("setting", path, {"value": value}, root.line)
    facts = {"title": root.first("work-title").text or root.child("movement-title").text}
    facts |= {person["type"]: person.text for person in root.child("identification").all("creator")}
    facts |= {fact: root.first(fact).text for fact in ("key", "time")}
    sheet.facts |= {
        fact: facts[fact].lower() for fact in ("title", "composer", "arranger", "key", "time") if facts.get(fact)
    }


def _add_measures(measures: list[tuple[Node, Node]], voice: str, sheet: Sheet) -> None:
    divisions = 1.0
    for measure, holder in measures:
        where = f"bar {measure['number']}"  # Its number only counts the bars.
        fields = {name: value for name, value in measure.attributes.items() if name != "number"}
        sheet.event(voice, where, fields | {"sign": measure.name, "text": holder.lead.strip()}, holder.line)
        for node in holder.children:
            divisions = number(node.child("divisions").text) or divisions
            sheet.dynamics += [mark.name for marks in node.find("dynamics") for mark in marks.children]
            sheet.dynamics += [wedge["type"] for wedge in node.find("wedge")]
            sheet.syllables += [lyric.child("text").text for lyric in node.all("lyric")]
            sheet.document.unread(node.tail, node.line)
            _add_event(node, voice, where, divisions, sheet)


def _add_event(node: Node, voice: str, where: str, divisions: float, sheet: Sheet) -> None:
    """Durations are shares of a whole note, so that the choice of `divisions` is free."""
    fields = _VOCABULARY.fields(node)
    step, alter, octave = (fields.get(f"pitch/{name}", "") for name in ("step", "alter", "octave"))
    if (sound := _sound(step, alter, octave, fields.get("duration", ""), divisions)) is None:
        sheet.document.problem(f"a <{node.name}> cannot be read", node.line)
    else:
        read = ("duration", "divisions", *(("pitch/step", "pitch/alter", "pitch/octave") if step else ()))
        fields = {path: value for path, value in fields.items() if path not in read}
    fields["staff voice"] = fields.pop("voice", "")
    if sound and node.name == "note":
        event = sheet.note(voice, f"note of {where}", *sound, node.line)
        event.fields = {path: value for path, value in fields.items() if value} | event.fields
    else:
        fields |= {"duration": str(sound[1])} if sound and sound[1] else {}
        sheet.event(voice, f"{node.name} of {where}", fields | {"sign": node.name}, node.line)
