"""A row is read whatever it holds."""

import json

import pytest

from docrelay.results.published import read_row
from tests.support import read_rows, write_jsonl

PUBLISHED = {
    "sample_id": "one",
    "model_name": "m",
    "rid_chain": ["a", "b", "c", "d"],
    "round_trip_num": 2,
    "round_trip_direction": "backward",
    "total_tokens": 9,
    "total_usd": 0.0,
    "evaluation": {"score": 0.5, "ref_cue_count": 4, "gen_cue_count": 3, "ref_words": 70, "gen_words": 1},
    "unknown": [1],
}


def test_a_published_row_is_converted_and_keeps_its_keys():
    row = read_row(json.loads(json.dumps(PUBLISHED)))
    assert row.number == 4
    assert row.relay_id == "a"
    assert row.previous_id == "c"
    assert row.status == "ok"
    assert row.usd is None
    assert row.record_counts == (4, 3)
    assert row.data == PUBLISHED


def test_our_own_price_of_0_is_a_price():
    assert read_row(PUBLISHED | {"relay_id": "r"}).usd == 0


@pytest.mark.parametrize("wrong", [None, "text", 7, [[None], {"tool_calls": [{"function": 3}, 4]}], {"damage": [1]}])
def test_a_wrong_value_under_any_key_gives_no_traceback(relay, results, cli, wrong):
    relay("--model_names", "control-lossy", "--sample_id", "one", "--num_round_trips", 1)
    forward, backward = read_rows(results)
    keys = {*backward, "files", "trajectory", "collateral_damage", "failure", "scorer_version", "direction"}
    keys -= {"sample_id", "target_state_id", "format_version"}  # A wrong one of these is refused by name.
    rows = [forward, backward]
    for key in sorted(keys):
        rows += [forward | {"relay_id": key}, backward | {"relay_id": key} | {key: wrong}]
    write_jsonl(results / "results_subtitles_control-lossy.jsonl", rows)
    for command in ("view", "rescore"):
        finished = cli(command, results)
        assert finished.status == 0, finished.err
