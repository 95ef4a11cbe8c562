"""What a load and a save do to cells: formulas, formats and codes are lost while the values look the same."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from docrelay.grading.accidents.edit import excerpt
from docrelay.grading.accidents.office import cell_repairs
from docrelay.grading.accidents.office.edit import Loss, OfficeEdit, content_of
from docrelay.scoring import number
from docrelay.scoring.records import Record

_DIGITS_KEPT = 15


def formulas_to_values(edit: OfficeEdit) -> Iterator[Loss]:
    """A value is put right only if it is the formula's own result, or if the whole workbook was saved as values."""
    had, has = (sum("formula" in cell.fields for cell in side["cell"]) for side in (edit.old, edit.new))
    is_wholesale = had > 1 and not has
    blanked = _blanked_formulas(edit) if is_wholesale else set()
    for old in edit.old["cell"]:
        new = edit.cells.get(old.key)
        if not old["formula"] or (new and new["formula"]) or any(s in old["formula"] for s in edit.lost_sheets):
            continue
        value, result = new["value"] if new else "", old.data.result
        if not value:
            is_lost = is_sure = old in blanked
        else:
            is_sure = _is_same_value(value, result) or (is_wholesale and not result)
            is_lost = is_sure or (has < had and number(value) is not None)
        if is_lost:
            repair = partial(cell_repairs.restore_formula, edit, old, new) if is_sure else None
            message = f"{excerpt(old['formula'])} became {excerpt(value) if value else 'a blank'}"
            yield Loss("formulas-lost", message, (new or old).place, old, repair, new)


def _blanked_formulas(edit: OfficeEdit) -> set[Record]:
    """A library that reads only results finds none in a file that a library wrote. The rest of the row then stays."""
    cells = [cell for cell in edit.old["cell"] if cell.data.sheet in edit.sheet_parts]
    formulas = [cell for cell in cells if cell["formula"] and not cell.data.result]
    blanked = {cell for cell in formulas if edit.line_stays(cell.data.sheet, cell.data.row, cell.data.column)}
    cut_sheets = {cell.data.sheet for cell in cells if cell["value"] and cell.key not in edit.cells}
    if blanked:  # Then so went the rows and columns that held nothing but formulas.
        blanked |= {cell for cell in formulas if cell.data.sheet not in cut_sheets}
    return blanked


def _is_same_value(value: str, result: str) -> bool:
    ours, theirs = number(value), number(result)
    if ours is None or theirs is None:
        return value == result
    return abs(ours - theirs) <= 1e-9 * abs(theirs)


def mangled_codes(edit: OfficeEdit) -> Iterator[Loss]:
    """Digits that were text and became a number."""
    for old, new in edit.changed_cells:
        code, value = old["value"].removeprefix("'"), number(new["value"])
        if not re.fullmatch(r"'[0-9]{2,300}", old["value"]) or value is None or new["value"] == code:
            continue
        is_padded = new["number format"] == "0" * len(code)
        is_harmed = len(code) > _DIGITS_KEPT or (code.startswith("0") and not is_padded)
        if is_harmed and abs(value - float(code)) <= 1e-14 * value:
            rule = "leading-zeros" if code.startswith("0") else "digits-lost"
            repair = partial(cell_repairs.restore_content, edit, old, new)
            yield Loss(rule, f"{code} became {new['value']}", new.place, old, repair, new)


def lost_formats(edit: OfficeEdit) -> Iterator[Loss]:
    """A cell that has its content still, and is back in the default style.

    Clearing a few cells of their colour or font is a wanted edit, so that counts only where most of a sheet lost them.
    """
    stripped = []
    had, has = (Counter(cell["number format"] for cell in side["cell"]) for side in (edit.old, edit.new))
    for old, new in edit.changed_cells:
        if old["rich text"] and not new["rich text"] and old["value"] == new["value"]:
            message = f"{excerpt(old['value'])} lost the formatting within it"
            repair = partial(cell_repairs.restore_content, edit, old, new)
            yield Loss("formatting-lost", message, new.place, old, repair, new)
        elif old["number format"] and not new["number format"] and _is_same_content(edit, old, new):
            if has[old["number format"]] < had[old["number format"]]:
                repair = partial(cell_repairs.restore_style, edit, old, new)
                message = f"the number format {excerpt(old['number format'])} is gone"
                yield Loss("formatting-lost", message, new.place, old, repair, new)
        elif old["formatting"] and _is_unstyled(edit, new) and _is_same_content(edit, old, new):
            stripped.append((old, new))
    still_formatted = Counter(cell.data.sheet for cell in edit.new["cell"] if cell["formatting"])
    counts = Counter(new.data.sheet for _, new in stripped)
    for old, new in stripped:
        if counts[new.data.sheet] > max(1, still_formatted[new.data.sheet]):
            message = f"the cell lost its formatting: {excerpt(old['formatting'])}"
            repair = partial(cell_repairs.restore_style, edit, old, new)
            yield Loss("formatting-lost", message, new.place, old, repair, new)


def _is_unstyled(edit: OfficeEdit, cell: Record) -> bool:
    return not cell["formatting"] and not cell["number format"] and edit.after.element(cell).get("s", "0") == "0"


def _is_same_content(edit: OfficeEdit, old: Record, new: Record) -> bool:
    """A date that lost its format reads as a number."""
    if content_of(new) and content_of(new) in (content_of(old), old.data.result):
        return True
    if not old["value"] or number(old["value"]) is not None or number(new["value"]) is None:
        return False
    was = edit.before.element(old)
    return was.get("t", "n") == "n" and _is_same_value(new["value"], was.findtext("{*}v", ""))
