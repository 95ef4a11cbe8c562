"""Find the accidents in an edit, and put back what they broke."""

import argparse
import json
import os
import sys
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.core.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    as_it_was = "the file or folder as it was; alone, the part of a git repository to check (default: all of this one)"
    add("before", type=Path, nargs="?", metavar="BEFORE", help=as_it_was)
    add("after", type=Path, nargs="?", metavar="AFTER", help="the file or folder as the edit left it")
    add("--staged", "--cached", action="store_true", help="check git's index, in place of the working tree")
    add("--since", metavar="REV", help="compare with where HEAD left this commit or branch, in place of HEAD")
    add("--snapshot", metavar="ID", help="compare with the start of an agent's turn; the hook names the id")
    add("--allow", action="append", default=[], metavar="FILES[:RECORD]", help="only this may change; can be repeated")
    add("--protect", action="append", default=[], metavar="FILES[:RECORD]", help="this may not; can be repeated")
    add("--request", metavar="TEXT", help="what the edit was to do; sends the changes to --judge_model")
    add("--judge_model", metavar="NAME", help="the model that says which changes the request does not explain")
    add("--models_file", type=Path, metavar="FILE.toml", help="a table for the judge: server, key")
    add("--format", choices=("text", "json", "github"), default="text")
    add("--ignore", action="append", default=[], metavar="RULE", help="leave this rule out; can be repeated")
    action = parser.add_mutually_exclusive_group().add_argument
    action("--fix", action="store_true", help="undo the accidents and keep the rest of the edit")
    action("--diff", action="store_true", help="show what --fix would change, and change nothing")
    action("--undo", action="store_true", help="bring back what the last --fix replaced")


def run(flags: argparse.Namespace) -> int:
    from docrelay.api.check import check
    from docrelay.cli.check_text import print_result

    if flags.undo and flags.snapshot:
        from docrelay.guard.hooks.snapshots import Snapshot

        return _undo(None, Path(Snapshot.load(flags.snapshot).root), flags.format)
    if flags.undo:
        return _undo(flags.before, flags.after, flags.format)
    if flags.staged and flags.since is None:  # `pre-commit run --from-ref`, as in CI, has nothing staged.
        flags.since = os.environ.get("PRE_COMMIT_FROM_REF") or None
    names = ("staged", "since", "snapshot", "allow", "protect", "ignore", "request", "judge_model", "models_file")
    result = check(flags.before, flags.after, fix=flags.fix, **{name: getattr(flags, name) for name in names})
    print_result(result, flags.format, with_diff=flags.diff, after_fix=flags.fix)
    if result.judge_error:
        print(printable(f"docrelay check: no opinion on the request: {result.judge_error}"), file=sys.stderr)
    index_is_behind = flags.staged and bool(result.fixed)
    if index_is_behind:
        print("The repairs are in the working tree. Stage them with `git add`.", file=sys.stderr)
    return int(bool(result.findings or result.judge_error or index_is_behind))


def _undo(before: Path | None, after: Path | None, output_format: str) -> int:
    from docrelay.guard.fixing import undo
    from docrelay.guard.git_changes import name_in, repository_of

    if after is None:
        root = repository_of(before or Path()).root
        undone = undo(root, only=name_in(root, before) if before and before.is_file() else None)
    elif not after.exists():
        raise InputError(f"{after} does not exist")
    else:
        undone = undo(after) if after.is_dir() else undo(after.parent, only=after.name)
    if output_format == "json":
        print(json.dumps({"findings": [], "restored": undone.restored, "left": undone.left}, indent=1))
    else:
        for name in undone.restored:
            print(printable(f"{name}: restored"))
        for name, reason in undone.left.items():
            print(printable(f"{name}: left, since {reason}"), file=sys.stderr)
    return int(bool(undone.left))
