"""Faults that keep a file from opening, and the loss of whole parts: macros, and what belonged to a slide."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from docrelay.grading.accidents.edit import excerpt
from docrelay.grading.accidents.office.edit import Loss, OfficeEdit
from docrelay.grading.accidents.office.package import Package, Unsafe, local_name, references
from docrelay.grading.accidents.office.paragraphs import restore_notes
from docrelay.scoring.records import SYNTAX, Record

# It is how scripts delete a slide, and the file opens.
_HARMLESS = "a slide was taken off the list"
_BROKEN_LINKS = ("refers to a relationship that is not there", "a part is missing", "a part has no content type")
_WRONG_TYPE = "the file's extension contradicts its content type"


def faults(edit: OfficeEdit) -> Iterator[Loss]:
    for fault in edit.new[SYNTAX]:
        repair = None
        if any(words in fault.key for words in _BROKEN_LINKS):
            repair = partial(_mend_links, edit.before, fault.place)
        elif fault.key.endswith("is referred to and is not there"):
            repair = partial(_restore_all_notes, edit)
        elif fault.key == _WRONG_TYPE:
            repair = partial(_restore_main_type, edit.before)
        if not fault.key.startswith(_HARMLESS):
            yield Loss("syntax", f"Office may not open the file: {fault.key}", fault.place, repair=repair)


def _restore_all_notes(edit: OfficeEdit, draft: Package) -> None:
    restore_notes(edit, draft.root(draft.main), draft)


def _restore_main_type(before: Package, draft: Package) -> None:
    draft.set_content_type(draft.main, before.content_type(before.main))


def _mend_links(before: Package, owner: str, draft: Package) -> None:
    """A relationship or a part is taken from the earlier file only if the rest of its owner's are as they were."""
    if not before.name_of(owner) or not draft.name_of(owner):
        raise Unsafe("the earlier file has no such part")
    if not draft.content_type(owner):
        draft.set_content_type(owner, before.content_type(owner))
    earlier = {found.get("Id"): found for found in before.relationships(owner)}
    for relationship in draft.relationships(owner):
        was, path = earlier.get(relationship.get("Id")), draft.path(owner, relationship)
        if was is not None and (was.get("Type"), before.path(owner, was)) != (relationship.get("Type"), path):
            raise Unsafe("the ids have another meaning now")
        if path and not draft.name_of(path) and was is not None:
            draft.copy_part(before, path, path)
    if owner.endswith(".xml"):
        used = {inner.get(attribute) for inner, attribute in references(draft.root(owner))}
        for key in sorted(filter(None, used - {found.get("Id") for found in draft.relationships(owner)})):
            if key in earlier:
                draft.copy_relationship(before, owner, earlier[key], owner)


def lost_macros(edit: OfficeEdit) -> Iterator[Loss]:
    if edit.old["macros"] and not edit.new["macros"]:
        yield Loss("macros-lost", "the macros are gone", "", edit.old["macros"][0], partial(_restore_macros, edit))


def _restore_macros(edit: OfficeEdit, draft: Package) -> None:
    draft.copy_related(edit.before, edit.before.main, "vbaproject", draft.main)
    _restore_main_type(edit.before, draft)


def lost_date_system(edit: OfficeEdit) -> Iterator[Loss]:
    """A library that converts the dates as it drops the setting does no harm."""
    was, now = ([record for record in side["setting"] if record.key == "date system"] for side in (edit.old, edit.new))
    for old, new in edit.changed_cells if was and not now else ():
        serials = (edit.before.element(old).findtext("{*}v"), edit.after.element(new).findtext("{*}v"))
        if old["number format"] and old["value"] != new["value"] and serials[0] == serials[1]:
            message = f"the 1904 date system is gone, so {old['value']} reads as {new['value']}"
            yield Loss("formatting-lost", message, new.place, was[0])
            return


def lost_from_slides(edit: OfficeEdit) -> Iterator[Loss]:
    """A chart in whose place there is a new shape was replaced. Notes that were only cleared still have their part."""
    partners = {slide.record.key: slide for slide in edit.new.extra.get("slides", [])}
    for slide in edit.old.extra.get("slides", []):
        partner = partners.get(slide.name)
        if partner is None or (partner.id != slide.id and partner.record.label != slide.record.label):
            continue
        ours, theirs = ([found for shape in one.shapes for found in shape.records] for one in (slide, partner))
        fewer = Counter(kind for kind, _ in ours) - Counter(kind for kind, _ in theirs)
        old_part, part = slide.record.data.part, partner.record.data.part
        keys, texts = {record.key for _, record in theirs}, {record["text"] for _, record in theirs}
        is_replaced = any(", new " in record.key for kind, record in theirs if kind in ("chart", "picture", "table"))
        for kind, record in ours:
            if kind == "chart" and fewer[kind] and record.key not in keys and not is_replaced:
                if len(edit.new[kind]) < len(edit.old[kind]):
                    message = f"the chart {excerpt(record['title'] or record.label)} is gone"
                    yield Loss("charts-lost", message, partner.name, record, partial(restore_shape, edit, record, part))
            elif kind == "comment" and fewer[kind] and record["text"] not in texts:
                repair = partial(_restore_related, edit, old_part, "comments", part)
                yield Loss(
                    "comments-lost", f"the comment {excerpt(record['text'])} is gone", partner.name, record, repair
                )
        notes = [record for kind, record in ours if kind == "note"]
        if notes and fewer["note"] and not edit.after.related(part, "notesslide"):
            repair = partial(_restore_related, edit, old_part, "notesslide", part)
            yield Loss("content-lost", "the speaker's notes are gone", partner.name, notes[0], repair)


def _restore_related(edit: OfficeEdit, old_slide: str, kind: str, slide: str, draft: Package) -> None:
    draft.copies[old_slide] = slide
    draft.copy_related(edit.before, old_slide, kind, slide)
    if kind == "comments":
        for authors in ("commentauthors", "authors"):
            draft.copy_related(edit.before, edit.before.main, authors, draft.main)


def restore_shape(edit: OfficeEdit, record: Record, slide: str, draft: Package) -> None:
    """It goes above the shape that it was above."""
    was = edit.before.element(record)
    was = next(was.iterancestors("{*}AlternateContent"), was)
    tree = next(draft.root(slide).iter("{*}spTree"))
    places = {names.get("id"): place for place, shape in enumerate(tree) for names in shape.iter("{*}cNvPr")}
    if local_name(next(was.iterancestors())) != "spTree" or any(n.get("id") in places for n in was.iter("{*}cNvPr")):
        raise Unsafe("it was in a group, or another shape has its id")
    below = (names.get("id") for shape in was.itersiblings(preceding=True) for names in shape.iter("{*}cNvPr"))
    place = next((places[key] for key in below if key in places), 0)
    first = max(n for n, child in enumerate(tree) if local_name(child) in ("nvGrpSpPr", "grpSpPr"))
    tree.insert(max(place, first) + 1, draft.adopt(edit.before, record.data.part, was, slide))
