"""Write each relay as a Harbor task with one step for each edit."""

import argparse
from pathlib import Path

from docrelay.cli.flags import add_dataset_flags, add_plan_flags, add_selection_flags, at_least, options_from
from docrelay.relay.options import RelayOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", type=Path, required=True, metavar="DIR", help="the folder to put the tasks in")
    add_plan_flags(parser)
    add("--time_limit", type=at_least(float, 1), default=3600.0, metavar="S", help="for one step (default: 3600)")
    add("--unsafe_no_sandbox", action="store_true", help="try a python environment's tests with your own rights")
    add("--open_network", action="store_true", help="leave the agent's network open, where it can fetch a public seed")
    add_dataset_flags(parser)
    add_selection_flags(parser)


def run(flags: argparse.Namespace) -> int:
    from docrelay.integrations.harbor.export import export_tasks

    options = options_from(flags, RelayOptions)
    count = export_tasks(options, flags.output, flags.time_limit, open_network=flags.open_network)
    print(f"Wrote {count} Harbor tasks to {flags.output}.")
    return 0
