"""Convert a dataset between a samples folder and JSONL."""

import argparse
from pathlib import Path

from docrelay.cli.flags import add_dataset_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", type=Path, required=True, metavar="PATH", help="a new .jsonl file, or a folder for the samples")
    add("--seal", action="store_true", help="scramble the content, to keep it out of training crawls; it is no secrecy")
    add("--canary", metavar="TEXT", help="the string to seal with, in place of docrelay's own")
    add_dataset_flags(parser)
    parser.epilog = "For Harbor tasks, see `docrelay export harbor --help`."


def run(options: argparse.Namespace) -> int:
    from docrelay.core.disk import replace_file
    from docrelay.core.errors import InputError
    from docrelay.core.jsonl import encode_line
    from docrelay.dataset.folder import MANIFEST, folder_contents, spell, write_folder
    from docrelay.dataset.loading import load_dataset
    from docrelay.dataset.sealing import CANARY, seal

    output = options.output
    if options.canary and not options.seal:
        raise InputError("--canary goes with --seal")
    environments = load_dataset(options.input_path, options.dataset_revision).environments
    rows = {name: environment.to_row() for name, environment in environments.items()}
    rows = {name: seal(row, options.canary or CANARY) for name, row in rows.items()} if options.seal else rows
    as_file = output.suffix.lower() == ".jsonl"
    if taken := [path for path in ([output] if as_file else [output / name for name in rows]) if path.exists()]:
        raise InputError(f"{taken[0]} exists already, so nothing was written")
    if as_file:
        output.parent.mkdir(parents=True, exist_ok=True)
        replace_file(output, b"".join(map(encode_line, rows.values())))
    else:
        folders = {n: {MANIFEST: spell(rows[n])} if options.seal else folder_contents(environments[n]) for n in rows}
        for name, contents in folders.items():
            write_folder(output / name, contents)
    print(f"Wrote {len(rows)} environments to {output}{', sealed' * options.seal}.")
    return 0
