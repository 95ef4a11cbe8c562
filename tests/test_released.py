"""tests/released/ holds simulated runs as each format version wrote them. They are never regenerated."""

import json
import shutil
from pathlib import Path

import pytest

from docrelay.dataset.loading import load_dataset
from docrelay.results import FORMAT_VERSION
from tests.support import captions, read_rows

RELEASED = Path(__file__).parent / "released"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def released(request, tmp_path):
    return shutil.copytree(RELEASED / f"v{request.param}", tmp_path / "released")


def test_a_sealed_dataset_opens(released):
    assert load_dataset(released / "sealed.jsonl").environments["one"].seed == {"doc.srt": captions(12)}


@pytest.mark.parametrize("name", ["relay", "single"])
def test_a_results_folder_is_reported_viewed_and_rescored_whole(released, name, cli):
    rows = [row for row in read_rows(released / name) if row.get("round_trip_direction") == "backward"]
    first = [100 * row["evaluation"]["score"] for row in rows if row["round_trip_num"] == 1]
    report = json.loads(cli("report", released / name, "--format", "json").out)
    assert report["models"]["control-lossy"]["rs"]["2"] == pytest.approx(sum(first) / len(first), abs=0.01)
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
