"""The files of one relay's Harbor task."""

import json
import re
import sys

from docrelay import __version__
from docrelay.core.files import AnyFiles, as_bytes
from docrelay.editors.controls import CONTROLS
from docrelay.editors.prompts import AgentPrompts
from docrelay.editors.protocol import Task
from docrelay.integrations.harbor.bundle import requirements, source_archive
from docrelay.integrations.harbor.layout import BEFORE, RELAY, STEP_VARIABLE, WORKDIR, WORKSPACE
from docrelay.relay.plan import Relay, Step

_IMAGE = f"python:{sys.version_info.major}.{sys.version_info.minor}-slim"
_AGENT_IMAGE = f"FROM {_IMAGE}\nWORKDIR /{WORKDIR}\n"
_VERIFIER_IMAGE = f"""FROM {_IMAGE}
COPY requirements.txt /tests/
RUN pip install --no-cache-dir -r /tests/requirements.txt
COPY . /tests/
RUN chmod +x /tests/test.sh
"""
# Each script finds the root from its own place, so that a task also runs where the paths are mapped to a folder.
_SCRIPT = '#!/bin/bash\nset -euo pipefail\nroot="$(cd "$(dirname "$0")/.." && pwd)"\n'
_TEST = f"""{_SCRIPT}source="$(mktemp -d)"
trap 'rm -rf "$source"' EXIT
python3 -m zipfile -e "$root/tests/docrelay.zip" "$source"
PYTHONPATH="$source" python3 -P -m docrelay.integrations.harbor.verifier "$root" "${STEP_VARIABLE}"
"""
_SETUP = f'{_SCRIPT}rm -rf "$0" "$root/{BEFORE}"\nmkdir -p "$root/{WORKSPACE}"\n'
_SNAPSHOT = f'mkdir -p "$root/{BEFORE}"\ncp -R "$root/{WORKSPACE}/." "$root/{BEFORE}"\n'
_SETTINGS = """schema_version = "1.4"
multi_step_reward_strategy = "final"
artifacts = ["/{workspace}"]

[task]
name = "docrelay/{name}"
description = "Make {steps} edits to a set of documents, and lose nothing on the way."
keywords = ["docrelay", "document-editing"]

[metadata]
{metadata}

[environment]
workdir = "/{workdir}"

[agent]
timeout_sec = {seconds}
network_mode = "{network}"

[verifier]
environment_mode = "separate"
timeout_sec = 1800.0
"""


def task_name(relay: Relay) -> str:
    """Harbor allows few characters in a name."""
    return f"{re.sub(r'[^A-Za-z0-9_]+', '-', relay.environment.sample_id).strip('-_') or 'relay'}-{relay.repeat + 1}"


def task_files(relay: Relay, prompts: AgentPrompts, seconds: float, *, open_network: bool = False) -> dict[str, bytes]:
    steps = [relay.step(number) for number in range(1, relay.length + 1)]
    targets = [step.target.state_id for step in steps]
    files: dict[str, str | bytes] = {
        "task.toml": _settings(relay, seconds, open_network) + "".join(map(_step_settings, steps)),
        "environment/Dockerfile": _AGENT_IMAGE,
        "tests/Dockerfile": _VERIFIER_IMAGE,
        "tests/requirements.txt": requirements(),
        "tests/test.sh": _TEST,
        RELAY: json.dumps({"environment": relay.environment.to_row(), "targets": targets}),
    }
    for step in steps:
        files |= _under(f"steps/{_name(step)}", _step_files(relay, step, prompts))
    encoded = {path: as_bytes(content) for path, content in files.items()}
    return encoded | {"tests/docrelay.zip": source_archive()}


def _settings(relay: Relay, seconds: float, open_network: bool) -> str:
    environment = relay.environment
    about = {
        "sample_id": environment.sample_id,
        "domain": environment.sample_type,
        "environment_hash": environment.digest,
        "context_license": str(environment.metadata.get("context_license") or "unknown"),
        "seed": relay.seed,
        "distractors": relay.distractors,
        "docrelay_version": __version__,
    }
    # JSON's strings, numbers and booleans are TOML's too, but for a character outside the basic plane when escaped.
    metadata = "\n".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in about.items())
    places = {"workspace": WORKSPACE, "workdir": WORKDIR}
    # Only while the agent works: it is installed before that, and Harbor lets it reach its own model.
    agent = {"seconds": seconds, "network": "public" if open_network else "no-network"}
    return _SETTINGS.format(name=task_name(relay), steps=relay.length, metadata=metadata, **agent, **places)


def _step_settings(step: Step) -> str:
    """A forward step that makes no edit ends the task, or an agent that does nothing would keep the seed and pass."""
    gate = f'min_reward = {{ edited = 1 }}\nartifacts = ["/{BEFORE}"]\n' if step.forward else ""
    return f'\n[[steps]]\nname = "{_name(step)}"\n{gate}verifier.env.{STEP_VARIABLE} = "{step.number}"\n'


def _step_files(relay: Relay, step: Step, prompts: AgentPrompts) -> AnyFiles:
    environment = relay.environment
    length = environment.metadata.get("target_length")
    task = Task(
        dict(environment.first_files),
        step.instruction,
        step.target.names,
        domain=environment.sample_type,
        target_length=length if isinstance(length, int) else None,
    )
    given = {name: text for name, text in environment.distractors.items() if name not in step.source.names}
    if not relay.distractors:
        given = {}
    if step.number == 1:
        given.update(environment.first_files)
    solution = environment.first_files
    if step.forward:  # Where the edit ships no target, the oracle's is simulated.
        solution = environment.targets.get(step.target.state_id) or CONTROLS["control-perfect"].edit(task).files
    solve = f'{_SCRIPT}rm -rf "$root/{WORKSPACE}"\ncp -R "$root/solution/{_name(step)}" "$root/{WORKSPACE}"\n'
    return {
        "instruction.md": prompts.for_task(task),
        "workdir/setup.sh": _SETUP + _SNAPSHOT if step.forward else _SETUP,
        **_under(f"workdir/{WORKSPACE.removeprefix(f'{WORKDIR}/')}", given),
        "solution/solve.sh": solve,
        **_under(f"solution/{_name(step)}", solution),
    }


def _name(step: Step) -> str:
    return f"edit-{step.number:02}"


def _under(folder: str, files: AnyFiles) -> AnyFiles:
    return {f"{folder}/{name}": text for name, text in files.items()}
