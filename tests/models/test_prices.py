import pytest

from docrelay.core.fences import write_files
from docrelay.models.messages import Message, Request
from docrelay.models.prices import price
from docrelay.models.spec import ModelSpec
from tests.strict_servers import message_events, named_events, response_end, response_message
from tests.support import captions, environment, events, read_rows, write_jsonl

HELLO = Request((Message.user("Hello"),))
TABLE = {"usd_per_million_input": 5, "usd_per_million_cached": 0.5, "usd_per_million_output": 25}


def answer(text="Hi", usage=None, **fields):
    counts = {"prompt_tokens": 1000, "completion_tokens": 100} | (usage or {})
    return events({"choices": [{"delta": {"content": text}, "finish_reason": "stop"}], "usage": counts} | fields)


@pytest.mark.parametrize("table", [TABLE, {}])
def test_cache_writes_at_anthropic(connect, table):
    usage = {
        "cache_read_input_tokens": 2000,
        "cache_creation_input_tokens": 4000,
        "cache_creation": {"ephemeral_1h_input_tokens": 1000},
    }
    stream = named_events(*message_events([{"type": "text", "text": "Hi"}], model="claude-opus-5", **usage))
    spent = connect([stream], api="messages", **table)[0].complete(HELLO).usage
    assert spent.prompt_tokens == 7000
    assert spent.total_usd == pytest.approx((1000 * 5 + 2000 * 0.5 + 3000 * 6.25 + 1000 * 10 + 100 * 25) / 1e6)


@pytest.mark.parametrize(("tier", "factor"), [("flex", 0.5), ("default", 1), (None, 1), ("priority", 2)])
def test_the_tier_that_answered_is_booked(connect, tier, factor):
    usage = {"input_tokens": 1000, "input_tokens_details": {"cache_write_tokens": 400}, "output_tokens": 100}
    stream = named_events(response_end([response_message("Hi")], usage=usage, service_tier=tier))
    client = connect([stream], api="responses", service_tier="flex", **TABLE)[0]
    assert client.complete(HELLO).usage.total_usd == pytest.approx(factor * (600 * 5 + 400 * 6.25 + 100 * 25) / 1e6)


@pytest.mark.parametrize(
    ("usage", "usd"),
    [
        ({"cost": 0.25, "cost_details": {"upstream_inference_cost": 0.2}}, 0.25),
        ({"cost": 0.01, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.2}}, 0.21),
        ({"cost": 0}, 0),
        ({"cost": {"total": 1}}, 0.0075),
        ({"prompt_cache_hit_tokens": 1000}, 0.003),
    ],
)
def test_a_providers_own_figure_comes_first(connect, usage, usd):
    assert connect([answer(usage=usage)], **TABLE)[0].complete(HELLO).usage.total_usd == pytest.approx(usd)


def test_a_redirected_name_is_billed_as_the_model_that_answered(connect):
    spent = connect([answer(model="gpt-6-luna")], model="gpt-4o")[0].complete(HELLO).usage
    assert spent.total_usd == pytest.approx((1000 * 0.1 + 100 * 0.5) / 1e6)


@pytest.mark.parametrize(
    ("table", "is_priced"),
    [
        ({"model": "deepseek-r1", "provider": "ollama"}, False),
        ({"model": "gpt-4o", "base_url": "http://gpu.example.org:11434/v1"}, False),
        ({"model": "deepseek-r1", "base_url": "http://localhost:8000/v1"}, False),
        ({"model": "gpt-oss-120b", "base_url": "http://192.168.1.9:8000/v1"}, False),
        ({"model": "gpt-6-luna", "base_url": "http://localhost:4000/v1"}, True),
        ({"model": "deepseek-r1", "provider": "deepseek"}, True),
        ({"model": "anthropic/claude-opus-4.6", "provider": "openrouter"}, True),
    ],
)
def test_a_local_model_gets_no_hosted_price(table, is_priced):
    assert (price(ModelSpec(**table), 1000, 1000) is not None) == is_priced


def test_rows_name_the_model_that_answered_and_reports_note_a_mix(serve, relay, cli, dataset, results):
    serve([answer(write_files({"doc.srt": captions()}), model=model) for model in ("m-1", "m-2", "m-2", "m-2")])
    write_jsonl(dataset, [environment()])
    note = "m was answered by 2 models, so its score is a mix. Steps by each: m-2 (3), m-1 (1)."
    assert note in relay().out
    assert note in " ".join(cli("report", results).out.split())
    assert [row["answered_by"] for row in read_rows(results)] == [["m-1"], ["m-2"], ["m-2"], ["m-2"]]
