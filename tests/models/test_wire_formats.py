import json
import sys

import pytest

from docrelay import InputError
from docrelay.core.fences import write_files
from docrelay.models.messages import Image, Message, Request, ToolDefinition
from docrelay.models.providers import provider_for
from docrelay.models.providers.anthropic_stream import read_message
from docrelay.models.serialization import dump_message, load_message, load_messages
from docrelay.models.spec import ModelSpec
from model_openai import generate, generate_json
from tests import strict_servers as strict
from tests.strict_servers import message_events, named_events, response_end, response_message
from tests.support import calls, captions, environment, events, read_rows, refusal, streamed, write_jsonl

DOCUMENT = write_files({"doc.srt": captions()})
HELLO = Request((Message.user("Hello"),))
TOOLS = (ToolDefinition("read_file", "Reads.", {"type": "object"}),)
WITH_TOOLS = Request(HELLO.messages, TOOLS)


def body(request=HELLO, **table):
    return provider_for(ModelSpec(**{"model": "m"} | table)).encode(request)


def test_every_provider_carries_a_relay_and_a_tool_loop(serve, relay, dataset, results, tmp_path, monkeypatch):
    dialects = ("deepseek", "mistral", "ollama", "gemini", "openrouter")
    servers = {dialect: serve(strict.chat_completions(dialect)) for dialect in dialects}
    servers["anthropic"] = serve(strict.messages)
    for provider, server in servers.items():
        monkeypatch.setenv(f"{provider.upper()}_BASE_URL", server.url)
        monkeypatch.setenv(f"{provider.upper()}_API_KEY", f"key-of-{provider}")
    responses, chat = serve(strict.responses), serve(strict.chat_completions("openai"))
    monkeypatch.delenv("OPENAI_BASE_URL")
    (tmp_path / "models.toml").write_text(f"""
        gpt-6-luna = {{ base_url = "{responses.url}", api = "responses", headers = {{ X-Team = "ferries" }} }}
        older = {{ base_url = "{chat.url}" }}
    """)
    names = ["gpt-6-luna", "older", *(f"{provider}/vendor/m" for provider in servers)]
    write_jsonl(dataset, [environment()])
    flags = ("--models_file", tmp_path / "models.toml", "--num_round_trips", 1, "--unsafe_no_sandbox")
    finished = relay("--model_names", *names, *(f"agentic-{name}" for name in names), *flags, "--service_tier", "flex")
    assert finished.status == 0, finished.err

    rows = read_rows(results)
    backward = [row for row in rows if row["round_trip_direction"] == "backward"]
    assert [row["evaluation"]["score"] for row in backward] == [1] * 2 * len(names)
    assert {row.get("agentic_num_turns") for row in rows} == {None, 3}
    for provider, server in servers.items():
        assert len(server.requests) == 2 + 6  # None was refused.
        assert {(request["model"], "max_tokens" in request) for request in server.requests} == {("vendor/m", True)}
        assert (f"key-of-{provider}" in server.headers[0]["Authorization"]) == (provider != "ollama")
        assert ("service_tier" in server.requests[0]) == (provider in ("gemini", "openrouter"))
    assert servers["anthropic"].paths[0] == "/v1/messages"
    assert servers["anthropic"].headers[0]["x-api-key"] == "key-of-anthropic"
    assert all(("cache_control" in request) == ("tools" in request) for request in servers["anthropic"].requests)
    assert (responses.paths[0], responses.headers[0]["X-Team"]) == ("/v1/responses", "ferries")
    assert all(("prompt_cache_options" in request) != ("tools" in request) for request in responses.requests)
    luna = next(row for row in rows if row["model_name"] == "gpt-6-luna")
    assert luna["total_usd"] == pytest.approx((1000 * 0.1 + 100 * 0.5) / 1e6 / 2)
    assert (luna["answered_by"], luna["reasoning_content"]) == (["gpt-6-luna"], strict.THOUGHT)
    assert "ferries" not in (results / "manifest.json").read_text()


def test_a_server_behind_any_address_teaches_what_it_refuses(connect):
    client, server = connect(strict.chat_completions("mistral"))
    request = Request((Message.user(DOCUMENT),))
    assert [client.complete(request).text for _ in range(2)] == [DOCUMENT] * 2
    assert len(server.requests) == 4  # One refusal for the limit's name, and one for `stream_options`.
    assert server.requests[-1]["max_tokens"] == 20_000
    assert "max_completion_tokens" in client.settings


def test_a_turn_that_was_stored_without_its_reasoning_goes_on(connect):
    def script(request):
        if "reasoning_content" in request["messages"][1]:
            return "Done."
        return refusal(400, message="The reasoning_content in the thinking mode must be passed back.")

    first = connect([calls(("read_file", {}))])[0].complete(WITH_TOOLS).message
    request = Request((*HELLO.messages, first, Message.tool_result(first.tool_calls[0], "x")), TOOLS)
    assert connect(script)[0].complete(request).text == "Done."
    assert body(request, base_url="https://api.moonshot.ai/v1")["messages"][1]["reasoning_content"] == ""
    assert "reasoning_content" not in body(request, provider="mistral")["messages"][1]


def test_reasoning_is_not_sent_back_without_tools(connect):
    answer = connect([streamed("Hi", reasoning_content="Hm.")])[0].complete(HELLO)
    assert dump_message(answer.message) == {"role": "assistant", "content": "Hi"}


def test_whole_calls_with_no_id_stay_apart(connect):
    call = {"id": "", "function": {"name": "read_file", "arguments": "{}"}}
    answer = connect([streamed(tool_calls=[call, call])])[0].complete(WITH_TOOLS)
    assert [(call.id, call.arguments) for call in answer.message.tool_calls] == [("call_0", "{}"), ("call_1", "{}")]


def test_a_judge_does_without_json_mode(connect):
    def script(request):
        if "response_format" in request:
            return refusal(400, message="response_format.type: Input should be 'json_schema'")
        return 'Here:\n```json\n{"a": 1}\n```'

    client, server = connect(script)
    assert [client.ask_for_json("JSON?").json_object for _ in range(2)] == [{"a": 1}] * 2
    assert len(server.requests) == 3
    assert generate_json([{"role": "user", "content": "JSON?"}], model="m") == {"a": 1}


@pytest.mark.parametrize(("api", "name"), [("chat_completions", "response_format"), ("responses", "text")])
def test_omit_removes_json_mode(api, name):
    request = Request(HELLO.messages, json_mode=True)
    assert "json_object" in json.dumps(body(request, api=api)[name])
    assert name not in body(request, api=api, omit=["response_format"])


@pytest.mark.parametrize("api", ["chat_completions", "responses", "messages"])
def test_the_tools_of_params_are_sent_beside_ours(api):
    search = {"type": "web_search"}
    assert body(api=api, params={"tools": [search]})["tools"] == [search]
    ours, theirs = body(WITH_TOOLS, api=api, params={"tools": [search]})["tools"]
    assert ("read_file" in json.dumps(ours), theirs) == (True, search)


def test_a_search_at_openai_is_no_call_of_ours_and_is_billed(connect):
    search = {"type": "web_search_call", "id": "ws_1", "status": "completed"}
    output = [response_message("Looking.", phase="commentary"), search, response_message("Found.")]
    end = response_end(output, usage={"input_tokens": 1000, "output_tokens": 0})
    stream = named_events({"type": "response.web_search_call.searching"}, end)
    answer = connect([stream], api="responses", model="gpt-6-luna")[0].complete(WITH_TOOLS)
    assert (answer.text, answer.message.tool_calls) == ("Found.", [])
    assert answer.usage.total_usd == pytest.approx(0.0001 + 0.01)
    assert body(Request((answer.message,)), api="responses")["input"] == output


def test_a_search_at_anthropic_goes_on_after_a_pause(connect):
    searched = [
        {"type": "text", "text": "Looking."},
        {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "ferry times"}},
        {"type": "web_search_tool_result", "tool_use_id": "s", "content": [{"url": "https://example.org"}]},
    ]
    found = [{"type": "text", "text": "At "}, {"type": "text", "text": "noon."}]
    script = [named_events(*message_events(searched, "pause_turn")), named_events(*message_events(found))]
    client, server = connect(script, api="messages")
    answer = client.complete(HELLO)
    assert (answer.text, answer.message.tool_calls, answer.failure) == ("Looking.\n\nAt noon.", [], None)
    assert (answer.requests, answer.usage.total_tokens) == (2, 2200)
    assert server.requests[1]["messages"][1] == {"role": "assistant", "content": searched}
    stored = load_message(dump_message(answer.message))
    assert body(Request((stored,)), api="messages")["messages"][0]["content"] == searched + found


def test_what_was_cut_off_is_not_sent_back(connect):
    thinking = [{"type": "thinking", "thinking": "Hm", "signature": ""}]
    cut = named_events(*message_events(thinking, "max_tokens"))
    answer = connect([cut], api="messages")[0].complete(WITH_TOOLS)
    assert "thinking" not in json.dumps(body(Request((answer.message,)), api="messages"))
    output = [response_message("So"), {"type": "reasoning", "id": "rs", "summary": []}]
    cut = named_events(response_end(output, "incomplete", incomplete_details={"reason": "max_output_tokens"}))
    answer = connect([cut], api="responses")[0].complete(WITH_TOOLS)
    assert body(Request((answer.message,)), api="responses")["input"] == output[:1]


def test_a_whole_message_is_read_as_its_stream_is(connect):
    content = [{"type": "text", "text": "Hi"}, {"type": "tool_use", "id": "t", "name": "f", "input": {"a": 1}}]
    usage = {"input_tokens": 1000, "output_tokens": 100}
    message = {"type": "message", "model": "claude", "content": content, "stop_reason": "tool_use", "usage": usage}
    client = connect([named_events(*message_events(content, "tool_use"))], api="messages")[0]
    assert read_message(message, in_a_loop=True) == client.provider.send(WITH_TOOLS, 60)


def test_an_image_in_each_wire_format():
    request, url = Request((Message.user("See", Image("image/png", b"PNG")),)), "data:image/png;base64,UE5H"
    assert body(request, api="chat_completions")["messages"][0]["content"][1]["image_url"] == {"url": url}
    assert body(request, api="responses")["input"][0]["content"] == [
        {"type": "input_text", "text": "See"},
        {"type": "input_image", "image_url": url, "detail": "auto"},
    ]
    source = body(request, api="messages")["messages"][0]["content"][1]["source"]
    assert source == {"type": "base64", "media_type": "image/png", "data": "UE5H"}


def test_a_conversation_in_the_published_form_is_translated():
    call = {"type": "function", "function": {"name": "f", "arguments": '{"a": 1}'}}
    conversation = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Go."},
        {"role": "assistant", "content": None, "tool_calls": [call | {"id": "c"}, call | {"id": "d"}]},
        {"role": "tool", "tool_call_id": "c", "content": "1"},
        {"role": "tool", "tool_call_id": "d", "content": "2"},
    ]
    request = Request(tuple(load_messages(conversation)))
    kinds = [item.get("role") or item["type"] for item in body(request, api="responses")["input"]]
    assert kinds == ["system", "user", *["function_call"] * 2, *["function_call_output"] * 2]
    sent = body(request, api="messages")
    assert sent["system"] == [{"type": "text", "text": "Be brief."}]
    kinds = [[block["type"] for block in turn["content"]] for turn in sent["messages"]]
    assert kinds == [["text"], ["tool_use"] * 2, ["tool_result"] * 2]


@pytest.mark.parametrize(
    ("model", "effort", "thinking"),
    [
        ("claude-opus-5", "high", {"type": "adaptive"}),
        ("claude-sonnet-4-6", "high", {"type": "adaptive"}),
        ("claude-opus-4-10", "high", {"type": "adaptive"}),
        ("claude-opus-5", "none", {"type": "disabled"}),
        ("claude-haiku-4-5-20251001", "high", {"type": "enabled", "budget_tokens": 10_000}),
        ("claude-sonnet-4-20250514", "minimal", {"type": "enabled", "budget_tokens": 1_024}),
    ],
)
def test_effort_at_anthropic(model, effort, thinking):
    sent = body(model=model, provider="anthropic", reasoning_effort=effort, temperature=0.2)
    assert sent["thinking"] == thinking
    assert sent.get("output_config") == ({"effort": effort} if thinking["type"] == "adaptive" else None)
    assert "temperature" not in sent


@pytest.mark.parametrize(
    ("model", "effort", "recorded"), [("gpt-6-luna", None, 1), ("gpt-6-luna", "none", 0.2), ("gpt-5.2", None, 0.2)]
)
def test_a_temperature_that_cannot_be_sent_is_not_recorded(connect, caplog, model, effort, recorded):
    client = connect([], api="responses", model=model, reasoning_effort=effort, temperature=0.2)[0]
    client.provider.check()
    assert client.settings["temperature"] == client.provider.encode(HELLO).get("temperature", 1) == recorded
    assert ("takes no temperature" in caplog.text) == (recorded == 1)


def test_generate_takes_a_providers_name(serve, monkeypatch):
    server = serve(strict.messages)
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.root)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "key-of-anthropic")
    question = [{"role": "user", "content": DOCUMENT}]
    assert generate(question, "anthropic/claude-opus-5") == DOCUMENT
    monkeypatch.setitem(sys.modules, "anthropic", None)
    with pytest.raises(InputError, match=r"pip install -e '\.\[anthropic\]'"):
        generate(question, "anthropic/claude-opus-5")


def test_events_of_kinds_to_come_are_skipped(connect):
    chunks = message_events([{"type": "text", "text": "Hi"}])
    chunks.insert(3, {"type": "content_block_delta", "index": 0, "delta": {"type": "new_delta"}})
    assert connect([events({"type": "news"}, *chunks, done=False)], api="messages")[0].complete(HELLO).text == "Hi"
