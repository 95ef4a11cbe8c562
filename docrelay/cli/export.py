"""Convert a dataset between a samples folder and JSONL."""

import argparse
from pathlib import Path

from docrelay.cli.flags import add_dataset_flags
from docrelay.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", type=Path, required=True, metavar="PATH", help="a new .jsonl file, or a folder for the samples")
    add(
        "--seal",
        action="store_true",
        help="scramble the content, to keep it out of training crawls; it is not encryption",
    )
    add("--canary", metavar="TEXT", help="the string to seal with, in place of docrelay's own")
    add_dataset_flags(parser)
    parser.epilog = "See also `docrelay export harbor --help` and `docrelay export training --help`."


def run(flags: argparse.Namespace) -> int:
    from docrelay.dataset.export import export_dataset
    from docrelay.dataset.loading import load_dataset
    from docrelay.dataset.sealing import CANARY

    if flags.canary and not flags.seal:
        raise InputError("--canary goes with --seal")
    environments = load_dataset(flags.input_path, flags.dataset_revision).environments
    export_dataset(environments, flags.output, (flags.canary or CANARY) if flags.seal else None)
    print(f"Wrote {len(environments)} environments to {flags.output}{', sealed' if flags.seal else ''}.")
    return 0
