"""Real editors answer LiveDRBench through the command line, and the result is read in a browser."""

import json
import sys

from playwright.sync_api import expect

from tests.suites.livedrbench_support import judge, row
from tests.support import read_rows, refusal, write_jsonl

NAMES = ["Una Brae", "Tam Ossin", "Lio Verge"]
MARKUP = "</script><img src=x onerror='window.ran = 1'>"
AGENT = """import json, sys
assert sys.stdin.read().strip() == "Question 7?"
print("I searched.", json.dumps(["una brae", "tam ossin", "lio verge"]))
"""


def test_a_chat_model_and_a_command_agent(cli, serve, page, results, tmp_path):
    (tmp_path / "agent.py").write_text(AGENT)
    (tmp_path / "models.toml").write_text(f"[agent]\ncommand = {json.dumps([sys.executable, 'agent.py'])}")
    data = write_jsonl(tmp_path / "rows.jsonl", [row(7, "entities", [NAMES])])
    suite = ["suite", "livedrbench", "--input_path", data, "--judge_model", "j", "--max_retries", 0]
    run = [
        *suite,
        "--models_file",
        tmp_path / "models.toml",
        "--results_folder",
        results,
        "--model_names",
        "m",
        "agent",
    ]
    reply = f"From memory:\n```json\n{json.dumps(['Una Brae', MARKUP])}\n```"

    server = serve(lambda request: reply if request["model"] == "m" else refusal(500))
    assert cli(*run).status != 0
    assert read_rows(results) == []
    assert [one["messages"] for one in server.requests if one["model"] == "m"] == [
        [{"role": "user", "content": "Question 7?"}]
    ]
    server.script, server.requests = judge, []
    ran = cli(*run)
    assert ran.status == 0, ran.err
    assert {request["model"] for request in server.requests} == {"j"}
    found = {one["model_name"]: (one["metrics"]["f1"], one["labels"]) for one in read_rows(results)}
    assert found == {"m": (0.4, ["no search"]), "agent": (1, [])}

    exported = results / "private" / "predictions_m.json"
    assert json.loads(exported.read_text()) == [{"key": 7, "preds": [["Una Brae", MARKUP]]}]
    server.requests = []
    assert "0.400" in cli(*suite, "--predictions", exported, "--results_folder", results).out
    assert server.requests == []

    shared = cli("view", results).out.strip()
    cli("report", results, "--format", "csv", "--tables", "checks", "tasks", "--output", results / "csv")
    for path in results.rglob("*"):
        if path.is_file() and not {"private", "journal"} & set(path.relative_to(results).parts):
            assert not any(name.lower().encode() in path.read_bytes().lower() for name in NAMES), path
    page.goto(f"file://{shared}")
    expect(page.locator("main")).to_contain_text("no search")
    page.get_by_role("link", name="0.400").click()
    expect(page.locator(".checks li").first).to_contain_text("The answer missed this claim.")
    expect(page.locator("main")).to_contain_text("Withheld")

    page.goto(f"file://{cli('view', results, '--reveal', '--output', tmp_path / 'mine').out.strip()}")
    page.get_by_role("link", name="0.400").click()
    expect(page.locator(".checks li").first).to_contain_text("Tam Ossin")
    expect(page.locator(".turns > li").last).to_contain_text(MARKUP)
    assert page.evaluate("window.ran") is None
