"""What a spreadsheet or a data frame does to values: leading zeros, long numbers and formulas."""

import re
from collections.abc import Iterator
from decimal import Decimal

from docrelay.grading.accidents.alignment import equal_pairs
from docrelay.grading.accidents.edit import Accident, Edit, excerpt, one_line
from docrelay.grading.accidents.swaps import Swap, find_swaps, swapped_back

_NUMBER = r"(?<![\w.+/-])(?<!\d:)[-+]?\d{1,400}+(?:\.\d{1,400}+)?(?:[eE][-+]?\d{1,3})?(?![\w./-]|:\d)"
_QUOTED_OR_NOT = f"""{_NUMBER}|"{_NUMBER}"|'{_NUMBER}'"""  # A code that lost its zeros has often lost its quotes too.
_FRAGILE = r"(?<![\w.])0\d+|[\d.]{12,}"
_SPREADSHEET_DIGITS = 15
_CELL = r'"(?:[^"]|"")*+"|[^{0}\n]*+'


def mangled_numbers(edit: Edit) -> Iterator[Accident]:
    if edit.language.kind not in ("data", "markup") and edit.ending != "txt":
        return
    if not edit.has_fewer(_FRAGILE):
        return
    zeros: list[tuple[Swap, str | None, str]] = []
    digits: list[tuple[Swap, str | None, str]] = []
    for swap in find_swaps(edit, _QUOTED_OR_NOT, _roughly):
        if not swap.was:
            continue
        was, now = swap.was.strip("\"'"), swap.text.strip("\"'")
        repair = (swap, swap.was, f"{was} became {now}")
        if re.match(r"0\d", was) and not re.match(r"0\d", now) and Decimal(was) == Decimal(now):
            zeros.append(repair)
        elif _is_rounded(was, now):
            digits.append(repair)
    if edit.ending == "txt" and len(zeros) < 3:
        zeros = []
    yield from swapped_back(edit, "leading-zeros", zeros)
    yield from swapped_back(edit, "digits-lost", digits)


def _roughly(number: str) -> str:
    """Equal for a long number and what a spreadsheet shows of it."""
    value = Decimal(number.strip("\"'"))
    return f"{float(value):.1e}" if abs(value) >= 10**11 else f"{float(value):.12g}"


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
    if edit.ending not in ("csv", "tsv") or not edit.has_fewer("="):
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
                formula = was[columns[0]].strip('"')
                message = f"the formula {excerpt(formula)} became {excerpt(now[columns[0]])}"
                is_same_row = was[0] == now[0] or sum(map(str.__eq__, was, repaired)) >= len(was) - 1
                yield Accident("formulas-lost", message, one_line(place), [line] if is_same_row else None)


def _is_evaluated(was: str, now: str) -> bool:
    return bool(re.match(r'"?=[\w($]', was)) and bool(now) and not now.lstrip('"').startswith("=")
