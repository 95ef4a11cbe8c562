"""Runs the rules on two versions of a text file."""

import codecs
from collections.abc import Collection

from docrelay.core.saved import is_blank
from docrelay.grading.accidents.finding import Finding, Inspection


def inspect_text(name: str, before: bytes, after: bytes, ignore: Collection[str] = ()) -> Inspection:
    """The accidents that `after` has and `before` lacks. Rules in `ignore` are neither reported nor repaired."""
    findings = []
    if is_blank(after) and not is_blank(before) and "emptied" not in ignore:
        return Inspection([Finding(name, "emptied", "the file was emptied", 1, fixable=True)], before)
    mark = codecs.BOM_UTF8
    if before.startswith(mark) != after.startswith(mark) and "byte-order-mark" not in ignore:
        change = "added" if after.startswith(mark) else "lost"
        findings.append(Finding(name, "byte-order-mark", f"a byte-order mark was {change}", 1, fixable=True))
        after = after.removeprefix(mark) if after.startswith(mark) else mark + after
    return Inspection(findings, after)
