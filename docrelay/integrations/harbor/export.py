"""Writing each relay as a Harbor task."""

import logging
from collections import Counter
from contextlib import closing
from importlib.metadata import entry_points
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.dataset.environment import Environment
from docrelay.dataset.folder import write_folder
from docrelay.dataset.registry import get_domain
from docrelay.editors.prompts import AgentPrompts
from docrelay.grading.grader import Grader
from docrelay.integrations.harbor.layout import WORKSPACE
from docrelay.integrations.harbor.task import task_files, task_name
from docrelay.relay.options import RelayOptions
from docrelay.relay.plan import Relay, make_plan

log = logging.getLogger(__name__)


def export_tasks(options: RelayOptions, output: Path, seconds_a_step: float, *, open_network: bool = False) -> int:
    """Returns how many were written. If one is there already, none is."""
    relays = _scorable_relays(options)
    for name, count in Counter(map(task_name, relays)).items():
        if count > 1:
            raise InputError(f"two sample ids give the task name {name}; export them apart, with --sample_id")
        if (output / name).exists():
            raise InputError(f"{output / name} exists already, so nothing was written")
    prompts = AgentPrompts("agent_folder", FOLDER=f"/{WORKSPACE}")
    for relay in relays:
        folder = output / task_name(relay)
        write_folder(folder, task_files(relay, prompts, seconds_a_step, open_network=open_network))
        for script in [folder / "tests" / "test.sh", *folder.glob("steps/*/*/*.sh")]:
            script.chmod(0o755)
    return len(relays)


def _scorable_relays(options: RelayOptions) -> list[Relay]:
    plan = make_plan(options)
    left_out = dict(plan.left_out)
    with closing(Grader(unsafe_no_sandbox=options.unsafe_no_sandbox)) as grader:
        for relay in plan.relays:
            if cause := _obstacle(relay.environment, grader):
                left_out[relay.environment.sample_id] = cause
    for sample_id, cause in left_out.items():
        log.warning("Left out %s: %s", sample_id, cause)
    relays = [relay for relay in plan.relays if relay.environment.sample_id not in left_out]
    if not relays:
        raise InputError("no environment is left that a Harbor task could score")
    return relays


def _obstacle(environment: Environment, grader: Grader) -> str | None:
    try:
        examiner = get_domain(environment.sample_type).examiner
        if examiner and examiner.needs_judge:
            return "a judge scores it, and a task's verifier calls no model"
        if environment.is_binary:
            return "its files are not text, and a task's images have no libraries for them"
        if entry_points(group="docrelay.domains", name=environment.sample_type):
            return "its domain comes from another package, which a task's verifier does not have"
        grader.check(environment)
    except InputError as error:
        return str(error)
    return None
