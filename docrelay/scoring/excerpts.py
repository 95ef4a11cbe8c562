"""Shortening long values, so that what changed in them stays in view."""

import re

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

WIDTH = 160
_CONTEXT = 40
_MOST_WIDTHS = 4
_LONGEST_ALIGNED = 50_000  # Aligning is quadratic.
_WORD = re.compile(r"\w+|\s+|.", re.DOTALL)


def clip(text: str, start: int = 0, width: int = WIDTH) -> str:
    opening = "…" if start else ""
    ending = "…" if len(text) > start + width else ""
    return opening + text[start : start + width] + ending


def excerpts(before: str, after: str, width: int = WIDTH) -> tuple[str, str]:
    """Both values from just before their first change. Where changes lie far apart, the text between is left out."""
    longest = max(len(before), len(after))
    if longest <= width:
        return before, after
    start = max(0, Prefix.similarity(before, after) - _CONTEXT)
    span = longest - Postfix.similarity(before, after) - start
    if span <= width or span > _LONGEST_ALIGNED:
        return clip(before, start, width), clip(after, start, width)
    old, new = _WORD.findall(before[start:]), _WORD.findall(after[start:])
    ours = theirs = "…" if start else ""
    for run in Levenshtein.opcodes(old, new):
        was, now = "".join(old[run.src_start : run.src_end]), "".join(new[run.dest_start : run.dest_end])
        if run.tag == "equal":
            was = now = _shortened(was, is_last=(run.src_end, run.dest_end) == (len(old), len(new)))
        ours, theirs = ours + clip(was, width=width), theirs + clip(now, width=width)
        if max(len(ours), len(theirs)) > _MOST_WIDTHS * width:
            return ours.removesuffix("…") + "…", theirs.removesuffix("…") + "…"
    return ours, theirs


def _shortened(unchanged: str, *, is_last: bool) -> str:
    if is_last:
        return clip(unchanged, width=_CONTEXT)
    return f"{unchanged[:_CONTEXT]}…{unchanged[-_CONTEXT:]}" if len(unchanged) > 3 * _CONTEXT else unchanged
