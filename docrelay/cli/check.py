"""Find the accidents in an edit, and put back what they broke."""

import argparse
import json
import sys
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.core.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("before", type=Path, metavar="BEFORE", help="the file or folder as it was")
    add("after", type=Path, metavar="AFTER", help="the file or folder as the edit left it")
    add("--format", choices=("text", "json", "github"), default="text")
    add("--ignore", action="append", default=[], metavar="RULE", help="leave this rule out; can be repeated")
    action = parser.add_mutually_exclusive_group().add_argument
    action("--fix", action="store_true", help="undo the accidents and keep the rest of the edit")
    action("--diff", action="store_true", help="show what --fix would change, and change nothing")
    action("--undo", action="store_true", help="bring back what the last --fix replaced")


def run(flags: argparse.Namespace) -> int:
    from docrelay.api.check import check
    from docrelay.cli.check_text import print_result

    if flags.undo:
        return _undo(flags.after, flags.format)
    result = check(flags.before, flags.after, fix=flags.fix, ignore=flags.ignore)
    print_result(result, flags.format, with_diff=flags.diff, after_fix=flags.fix)
    return int(bool(result.findings))


def _undo(target: Path, output_format: str) -> int:
    from docrelay.guard.fixing import undo

    if not target.exists():
        raise InputError(f"{target} does not exist")
    undone = undo(target) if target.is_dir() else undo(target.parent, only=target.name)
    if output_format == "json":
        print(json.dumps({"findings": [], "restored": undone.restored, "left": undone.left}, indent=1))
    else:
        for name in undone.restored:
            print(printable(f"{name}: restored"))
        for name, reason in undone.left.items():
            print(printable(f"{name}: left, since {reason}"), file=sys.stderr)
    return int(bool(undone.left))
