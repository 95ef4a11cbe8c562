"""Runs the rules on two versions of a text file.

Each rule sees the text as the rules before it have repaired it, so one accident cannot hide another.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from docrelay.core.limits import MAX_GUARDED_BYTES
from docrelay.grading.accidents import (
    blocks,
    cells,
    characters,
    garbling,
    leftovers,
    listings,
    placeholders,
    resaving,
    syntax_repairs,
)
from docrelay.grading.accidents.edit import Accident, Edit, Rule, counted
from docrelay.grading.accidents.encodings import (
    UTF8,
    Decoded,
    decode_both,
    end_name,
    first_undecoded,
    rightful_ends,
    split_ends,
    usual_end,
)
from docrelay.grading.accidents.finding import Finding, Inspection
from docrelay.grading.accidents.syntax import Syntax

_RULES: tuple[Rule, ...] = (
    garbling.mojibake,
    listings.line_numbers,
    leftovers.wrapping,
    listings.escaped_newlines,
    garbling.replacement_characters,
    characters.invisible_characters,
    characters.no_break_spaces,
    characters.html_escapes,
    characters.curly_quotes,
    characters.straightened_punctuation,
    characters.lost_no_break_spaces,
    leftovers.inner_marks,
    blocks.written_twice,
    placeholders.placeholders,
    blocks.cut_off,
    resaving.resaved_yaml,
    resaving.lost_comments,
    cells.mangled_numbers,
    cells.formulas_to_values,
)
_MOST_ROUNDS = 4
_MOST_LISTED = 3  # Findings of one rule in one file. The last of them counts the rest.


def inspect_text(name: str, before: bytes, after: bytes, ignore: Collection[str] = ()) -> Inspection:
    """The accidents that `after` has and `before` lacks. Rules in `ignore` are neither reported nor repaired.

    The repair is whole or none: one finding with no sure repair leaves the file as it is.
    """
    inspection = _inspect(name, before, after, ignore)
    # An encoding is told from the text, so a repair can change how the file reads. It is then not sure.
    has_odd_encoding = b"\0" in after or before.decode(errors="ignore").encode() != before
    if (
        inspection.repaired != after
        and has_odd_encoding
        and _inspect(name, before, inspection.repaired, ignore).findings
    ):
        return _unrepaired(inspection.findings, after)
    return inspection


def _unrepaired(findings: list[Finding], after: bytes) -> Inspection:
    return Inspection([replace(finding, fixable=False) for finding in findings], after)


def _inspect(name: str, before: bytes, after: bytes, ignore: Collection[str]) -> Inspection:
    old, new = decode_both(before, after)
    if not old.text.strip():
        return Inspection([], after)
    draft = _Draft(name, old, new, ignore)
    is_searched = max(len(before), len(after)) <= MAX_GUARDED_BYTES and draft.edit.old != draft.edit.new
    if is_searched and new.text.strip():
        draft.apply_rules()
    if is_searched and draft.edit.new_text.strip():
        draft.check_syntax()
    if not draft.edit.new_text.strip():  # A lone fence is as good as nothing.
        emptied = Finding(name, "emptied", "the file was emptied", 1, fixable=True)
        return Inspection([], after) if emptied.rule in ignore else Inspection([emptied], before)
    repaired = draft.encoded()
    findings = _shortened(draft.findings)
    if findings and all(finding.fixable for finding in findings):
        return Inspection(findings, repaired)
    return _unrepaired(findings, after)


class _Draft:
    """The edited text, as it is repaired."""

    def __init__(self, name: str, old: Decoded, new: Decoded, ignore: Collection[str]) -> None:
        self._old, self._new, self._ignore = old, new, ignore
        old_lines, self._old_ends = split_ends(old.text)
        self._given_lines, self._given_ends = split_ends(new.text)
        self.edit = Edit(name, old_lines, self._given_lines)
        self._origins = list(range(len(self._given_lines)))  # For each line, its place in the file on disk.
        self.findings: list[Finding] = []

    def apply_rules(self) -> None:
        for _ in range(_MOST_ROUNDS):
            start = self.edit
            for rule in _RULES:
                self._accept(rule(self.edit))
            if self.edit is start:
                return
        self._distrust_the_repair()  # The repairs do not settle.

    def check_syntax(self) -> None:
        syntax = Syntax(self.edit.name, self.edit.old_text)
        fault = syntax.new_fault(self.edit.new_text)
        if fault is None or not all(finding.fixable for finding in self.findings):
            return  # An accident that still stands explains the fault.
        for accidents in syntax_repairs.candidates(self.edit, fault):
            if accidents and not syntax.new_fault("".join(self._spliced(accidents)[0])):
                self._accept(accidents)
                self.apply_rules()
                return
        if self.findings and not syntax.new_fault("".join(self._given_lines)):
            self._distrust_the_repair()  # It is the repair that does not parse.
        else:
            place = min((fault.line or 1) - 1, len(self._origins) - 1)
            self._report("syntax", syntax_repairs.describe(fault), self._origins[place], fixable=False)

    def _accept(self, found: Iterable[Accident]) -> None:
        accidents: list[Accident] = []
        for accident in sorted(found, key=lambda accident: accident.lines.start):
            overlaps = accidents and accident.lines.start < accidents[-1].lines.stop  # It waits for the next round.
            if accident.rule not in self._ignore and not overlaps:
                accidents.append(accident)
        for accident in accidents:
            place = self._origins[min(accident.lines.start, len(self._origins) - 1)] if self._origins else 0
            self._report(accident.rule, accident.message, place, fixable=accident.repair is not None)
        if any(accident.repair is not None for accident in accidents):
            lines, self._origins = self._spliced(accidents)
            self.edit = Edit(self.edit.name, self.edit.old, lines)

    def _spliced(self, accidents: list[Accident]) -> tuple[list[str], list[int]]:
        lines: list[str] = []
        origins: list[int] = []
        copied = 0
        for accident in accidents:
            if accident.repair is not None:
                start, stop = accident.lines.start, accident.lines.stop
                own = self._origins[start:stop] or self._origins[max(start - 1, 0) :][:1] or [0]
                lines += self.edit.new[copied:start] + accident.repair
                origins += self._origins[copied:start]
                origins += [own[min(step, len(own) - 1)] for step in range(len(accident.repair))]
                copied = stop
        return lines + self.edit.new[copied:], origins + self._origins[copied:]

    def _report(self, rule: str, message: str, place: int, *, fixable: bool = True) -> bool:
        """False if the rule is switched off."""
        if rule not in self._ignore:
            self.findings.append(Finding(self.edit.name, rule, message, place + 1, fixable=fixable))
        return rule not in self._ignore

    def encoded(self) -> bytes:
        """The text, saved as the earlier one was. Reports where that differs from how it came."""
        old, new = self._old, self._new
        draft = replace(new, text=self._with_line_ends())
        if old.encoding != new.encoding:
            wanted = replace(draft, encoding=old.encoding, has_mark=old.has_mark)
            message = f"the encoding changed from {old.encoding} to {new.encoding}"
            if self._report("encoding", message, 0, fixable=_can_encode(wanted)):
                draft = wanted
        elif old.has_mark != new.has_mark:
            message = f"a byte-order mark was {'added' if new.has_mark else 'lost'}"
            if self._report("byte-order-mark", message, 0):
                draft = replace(draft, has_mark=old.has_mark)
        if draft.is_legacy and not old.is_legacy and old.encoding == UTF8:
            self._report("encoding", "the file is no longer UTF-8", first_undecoded(self._given_lines), fixable=False)
        if _can_encode(draft) and ("\r" not in self.edit.new_text or split_ends(draft.text)[0] == self.edit.new):
            return draft.encoded()
        self._distrust_the_repair()
        return b""

    def _distrust_the_repair(self) -> None:
        self.findings = [replace(finding, fixable=False) for finding in self.findings]

    def _with_line_ends(self) -> str:
        if "\r" not in self._old.text and "\r" not in self._new.text:
            return self.edit.new_text
        ends = rightful_ends(self.edit.old, self._old_ends, self._given_lines, self._given_ends)
        changed = [place for place, end in enumerate(self._given_ends) if end and end != ends[place]]
        is_restored = False
        if changed:
            was, now = end_name(ends[changed[0]]), end_name(self._given_ends[changed[0]])
            message = f"line ends changed from {was} to {now} on {counted(len(changed), 'line')}"
            is_restored = self._report("line-ends", message, changed[0])
        ends = [self._given_ends[place] or usual_end(self._given_ends) or "\n" for place in self._origins]
        if is_restored or not changed:
            ends = rightful_ends(self.edit.old, self._old_ends, self.edit.new, ends)
        return "".join(line.replace("\n", end or "\n") for line, end in zip(self.edit.new, ends, strict=True))


def _can_encode(decoded: Decoded) -> bool:
    try:
        decoded.encoded()
    except UnicodeError:
        return False
    return True


def _shortened(findings: list[Finding]) -> list[Finding]:
    by_rule: dict[str, list[Finding]] = {}
    for finding in sorted(dict.fromkeys(findings), key=lambda finding: finding.line or 0):
        by_rule.setdefault(finding.rule, []).append(finding)
    listed = []
    for group in by_rule.values():
        if len(group) > _MOST_LISTED:
            message = f"{group[0].message}, and likewise in {counted(len(group) - 1, 'more place')}"
            group = [replace(group[0], message=message, fixable=all(finding.fixable for finding in group))]
        listed += group
    return sorted(listed, key=lambda finding: finding.line or 0)
