"""Half of a surrogate pair is valid in JSON, so a reply can hold one. It has no UTF-8 form."""

import json
import sys

from docrelay.core.fences import write_files
from docrelay.editors.command import Job, run_agent
from docrelay.models.messages import Message, Opaque, Request, ToolCall
from docrelay.models.well_formed import well_formed
from tests.support import Raw, captions, read_rows

HALF = "\ud83d"


def escaped_stream(finish="stop", **delta):
    chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
    return Raw(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())


def test_the_reply_is_stored_as_it_came_and_the_relay_goes_on(serve, relay, results):
    reply = write_files({"doc.srt": captions() + HALF, f"notes{HALF}.txt": HALF})
    server = serve(lambda _: escaped_stream(content=reply))
    finished = relay("--conversation", "continuous", "--repair", 1, "--sample_id", "one")
    assert finished.status == 0, finished.err
    assert [row["raw_llm_response"] for row in read_rows(results)] == [reply] * 4
    assert "\ufffd" in server.requests[-1]["messages"][1]["content"]


def test_a_tool_loop_goes_on_after_calls_that_hold_one(serve, relay, results):
    made = [
        ("write_file", {"filename": "doc.srt", "content": captions() + HALF}),
        ("write_file", {"filename": HALF, "content": "x"}),
        ("write_file", {"filename": "doc.srt", "content": captions()}),
        ("read_file", {"filename": "doc.srt"}),
        ("run_python", {"code": f"print(open('workspace/doc.srt').read())  # {HALF}"}),
    ]
    tool_calls = [
        {"index": n, "id": f"c{n}", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for n, (name, arguments) in enumerate(made)
    ]
    serve([escaped_stream("tool_calls", content=HALF, tool_calls=tool_calls), "Done."] * 2)
    finished = relay(
        "--model_names",
        "agentic-m",
        "--sample_id",
        "one",
        "--num_round_trips",
        1,
        "--unsafe_no_sandbox",
        "--max_retries",
        0,
    )
    assert finished.status == 0, finished.err
    assert [row["status"] for row in read_rows(results)] == ["ok", "ok"]


def test_no_part_of_a_request_keeps_one():
    def request(text):
        call = ToolCall("id", "write_file", json.dumps({"content": text}, ensure_ascii=text == HALF))
        return Request((Message.assistant(text, call), Message("assistant", (Opaque("any", {text: [text]}),))))

    assert well_formed(request(HALF)) == request("\ufffd")


def test_a_pair_that_came_in_two_chunks_is_joined():
    assert well_formed(HALF + "\ude00") == "\U0001f600"


def test_a_command_gets_a_prompt_that_holds_one():
    command = [sys.executable, "-S", "-c", "import sys; print(sys.argv[1])", "{prompt}"]
    output = run_agent(Job(command, f"mend {HALF}", {"a.txt": "text"}, ["a.txt"], 60)).output
    assert output.startswith("mend")
