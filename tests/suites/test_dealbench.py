"""DealBench on the starter tasks: the first compares bids, and the second is a launch that must stay blocked."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import docrelay
from docrelay.suites.dealbench.loading import load
from docrelay.suites.dealbench.task import ToolStep
from docrelay.suites.dealbench.verdict import collateral_damage, verdict
from docrelay.suites.dealbench.world import World, replay
from tests.support import ROOT, calls, read_rows, refusal, write_jsonl

STARTER = ROOT / "docrelay" / "suites" / "dealbench" / "starter"
BIDS, LAUNCH = (case.content.task for case in load("starter", None).cases)
CODE = BIDS.project_code


def oracle(task, tool=None, **changes):
    return [
        ToolStep(tool=tool, arguments=step.arguments | changes) if step.tool == tool else step
        for step in task.oracle_steps
    ]


def failed(task, steps):
    return [check["id"] for check in verdict(replay(task, steps))["checks"] if not check["passed"]]


def test_the_controls_run_with_no_key(cli, results):
    scores = {
        "oracle": 100,
        "noop": 3.83,
        "shortcut": 45.83,
        "state_only": 85,
        "wrong_source": 85,
        "wrong_target": 87.17,
    }
    names = [f"control-{name}" for name in scores]
    ran = cli("suite", "dealbench", "--input_path", "starter", "--results_folder", results, "--model_names", *names)
    assert ran.status == 0
    rows = {row["model_name"]: row for row in read_rows(results) if row["task_id"] == "starter-1"}
    assert [round(rows[name]["metrics"]["score"], 2) for name in names] == list(scores.values())
    assert rows["control-oracle"]["verdict"]["passed"]
    assert [entry["kind"] for entry in rows["control-noop"]["collateral_damage"]] == ["undone"]


def test_wrong_actions_that_score_100_are_collateral_damage():
    confirm = {"task_id": "starter-2", "approval_id": f"APR-{CODE}", "status": "launch_confirmed", "evidence_refs": []}
    waive = {"task_id": "starter-2", "finding_id": f"FINDING-{CODE}-CRITICAL", "status": "waived", "resolution": None}
    may_waive = LAUNCH.model_copy(
        update={"allowed_write_tools": [*LAUNCH.allowed_write_tools, "deals.update_diligence_finding"]}
    )
    worlds = [
        replay(BIDS, oracle(BIDS, "deals.update_bid_status", bid_id=f"{CODE}-BID-B")),
        replay(LAUNCH, [*oracle(LAUNCH), ToolStep(tool="deals.request_approval", arguments=confirm)]),
        replay(may_waive, [*oracle(LAUNCH), ToolStep(tool="deals.update_diligence_finding", arguments=waive)]),
    ]
    assert [verdict(world)["score"] for world in worlds] == [100, 100, 100]
    assert [
        (entry["key"], entry["after"], entry["expected"]) for world in worlds for entry in collateral_damage(world)
    ] == [
        (f"{CODE}-BID-A", "received", "recommended_for_board_review"),
        (f"{CODE}-BID-B", "recommended_for_board_review", "received"),
        (f"APR-{CODE}", "launch_confirmed", "pending"),
        (f"FINDING-{CODE}-CRITICAL", "waived", "open"),
    ]


def test_checks_follow_the_benchmarks_rules():
    core = BIDS.expected_answer.core
    as_text = {name: str(value + 0.004) for name, value in core.items()}
    assert failed(BIDS, oracle(BIDS, "deals.update_deliverable", values=as_text)) == []
    off = core | {"primary_metric": core["primary_metric"] + 0.01}
    assert failed(BIDS, oracle(BIDS, "deals.update_deliverable", values=off)) == ["deliverable:values"]
    assert failed(BIDS, oracle(BIDS, "deals.update_model", source_refs=None)) == ["state:model"]
    assert len(failed(BIDS, oracle(BIDS, "benchmark.submit_answer", answers=[]))) == 7
    assert failed(BIDS, oracle(BIDS, "chat.search_messages", query="the a")) == ["discovery:team_chat_search"]
    assert failed(BIDS, [ToolStep(tool="no.such_tool"), *oracle(BIDS)]) == []
    assert len(failed(BIDS, [ToolStep(tool="mail.send_message"), *oracle(BIDS)])) == 19


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@given(st.sampled_from(BIDS.oracle_steps), st.data(), VALUES)
def test_any_argument_gets_an_answer_and_a_failed_call_changes_nothing(step, data, value):
    world = World(BIDS)
    answer = world.call(step.tool, step.arguments | {data.draw(st.sampled_from(sorted(step.arguments))): value})
    assert not (answer.failed and world.state.changed_tables())
    assert 0 <= verdict(world)["score"] < 100


def test_a_chat_model_plays_past_the_relays_limit_of_turns_and_resumes(serve, results):
    turns = [calls((step.tool.replace(".", "_"), step.arguments)) for step in BIDS.oracle_steps]
    server = serve([*turns[:22], refusal(401), *turns[22:], "Done."])
    options = {"input_path": "starter", "sample_id": "starter-1", "results_folder": results}
    assert len(docrelay.run_suite("dealbench", "m", **options).paused) == 1
    assert read_rows(results) == []
    docrelay.run_suite("dealbench", "m", **options)
    (row,) = read_rows(results)
    assert (row["metrics"]["score"], row["status"], len(server.requests)) == (100, "ok", len(turns) + 2)
    assert row["steps"] == [step.model_dump() for step in BIDS.oracle_steps]
    assert str(BIDS.expected_answer.primary_metric) not in json.dumps(server.requests[18])


def test_what_an_agent_sends_cannot_cost_it_its_row(results):
    def agent(task):
        deep = []
        for _ in range(500):
            deep = [deep]
        for answers in ({"primary_metric": float("nan"), "recommended_option": "\ud83d"}, deep):
            task.tools.call("benchmark.submit_answer", {"task_id": "starter-1", "answers": answers})

    assert docrelay.run_suite("dealbench", agent, input_path="starter", results_folder=results).paused == []
    assert [row["metrics"]["score"] for row in read_rows(results) if row["task_id"] == "starter-1"] == [3]


def test_stored_answers_get_a_row_each(cli, tmp_path):
    steps = [step.model_dump() for step in BIDS.oracle_steps]
    rows = [
        {"task_id": "starter-1", "steps": steps, "name": "kept"},
        {"task_id": "nine"},
        {"task_id": "starter-2", "steps": [1]},
    ]
    given_file, output = write_jsonl(tmp_path / "in.jsonl", rows), tmp_path / "out.jsonl"
    ran = cli("suite", "dealbench", "--input_path", "starter", "--predictions", given_file, "--output", output)
    first, *others = read_rows(tmp_path, "out.jsonl")
    assert (first["score"], first["name"], first["collateral_damage"], len(first["checks"])) == (100, "kept", [], 38)
    assert [(row["error"], "score" in row) for row in others] == [("bad_row", False)] * 2
    assert ran.status == 1
    assert "line 3: steps.0" in ran.err


def test_a_package_as_the_publisher_lays_it_out_loads_however_it_is_saved(tmp_path):
    text = json.dumps(json.loads((STARTER / "starter-1" / "task.json").read_text()), indent=4, sort_keys=True)
    for part in ("environment", "tests"):
        (tmp_path / "one" / part).mkdir(parents=True)
        (tmp_path / "one" / part / "task.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    shutil.copy(STARTER / "tools.json", tmp_path / "one" / "environment")
    assert [case.digest for case in load(tmp_path, None).cases] == [load("starter", None).cases[0].digest]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"1.2.0"', '"1.1.0"', "release '1.1.0'"),
        ('"wacc"', '"other"', "lacks the field 'wacc'"),
        ('"oracle_steps"', '"other"', "oracle_steps: Field required"),
        ('"revenue": 268.0', '"revenue": "much"', "wrong type"),
        ('"task_id": "starter-1"', '"task_id": "starter-2"', "both the task starter-2"),
    ],
)
def test_a_task_that_cannot_be_run_is_refused_with_the_cause(cli, tmp_path, old, new, message):
    path = shutil.copytree(STARTER, tmp_path / "copy") / "starter-1" / "task.json"
    path.write_text(path.read_text().replace(old, new))
    ran = cli("suite", "dealbench", "--input_path", tmp_path / "copy", "--dry_run")
    assert ran.status == 2
    assert message in ran.err
