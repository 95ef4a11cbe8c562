"""List the damage between two files or two folders."""

import argparse
import json
import os
import sys
from pathlib import Path

from docrelay.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("seed", type=Path, metavar="SEED", help="the document as it should be")
    add("candidate", type=Path, metavar="CANDIDATE", help="the document as it came back")
    add("--domain", metavar="NAME", help="(default: each file's own, found from its name; see `docrelay list domains`)")
    add("--min_fidelity", type=float, default=0.0, metavar="F", help="exit 1 under this, from 0 to 1")
    add("--format", choices=("terminal", "json", "html"), default="terminal", help="html: one page, with pictures")
    add("--color", choices=("auto", "always", "never"), default="auto", help="(default: on a terminal)")


def run(flags: argparse.Namespace) -> int:
    from docrelay.cli.diff_text import DiffText, reading
    from docrelay.grading.detect import FALLBACK, typical_domain
    from docrelay.grading.diff.paths import diff_paths

    if not 0 <= flags.min_fidelity <= 1:
        hint = f"; for {flags.min_fidelity:g}% give {flags.min_fidelity / 100:g}" if flags.min_fidelity > 1 else ""
        raise InputError(f"--min_fidelity runs from 0 to 1{hint}")
    evaluation = diff_paths(flags.seed, flags.candidate, flags.domain)
    if flags.format == "json":
        print(json.dumps(evaluation, indent=1))
    elif flags.format == "html":
        from docrelay.report.site.diff_page import diff_page

        print(diff_page(flags.seed, flags.candidate, evaluation, reading(evaluation)))
    else:
        for line in DiffText(colour=in_colour(flags.color), with_files=flags.seed.is_dir()).lines(evaluation):
            print(line)
        is_nameless = flags.seed.is_file() and not (flags.domain or typical_domain(flags.seed.name))
        is_guess = is_nameless and evaluation["domain"] == FALLBACK
        print(reading(evaluation) + (" (the name suggests no format; --domain chooses one)." if is_guess else "."))
    return int(evaluation["fidelity"] < flags.min_fidelity)


def in_colour(choice: str, *, in_pager: bool = False) -> bool:
    if choice != "auto":
        return choice == "always"
    return (in_pager or sys.stdout.isatty()) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
