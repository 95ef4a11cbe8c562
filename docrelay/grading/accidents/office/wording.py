"""The rules for text files, applied to the words of paragraphs and cells."""

import re
from collections.abc import Iterator
from functools import partial

from docrelay.grading.accidents import characters, garbling, placeholders
from docrelay.grading.accidents.edit import Edit, counted, excerpt
from docrelay.grading.accidents.office import cell_repairs
from docrelay.grading.accidents.office.edit import Loss, OfficeEdit, Passage, content_of
from docrelay.grading.accidents.office.package import Package, Unsafe, remove
from docrelay.grading.accidents.office.paragraphs import restore_notes
from docrelay.grading.accidents.office.runs import leaves, reword, text_of
from docrelay.scoring.records import Document, Record

_RULES = (garbling.mojibake, garbling.replacement_characters, characters.html_escapes)
_LONG_PASSAGE = 3
_QUOTES = "\"'\u201c\u2018\u201e\u00ab$£€"
_BRACKET_OR_ELLIPSIS = re.compile(r"[\[(<…]|'?\.\.\.")
_LINE_BREAK = "\u2028"  # Stands for a break within a record, which the rules must take as one line.


def garbled_text(edit: OfficeEdit) -> Iterator[Loss]:
    changed = [(old, new) for old, new in [*edit.paragraphs.items(), *edit.changed_cells] if _line(old) != _line(new)]
    old = [old for old, _ in changed] + [record for passage in edit.passages for record in passage.old]
    new = [new for _, new in changed] + [record for passage in edit.passages for record in passage.new]
    new += [cell for key, cell in edit.cells.items() if key not in edit.old.view(_cell_keys)]
    texts = Edit("text.txt", list(map(_line, old)), list(map(_line, new)))
    earlier = {record: partner for partner, record in changed}
    seen = set()
    for rule in _RULES:
        for accident in rule(texts):
            record = new[accident.lines.start]
            if record in seen:
                continue
            seen.add(record)
            repair = None
            if accident.repair and len(accident.lines) == len(accident.repair) == 1:
                repair = partial(_write, record, accident.repair[0].removesuffix("\n").replace(_LINE_BREAK, "\n"))
            yield Loss(accident.rule, accident.message, record.place, earlier.get(record), repair, record)


def _cell_keys(document: Document) -> set[str]:
    return {cell.key for cell in document["cell"]}


def _line(record: Record) -> str:
    return (record["text"] or record["value"]).replace("\n", _LINE_BREAK) + "\n"


def _write(record: Record, text: str, draft: Package) -> None:
    if record["value"]:
        cell_repairs.write_text(record, text.removeprefix("'"), draft)
        return
    elements = leaves(draft.element(record))
    if text_of(elements) != record["text"]:
        raise Unsafe("the paragraph holds more than words")
    reword(elements, text)


def placeholder_paragraphs(edit: OfficeEdit) -> Iterator[Loss]:
    for passage in edit.passages:
        notes = [record for record in passage.new if record["text"].strip()]
        if not passage.old or not notes:
            continue
        texts = Edit("text.txt", list(map(_line, passage.old)), list(map(_line, notes)))
        for accident in placeholders.placeholders(texts):
            if not _is_note(notes[accident.lines.start]["text"], len(passage.old)):
                continue
            is_alone = len(notes) == 1 and accident.repair == texts.old
            repair = partial(_restore_passage, edit, passage, notes[0]) if is_alone else None
            note = notes[accident.lines.start]
            message = accident.message.replace(" line stood", " paragraph stood").replace(
                " lines stood", " paragraphs stood"
            )
            yield Loss(accident.rule, message, note.place, passage.old[0], repair, note)


def _is_note(text: str, replaced: int) -> bool:
    """People sum up a passage in a sentence, so a plain one counts only if it points back to a long passage."""
    is_set_apart = not text.strip()[:1].isalnum() and text.strip()[0] not in _QUOTES
    return is_set_apart or (replaced >= _LONG_PASSAGE and placeholders.points_back(text))


def placeholder_cells(edit: OfficeEdit) -> Iterator[Loss]:
    """A note in a new or changed cell, on a sheet that has lost rows."""
    lost: dict[str, set[int]] = {}
    for cell in edit.old["cell"]:
        if cell.key not in edit.cells and content_of(cell):
            lost.setdefault(edit.sheet_parts.get(cell.data.sheet, ""), set()).add(cell.data.row)
    known = {cell["value"] for cell in edit.old["cell"]} if lost else set()
    for cell in edit.new["cell"] if lost else ():
        rows, text = lost.get(cell.data.part, ()), cell["value"]
        is_set_apart = text not in known and _BRACKET_OR_ELLIPSIS.match(text)
        if len(rows) >= _LONG_PASSAGE and is_set_apart and (placeholders.points_back(text) or not text.strip("'.… ")):
            yield Loss("placeholder", f"{excerpt(text)} stands where {counted(len(rows), 'row')} stood", cell.place)


def _restore_passage(edit: OfficeEdit, passage: Passage, note: Record, draft: Package) -> None:
    elements = [edit.before.element(record) for record in passage.old]
    if len({element.getparent() for element in elements}) > 1 or passage.old[0]["in"] != note["in"]:
        raise Unsafe("the paragraphs were in different cells or boxes")
    place = draft.element(note)
    for element in elements:
        copy = draft.adopt(edit.before, passage.old[0].data.part, element, note.data.part)
        place.addprevious(copy)
        restore_notes(edit, copy, draft)
    remove(place)
