"""The names that the paragraphs, slides and shapes of an edited file go by: those that they had before the edit."""

import re

from docrelay.grading.accidents.office.edit import STORIES, align_paragraphs
from docrelay.guard.patterns import RecordName
from docrelay.scoring.records import Document, Record


def names_on_slides(document: Document) -> dict[Record, RecordName]:
    """Matching has already named each record's slide as it was, or as `new slide 3`."""
    names = {}
    for kind, records in document.lists.items():
        for record in records:
            slide = re.match(r"(?:new )?slide \d+", record["in"] or record.key)
            if slide and record.place.startswith("slide "):
                place = re.sub(r"^slide \d+", slide[0], record.place)
                names[record] = RecordName(kind, tuple(filter(None, (place, record.label, record.key))))
    return names


def names_of_paragraphs(
    before: Document, after: Document, earlier: dict[Record, RecordName]
) -> dict[Record, RecordName]:
    """A rewritten paragraph takes the name of the one in whose place it stands, and an added one takes no number."""
    partners, passages = align_paragraphs("docx", before, after)
    names = {new: earlier[old] for old, new in partners.items()}
    gone = {old.identity: old for passage in passages for old in passage.old if old["text"]}
    moved = {new: gone[new.identity] for passage in passages for new in passage.new if new.identity in gone}
    names |= {new: earlier[old] for new, old in moved.items()}
    elsewhere = set(moved.values())
    kinds = {record: kind for kind in STORIES for record in after[kind]}
    for passage in passages:
        replaced = [old for old in passage.old if old not in elsewhere]
        written = [new for new in passage.new if new not in moved]
        if len(replaced) == len(written):
            names |= {new: earlier[old] for old, new in zip(replaced, written, strict=True)}
            continue
        for new in written:  # Which of them it replaces is not known.
            places = [old.place for old in replaced] if len(replaced) == 1 else []
            own = f"new {new.place}" if new.place.startswith("paragraph") else new.place
            names[new] = RecordName(kinds[new], (*places, own, new.label))
    return names
