"""What a paragraph loses when its text is assigned again, as by `paragraph.text = ...`.

The words stay and what was on them goes. What went with its own words was deleted, which is no accident.
"""

from collections.abc import Iterator
from functools import partial

from docrelay.grading.accidents.edit import excerpt
from docrelay.grading.accidents.office.edit import STORIES, Loss, OfficeEdit
from docrelay.grading.accidents.office.package import Element, Package, Unsafe, local_name, remove
from docrelay.grading.accidents.office.runs import kept_characters, leaves, reword, text_of
from docrelay.scoring.records import Record

_TRACKED = "tracked changes"
_NOTES = {"commentReference": "comment", "footnoteReference": "footnote", "endnoteReference": "endnote"}
_OBJECTS = dict.fromkeys(("drawing", "pict", "object"), "a picture or a drawing")
_OBJECTS |= dict.fromkeys(("fldChar", "fldSimple", "fld"), "a field")
_OBJECTS |= {"oMath": "an equation", "sdt": "a content control"}
_LAYOUT = ("style", "list", "level", "layout")
_WATCHED = ("formatting", "links", "fields", "objects", _TRACKED, *_LAYOUT)


def flattened_paragraphs(edit: OfficeEdit) -> Iterator[Loss]:
    lacks_notes = any(len(edit.new[kind]) != len(edit.old[kind]) for kind in _NOTES.values())
    is_all_accepted = not any(record[_TRACKED] for kind in STORIES for record in edit.new[kind])
    pairs = dict(edit.paragraphs)
    for passage in edit.passages:  # Without its insertions or equations, a paragraph can look like another.
        if len(passage.old) == len(passage.new):
            pairs |= {old: new for old, new in zip(passage.old, passage.new, strict=True) if _is_cut(edit, old, new)}
    is_looped = any(old["text"] != new["text"] and new["text"] for old, new in pairs.items())
    emptied = []
    for old, new in pairs.items():
        if lacks_notes or any(old[field] and old[field] != new[field] for field in _WATCHED):
            change = _Change(edit, old, new)
            repair = partial(restore_paragraph, edit, old, new)
            losses = list(change.losses(is_all_accepted))
            for rule, message in losses:
                is_looped = True
                yield Loss(rule, message, new.place, old, repair, new)
            if not losses and change.is_emptied_picture():
                emptied.append(Loss("content-lost", "a picture or a drawing is gone", new.place, old, repair, new))
    if is_looped:  # Alone, it is a picture that was deleted.
        yield from emptied


def _is_cut(edit: OfficeEdit, old: Record, new: Record) -> bool:
    if not new["text"] or not (old[_TRACKED] or old["objects"] or old["fields"]):
        return False
    return text_of(leaves(edit.before.element(old), plain_only=True)) == text_of(leaves(edit.after.element(new)))


class _Change:
    def __init__(self, edit: OfficeEdit, old: Record, new: Record) -> None:
        self._edit, self._old, self._new = edit, old, new
        self._was, self._now = edit.before.element(old), edit.after.element(new)
        self._kept = kept_characters(old["text"], new["text"])
        self._runs = [run for run in self._now.iterchildren("{*}r") if text_of(leaves(run))]
        self._is_bare = not any(run.find("{*}rPr") is not None for run in self._runs)
        stretches = len(self._now.findall("{*}br")) + 1  # PowerPoint's breaks stand between runs.
        self._is_one_run = len(self._runs) <= stretches and self._now.find("{*}hyperlink") is None
        text = text_of(leaves(self._now))
        self._is_untouched = text in (text_of(leaves(self._was)), text_of(leaves(self._was, plain_only=True)))

    def losses(self, is_all_accepted: bool) -> Iterator[tuple[str, str]]:
        old, new = self._old, self._new
        if not self._is_untouched and not self._keeps_most(range(len(old["text"]))):
            return
        is_assigned = self._is_bare and self._is_one_run
        if old[_TRACKED] and (is_assigned or (is_all_accepted and not new[_TRACKED])) and self._lacks_revisions():
            yield "tracked-changes-lost", f"tracked changes are gone from {self._quote()}"
        for target, words in self._lost_marks("links").items():
            if target and target not in new["links"] and not self._is_relinked(target):
                yield "links-lost", f"{excerpt(words)} no longer links to {target}"
        formatting = self._lost_marks("formatting")
        if formatting and self._is_flattened(len(formatting)):
            yield "formatting-lost", f"{self._quote()} lost its formatting: {', '.join(formatting)}"
        elif is_assigned and self._lost_layout():
            yield "formatting-lost", f"{self._quote()} lost its layout: {self._lost_layout()}"
        yield from self._lost_notes()
        is_chart_lost = len(self._edit.new["chart"]) < len(self._edit.old["chart"]) and not _count(self._now, "drawing")
        if is_chart_lost and _count(self._was, "chart"):
            yield "charts-lost", f"a chart is gone from {self._quote()}"
        elif self._is_untouched or is_assigned:
            for what in self._lost_objects():
                yield "content-lost", f"{what} is gone from {self._quote()}"

    def is_emptied_picture(self) -> bool:
        """A loop over all paragraphs leaves one empty run where a picture stood alone."""
        runs = self._now.findall("{*}r")
        is_bare = len(runs) == 1 and all(local_name(child) == "t" for child in runs[0])
        return is_bare and "drawing" in self._old["objects"] and not (self._old["text"] + self._new["text"]).strip()

    def _quote(self) -> str:
        return excerpt(self._new["text"]) if self._new["text"].strip() else "a paragraph"

    def _keeps_most(self, places: range | list[int]) -> bool:
        letters = [place for place in places if not self._old["text"][place].isspace()]
        return bool(letters) and 2 * sum(place in self._kept for place in letters) > len(letters)

    def _lacks_revisions(self) -> bool:
        """The marks of a row or a cell go to whichever paragraph comes first in it, so they do not count."""
        own = [part for part in self._old[_TRACKED].split("; ") if not part.startswith(("row ", "cell "))]
        return any(part not in self._new[_TRACKED] for part in own) and '"' not in self._new[_TRACKED]

    def _lost_marks(self, field: str) -> dict[str, str]:
        """Each mark that is gone from words that stayed, with those words."""
        now = _marks_by_character(self._new, field)
        places: dict[str, list[int]] = {}
        for place, marks in enumerate(_marks_by_character(self._old, field)):
            for mark in sorted(marks):
                places.setdefault(mark, []).append(place)
        lost = {}
        for mark, marked in places.items():
            stayed = [place for place in marked if place in self._kept]
            is_gone = not any(mark in now[self._kept[place]] for place in stayed)
            if is_gone and any(map(self._keeps_most, _stretches(marked))):
                lost[mark] = "".join(self._old["text"][place] for place in stayed)
        return lost

    def _is_relinked(self, target: str) -> bool:
        was, now = _marks_by_character(self._old, "links"), _marks_by_character(self._new, "links")
        return any(target in was[place] and now[other] for place, other in self._kept.items())

    def _is_flattened(self, kinds_lost: int) -> bool:
        """To take one format off on purpose leaves the runs as they were cut, or a setting in them."""
        if self._old["style"] != self._new["style"] and self._now.find("{*}pPr") is not None:
            return False
        if self._is_bare:
            return self._is_one_run or kinds_lost > 1
        was = _marks_by_character(self._old, "formatting")
        is_all_in_first_run = all(marks == was[0] for marks in _marks_by_character(self._new, "formatting"))
        return self._is_one_run and is_all_in_first_run

    def _lost_layout(self) -> str:
        """Assigning the text of a whole cell or text frame makes new paragraphs."""
        is_in_frame = self._edit.form == "pptx" or self._new.data.cell
        if not is_in_frame or self._now.find("{*}pPr") is not None or not self._runs:
            return ""
        old, new = self._old, self._new
        lost = [field for field in _LAYOUT if old[field] and old[field] != new[field]]
        return ", ".join(f"{field} {old[field]}" if field in ("style", "level") else old[field] for field in lost)

    def _lost_notes(self) -> Iterator[tuple[str, str]]:
        for tag, kind in _NOTES.items():
            missing = _count(self._was, tag) - _count(self._now, tag)
            if missing <= 0 or len(self._edit.new[kind]) >= len(self._edit.old[kind]):
                continue
            notes = [note for note in self._edit.old[kind] if f"{note.place},".startswith(f"{self._old.place},")]
            anchors = [note["on"] or note["after"] for note in notes]
            if self._is_untouched or (not _count(self._now, tag) and any(a in self._new["text"] for a in anchors)):
                what = f"a {kind} is" if missing == 1 else f"{missing} {kind}s are"
                yield "comments-lost" if kind == "comment" else "content-lost", f"{what} gone from {self._quote()}"

    def _lost_objects(self) -> list[str]:
        """A field that was filled in, or a picture that was taken out of its own paragraph, is a wanted change."""
        present = {what for tag, what in _OBJECTS.items() if _count(self._now, tag)}
        lost = [tag for tag, what in _OBJECTS.items() if what not in present and _count(self._was, tag)]
        if "HYPERLINK" in "".join(map(str, self._was.itertext())) and not self._old["fields"]:
            lost = [tag for tag in lost if not tag.startswith("fld")]
        if not self._is_untouched and (self._old["fields"].startswith(("MERGEFIELD", "content control"))):
            lost = [tag for tag in lost if tag not in ("fldChar", "fldSimple", "sdt")]
        has_text = bool(self._new["text"].strip())
        return list(
            dict.fromkeys(_OBJECTS[tag] for tag in lost if has_text or (tag == "fldChar" and len(self._now) > 1))
        )


def _count(paragraph: Element, tag: str) -> int:
    return sum(1 for _ in paragraph.iter(f"{{*}}{tag}"))


def _marks_by_character(paragraph: Record, field: str) -> list[frozenset[str]]:
    marks: list[frozenset[str]] = []
    for span in paragraph.data.spans:
        if not span.deleted:
            marks += [frozenset(mark.what for mark in span.marks if mark.field == field)] * len(span.text)
    return marks


def _stretches(places: list[int]) -> Iterator[list[int]]:
    start = 0
    for stop in range(1, len(places) + 1):
        if stop == len(places) or places[stop] != places[stop - 1] + 1:
            yield places[start:stop]
            start = stop


def restore_paragraph(edit: OfficeEdit, old: Record, new: Record, draft: Package) -> None:
    """Put the earlier paragraph back, with the words that the edit changed in it."""
    was, now = edit.before.element(old), draft.element(new)
    text = text_of(leaves(now))
    is_whole = text == text_of(leaves(was))
    is_untouched = is_whole or text == text_of(leaves(was, plain_only=True))
    if not is_untouched and (old[_TRACKED] or text_of(leaves(was)) != text_of(leaves(was, plain_only=True))):
        raise Unsafe("it cannot be told which words were deleted on purpose")
    if _has_gained(old, new):
        raise Unsafe("the edit gave the paragraph something that the earlier one lacks")
    copy = draft.adopt(edit.before, old.data.part, was, new.data.part)
    if not is_untouched:
        reword(leaves(copy), text)
    own = now.find("{*}pPr")
    if own is not None and (own.find("{*}sectPr") is not None or any(old[name] != new[name] for name in _LAYOUT)):
        for settings in copy.findall("{*}pPr"):
            remove(settings)
        copy.insert(0, own)
    now.addnext(copy)
    remove(now)
    restore_notes(edit, copy, draft)


def _has_gained(old: Record, new: Record) -> bool:
    ours, theirs = ({mark for span in record.data.spans for mark in span.marks} for record in (old, new))
    return any(mark.field != "links" or mark.what for mark in theirs - ours)


def restore_notes(edit: OfficeEdit, restored: Element, draft: Package) -> None:
    """The comments and notes that a restored element refers to, if their own parts have lost them."""
    before = edit.before
    for reference in restored.iter(*(f"{{*}}{tag}" for tag in _NOTES)):
        kind = f"{_NOTES[local_name(reference)]}s"
        source, part = before.related(before.main, kind), draft.related(draft.main, kind)
        attribute = next((name for name in map(str, reference.attrib) if name.endswith("}id")), "id")
        key = reference.get(attribute)
        if not part:
            draft.copy_related(before, before.main, kind, draft.main)
            continue
        was = [note for note in before.root(source) if note.get(attribute) == key]
        now = [note for note in draft.root(part) if note.get(attribute) == key]
        if not now:
            draft.root(part).extend(draft.adopt(before, source, note, part) for note in was)
        elif not was or text_of(leaves(was[0])) != text_of(leaves(now[0])):
            raise Unsafe("another note has its id")
