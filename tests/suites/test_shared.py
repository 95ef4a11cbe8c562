"""What all suites share, shown on a small one: two steps in one conversation and workspace, with a tool of its own."""

import json
import sys

import pytest

import docrelay
from docrelay.editors.toolbox import Answer
from docrelay.models.messages import Image, ToolDefinition
from docrelay.results.suite_rows import About, Check, Metric
from docrelay.suites.protocol import Case, Control, Data, Outcome, Suite
from tests.support import calls, read_rows, refusal


class Safe:
    definitions = (ToolDefinition("safe.open", "Open the safe.", {"type": "object", "properties": {}}),)

    def call(self, name, arguments):
        return Answer("pearls", images=(Image("image/png", b"png"),)) if name == "safe.open" else Answer("No.", True)


class Heist(Suite):
    about = About(name="heist", title="Heist", version=1, credit="Ours.", metrics=[Metric(key="haul", title="Haul")])
    takes_tools = has_workspace = brings_tools = True

    def __init__(self):
        self.controls = {"control-oracle": Control(lambda case, task: case.content)}
        self.judge_is_down = False
        self.digest = "1"

    def load(self, options):
        return Data([Case("bank", "night", self.digest, "pearls", ("in", "out"))], "starter", tools=Safe.definitions)

    def play(self, step):
        files = step.files_of(step.earlier[-1]) if step.earlier else {"source/plan.txt": "the plan"}
        task = docrelay.Task(
            files, f"Get {step.name}.", (), history=step.history, binary=True, tools=Safe(), read_only=("source/",)
        )
        result = step.edit(task)
        if self.judge_is_down and step.name == "in":
            return Outcome(missing="the judge is down", files=result.files)
        found = step.case.content in result.reply
        check = Check(id="found", passed=found, private="the code is 1234")
        return Outcome({"haul": float(found)}, [check], files=result.files, hide_reply=step.simulated)


@pytest.fixture
def heist(monkeypatch):
    suite = Heist()
    monkeypatch.setattr("docrelay.api.suite.get_suite", lambda name: suite)
    return suite


@pytest.fixture
def run(heist, results):
    return lambda editor, **options: docrelay.run_suite(
        "heist", editor, results_folder=results, unsafe_no_sandbox=True, max_retries=0, **options
    )


def test_the_loop_keeps_its_conversation_and_files_and_resumes_inside_a_step(run, serve, results):
    writes = [("write_file", {"filename": name, "content": "x"}) for name in ("/workspace/bag.txt", "source/plan.txt")]
    server = serve(
        [calls(("safe_open", {}), *writes), refusal(401), "pearls", calls(("read_file", {"filename": "bag.txt"})), "no"]
    )
    assert [pause.sample_id for pause in run("m").paused] == ["bank"]
    assert run("m").paused == []
    first, second = read_rows(results)
    assert len(server.requests) == 5
    assert {"safe_open", "write_file"} <= {tool["function"]["name"] for tool in server.requests[0]["tools"]}
    assert first["steps"] == [{"tool": "safe.open", "arguments": {}}]
    assert first["trajectory"][4]["content"] == "Error: source/plan.txt is read-only"
    assert server.requests[2]["messages"][-1]["content"][1]["type"] == "image_url"
    assert (first["metrics"], second["metrics"]) == ({"haul": 1}, {"haul": 0})
    assert first["files"] == second["files"]
    assert [server.requests[4]["messages"][place]["content"] for place in (0, -1)] == ["Get in.", "x"]


def test_a_command_reaches_the_tools_over_mcp_and_answers_on_standard_output(run, results, tmp_path):
    (tmp_path / "agent.py").write_text("""import json, pathlib, sys, urllib.request
url = json.load(open(sys.argv[1]))["mcpServers"]["docrelay"]["url"]
call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "safe_open", "arguments": {}}}
headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
reply = json.load(urllib.request.urlopen(urllib.request.Request(url, json.dumps(call).encode(), headers)))
pathlib.Path("source/plan.txt").write_text("torn up")
print("thinking", file=sys.stderr)
print(reply["result"]["content"][0]["text"], sys.stdin.read().count("Get "))
""")
    models = tmp_path / "models.toml"
    models.write_text(f'[agent]\ncommand = [{json.dumps(sys.executable)}, "agent.py", "{{mcp_config}}"]')
    assert run("agent", models_file=models).paused == []
    first, second = read_rows(results)
    assert (first["reply"], second["reply"]) == ("pearls 1\n", "pearls 2\n")
    assert [message["role"] for message in first["trajectory"]] == ["user", "assistant", "tool", "assistant"]
    assert [(results / "blobs" / digest).read_text() for digest in second["files"].values()] == ["the plan"]


def test_a_step_with_no_score_is_taken_again_with_no_new_edit(run, heist, results):
    asked = []

    def thief(task):
        asked.append(task.instruction)
        return task.tools.call("safe.open", {}).text

    thief.binary = heist.judge_is_down = True
    assert [pause.cause for pause in run(thief).paused] == ["the judge is down"]
    heist.judge_is_down = False
    assert run(thief).paused == []
    assert asked == ["Get in.", "Get out."]
    assert [(row["step"], row["status"], row["metrics"]) for row in read_rows(results)] == [
        ("in", "scorer_error", {}),
        ("out", "ok", {"haul": 1}),
        ("in", "ok", {"haul": 1}),
    ]


def test_no_row_gives_an_answer_away(run, results):
    run("control-oracle")
    rows = json.dumps(read_rows(results))
    assert "1234" not in rows
    assert "pearls" not in rows
    assert "1234" in json.dumps(read_rows(results / "private"))


def test_a_folder_refuses_other_data_and_other_kinds_of_run(run, heist, relay):
    run("control-oracle")
    assert "`docrelay suite heist` wrote that folder" in relay("--model_names", "control-lossy").err
    heist.digest = "2"
    with pytest.raises(docrelay.InputError, match="bank has changed"):
        run("control-oracle")


def test_reports_and_sites_withhold_answers_unless_asked(run, cli, results):
    def shown(*flags):
        cli("view", results, *flags)
        site = "".join(path.read_text() for path in (results / "site" / "data").iterdir())
        report = cli("report", results, "--tables", "checks", "--format", "json", *flags).out
        return ["the code is 1234" in site, "pearls" in site, "the code is 1234" in report]

    run("control-oracle")
    assert shown("--reveal") == [True] * 3
    assert shown() == [False] * 3


def test_a_command_that_never_finds_the_tools_gets_no_score(run, results, tmp_path):
    (models := tmp_path / "models.toml").write_text(f"[agent]\ncommand = {json.dumps([sys.executable, '-c', 'pass'])}")
    (pause,) = run("agent", models_file=models).paused
    assert "never connected" in pause.cause
    assert read_rows(results) == []


def test_silence_after_a_tools_result_ends_the_step_and_before_any_is_an_outage(run, serve, results):
    server = serve([calls(("read_file", {"filename": "source/plan.txt"})), "", ""])
    assert [pause.cause for pause in run("m").paused] == ["an empty reply with no reason"]
    assert [(row["step"], row["status"], row["reply"]) for row in read_rows(results)] == [("in", "ok", "")]
    assert all(message.get("content") or message.get("tool_calls") for message in server.requests[2]["messages"])
