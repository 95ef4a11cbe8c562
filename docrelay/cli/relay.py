"""Run relays: chains of edits and their inverses, scored against the seed after each round trip."""

import argparse
from pathlib import Path

from docrelay.cli.flags import add_run_flags, at_least


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--num_round_trips", type=at_least(int, 1), default=10, metavar="N", help="two steps each (default: 10)")
    add("--num_samples", type=at_least(int, 1), default=1, metavar="N", help="relays for each environment and model")
    add("--results_folder", type=Path, default=Path("logs/relay"), metavar="DIR", help="(default: logs/relay)")
    add("--single_edit", action="store_true", help="repeat one edit throughout each relay")
    add_run_flags(parser, workers=5)


def run(options: argparse.Namespace) -> int:
    from docrelay.relay.forecast import forecast
    from docrelay.relay.run import Campaign, rules_from
    from docrelay.report.headline import headline

    size = {"repeats": options.num_samples, "round_trips": options.num_round_trips}
    with Campaign(options, options.results_folder, rules_from(options), **size) as campaign:
        campaign.prepare()
        if options.dry_run:
            print(forecast(campaign))
            return 0
        status = campaign.run()
    print(headline(options.results_folder))
    return status
