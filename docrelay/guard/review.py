"""What is wrong with each changed file, and what a repair would write."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from docrelay.grading.accidents.any_file import inspect_file
from docrelay.grading.accidents.finding import Finding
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
    inspection = inspect_file(pair.read_as or pair.name, before.content, after.content, ignore)
    findings = [replace(finding, file=pair.name) for finding in inspection.findings]
    executable = after.executable
    if {before.executable, after.executable} == {True, False} and "executable-bit" not in ignore:
        message = "the file became executable" if after.executable else "the file is no longer executable"
        findings.insert(0, Finding(pair.name, "executable-bit", message, fixable=True))
        executable = before.executable
    return Review(pair, findings, Version(inspection.repaired, executable))
