"""Notes and signs as records, whichever notation they were read from. Pitches and lengths are music21's."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from docrelay.scoring import Document, Record


class Tone(NamedTuple):
    name: str
    pitch_class: int


class ShortNote(NamedTuple):
    """One that can have a beam. It is `joined` if it shares that with the note before it."""

    event: Record
    joined: bool


@lru_cache(maxsize=4096)
def tone(step: str, alter: float, octave: int | None) -> Tone:
    """`alter` is in semitones. Middle C is in octave 4."""
    from music21.pitch import Pitch

    pitch = Pitch(step.upper())
    if alter:
        pitch.accidental = alter
    return Tone(pitch.name.replace("-", "b") + ("" if octave is None else str(octave)), pitch.pitchClass)


@lru_cache(maxsize=256)
def length(kind: str, dots: int) -> Fraction:
    """The share of a whole note, for a `kind` such as `8` or `breve`."""
    from music21.duration import Duration, typeFromNumDict

    name = typeFromNumDict[int(kind)] if kind.isdigit() else kind
    return Fraction(Duration(type=name, dots=dots).quarterLength) / 4


@dataclass
class Sheet:
    """Adds the records, and keeps what the formula compares."""

    document: Document
    voices: dict[str, list[tuple[int, Fraction]]] = field(default_factory=dict)
    dynamics: list[str] = field(default_factory=list)
    syllables: list[str] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)  # Key, time, title, composer and arranger.
    runs: list[list[ShortNote]] = field(default_factory=list)  # In ABC, short notes that follow each other in a bar.

    def note(self, voice: str, written: str, tones: list[Tone], duration: Fraction, line: int | None) -> Record:
        """A note, a chord or, with no tones, a rest."""
        self.sound(voice, tones, duration)
        pitch = " ".join(sorted(tone.name for tone in tones)) or "rest"
        return self.event(voice, written, {"pitch": pitch, "duration": str(duration)}, line)

    def sound(self, voice: str, tones: list[Tone], duration: Fraction) -> None:
        if tones:
            self.voices.setdefault(voice, []).extend((tone.pitch_class, duration) for tone in tones)

    def sign(self, voice: str, text: str, line: int | None) -> Record:
        return self.event(voice, text, {"sign": text}, line)

    def syllable(self, voice: str, text: str, line: int | None) -> Record:
        self.syllables.append(text)
        return self.event(voice, text, {"syllable": text}, line)

    def event(self, voice: str, written: str, fields: dict[str, str], line: int | None) -> Record:
        label = f"{written[:40]} in {voice[:40]}"
        return self.document.add("event", "", fields | {"voice": voice}, line, label=label)

    def mark(self, event: Record, text: str) -> None:
        """What hangs on a note: a slur, tie, dynamic or articulation. They may be written in any order."""
        if event.data is None:
            event.data = []
        event.data.append(text)

    def finish(self) -> None:
        for event in self.document["event"]:
            if event.data:
                event.fields["marks"] = " ".join(sorted(event.data))
