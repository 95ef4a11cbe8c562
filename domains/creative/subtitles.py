"""SubRip captions."""

import re
from itertools import pairwise
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    by_assignment,
    jaccard,
    on_text,
    proportion,
    ratio,
    squeeze,
    weighted,
)

_TIME = r"(?:00:)??([\d?]{1,4}[:.,][\d?]{1,4}[:.,][\d?]{1,4}(?:[:.,][\d?]{1,6})?)"
_STANDARD_TIME = re.compile("[0-9]{2}:[0-5][0-9]:[0-5][0-9],[0-9]{3}")
_TIMES = re.compile(rf"\s*{_TIME} *-[ -] *> *{_TIME}(?![\d:,])(.*)")
_STANDARD = re.compile(r"\d+:\d\d:\d\d,\d{3} +--> +\d+:\d\d:\d\d,\d{3}")
_NEXT_SPEAKER = re.compile(r"\n(?=[-–])")  # A dash marks one only at the start of a line.
_SPEAKER = re.compile(r"[A-Z][A-Z '.]{1,60}(?:\([^)\n]{0,80}\))?(?: ?\n|: ?\s*(?=\S))")


class Cue(NamedTuple):
    place: int
    start: int
    end: int
    words: str


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        lines = [line.strip() for line in text.split("\n")]
        times = {n: found for n, line in enumerate(lines) if ">" in line and (found := _TIMES.match(line))}
        # A cue begins at its number, if it has one. The numbers themselves only count the cues.
        counted = {n + 1 for n, line in enumerate(lines) if line.removesuffix(".").isdigit()}
        bounds = [*((n - 1 if n in counted else n, n) for n in times), (len(lines), 0)]
        for n, line in enumerate(lines[: bounds[0][0]], 1):
            document.unread(line, n)
        for (first, n), (following, _) in pairwise(bounds):
            _add_cue(document, times[n], "\n".join(filter(None, lines[n + 1 : following])), first + 1)
        _check_layout(document, lines, bounds[:-1])


def _check_layout(document: Document, lines: list[str], cues: list[tuple[int, int]]) -> None:
    """Slips that strict players reject. Each cue is its first line and that of its times."""
    firsts = {first for first, _ in cues}
    resumed = (n for n in range(cues[0][1] + 1, len(lines)) if lines[n] and not lines[n - 1]) if cues else ()
    slips = {
        "a cue has a blank line in it": [n for n in resumed if n not in firsts],
        "times are not written as 00:00:00,000 --> 00:00:00,000": [n for _, n in cues if not _STANDARD.match(lines[n])],
        "a cue has no number": [n for first, n in cues if first == n],
        "a cue has no blank line before it": [first for first, _ in cues[1:] if lines[first - 1]],
    }
    for what, places in slips.items():
        if places:
            document.problem(what, places[0] + 1)


def _add_cue(document: Document, times: re.Match[str], text: str, line: int) -> None:
    (start, shown), (end, hidden) = _moment(times[1]), _moment(times[2])
    fields = {
        "start": shown,
        "end": hidden,
        "text": squeeze(_NEXT_SPEAKER.sub(" ⏎ ", text)),
        "position": squeeze(times[3]),
    }
    speaker = _SPEAKER.match(text)
    words = squeeze(text[speaker.end() :]) if speaker else squeeze(text)
    document.add(
        "cue", "", fields, line, data=Cue(len(document["cue"]), start, end, words.lower()), label=f"at {shown}"
    )


def _moment(text: str) -> tuple[int, str]:
    """In milliseconds, and in the standard spelling."""
    if _STANDARD_TIME.fullmatch(text):
        return int(text[:2]) * 3_600_000 + int(text[3:5]) * 60_000 + int(text[6:8] + text[9:]), text
    hours, minutes, seconds, thousandths = map(int, [*re.split("[:.,]", text.replace("?", "0")), "0"][:4])
    time = ((hours * 60 + minutes) * 60 + seconds) * 1000 + thousandths
    return time, f"{time // 3_600_000:02}:{time // 60_000 % 60:02}:{time // 1000 % 60:02},{time % 1000:03}"


def _ranks(document: Document) -> dict[Cue, int]:
    return {cue: rank for rank, cue in enumerate(sorted(document.data("cue"), key=lambda cue: cue.start))}


def _words(cue: Cue) -> str:
    return cue.words


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed.data("cue"), candidate.data("cue")
    cues = by_assignment(ours, theirs, on_text(_words), identity=_words)
    timing = cues.mean(lambda a, b: (proportion(a.start, b.start) + proportion(a.end, b.end)) / 2)
    sequence = ratio([seed.view(_ranks)[a] for a, _ in cues], [candidate.view(_ranks)[b] for _, b in cues])
    return weighted(
        entry_coverage_score=(0.20, jaccard(map(_words, ours), map(_words, theirs))),
        text_accuracy_score=(0.40, cues.recall * cues.mean(lambda a, b: ratio(a.words, b.words))),
        timing_accuracy_score=(0.25, cues.recall * timing),
        sequence_score=(0.15, cues.recall * sequence),
    )


DOMAIN = Domain(
    title="SubRip captions",
    about="Numbered cues, each with a start time, an end time and one or more lines of text.",
    reads=("*.srt",),
    typical=("*.srt",),
    lists={"cue": "its start, end, text with tags and speaker, and screen position; not its number or line breaks"},
    ordered=("cue",),
    parse=parse,
    formula=formula,
    weighs=("cue",),
    scored_by="0.20 distinct texts kept + 0.40 text ratio + 0.25 timing (smaller / larger) + 0.15 order by start time.",
    departures=(
        "Text outside a cue is skipped; the published reader gives up on the whole file.",
        "Cues with the same text pair in the order they stand.",
    ),
)
