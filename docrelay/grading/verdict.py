"""From the files that came back to a row's status and evaluation. Running and rescoring share it."""

from docrelay.core.errors import ScorerFailure, Unscorable
from docrelay.core.files import AnyFiles, text_files
from docrelay.core.jsonl import Json
from docrelay.core.names import mismatch
from docrelay.dataset.environment import Environment, State
from docrelay.grading.grader import Grader
from docrelay.grading.shortcuts import edit_size, is_shortcut


def shortcut_keys(environment: Environment, before: AnyFiles, after: AnyFiles, grader: Grader | None = None) -> Json:
    """The keys of a forward row that tell whether an edit was made.

    A binary file has no lines, and merely saving it changes its bytes. So there the `grader` compares records.
    """
    before, after = environment.compared(before), environment.compared(after)
    shortcut = is_shortcut(before, after)
    if not environment.is_binary:
        return {"edit_size": edit_size(text_files(before), text_files(after)), "shortcut": shortcut}
    overlap = grader.overlap(environment, before, after) if grader else None
    return {"edit_size": None if overlap is None else round(1 - overlap, 4), "shortcut": shortcut or overlap == 1}


def verdict(
    grader: Grader, environment: Environment, state: State, files: AnyFiles, *, failed: bool, simulated: bool
) -> Json:
    """`status` and `evaluation`. An `error` in an evaluation always means a score of 0."""
    try:
        wrong_names = mismatch(environment.compared(files), state.names)
        if wrong_names:
            evaluation = _nothing(grader, environment, state, *wrong_names)
        else:
            evaluation = grader.evaluate(environment, files, state.state_id, simulated=simulated)
    except (ScorerFailure, Unscorable) as error:
        return {"status": "scorer_error", "evaluation": {"scorer_error": str(error)}}
    return {"status": "model_error" if failed or "error" in evaluation else "ok", "evaluation": evaluation}


def lost_verdict(grader: Grader, environment: Environment, state: State, cause: str) -> Json:
    return {"status": "lost", "evaluation": _nothing(grader, environment, state, "lost", cause)}


def _nothing(grader: Grader, environment: Environment, state: State, error: str, detail: str) -> Json:
    all_lost = grader.compare(environment, {}) if state.state_id == environment.start.state_id else {}
    if "score_reason" not in all_lost:
        all_lost.pop("score_source", None)
    return all_lost | {"score": 0.0, "error": error, "detailed_error": detail}
