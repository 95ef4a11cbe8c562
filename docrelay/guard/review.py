"""What is wrong with each changed file, and what a repair would write."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from docrelay.core.saved import looks_binary
from docrelay.grading.accidents.finding import Finding, Inspection
from docrelay.grading.accidents.text_file import inspect_text
from docrelay.guard.pairs import FilePair, Version


@dataclass(frozen=True)
class Review:
    """`repaired` is `pair.after` with the fixable findings undone. None stands for no file."""

    pair: FilePair
    findings: list[Finding]
    repaired: Version | None


def review_pair(pair: FilePair, ignore: Collection[str] = ()) -> Review:
    """The accidents of one file. A file that was added or deleted has none."""
    before, after = pair.before, pair.after
    if before is None or after is None or not isinstance(before.content, bytes) or not isinstance(after.content, bytes):
        return Review(pair, [], after)
    inspection = _inspect(pair.read_as or pair.name, before.content, after.content, ignore)
    findings = [replace(finding, file=pair.name) for finding in inspection.findings]
    executable = after.executable
    if {before.executable, after.executable} == {True, False} and "executable-bit" not in ignore:
        message = "the file became executable" if after.executable else "the file is no longer executable"
        findings.insert(0, Finding(pair.name, "executable-bit", message, fixable=True))
        executable = before.executable
    return Review(pair, findings, Version(inspection.repaired, executable))


def _inspect(name: str, before: bytes, after: bytes, ignore: Collection[str]) -> Inspection:
    if before == after or looks_binary(before):
        return Inspection([], after)
    return inspect_text(name, before, after, ignore)
