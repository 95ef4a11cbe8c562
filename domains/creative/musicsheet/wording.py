"""Events as a musician would name them: by their bar, with note values and slurs in words."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from docrelay.scoring import Document, Record

_VALUES = {"2": "breve", "1": "whole note", "1/2": "half note", "1/4": "quarter note", "1/8": "eighth note"}
_VALUES |= {"1/16": "16th note", "1/32": "32nd note", "1/64": "64th note"}
_VALUES |= {str(Fraction(length) * 3 / 2): f"dotted {name}" for length, name in _VALUES.items()}
_MARKS = {"(": "slur start", ")": "slur end", "[": "beam start", "]": "beam end", "~": "tie"}
_MARKS |= {r"\<": "crescendo", r"\>": "diminuendo", r"\!": "hairpin end"}
_HUMDRUM_BAR = re.compile(r"=+(\d{1,5})")
_ABC_BARLINE = re.compile(r"::|[:\[]*\|.*")
_RATIO = re.compile(r"([1-9]\d{0,2})/([1-9]\d{0,2})")
_GRACES = (r"\grace", r"\acciaccatura", r"\appoggiatura", r"\slashedGrace")
# After one of these, adding up durations no longer gives the bar.
_UNCOUNTED = ("<<", r"\afterGrace", r"\cadenzaOn", r"\scaleDurations", r"\skip", r"\compoundMeter", r"\partial")

Bars = Iterator[tuple[Record, int]]


def in_words(document: Document) -> dict[str, list[Record]]:
    events = document["event"]
    bars: dict[Record, int] = {}
    for _, group in groupby(events, key=lambda event: event["voice"]):
        voice = list(group)
        with suppress(ValueError, ZeroDivisionError):  # The bars before a sign that cannot be read are still right.
            bars.update(_bars(voice, document))
    return {"event": [_worded(event, bars.get(event)) for event in events]}


def _worded(event: Record, bar: int | None) -> Record:
    fields = dict(event.fields)
    if "duration" in fields and "pitch" in fields:
        fields["duration"] = _VALUES.get(fields["duration"], fields["duration"])
    if "marks" in fields:
        fields["marks"] = " ".join(_MARKS.get(mark, mark) for mark in fields["marks"].split(" "))
    label = event.label
    if bar is not None:
        label += f", bar {bar}" if bar else ", upbeat"
    return replace(event, fields=fields, label=label)


def _bars(voice: Sequence[Record], document: Document) -> Bars:
    """MusicXML's events name their bars already."""
    extension = (voice[0].file or "").rpartition(".")[2].lower()
    if extension == "krn":
        return _numbered_bars(voice)
    if extension == "abc":
        return _bars_between_barlines(voice)
    return iter(()) if extension in ("musicxml", "xml") else _bars_by_time(voice, document)


def _numbered_bars(voice: Sequence[Record]) -> Bars:
    bar = None
    for event in voice:
        numbered = _HUMDRUM_BAR.match(event["sign"])
        if numbered:
            bar = int(numbered[1])
        if bar is not None:
            yield event, bar


def _bars_between_barlines(voice: Sequence[Record]) -> Bars:
    """A first bar that is much shorter than the second is an upbeat."""
    bars: list[list[Record]] = [[]]
    for event in voice:
        if event["pitch"]:
            bars[-1].append(event)
        elif bars[-1] and _ABC_BARLINE.fullmatch(event["sign"]):
            bars.append([])
    lengths = [sum(map(_length, notes)) for notes in bars[:2]]
    first = 0 if lengths[0] <= lengths[-1] * Fraction(3, 4) else 1
    return ((note, number) for number, notes in enumerate(bars, first) for note in notes)


def _bars_by_time(voice: Sequence[Record], document: Document) -> Bars:
    """LilyPond has no barlines, so durations are added up. It stops where the count would be a guess."""
    shared = document.view(_shared_signs)
    has_own_time = any(event["sign"] == r"\time" for event in voice)
    if (shared["later times"] or len(shared[r"\time"]) > 1) and not has_own_time:
        return
    metre = _metre(min(shared[r"\time"], default="4/4"))
    position = -_written_length(min(shared[r"\partial"])) / metre if shared[r"\partial"] else Fraction(0)
    scales, coming = [Fraction(1)], Fraction(1)
    for event in voice:
        sign, value = event["sign"], event["value"]
        if event["pitch"]:
            yield event, position // 1 + 1
            position += _length(event) * scales[-1] * coming / metre
            coming = Fraction(1)
        elif sign == "{":
            scales.append(scales[-1] * coming)
            coming = Fraction(1)
        elif sign == "}" and len(scales) > 1:
            scales.pop()
        elif sign == r"\time":
            if position < 0:
                position *= metre / _metre(value)
            metre = _metre(value)
        elif sign == r"\partial" and position <= 0:
            position = -_written_length(value) / metre
        elif sign == r"\tuplet" and value:
            coming = 1 / _metre(value.split()[0])
        elif sign in _GRACES:
            coming = Fraction(0)
        elif sign in _UNCOUNTED or sign in shared["music"] or (sign == r"\repeat" and "volta" not in value):
            return


def _shared_signs(document: Document) -> dict[str, set[str]]:
    """The time signatures and upbeats that voices open with, later time signatures, and the variables with notes."""
    found: dict[str, set[str]] = {r"\time": set(), r"\partial": set(), "later times": set(), "music": set()}
    for event in document["event"]:
        sign, variable = event["sign"], f"\\{event['voice']}"
        if event["pitch"]:
            found["music"].add(variable)
        elif sign in (r"\time", r"\partial") and variable not in found["music"]:
            found[sign].add(event["value"])
        elif sign == r"\time":
            found["later times"].add(event["value"])
    return found


def _metre(text: str) -> Fraction:
    if not _RATIO.fullmatch(text):
        raise ValueError(f"{text} is no ratio")
    return Fraction(text)


def _length(note: Record) -> Fraction:
    written, _, scale = note["duration"].partition(" x ")
    return Fraction(written) * Fraction(scale) if scale else Fraction(written)


def _written_length(text: str) -> Fraction:
    """Such as `4.` or `8*3`."""
    value, _, times = text.partition("*")
    return int(times or 1) * (2 - Fraction(1, 2 ** value.count("."))) / int(value.rstrip("."))
