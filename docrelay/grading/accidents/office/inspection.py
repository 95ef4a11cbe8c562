"""Runs the rules on two versions of an Office file, and keeps the repairs that a second reading bears out."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from docrelay.core.errors import Unscorable
from docrelay.dataset.registry import get_domain
from docrelay.grading.accidents.edit import counted
from docrelay.grading.accidents.finding import Finding, Inspection
from docrelay.grading.accidents.office import cells, paragraphs, parts, sheets, wording
from docrelay.grading.accidents.office.edit import STORIES, Loss, OfficeEdit, content_of
from docrelay.grading.accidents.office.package import REFUSALS, Package
from docrelay.scoring.records import SYNTAX, Document, Record
from docrelay.scoring.reference import Reference

_TEXT_RULES = (paragraphs.flattened_paragraphs, wording.garbled_text, wording.placeholder_paragraphs)
_RULES = {
    "docx": (parts.lost_macros, *_TEXT_RULES),
    "pptx": (parts.lost_macros, parts.lost_from_slides, *_TEXT_RULES),
    "xlsx": (
        *(parts.lost_macros, parts.lost_date_system, sheets.lost_attachments),
        *(cells.formulas_to_values, cells.mangled_codes, cells.lost_formats),
        *(wording.garbled_text, wording.placeholder_cells),
    ),
}
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_MOST_LISTED = 3
_MOST_TRIED_ALONE = 8


class Unreadable(Exception):
    """The edited file is no Office file any more."""


class Original:
    """A file as it was, with which later versions are compared. Raises `Unscorable` if it cannot be read."""

    def __init__(self, form: str, name: str, content: bytes) -> None:
        self._form, self._name = form, name
        self._reference = Reference(get_domain(form), {name: content})
        self._package = Package(content)

    def edit(self, content: bytes) -> OfficeEdit:
        document, error = self._reference.read({self._name: content})
        if error:
            raise Unreadable(error.removeprefix(f"{self._name}: "))
        return OfficeEdit(self._form, self._reference.seed, document, self._package, Package(content))


def inspect_office(form: str, name: str, before: bytes, after: bytes, ignore: Collection[str] = ()) -> Inspection:
    """`form` is the domain. What can be repaired safely is, whether or not other findings stand."""
    try:
        original = Original(form, name, before)
    except Unscorable:
        return Inspection([], after)
    if not after:
        emptied = Finding(name, "emptied", "the file was emptied", fixable=True)
        return Inspection([], after) if emptied.rule in ignore else Inspection([emptied], before)
    try:
        draft = _Draft(original, after, ignore)
    except Unreadable as error:
        is_meant = "syntax" in ignore or _ENCRYPTED in after or "over the limit" in str(error)
        return Inspection([] if is_meant else [Finding(name, "syntax", f"the file no longer opens: {error}")], after)
    while draft.repair_some():
        pass
    standing = [*draft.losses, *draft.left]
    findings = [*_findings(name, draft.repaired, fixable=True), *_findings(name, standing, fixable=False)]
    return Inspection(findings, draft.content)


class _Draft:
    """The edited file, as it is repaired. `losses` are those that it still has."""

    def __init__(self, original: Original, content: bytes, ignore: Collection[str]) -> None:
        self._original, self._ignore = original, ignore
        self.content, self._edit = content, original.edit(content)
        self.losses = self._losses(self._edit)
        self.repaired: list[Loss] = []
        self.left: list[Loss] = []  # Not undone, though the other losses that showed them to be accidents are.

    def _losses(self, edit: OfficeEdit) -> list[Loss]:
        losses = list(parts.faults(edit))
        # What stands in a part that cannot be read is not known, so it is not called lost.
        if not any(fault.key.startswith(("ill-formed", "a part cannot")) for fault in edit.new[SYNTAX]):
            for rule in _RULES[edit.form]:
                with suppress(*REFUSALS):
                    losses += rule(edit)
        return [loss for loss in losses if loss.rule not in self._ignore]

    def repair_some(self) -> bool:
        """Each repair at once, then each rule's, then a few alone. One that fails must not hold the others back."""
        done = {loss.identity for loss in self.repaired}
        losses = [loss for loss in self.losses if loss.repair and loss.identity not in done]
        losses = self._possible(losses)
        by_rule = [[loss for loss in losses if loss.rule == rule] for rule in dict.fromkeys(x.rule for x in losses)]
        groups = [losses, *by_rule, *([loss] for loss in losses[:_MOST_TRIED_ALONE])]
        distinct = {tuple(loss.identity for loss in group): group for group in groups if group}
        return any(self._try(group) for group in distinct.values())

    def _possible(self, losses: Sequence[Loss]) -> list[Loss]:
        """A repair that gives up may have changed the package, so this one is thrown away."""
        package, refused = Package(self.content), set()
        for loss in _once_each(losses):
            try:
                _repair(loss, package)
            except REFUSALS:
                refused.add(loss.replaces or loss)
        return [loss for loss in losses if (loss.replaces or loss) not in refused]

    def _try(self, group: Sequence[Loss]) -> bool:
        package = Package(self.content)
        try:
            for loss in _once_each(group):
                _repair(loss, package)
            content = package.saved()
            edit = self._original.edit(content)
        except (*REFUSALS, Unreadable):
            return False
        losses = self._losses(edit)
        standing = {loss.identity for loss in losses}
        replaced = {loss.replaces for loss in group}
        if any(loss.identity in standing for loss in _once_each(group)) or not self._is_harmless(edit, replaced):
            return False
        tried = set(group)
        for loss in self.losses:
            if loss.identity not in standing:
                is_undone = loss in tried or loss.rule == "syntax" or (loss.replaces and loss.replaces in replaced)
                (self.repaired if is_undone else self.left).append(loss)
        self.content, self._edit, self.losses = content, edit, losses
        return True

    def _is_harmless(self, edit: OfficeEdit, replaced: Collection[Record | None]) -> bool:
        """No new fault, and every other paragraph and value as the edit left it."""
        was, now = (Counter(fault.key for fault in side.new[SYNTAX]) for side in (self._edit, edit))
        if now - was or _open_fields(edit.after) not in (_open_fields(edit.before), _open_fields(self._edit.after)):
            return False
        places = {record.place for record in replaced if record}
        kept, repaired = _contents(self._edit.new, places), _contents(edit.new, ())
        known = {*_contents(edit.old, ()), *_contents(self._edit.new, ())}
        return not kept - repaired and known.issuperset(_contents(edit.new, places))


def _repair(loss: Loss, package: Package) -> None:
    if loss.repair:
        loss.repair(package)


def _once_each(losses: Sequence[Loss]) -> list[Loss]:
    """A record is repaired once in a round. What it then still lacks is found again."""
    first: dict[object, Loss] = {}
    for loss in losses:
        first.setdefault(loss.replaces or loss, loss)
    return list(first.values())


def _contents(document: Document, without: Collection[str]) -> Counter[object]:
    """But for the places `without`. Of a formula only the place counts, since matching rewrites its references."""
    texts = [(kind, content_of(r)) for kind in STORIES for r in document[kind] if r.place not in without]
    cells = [cell for cell in document["cell"] if cell.place not in without]
    return Counter([*texts, *((cell.place, cell["value"]) for cell in cells if content_of(cell))])


def _open_fields(package: Package) -> int:
    """A Word field can span paragraphs, and restoring one of them must not leave it without its end."""
    marks = Counter(re.findall(rb"""fldCharType=["'](begin|end)""", package.read(package.main)))
    return marks[b"begin"] - marks[b"end"]


def _findings(name: str, losses: Sequence[Loss], *, fixable: bool) -> Iterator[Finding]:
    by_rule: dict[str, list[Loss]] = {}
    for loss in losses:
        by_rule.setdefault(loss.rule, []).append(loss)
    for rule, group in by_rule.items():
        # A flattened workbook has thousands of cells, which must not hide its one lost setting of another sort.
        sorts: dict[str, list[Loss]] = {}
        for loss in group:
            sorts.setdefault(re.sub(r'".*"|: .*| to .*|\d+', "", loss.message), []).append(loss)
        for first, *others in sorts.values():
            if len(others) >= _MOST_LISTED:
                message = f"{first.message}, and likewise in {counted(len(others), 'more place')}"
                yield Finding(name, rule, message, place=first.place, fixable=fixable)
            else:
                yield from (Finding(name, rule, x.message, place=x.place, fixable=fixable) for x in (first, *others))
