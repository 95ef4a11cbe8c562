"""`docrelay diff` as git's external diff, so that `git diff` reads workbooks, documents and notebooks."""

import argparse
import os
import re
from collections.abc import Sequence
from pathlib import Path

from docrelay.cli.diff import in_colour
from docrelay.core.saved import Opaque, Saved, read_saved
from docrelay.core.terminal import printable

_NO_FILE, _LINK = ".", "120000"
_ID_AND_MODE = re.compile(r"\. \.|[0-9a-f]{40,64} [0-7]{6}")


def gits_arguments(arguments: Sequence[str]) -> int:
    """How many of the last arguments are git's: a name, each side's file, id and mode, and two more for a rename."""
    for count in (7, 9):
        words = arguments[-count:]
        if len(words) == count and all(_ID_AND_MODE.fullmatch(" ".join(words[at : at + 2])) for at in (2, 5)):
            return count
    flag_words = sum(1 if "=" in word else 2 for word in arguments[:-1] if word.startswith("--"))
    is_conflict = "GIT_DIFF_PATH_COUNTER" in os.environ and len(arguments) == flag_words + 1  # Only its name is given.
    return 1 if is_conflict else 0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("from_git", nargs="+")
    parser.add_argument("--domain")
    parser.add_argument("--color", choices=("auto", "always", "never"), default="auto")


def run(flags: argparse.Namespace) -> int:
    """Always 0, since git stops at any other status."""
    from docrelay.cli.diff_text import DiffText
    from docrelay.grading.diff.changes import repeats
    from docrelay.grading.diff.one_file import compare_file
    from docrelay.grading.diff.result import pooled

    if len(flags.from_git) == 1:
        print(printable(f"* Unmerged path {flags.from_git[0]}"))
        return 0
    name, old_file, _, old_mode, new_file, _, new_mode, *renamed = flags.from_git
    new_name = renamed[0] if renamed else name
    print(printable(f"diff --docrelay a/{name} b/{new_name}"))
    if old_mode != new_mode and _NO_FILE not in (old_mode, new_mode):
        print(f"mode {old_mode} -> {new_mode}")
    evaluation = pooled([compare_file(new_name, _side(old_file, old_mode), _side(new_file, new_mode), flags.domain)])
    evaluation["repeats"] = repeats(evaluation["damage"])
    colour = in_colour(flags.color, in_pager=os.environ.get("GIT_PAGER_IN_USE") == "true")
    for line in DiffText(colour=colour, with_files=False).lines(evaluation):
        print(line)
    return 0


def _side(file: str, mode: str) -> Saved | None:
    if mode == _NO_FILE:
        return None
    content = read_saved(Path(file))
    if mode == _LINK and isinstance(content, bytes):  # Git writes a link's target to a file.
        return Opaque(f"a link to {os.fsdecode(content)}")
    return content
