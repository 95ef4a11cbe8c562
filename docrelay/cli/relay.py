"""Run relays: chains of edits and their inverses, scored against the seed after each round trip."""

import argparse
from pathlib import Path

from docrelay.cli.flags import add_plan_flags, add_run_flags, option_flags
from docrelay.cli.process import tuned_for_a_run
from docrelay.relay.options import RelayOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_plan_flags(parser)
    option_flags(parser, RelayOptions)("--results_folder", type=Path, metavar="DIR", help="where the rows go")
    add_run_flags(parser, RelayOptions)


def run(flags: argparse.Namespace) -> int:
    import docrelay
    from docrelay.cli.outcome import run_to_the_end
    from docrelay.report.headline import headline

    if flags.dry_run:
        print(docrelay.dry_run(**vars(flags)))
        return 0
    with tuned_for_a_run():
        status = run_to_the_end(lambda: docrelay.run(**vars(flags), progress_bar=True))
    print(headline(flags.results_folder))
    return status
