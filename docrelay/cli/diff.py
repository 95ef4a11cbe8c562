"""List the damage between two files or two folders."""

import argparse
import json
from pathlib import Path

from docrelay.cli.flags import at_least


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("seed", type=Path, metavar="SEED", help="the document as it should be")
    add("candidate", type=Path, metavar="CANDIDATE", help="the document as it came back")
    add("--domain", metavar="NAME", help="(default: found from the file names; see `docrelay list domains`)")
    add("--min_fidelity", type=at_least(float, 0), default=0.0, metavar="F", help="exit 1 under this, from 0 to 1")
    add("--format", choices=("terminal", "json"), default="terminal")


def run(flags: argparse.Namespace) -> int:
    from docrelay.api.compare import compare
    from docrelay.core.errors import InputError
    from docrelay.core.files import read_files
    from docrelay.core.terminal import printable
    from docrelay.grading.detect import FALLBACK, suggest_domain, under_one_name
    from docrelay.scoring.damage import summary_lines

    if flags.min_fidelity > 1:
        raise InputError(
            f"--min_fidelity runs from 0 to 1; for {flags.min_fidelity:g}% give {flags.min_fidelity / 100:g}"
        )
    seed, candidate = read_files([flags.seed]), read_files([flags.candidate])
    if flags.seed.is_dir() != flags.candidate.is_dir():
        raise InputError("give two files or two folders")
    domain = flags.domain or suggest_domain([*seed, *candidate])
    if flags.seed.is_dir():
        evaluation = compare(domain, seed, candidate)
    else:
        evaluation = compare(domain, *under_one_name(seed, candidate, domain))
        for entry in evaluation["damage"]:
            entry["file"] = flags.candidate.name if entry["kind"] == "invented" else flags.seed.name
    if flags.format == "json":
        print(json.dumps({"domain": domain} | evaluation, indent=1))
    else:
        reading = f"Read as {domain}"
        if domain == FALLBACK and not flags.domain:
            reading += " (the name suggests no format; --domain chooses one)"
        lines = summary_lines(evaluation, several_files=flags.seed.is_dir() and len({*seed, *candidate}) > 1)
        print("\n".join(map(printable, [*lines, f"{reading}."])))
    return int(evaluation["fidelity"] < flags.min_fidelity)
