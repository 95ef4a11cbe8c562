"""Forward results set against the files that their state ships: the keys of a row that verify an edit."""

import logging
from operator import attrgetter, methodcaller

from docrelay.core.errors import InputError, ScorerFailure
from docrelay.core.files import AnyFiles
from docrelay.core.jsonl import Json
from docrelay.dataset.environment import Environment, State
from docrelay.grading.grader import Grader
from docrelay.grading.progress import Progress

log = logging.getLogger(__name__)


def target_keys(grader: Grader, environment: Environment, state: State, before: AnyFiles, after: AnyFiles) -> Json:
    """There are none where `state` ships no files. If our scorer fails they are null, and rescoring mends them."""
    if state.state_id not in environment.targets:
        return {}
    question = methodcaller("measure", environment.compared(after), environment.compared(before))
    try:
        found: Progress = grader.ask_about_edit(environment, state, question)
    except (ScorerFailure, InputError) as error:
        log.warning("%s: the edit to %s could not be verified: %s", environment.sample_id, state.state_id, error)
        return {"target_fidelity": None, "progress": None, "edit_made": None}
    return {"target_fidelity": found.fidelity, "progress": found.progress, "edit_made": found.made}


def lost_target_keys(environment: Environment, state: State) -> Json:
    """For a step that had no document left to edit."""
    if state.state_id not in environment.targets:
        return {}
    return {"target_fidelity": 0.0, "progress": None, "edit_made": False}


def required_changes(grader: Grader, environment: Environment, state: State) -> int:
    return int(grader.ask_about_edit(environment, state, attrgetter("required")))
