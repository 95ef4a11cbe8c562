"""Reports of suites' folders."""

import json

import pytest

import docrelay


def absent(task):
    if "starter-2" in task.instruction:
        raise ConnectionError("no line")


def idle(task):
    return "I would rather not."


def curious(task):
    task.tools.call("deals.get_project", {"project_code": "PROJECT-KESTREL"})


@pytest.fixture
def folder(tmp_path):
    editors = [absent, idle, curious, "control-oracle"]
    return docrelay.run_suite("dealbench", editors, input_path="starter", results_folder=tmp_path / "deals").folder


def test_only_complete_runs_are_ranked_and_an_outage_is_not_0(cli, folder):
    models = json.loads(cli("report", folder, "--format", "json").out)["models"]
    assert {name: found["rank"] for name, found in models.items()} == {
        "curious": 1,
        "idle": 2,
        "absent": None,
        "control-oracle": 1,
    }
    assert (models["absent"]["metrics"]["score"], models["absent"]["missing"]) == (3, 1)
    assert models["control-oracle"]["metrics"]["passed"] == 2
    assert models["idle"]["intervals"]["score"] == [3, 3]


def test_every_format_names_the_benchmarks_metric(cli, folder):
    for style in ("terminal", "markdown", "latex"):
        assert "DealScore" in cli("report", folder, "--format", style).out
    assert cli("report", folder, "--format", "csv").out.startswith("suite,model,simulated,rank,score,low,high")
    assert len(docrelay.tables(folder)["checks"]) == 7 * 38


def test_a_comparison_pairs_the_tasks_that_both_have(cli, folder):
    overall = docrelay.compare_models(folder, "control-oracle", "absent")["overall"].iloc[0]
    assert (overall["metric"], overall["difference"], overall["tasks"]) == ("score", 97, 1)
    assert (
        cli("compare", folder, "idle", "curious", "--format", "csv").out.splitlines()[1].startswith("(all),score,3.0")
    )


def test_one_report_holds_relays_and_a_suite(cli, relay, results, folder):
    relay("--model_names", "control-lossy")
    report = cli("report", results, folder).out
    assert "RS@4" in report
    assert "DealScore" in report
    assert cli("view", results, folder).status == 0
    assert "different benchmarks" in cli("compare", results, folder, "idle", "control-lossy").err


def test_commands_for_relays_leave_a_suites_folder_alone(cli, folder):
    for ran in (cli("rescore", folder), cli("audit", folder, "--judge_model", "j")):
        assert ran.status == 2
        assert "`docrelay suite dealbench` wrote" in ran.err
