import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from docrelay.integrations.harbor.verifier import verify
from tests.support import ROOT, captions, environment, write_jsonl

HARBOR = os.environ.get("DOCRELAY_HARBOR") or shutil.which("harbor")
# A verifier's python3 has docrelay's dependencies.
VARIABLES = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture
def export(cli, dataset, tmp_path):
    row = environment(files={"distractor_context/setup.sh": "exit 1\n"})
    row["states"][1]["context"] = ["part_*.srt", "order.csv"]
    write_jsonl(dataset, [row, environment("story", domain="fiction")])
    return lambda *flags: cli(
        "export", "harbor", "--input_path", dataset, "--output", tmp_path / "tasks", "--num_round_trips", 3, *flags
    )


@pytest.fixture
def task(export, tmp_path):
    assert export().status == 0
    return tmp_path / "tasks" / "one-1"


def test_a_task_has_a_step_for_each_edit_and_only_its_first_shows_the_seed(export, tmp_path):
    assert "Left out story: a judge" in export().err
    (task,) = (tmp_path / "tasks").iterdir()
    settings = tomllib.loads((task / "task.toml").read_text())
    assert [step.get("min_reward") for step in settings["steps"]] == [{"edited": 1}, None] * 3
    seen = [*task.glob("environment/*"), *task.glob("steps/*/instruction.md"), *task.glob("steps/*/workdir/**/*.*")]
    assert [path for path in seen if "ferry" in path.read_text() or "lantern" in path.read_text()] == [
        task / "steps/edit-01/workdir/workspace/doc.srt"
    ]
    assert "exists already" in export().err


@pytest.mark.parametrize(("flags", "mode"), [((), "no-network"), (("--open_network",), "public")])
def test_the_agent_has_no_network_unless_that_is_asked_for(flags, mode, export, tmp_path):
    assert export(*flags).status == 0
    assert tomllib.loads((tmp_path / "tasks/one-1/task.toml").read_text())["agent"]["network_mode"] == mode


def test_the_verifier_rewards_what_survives_and_sees_a_step_that_did_nothing(task, tmp_path):
    root = tmp_path / "root"
    shutil.copytree(task / "tests", root / "tests")
    for folder in ("logs/verifier", "app/workspace", "var/tmp/before"):
        (root / folder).mkdir(parents=True)

    def rewards():
        return json.loads((root / "logs/verifier/reward.json").read_text())

    for before, after, edited in [(captions(3), captions(3), 0), ("", captions(), 0), (captions(), "other", 1)]:
        (root / "var/tmp/before/doc.srt").write_text(before)
        (root / "app/workspace/doc.srt").write_text(after)
        verify(root, 3)
        assert rewards() == {"reward": 0, "fidelity": 0, "edited": edited}
    (root / "app/workspace/doc.srt").write_text(captions(3))
    subprocess.run([root / "tests/test.sh"], env=os.environ | VARIABLES | {"DOCRELAY_STEP": "2"}, check=True)
    assert (0 < rewards()["reward"] < 1, rewards()["fidelity"]) == (True, 0.5)
    (root / "app/workspace/doc.srt").unlink()
    assert (verify(root, 2), rewards()["reward"]) == (0, 0)


@pytest.mark.skipif(not HARBOR, reason="needs harbor on PATH, or its path in DOCRELAY_HARBOR")
def test_harbor_passes_the_oracle_and_fails_an_agent_that_does_nothing(task, tmp_path):
    quiet = {"HARBOR_TELEMETRY": "off", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    shutil.copy(ROOT / "tests" / "harbor_folder.py", tmp_path)
    variables = os.environ | VARIABLES | quiet | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([HARBOR, "lint", task], env=variables, check=True)
    for agent, expected in {"oracle": [0, 1] * 3, "nop": [0]}.items():
        command = [
            HARBOR,
            "run",
            "-p",
            task,
            "-a",
            agent,
            "--env",
            "harbor_folder:Folder",
            "-o",
            tmp_path / agent,
            "--yes",
        ]
        subprocess.run(command, env=variables, cwd=tmp_path, check=True)
        (trial,) = (json.loads(path.read_text()) for path in (tmp_path / agent).glob("*/*/result.json"))
        assert [step["verifier_result"]["rewards"]["reward"] for step in trial["step_results"]] == expected
        assert trial["verifier_result"]["rewards"]["reward"] == expected[-1]
    assert (tmp_path / "network_modes.txt").read_text().split().count("no-network") == 6 + 1  # Each agent's steps.
