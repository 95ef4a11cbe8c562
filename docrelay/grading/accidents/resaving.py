"""What is lost when a script loads a file and saves it again: comments and anchors."""

import re
from collections.abc import Iterator

from docrelay.grading.accidents.alignment import Hunk, alike_pairs, equal_pairs, gaps
from docrelay.grading.accidents.edit import Accident, Edit, split_lines
from docrelay.grading.accidents.languages import Language, comments_and_strings

_YAML = ("yaml", "yml")


def resaved_yaml(edit: Edit) -> Iterator[Accident]:
    """A dumper lays the whole file out anew, so the repair makes the changes of value in the earlier text."""
    if edit.ending not in _YAML:
        return
    anchors = set(re.findall(r"(?<!\S)&([\w.-]+)", edit.removed_text))
    gone = sorted(name for name in anchors if f"*{name}" in edit.old_text and f"&{name}" not in edit.new_text)
    has_lost_comments = "#" in edit.removed_text and not _comments(edit.language, edit.new_text)
    if not gone and not has_lost_comments and not re.search(r"\s0[0-7]+\s", edit.removed_text):
        return
    from docrelay.grading.accidents.yaml_values import Resaved

    resaved = Resaved.read(edit.old_text, edit.new_text)
    if resaved is None:
        return
    everything = range(len(edit.new))
    if gone and resaved.has_lost_aliases():
        rule, message = "anchors-lost", f"the anchor &{gone[0]} is gone, and its aliases were written out or renamed"
    elif has_lost_comments and resaved.is_laid_out_anew() and _comments(edit.language, edit.old_text):
        rule, message = "comments-lost", _all_gone(len(_comments(edit.language, edit.old_text)))
    elif resaved.octals():
        rule, message = "leading-zeros", "{} was read as an octal number, and became {}".format(*resaved.octals()[0])
    else:
        return
    repaired = resaved.in_the_earlier_layout()
    yield Accident(rule, message, everything, split_lines(repaired) if repaired else None)


def _all_gone(count: int) -> str:
    return "the file's one comment is gone" if count == 1 else f"all {count:,} comments are gone"


def _comments(language: Language, text: str) -> list[re.Match[str]]:
    found = comments_and_strings(language, text)
    return [match for match in found if match.lastgroup == "comment" and not match[0].startswith("#!")]


def lost_comments(edit: Edit) -> Iterator[Accident]:
    """All comments gone, from lines that stayed. To delete some of them is an edit."""
    if edit.language.kind == "prose" or not re.search(r"#|//|/\*|--|;", edit.removed_text):
        return
    comments = _comments(edit.language, edit.removed_text)
    if len(comments) < 2:
        return
    comments = _comments(edit.language, edit.old_text)
    known = {comment[0] for comment in comments}
    left = _comments(edit.language, edit.new_text)
    own_lines = [
        found
        for found in left
        if not edit.new_text[edit.new_text.rfind("\n", 0, found.start()) + 1 : found.start()].strip()
    ]
    if any(found[0] in known for found in own_lines) or len(left) > len(comments) / 2:
        return
    bare = _without_comments(edit.old_text, comments)
    kept = [place for place, line in enumerate(bare) if line.strip() or line == edit.old[place]]
    new = [line.rstrip() for line in _without_comments(edit.new_text, left)]
    pairs = [(kept[old], place) for old, place in equal_pairs([bare[place].rstrip() for place in kept], new)]
    stranded = _stranded(edit, bare, {_gist(edit, line) for line in new} - {""})
    is_a_header = len(stranded) == 1 and not "".join(bare[: stranded[0]]).strip()  # People do take a licence out.
    if (
        len(stranded) >= (3 if edit.language.kind == "code" else 1)
        and not is_a_header
        and len(comments) - len(left) >= 2
    ):
        repair = _with_comments(edit, bare, pairs)
        yield Accident("comments-lost", _all_gone(len(comments) - len(left)), range(len(edit.new)), repair)


def _without_comments(text: str, comments: list[re.Match[str]]) -> list[str]:
    """As many lines as before."""
    parts, copied = [], 0
    for comment in comments:
        parts += [text[copied : comment.start()], "\n" * comment[0].count("\n")]
        copied = comment.end()
    lines = split_lines("".join(parts) + text[copied:])
    return lines + [""] * (len(split_lines(text)) - len(lines))


def _stranded(edit: Edit, bare: list[str], stayed: set[str]) -> list[int]:
    """The lines that had a comment above or beside them, and are still in the file."""
    places, is_commented = [], False
    for place, line in enumerate(bare):
        is_commented |= line != edit.old[place]
        if is_commented and line.strip():
            if _gist(edit, line) in stayed:
                places.append(place)
            is_commented = False
    return places


def _gist(edit: Edit, line: str) -> str:
    """A line of code is known by all its words, and a setting by its key."""
    words = re.findall(r"\w+", line)
    return " ".join(words if edit.language.kind == "code" else words[:1])


def _with_comments(edit: Edit, bare: list[str], pairs: list[tuple[int, int]]) -> list[str] | None:
    """The new text with each comment back at its line. None if the lines were laid out anew."""
    whole = Hunk(range(len(edit.old)), range(len(edit.new)))
    edited = []
    for gap in gaps(pairs, whole):
        old = {place: bare[place] for place in gap.old if bare[place].strip()}
        new = {place: edit.new[place] for place in gap.new if edit.new[place].strip()}
        edited += list(zip(old, new, strict=True)) if len(old) == len(new) else alike_pairs(old, new)
    if len(edited) > max(len(pairs), 3):
        return None
    partners = dict(pairs + edited)
    ends = {gap.old.stop: gap for gap in gaps(sorted(partners.items()), whole)}
    lines: list[str] = []
    for place in range(len(edit.old) + 1):
        if place in ends:
            gap = ends[place]
            between = _merged_gap(edit, bare, gap)
            if between is None:
                return None
            lines += between
        if place in partners:
            line = edit.new[partners[place]]
            if line.rstrip() == bare[place].rstrip() and bare[place] != edit.old[place]:
                line = edit.old[place]
            elif edit.old[place].startswith(bare[place].rstrip()) and bare[place] != edit.old[place]:
                remark = edit.old[place][len(bare[place].rstrip()) :]
                line = line if _comments(edit.language, line) else line.rstrip() + remark
            lines.append(line)
    return [line.removesuffix("\n") + "\n" for line in lines[:-1]] + lines[-1:]


def _merged_gap(edit: Edit, bare: list[str], gap: Hunk) -> list[str] | None:
    """A comment belongs to the line below it, so added lines go above it."""
    added = edit.new[gap.new.start : gap.new.stop]
    comments = [place for place in gap.old if bare[place] != edit.old[place] and not bare[place].strip()]
    if not any(bare[place].strip() for place in gap.old):
        if not "".join(added).strip():
            return edit.old[gap.old.start : gap.old.stop] if comments else added
        return added + [edit.old[place] for place in gap.old if comments and place >= comments[0]]
    if comments and any(bare[place].strip() for place in range(comments[0], gap.old.stop)):
        return None  # It may have gone with its line, on purpose.
    return added + [edit.old[place] for place in comments]
