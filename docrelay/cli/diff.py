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


def run(options: argparse.Namespace) -> int:
    from docrelay.api.compare import compare
    from docrelay.core.errors import InputError
    from docrelay.core.files import read_files
    from docrelay.core.terminal import printable
    from docrelay.dataset.registry import get_domain
    from docrelay.grading.detect import FALLBACK, fits, suggest_domain
    from docrelay.scoring.damage import summary_lines

    if options.min_fidelity > 1:
        raise InputError(
            f"--min_fidelity runs from 0 to 1; for {options.min_fidelity:g}% give {options.min_fidelity / 100:g}"
        )
    seed, candidate = read_files([options.seed]), read_files([options.candidate])
    if options.seed.is_dir() != options.candidate.is_dir():
        raise InputError("give two files or two folders")
    domain = options.domain or suggest_domain([*seed, *candidate])
    if not options.seed.is_dir():
        (ours,), (theirs,) = seed, candidate
        # The copy's name says nothing, unless the two are different formats of one domain, such as JSON and YAML.
        converted = Path(ours).suffix != Path(theirs).suffix and all(
            fits(n, get_domain(domain).typical) for n in (ours, theirs)
        )
        if not converted:
            name = max(ours, theirs, key=lambda name: fits(name, get_domain(domain).typical))
            seed, candidate = {name: seed[ours]}, {name: candidate[theirs]}
    evaluation = compare(domain, seed, candidate)
    if not options.seed.is_dir():  # The two may have been compared under one name.
        for entry in evaluation["damage"]:
            entry["file"] = theirs if entry["kind"] == "invented" else ours
    if options.format == "json":
        print(json.dumps({"domain": domain} | evaluation, indent=1))
    else:
        guessed = " (the name suggests no format; --domain chooses one)" * (domain == FALLBACK and not options.domain)
        lines = summary_lines(evaluation, several_files=len({*seed, *candidate}) > 1 and options.seed.is_dir())
        print("\n".join(map(printable, [*lines, f"Read as {domain}{guessed}."])))
    return int(evaluation["fidelity"] < options.min_fidelity)
