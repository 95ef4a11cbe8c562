"""Write rows for single-turn training, one for each way of each edit that ships a target."""

import argparse
from pathlib import Path

from docrelay.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--input_path", required=True, metavar="PATH", help="a dataset with targets, as `docrelay generate` writes")
    add("--output", type=Path, required=True, metavar="PATH", help="a new .jsonl file")
    add("--direction", choices=("forward", "backward"), help="only the rows of this way (default: both)")
    add("--skip_distractor", action="store_true", help="leave the distractors out of the prompts")


def run(flags: argparse.Namespace) -> int:
    from docrelay.api.training import training_rows
    from docrelay.core.disk import replace_file
    from docrelay.core.jsonl import encode_line

    if flags.output.exists():
        raise InputError(f"{flags.output} exists already, and is left as it is")
    rows = training_rows(flags.input_path, direction=flags.direction, skip_distractor=flags.skip_distractor)
    flags.output.parent.mkdir(parents=True, exist_ok=True)
    replace_file(flags.output, b"".join(map(encode_line, rows)))
    print(f"Wrote {len(rows):,} rows to {flags.output}.")
    return 0
