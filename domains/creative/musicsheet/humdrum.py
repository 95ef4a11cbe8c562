"""Humdrum scores. Each spine is a voice, and music21 reads the notes of `**kern`."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from docrelay.scoring import numbered, squeeze
from domains.creative.musicsheet.notes import Sheet, Tone, tone

_PITCH_AND_LENGTH = re.compile(r"\d+(?:%\d+)?\.*|([a-gA-G])\1*[#-]*|r")
_FACTS = {"!!!OTL": "title", "!!!COM": "composer", "!!!LAR": "arranger"}


class Spine(NamedTuple):
    voice: str
    kind: str


@lru_cache(maxsize=4096)
def _note(text: str) -> tuple[list[Tone], Fraction, str] | None:
    """The tones, the length and all the other signifiers."""
    from music21.exceptions21 import Music21Exception
    from music21.humdrum.spineParser import hdStringToNote

    parts = [part[0] for part in _PITCH_AND_LENGTH.finditer(text)]
    if len(parts) > 2 or len(text) > 40:
        return None
    try:
        note = hdStringToNote("".join(parts))
        tones = [tone(pitch.step, pitch.alter, pitch.octave) for pitch in note.pitches]
        duration = Fraction(note.duration.quarterLength) / 4 if re.search(r"\d", text) else Fraction(0)
    except (Music21Exception, ValueError, ArithmeticError, LookupError):
        return None
    return tones, duration, "".join(sorted(_PITCH_AND_LENGTH.sub("", text)))


def read_humdrum(text: str, sheet: Sheet) -> None:
    spines: list[Spine] = []
    for line, content in numbered(text):
        cells = [squeeze(cell) for cell in content.strip().split("\t") if cell.strip()]
        if content.startswith("!!"):
            sheet.document.comment(content.lstrip("!"), line)
            key, _, value = content.partition(":")
            if key in _FACTS:
                sheet.facts[_FACTS[key]] = value.strip().lower()
        elif cells and not spines and all(cell.startswith("**") for cell in cells):
            for cell in cells:
                voice = f"spine {len(sheet.document['voice']) + 1}"
                sheet.document.add("voice", voice, {"name": voice, "kind": cell}, line)
                spines.append(Spine(voice, cell))
        elif cells and spines:
            if len(cells) != len(spines):
                sheet.document.problem(f"{len(cells)} fields for {len(spines)} spines", line)
            for spine, cell in zip(spines, cells, strict=False):
                _add(sheet, spine, cell, line)
            sheet.document.unread(" ".join(cells[len(spines) :]), line)
            if len(cells) == len(spines) and content.startswith("*"):
                spines = _rearranged(spines, cells)
        else:
            sheet.document.unread(content, line)
    if spines:
        sheet.document.problem("a spine is not ended by *-")


def _add(sheet: Sheet, spine: Spine, cell: str, line: int) -> None:
    if cell in ("*", "!", "*-") or (cell == "." and spine.kind == "**kern"):
        return  # In any other spine a `.` is all that says which note the next entry goes with.
    is_data = not cell.startswith(("*", "!", "=")) and cell != "."
    read = [_note(part) for part in cell.split()] if is_data and spine.kind == "**kern" else []
    notes = [note for note in read if note]
    if notes and len(notes) == len(read):
        event = sheet.note(spine.voice, cell, [each for note in notes for each in note[0]], notes[0][1], line)
        for tones, duration, signifiers in notes:
            mark = signifiers if duration == notes[0][1] else f"{signifiers} {duration}"
            if mark:
                sheet.mark(event, f"{tones[0].name}:{mark}" if tones and len(notes) > 1 else mark)
    elif is_data and spine.kind in ("**text", "**silbe"):
        sheet.syllable(spine.voice, cell, line)
    else:
        sheet.sign(spine.voice, cell, line)
        if is_data and spine.kind == "**dynam":
            sheet.dynamics.append(cell)
        if fact := re.match(r"\*(?:(k)\[|M\d)", cell):
            sheet.facts.setdefault("key" if fact[1] else "time", cell)


def _rearranged(spines: list[Spine], cells: list[str]) -> list[Spine]:
    """The spines after a line that splits, joins, adds, exchanges or ends some."""
    exchanged = [spine for spine, cell in zip(spines, cells, strict=True) if cell == "*x"]
    after: list[Spine] = []
    for spine, cell, before in zip(spines, cells, ["", *cells], strict=False):
        if cell == "*x":
            after.append(exchanged.pop())
        elif cell.startswith("**"):
            after.append(spine._replace(kind=cell))
        elif cell != "*-" and not cell == before == "*v":
            after += [spine, spine._replace(voice=f"{spine.voice[:100]}b")] if cell in ("*^", "*+") else [spine]
    return after
