"""Write a site that opens from disk with no network: curves, a heat map, and every step with its damage and diff."""

import argparse
from pathlib import Path

from docrelay.cli.flags import add_dataset_flags
from docrelay.cli.report import REVEAL


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER")
    add("--output", type=Path, metavar="DIR", help="(default: site, in the first FOLDER)")
    add("--title", help="the heading of the site (default: the folders' names)")
    add("--no_pictures", action="store_true", help="draw no documents, for a smaller site that is written sooner")
    add("--reveal", action="store_true", help=REVEAL)
    add_dataset_flags(parser, default=None)


def run(flags: argparse.Namespace) -> int:
    from docrelay.api.tables import open_contents
    from docrelay.report.site.writing import write_site

    contents = open_contents(flags.folders, flags.input_path, None, flags.dataset_revision, reveal=flags.reveal)
    title = flags.title or ", ".join(folder.resolve().name for folder in flags.folders)
    print(write_site(contents, flags.output or flags.folders[0] / "site", title, with_pictures=not flags.no_pictures))
    return 0
