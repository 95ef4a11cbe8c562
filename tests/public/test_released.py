"""tests/released/ holds simulated runs as each format version wrote them. They are never regenerated."""

import json
import shutil
from collections import Counter

import pytest

import docrelay
from docrelay.core.fences import write_files
from docrelay.dataset.loading import load_dataset
from docrelay.results import FORMAT_VERSION
from tests.support import ROOT, calls, captions, read_rows

FINISH = ("finish", {})
RELEASED = ROOT / "tests" / "released"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def released(request, tmp_path):
    return shutil.copytree(RELEASED / f"v{request.param}", tmp_path / "released")


def test_a_sealed_dataset_opens(released):
    assert load_dataset(released / "sealed.jsonl").environments["one"].seed == {"doc.srt": captions(12)}


@pytest.mark.parametrize(
    ("name", "model", "rs"),
    [("relay", "control-lossy", 87.73), ("single", "control-lossy", 90.80), ("interrupted", "m", 83.33)],
)
def test_a_results_folder_is_reported_viewed_and_rescored_whole(released, name, model, rs, cli):
    report = json.loads(cli("report", released / name, "--format", "json").out)
    assert report["models"][model]["rs"]["2"] == pytest.approx(rs, abs=0.01)
    assert [cli(command, released / name).status for command in ("view", "rescore")] == [0, 0]
    assert len(read_rows(released / f"{name}_rescored")) == len(read_rows(released / name))


def test_a_run_goes_on_with_the_same_plan(released, cli, tmp_path):
    def states(folder):
        flags = ("--input_path", released / "sealed.jsonl", "--model_names", "control-lossy", "--num_round_trips", 4)
        assert cli("relay", *flags, "--results_folder", folder).status == 0
        return read_rows(folder)[-1]["state_chain"]

    cli("rescore", released / "relay")
    assert states(released / "relay_rescored") == states(tmp_path / "fresh")
    assert len(read_rows(released / "relay_rescored")) == 8


def test_an_interrupted_run_resumes_directly_with_no_call_repeated(released, serve, cli):
    """It holds a reply that waits for its judge, an agent in the middle of a step, and two relays between steps."""

    def answer(request):
        if request["model"] == "judge":
            return json.dumps({f"test{n}": 2 for n in range(1, 15)})
        name, text = "doc.srt", captions(5)
        if "#tale#" in request["messages"][0]["content"]:
            name, text = "doc.txt", "The ferry made its first crossing today.\n"
        if "tools" not in request:
            return write_files({name: text})
        if len(request["messages"]) > 1:
            return calls(FINISH)
        return calls(("write_file", {"filename": name, "content": text}), FINISH)

    server, folder = serve(answer), released / "interrupted"
    before = {row["response_id"]: row["raw_llm_response"] for row in read_rows(folder)}
    models = ("--models_file", released / "interrupted.toml", "--judge_model", "judge")
    flags = ("--input_path", released / "interrupted.jsonl", "--model_names", "m", "agentic-m", "--num_round_trips", 2)
    finished = cli("relay", *flags, *models, "--results_folder", folder, "--max_usd", 1000, "--unsafe_no_sandbox")
    assert finished.status == 0, finished.err

    rows = read_rows(folder)
    assert len(rows) == 16
    assert before.items() <= {row["response_id"]: row["raw_llm_response"] for row in rows}.items()
    asked = Counter("agent" if "tools" in request else request["model"] for request in server.requests)
    assert asked == {"m": 4, "agent": 7, "judge": 1}
    waited = read_rows(folder, "results_fiction_m.jsonl")[1]
    assert "second crossing" in waited["raw_llm_response"]
    assert waited["evaluation"]["score"] == pytest.approx(0.5)
    (resumed,) = [request["messages"] for request in server.requests if len(request["messages"]) > 1]
    assert resumed[-1]["content"].startswith("0.1996184704445596")  # What the script printed the first time.
    assert "$4.60 spent" in finished.err  # 11 calls were billed before and 12 now, at 20 cents each.

    assert docrelay.tables(folder)["audit"]["fully"].tolist() == [1, 1]
