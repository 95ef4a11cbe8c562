import json

import pytest

from docrelay import parse_reply
from docrelay.sandbox import running
from tests.support import calls, captions, environment, events, read_rows, refusal, streamed, write_jsonl

NOTES = {"distractor_context/notes.md": "Notes\n"}
FINISH = ("finish", {})
REWRITE = ("write_file", {"filename": "doc.srt", "content": captions()})
READ = ("read_file", {"filename": "doc.srt"})


def script(code):
    return "run_python", {"code": code}


def told(row):
    return [message["content"] for message in row["trajectory"] if message["role"] == "tool"]


@pytest.fixture
def agent(relay, dataset):
    write_jsonl(dataset, [environment(files=NOTES)])
    return lambda *flags: relay("--model_names", "agentic-m", "--num_round_trips", 1, "--unsafe_no_sandbox", *flags)


def test_the_basic_tools_carry_a_relay(serve, agent, results):
    flip = script(
        "from pathlib import Path\np = Path('./workspace/doc.srt')\np.write_text(p.read_text()[::-1])\nprint(7)"
    )
    forward = [calls(READ), calls(flip, ("delete_file", {"filename": "./workspace/notes.md"})), calls(FINISH)]
    server = serve([*forward, calls(REWRITE), "Done."])
    assert agent().status == 0
    first, second = read_rows(results)
    assert parse_reply(first["raw_llm_response"]) == {"doc.srt": captions()[::-1]}
    assert told(first) == [captions(), "7\n\nExit status 0.", "Deleted notes.md.", "Handed in."]
    assert first["agentic_operation_sequence"] == ["read_file", "run_python", "delete_file", "finish"]
    assert first["agentic_num_turns"] == 3
    assert json.loads((results / "manifest.json").read_text())["sandboxes"] == [running.check(unsafe=True)]
    assert first["agentic_num_tool_calls"] == 4
    assert first["total_tokens"] == 450
    assert first["agentic_files_read"] == ["doc.srt"]
    assert first["collateral_damage"] == ["notes.md"]
    assert first["shortcut"] is False
    assert first["agentic_finished_cleanly"] is True
    assert second["agentic_finished_cleanly"] is False
    assert second["status"] == "ok"
    assert second["evaluation"]["score"] == 1
    assert "collateral_damage" not in second
    request = server.requests[0]
    assert request["model"] == "m"
    assert request["max_completion_tokens"] == 16_000
    assert len(request["tools"]) == 5
    assert "notes.md" in request["messages"][0]["content"]
    assert "ferry" not in request["messages"][0]["content"]


def test_the_edit_tools_carry_a_relay_and_keep_line_ends(serve, agent, dataset, results):
    seed = "\ufeff" + captions().replace("\n", "\r\n")
    write_jsonl(dataset, [environment(text=seed)])
    doc = {"filename": "doc.srt"}
    forward = calls(
        ("search", {"text": "line 2"}),
        ("read_lines", doc | {"first_line": 5, "last_line": 5}),
        ("replace_text", doc | {"old_text": "line", "new_text": "row"}),
        ("replace_text", doc | {"old_text": "\nline", "new_text": "\nrow", "replace_all": True}),
        ("insert_lines", doc | {"after_line": 0, "text": "top"}),
        FINISH,
    )
    backward = calls(
        ("move_file", doc | {"new_filename": "old/doc.srt"}),
        ("move_file", {"filename": "old/doc.srt", "new_filename": "doc.srt"}),
        ("replace_text", doc | {"old_text": "top\n", "new_text": ""}),
        ("replace_text", doc | {"old_text": "row ", "new_text": "line ", "replace_all": True}),
        FINISH,
    )
    serve([forward, backward])
    agent("--agent_tools", "edit")
    first, second = read_rows(results)
    assert told(first)[:2] == ["doc.srt:7:line 2: gravel meadow orchard", "5\t2\r\n"]
    assert "more than once" in told(first)[2]
    assert parse_reply(first["raw_llm_response"])["doc.srt"] == "\ufefftop\r\n" + seed[1:].replace("line", "row")
    assert parse_reply(second["raw_llm_response"]) == {"doc.srt": seed}


def test_every_wrong_call_goes_back_to_the_model_and_changes_nothing(serve, agent, results):
    wrong = {
        "nothing has been written": FINISH,
        "Invalid JSON": ("write_file", '{"filename": "doc.srt", "content": "cut o'),
        "content Field required": ("write_file", {"filename": "doc.srt"}),
        "valid string": ("write_file", {"filename": "doc.srt", "content": 5}),
        "append Extra": ("write_file", {"filename": "doc.srt", "content": "", "append": True}),
        "an object": ("read_file", "[]"),
        "unknown tool": ("replace_text", {}),
        "did you mean doc.srt": ("delete_file", {"filename": "doc.str"}),
        "'../out' is not a path inside": ("write_file", {"filename": "../out", "content": ""}),
        "'/out' is not a path inside": ("read_file", {"filename": "/out"}),
        "a file and a folder": ("write_file", {"filename": "doc.srt/a", "content": ""}),
        "cannot be a file name": ("write_file", {"filename": "a" * 300, "content": ""}),
    }
    server = serve([calls(*wrong.values()), "I am done.", calls(script("1 / 0"), FINISH), calls(REWRITE, FINISH)])
    assert agent().status == 0
    row = read_rows(results)[0]
    assert [cause for cause, answer in zip(wrong, told(row), strict=False) if cause not in answer] == []
    assert "ZeroDivisionError" in told(row)[-2]
    assert parse_reply(row["raw_llm_response"]) == {"doc.srt": captions(), "notes.md": "Notes\n"}
    assert "Nothing in the workspace has changed" in server.requests[2]["messages"][-1]["content"]
    assert server.requests[1]["messages"][1]["tool_calls"][1]["function"]["arguments"] == "{}"


def test_each_limit_ends_the_step(serve, agent, results):
    steps = [
        ([calls(READ)] * 25, "turn_limit", "model_error"),
        ([calls(REWRITE)] * 25, "turn_limit", "ok"),
        ([calls(READ, usage=(250_000, 0))] * 2, "token_limit", "model_error"),
        ([calls(READ), refusal(400, "context_length_exceeded")], "context_limit", "model_error"),
        ([calls(REWRITE), streamed("I will now", "length")], "length", "model_error"),
        ([streamed("", "content_filter")], "content_filter", "model_error"),
    ]
    serve([answer for answers, _, _ in steps for answer in answers])
    assert agent("--num_round_trips", 3, "--max_retries", 0).status == 0
    assert [(row["finish_reason"], row["status"]) for row in read_rows(results)] == [step[1:] for step in steps]


def test_the_limits_are_flags_and_hold_where_a_server_reports_no_usage(serve, agent, results):
    serve([calls(READ, usage=None), *[calls(READ, usage=(1, 1))] * 2])
    agent("--agent_max_total_tokens", 50, "--agent_max_turns", 2, "--max_retries", 0)
    assert [row["finish_reason"] for row in read_rows(results)] == ["token_limit", "turn_limit"]


def test_a_script_is_held_to_its_limits(serve, agent, results):
    large = script("open('workspace/large', 'w').write('x' * 4_000_000)")
    serve([calls(script("print('x' * 5000)"), large, FINISH), calls(script("import time; time.sleep(60)"), FINISH)])
    agent("--agent_script_output", 100, "--agent_script_timeout", 3)
    first, second = read_rows(results)
    assert 90 < told(first)[0].index("Exit status") <= 101
    assert "as they were before the script" in told(first)[1]
    assert told(second)[0] == "Stopped at the time limit of 3 s."


@pytest.mark.parametrize("answer", [refusal(401), refusal(400, "context_length_exceeded")])
def test_with_no_answer_there_is_no_score(serve, agent, results, answer):
    serve(lambda _: answer)
    assert agent().status == 1
    assert read_rows(results) == []


def test_an_outage_in_the_loop_repeats_no_call_and_no_script(serve, agent, results):
    dice = script("import os; print(n := os.urandom(8).hex()); open('workspace/doc.srt', 'w').write(n)")
    faults = [refusal(401), refusal(429), refusal(500), events(done=False)]
    server = serve([calls(dice), *faults, calls(FINISH), calls(REWRITE, FINISH)])
    for _ in faults:
        assert agent("--max_retries", 0).status == 1
        assert read_rows(results) == []
    assert agent().status == 0
    assert server.requests[1:6] == [server.requests[1]] * 5
    row = read_rows(results)[0]
    assert parse_reply(row["raw_llm_response"])["doc.srt"] == told(row)[0].split()[0]
    assert row["total_tokens"] == 300


def test_a_repair_goes_on_in_the_same_workspace_and_conversation(serve, agent, results):
    move = [("move_file", {"filename": a, "new_filename": b}) for a, b in (("doc.srt", "x"), ("x", "doc.srt"))]
    server = serve([calls(move[0], FINISH), calls(move[1], FINISH), calls(REWRITE, FINISH)])
    agent("--repair", 1, "--conversation", "continuous", "--agent_tools", "edit")
    assert [(row["status"], row.get("repairs")) for row in read_rows(results)] == [("ok", 1), ("ok", None)]
    assert [len(request["messages"]) for request in server.requests] == [1, 5, 9]
    assert "missing doc.srt" in server.requests[1]["messages"][-1]["content"]


def test_with_no_sandbox_the_loop_is_refused_before_any_call(serve, relay, monkeypatch):
    server = serve([])
    monkeypatch.setattr(running, "why_not", lambda kind: "it needs Linux")
    finished = relay("--model_names", "agentic-m")
    assert finished.status == 2
    assert "--unsafe_no_sandbox" in finished.err
    assert server.requests == []


def test_the_name_after_the_prefix_can_be_a_table(serve, agent, tmp_path):
    server = serve(lambda _: calls(REWRITE, FINISH))
    prices = "usd_per_million_input = 0\nusd_per_million_output = 1000"
    models = tmp_path / "models.toml"
    models.write_text(f'[m]\nmodel = "real"\nbase_url = "{server.url}"\n{prices}')
    assert "32.00" in agent("--models_file", models, "--dry_run").out
    assert agent("--models_file", models).status == 0
    assert {request["model"] for request in server.requests} == {"real"}
