"""One voice's records as MEI, which the engraver reads. Only numbers and words of our own go into it."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby
from math import log2
from typing import NamedTuple

from docrelay.scoring import Record

_PITCH = re.compile(r"([A-G])(#*|b*)[~`]?(-?\d)")
_ACCIDENTALS = {-2: "ff", -1: "f", 0: "n", 1: "s", 2: "x"}
_FIFTHS = "FCGDAEB"
_D4 = 4 * 7 + 1  # In steps. A voice that lies mostly no higher gets the bass clef.
_MODES = {"min": -3, "m": -3, "aeo": -3, "dor": -2, "phr": -4, "lyd": 1, "mix": -1, "loc": -5}
_DYNAMIC = re.compile(r"(?<![a-z])[\\!](p{1,3}|f{1,3}|m[pf]|sfz?|fp)\b")
_BAR_LINE = re.compile(r"measure$|=|[:\[]*\|")
_BROKEN = {">": Fraction(3, 2), "<": Fraction(1, 2)}  # What ABC's broken rhythm does to the note before it.
# Each length that one note can have, longest first, with its value and dots.
_VALUES = {
    Fraction(2) ** power * (2 - Fraction(1, 2**dots)): ({2: "long", 1: "breve"}.get(power) or str(2**-power), dots)
    for power in range(2, -8, -1)
    for dots in (2, 1, 0)
}


class Tone(NamedTuple):
    step: str
    alter: int
    octave: int


def tones_of(event: Record) -> list[Tone]:
    found = _PITCH.findall(event["pitch"][:100])
    return [Tone(step, max(-2, min(2, s.count("#") - s.count("b"))), max(0, int(octave))) for step, s, octave in found]


def key_of(event: Record) -> int | None:
    """Sharps, or flats as a negative number, if the event sets a key."""
    sign = event["sign"]
    if re.fullmatch(r"-?[0-7]", event["key/fifths"]):
        return int(event["key/fifths"])
    if sign.startswith("*k["):
        return max(-7, min(7, sign.count("#") - sign.count("-")))
    key = re.match(r"([A-G])([#b]?) ?\\?([a-z]{0,3})", _argument(event)) if sign in ("\\key", "K:") else None
    if key is None:
        return None
    return max(-7, min(7, _FIFTHS.index(key[1]) - 1 + {"#": 7, "b": -7, "": 0}[key[2]] + _MODES.get(key[3], 0)))


def meter_of(event: Record) -> tuple[int, int] | None:
    sign = event["sign"]
    text = _argument(event) if sign in ("\\time", "M:") else f"{event['time/beats']}/{event['time/beat-type']}"
    text = sign[2:] if sign.startswith("*M") else {"C": "4/4", "C|": "2/2"}.get(text, text)
    meter = re.fullmatch(r"([1-9][0-9]?)/(1|2|4|8|16|32)", text)
    return (int(meter[1]), int(meter[2])) if meter else None


def upbeat_of(event: Record) -> Fraction | None:
    value = re.fullmatch(r"([1-9][0-9]?) ?(\.?) ?(?:\* ?([1-9][0-9]?))?", _argument(event))
    if event["sign"] != "\\partial" or value is None:
        return None
    return Fraction(int(value[3] or 1), int(value[1])) * (Fraction(3, 2) if value[2] else 1)


def _argument(event: Record) -> str:
    return event["value"] or next((v for name, v in event.fields.items() if name not in ("sign", "voice")), "")


def _fraction(text: str) -> Fraction:
    return Fraction(text) if re.fullmatch(r"[0-9]{1,6}(/[1-9][0-9]{0,5})?", text) else Fraction(0)


@dataclass
class Staff:
    """`records` are by the id of the note or rest at which they stand. A sign stands at the next one."""

    key: int
    meter: tuple[int, int]
    upbeat: Fraction | None
    records: dict[str, list[Record]] = field(default_factory=dict)
    _measures: list[str] = field(default_factory=list)
    _notes: list[tuple[str, int | None]] = field(default_factory=list)  # Each with its beat, if it has a beam.
    _controls: list[str] = field(default_factory=list)
    _altered: dict[tuple[str, int], int] = field(default_factory=dict)
    _time: Fraction = Fraction(0)
    _slur: str = ""
    _tied: bool = False
    _bars: int = 0
    _parted_at: Fraction = Fraction(0)
    _scale: Fraction = Fraction(1)
    _next_scale: Fraction = Fraction(1)
    _outer_scales: list[Fraction] = field(default_factory=list)

    def engrave(self, events: list[Record]) -> str:
        heights = sorted(tone.octave * 7 + "CDEFGAB".index(tone.step) for event in events for tone in tones_of(event))
        clef = (
            'clef.shape="F" clef.line="4"'
            if heights and heights[len(heights) // 2] <= _D4
            else 'clef.shape="G" clef.line="2"'
        )
        opening = f'<scoreDef {self._signature()}><staffGrp><staffDef n="1" lines="5" {clef}/></staffGrp></scoreDef>'
        has_bar_lines = sum(bool(_BAR_LINE.match(event["sign"])) for event in events) > 2
        if self.upbeat:
            self._time = -self.upbeat % Fraction(*self.meter)
        waiting: list[Record] = []
        signs = ["", *(event["sign"] for event in events), ""]
        for before, event, after in zip(signs, events, signs[2:], strict=False):
            waiting.append(event)
            sign = event["sign"]
            if event["pitch"] or (event["duration"] and sign not in ("backup", "forward")):
                self.records[f"n{len(self.records)}"], waiting = waiting, []
                length = _fraction(event["duration"]) * _BROKEN.get(after, 1) * (2 - _BROKEN.get(before, 1))
                self._add(event, f"n{len(self.records) - 1}", min(Fraction(32), length), has_bar_lines)
            elif has_bar_lines and _BAR_LINE.match(sign):
                if sign == "measure" and event is not events[0] and not self._notes:
                    self._notes.append(("<mRest/>", None))
                if not self._bars and self._notes and self._time < Fraction(*self.meter):
                    self.upbeat = self._time
                self._close_measure()
            else:
                self._follow_brackets(event)
                self._change_signature(event)
        self._close_measure()
        self.records.get(f"n{len(self.records) - 1}", []).extend(waiting)
        score = f"<score>{opening}<section>{''.join(self._measures)}</section></score>"
        header = '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0"><meiHead/>'
        return f"{header}<music><body><mdiv>{score}</mdiv></body></music></mei>"

    def _signature(self) -> str:
        key = f"{abs(self.key)}{'s' if self.key > 0 else 'f'}" if self.key else "0"
        return f'keysig="{key}" meter.count="{self.meter[0]}" meter.unit="{self.meter[1]}"'

    def _follow_brackets(self, event: Record) -> None:
        """LilyPond's tuplets, and its passages in several voices, which are set one after the other."""
        sign = event["sign"]
        if sign in ("\\times", "\\tuplet"):
            ratio = _fraction(_argument(event).partition(" ")[0]) or Fraction(1)
            self._next_scale = ratio if sign == "\\times" else 1 / ratio
        elif sign == "{":
            self._outer_scales.append(self._scale)
            self._scale, self._next_scale = self._scale * self._next_scale, Fraction(1)
        elif sign == "}" and self._outer_scales:
            self._scale = self._outer_scales.pop()
        elif sign == "<<":
            self._parted_at = self._time
        elif sign == "\\\\":
            self._close_measure()
            self._time = self._parted_at % Fraction(*self.meter)

    def _change_signature(self, event: Record) -> None:
        key, meter = key_of(event), meter_of(event)
        if key not in (None, self.key) or meter not in (None, self.meter):
            self._close_measure()
            self.key, self.meter = self.key if key is None else key, meter or self.meter
            self._measures.append(f"<scoreDef {self._signature()}/>")

    def _add(self, event: Record, name: str, left: Fraction, has_bar_lines: bool) -> None:
        """A note that runs over a bar line is cut there and tied."""
        tones, bar = tones_of(event), Fraction(*self.meter)
        if event["chord"] and self._notes and tones:  # MusicXML writes each further note of a chord alone.
            previous, beat = self._notes.pop()
            opening, closing = previous.removesuffix("</chord>"), "</chord>"
            if previous.endswith(closing):
                self._notes.append((opening + self._heads(tones, name, "") + closing, beat))
                return
            self._notes.append((previous, beat))
        self._add_marks(event["marks"], name)
        is_tied = "~" in event["marks"] or any(v == "start" for k, v in event.fields.items() if k.startswith("tie"))
        while True:
            part = left if has_bar_lines or self._scale != 1 else min(left, bar - self._time)
            left -= part
            tie = {(False, True): "i", (True, True): "m", (True, False): "t"}.get((self._tied, bool(left) or is_tied))
            self._add_value(
                tones, part, name, tie or "", is_hidden=event["sign"] == "spacer" or event["pitch"] == "spacer"
            )
            self._tied, name = bool(tones) and (bool(left) or is_tied), ""
            self._time += part * self._scale
            if not has_bar_lines and self._time >= bar:
                self._close_measure()
            if not left:
                return

    def _add_value(self, tones: list[Tone], length: Fraction, name: str, tie: str, is_hidden: bool) -> None:
        nearest = (
            min(_VALUES, key=lambda value: abs(log2(value / length))) if length and length not in _VALUES else length
        )
        value, dots = _VALUES[nearest or Fraction(1, 8)]
        attributes = f'dur="{value}" dots="{dots}"' + ("" if length else ' grace="unacc"')
        if not tones:
            identifier = f' xml:id="{name}"' if name else ""
            self._notes.append((f"<{'space' if is_hidden else 'rest'}{identifier} {attributes}/>", None))
            return
        count, unit = self.meter
        beat = Fraction(3, unit) if count % 3 == 0 and unit >= 8 else Fraction(1, min(4, unit))
        beamed = int(self._time / beat) if 0 < nearest < Fraction(1, 4) else None
        self._notes.append((f"<chord {attributes}>{self._heads(tones, name, tie)}</chord>", beamed))

    def _heads(self, tones: list[Tone], name: str, tie: str) -> str:
        heads = []
        for place, (step, alter, octave) in enumerate(tones):
            in_key = (_FIFTHS.index(step) < self.key) - (6 - _FIFTHS.index(step) < -self.key)
            attributes = f'pname="{step.lower()}" oct="{octave}"'
            if self._altered.get((step, octave), in_key) != alter:
                attributes += f' accid="{_ACCIDENTALS[alter]}"'
            if name and place == 0:
                attributes += f' xml:id="{name}"'
            if tie:
                attributes += f' tie="{tie}"'
            self._altered[step, octave] = alter
            heads.append(f"<note {attributes}/>")
        return "".join(heads)

    def _add_marks(self, marks: str, name: str) -> None:
        for dynamic in _DYNAMIC.findall(marks)[:1]:
            self._controls.append(f'<dynam staff="1" startid="#{name}">{dynamic}</dynam>')
        if "fermata" in marks:
            self._controls.append(f'<fermata staff="1" startid="#{name}"/>')
        if ")" in marks and self._slur:
            self._controls.append(f'<slur staff="1" startid="#{self._slur}" endid="#{name}"/>')
            self._slur = ""
        if "(" in marks:
            self._slur = name

    def _close_measure(self) -> None:
        if not self._notes:
            return
        layer = ""
        for beat, group in groupby(self._notes, key=lambda note: note[1]):
            notes = [note for note, _ in group]
            layer += f"<beam>{''.join(notes)}</beam>" if beat is not None and len(notes) > 1 else "".join(notes)
        self._bars += 1
        number = self._bars - 1 if self.upbeat else self._bars
        staff = f'<staff n="1"><layer n="1">{layer}</layer></staff>'
        self._measures.append(f'<measure n="{number}">{staff}{"".join(self._controls)}</measure>')
        self._notes, self._controls, self._altered, self._time = [], [], {}, Fraction(0)
