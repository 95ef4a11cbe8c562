"""ABC tunes. music21 reads each note, key and unit length; its own tokeniser drops lyrics and decorated notes."""

import re
from fractions import Fraction
from functools import lru_cache

from docrelay.scoring import Record, numbered, squeeze
from domains.creative.musicsheet.notes import Sheet, ShortNote, Tone, tone

_FIELD = re.compile(r"([A-Za-z+]):(?![|:])(.*)")
_NOTE = r"(\^{1,2}|_{1,2}|=|)([A-Ga-g][,']{0,9}|[zx])(\d{0,4}/{0,6}\d{0,4})"
_TOKEN = re.compile(
    r'\[(?P<field>[A-Za-z]:[^\[\]]*)\]|(?P<decoration>"[^"]*"|![^!\s]*!|[.~HLMOPSTuv])'
    r"|(?P<bar>:*+\[?\|[|\]]*+:*+(?:\d[\d,-]*)?|::+|\[\d[\d,-]*)|(?P<chord>\[[^\[\]|]+\])(?P<length>[\d/]{0,9})"
    rf"|(?P<note>{_NOTE})|\(\d[\d:]*|[^\s\\`]"
)
_DYNAMIC = re.compile(r"!(?:p+|f+|m[pf]|sfz|[<>][()]|(?:crescendo|diminuendo)[()])!")
_FACTS = {"T": "title", "C": "composer", "K": "key", "M": "time"}


@lru_cache(maxsize=1024)
def _tone(note: str, sharps: int) -> Tone:
    from music21.abcFormat import ABCNote
    from music21.key import KeySignature
    from music21.pitch import Pitch

    name = ABCNote().getPitchName(note, KeySignature(sharps))[0] or ""
    pitch = Pitch(name.rstrip("-0123456789") if note.count(",") > 3 else name)
    return tone(pitch.step, pitch.alter, pitch.octave)


@lru_cache(maxsize=1024)
def _multiple(text: str) -> Fraction:
    from music21.abcFormat import ABCNote

    return Fraction(ABCNote().getQuarterLength(f"C{text}", 1.0)).limit_denominator(10_000)


class _Tune:
    def __init__(self, sheet: Sheet, name: str, line: int) -> None:
        self.sheet, self.name, self.voice = sheet, name, name
        self.states: dict[str, tuple[int, Fraction | None]] = {}
        self.sharps = 0
        self.unit: Fraction | None = None
        self.in_body = False
        self.accidentals: dict[str, str] = {}  # They last to the end of the bar.
        self.decorations: list[str] = []
        self.run: list[ShortNote] = []
        self.spaced = True  # Whether a space, which breaks a beam, has come since the last note.
        sheet.document.add("voice", name, {"name": name}, line)

    def field(self, letter: str, value: str, line: int) -> None:
        from music21.abcFormat import ABCMetadata

        self.run = []
        if letter in "wW":
            for syllable in re.findall(r"[^\s_*|-]+-?|\S", value):
                (self.sheet.sign if syllable in "_*|-" else self.sheet.syllable)(self.voice, syllable, line)
            self.sheet.sign(self.voice, f"end of {letter}:", line)
            return
        if letter == "V" and value and self.in_body:
            self.switch(f"{self.name} voice {value.split()[0]}")
            if " " not in value:
                return
        self.sheet.event(self.voice, f"{letter}:", {"sign": f"{letter}:", "value": value}, line)
        if letter in _FACTS:
            self.sheet.facts.setdefault(_FACTS[letter], value.lower())
        field = ABCMetadata(f"{letter}:{value[:40]}")
        field.preParse()
        if letter == "K":
            self.in_body, self.sharps = True, field.getKeySignatureParameters()[0]
        elif letter == "L" or (letter == "M" and self.unit is None):
            self.unit = Fraction(field.getDefaultQuarterLength()).limit_denominator(10_000) / 4

    def switch(self, voice: str) -> None:
        """Each voice starts from the header's key and unit length, and keeps its own changes."""
        self.states[self.voice] = self.sharps, self.unit
        self.voice, (self.sharps, self.unit) = voice, self.states.get(voice, self.states[self.name])

    def token(self, token: re.Match[str], line: int) -> None:
        self.spaced |= token.start() == 0 or token.string[token.start() - 1] == " "
        if token["field"]:
            self.field(token["field"][0], token["field"][2:].strip(), line)
        elif token["decoration"]:
            self.decorations.append(token[0])
            if _DYNAMIC.fullmatch(token[0]):
                self.sheet.dynamics.append(token[0])
        elif token["note"] or token["chord"]:
            self.decorate(self.note(token, line))
        else:
            if token["bar"]:
                self.accidentals, self.run = {}, []
            self.decorate(self.sheet.sign(self.voice, token[0], line))

    def note(self, token: re.Match[str], line: int) -> Record:
        members = re.findall(_NOTE, token["note"] or token["chord"])
        tones = []
        for accidental, name, _ in members:
            if name not in "zx":
                self.accidentals[name[0].upper()] = accidental or self.accidentals.get(name[0].upper(), "")
                tones.append(_tone(self.accidentals[name[0].upper()] + name, self.sharps))
        lengths = [_multiple(member[2]) for member in members] or [Fraction(1)]
        duration = (self.unit or Fraction(1, 8)) * lengths[0] * _multiple(token["length"] or "")
        if token["chord"] and (len(set(lengths)) > 1 or re.sub(_NOTE, "", token["chord"][1:-1]).strip()):
            self.decorations.append(token["chord"])
        if token[0].startswith("x"):
            self.decorations.append("invisible")
        event = self.sheet.note(self.voice, token[0], tones, duration, line)
        if tones and duration < Fraction(1, 4):
            self.beam(event)
        else:
            self.run = []
        return event

    def beam(self, event: Record) -> None:
        if not self.run:
            self.sheet.runs.append(self.run)
        self.run.append(ShortNote(event, joined=not self.spaced))
        self.spaced = False

    def decorate(self, event: Record) -> None:
        while self.decorations:
            self.sheet.mark(event, self.decorations.pop())


def read_abc(text: str, sheet: Sheet) -> None:
    from music21.exceptions21 import Music21Exception

    tune: _Tune | None = None
    for line, content in numbered(text):
        content, *comment = re.split(r"(?<!\\)%", content, maxsplit=1)
        sheet.document.comment("".join(comment), line)
        field = _FIELD.match(content := squeeze(content))
        if field and field[1] == "X":
            tune = _Tune(sheet, f"tune {field[2].strip()}", line)
        elif tune is None:
            sheet.document.unread(content, line)
        else:
            for token in [field] if field else _TOKEN.finditer(content):
                try:
                    if field:
                        tune.field(field[1], field[2].strip(), line)
                    else:
                        tune.token(token, line)
                except (Music21Exception, ValueError, ArithmeticError, LookupError):
                    sheet.document.problem(f"{token[0][:80]} cannot be read", line)
            if tune.decorations:
                tune.decorate(sheet.sign(tune.voice, "end of line", line))
