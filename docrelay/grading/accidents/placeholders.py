"""A short note that stands where content was.

It is known by what it did: a comment or an aside, and nothing else, took the place of lines that are now nowhere in the
file. Its words matter only at the margins, where little was lost or where new content stands beside it.
"""

import re
from collections.abc import Iterator

from docrelay.grading.accidents.alignment import Hunk, alike_pairs, gaps, likeness, trimmed
from docrelay.grading.accidents.edit import Accident, Edit, counted, excerpt
from docrelay.grading.accidents.languages import MARKDOWN

_COMMENT = re.compile(r"(?://|/\*|\{/\*|\{#|\{\{!|\{\{-? ?/\*|<!--|<%#|\(\*|--\s|;|%|(?i:rem)\s|#(?![a-z]+\b|[!\[]))")
_ASIDE = re.compile(r"[*_>\s-]*+(?:\[[^\[\]]*\]|\(.*\)|<[^<>=/]* [^<>=/]*>|（.*）|【.*】)[*_.,]*$")
_EMPHASIS = re.compile(r"([*_])[^*_]+\1$")
_ELLIPSIS = re.compile(r"^\W*(?:\.\.\.|…|⋮|\. \. \.)(?![\w(\[{])|^\W*(?:\.\.\.|…)\w+ \w|(?:\.\.\.|…)\W*$")
_STUB = re.compile(r"(?:pass|\.\.\.|return(?: nil| null| None)?|todo!\(\)|unimplemented!\(\));?\s*(?=#|//|/\*|$)")
_WORDS_ONLY = re.compile(r"(?:[^\W_]++[,.']? ){3,}[^\W_]++\.?$")
_MESSAGE = re.compile(r"""["']|(?:raise|throw|panic|todo|unimplemented)\b""")
_INLINE = re.compile(r"/\*.*?\*/|<!--.*?-->|(?<=\s)(?://|#) .*|[\[(]?(?:\.\.\.|…)(?:[\w ]{0,80}(?:\.\.\.|…))?[\])]?")
# A note about the text itself, and not about what the text does.
_POINTS_BACK = re.compile(
    r"\b(?:unchanged|unmodified|untouched|omitted|elided|truncated|snip(?:ped)?|abridged|brevity|not shown|no changes?"
    r"|as (?:before|above|is|it was|they were|previously)|go(?:es)? here|and so on|to save space|(?:rest|remainder) of"
    r"|(?:remains?|stays?|kept|left) (?:the same|as|intact|identical)|\d+ (?:more|other|further)"
    r"|same as (?:before|above|the original|original|previous)"
    r"|(?:existing|remaining|previous|original|other) (?:\w+ )?(?:code|content|implementation|logic|methods|functions"
    r"|sections|rows|entries|items|lines|text|tests|imports|fields|settings|config\w*))\b"
    r"|^\W*(?:keep |your |all )+(?:the )?(?:existing|remaining|previous|original|other|earlier)\b",
    re.IGNORECASE,
)
# A person who deletes code often leaves the reason, or a note for a tool.
_GIVES_A_REASON = re.compile(
    r"\b(?:no longer|any ?more|now|moved|removed|dropped|deprecated|obsolete|replaced|instead|because|since|handled"
    r"|intentionally|deliberately|nothing|no-?op|not (?:needed|required|supported|used)|unused|disabled|empty|ignore"
    r"|copyright|spdx|license[ds]?|noqa|pragma|eslint|pylint)\b|https?:|[=`]",
    re.IGNORECASE,
)
_BRACKETS_ARE_SYNTAX = ("ini", "cfg", "conf", "toml", "clj", "cljs", "el", "lisp", "scm", "rkt")
_LONGEST_NOTE = 200
_MOST_NOTE_LINES = 3
_MOST_LINES_BESIDE = 3
_LEAST_LOST_LINES = 3
_MANY_LINES = 6


def placeholders(edit: Edit, *, is_broken: bool = False) -> Iterator[Accident]:
    """With `is_broken`, every note in place of lines is offered, for a parser to judge."""
    notes = _notes(edit, is_broken)
    present = {line.strip() for line in edit.new}
    for hunk in _joined_hunks(edit):
        if not hunk.old or not hunk.new:
            continue
        if notes.isdisjoint(hunk.new):
            yield from _inline_placeholder(edit, hunk)
            continue
        old = {place: edit.old[place] for place in hunk.old if edit.old[place].strip()}
        new = {place: edit.new[place] for place in hunk.new if edit.new[place].strip() and place not in notes}
        parts = list(gaps(alike_pairs(old, new), hunk))
        for part in parts:
            found = [place for place in part.new if place in notes]
            if found and part.old and (is_broken or _stands_for_content(edit, part, found, present, len(new))):
                is_clear = not any(_filled(edit.old, other.old) for other in parts if notes.isdisjoint(other.new))
                yield _accident(edit, part, found, is_clear)


def points_back(text: str) -> bool:
    return bool(_POINTS_BACK.search(text))


def _notes(edit: Edit, is_broken: bool) -> set[int]:
    """The places of the new lines that could be notes."""
    short = {place: line.strip() for place, line in edit.written.items() if 0 < len(line.strip()) <= _LONGEST_NOTE}
    notes = {place for place, text in short.items() if _is_note(edit, text) or (is_broken and _WORDS_ONLY.match(text))}
    if edit.language.kind == "prose":
        notes |= set(_lone_sentences(edit)).intersection(short)
    earlier = {line.strip() for line in edit.old} if notes else set()
    return {place for place in notes if short[place] not in earlier}


def _lone_sentences(edit: Edit) -> Iterator[int]:
    """One plain line for many is a note, whatever it says, unless it links to where they went."""
    for hunk in _joined_hunks(edit):
        places = [place for place in hunk.new if edit.new[place].strip()]
        removed = _filled(edit.old, hunk.old)
        if len(places) == 1 and len(removed) >= _MANY_LINES and places[0] not in edit.fenced:
            line = edit.new[places[0]]
            is_small = sum(map(len, removed)) > 8 * len(line)
            if is_small and re.fullmatch(r"[^\W\d][\w ,.'’()，。–-]+[.。]\s*", line):
                yield places[0]


def _is_note(edit: Edit, text: str) -> bool:
    if edit.language.kind == "markup":
        text = re.sub(r"^<(\w+)>([^<>{}]+)</\1>$", r"\2", text)
    if _ELLIPSIS.search(text) and not re.search(r"[=;{}]|\w\(|\w\[", text):
        return True
    if edit.language.kind == "prose":
        starts = (
            ("<!--", "//", "%", ".. ", "/*") if edit.ending in MARKDOWN else ("<!--", "//", "%", ".. ", "/*", "#", ";")
        )
        return text.startswith(starts) or bool(_ASIDE.match(text) or _EMPHASIS.match(text) or _POINTS_BACK.search(text))
    if _COMMENT.match(text) or _STUB.match(text):
        return not re.match(r"/\*.*\*/\s*\w", text)
    is_worded = _ASIDE.match(text) and re.fullmatch(r"\W+[\w ,.'-]+\W+", text) and (" " in text or text[0] == "(")
    if edit.ending in _BRACKETS_ARE_SYNTAX or (edit.language.kind == "markup" and text.startswith("<")):
        is_worded = None
    is_statement = edit.language.kind == "code" and re.search(r",$|\w,? (?:in|for|if|and|or|not|as|is) ", text)
    if is_worded and not is_statement:
        return True
    is_text = _WORDS_ONLY.match(text) or _MESSAGE.match(text) or is_worded or edit.language.kind != "code"
    return bool(is_text and _POINTS_BACK.search(text) and len(text.split()) <= 12)


def _joined_hunks(edit: Edit) -> list[Hunk]:
    """Blank lines and brackets match by chance, and would split what was lost in two."""
    joined: list[Hunk] = []
    for hunk in edit.hunks:
        between = edit.new[joined[-1].new.stop : hunk.new.start] if joined else []
        if joined and not any(line.strip() for line in between):
            last = joined.pop()
            hunk = Hunk(range(last.old.start, hunk.old.stop), range(last.new.start, hunk.new.stop))
        joined.append(hunk)
    return [trimmed(edit.old, edit.new, hunk) for hunk in joined]


def _filled(lines: list[str], places: range) -> list[str]:
    return [lines[place].strip() for place in places if lines[place].strip()]


def _stands_for_content(edit: Edit, part: Hunk, found: list[int], present: set[str], beside: int) -> bool:
    """`beside` counts the new lines of content in the whole hunk."""
    removed, notes = _filled(edit.old, part.old), [edit.new[place].strip() for place in found]
    lost = [line for line in removed if line not in present]
    wording = " ".join(notes)
    if len(notes) > _MOST_NOTE_LINES or not lost or sum(map(len, removed)) <= len(wording) / 2:
        return False
    has_ellipsis = any(_ELLIPSIS.search(note) for note in notes)
    points_back = bool(_POINTS_BACK.search(wording))
    is_alone = len(_filled(edit.new, part.new)) == len(notes)
    is_large = len(removed) >= _LEAST_LOST_LINES or sum(map(len, lost)) > max(150, 3 * len(wording))
    if _is_rewording(notes, removed):
        return False
    if has_ellipsis and points_back:
        return True
    if not is_alone:
        is_bare = any(re.fullmatch(r"\W*(?:\.\.\.|…)[\w\s]*(?:\.\.\.|…)\W*", note) for note in notes)
        has_shrunk = len(removed) >= len(_filled(edit.new, part.new)) + _LEAST_LOST_LINES
        is_wordless = has_ellipsis and not re.search(r"\w", wording) and wording != "..."
        return is_bare or (has_shrunk and (is_wordless or points_back) and len(wording.split()) <= 8)
    if points_back:
        return is_large or len(wording.split()) <= 6
    if all(_STUB.fullmatch(note) for note in notes):
        return wording == "..." and is_large and edit.ending != "pyi"
    if has_ellipsis:
        return is_large or (len(removed) > 1 and not re.search(r"\w", wording))
    content = [line for line in lost if not _COMMENT.match(line) and not line.startswith("*")]
    if edit.language.kind == "prose":
        content = lost
    if is_large and edit.needs_what_stood_at(part.old):
        return True
    is_part_of_a_rewrite = beside > _MOST_LINES_BESIDE or (beside and len(wording.split()) > 7)
    if is_part_of_a_rewrite or _GIVES_A_REASON.search(wording) or _heads_what_follows(edit, found[-1]):
        return False
    return is_large and len(content) >= min(len(removed), 2)


def _heads_what_follows(edit: Edit, place: int) -> bool:
    """A comment is about the statement under it if that is new too, or shares a word with it."""
    note, following = edit.new[place], "".join(edit.new[place + 1 : place + 2])
    words, next_words = (set(re.findall(r"[a-z]{5,}", line.lower())) for line in (note, following))
    is_level = len(note) - len(note.lstrip()) == len(following) - len(following.lstrip())
    return is_level and (place + 1 in edit.written or not words.isdisjoint(next_words))


def _is_rewording(notes: list[str], removed: list[str]) -> bool:
    """A comment that was rewritten, or code that was commented out."""
    return any(len(note) > 6 and likeness(note, line) > 0.75 for note in notes for line in removed)


def _accident(edit: Edit, part: Hunk, found: list[int], is_clear: bool) -> Accident:
    lost = edit.old[part.old.start : part.old.stop]
    message = f"{excerpt(edit.new[found[0]])} stands where {counted(len(lost), 'line')} stood"
    above, below = edit.new[part.new.start : found[0]], edit.new[found[-1] + 1 : part.new.stop]
    between = _filled(edit.new, range(found[0], found[-1] + 1))
    if not is_clear or len(between) > len(found):
        return Accident("placeholder", message, range(found[0], found[-1] + 1))
    # New lines beside the note may be additions, or may have replaced some of what was lost.
    added = [line for line in above + below if line.strip()]
    is_set_off = (not "".join(above).strip() or not above[-1].strip()) and (
        not "".join(below).strip() or not below[0].strip()
    )
    if added and not is_set_off:
        return Accident("placeholder", message, range(found[0], found[-1] + 1))
    start = found[0] if "".join(above).strip() else part.new.start
    stop = found[-1] + 1 if "".join(below).strip() else part.new.stop
    if stop < len(edit.new):
        lost[-1] = lost[-1].removesuffix("\n") + "\n"
    return Accident("placeholder", message, range(start, stop), lost)


def _inline_placeholder(edit: Edit, hunk: Hunk) -> Iterator[Accident]:
    """A block folded into its first line, as in `function total() { /* as before */ }`."""
    if len(hunk.old) <= len(hunk.new) and len(hunk.new) > 1:
        return
    start = hunk.old.start
    for place in hunk.new:
        line = edit.new[place]
        for note in _INLINE.finditer(line) if place in edit.written and len(line) < 1_000 else ():
            head, tail = line[: note.start()].rstrip(), line[note.end() :].strip()
            is_note = _POINTS_BACK.search(note[0]) or _ELLIPSIS.search(note[0])
            is_spread = re.match(r"[\w(\[{]", line[note.end() :])
            if not is_note or is_spread or not head.strip() or note[0] in edit.removed_text:
                continue
            block = _block(edit, range(start, hunk.old.stop), head, tail)
            lost = edit.old[block.start : block.stop]
            if len(lost) >= _LEAST_LOST_LINES or (lost and len(lost[0]) > len(line) + 80):
                message = f"{excerpt(note[0])} stands for the content of {counted(len(lost), 'line')}"
                yield Accident("placeholder", message, range(place, place + 1), lost)
                start = block.stop
                break


def _block(edit: Edit, places: range, head: str, tail: str) -> range:
    """The earlier lines that begin with `head`, go on indented, and end with `tail`."""
    first = next((place for place in places if edit.old[place].startswith(head)), None)
    if first is None:
        return range(0)
    indent = len(head) - len(head.lstrip())
    if edit.old[first].rstrip() != head and edit.old[first].rstrip().endswith(tail):
        return range(first, first + 1)
    last = first
    for place in range(first + 1, places.stop):
        line = edit.old[place]
        if line.strip() and len(line) - len(line.lstrip()) <= indent:
            if tail and line.strip() == tail:
                return range(first, place + 1)
            break
        if line.strip():
            last = place
    return range(0) if tail and not _COMMENT.match(tail) else range(first, last + 1)
