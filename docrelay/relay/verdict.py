"""From the files that came back to a row's status and evaluation. Running and rescoring share it."""

from typing import Protocol

from docrelay.dataset.environment import Environment, State
from docrelay.editing.fences import parse_reply
from docrelay.errors import ScorerFailure, Unscorable
from docrelay.jsonl import Json
from docrelay.names import mismatch, stays_inside
from docrelay.relay.effort import edit_size, is_shortcut

Files = dict[str, str]


class Scorer(Protocol):
    def compare(self, environment: Environment, files: Files) -> Json:
        """What the parser alone finds, at no cost."""

    def evaluate(self, environment: Environment, files: Files, state_id: str, *, simulated: bool = False) -> Json:
        """Empty for an edited state that only a round trip can judge. A judge may raise `Outage`."""


def returned_files(row: Json, state: State) -> Files:
    """A row holds its files apart only where its reply does not read back as them."""
    return dict(row["files"]) if "files" in row else parse_reply(row.get("raw_llm_response") or "", state.names)


def document_in(files: Files, environment: Environment, state: State) -> Files:
    """`files` without the distractors, and without any name that would leave its folder."""
    distractors = environment.distractors.keys() - set(state.names)
    return {name: text for name, text in files.items() if name not in distractors and stays_inside(name)}


def effort(environment: Environment, before: Files, after: Files) -> Json:
    """The keys of a forward row that tell whether an edit was made."""
    before, after = environment.compared(before), environment.compared(after)
    return {"edit_size": edit_size(before, after), "shortcut": is_shortcut(before, after)}


def verdict(
    scorer: Scorer, environment: Environment, state: State, files: Files, *, failed: bool, simulated: bool
) -> Json:
    """`status` and `evaluation`. An `error` in an evaluation always means a score of 0."""
    try:
        if wrong_names := mismatch(environment.compared(files), state.names):
            evaluation = _nothing(scorer, environment, state, *wrong_names)
        else:
            evaluation = scorer.evaluate(environment, files, state.state_id, simulated=simulated)
    except (ScorerFailure, Unscorable) as error:
        return {"status": "scorer_error", "evaluation": {"scorer_error": str(error)}}
    return {"status": "model_error" if failed or "error" in evaluation else "ok", "evaluation": evaluation}


def lost_verdict(scorer: Scorer, environment: Environment, state: State, cause: str) -> Json:
    return {"status": "lost", "evaluation": _nothing(scorer, environment, state, "lost", cause)}


def _nothing(scorer: Scorer, environment: Environment, state: State, error: str, detail: str) -> Json:
    all_lost = scorer.compare(environment, {}) if state.state_id == environment.start.state_id else {}
    all_lost.pop("score_source", None)
    return all_lost | {"score": 0.0, "error": error, "detailed_error": detail}
