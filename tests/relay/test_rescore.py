import json
import os
import subprocess
import sys

from docrelay.core.fences import write_files
from tests.support import captions, environment, read_rows, write_jsonl

PUBLISHED_KEYS = ("sample_id", "sample_type", "model_name", "response_id", "rid_chain", "raw_llm_response")
PUBLISHED_KEYS += ("round_trip_num", "round_trip_direction", "target_state_id", "distractor_included", "total_tokens")


def test_rescoring_mends_a_scorer_error_and_gives_the_same_numbers_under_any_hash_seed(
    relay, results, dataset, tmp_path
):
    write_jsonl(dataset, [environment(text=captions(40))])
    relay("--model_names", "control-lossy", "control-empty")
    rows = read_rows(results)
    path = results / "results_subtitles_control-lossy.jsonl"
    failure = {"status": "scorer_error", "evaluation": {"scorer_error": "it crashed"}}
    write_jsonl(path, [row | failure if row["evaluation"] else row for row in read_rows(results, path.name)])
    dataset.unlink()
    for hash_seed in "12":
        command = [sys.executable, "-m", "docrelay", "rescore", results, "--output", tmp_path / hash_seed]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": hash_seed}, check=True, capture_output=True)
        assert read_rows(tmp_path / hash_seed) == rows


def test_the_published_harnesss_rows_gain_fidelity_damage_and_shortcuts(serve, relay, results, dataset, tmp_path, cli):
    server = serve([write_files({"doc.srt": captions(n)}) for n in (6, 3, 2, 2)])
    relay("--sample_id", "one")
    theirs = tmp_path / "theirs"
    theirs.mkdir()
    extra = {"evaluation": {"score": 0.123}, "total_usd": 0.0}
    rows = [{key: row[key] for key in PUBLISHED_KEYS} | extra for row in read_rows(results)]
    before = write_jsonl(theirs / "results_subtitles_m.jsonl", rows).read_bytes()
    assert "--input_path" in cli("rescore", theirs).err
    assert cli("rescore", theirs, "--input_path", dataset).status == 0
    rescored = read_rows(tmp_path / "theirs_rescored")
    assert [row["evaluation"] for row in rescored] == [row["evaluation"] for row in read_rows(results)]
    assert [row["shortcut"] for row in rescored] == [True, None, False, None]
    assert rescored[1]["published_evaluation"] == {"score": 0.123}
    assert rescored[1]["total_usd"] is None
    assert len(server.requests) == 4
    assert (theirs / "results_subtitles_m.jsonl").read_bytes() == before
    assert "holds rows already" in cli("rescore", theirs, "--input_path", dataset).err


def test_an_audit_is_sampled_cached_and_model_labelled(serve, relay, results, cli):
    relay("--model_names", "control-perfect", "control-copy")

    def judge(request):
        mirrored = "mirrored" in request["messages"][0]["content"]
        return f"```json\n{json.dumps({'verdict': 'Fully' if mirrored else 'not_at_all', 'reason': 'Seen.'})}\n```"

    serve(lambda _: "No idea.")
    assert cli("audit", results, "--judge_model", "j", "--num_steps", 1).status == 1
    server = serve(judge)
    finished = cli("audit", results, "--judge_model", "j", "--num_steps", 3)
    table = [line.split() for line in finished.out.split("\n")[1:3]]
    assert table == [["control-copy", "0", "0", "0", "3"], ["control-perfect", "3", "0", "0", "0"]]
    calls = len(server.requests)
    assert cli("audit", results, "--judge_model", "j", "--num_steps", 3) == finished
    assert len(server.requests) == calls
    assert [row["labelled_by"] for row in read_rows(results / "audit")] == ["model"] * 6
    assert "model-labelled" in cli("report", results).out.lower()
