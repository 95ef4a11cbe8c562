import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docrelay import Outage
from docrelay.core.errors import ContextOverflow
from docrelay.core.fences import write_files
from docrelay.models.circuit_breaker import MOST_REJECTIONS
from docrelay.models.messages import Message, Request
from docrelay.models.providers.anthropic_stream import AnthropicStream
from docrelay.models.providers.chat_completions_stream import ChatStream
from docrelay.models.providers.protocol import Fault
from docrelay.models.providers.responses_stream import ResponsesStream
from docrelay.models.providers.sse import BrokenStream
from tests.strict_servers import error, message_events, named_events, response_end, response_message
from tests.support import calls, captions, environment, events, read_rows, refusal, streamed, write_jsonl

HELLO = Request((Message.user("Hello"),))
HALF = [{"type": "text", "text": "Hal"}]


def incomplete(reason):
    return named_events(response_end([response_message("Hal")], "incomplete", incomplete_details={"reason": reason}))


def anthropic_error(kind, message="No.", **more):
    return {"type": "error", "error": {"type": kind, "message": message, **more}}


def test_a_reply_that_was_broken_off_is_asked_for_again(serve, relay, dataset, results):
    whole = write_files({"doc.srt": captions()})
    serve([streamed(whole[:80], "abort"), whole, whole])
    write_jsonl(dataset, [environment()])
    assert relay("--num_round_trips", 1).status == 0
    forward, backward = read_rows(results)
    assert (forward["num_retries"], forward["total_tokens"], backward["evaluation"]["score"]) == (2, 300, 1)


@pytest.mark.parametrize(
    ("api", "answer", "named"),
    [
        *(
            ("chat_completions", streamed("Hal", reason), reason)
            for reason in ("abort", "aborted", "insufficient_system_resource", "network_error", "error", "novel")
        ),
        ("chat_completions", events({"choices": [{"finish_reason": "stop"}]}, {"error": "gone"}), "gone"),
        ("responses", incomplete("steered"), "steered"),
        ("responses", incomplete("novel"), "novel"),
        ("responses", named_events(response_end([], "failed", error={"code": "server_error", "message": "Oh"})), "Oh"),
        ("responses", events({"type": "response.output_text.delta", "delta": "Hal"}), "stopped before"),
        ("messages", named_events(*message_events(HALF, "novel")), "novel"),
        ("messages", named_events(*message_events(HALF)[:-1]), "stopped before"),
        ("messages", named_events(*message_events(HALF)[:4], anthropic_error("overloaded_error", "Busy")), "Busy"),
    ],
)
def test_an_ending_that_is_not_the_models_is_an_outage_that_names_it(connect, api, answer, named):
    client, server = connect(lambda _: answer, max_retries=1, api=api)
    with pytest.raises(Outage, match=named):
        client.complete(HELLO)
    assert len(server.requests) == 2


def test_a_model_whose_every_ending_is_unknown_is_stopped(connect):
    client, server = connect(lambda _: streamed("Hi", "novel"), max_retries=100)
    with pytest.raises(Outage, match="novel"):
        client.complete(HELLO)
    assert len(server.requests) == MOST_REJECTIONS


FLAGGED = {"error": {"code": 403, "message": "Flagged", "metadata": {"reasons": ["x"], "flagged_input": "y"}}}
BLOCKED = anthropic_error("invalid_request_error", "Output blocked by content filtering policy")
MALFORMED = {"choices": [{"finish_reason": "error", "native_finish_reason": "MALFORMED_FUNCTION_CALL"}]}


@pytest.mark.parametrize(
    ("api", "answer", "ending"),
    [
        ("chat_completions", streamed("Hi", "eos_token"), "stop"),
        ("chat_completions", streamed("Hal", "model_length"), "length"),
        ("chat_completions", streamed("Hal", "model_context_window_exceeded"), "length"),
        ("chat_completions", streamed("Ha ha", "repetition"), "repetition"),
        ("chat_completions", events(MALFORMED), "malformed_call"),
        ("chat_completions", refusal(400, "tool_use_failed"), "malformed_call"),
        ("chat_completions", streamed(None, "content_filter: RECITATION"), "content_filter"),
        ("chat_completions", streamed("Hal", "sensitive"), "content_filter"),
        ("chat_completions", refusal(400, "cyber_policy"), "content_filter"),
        ("chat_completions", error(403, FLAGGED), "content_filter"),
        ("chat_completions", events(FLAGGED), "content_filter"),
        ("chat_completions", error(400, BLOCKED), "content_filter"),
        ("responses", incomplete("max_output_tokens"), "length"),
        ("responses", incomplete("content_filter"), "content_filter"),
        ("responses", named_events(response_end([], "failed", error={"code": "bio_policy"})), "content_filter"),
        ("responses", named_events({"type": "error", "code": "invalid_prompt", "message": "No."}), "content_filter"),
        ("responses", named_events(response_end([{"type": "message", "content": [{"refusal": "No."}]}])), "refusal"),
        ("messages", named_events(*message_events(HALF, "max_tokens")), "length"),
        ("messages", named_events(*message_events([], "refusal")), "refusal"),
        ("messages", error(400, BLOCKED), "content_filter"),
        ("messages", named_events(*message_events(HALF)[:4], BLOCKED), "content_filter"),
    ],
)
def test_the_models_own_endings_are_the_same_everywhere(connect, api, answer, ending):
    reply = connect([answer], api=api)[0].complete(HELLO)
    assert (reply.finish_reason, reply.failure is None) == (ending, ending == "stop")


def test_a_malformed_call_is_told_to_the_model(serve, relay, dataset, results):
    write = ("write_file", {"filename": "doc.srt", "content": captions()})
    server = serve([calls(write), refusal(400, "tool_use_failed"), calls(("finish", {})), calls(write), "Done."])
    write_jsonl(dataset, [environment()])
    assert relay("--model_names", "agentic-m", "--num_round_trips", 1, "--unsafe_no_sandbox").status == 0
    assert "malformed" in server.requests[2]["messages"][-1]["content"]
    assert [row["status"] for row in read_rows(results)] == ["ok", "ok"]


ERRORS = [
    (402, {"message": "Insufficient Balance"}, Fault.REJECTED),
    (429, {"type": "insufficient_quota", "code": None}, Fault.REJECTED),
    (429, {"code": "project_spend_limit_exceeded"}, Fault.REJECTED),
    (429, {"code": "organization_usage_limit_exceeded"}, Fault.REJECTED),
    (429, {"type": "exceeded_current_quota_error"}, Fault.REJECTED),
    (429, {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}}, Fault.REJECTED),
    (429, {"code": 429, "details": [{"violations": [{"quotaId": "RequestsPerDayPerProject"}]}]}, Fault.REJECTED),
    (400, {"type": "invalid_request_error", "message": "Your credit balance is too low"}, Fault.REJECTED),
    (400, {"code": 400, "details": [{"reason": "API_KEY_INVALID"}]}, Fault.REJECTED),
    (401, {"type": "authentication_error"}, Fault.REJECTED),
    (403, {"code": 403, "metadata": {}}, Fault.REJECTED),
    (429, {"code": "rate_limit_exceeded", "message": "Reduce the length of your messages"}, Fault.RATE_LIMITED),
    (498, {"code": 498}, Fault.RATE_LIMITED),
    (529, {"type": "overloaded_error"}, Fault.UNAVAILABLE),
    (400, {"code": "context_length_exceeded"}, Fault.TOO_LONG),
    (400, {"type": "invalid_request_prompt_too_long", "message": {"detail": 1}}, Fault.TOO_LONG),
    (400, {"code": 400, "message": "Error", "metadata": {"raw": "prompt is too long"}}, Fault.TOO_LONG),
    (400, {"message": "The input token count (9) is over the maximum"}, Fault.TOO_LONG),
    (400, {"message": "This model's maximum prompt length is 8"}, Fault.TOO_LONG),
    (400, {"message": "Your request exceeded model token limit: 8"}, Fault.TOO_LONG),
    (400, {"message": "Please reduce the length of the messages"}, Fault.TOO_LONG),
    (413, {"code": 413, "message": "Request too large on tokens per minute (TPM)"}, Fault.INVALID),
]


@pytest.mark.parametrize("api", ["chat_completions", "responses", "messages"])
def test_an_error_means_the_same_with_a_status_and_inside_a_stream(connect, api):
    answers = []
    client = connect(lambda _: answers.pop(), api=api)[0]
    for status, fields, fault in ERRORS:
        inside = {"status_code": status} | fields if status == 402 else fields
        answers += [error(status, body) for body in ({"error": fields}, [{"error": fields}], fields)]
        answers.append(events({"type": "error", "error": inside}))
        assert [client.provider.send(HELLO, 60).fault for _ in range(4)] == [fault] * 4, fields


def test_geminis_wait_is_in_the_body(connect):
    client = connect([error(429, [{"error": {"details": [{"retryDelay": "14s"}]}}]), "Hi"], max_retries=1)[0]
    assert client.complete(HELLO).text == "Hi"
    assert 14 <= client.stopping.seconds[0] < 18


@pytest.mark.parametrize(("model", "when"), [("gpt-4o-mini", "2027-01-14"), ("gpt-5-2025-08-07", "December 2026")])
def test_a_retired_models_404_says_so(connect, model, when):
    with pytest.raises(Outage, match=f"retired.*{when}.*gpt-6-luna"):
        connect([refusal(404, "model_not_found")], model=model)[0].complete(HELLO)


def test_a_headers_value_is_never_shown(connect):
    client = connect([refusal(401, message="Bad token-0123.")], headers={"X-Auth": "Bearer token-0123"})[0]
    with pytest.raises(Outage, match=r"Bad \[key\]"):
        client.complete(HELLO)


def test_a_model_that_passes_its_limit_is_stopped_and_its_reply_kept(connect):
    client, server = connect(lambda _: streamed("Long", usage=(100, 9_000)), max_tokens=1_000)
    assert client.complete(HELLO).text == "Long"
    with pytest.raises(Outage, match=r'9,000 tokens under a limit of 1,000.*limit_name = "max_tokens"'):
        client.complete(HELLO)
    assert len(server.requests) == 1


@pytest.mark.parametrize(("provider", "read"), [(None, 2_050), (None, 4_096), ("ollama", 500), ("ollama", 8_191)])
def test_a_prompt_that_was_cut_is_an_outage_that_says_how_to_mend_it(connect, provider, read):
    request = Request((Message.user(captions(500)),))
    client, server = connect([streamed("What file?", usage=(read, 3))], max_retries=3, provider=provider)
    with pytest.raises(Outage, match="OLLAMA_CONTEXT_LENGTH") as raised:
        client.complete(request)
    assert not isinstance(raised.value, ContextOverflow)  # That one can become a score.
    assert len(server.requests) == 1


def test_text_of_few_tokens_is_not_taken_for_cut(connect):
    padded = Request((Message.user(f"|{' ' * 60}x {'-' * 60}\n" * 500),))
    assert connect([streamed("Hi", usage=(2_500, 3))], provider="ollama")[0].complete(padded).text == "Hi"


KEYS = "type choices delta message content text index content_block response output item usage error tool_calls model"
WORDS = "message message_start content_block_start content_block_delta message_delta response.completed text tool_use"
anything = st.recursive(
    st.sampled_from([None, 0, "", *WORDS.split()]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
    max_leaves=8,
)


@given(st.sampled_from([ChatStream, ResponsesStream, AnthropicStream]), st.lists(anything, max_size=3))
def test_no_stream_makes_a_reader_raise(kind, chunks):
    stream = kind(in_a_loop=True)
    try:
        stream.read([*(f"data: {json.dumps(chunk)}\n\n".encode() for chunk in chunks), b"data: [DONE]\n\n"])
    except BrokenStream as broken:
        assert "malformed" in str(broken)
    attempt = stream.attempt()
    assert (attempt.reply is None) != (attempt.fault is None)
