"""Flags that several commands share. Their defaults and bounds are those of the options that they fill.

Nothing heavy is imported here, so `--help` is quick.
"""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from docrelay.engine.options import DatasetOptions, Options, RunOptions, SelectionOptions, ServiceOptions
from docrelay.relay.options import RelayOptions

Number = TypeVar("Number", int, float)
SomeOptions = TypeVar("SomeOptions", bound=Options)


def options_from(flags: argparse.Namespace, kind: type[SomeOptions], **others: object) -> SomeOptions:
    """What a command has no flag for keeps its default."""
    given = {name: value for name, value in vars(flags).items() if name in kind.names()}
    return kind.checked(**(given | others))


def dataset_from(flags: argparse.Namespace) -> DatasetOptions | None:
    """For the commands that use the environments stored with the results, unless they are given others."""
    return options_from(flags, DatasetOptions) if flags.input_path else None


def at_least(kind: Callable[[str], Number], lowest: float) -> Callable[[str], Number]:
    """The type of a flag that fills no option."""

    def number(text: str) -> Number:
        value = kind(text)
        if not lowest <= value < math.inf:
            raise argparse.ArgumentTypeError(f"must be at least {lowest}, not {text}")
        return value

    return number


def option_flags(parser: argparse.ArgumentParser, kind: type[Options], title: str = "") -> Callable[..., None]:
    """A function that adds a flag, under `title`, with the default of the option of the same name."""
    group = parser.add_argument_group(title) if title else parser

    def add(flag: str, *aliases: str, help: str, **settings: Any) -> None:
        default = getattr(kind, flag.removeprefix("--"))
        if isinstance(default, tuple):
            default = list(default)
            settings["nargs"] = "+"
        if default is False:
            settings["action"] = "store_true"
        elif default not in (None, []):
            help += f" (default: {_shown(default)})"
        group.add_argument(flag, *aliases, help=help, **({"default": default} | settings))

    return add


def add_dataset_flags(parser: argparse.ArgumentParser, default: str | Path | None = DatasetOptions.input_path) -> None:
    add = parser.add_argument_group("dataset").add_argument
    sources = "a samples folder, a .jsonl file, huggingface, starter or starter-files"
    add("--input_path", default=default, metavar="P", help=f"{sources} (default: {default or 'the one stored'})")
    add("--dataset_revision", metavar="REV", help="another revision of the hub dataset than the pinned one")


def add_selection_flags(parser: argparse.ArgumentParser) -> None:
    add = option_flags(parser, SelectionOptions, "what to run")
    add("--domains", "--domain", default=None, metavar="NAME", help="only these domains")
    add("--skip_domains", metavar="NAME", help="all but these domains")
    add("--sample_id", default=None, metavar="ID", help="only these environments")
    add("--skip_edits", metavar="EDIT", help="leave out edits: STATE_ID or SAMPLE_ID:STATE_ID")
    add("--licenses", default=None, metavar="NAME", help="only documents under these licences; wildcards work")
    add("--skip_distractor", help="show no distractor files")
    add("--seed", type=int, help="fixes the order of edits and files")


def add_client_flags(parser: argparse.ArgumentParser) -> None:
    add = option_flags(parser, ServiceOptions, "calling models")
    add("--models_file", type=Path, metavar="FILE.toml", help="a table for each model name: server, key, prices")
    add("--timeout", type=float, metavar="S", help="seconds of silence before a call is given up")
    add("--max_retries", type=int, metavar="N", help="more tries of a call that failed")
    add("--max_usd", type=float, metavar="USD", help="cap on all that is spent in the results folder")
    add("--write_off_unconfirmed", help="stop counting against the cap the requests whose bill never came")


def add_scoring_flags(parser: argparse.ArgumentParser) -> None:
    add = option_flags(parser, ServiceOptions, "scoring")
    add("--judge_model", metavar="NAME", help="the model that rates fiction")
    add("--unsafe_no_sandbox", help="run a model's code with your own rights")
    add("--score_timeout", type=float, metavar="S", help="seconds that parsing one document may take")
    add("--scheduler", metavar="tcp://HOST:PORT", help="make calls, run code and score on a Dask cluster")


def add_agent_flags(parser: argparse.ArgumentParser, kind: type[RunOptions], *, loop: bool = True) -> None:
    """Without `loop`, only those of the tools: the turns are another program's."""
    add = option_flags(parser, kind, "agents")
    tools = "edit adds replace, insert, read a range, search and move to the five basic tools"
    add("--agent_tools", choices=("basic", "edit"), help=tools)
    if loop:
        add("--agent_max_turns", type=int, metavar="N", help="model calls a step")
        add("--agent_max_total_tokens", type=int, metavar="N", help="tokens a step")
    add("--agent_script_timeout", type=float, metavar="S", help="seconds a script")
    add("--agent_script_output", type=int, metavar="N", help="characters of its output")


def add_plan_flags(parser: argparse.ArgumentParser) -> None:
    """How long the relays are, and how many."""
    add = option_flags(parser, RelayOptions)
    add("--num_round_trips", type=int, metavar="N", help="two steps each")
    add("--num_samples", type=int, metavar="N", help="relays for each environment and model")
    add("--single_edit", help="repeat one edit throughout each relay")


def add_protocol_flags(parser: argparse.ArgumentParser, *, conversation: bool = True) -> None:
    add = option_flags(parser, RelayOptions, "departures from the standard protocol")
    add("--keep_going", help="give the task even when the document is gone")
    if conversation:
        about = "continuous keeps one conversation across a relay's steps"
        add("--conversation", choices=("fresh", "continuous"), help=about)
    add("--repair", type=int, metavar="N", help="more tries after missing files or a parse error")
    add("--repair_accidents", help="with --repair, also after what `docrelay check` finds in a step")


def add_editing_flags(parser: argparse.ArgumentParser, kind: type[RunOptions]) -> Callable[..., None]:
    """Returns the function that adds more to their group."""
    add = option_flags(parser, kind, "editing")
    add("--max_tokens", type=int, metavar="N", help="(default: 20,000; 16,000 for gpt-4o and agents)")
    add("--temperature", type=float, metavar="T", help="(default: 1)")
    add("--reasoning_effort", metavar="LEVEL", help="passed to the model as it is, such as low or high")
    tiers = ("flex", "priority", "default", "auto")
    add("--service_tier", choices=tiers, help="flex is slower and half the price, at OpenAI and Gemini")
    return add


def add_run_flags(parser: argparse.ArgumentParser, kind: type[RelayOptions]) -> None:
    """All that `relay` and `single` have in common."""
    add = option_flags(parser, kind)
    models = "chat models, agentic-NAME, tables of --models_file, or control-perfect, -lossy, -copy, -stash, -empty"
    add("--model_names", default=None, metavar="NAME", help=models)
    workers = f"as many as a chat model's server keeps up with, and {kind.default_workers} for other editors"
    add("--num_workers", type=int, metavar="N", help=f"relays in flight for each model (default: {workers})")
    add("--batch", help="call Anthropic's models in batches: half the price, and up to a day for each step")
    add("--dry_run", help="print the calls, tokens and dollars still to be spent, and stop")
    add_dataset_flags(parser)
    add_selection_flags(parser)
    add = add_editing_flags(parser, kind)
    add("--prompts_folder", type=Path, metavar="DIR", help="templates to use in place of the bundled ones")
    add_protocol_flags(parser)
    add_agent_flags(parser, kind)
    add_client_flags(parser)
    add_scoring_flags(parser)


def _shown(default: object) -> str:
    if isinstance(default, list):
        return " ".join(default)
    if isinstance(default, int):
        return f"{default:,}"
    return f"{default:,g}" if isinstance(default, float) else str(default)
