"""A file that stops short, and a block that stands twice."""

import re
from collections import defaultdict
from collections.abc import Iterator

from docrelay.grading.accidents.alignment import Hunk, alike_pairs
from docrelay.grading.accidents.edit import Accident, Edit, counted, excerpt

_LEAST_REPEATED_LINES = 3
_LEAST_REPEATED_CHARACTERS = 40
_LONG_PARAGRAPH = 100
_MOST_PERIODS_TRIED = 8
_DEFINITION = re.compile(r"(?:export |pub |async |static )*(?:def|class|func|fn|function|struct|interface) \w|#+ \w")


def cut_off(edit: Edit) -> Iterator[Accident]:
    """Deleting the last function or section is an edit. Stopping in the middle of one is not."""
    if not edit.hunks or not edit.new or edit.hunks[-1].old.stop < len(edit.old) or not edit.hunks[-1].old:
        return
    last_place = len(edit.new) - 1
    last = edit.new[last_place]
    if not last.endswith("\n") or last_place in edit.written:
        yield from _cut_in_a_line(edit, edit.hunks[-1], last)
        return
    start = _continuation(edit)
    if start is not None and _stops_midway(edit, start):
        yield rest_restored(edit, start)


def rest_restored(edit: Edit, start: int) -> Accident:
    message = f"the file stops {counted(len(edit.old) - start, 'line')} short, after {excerpt(edit.new[-1])}"
    repair = [edit.new[-1].removesuffix("\n") + "\n", *edit.old[start:]]
    return Accident("cut-off", message, range(len(edit.new) - 1, len(edit.new)), repair)


def _continuation(edit: Edit) -> int | None:
    """Where the earlier text goes on, if the new one ends with lines of it and leaves out all the rest."""
    hunk = edit.hunks[-1]
    return hunk.old.start if not hunk.new and hunk.new.start == len(edit.new) else None


def cut_at_a_line_end(edit: Edit) -> Iterator[Accident]:
    """Any loss of the last lines. It takes a parser to say that it is an accident."""
    start = _continuation(edit) if edit.hunks and edit.new else None
    if start is not None and edit.hunks[-1].old.stop == len(edit.old):
        yield rest_restored(edit, start)


def _cut_in_a_line(edit: Edit, hunk: Hunk, last: str) -> Iterator[Accident]:
    stump, place = last.removesuffix("\n"), len(edit.new) - 1
    if not hunk.new:
        return
    old = {place: edit.old[place] for place in hunk.old}
    edited = alike_pairs(old, {place: edit.new[place] for place in hunk.new[:-1] if edit.new[place].strip()})
    expected = edited[-1][0] + 1 if edited else hunk.old.start
    starts = [start for start in range(expected, hunk.old.stop) if edit.old[start].startswith(stump)]
    lines = range(place, place + 1)
    has_lost_its_end = not last.endswith("\n") and edit.old_text.endswith("\n")
    if not starts:
        is_much = len(hunk.old) >= 2 * len(hunk.new) + 5
        if has_lost_its_end and is_much and not re.search(r"[.!?)\]}>;`]$|^\s*end$", stump):
            yield Accident("cut-off", f"the file stops short, at {excerpt(stump)}", lines)
        return
    rest = edit.old[starts[0] :]
    remainder = rest[0][len(stump) :]
    lost = sum(1 for line in rest[1:] if line.strip())
    is_in_a_word = bool(re.match(r"\w\w", stump[-1:] + remainder))
    if remainder.strip():
        is_cut = (has_lost_its_end and (lost or is_in_a_word)) or (lost >= 3 and (is_in_a_word or last == stump))
    else:
        is_cut = lost and (
            _stops_midway(edit, starts[0] + 1) or (has_lost_its_end and (lost >= 5 or not stump.strip()))
        )
    if is_cut:
        message = f"the file stops {counted(len(rest), 'line')} short, at {excerpt(stump)}"
        is_sure = starts[0] == expected or (
            len(starts) == 1 and len(stump.strip()) > 10 and starts[0] - expected < len(hunk.new)
        )
        yield Accident("cut-off", message, lines, rest if is_sure else None)


def _stops_midway(edit: Edit, start: int) -> bool:
    rest = [line for line in edit.old[start:] if line.strip()]
    if len(rest) < 3 or not start:
        return False
    last = next((line for line in reversed(edit.old[:start]) if line.strip()), "")
    is_unbroken = bool(edit.old[start - 1].strip() and edit.old[start].strip())
    has_more_blocks = any(not line.strip() for line in edit.old[start:-1])
    is_most = len(rest) >= 20 and len(edit.old) - start > len(edit.old) / 2
    if edit.language.kind == "prose":
        is_in_a_fence = edit.new_text.count("```") % 2 > edit.old_text.count("```") % 2
        is_heading = edit.ending in ("md", "markdown") and last.startswith("#") and not rest[0].startswith("#")
        return is_in_a_fence or is_heading or (is_unbroken and (has_more_blocks or is_most))
    if edit.language.kind == "data":
        is_in_a_block = rest[0][0].isspace() and any(not line[0].isspace() for line in rest)
        return is_unbroken and (is_most or is_in_a_block)
    is_in_a_block = rest[0][0].isspace() and (len(rest) >= 10 or any(not line[0].isspace() for line in rest))
    return (is_unbroken and (is_most or is_in_a_block)) or edit.needs_what_stood_at(range(start, len(edit.old)))


def written_twice(edit: Edit) -> Iterator[Accident]:
    if len(edit.new) <= len(edit.old) and not any(len(hunk.new) > len(hunk.old) for hunk in edit.hunks):
        return
    places = defaultdict(list)
    for place, line in enumerate(edit.new):
        places[line].append(place)
    done = 0
    for hunk in edit.hunks:
        done_before = done
        tried: dict[int, int] = {}  # For each distance between equal lines, how far it has been followed.
        for place in hunk.new:
            twins = places[edit.new[place]]
            if place < done or not 1 < len(twins) <= _MOST_PERIODS_TRIED or not re.search(r"\w", edit.new[place]):
                continue
            copy = _repeat_at(edit, place, twins, tried)
            if copy and copy.start >= done:
                done = copy.stop
                yield _twice(edit, copy)
        if done == done_before <= hunk.new.start and not hunk.old:
            yield from _pasted_again(edit, hunk.new)


def _twice(edit: Edit, copy: range) -> Accident:
    first = next(edit.new[place] for place in copy if edit.new[place].strip())
    return Accident(
        "written-twice", f"a block of {counted(len(copy), 'line')} is repeated, from {excerpt(first)}", copy, []
    )


def _repeat_at(edit: Edit, place: int, twins: list[int], tried: dict[int, int]) -> range | None:
    """One copy of a block that is followed at once by itself, or after blank lines."""
    new = edit.new
    for twin in sorted(twins, key=lambda twin: abs(twin - place))[1:]:
        period, start = abs(twin - place), min(twin, place)
        if start < tried.get(period, 0):
            continue
        stop = start
        while start > 0 and new[start - 1] == new[start - 1 + period]:
            start -= 1
        while stop + period < len(new) and new[stop].rstrip("\n") == new[stop + period].rstrip("\n"):
            stop += 1
        tried[period] = stop
        block = new[start : start + period]
        if any(line.strip() for line in new[stop : start + period]) or not _is_substantial(edit, block):
            continue
        doubled = "".join(new[start : stop + period]).strip()
        if doubled not in edit.old_text and "".join(block).strip() * 2 not in edit.old_text:
            return range(start, start + period) if stop >= start + period else range(stop, stop + period)
    return None


def _is_substantial(edit: Edit, block: list[str]) -> bool:
    """Tests and tables repeat a line or two on purpose."""
    distinct = {line.strip() for line in block if re.search(r"\w", line)}
    size = sum(map(len, distinct))
    if edit.language.kind == "prose" and size >= _LONG_PARAGRAPH and all(" " in line for line in distinct):
        return True
    if len(distinct) == 2 and _DEFINITION.match(next(line for line in block if line.strip()).lstrip()):
        return True
    return len(distinct) >= _LEAST_REPEATED_LINES and size >= _LEAST_REPEATED_CHARACTERS


def _pasted_again(edit: Edit, added: range) -> Iterator[Accident]:
    """A whole definition or section a second time, or the edited file after the earlier one."""
    block = edit.new[added.start : added.stop]
    text = "".join(block).strip("\n")
    if not _is_substantial(edit, block):
        return
    if (
        _DEFINITION.match(text)
        and f"\n{text}\n" in f"\n{edit.old_text}"
        and edit.new_text.count(text) > edit.old_text.count(text)
    ):
        following = next((line for line in edit.new[added.stop :] if line.strip()), "x")
        if not following[0].isspace():
            yield _twice(edit, added)
        return
    filled = {line for line in edit.old if line.strip()}
    if len(filled) >= 5 and len(filled.intersection(block)) >= 0.8 * len(filled) and len(edit.hunks) == 1:
        is_appended = added.start == len(edit.old)
        if is_appended and edit.language.kind != "data":
            yield Accident("written-twice", "the edited file follows the earlier one", range(added.start), [])
        elif added.start == 0 and edit.language.kind != "data":
            yield Accident(
                "written-twice", "the earlier file follows the edited one", range(added.stop, len(edit.new)), []
            )
