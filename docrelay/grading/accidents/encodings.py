"""How a text is saved: its encoding, its byte-order mark and its line ends."""

import codecs
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

from docrelay.grading.accidents.alignment import Hunk, equal_pairs, gaps
from docrelay.grading.accidents.edit import split_lines

UTF8 = "utf-8"
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: UTF8,
}
_LEGACY = (
    *("cp1252", "latin-1", "iso8859-15", "cp1250", "iso8859-2", "cp1251", "koi8-r", "cp1253", "cp1254", "cp1255"),
    *("cp1256", "cp1257", "cp874", "mac-roman", "cp437", "cp850", "cp866", "cp932", "euc-jp", "gbk", "cp949", "big5"),
)
_UNDECODED = re.compile("[\udc80-\udcff]")
_FOREIGN = re.compile(r"[^\x00-\x7f]+")
_END_NAMES = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}


@dataclass(frozen=True)
class Decoded:
    """Bytes that the encoding does not explain are kept as surrogates, so that `encoded` gives them back."""

    text: str
    encoding: str
    has_mark: bool

    def encoded(self) -> bytes:
        return (f"\ufeff{self.text}" if self.has_mark else self.text).encode(self.encoding, "surrogateescape")

    @property
    def is_legacy(self) -> bool:
        return not self.text.isascii() and bool(_UNDECODED.search(self.text))


def decode_both(before: bytes, after: bytes) -> tuple[Decoded, Decoded]:
    """A legacy encoding is never guessed. It is named only where it makes one side's words those of the other."""
    old, new = _decode(before), _decode(after)
    if old.is_legacy and not new.is_legacy:
        return _read_like(old, new.text), new
    if new.is_legacy and not old.is_legacy:
        return old, _read_like(new, old.text)
    return old, new


def first_undecoded(lines: list[str]) -> int:
    return next(place for place, line in enumerate(lines) if _UNDECODED.search(line))


def _decode(data: bytes) -> Decoded:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            with suppress(UnicodeError):
                errors = "surrogateescape" if encoding == UTF8 else "strict"
                return Decoded(data[len(mark) :].decode(encoding, errors), encoding, has_mark=True)
    for encoding, high_bytes in (("utf-16-le", data[1:400:2]), ("utf-16-be", data[:400:2])):
        if len(high_bytes) / 2 < high_bytes.count(0) and data[:400].count(0) < 1.2 * len(high_bytes):
            with suppress(UnicodeError):
                return Decoded(data.decode(encoding), encoding, has_mark=False)
    return Decoded(data.decode(UTF8, "surrogateescape"), UTF8, has_mark=False)


def _read_like(legacy: Decoded, other: str) -> Decoded:
    data, words = legacy.text.encode(UTF8, "surrogateescape"), set(_FOREIGN.findall(other))
    best, most = legacy, len(words.intersection(_FOREIGN.findall(legacy.text)))
    for encoding in _LEGACY if words else ():
        with suppress(UnicodeError):
            text = data.decode(encoding)
            shared = len(words.intersection(_FOREIGN.findall(text)))
            if shared > most and text.encode(encoding) == data and not legacy.has_mark:
                best, most = replace(legacy, text=text, encoding=encoding), shared
    return best


def split_ends(text: str) -> tuple[list[str], list[str]]:
    """The lines, each ending in `\\n`, and the ends that they had. A lone CR ends a line only where they prevail."""
    if "\r" not in text:
        lines = split_lines(text)
        return lines, ["\n" if line.endswith("\n") else "" for line in lines]
    has_lone_returns = text.count("\r") - text.count("\r\n") - text.count("\r\r\n") > text.count("\n")
    *parts, last = re.split(r"(\r\n|\r|\n)" if has_lone_returns else r"(\r{0,2}\n)", text)
    lines, ends = [f"{line}\n" for line in parts[::2]], parts[1::2]
    return ([*lines, last], [*ends, ""]) if last else (lines, ends)


def usual_end(ends: list[str]) -> str:
    counts = Counter(filter(None, ends))
    return max(counts, key=counts.__getitem__, default="")


def end_name(end: str) -> str:
    return _END_NAMES.get(end, "CR CR LF")


def rightful_ends(old: list[str], old_ends: list[str], new: list[str], new_ends: list[str]) -> list[str]:
    """The end that each new line should have. Where the earlier file mixed them, a line that stayed keeps its own."""
    usual = usual_end(old_ends)
    if len(set(old_ends) - {""}) < 2:
        return [usual or end for end in new_ends]
    pairs = equal_pairs(old, new)
    ends = list(new_ends)
    for old_place, new_place in pairs:
        ends[new_place] = old_ends[old_place]
    if ends != new_ends:  # They were converted, and those of the edited lines with them.
        for hunk in gaps(pairs, Hunk(range(len(old)), range(len(new)))):
            for step, place in enumerate(hunk.new):
                nearest = min(hunk.old.start + step, hunk.old.stop - 1)
                ends[place] = old_ends[max(nearest, 0)] or usual
    return ends
