import json
import threading
from email.utils import formatdate
from time import time

import pytest

from docrelay import Outage
from docrelay.core.errors import ContextOverflow
from docrelay.models.circuit_breaker import MOST_REJECTIONS
from docrelay.models.client import ChatClient
from docrelay.models.latency import latency_clock
from docrelay.models.messages import Message, Request
from docrelay.models.rate_limiter import RateLimiters
from docrelay.models.spec import ModelSpec
from model_openai import generate, generate_json
from tests.support import Raw, Waits, environment, events, read_rows, refusal, streamed, write_jsonl

HELLO = [{"role": "user", "content": "Hello [[who]]"}]
REQUEST = Request((Message.user("Hello"),))


def client(model="m", **options):
    return ChatClient(ModelSpec(model=model), stopping=Waits(), **options)


def test_generate_streams_and_returns_the_published_metadata(serve):
    server = serve([streamed("Hi\u2028there", usage=(1000, 2000))])
    answer = generate(HELLO, model="gpt-4o-mini", variables={"who": "you"}, return_metadata=True)
    assert answer.pop("elapsed_time") > 0
    assert answer == {
        "message": "Hi\u2028there",
        "prompt_tokens": 1000,
        "completion_tokens": 2000,
        "reasoning_tokens": 0,
        "total_tokens": 3000,
        "total_usd": pytest.approx(1000 * 0.15e-6 + 2000 * 0.6e-6),
    }
    assert server.requests[0] == {
        "model": "gpt-4o-mini",
        "messages": [{"role": "user", "content": "Hello you"}],
        "max_completion_tokens": 16_000,
        "temperature": 1,
        "stream": True,
        "stream_options": {"include_usage": True},
    }


def test_generate_json(serve):
    server = serve(['{"a": 1}'])
    assert generate_json(HELLO, model="m") == {"a": 1}
    assert server.requests[0]["response_format"] == {"type": "json_object"}


def test_an_unknown_price_or_usage_is_null(serve):
    serve([streamed("a", reasoning_content="hm"), streamed("b", usage=None)])
    first, second = client().complete(REQUEST), client("gpt-4o").complete(REQUEST)
    assert first.usage.total_tokens == 150
    assert first.usage.total_usd is None
    assert first.reasoning == "hm"
    assert second.usage.total_tokens is None
    assert second.usage.total_usd is None


def test_azure(serve, monkeypatch):
    server = serve(["Hi"])
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.root)
    assert generate(HELLO, model="my-deployment") == "Hi"
    assert server.paths[0].startswith("/openai/deployments/my-deployment/chat/completions?api-version=")
    assert server.headers[0]["api-key"] == "azure-key"


def test_back_off_grows_and_honours_retry_after(serve):
    date = formatdate(time() + 600, usegmt=True)
    serve([refusal(500), refusal(503), refusal(429, Retry_After=200), refusal(429, Retry_After=date), "Hi"])
    chat = client()
    assert chat.complete(REQUEST).requests == 5
    first, second, third, fourth = chat.stopping.seconds
    assert first < second < 200 <= third < 400 < fourth


@pytest.mark.parametrize(
    "answer",
    [refusal(400), refusal(401), refusal(404), refusal(429, "insufficient_quota"), refusal(429, Retry_After=86_400)],
)
def test_what_cannot_succeed_is_not_retried(serve, answer):
    server = serve(lambda _: answer)
    with pytest.raises(Outage, match=f"HTTP {answer.status}"):
        client().complete(REQUEST)
    assert len(server.requests) == 1


@pytest.mark.parametrize("message", ["prompt is too long: 9 tokens > 8", "request exceeds the available context size"])
def test_other_providers_words_for_a_full_window(serve, message):
    serve([refusal(400, message=message)])
    with pytest.raises(ContextOverflow):
        client().complete(REQUEST)


@pytest.mark.parametrize(
    "spoiled",
    [
        events({"choices": [{"delta": {"content": "Hal"}}]}, done=False),
        events({"choices": [{"delta": {"content": "Hal"}}]}, {"error": {"message": "overloaded"}}),
        events({"choices": [{"delta": {"content": "Hal"}, "finish_reason": "error"}]}),
        events({"choices": 3}),
        Raw(b"<html>A proxy's page</html>"),
    ],
)
def test_a_stream_that_does_not_finish_is_no_answer(serve, spoiled):
    serve([spoiled, "Whole"])
    assert client().complete(REQUEST).text == "Whole"


def test_a_spoiled_answer_is_still_counted(serve):
    serve([streamed(None), "Hi"])
    assert client().complete(REQUEST).usage.total_tokens == 300


def test_a_server_that_does_not_stream(serve):
    body = {"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]}
    serve([Raw(json.dumps(body).encode(), 200, (("Content-Type", "application/json"),))])
    assert generate(HELLO) == "Hi"


@pytest.mark.parametrize(
    ("answer", "failure"),
    [
        (streamed(None, "length"), "cut off at the token limit"),
        (streamed(None, refusal="No."), "refused"),
        (refusal(400, "content_filter"), "filtered"),
    ],
)
def test_a_bad_answer_with_a_reason_is_the_models(serve, answer, failure):
    serve([answer])
    assert client().complete(REQUEST).failure == failure


def test_a_models_file_spans_providers_and_keeps_each_key_to_its_own(serve, relay, tmp_path, results, monkeypatch):
    keyed, local = serve(lambda _: "```doc.srt\nx\n```"), serve(lambda _: "```doc.srt\nx\n```")
    monkeypatch.setenv("OTHER_KEY", "other-secret")
    (tmp_path / "models.toml").write_text(f"""\ufeff
        ["a-1.5"]
        model = "vendor/a"
        base_url = "{keyed.url}"
        api_key_env = "OTHER_KEY"
        usd_per_million_input = 10
        usd_per_million_output = 20
        params = {{ top_p = 0.5, max_tokens = 99 }}
        [b]
        base_url = "{local.url}"
        omit = ["temperature"]
    """)
    flags = ["--models_file", tmp_path / "models.toml", "--temperature", 0.2, "--reasoning_effort", "low"]
    assert relay("--model_names", "a-1.5", "b", *flags).status == 0
    sent = keyed.requests[0]
    assert [sent[key] for key in ("model", "top_p", "max_tokens", "temperature")] == ["vendor/a", 0.5, 99, 0.2]
    assert "max_completion_tokens" not in sent
    assert local.requests[0]["reasoning_effort"] == "low"
    assert "temperature" not in local.requests[0]
    assert keyed.headers[0]["Authorization"] == "Bearer other-secret"
    assert "sk-test" not in local.headers[0]["Authorization"]
    assert {row["model_name"]: row["total_usd"] for row in read_rows(results)} == {"a-1.5": 0.002, "b": None}


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("[gpt-5.4]\nmodel='x'", '["gpt-5.4"]'),
        ("[m]\nbase_uri='x'", "base_url"),
        ("[m]\napi_key_env='sk-pasted-key'", "api_key_env"),
        ("[m", "not valid TOML"),
    ],
)
def test_a_bad_models_file_says_how_to_mend_it(relay, tmp_path, text, hint):
    (tmp_path / "models.toml").write_text(text)
    finished = relay("--models_file", tmp_path / "models.toml")
    assert finished.status == 2
    assert hint in finished.err
    assert "sk-pasted" not in finished.err


def test_a_missing_key_is_named_before_any_call(relay):
    finished = relay()
    assert finished.status == 2
    assert "OPENAI_API_KEY" in finished.err


def test_a_rejected_key_stops_its_model_after_a_few_tries_and_is_never_shown(serve, relay, dataset, results):
    server = serve(lambda _: refusal(401, message="Incorrect key sk-test-0123456789."))
    write_jsonl(dataset, [environment(f"e{n}") for n in range(100)])
    finished = relay("--model_names", "m", "control-perfect", "--num_workers", 10, "--num_round_trips", 1)
    assert finished.status == 1
    assert MOST_REJECTIONS <= len(server.requests) <= 20
    assert {row["model_name"] for row in read_rows(results)} == {"control-perfect"}
    assert "Incorrect key [key]" in finished.err
    assert "sk-test" not in finished.err + "".join(path.read_text() for path in results.rglob("*.json*"))


def test_the_wait_after_a_probe_is_not_the_models_latency(serve, monkeypatch):
    serve([refusal(429, Retry_After=100), refusal(500, Retry_After=40), "Hi"])
    chat = client(limiters=RateLimiters(adaptive=True), max_retries=1)
    monkeypatch.setattr("time.monotonic", lambda: sum(chat.stopping.seconds))
    chat.limiter.on_send()  # Another relay's request.
    started = latency_clock()
    assert chat.complete(REQUEST).requests == 3
    assert latency_clock() - started == pytest.approx(chat.stopping.seconds[1])


def test_a_run_fits_itself_to_a_server_that_takes_four_at_once(serve, relay, dataset, results):
    room, busy = threading.Semaphore(4), threading.Event()

    def limited(_):
        if not room.acquire(blocking=False):
            return refusal(429)
        busy.wait(0.05)
        room.release()
        return "```doc.srt\nx\n```"

    server = serve(limited)
    write_jsonl(dataset, [environment(f"e{n}") for n in range(32)])
    assert relay("--num_workers", 32).status == 0
    assert len(read_rows(results)) == 128 < len(server.requests) < 128 * 1.6
