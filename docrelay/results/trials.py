"""The rows of `run_single.py`: a relay's, with the published QA tool's keys, and a third for the round trip."""

import secrets
from dataclasses import dataclass
from typing import Self

from docrelay.core.jsonl import Json
from docrelay.results.rows import StepRow, finite

_SHARED = (
    "sample_id",
    "sample_type",
    "model_name",
    "timestamp",
    "distractor_included",
    "relay_id",
    "format_version",
    "simulated",
)


@dataclass(slots=True)
class RoundTripRow:
    """Sums up the two steps of a trial. `data` is the row as it stands in its file."""

    data: Json
    sample_id: str
    model: str
    distractors: bool
    relay_id: str
    edit: str
    forward_id: str
    backward_id: str
    failed: bool
    score: float | None
    published: bool = False

    @classmethod
    def from_json(cls, data: Json) -> Self:
        return cls(
            data=data,
            sample_id=str(data.get("sample_id")),
            model=str(data.get("model_name")),
            distractors=bool(data.get("distractor_included", True)),
            relay_id=str(data.get("relay_id") or data.get("forward_response_id")),
            edit=str(data.get("target_state_id")),
            forward_id=str(data.get("forward_response_id")),
            backward_id=str(data.get("backward_response_id")),
            failed=bool(data.get("forward_error") or data.get("backward_error")),
            score=finite(data.get("backward_score")),
        )


def edit_tried(step: StepRow) -> str:
    """The edited state of the trial that this step is part of."""
    return step.target_state_id if step.forward else str(step.data.get("source_state_id"))


def trial_keys(step: Json, previous: StepRow | None) -> Json:
    """What a trial adds to a step's row."""
    return {
        "direction": step["round_trip_direction"],
        "source_state_id": previous.target_state_id if previous else step["initial_state_id"],
        "run_idx": step["relay_index"],
        "output_tokens": step["completion_tokens"],
    }


def round_trip_row(forward: StepRow, backward: StepRow) -> Json:
    def total(key: str) -> float | None:
        if forward.figure(key) is None or backward.figure(key) is None:
            return None
        both: float = forward.data[key] + backward.data[key]  # As written, so that counts stay whole numbers.
        return both

    row = {key: backward.data.get(key) for key in _SHARED} | {
        "response_id": secrets.token_hex(12),
        "direction": "round_trip",
        "source_state_id": forward.data.get("initial_state_id"),
        "target_state_id": forward.target_state_id,
        "run_idx": backward.repeat,
        "total_latency": total("llm_latency"),
        "total_tokens": total("total_tokens"),
        "total_usd": total("total_usd"),
    }
    return row | outcome_keys(forward, backward)


def outcome_keys(forward: StepRow, backward: StepRow) -> Json:
    """The keys of a round trip's row that follow from its steps' scores."""
    keys: Json = {"round_trip_success": forward.status == backward.status == "ok"}
    for direction, step in (("forward", forward), ("backward", backward)):
        keys[f"{direction}_response_id"] = step.response_id
        keys[f"{direction}_score"] = step.evaluation.get("score")
        keys[f"{direction}_error"] = step.error or (None if step.status == "ok" else step.status)
    return keys
