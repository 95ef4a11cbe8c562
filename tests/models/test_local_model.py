"""Opt-in: set DOCRELAY_LOCAL_MODEL_URL to a real server, such as llama.cpp's with SmolLM2-135M-Instruct."""

import os

import pytest

from tests.support import captions, environment, read_rows, write_jsonl

URL = os.environ.get("DOCRELAY_LOCAL_MODEL_URL")
pytestmark = pytest.mark.skipif(not URL, reason="set DOCRELAY_LOCAL_MODEL_URL to run against a real local model")


@pytest.mark.parametrize("model", ["local", "agentic-local"])
def test_a_short_relay_finishes_and_its_failures_are_the_models(model, relay, dataset, results, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", URL)
    row = environment(text=captions(3), edits=1)
    row["states"][1]["context"] = ["doc.vtt", "speakers.csv"]
    write_jsonl(dataset, [row])
    finished = relay("--model_names", model, "--max_tokens", 40, "--keep_going", "--agent_max_turns", 2)
    rows = read_rows(results)
    assert finished.status == 0, finished.err
    assert len(rows) == 4
    assert rows[0]["status"] == "model_error"
    assert {row["status"] for row in rows} <= {"ok", "model_error"}
    assert all(row["prompt_tokens"] > 0 and 0 < row["completion_tokens"] <= 80 for row in rows)
    assert rows[0]["total_usd"] is None


def test_a_window_too_small_for_the_task_is_no_score(relay, dataset, results, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", URL)
    write_jsonl(dataset, [environment(text=captions(3000))])
    finished = relay()
    assert finished.status == 1
    assert "context" in finished.err
    assert read_rows(results) == []
