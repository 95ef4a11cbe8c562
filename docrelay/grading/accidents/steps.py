"""The guard's findings on a step of a relay, which need no seed and so can be shown to the editor."""

from posixpath import splitext

from docrelay.core.files import AnyFiles, as_bytes
from docrelay.grading.accidents.any_file import inspect_file

_MOST_FINDINGS = 20
# A relay forgives these, and a model that answers in text cannot control them.
_HOW_IT_IS_SAVED = ("encoding", "byte-order-mark", "line-ends")


def step_accidents(before: AnyFiles, after: AnyFiles, must_parse: bool) -> list[str]:
    """A line for each. A file is held to the one of its name or, if each side has one file, to that of its format."""
    earlier = dict(before)
    if len(before) == len(after) == 1:
        (old,), (new,) = before, after
        if splitext(old)[1].lower() == splitext(new)[1].lower():
            earlier = {new: before[old]}
    ignore = _HOW_IT_IS_SAVED if must_parse else (*_HOW_IT_IS_SAVED, "syntax")
    findings = [
        finding
        for name in sorted(earlier.keys() & after.keys())
        for finding in inspect_file(name, as_bytes(earlier[name]), as_bytes(after[name]), ignore).findings
    ]
    return [str(finding) for finding in findings[:_MOST_FINDINGS]]
