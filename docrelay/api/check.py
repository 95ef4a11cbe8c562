"""Checking a real edit from Python."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path

from docrelay.guard.checking import CheckResult, check_changes
from docrelay.guard.pairs import changes_between


def check(
    before: str | PathLike[str], after: str | PathLike[str], *, fix: bool = False, ignore: Collection[str] = ()
) -> CheckResult:
    """The accidents of an edit, from the paths of two files or two folders.

    `fix` repairs those in `after` that can be repaired safely. `ignore` names rules to leave out.
    """
    rules = [ignore] if isinstance(ignore, str) else ignore
    return check_changes(changes_between(Path(before), Path(after)), ignore=rules, fix=fix)
