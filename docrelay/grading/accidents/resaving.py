"""What is lost when a script loads a file and saves it again: comments, anchors, zeros, digits and formulas."""

import re
from collections.abc import Iterator
from decimal import Decimal

from docrelay.grading.accidents.alignment import Hunk, alike_pairs, equal_pairs, gaps
from docrelay.grading.accidents.edit import Accident, Edit, Rule, counted, excerpt, one_line, split_lines
from docrelay.grading.accidents.languages import Language, comments_and_strings
from docrelay.grading.accidents.swaps import Swap, find_swaps, swapped_back

_NUMBER = r"(?<![\w.+/-])(?<!\d:)[-+]?\d{1,400}+(?:\.\d{1,400}+)?(?:[eE][-+]?\d{1,3})?(?![\w./-]|:\d)"
_FRAGILE = re.compile(r"(?<![\w.])0\d|[\d.]{12}")
_SPREADSHEET_DIGITS = 15
_CELL = r'"(?:[^"]|"")*+"|[^{0}\n]*+'
_YAML = ("yaml", "yml")


def resaved_yaml(edit: Edit) -> Iterator[Accident]:
    """A dumper lays the whole file out anew, so the repair makes the changes of value in the earlier text."""
    if edit.ending not in _YAML:
        return
    anchors = set(re.findall(r"(?<!\S)&([\w.-]+)", edit.removed_text))
    gone = sorted(name for name in anchors if f"*{name}" in edit.old_text and f"&{name}" not in edit.new_text)
    has_lost_comments = "#" in edit.removed_text and not _comments(edit.language, edit.new_text)
    if not gone and not has_lost_comments and not _FRAGILE.search(edit.removed_text):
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
    stayed = set(re.findall(r"\w+", edit.new_text))
    stranded = _stranded(edit, bare, stayed)
    if len(stranded) >= (3 if edit.language.kind == "code" else 1) and len(comments) - len(left) >= 2:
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
    """The lines that had a comment above or beside them, and whose words are still in the file."""
    places, is_commented = [], False
    for place, line in enumerate(bare):
        is_commented |= line != edit.old[place]
        if is_commented and line.strip():
            if stayed.issuperset(re.findall(r"\w+", line)[:1]):
                places.append(place)
            is_commented = False
    return places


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


def mangled_numbers(edit: Edit) -> Iterator[Accident]:
    if edit.language.kind not in ("data", "markup") and edit.ending != "txt":
        return
    if not _FRAGILE.search(edit.removed_text):
        return
    zeros: list[tuple[Swap, str | None, str]] = []
    digits: list[tuple[Swap, str | None, str]] = []
    for swap in find_swaps(edit, _NUMBER, _roughly):
        if not swap.was:
            continue
        repair = (swap, _as_it_was(edit, swap), f"{swap.was} became {swap.text}")
        if re.match(r"0\d", swap.was) and not re.match(r"0\d", swap.text) and Decimal(swap.was) == Decimal(swap.text):
            zeros.append(repair)
        elif _is_rounded(swap.was, swap.text):
            digits.append(repair)
    if edit.ending == "txt" and len(zeros) < 3:
        zeros = []
    yield from swapped_back(edit, "leading-zeros", zeros)
    yield from swapped_back(edit, "digits-lost", digits)


def _roughly(number: str) -> str:
    """Equal for a long number and what a spreadsheet shows of it."""
    value = Decimal(number)
    return f"{float(value):.1e}" if abs(value) >= 10**11 else f"{float(value):.12g}"


def _as_it_was(edit: Edit, swap: Swap) -> str:
    """A code that lost its zeros has often lost its quotes too."""
    is_quoted = edit.new[swap.place][max(swap.column - 1, 0) : swap.column] in ('"', "'")
    for quote in "\"'":
        quoted = f"{quote}{swap.was}{quote}"
        if not is_quoted and quoted in edit.removed_text and edit.ending not in ("csv", "tsv"):
            return quoted
    return swap.was or ""


def _is_rounded(was: str, now: str) -> bool:
    old, new = Decimal(was), Decimal(now)
    has_exponent = "e" in now.lower() and was.isdigit() and len(was) >= 12
    if old == new:
        return has_exponent
    kept = len("".join(map(str, new.as_tuple().digits)).rstrip("0"))
    is_long = len("".join(map(str, old.as_tuple().digits)).rstrip("0")) > _SPREADSHEET_DIGITS
    if is_long and float(old) == float(new) and now.removesuffix(".0") in (repr(float(old)), f"{float(old):.0f}"):
        return True
    is_near = abs(old - new) < Decimal(10) ** (new.adjusted() - kept + 1)
    return is_near and (
        has_exponent or (is_long and _SPREADSHEET_DIGITS - 2 <= kept <= 17 and kept < len(old.as_tuple().digits))
    )


def formulas_to_values(edit: Edit) -> Iterator[Accident]:
    """A cell that held a formula, and now holds a number or nothing."""
    if edit.ending not in ("csv", "tsv") or "=" not in edit.removed_text:
        return
    separator = max(",\t;|", key=edit.old[0].count)
    cell = re.compile(f"(?:^|(?<=[{separator}]))(?:{_CELL.format(separator)})")
    for hunk in edit.hunks:
        old = {place: cell.findall(edit.old[place].rstrip("\n")) for place in hunk.old}
        new = {place: cell.findall(edit.new[place].rstrip("\n")) for place in hunk.new}
        same_start = equal_pairs([cells[0] for cells in old.values()], [cells[0] for cells in new.values()])
        pairs = [(step, step) for step in range(len(old))] if len(old) == len(new) else same_start
        for old_step, new_step in pairs:
            place, was, now = hunk.new[new_step], old[hunk.old[old_step]], new[hunk.new[new_step]]
            columns = [column for column, cells in enumerate(zip(was, now, strict=False)) if _is_evaluated(*cells)]
            if columns and len(was) == len(now):
                repaired = [was[column] if column in columns else text for column, text in enumerate(now)]
                line = separator.join(repaired) + edit.new[place][len(edit.new[place].rstrip("\n")) :]
                message = f"the formula {excerpt(was[columns[0]].strip(chr(34)))} became {excerpt(now[columns[0]])}"
                is_same_row = was[0] == now[0] or sum(map(str.__eq__, was, repaired)) >= len(was) - 1
                yield Accident("formulas-lost", message, one_line(place), [line] if is_same_row else None)


def _is_evaluated(was: str, now: str) -> bool:
    return bool(re.match(r'"?=[\w($]', was)) and bool(now) and not now.lstrip('"').startswith("=")


RULES: tuple[Rule, ...] = (resaved_yaml, lost_comments, mangled_numbers, formulas_to_values)
