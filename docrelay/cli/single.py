"""Try each edit pair on its own, forward then backward, to find the edits that are lossy or ambiguous."""

import argparse
from pathlib import Path

from docrelay.cli.flags import add_run_flags, at_least, options_from
from docrelay.cli.process import tuned_for_a_run
from docrelay.relay.options import SingleOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    tries = "tries of each edit pair (default: %(default)s)"
    add("--num_runs", type=at_least(int, 1), default=SingleOptions.num_samples, metavar="N", help=tries)
    add(
        "--output_folder", type=Path, default=SingleOptions.results_folder, metavar="DIR", help="(default: %(default)s)"
    )
    add("--list_only", action="store_true", help="list the edit pairs and the runs left of each, and stop")
    add_run_flags(parser, SingleOptions)


def run(flags: argparse.Namespace) -> int:
    from docrelay.api.run import finish
    from docrelay.cli.outcome import run_to_the_end
    from docrelay.relay.earlier_defaults import with_default_model
    from docrelay.relay.forecast import forecast
    from docrelay.relay.run import open_run
    from docrelay.report.tables.edit_trials import listing, trial_table

    options = options_from(
        flags,
        SingleOptions,
        results_folder=flags.output_folder,
        num_samples=flags.num_runs,
        dry_run=flags.dry_run or flags.list_only,
    )
    if flags.model_names is None:
        options = with_default_model(options)
    with tuned_for_a_run(), open_run(options) as opened:
        if flags.list_only:
            print(listing([(r.environment.sample_id, r.edits[0].state.state_id, r.model) for r in opened.unfinished]))
            return 0
        if options.dry_run:
            print(forecast(opened))
            return 0
        status = run_to_the_end(lambda: finish(opened, progress_bar=True))
    edits = {(relay.environment.sample_id, relay.edits[0].state.state_id) for relay in opened.relays}
    print(trial_table(opened.folder, edits))
    return status
