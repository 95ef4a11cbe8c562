"""Serve relays to an MCP client over standard input and output. The client is the editor."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from docrelay.cli import flags
from docrelay.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, whole = parser.add_argument, flags.at_least(int, 1)
    add("--model_name", default="mcp", metavar="NAME", help="what rows and reports call the client (default: mcp)")
    add("--num_round_trips", type=whole, default=10, metavar="N", help="two steps each (default: 10)")
    add("--num_samples", type=whole, default=1, metavar="N", help="relays for each environment")
    add("--results_folder", type=Path, default=Path("logs/mcp"), metavar="DIR", help="(default: logs/mcp)")
    add("--single_edit", action="store_true", help="repeat one edit throughout each relay")
    add("--keep_going", action="store_true", help="give the task even when the document is gone")
    mend = "more tries after missing files or a parse error (default: 0)"
    add("--repair", type=flags.at_least(int, 0), default=0, metavar="N", help=mend)
    flags.add_dataset_flags(parser)
    flags.add_selection_flags(parser)
    flags.add_agent_flags(parser, loop=False)
    flags.add_scoring_flags(parser)
    flags.add_client_flags(parser)
    # One client takes one task at a time, and may remember the earlier ones.
    parser.set_defaults(num_workers=1, conversation="continuous", dry_run=False)


def run(options: argparse.Namespace) -> int:
    if find_spec("mcp") is None:
        raise InputError("this needs the extra `mcp`: in the checkout, pip install '.[mcp]'")
    from docrelay.integrations.mcp import remote_editor, serve
    from docrelay.relay.run import Campaign, rules_from

    options.model_names = [options.model_name]
    size = {"repeats": options.num_samples, "round_trips": options.num_round_trips}
    with Campaign(options, options.results_folder, rules_from(options), **size, make_editor=remote_editor) as campaign:
        campaign.prepare()
        return serve(campaign)
