"""Score a folder's stored replies again, into a new folder, with no editing call."""

import argparse
from pathlib import Path

from docrelay.cli.flags import add_client_flags, add_dataset_flags, add_scoring_flags, dataset_from, options_from
from docrelay.cli.process import gentle_signals
from docrelay.engine.options import ServiceOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--output", type=Path, metavar="DIR", help="the new folder (default: FOLDER_rescored)")
    add_dataset_flags(parser, default=None)
    add_scoring_flags(parser)
    add_client_flags(parser)


def run(flags: argparse.Namespace) -> int:
    from docrelay.relay.rescore import rescore
    from docrelay.report.headline import headline
    from docrelay.results.folder import ResultsFolder

    source = flags.folder.resolve()
    target = ResultsFolder(flags.output or source.with_name(f"{source.name}_rescored"))
    with gentle_signals():
        statuses = rescore(
            ResultsFolder(flags.folder), target, options_from(flags, ServiceOptions), dataset_from(flags)
        )
    print(f"Scored {statuses.total():,} steps again into {target.path}.")
    if any(target.steps()):
        print(headline(target.path))
    return int(statuses["scorer_error"] > 0)
