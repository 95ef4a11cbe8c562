"""The starter project from end to end: controls, loopback models, a command agent and stored work."""

import json
import shutil
import subprocess
import sys
import threading
from collections import Counter

import pytest
from playwright.sync_api import expect

import docrelay
from docrelay import sandbox
from docrelay.grading.pages import why_no_pages
from tests.deliverbench import PROJECT, STARTER, all_is_well, criteria_in, models, stage_of
from tests.support import calls, read_rows, refusal, wait_until, write_jsonl

MARKUP = "</script><img src=x onerror='window.ran = 1'>"
AGENT = """import pathlib, re, shutil, sys
stages, answers = re.findall(r"This is stage (\\w+)", sys.stdin.read()), pathlib.Path(sys.argv[1])
for path in answers.glob(f"working/checkpoints/{stages[-1]}/*") if stages else []:
    shutil.copy(path, "working/current")
if stages == ["T01", "T02", "T03"]:
    shutil.copytree(answers / "deliverables", "deliverables", dirs_exist_ok=True)
    table = pathlib.Path("deliverables/final/comparison.csv")
    table.write_text(table.read_text().replace("13800", "18300"))
    pathlib.Path("working/checkpoints/T01/questions.md").write_text("Rewritten.")
print("Done.")
"""


@pytest.fixture
def flags(results):
    return ["suite", "deliverbench", "--input_path", "starter", "--results_folder", results, "--text_only"]


def by_step(results, model):
    return {row["step"]: row for row in read_rows(results) if row["model_name"] == model}


def text_of(results, row, name):
    return (results / "blobs" / row["files"][name]).read_text()


def test_controls_need_no_key_and_a_model_needs_a_judge(cli, flags, results):
    names = ["control-oracle", "control-forgetful", "control-no_final", "control-noop"]
    assert "needs --judge_model" in cli(*flags, "--model_names", "m").err
    assert cli(*flags, "--model_names", *names).status == 0
    finals = [by_step(results, name)["FINAL"] for name in names]
    figures = [(row["metrics"]["final_delivery_quality"], row["metrics"]["process_delivery_quality"]) for row in finals]
    assert figures == [(1, 1), (0.85, 1), (0, 1), (0, 0)]
    assert [[entry["key"] for entry in row["collateral_damage"]] for row in finals] == [[], ["Cedar, 15400"], [], []]
    assert finals[0]["labels"] == ["scripted judge"]
    assert "20 kW" in text_of(results, by_step(results, "control-oracle")["T02"], "source/answers.md")
    assert "20 kW" not in text_of(results, by_step(results, "control-noop")["T02"], "source/answers.md")


def test_a_project_is_killed_in_stage_2_and_resumes_with_nothing_paid_twice(cli, flags, serve, results):
    held, killed, paid = threading.Event(), threading.Event(), []

    def script(request):
        has_run_its_script = request["messages"][-1]["content"] == "Exit status 0."
        if stage_of(request) == "T02" and has_run_its_script and not killed.is_set():
            held.set()
            killed.wait()
            return refusal(500)
        paid.append(request)
        return models(request)

    serve(script)
    flags += ["--model_names", "m", "--judge_model", "j"]
    with subprocess.Popen([sys.executable, "-m", "docrelay", *flags], stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: held.is_set() or process.poll() is not None)
        process.kill()
    killed.set()
    assert list(by_step(results, "m")) == ["opening", "T01"]
    ran = cli(*flags)
    assert ran.status == 0, ran.err
    assert max(Counter(json.dumps(request["messages"]) for request in paid).values()) == 1
    # The agent takes 1 + 2 + 3 + 3 turns. The judge takes two for each of five batches, and the responders three calls.
    assert Counter(request["model"] for request in paid) == {"m": 9, "j": 13}
    assert cli(*flags).status == 0
    assert len(paid) == 22

    rows = by_step(results, "m")
    assert (rows["FINAL"]["metrics"]["reward"], rows["FINAL"]["labels"]) == (1, ["text-only"])
    assert "R-01: Say how much is due" in text_of(results, rows["T03"], "source/review.md")
    assert rows["T03"]["files"].items() > rows["T02"]["files"].items() > rows["T01"]["files"].items()
    assert "source/alder_letter.md" in rows["T02"]["files"].keys() - rows["T01"]["files"].keys()
    conversation = json.dumps([request for request in paid if request["model"] == "m"][-1])
    assert all(f"Finished {stage}." in conversation for stage in (None, "T01", "T02"))
    assert "Read source/quotes.md" in conversation
    assert not any(each.description in conversation for unit in PROJECT.units.values() for each in unit.rubric.criteria)
    judged = json.dumps([request for request in paid if request["model"] == "j"])
    assert "[paragraph 2] Buy Alder's oven." in judged
    assert not any(word in judged for word in ("weight", "depends_on", "view_pages"))


def test_a_criterion_with_no_verdict_is_missing_until_a_later_run_gets_one(cli, flags, serve, results):
    asked, can_tell = [], threading.Event()

    def script(request):
        ids = [criterion["id"] for criterion in criteria_in(request)]
        asked.append(ids)
        given = [each for each in all_is_well(request) if each["rubric_id"] != "totals" or can_tell.is_set()]
        return json.dumps({"verdicts": given})

    serve(script)
    flags += ["--model_names", "control-noop", "--judge_model", "j"]
    ran = cli(*flags)
    assert (ran.status, "T01 lacks a verdict on 1 of its 6 criteria" in ran.err) == (1, True)
    assert [len(ids) for ids in asked if "totals" in ids] == [6, 1, 1]
    rows = by_step(results, "control-noop")
    assert [step for step, row in rows.items() if row["metrics"]] == ["T02", "T03"]
    asked.clear()
    can_tell.set()
    assert cli(*flags).status == 0
    assert asked == [["totals"]]
    assert by_step(results, "control-noop")["FINAL"]["metrics"]["process_delivery_quality"] == 1


def test_a_stage_that_runs_out_of_time_ends_the_project_with_no_score(cli, flags, serve, results, tmp_path):
    command = ["sh", "-c", "echo Working; if grep -q 'This is stage'; then sleep 60; fi"]
    (tmp_path / "models.toml").write_text(f"[slow]\ncommand = {json.dumps(command)}\ntime_limit = 4")
    server = serve([])
    ran = cli(*flags, "--model_names", "slow", "--judge_model", "j", "--models_file", tmp_path / "models.toml")
    assert (ran.status, "T01 stopped at the time limit" in ran.err) == (1, True)
    assert [(row["step"], row["metrics"]) for row in read_rows(results)] == [("opening", {}), ("T01", {})]
    assert not server.requests


def test_stored_work_and_stored_verdicts(serve, tmp_path):
    shutil.copytree(STARTER / "task/solution/reference", tmp_path / "work")
    server = serve(lambda request: json.dumps({"verdicts": all_is_well(request)}))
    rows = [
        {"workspace": "work"},
        {"step": "T01", "hits": ["totals", "asks_power", "asks_deadline"]},
        {"step": "T01", "verdicts": []},
        {"step": "T01", "hits": ["total"]},
        {"workspace": "nowhere"},
    ]
    stored = write_jsonl(tmp_path / "stored.jsonl", [{"task_id": "starter_oven"} | row for row in rows])
    options = {"input_path": "starter", "judge_model": "j", "text_only": True}
    for _ in range(2):
        whole, hits, *bad = docrelay.score_suite("deliverbench", stored, tmp_path / "out.jsonl", **options).rows
        assert len(server.requests) == 5
    assert (whole["final_delivery_quality"], whole["step_score_T02"], whole["labels"]) == (1, 1, ["text-only"])
    assert hits["score"] == 0.3
    assert [row["error"] for row in bad] == ["scorer_error", "bad_row", "bad_row"]
    prompts = [request["messages"][0]["content"] for request in server.requests]
    assert ["sources/alder_letter.md" in prompt for prompt in prompts] == [False, True, True, True, True]


@pytest.mark.parametrize("has_libreoffice", [True, False])
def test_the_judge_sees_pages_where_libreoffice_is_installed(has_libreoffice, serve, tmp_path, monkeypatch):
    if not has_libreoffice:
        which = shutil.which
        monkeypatch.setattr(shutil, "which", lambda name: None if "office" in name else which(name))
    elif not shutil.which("soffice") or sandbox.check(unsafe=True) != "bubblewrap":
        pytest.skip(why_no_pages(unsafe=False) or "there is no soffice on PATH")
    memo = "output/submission/memo.docx"
    look = calls(("view_pages", {"path": memo}), ("delete_file", {"filename": memo}))
    server = serve(lambda request: json.dumps({"verdicts": all_is_well(request)}) if request["messages"][1:] else look)
    row = {"task_id": "starter_oven", "step": "FINAL", "workspace": str(STARTER / "task/solution/reference")}
    stored = write_jsonl(tmp_path / "stored.jsonl", [row])
    scored = docrelay.score_suite("deliverbench", stored, input_path="starter", judge_model="j").rows[0]
    assert scored["labels"] == ([] if has_libreoffice else ["text-only"])
    last = json.dumps(server.requests[-1]["messages"])
    assert ("pages 1 to 1 of 1" in last) == ("data:image/png;base64," in last) == has_libreoffice
    assert "memo.docx is read-only" in last


def test_a_chat_model_and_a_command_agent(cli, flags, serve, page, results, tmp_path):
    (tmp_path / "agent.py").write_text(AGENT)
    command = json.dumps([sys.executable, "agent.py", str(STARTER / "task/solution/reference")])
    (tmp_path / "models.toml").write_text(f"[agent]\ncommand = {command}")
    serve(lambda request: MARKUP if request["model"] == "m" and not stage_of(request) else models(request))
    ran = cli(*flags, "--models_file", tmp_path / "models.toml", "--model_names", "m", "agent", "--judge_model", "j")
    assert ran.status == 0, ran.err
    assert by_step(results, "agent")["T03"]["files"].keys() == by_step(results, "m")["T03"]["files"].keys()
    assert "How much power" in text_of(
        results, by_step(results, "agent")["T03"], "working/checkpoints/T01/questions.md"
    )

    page.goto(f"file://{cli('view', results).out.strip()}")
    expect(page.locator("main")).to_contain_text("unverified")
    expect(page.locator("main")).to_contain_text("text-only")
    page.get_by_role("link", name="1.000").first.click()
    page.get_by_text("The 10 that passed").click()
    expect(page.locator("main")).to_contain_text("The memo recommends Alder's oven.")
    page.get_by_role("link", name="opening").click()
    expect(page.locator(".turns")).to_contain_text(MARKUP)
    page.get_by_role("link", name="agent", exact=True).click()
    page.get_by_role("link", name="T03").click()
    expect(page.locator("main")).to_contain_text("a change to a read-only file")
    page.get_by_role("link", name="FINAL").click()
    expect(page.locator("section", has_text="Collateral damage")).to_contain_text("18300")
    assert page.evaluate("window.ran") is None
