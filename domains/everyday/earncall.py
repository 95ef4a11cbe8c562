"""Transcripts of earnings calls."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from docrelay.scoring import Components, Document, Domain, Files, Record, divide, mean, ratio, weighted
from domains.readers.plain_text import is_rule, plain, unbulleted
from domains.readers.prose import unwrapped

# A name, and perhaps a role or firm after a comma, dash or bracket.
_LABEL = re.compile(r"(([^\W\d_][\w.' -]{0,60}?)(?:(?:, | [-–—]+ | ?[(\[])(?:[^:]|:\d){1,100}?)?) ?:(?!\d|//) ?(.*)")
_PARTICLES = {"al", "bin", "da", "de", "del", "della", "den", "der", "di", "dos", "du", "el", "la", "le", "van", "von"}
_SMALL_WORDS = {"of", "and", "at", "for", "the"}
_WORD = re.compile(r"(?<![\w'.-])(?:[a-z]{1,2}['-](?=[A-Z]))?(\w+)")
_NUMBER = r"(?<![\d,])\d[\d,]*+(?:\.\d++)?"
_FIGURE = re.compile(rf"\${_NUMBER}(?: ?[mb]illion)?|{_NUMBER}(?:%| ?[mb]illion| ?basis points| ?bps)")
_WRAPPED_WIDTHS = range(50, 133)


class Turn(NamedTuple):
    speaker: str
    text: str


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        lines = ["" if is_rule(line) else line for line in map(plain, text.split("\n"))]
        starts = dict(_starts(lines))
        bounds = [*starts, len(lines)]
        for n, line in enumerate(lines[: bounds[0]], 1):
            if line:
                document.add("heading", "", {"text": line}, n)
        for (n, label), end in zip(starts.items(), bounds[1:], strict=True):
            _add_turn(document, Turn(label[1], unwrapped([label[3], *lines[n + 1 : end]])), n + 1)


def _starts(lines: list[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """In the middle of a wrapped sentence, only a name that also opens a turn elsewhere is a speaker."""
    matches = enumerate(_LABEL.match(unbulleted(line)) for line in lines)
    labels = {n: label for n, label in matches if label and _is_name(label)}
    sure = {label[1] for n, label in labels.items() if not (n and _runs_on(lines[n - 1]))}
    return ((n, label) for n, label in labels.items() if label[1] in sure)


def _is_name(label: re.Match[str]) -> bool:
    name, role = _WORD.findall(label[2]), _WORD.findall(label[1][len(label[2]) :])
    if len(name) == 2 and not role:  # Transcribers also write `Unidentified analyst`.
        return not name[0].islower()
    words = [word for word in name if word not in _PARTICLES] + [word for word in role if word not in _SMALL_WORDS]
    return len(name) <= 6 and not name[-1].islower() and not any(word[0].islower() for word in words)


def _runs_on(line: str) -> bool:
    return len(line) in _WRAPPED_WIDTHS and (line[-1].isalnum() or line[-1] in ",;")


def _add_turn(document: Document, turn: Turn, line: int | None, file: str | None = None) -> None:
    opening = " ".join(turn.text.split(" ", 5)[:5])
    document.add("turn", opening, turn._asdict(), line, data=turn, label=f'of {turn.speaker} "{opening}"', file=file)


def _before_colons(document: Document) -> set[str]:
    """The last few words before each colon inside a turn."""
    clauses = (clause.rsplit(" ", 6)[-6:] for turn in document.data("turn") for clause in turn.text.split(":")[:-1])
    return {" ".join(words[n:]) for words in clauses for n in range(len(words))}


def reconcile(seed: Document, candidate: Document) -> None:
    """Names take the seed's capitals, and a `Guidance:` that wrapping brought to the margin is no speaker."""
    names = dict.fromkeys(turn.speaker for turn in seed.data("turn"))
    speakers = {name.casefold(): name for name in names}
    turns: list[tuple[str, list[str], Record]] = []
    for record in candidate.lists.pop("turn", []):
        speaker, text = record.data
        if turns and speaker.casefold() not in speakers and speaker in seed.view(_before_colons):
            turns[-1][1].extend([f"{speaker}:", text])
        else:
            name = speaker if speaker in names else speakers.get(speaker.casefold(), speaker)
            turns.append((name, [text], record))
    for speaker, texts, first in turns:
        _add_turn(candidate, Turn(speaker, unwrapped(texts) if len(texts) > 1 else texts[0]), first.line, first.file)


def _by_count(document: Document) -> dict[tuple[str, int], str]:
    """Each text under its speaker and the number of turns that speaker has had."""
    counts: Counter[str] = Counter()
    texts = {}
    for turn in document.data("turn"):
        speaker = turn.speaker.casefold()
        counts[speaker] += 1
        texts[speaker, counts[speaker]] = turn.text
    return texts


def _figures(document: Document) -> list[str]:
    text = "\n".join(record["text"] for record in document["heading"] + document["turn"])
    return [figure.replace(" ", "") for figure in _FIGURE.findall(text.lower())]


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed.view(_by_count), _by_count(candidate)
    texts = (ratio(text, theirs[turn]) if turn in theirs else 0.0 for turn, text in ours.items())
    figures, other_figures = seed.view(_figures), _figures(candidate)
    present = set(other_figures)
    kept = sum(figure in present for figure in figures)
    return weighted(
        score_content=(0.40, mean(texts, empty=float(not theirs))),
        score_metrics=(0.35, divide(2 * kept, len(figures) + len(other_figures))),
        score_speaker_sequence=(0.25, ratio([name for name, _ in ours], [name for name, _ in theirs])),
    )


DOMAIN = Domain(
    title="Earnings calls",
    about="A transcript in which each turn opens with `Speaker Name:` and may run over several lines.",
    reads=("*.txt",),
    typical=("*earnings*.txt",),
    lists={
        "turn": "its speaker and every word; not its line breaks or the shape of its quotes",
        "heading": "a line before the first turn",
    },
    ordered=("turn", "heading"),
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("turn",),
    scored_by="0.40 text ratio of each speaker's turns, paired by count + 0.35 figures kept + 0.25 order of speakers.",
    departures=(
        "A name with an initial, an accent, a role or bold marks is a speaker; `Now to guidance:` is not.",
        "Every text file is read, not just the first file.",
    ),
)
