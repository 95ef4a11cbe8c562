"""Flags that several commands share. Nothing heavy is imported here, so `--help` is quick."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from docrelay.core.limits import DEFAULT_RETRIES, DEFAULT_SCORE_TIMEOUT, DEFAULT_TIMEOUT

Number = TypeVar("Number", int, float)


def at_least(kind: Callable[[str], Number], lowest: float) -> Callable[[str], Number]:
    def number(text: str) -> Number:
        if not lowest <= (value := kind(text)) < math.inf:
            raise argparse.ArgumentTypeError(f"must be at least {lowest}, not {text}")
        return value

    return number


def add_dataset_flags(parser: argparse.ArgumentParser, default: str | None = "huggingface") -> None:
    add = parser.add_argument_group("dataset").add_argument
    sources = "a samples folder, a .jsonl file, huggingface or starter"
    add("--input_path", default=default, metavar="P", help=f"{sources} (default: {default or 'the one stored'})")
    add("--dataset_revision", metavar="REV", help="another revision of the hub dataset than the pinned one")


def add_selection_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what to run").add_argument
    add("--domains", "--domain", nargs="+", metavar="NAME", help="only these domains")
    add("--skip_domains", nargs="+", default=[], metavar="NAME", help="all but these domains")
    add("--sample_id", nargs="+", metavar="ID", help="only these environments")
    add("--skip_edits", nargs="+", default=[], metavar="EDIT", help="leave out edits: STATE_ID or SAMPLE_ID:STATE_ID")
    add("--licenses", nargs="+", metavar="NAME", help="only documents under these licences; wildcards work")
    add("--skip_distractor", action="store_true", help="show no distractor files")
    add("--seed", type=int, default=0, help="fixes the order of edits and files (default: 0)")


def add_client_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("calling models").add_argument
    add("--models_file", type=Path, metavar="FILE.toml", help="a table for each model name: server, key, prices")
    idle = f"seconds of silence before a call is given up (default: {DEFAULT_TIMEOUT:g})"
    add("--timeout", type=at_least(float, 0.001), default=DEFAULT_TIMEOUT, metavar="S", help=idle)
    add("--max_retries", type=at_least(int, 0), default=DEFAULT_RETRIES, metavar="N", help="(default: %(default)s)")
    add("--max_usd", type=at_least(float, 0), metavar="USD", help="cap on all that is spent in the results folder")


def add_scoring_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("scoring").add_argument
    add("--judge_model", metavar="NAME", help="the model that rates fiction")
    add("--unsafe_no_sandbox", action="store_true", help="run a model's code with your own rights")
    limit = f"seconds that parsing one document may take (default: {DEFAULT_SCORE_TIMEOUT:g})"
    add("--score_timeout", type=at_least(float, 0.001), default=DEFAULT_SCORE_TIMEOUT, metavar="S", help=limit)
    add("--scheduler", metavar="tcp://HOST:PORT", help="make calls, run code and score on a Dask cluster")


def add_agent_flags(parser: argparse.ArgumentParser, *, loop: bool = True) -> None:
    """Without `loop`, only those of the tools: the turns are another program's."""
    add = parser.add_argument_group("agents").add_argument
    tools = "edit adds replace, insert, read a range, search and move to the five basic tools (default: %(default)s)"
    add("--agent_tools", choices=("basic", "edit"), default="basic" if loop else "edit", help=tools)
    whole, default = at_least(int, 1), "(default: %(default)s)"
    if loop:
        add("--agent_max_turns", type=whole, default=25, metavar="N", help=f"model calls a step {default}")
        add("--agent_max_total_tokens", type=whole, default=500_000, metavar="N", help=f"tokens a step {default}")
    seconds = at_least(float, 0.001)
    add("--agent_script_timeout", type=seconds, default=30.0, metavar="S", help=f"seconds a script {default}")
    add("--agent_script_output", type=whole, default=10_000, metavar="N", help=f"characters of its output {default}")


def add_run_flags(parser: argparse.ArgumentParser, *, workers: int) -> None:
    """All that `relay` and `single` have in common."""
    add = parser.add_argument
    models = "chat models, agentic-NAME, tables of --models_file, or control-perfect, -lossy, -copy, -stash, -empty"
    add("--model_names", nargs="+", default=["gpt-4o-mini"], metavar="NAME", help=f"{models} (default: gpt-4o-mini)")
    each = "relays in flight for each model (default: %(default)s)"
    add("--num_workers", type=at_least(int, 1), default=workers, metavar="N", help=each)
    add("--dry_run", action="store_true", help="print the calls, tokens and dollars still to be spent, and stop")
    add_dataset_flags(parser)
    add_selection_flags(parser)
    add = parser.add_argument_group("editing").add_argument
    add("--max_tokens", type=at_least(int, 1), metavar="N", help="(default: 20,000; 16,000 for gpt-4o and agents)")
    add("--temperature", type=at_least(float, 0), metavar="T", help="(default: 1)")
    add("--reasoning_effort", metavar="LEVEL", help="passed to the model as it is, such as low or high")
    add("--prompts_folder", type=Path, metavar="DIR", help="templates to use in place of the bundled ones")
    add("--keep_going", action="store_true", help="call the model even when the document is gone")
    habit = "continuous keeps one conversation across a relay's steps (default: fresh)"
    add("--conversation", choices=("fresh", "continuous"), default="fresh", help=habit)
    mend = "more tries after missing files or a parse error (default: 0)"
    add("--repair", type=at_least(int, 0), default=0, metavar="N", help=mend)
    add_agent_flags(parser)
    add_client_flags(parser)
    add_scoring_flags(parser)
