"""Run another benchmark of delegated work on the same engine, or score stored answers to it."""

import argparse
import sys
from pathlib import Path
from typing import Any

from docrelay.cli.flags import add_agent_flags, add_client_flags, add_editing_flags, option_flags
from docrelay.cli.process import tuned_for_a_run
from docrelay.core.errors import InputError
from docrelay.suites import suite_names
from docrelay.suites.options import SuiteOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help=f"one of {', '.join(suite_names())}")
    add = option_flags(parser, SuiteOptions)
    add("--input_path", metavar="P", help="your copy of the benchmark, huggingface or starter")
    add("--dataset_revision", metavar="REV", help="another revision of the hub's copy")
    models = "chat models, agentic-NAME, tables of --models_file, or a control such as control-oracle"
    add("--model_names", default=None, metavar="NAME", help=models)
    add("--results_folder", type=Path, metavar="DIR", help="where the rows go (default: logs/NAME)")
    add("--num_workers", type=int, metavar="N", help="tasks in flight for each model (default: as in a relay)")
    add("--batch", help="make single calls to Anthropic's models in batches: half the price, and up to a day")
    add("--dry_run", help="print about how many calls, tokens and dollars are still to be spent, and stop")
    parser.add_argument("--mcp", action="store_true", help="serve the tasks to an MCP client, which is the editor")
    add = option_flags(parser, SuiteOptions, "what to run")
    add("--sample_id", "--task_id", default=None, metavar="ID", help="only these tasks")
    add("--domains", "--categories", default=None, metavar="NAME", help="only these categories")
    add("--skip_domains", "--skip_categories", metavar="NAME", help="all but these categories")
    stored = parser.add_argument_group("stored answers").add_argument
    stored("--predictions", type=Path, metavar="FILE", help="score these, and run no editor")
    stored("--output", type=Path, metavar="OUT.jsonl", help="where to write a row for each")
    stored("--reveal", action="store_true", help="also write what gives the answers away; do not share the result")
    add_editing_flags(parser, SuiteOptions)
    add_agent_flags(parser, SuiteOptions)
    add_client_flags(parser)
    add = option_flags(parser, SuiteOptions, "scoring")
    add("--judge_model", metavar="NAME", help="the model that matches claims or checks rubrics")
    add("--text_only", help="show the judge no pictures of pages, as where LibreOffice is not installed")
    add("--unsafe_no_sandbox", help="run a model's code with your own rights")
    add("--scheduler", metavar="tcp://HOST:PORT", help="make calls and run code on a Dask cluster")


def run(flags: argparse.Namespace) -> int:
    options = {name: value for name, value in vars(flags).items() if name in SuiteOptions.names()}
    if flags.predictions:
        return _score(flags, options)
    if flags.output:
        raise InputError("--output goes with --predictions; a run's rows go to --results_folder")
    if flags.reveal:
        raise InputError("--reveal goes with --predictions; for a run, give it to `docrelay report` or `docrelay view`")
    if flags.mcp:
        return _serve(flags.name, options)
    from docrelay.api.suite import run_suite
    from docrelay.cli.outcome import run_to_the_end

    def play() -> Any:
        return run_suite(flags.name, **options, progress_bar=True)

    if flags.dry_run:
        print(play())
        return 0
    with tuned_for_a_run():
        status = run_to_the_end(play, unit="tasks")
    _print_ranking(SuiteOptions.checked(**options).folder_of(flags.name))
    return status


def _print_ranking(folder: Path) -> None:
    from docrelay.report.formats import for_people
    from docrelay.report.suites.ranking import rankings
    from docrelay.report.suites.runs import load_suite_runs

    for runs in load_suite_runs([folder]).values():
        print(for_people(rankings(runs), "terminal"), end="")


def _score(flags: argparse.Namespace, options: dict[str, Any]) -> int:
    from docrelay.api.suite import score_suite
    from docrelay.core.terminal import printable

    if flags.model_names or flags.mcp or flags.dry_run:
        raise InputError("--predictions scores stored answers, so it cannot go with --model_names, --mcp or --dry_run")
    with tuned_for_a_run():
        scored = score_suite(flags.name, flags.predictions, flags.output, **options)
    for problem in scored.problems:
        print(printable(problem), file=sys.stderr)
    print(scored)
    return 1 if scored.problems else 0


def _serve(name: str, options: dict[str, Any]) -> int:
    from docrelay.api.suite import finish_suite
    from docrelay.cli.outcome import run_to_the_end
    from docrelay.editors.serving import require_mcp
    from docrelay.integrations.mcp import remote_editor, serving
    from docrelay.suites import get_suite
    from docrelay.suites.run import open_suite

    require_mcp()
    names = options["model_names"] or ["mcp"]
    if len(names) > 1 or options["dry_run"]:
        raise InputError("--mcp serves one client: give at most one name in --model_names, and no --dry_run")
    checked = SuiteOptions.checked(**options | {"model_names": names, "num_workers": 1})
    with tuned_for_a_run(), open_suite(get_suite(name), checked, remote_editor) as opened, serving(opened):
        return run_to_the_end(lambda: finish_suite(opened, progress_bar=True), unit="tasks")
