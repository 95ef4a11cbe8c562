"""The notes, marks, syllables and signs of a LilyPond voice, with octaves and running durations resolved."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import NamedTuple

from docrelay.scoring import Record
from domains.creative.musicsheet import lilypond_words as words
from domains.creative.musicsheet.lilypond_tokens import DURATION, Cursor, Token
from domains.creative.musicsheet.notes import Sheet, Tone, length, tone

QUARTER = Fraction(1, 4)
_NOTE = re.compile(rf"([^\W\d_]+(?:-[a-z]+)?)([',]*)([!?]*(?:=[',]+)?)((?:{DURATION})?)")
_DURATION = re.compile(DURATION)
_RESTS = {"r": "rest", "R": "full-bar rest", "s": "spacer"}


class Duration(NamedTuple):
    value: Fraction
    shown: str


class Pitch(NamedTuple):
    """As written: `marks` is the sum of the octave marks."""

    step: int
    alter: float
    marks: int

    def tone(self, octave: int | None) -> Tone:
        return tone("cdefgab"[self.step], self.alter, octave)


@dataclass
class Running:
    """What a note takes from the text before it, even from another variable."""

    names: words.NoteNames = field(default_factory=lambda: words.note_names("nederlands"))
    duration: Duration = field(default=Duration(QUARTER, "1/4"))
    tones: list[Tone] = field(default_factory=list)
    height: int = 0  # Of the last pitch, in steps from C0.

    def pitch(self, text: str) -> Pitch | None:
        known = self.names.get(text.rstrip("',"))
        return Pitch(*known, text.count("'") - text.count(",")) if known else None

    def resolve(self, pitch: Pitch, octave: int | None) -> Tone:
        """`octave` is that of a note without marks. With none, the note is the nearest to the last."""
        if octave is not None:
            return pitch.tone(octave + pitch.marks)
        self.height += (pitch.step - self.height + 3) % 7 - 3 + 7 * pitch.marks
        return pitch.tone(self.height // 7)


@lru_cache(maxsize=1024)
def _duration(text: str) -> Duration | None:
    if not (found := _DURATION.fullmatch(text)):
        return None
    try:
        written = length(found[1].lstrip("\\"), len(found[2]))
        scale = prod(map(Fraction, found[3].split("*")[1:]), start=Fraction(1))
    except (KeyError, ZeroDivisionError):
        return None
    return Duration(written * scale, f"{written} x {scale}" if scale != 1 else str(written)) if written else None


@dataclass
class Voice:
    """Adds the events of one top-level expression."""

    name: str
    sheet: Sheet
    tokens: Cursor
    running: Running
    has_signs: bool = False
    note: Record | None = None  # What a mark would hang on.
    sign: Record | None = None  # What an argument would belong to.

    def add_sign(self, text: str, line: int) -> Record:
        self.sign, self.note, self.has_signs = self.sheet.sign(self.name or "score", text, line), None, True
        return self.sign

    def argument(self, token: Token) -> None:
        """`\\clef bass` and `\\clef "bass"` are the same."""
        text = token.text[1:-1] if re.fullmatch(r'"\w+"', token.text) else token.text
        if self.sign is None or len(self.sign["value"]) > 2_000:
            self.add_sign(text, token.line)
        else:
            self.sign.fields["value"] = f"{self.sign['value']} {text}".lstrip()
            if self.name == "global" and self.sign["sign"] in (r"\key", r"\time"):
                self.sheet.facts[self.sign["sign"][1:]] = self.sign["value"]

    def mark(self, token: Token, direction: str = "") -> None:
        if words.DYNAMIC.fullmatch(token.text):
            self.sheet.dynamics.append(token.text)
        text = words.ARTICULATIONS.get(token.text, token.text)
        if text != token.text:  # A shorthand begins with its direction.
            direction = token.text[0].strip("-")
        elif text == r"\tweak":
            text += f" {self.tokens.take().text} {self.tokens.take().text}"
        if self.note:
            self.sheet.mark(self.note, direction + text)
        else:
            self.add_sign(direction + text, token.line)

    def lyric(self, token: Token) -> None:
        if self._continues_sign(token):
            self.argument(token)
            return
        text, self.sign = token.text, None
        while not (after := self.tokens.peek()).gap and after.kind != "command" and after.text not in ("{", "}", ">>"):
            text += self.tokens.take().text
        if text in ("--", "__") and self.note:
            self.sheet.mark(self.note, text)
        elif text in ("--", "__", "_"):
            self.note = self.sheet.sign(self.name, text, token.line)
        elif token.kind == "string":
            self.note = self.sheet.syllable(self.name, text[1:-1] if text == token.text else text, token.line)
        elif timed := re.fullmatch(r"(\D+)(\d.*)", text):
            self.note = self.sheet.syllable(self.name, timed[1], token.line)
            self.note.fields["duration"] = timed[2]
        else:
            self.note = self.sheet.syllable(self.name, text, token.line)

    def music(self, token: Token, octave: int | None) -> None:
        if self._continues_sign(token):
            self.argument(token)
        elif token.kind == "word":
            self._word(token, octave)
        elif token.text == "<":
            self._chord(token, octave)
        elif token.kind == "number" and self.note and _duration(token.text):  # A bare duration repeats the pitch.
            self._add_note(token, self.running.tones, token.text)
        elif token.text in ("-", "^", "_") and self.tokens.peek().text not in ("}", ">>", ""):
            self.mark(self.tokens.take(), token.text.strip("-"))
        elif token.kind == "symbol" and self.note:
            self.mark(token)
        else:
            self.argument(token)

    def _continues_sign(self, token: Token) -> bool:
        if self.sign is None:
            return False
        return token.kind in ("scheme", "number") or "=" in (token.text, self.tokens.peek(-2).text)

    def _word(self, token: Token, octave: int | None) -> None:
        found = _NOTE.fullmatch(token.text)
        name, marks, reminder, duration = found.groups()[:4] if found else ("", "", "", "")
        if pitch := self.running.pitch(name + marks):
            note = self._add_note(token, [self.running.resolve(pitch, octave)], duration)
        elif name in (*_RESTS, "q") and not marks:
            note = self._add_note(token, self.running.tones if name == "q" else [], duration)
            note.fields["pitch"] = _RESTS.get(name, note["pitch"])
        else:
            self.argument(token)
            return
        if reminder:
            self.sheet.mark(note, reminder)

    def _chord(self, token: Token, octave: int | None) -> None:
        tones: list[Tone] = []
        marks, written, first = [], [], self.running.height
        while self.tokens.peek().text[:1] not in (">", "}", "<", "|", ""):
            written.append(text := self.tokens.take().text)
            if pitch := self.running.pitch(text.rstrip("!?")):
                tones.append(self.running.resolve(pitch, octave))
                first = self.running.height if len(tones) == 1 else first
            if not pitch or text[-1] in "!?":
                marks.append(f"{tones[-1].name if tones else ''}:{text[-1] if pitch else text}")
        self.running.height = first  # What follows is relative to the chord's first note.
        closer = self.tokens.peek().text
        if closer.startswith(">") and closer != ">>":
            self.tokens.take()
        else:
            closer = ""
            self.sheet.document.problem("a chord is not closed", token.line)
        note = self._add_note(token._replace(text=f"<{' '.join(written)}{closer}"), tones, closer[1:])
        for mark in marks:
            self.sheet.mark(note, mark)

    def _add_note(self, token: Token, tones: list[Tone], duration: str) -> Record:
        if not duration and self.tokens.peek().kind == "number":  # `c 4` is `c4`.
            duration = self.tokens.take().text
        if duration and not _duration(duration):
            self.sheet.document.problem(f"{duration} is not a duration", token.line)
        self.running.duration = _duration(duration) or self.running.duration
        self.running.tones = tones or self.running.tones
        self.note, self.sign = (
            self.sheet.note(self.name, token.text, tones, self.running.duration.value, token.line),
            None,
        )
        self.note.fields["duration"] = self.running.duration.shown
        return self.note
