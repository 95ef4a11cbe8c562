"""The `docrelay` command. Each subcommand is a module with `add_arguments` and `run`, imported when chosen."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from docrelay import __version__
from docrelay.cli.process import as_a_command
from docrelay.core.errors import InputError, Outage

COMMANDS = {
    "relay": "run relays and print RS@k",
    "single": "try each edit pair on its own, to qualify environments",
    "mcp": "serve relays to an MCP client, as its tasks",
    "suite": "run DealBench-100, LiveDRBench or DeliverBench",
    "report": "tables of what a run found",
    "compare": "the paired difference between two models",
    "view": "write a site that shows a run, down to each step",
    "score": "score predictions against their seeds",
    "rescore": "score a folder's stored replies again",
    "audit": "have a judge say whether edits were really made",
    "diff": "list the damage between two files or folders",
    "check": "find the accidents in a real edit, and repair them",
    "hook": "check a coding agent's edits at the end of each turn",
    "validate": "check environments, with no model",
    "new": "make an environment from your own files",
    "generate": "write fresh tasks with exact targets, with no model",
    "export": "convert a dataset, seal it, or write Harbor tasks or training rows",
    "list": "show domains and environments",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    listing = "\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="docrelay",
        usage="docrelay COMMAND [options]",
        description=f"Measure how much a language model damages the documents delegated to it.\n\ncommands:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="see `docrelay COMMAND --help`")
    parser.add_argument("--version", action="version", version=f"docrelay {__version__}")
    command = parser.parse_args(arguments[:1] or ["--help"]).command
    if tuple(arguments[:2]) in (("export", "harbor"), ("export", "training")):
        return run_command(f"export_{arguments[1]}", arguments[2:], prog=f"docrelay export {arguments[1]}")
    if command == "diff":
        return _diff(arguments[1:])
    return run_command(command, arguments[1:], prog=f"docrelay {command}")


def _diff(arguments: Sequence[str]) -> int:
    from docrelay.cli.diff_driver import gits_arguments

    count = gits_arguments(arguments)
    if count:  # A file's name can start with a dash.
        return run_command("diff_driver", [*arguments[:-count], "--", *arguments[-count:]], prog="docrelay diff")
    return run_command("diff", arguments, prog="docrelay diff")


def run_command(command: str, arguments: Sequence[str] | None = None, prog: str | None = None) -> int:
    """Exit status: 0 done, 1 done in part or a check failed, 2 bad input, 130 interrupted."""
    module = import_module(f"{__name__}.{command}")
    parser = argparse.ArgumentParser(prog=prog, description=module.__doc__)
    module.add_arguments(parser)
    flags = parser.parse_args(arguments)
    try:
        with as_a_command():
            return int(module.run(flags))
    except BrokenPipeError:
        return 1
    except (InputError, OSError) as error:
        print(f"{parser.prog}: error: {error}", file=sys.stderr)
        return 2
    except Outage as error:
        print(f"{parser.prog}: no answer: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
