"""The rows of `run_single.py`: a relay's, with the published QA tool's keys and a row for the round trip."""

import secrets

from docrelay.core.jsonl import Json

_SHARED = ("sample_id", "sample_type", "model_name", "timestamp", "distractor_included", "relay_id", "format_version")


def single_rows(row: Json, previous: Json | None) -> list[Json]:
    published = {
        "direction": row["round_trip_direction"],
        "source_state_id": previous["target_state_id"] if previous else row["initial_state_id"],
        "run_idx": row["relay_index"],
        "output_tokens": row["completion_tokens"],
    }
    return [row | published, _round_trip(previous, row)] if previous else [row | published]


def _round_trip(forward: Json, backward: Json) -> Json:
    def total(key: str) -> float | None:
        return None if None in (forward[key], backward[key]) else forward[key] + backward[key]

    row = {key: backward[key] for key in (*_SHARED, "simulated")} | {
        "response_id": secrets.token_hex(12),
        "direction": "round_trip",
        "source_state_id": forward["initial_state_id"],
        "target_state_id": forward["target_state_id"],
        "run_idx": backward["relay_index"],
        "total_latency": total("llm_latency"),
        "total_tokens": total("total_tokens"),
        "total_usd": total("total_usd"),
    }
    return row | outcome_keys(forward, backward)


def outcome_keys(forward: Json, backward: Json) -> Json:
    row: Json = {"round_trip_success": forward["status"] == backward["status"] == "ok"}
    for direction, step in (("forward", forward), ("backward", backward)):
        error = step["evaluation"].get("error") or (None if step["status"] == "ok" else step["status"])
        row |= {
            f"{direction}_response_id": step["response_id"],
            f"{direction}_score": step["evaluation"].get("score"),
            f"{direction}_error": error,
        }
    return row
