"""Runs in a Harbor task's verifier, as a module with the arguments ROOT and STEP, and writes the step's reward."""

import json
import sys
from contextlib import closing
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.core.files import AnyFiles
from docrelay.dataset.environment import Environment, State
from docrelay.editors.workspace import read_delivery
from docrelay.grading.grader import Grader
from docrelay.grading.targets import target_keys
from docrelay.grading.verdict import shortcut_keys, verdict
from docrelay.integrations.harbor.layout import BEFORE, LOGS, RELAY, WORKSPACE


def verify(root: Path, step: int) -> int:
    """If the scorer fails there is no reward, which Harbor reports as an error and not as a 0."""
    relay = json.loads((root / RELAY).read_bytes())
    environment = Environment.from_row(relay["environment"])
    state = next(state for state in environment.states if state.state_id == relay["targets"][step - 1])
    files = _document(root / WORKSPACE, environment, state)
    if step % 2:
        # The agent can reach the copy of its input, so the seed is tried as well.
        inputs = (_document(root / BEFORE, environment, environment.start), environment.seed)
        edited = not any(shortcut_keys(environment, before, files)["shortcut"] for before in inputs)
        with closing(Grader()) as grader:
            made = target_keys(grader, environment, state, inputs[0], files).get("edit_made", True)
        if made is None:
            return 1
        edited = edited and made
        evaluation = {"score": 0.0, "fidelity": 0.0}
    else:
        # The container is the sandbox where no other works.
        with closing(Grader(unsafe_no_sandbox=True)) as grader:
            found = verdict(grader, environment, state, files, failed=False, simulated=False)
        edited, evaluation = True, found["evaluation"]
        (root / LOGS / "evaluation.json").write_text(json.dumps(found, indent=1))
        if found["status"] == "scorer_error":
            print(evaluation, file=sys.stderr)
            return 1
    rewards = {"reward": evaluation["score"], "fidelity": evaluation["fidelity"], "edited": int(edited)}
    (root / LOGS / "reward.json").write_text(json.dumps(rewards))
    return 0


def _document(folder: Path, environment: Environment, state: State) -> AnyFiles:
    try:
        return environment.document_in(read_delivery(folder, state.names), state)
    except InputError as error:  # Past the limits of size, as in a relay, nothing came back.
        print(error, file=sys.stderr)
        return {}


if __name__ == "__main__":
    sys.exit(verify(Path(sys.argv[1]), int(sys.argv[2])))
