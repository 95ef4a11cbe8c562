"""Write each relay as a Harbor task with one step for each edit."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from docrelay.cli.flags import add_dataset_flags, add_selection_flags, at_least
from docrelay.core.errors import InputError, Unscorable

if TYPE_CHECKING:
    from docrelay.dataset.environment import Environment
    from docrelay.grading.grader import Grader


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", type=Path, required=True, metavar="DIR", help="the folder to put the tasks in")
    add("--num_round_trips", type=at_least(int, 1), default=10, metavar="N", help="two steps each (default: 10)")
    add("--num_samples", type=at_least(int, 1), default=1, metavar="N", help="tasks for each environment")
    add("--single_edit", action="store_true", help="repeat one edit throughout each task")
    add("--time_limit", type=at_least(float, 1), default=3600.0, metavar="S", help="for one step (default: 3600)")
    add("--unsafe_no_sandbox", action="store_true", help="try a python environment's tests with your own rights")
    add_dataset_flags(parser)
    add_selection_flags(parser)


def run(options: argparse.Namespace) -> int:
    from collections import Counter
    from contextlib import closing

    from docrelay.dataset.folder import write_folder
    from docrelay.dataset.loading import load_dataset
    from docrelay.dataset.selection import select
    from docrelay.editors.briefing import Briefing
    from docrelay.grading.grader import Grader
    from docrelay.integrations.harbor.layout import WORKSPACE
    from docrelay.integrations.harbor.task import task_files, task_name
    from docrelay.relay.plan import Relay, plan_relays, usable_edits
    from docrelay.relay.run import rules_from

    rules, size = rules_from(options), {"repeats": options.num_samples, "round_trips": options.num_round_trips}
    relays: list[Relay] = []
    with closing(Grader(unsafe_no_sandbox=options.unsafe_no_sandbox)) as grader:
        for environment in select(load_dataset(options.input_path, options.dataset_revision), options):
            cause = _obstacle(environment, grader) if usable_edits(environment, rules) else "it has no edit to make"
            if cause:
                print(f"Left out {environment.sample_id}: {cause}", file=sys.stderr)
            else:
                relays += plan_relays(environment, "", rules, **size, distractors=not options.skip_distractor)
    if not relays:
        raise InputError("no environment is left that a Harbor task could score")
    for name, count in Counter(map(task_name, relays)).items():
        if count > 1:
            raise InputError(f"two sample ids give the task name {name}; export them apart, with --sample_id")
        if (options.output / name).exists():
            raise InputError(f"{options.output / name} exists already, so nothing was written")
    briefing = Briefing("agent_folder", FOLDER=f"/{WORKSPACE}")
    for relay in relays:
        write_folder(folder := options.output / task_name(relay), task_files(relay, briefing, options.time_limit))
        for script in [folder / "tests" / "test.sh", *folder.glob("steps/*/*/*.sh")]:
            script.chmod(0o755)
    print(f"Wrote {len(relays)} Harbor tasks to {options.output}.")
    return 0


def _obstacle(environment: Environment, grader: Grader) -> str | None:
    from importlib.metadata import entry_points

    from docrelay.dataset.registry import get_domain

    try:
        if (examiner := get_domain(environment.sample_type).examiner) and examiner.needs_judge:
            raise Unscorable("a judge scores it, and a task's verifier calls no model")
        if entry_points(group="docrelay.domains", name=environment.sample_type):
            raise Unscorable("its domain comes from another package, which a task's verifier does not have")
        grader.check(environment)
    except InputError as error:
        return str(error)
    return None
