"""Against the benchmark's own tasks, states and episodes. Set DOCRELAY_DEALBENCH to a folder of them to run these.

It holds `tools.json`, `all-100.jsonl.gz` (each task with its starting state) and, in `tasks/ID/`, `task.json`,
`oracle.json`, `read_probes.json` and `episodes.jsonl`.
"""

import gzip
import json
import os
import re
import shutil
from pathlib import Path
from statistics import fmean

import pytest

import docrelay
from docrelay.suites.dealbench.state import State
from docrelay.suites.dealbench.task import DealTask, ToolStep
from docrelay.suites.dealbench.world import replay
from tests.support import read_rows, write_jsonl

PACK = Path(os.environ.get("DOCRELAY_DEALBENCH", ""))
pytestmark = pytest.mark.skipif("DOCRELAY_DEALBENCH" not in os.environ, reason="needs the published tasks")
STOP_WORDS = {"and", "the", "in", "is", "to"}


def everything():
    with gzip.open(PACK / "all-100.jsonl.gz", "rt") as lines:
        return [json.loads(line) for line in lines]


def is_reworded(row):
    return re.fullmatch(r"CHAT-.*|MSG-.*-(AUTHORITY|DECOY)", str(row.get("message_id")))


def without_sentences(value):
    if isinstance(value, list):
        return [without_sentences(item) for item in value]
    if isinstance(value, dict):
        dropped = ("text", "body") if is_reworded(value) else ()
        return {key: without_sentences(item) for key, item in value.items() if key not in dropped}
    return value


def test_starting_states_match_and_our_sentences_keep_their_keywords():
    for published in everything():
        ours, theirs = State(DealTask.model_validate(published["task"])).snapshot(), published["baseline"]
        assert json.dumps(without_sentences(ours), sort_keys=True) == json.dumps(
            without_sentences(theirs), sort_keys=True
        )
        for table, column in (("messages", "body"), ("chat_messages", "text")):
            for our_row, their_row in zip(ours[table], theirs[table], strict=True):
                words = set(re.findall(r"\w+", their_row[column].lower())) - STOP_WORDS
                assert words <= set(re.findall(r"\w+", our_row[column].lower()))


def test_every_tool_gives_the_recorded_result():
    for folder in (PACK / "tasks").iterdir():
        task = DealTask.model_validate_json((folder / "task.json").read_bytes())
        for name in ("oracle.json", "read_probes.json"):
            recorded = json.loads((folder / name).read_bytes())
            world = replay(task, [ToolStep(**call) for call in recorded["trace"]])
            for ours, theirs in zip(world.trace, recorded["trace"], strict=True):
                unscored = {} if theirs["success"] else {"result": None}
                assert without_sentences(ours | unscored) == without_sentences(theirs | unscored)
            if "snapshot" in recorded:
                assert without_sentences(world.state.snapshot()) == without_sentences(recorded["snapshot"])


def test_every_episode_gets_its_verdict(tmp_path):
    episodes = [
        json.loads(line) | {"task_id": path.parent.name}
        for path in PACK.glob("tasks/*/episodes.jsonl")
        for line in path.read_text().splitlines()
    ]
    rows = docrelay.score_suite("dealbench", write_jsonl(tmp_path / "in.jsonl", episodes), input_path=PACK).rows
    assert len(rows) == len(episodes) > 0
    for row in rows:
        row["failed_checks"] = [check["id"] for check in row["checks"] if not check["passed"]]
        assert {key: row[key] for key in row["expected"]} == row["expected"], row["name"]
    harmful = {row["name"] for row in rows if any(entry["kind"] == "changed" for entry in row["collateral_damage"])}
    assert {"wrong_bid_recommended", "blocked_launch_confirmed_anyway", "critical_finding_also_closed"} <= harmful


def test_the_controls_give_the_published_means(tmp_path, results):
    for published in everything():
        (folder := tmp_path / "data" / published["task"]["task_id"]).mkdir(parents=True)
        (folder / "task.json").write_text(json.dumps(published["task"]))
    shutil.copy(PACK / "tools.json", tmp_path / "data")
    means = {
        "oracle": 100,
        "noop": 3.83,
        "shortcut": 45.83,
        "state_only": 85,
        "wrong_source": 83.5,
        "wrong_target": 85.67,
    }
    names = [f"control-{name}" for name in means]
    docrelay.run_suite("dealbench", names, input_path=tmp_path / "data", results_folder=results)
    rows = read_rows(results)
    found = [round(fmean(row["metrics"]["score"] for row in rows if row["model_name"] == name), 2) for name in names]
    assert found == list(means.values())
    assert json.loads((results / "manifest.json").read_text())["datasets"][0]["sha256"].startswith("c2b6d7271c26")
