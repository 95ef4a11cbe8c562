"""Characters that a wrong decoding has garbled or lost."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from docrelay.grading.accidents.edit import Accident, Edit, excerpt, one_line
from docrelay.grading.accidents.swaps import Swap, find_swaps, swapped_back

_FOREIGN = r"[^\x00-\x7f]+"
_CODE_PAGES = ("cp1252", "latin-1", "mac-roman", "cp437", "cp850", "cp1250", "cp1251")
# How accented Latin letters, punctuation, emoji and a byte-order mark begin when they are read in a code page.
_TELLTALES = {
    "cp1252": re.compile("[ÃÂ][^\x00-\x7f]|â[€\x80-\x9f†œš][^\x00-\x7f]|ð[Ÿ\x9f]|ï»¿"),
    "mac-roman": re.compile("√[©®°±§º∂†]|‚[Äúö][^\x00-\x7f]|\uf8ffü|Ôªø"),
    "cp437": re.compile("├[⌐¿í▒ñ]|Γ[Ç£Ü¥][^\x00-\x7f]|≡ƒ|∩╗┐"),
}
_MOST_LAYERS = 3


def mojibake(edit: Edit) -> Iterator[Accident]:
    """UTF-8 that was read in a code page and saved again."""
    runs = {run for run in re.findall(_FOREIGN, edit.written_text) if len(run) > 1}
    runs -= set(re.findall(_FOREIGN, edit.old_text)) if runs else set()
    if not runs:
        return
    originals = _originals(runs, edit)
    for place, line in edit.written.items():
        garbled = [run for run in re.findall(_FOREIGN, line) if run in originals]
        if garbled:
            repaired = re.sub(_FOREIGN, lambda found: originals.get(found[0], found[0]), line)
            message = f"{excerpt(originals[garbled[0]])} was garbled into {excerpt(garbled[0])}"
            yield Accident("mojibake", message, one_line(place), [repaired])


def _originals(runs: set[str], edit: Edit) -> dict[str, str]:
    removed = set(re.findall(_FOREIGN, edit.removed_text))
    letters = set("".join(removed))
    for code_page in _CODE_PAGES:
        # A strict reader loses the bytes that the code page leaves out, so only the earlier text can tell those.
        lossy = {run.encode(errors="replace").decode(code_page, "replace"): run for run in sorted(removed)}
        originals = {run: _ungarbled(run, code_page, removed) or lossy.get(run, "") for run in runs}
        originals = {run: original for run, original in originals.items() if original}
        if any(not letters.isdisjoint(original) and not letters.issuperset(run) for run, original in originals.items()):
            return originals
        if not removed.isdisjoint(originals.values()):
            return originals
    for code_page, telltale in _TELLTALES.items():  # The garbled text is all new.
        originals = {run: _ungarbled(run, code_page, removed) for run in runs}
        originals = {run: original for run, original in originals.items() if original}
        if any(map(telltale.match, originals)) and not telltale.search(edit.old_text):
            return originals
    return {}


def _ungarbled(run: str, code_page: str, known: set[str]) -> str:
    """Empty if the run is not UTF-8 in that code page."""
    original = ""
    with suppress(UnicodeError):
        for _ in range(_MOST_LAYERS):
            original = (original or run).translate(_to_bytes(code_page)).encode("latin-1").decode()
            if original in known:
                break
    return original


@cache
def _to_bytes(code_page: str) -> dict[int, int]:
    return {ord(letter): byte for byte in range(128, 256) for letter in bytes([byte]).decode(code_page, "ignore")}


def replacement_characters(edit: Edit) -> Iterator[Accident]:
    """U+FFFD, or a question mark, where a character or a legacy byte was."""
    has_marks = "?" in edit.written_text and not edit.removed_text.isascii()
    if "\ufffd" not in edit.written_text and not has_marks:
        return
    repairs: list[tuple[Swap, str | None, str]] = []
    is_first = "\ufffd" not in edit.old_text
    for swap in find_swaps(edit, r"(?:[^\x00-\x7f]|\?)+", lambda _: "\ufffd"):
        if "\ufffd" in swap.text:
            restored = _restored(swap.text, swap.was or "")
            if restored is not None and restored != swap.text:
                repairs.append((swap, restored, "a character or a legacy byte was replaced by U+FFFD"))
            elif (is_first or (swap.was and restored is None)) and not _is_named(edit, swap):
                repairs.append((swap, None, "U+FFFD stands for a character that is lost"))
        elif swap.was and (swap.is_alone or swap.is_embedded) and _became_question_marks(swap.was, swap.text):
            repairs.append((swap, swap.was, f"{excerpt(swap.was)} was replaced by {excerpt(swap.text)}"))
    yield from swapped_back(edit, "replacement-character", repairs)


def _is_named(edit: Edit, swap: Swap) -> bool:
    """Code that deals with the character quotes it alone."""
    around = edit.new[swap.place][max(swap.column - 1, 0) : swap.column + 2]
    return around in ('"\ufffd"', "'\ufffd'", "`\ufffd`", "(\ufffd)") and swap.was is None


def _restored(text: str, was: str) -> str | None:
    """`text` with each run of U+FFFD filled in from `was`. The rest of it may have been edited."""
    from difflib import SequenceMatcher

    if not was.strip("?") or len(was) > 2_000:
        return None
    if len(was) == len(text) and all(new in (old, "\ufffd") for old, new in zip(was, text, strict=True)):
        return was
    parts = []
    for _, old_start, old_stop, start, stop in SequenceMatcher(None, was, text, autojunk=False).get_opcodes():
        old, new = was[old_start:old_stop], text[start:stop]
        if "\ufffd" not in new:
            parts.append(new)
        elif not new.strip("\ufffd") and 0 < len(old) <= 2 * len(new) <= 8 * len(old):
            parts.append(old)
        elif not new.isascii() and was.encode(errors="surrogateescape").decode(errors="replace") == text:
            return was
        else:
            return None
    return "".join(parts)


def _became_question_marks(was: str, text: str) -> bool:
    if len(was) != len(text):
        return False
    return all(old == new or (new == "?" and old not in "？؟¿\ufffd") for old, new in zip(was, text, strict=True))
