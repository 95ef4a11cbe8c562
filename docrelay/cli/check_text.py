"""The findings of `docrelay check` as lines, JSON or GitHub's annotations."""

import json
import sys

from docrelay.core.terminal import printable
from docrelay.grading.accidents.finding import Finding
from docrelay.guard.checking import CheckResult


def print_result(result: CheckResult, output_format: str, *, with_diff: bool, after_fix: bool) -> None:
    if output_format == "json":
        print(json.dumps(result.as_json() | ({"diff": result.diff()} if with_diff else {}), indent=1))
        return
    stream = sys.stderr if with_diff else sys.stdout  # The patch alone can then be piped.
    for finding in sorted([*result.fixed, *result.findings], key=lambda finding: finding.file):
        note = _note(finding) if after_fix or with_diff else ""
        print(_annotation(finding, note) if output_format == "github" else printable(f"{finding}{note}"), file=stream)
    if with_diff:
        _print_patch(result.diff())


def _note(finding: Finding) -> str:
    if finding.fixed:
        return " [fixed]"
    return "" if finding.fixable else " [not fixed: no safe repair]"


def _annotation(finding: Finding, note: str) -> str:
    properties = {"file": finding.file, "line": str(finding.line or ""), "title": finding.rule}
    listed = ",".join(f"{key}={_escaped_property(value)}" for key, value in properties.items() if value)
    message = f"{finding.place}: {finding.message}" if finding.place else finding.message
    return f"::{'notice' if finding.fixed else 'error'} {listed}::{_escaped(message + note)}"


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _escaped_property(text: str) -> str:
    return _escaped(text).replace(":", "%3A").replace(",", "%2C")


def _print_patch(patch: str) -> None:
    """A terminal is shown what is invisible. A pipe gets the very bytes."""
    if sys.stdout.isatty():
        for line in patch.split("\n")[:-1]:
            print(printable(line.expandtabs(4)))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(patch.encode(errors="surrogateescape"))
