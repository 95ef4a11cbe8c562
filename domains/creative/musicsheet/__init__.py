"""Sheet music in LilyPond, MusicXML, ABC or Humdrum."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    divide,
    exact,
    mean,
    on_text,
    proportion,
    ratio,
    weighted,
)
from docrelay.scoring.pairing import blocks
from docrelay.scoring.similarity import as_numbers
from docrelay.scoring.tracing import aligned
from domains.creative.musicsheet.abc import read_abc
from domains.creative.musicsheet.humdrum import read_humdrum
from domains.creative.musicsheet.lilypond import Reader
from domains.creative.musicsheet.musicxml import read_musicxml
from domains.creative.musicsheet.notes import Sheet
from domains.creative.musicsheet.wording import in_words
from domains.readers.precedence import keep_precedence
from domains.readers.renames import adopt_names

_READERS = {"abc": read_abc, "krn": read_humdrum, "musicxml": read_musicxml, "xml": read_musicxml}

Notes = list[tuple[int, Fraction]]


def parse(files: Files, document: Document) -> None:
    sheet = document.extra["sheet"] = Sheet(document)
    lilypond = Reader(sheet)
    for name, text in document.each_file(files):
        if read := _READERS.get(name.rpartition(".")[2]):
            read(text, sheet)
        else:
            lilypond.read(text)
    sheet.finish()
    _sort(document)


def _sort(document: Document) -> None:
    """Order means something within a voice, and nothing between voices."""
    document["event"].sort(key=lambda event: event["voice"])


def reconcile(seed: Document, candidate: Document) -> None:
    adopt_names(seed, candidate, "voice", "event")
    _sort(candidate)
    keep_precedence(seed, candidate, _variables, _commands)
    _mark_changed_beams(seed, candidate)


def _mark_changed_beams(seed: Document, candidate: Document) -> None:
    """Only runs whose notes are intact are looked at, so a lost or changed note causes no second entry."""
    if not seed.extra["sheet"].runs or "sheet" not in candidate.extra:
        return
    runs = {tuple(note.event for note in run): run for run in candidate.extra["sheet"].runs}
    ours, theirs = seed["event"], candidate["event"]
    numbers = as_numbers((event.identity for event in ours), (event.identity for event in theirs))
    partners = {ours[row]: theirs[column] for row, column in aligned(*numbers)}
    for run in seed.extra["sheet"].runs:
        same_run = runs.get(tuple(partners.get(note.event) for note in run), [])
        for old, new in zip(run[1:], same_run[1:], strict=False):
            if old.joined != new.joined:
                new.event.fields["beam"] = "joined" if new.joined else "broken"


def _variables(document: Document) -> list[tuple[Record, str]]:
    """LilyPond needs a variable before its first use."""
    return [(voice, f"\\{voice.key}") for voice in document["voice"]]


def _commands(document: Document) -> list[tuple[Record, str]]:
    return [(event, event["sign"]) for event in document["event"] if event["sign"].startswith("\\")]


def _pitches(notes: Notes) -> str:
    return "".join(chr(65 + pitch_class) for pitch_class, _ in notes)


def _lengths(notes: Notes) -> list[tuple[int, int]]:
    return [duration.as_integer_ratio() for _, duration in notes]


def _paired_voices(seed: dict[str, Notes], candidate: dict[str, Notes]) -> list[tuple[Notes, Notes]]:
    """By name or else, so that a voice may come in pieces, each piece with the voice it most resembles."""
    if seed.keys() == candidate.keys():
        return [(notes, candidate[name]) for name, notes in seed.items()]
    pairs: list[tuple[Notes, Notes]] = [(notes, []) for notes in seed.values()]
    pieces = list(candidate.values())
    for rows, columns in blocks(list(range(len(pairs))), list(range(len(pieces)))):
        nearest = on_text(_pitches)([pairs[n][0] for n in rows], [pieces[n] for n in columns]).argmax(axis=0)
        for column, row in zip(columns, nearest, strict=True):
            pairs[rows[row]][1].extend(pieces[column])
    return pairs


def _best(
    seed: Notes, candidate: Notes, voices: list[tuple[Notes, Notes]], view: Callable[[Notes], Sequence[Hashable]]
) -> float:
    """The better of all voices strung together and the mean over voices, weighted by length."""
    sizes = [max(len(a), len(b)) for a, b in voices]
    by_voice = sum(ratio(view(a), view(b)) * size for (a, b), size in zip(voices, sizes, strict=True))
    return max(ratio(view(seed), view(candidate)), divide(by_voice, sum(sizes), empty=0.0))


def formula(seed: Document, candidate: Document) -> Components:
    ours: Sheet = seed.extra["sheet"]
    theirs: Sheet = candidate.extra["sheet"]
    pairs = _paired_voices(ours.voices, theirs.voices)
    before, after = ([note for notes in side.voices.values() for note in notes] for side in (ours, theirs))
    structure = [exact(ours.facts.get(fact), theirs.facts.get(fact)) for fact in ours.facts | theirs.facts]
    if ours.voices or theirs.voices:
        structure.append(proportion(len(ours.voices), len(theirs.voices)))
    return weighted(
        note_sequence_score=(0.35, _best(before, after, pairs, _pitches)),
        rhythm_score=(0.25, _best(before, after, pairs, _lengths)),
        dynamics_score=(0.15, ratio(ours.dynamics, theirs.dynamics)),
        lyrics_score=(0.15, ratio(ours.syllables, theirs.syllables)),
        structural_score=(0.10, mean(structure)),
    )


DOMAIN = Domain(
    title="Sheet music",
    about="Voices of notes with their dynamics and lyrics, in LilyPond, or else in MusicXML, ABC or Humdrum.",
    reads=("*.ly", "*.ily", "*.musicxml", "*.xml", "*.abc", "*.krn"),
    typical=("*.ly", "*.musicxml", "*.abc", "*.krn"),
    lists={
        "voice": "the name of a variable, part, tune or spine",
        "event": "a note, chord or rest (pitch with octave, duration, marks, beam), a syllable or any other sign",
        "setting": "the value of a header field, page setting, version or include",
    },
    ordered=("event",),
    strict_spaces=True,
    drawing="domains.pictures.musicsheet:draw",
    parse=parse,
    reconcile=reconcile,
    in_words=in_words,
    formula=formula,
    weighs=("event",),
    scored_by="0.35 pitch classes + 0.25 durations + 0.15 dynamics + 0.15 syllables + 0.10 key, time, credits, voices.",
    departures=(
        "MusicXML, ABC and Humdrum are read, and so are notes and lyrics written straight into `\\score`.",
        "The notes of a chord last as long as the chord, `q` repeats it, and only notes and rests set the duration.",
        "A missing brace does not swallow the variables after it.",
    ),
)
