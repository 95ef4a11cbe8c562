"""Serve relays to an MCP client over standard input and output. The client is the editor."""

import argparse
from pathlib import Path

from docrelay.cli.flags import (
    add_agent_flags,
    add_client_flags,
    add_dataset_flags,
    add_plan_flags,
    add_protocol_flags,
    add_scoring_flags,
    add_selection_flags,
    option_flags,
    options_from,
)
from docrelay.cli.process import tuned_for_a_run
from docrelay.relay.options import McpOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "what rows and reports call the client (default: %(default)s)"
    parser.add_argument("--model_name", default=McpOptions.model_names[0], metavar="NAME", help=about)
    add_plan_flags(parser)
    option_flags(parser, McpOptions)("--results_folder", type=Path, metavar="DIR", help="where the rows go")
    add_dataset_flags(parser)
    add_selection_flags(parser)
    add_protocol_flags(parser, conversation=False)
    add_agent_flags(parser, McpOptions, loop=False)
    add_scoring_flags(parser)
    add_client_flags(parser)


def run(flags: argparse.Namespace) -> int:
    from docrelay.api.run import finish
    from docrelay.cli.outcome import run_to_the_end
    from docrelay.editors.serving import require_mcp
    from docrelay.integrations.mcp import remote_editor, serving
    from docrelay.relay.run import open_run

    require_mcp()
    options = options_from(flags, McpOptions, model_names=[flags.model_name])
    with tuned_for_a_run(), open_run(options, remote_editor) as opened, serving(opened):
        return run_to_the_end(lambda: finish(opened, progress_bar=True))
