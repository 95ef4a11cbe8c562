"""Try each edit pair on its own, forward then backward, to find the edits that are lossy or ambiguous."""

import argparse
from pathlib import Path

from docrelay.cli.flags import add_run_flags, at_least


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--num_runs", type=at_least(int, 1), default=5, metavar="N", help="tries of each edit pair (default: 5)")
    add("--output_folder", type=Path, default=Path("logs/edit_testing"), metavar="DIR", help="(default: %(default)s)")
    add("--list_only", action="store_true", help="list the edit pairs and the runs left of each, and stop")
    add_run_flags(parser, workers=10)


def run(options: argparse.Namespace) -> int:
    from docrelay.relay.forecast import forecast
    from docrelay.relay.run import Campaign, rules_from
    from docrelay.report.edit_trials import listing, trial_table

    options.dry_run |= options.list_only
    rules = rules_from(options, kind="single", skip_edits=[])
    with Campaign(options, options.output_folder, rules, repeats=options.num_runs, round_trips=1) as campaign:
        campaign.prepare()
        if options.dry_run:
            left = [(r.environment.sample_id, r.edits[0].state.state_id, r.model) for r in campaign.unfinished]
            print(listing(left) if options.list_only else forecast(campaign))
            return 0
        status = campaign.run()
    edits = {(relay.environment.sample_id, relay.edits[0].state.state_id) for relay in campaign.relays}
    print(trial_table(campaign.folder, edits))
    return status
