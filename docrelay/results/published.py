"""The published harness's dialect. Its rows become ours here, as they are read, and nothing else recognises them."""

from docrelay.core.fences import read_reply
from docrelay.core.jsonl import Json
from docrelay.results import FORMAT_VERSION
from docrelay.results.rows import TOKENS, StepRow, as_list, finite
from docrelay.results.trials import RoundTripRow

Row = StepRow | RoundTripRow


def read_row(data: Json) -> Row | None:
    """A row of either harness, or `None` for anything else."""
    published = "relay_id" not in data
    published_scores = published and "format_version" not in data  # Rescoring adds the version, but no relay_id.
    if data.get("direction") == "round_trip":
        trip = RoundTripRow.from_json(data)
        trip.published = published
        if published_scores and trip.score is None and data.get("backward_error"):
            trip.score = 0.0
        return trip
    step = StepRow.from_json(data) or _trial_step(data)
    if step is None:
        return None
    step.status = step.status or _inferred_status(step)
    if published:
        step.published, step.published_scores = True, published_scores
        if not step.usd and any(step.figure(name) for name in TOKENS):
            step.usd = None  # It writes 0 for a price that it does not know.
        step.record_counts = step.record_counts or _record_counts(step.evaluation)
    return step


def rescored_keys(step: StepRow, expected_names: tuple[str, ...]) -> Json:
    """What a published row gains when it is first scored by us."""
    return {
        "status": step.status,
        "lenient": read_reply(step.reply, expected_names).lenient,
        "total_usd": step.usd,
        "format_version": FORMAT_VERSION,
        "published_evaluation": step.evaluation,
        "shortcut": None,
    }


def tool_calls(step: StepRow) -> list[object]:
    """The published harness keeps an agent's tool calls, and no more of its trajectory."""
    return as_list(step.data.get("agentic_tool_calls"))


def _trial_step(data: Json) -> StepRow | None:
    """The published `run_single.py` names no relay. Only its third row ties the two steps together."""
    if data.get("direction") not in ("forward", "backward"):
        return None
    position = {"round_trip_num": 1, "round_trip_direction": data["direction"], "rid_chain": [""]}
    step = StepRow.from_json(data | position)
    if step:
        step.data = data
    return step


def _inferred_status(step: StepRow) -> str:
    if step.error:
        return "model_error"
    return "ok" if step.forward or step.score is not None else "scorer_error"


def _record_counts(evaluation: Json) -> tuple[float, float] | None:
    """Each evaluator names its own counts, `ref_X` for the seed and `gen_X` for the candidate, and may have several."""
    names = [key.removeprefix("ref_") for key in evaluation if key.startswith("ref_")]
    names = [name for name in names if f"ref_{name}".endswith("_count")] or names
    seeds, candidates = [], []
    for name in names:
        seed, candidate = finite(evaluation[f"ref_{name}"]), finite(evaluation.get(f"gen_{name}"))
        if seed is not None and candidate is not None:
            seeds.append(seed)
            candidates.append(candidate)
    return (sum(seeds), sum(candidates)) if seeds else None
