"""A comparison in words for the terminal: repeats grouped, changes marked, invisible characters shown."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rapidfuzz.distance import Postfix, Prefix

from docrelay.core.terminal import printable
from docrelay.grading.diff.changes import Piece, pieces
from docrelay.grading.diff.result import FILE, MIXED
from docrelay.scoring.damage import Entry, summary_lines

_RED, _GREEN, _BOLD, _DIM = "31", "32", "1", "2"
_REVERSED, _NOT_REVERSED = "\x1b[7m", "\x1b[27m"
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"  # Printable to Python, yet drawn as nothing.
_PLACES_SHOWN = 6
_LONG_WORD = 24


class DiffText:
    def __init__(self, *, colour: bool, with_files: bool) -> None:
        self._colour, self._with_files = colour, with_files

    def lines(self, evaluation: Mapping[str, Any]) -> Iterator[str]:
        unreadable = set()
        for file in evaluation["files"]:
            if "detailed_error" in file:
                unreadable.update(file["names"])
                where = f"{', '.join(file['names'])}: " if self._with_files else ""
                yield _shown(f"{where}Nothing can be read: {file['detailed_error']}")
        damage = evaluation["damage"]
        if unreadable and not self._with_files:
            damage = []
        grouped = {index for repeat in evaluation["repeats"] for index in repeat["entries"]}
        single = [entry for index, entry in enumerate(damage) if index not in grouped]
        for entry in sorted(single, key=self._reading_order):
            if entry["file"] not in unreadable or entry["list"] == FILE:
                yield self._entry(entry)
        for repeat in evaluation["repeats"]:
            yield from self._repeat(repeat, [damage[index] for index in repeat["entries"]])
        for note in evaluation["notes"]:
            yield self._painted(_shown(note), _DIM)
        *_, totals = summary_lines({**evaluation, "damage": []})
        yield totals

    def _reading_order(self, entry: Entry) -> tuple[str, int]:
        return entry["file"] if self._with_files else "", entry.get("line", 0)

    def _entry(self, entry: Entry) -> str:
        before, after = entry.get("before", ""), entry.get("after", "")
        key = entry.get("key", "")
        # A record with no name goes by its text, which is about to be shown anyway.
        start = " ".join(key.removesuffix("…").split())
        is_own_text = len(start) > 20 or " " in start or start in (before, after)
        if entry["list"] == FILE or (is_own_text and any(start in " ".join(text.split()) for text in (before, after))):
            key = ""
        elif key.endswith("…") and before.startswith("…"):
            key = f"{key[:30]}…"
        subject = f"{entry['list']} {key}".strip()
        if entry.get("place", key) != key:
            subject += f" at {entry['place']}"
        if entry["kind"] == "changed":
            what = f"{_shown(entry.get('field', ''))} {self._change(before, after)}"
        else:
            content = f" ({_shown(before or after)})" if before or after else ""
            what = self._painted(entry["kind"] + content, {"lost": _RED, "invented": _GREEN}.get(entry["kind"], _BOLD))
        location = self._location(entry)
        description = f"{_shown(subject)}: {what}"
        return f"{self._painted(location, _BOLD)}: {description}" if location else description

    def _location(self, entry: Entry) -> str:
        parts = [entry["file"]] if self._with_files else []
        if "line" in entry:
            parts.append(f"line {entry['line']}")
        return _shown(", ".join(parts))

    def _repeat(self, repeat: Mapping[str, Any], entries: Sequence[Entry]) -> Iterator[str]:
        yield f"{len(entries)} times: {self._replaced(Piece(repeat['before'], repeat['after']))}"
        places: dict[str, list[str]] = {}
        for entry in entries:
            place = entry.get("place") or (f"line {entry['line']}" if "line" in entry else entry.get("key", ""))
            places.setdefault(entry["file"], []).append(place)
        for file, found in places.items():
            more = f" and {len(found) - _PLACES_SHOWN} more" if len(found) > _PLACES_SHOWN else ""
            where = f"{file}, " if self._with_files else ""
            yield _shown(f"  {where}{', '.join(found[:_PLACES_SHOWN])}{more}")

    def _change(self, before: str, after: str) -> str:
        """Once, with what changed marked in place; or both values whole, where they have little in common."""
        parts = pieces(before, after)
        kept = sum(len(piece.before) for piece in parts if piece.before == piece.after)
        shorter = min(len(before), len(after))
        is_one_long_word = len(parts) == 1 and shorter >= _LONG_WORD
        if (not kept or 2 * kept < shorter) and not is_one_long_word:
            return self._replaced(Piece(before, after))
        return "".join(_shown(piece.before) if piece.before == piece.after else self._marked(piece) for piece in parts)

    def _replaced(self, piece: Piece) -> str:
        old, new = self._sides(piece)
        return f"{old or '(none)'} -> {new or '(none)'}"

    def _marked(self, piece: Piece) -> str:
        start, core, end = _trimmed(piece) if len(piece.before) >= _LONG_WORD else ("", piece, "")
        old, new = self._sides(core)
        marks = [f"[-{old}-]" if old else "", f"{{+{new}+}}" if new else ""]
        return _shown(start) + "".join(marks) + _shown(end)

    def _sides(self, piece: Piece) -> tuple[str, str]:
        """In colour, the very characters that differ stand out."""
        start, core, end = _trimmed(piece)
        sides = []
        for middle, colour in ((core.before, _RED), (core.after, _GREEN)):
            differing = _revealed(middle)
            if self._colour and differing:
                differing = _REVERSED + differing + _NOT_REVERSED
            sides.append(self._painted(_shown(start) + differing + _shown(end), colour))
        return sides[0], sides[1]

    def _painted(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self._colour and text else text


def reading(evaluation: Mapping[str, Any]) -> str:
    """Such as `Read as json (3 files), text (1 file)`."""
    if evaluation["domain"] != MIXED:
        return f"Read as {evaluation['domain']}"
    domains = {name: file["domain"] for file in evaluation["files"] for name in file["names"]}
    counts = Counter(domains.values()).most_common()
    parts = [f"{domain} ({count:,} file{'' if count == 1 else 's'})" for domain, count in counts]
    return f"Read as {', '.join(parts)}" if parts else "There is no file to compare"


def _trimmed(piece: Piece) -> tuple[str, Piece, str]:
    """The common start, what differs, and the common end."""
    start = piece.before[: Prefix.similarity(piece.before, piece.after)]
    old, new = piece.before[len(start) :], piece.after[len(start) :]
    end = old[len(old) - Postfix.similarity(old, new) :]
    return start, Piece(old.removesuffix(end), new.removesuffix(end)), end


def _shown(text: str) -> str:
    return printable(text.replace("\n", "↵"))


def _revealed(text: str) -> str:
    """Characters that changed must be seen, even spaces and those that only modify their neighbour."""
    if not text.strip(" \t\n"):
        return _shown(text).replace(" ", "·")
    is_unseen = all(letter in _BLANK_LETTERS or unicodedata.category(letter) == "Mn" for letter in text)
    return ascii(text)[1:-1] if is_unseen else _shown(text)
