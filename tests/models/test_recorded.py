"""Replays response bodies that were recorded from hosted providers. They lie beside the checkout, if anywhere."""

import json
import lzma
import os
from pathlib import Path

import pytest

from docrelay.models.messages import Message, Request, ToolDefinition
from docrelay.models.providers import provider_for
from docrelay.models.providers.protocol import Fault
from docrelay.models.spec import ModelSpec
from tests.support import ROOT, Raw

RECORDED = Path(os.environ.get("DOCRELAY_RECORDED", ROOT.parent / "shared" / "corpus" / "provider_wire.jsonl.xz"))
REQUEST = Request((Message.user("Hello"),), (ToolDefinition("f", "A tool.", {"type": "object"}),))
FAULTS = {400: Fault.INVALID, 404: Fault.REJECTED, 429: Fault.RATE_LIMITED}

pytestmark = pytest.mark.skipif(not RECORDED.exists(), reason="set DOCRELAY_RECORDED to a file of recorded traffic")


@pytest.fixture
def replayed(serve):
    """Each record of a wire format, with its events and what docrelay made of it."""

    def replay(name, api):
        with lzma.open(RECORDED, "rt", encoding="utf-8") as lines:
            records = [record for record in map(json.loads, lines) if record["api"] == name]
        assert records
        for record in records:
            if record["status"] != 200:
                record["body"] = json.dumps(record["body"])
        server = serve([Raw(record["body"].encode(), record["status"]) for record in records])
        provider = provider_for(ModelSpec(model="m", api=api, base_url=server.url))
        for record in records:
            events = [json.loads(line[5:]) for line in record["body"].split("\n") if line.startswith("data: {")]
            yield record, events, provider.send(REQUEST, 60)

    return replay


def test_chat_completions(replayed):
    for record, events, attempt in replayed("chat", "chat_completions"):
        if "tool_use_failed" in record["body"]:
            assert attempt.reply.failure == "a malformed tool call"
            continue
        if record["status"] != 200:
            assert attempt.fault is FAULTS[record["status"]]
            error = json.loads(record["body"])["error"]
            assert error["message"] in attempt.cause
            assert error.get("metadata", {}).get("raw", "") in attempt.cause
            continue
        choices = [choice for event in events for choice in event["choices"]]
        deltas = [choice["delta"] for choice in choices]
        functions = [call["function"] for delta in deltas for call in delta.get("tool_calls") or ()]
        reply, calls = attempt.reply, attempt.reply.message.tool_calls
        assert reply.text == "".join(delta["content"] for delta in deltas if isinstance(delta.get("content"), str))
        assert [call.name for call in calls] == [function["name"] for function in functions if function.get("name")]
        assert "".join(call.arguments for call in calls) == "".join(f.get("arguments") or "" for f in functions)
        assert all(isinstance(json.loads(call.arguments), dict) for call in calls)
        assert reply.finish_reason == next((c["finish_reason"] for c in choices if c.get("finish_reason")), "stop")
        assert reply.model == [event["model"] for event in events if event.get("model")][-1]
        thought = "".join(delta.get("reasoning_content") or delta.get("reasoning") or "" for delta in deltas)
        assert reply.reasoning == thought or not thought
        assert reply.reasoning or not any(sign in record["body"] for sign in ('"thinking":[', '"reasoning.text"'))
        usages = [event.get("usage") or event.get("x_groq", {}).get("usage") for event in events]
        if usage := next(filter(None, reversed(usages)), None):
            tokens = attempt.tokens
            assert (tokens.input, tokens.total) == (usage["prompt_tokens"], usage["total_tokens"])
            assert tokens.usd == usage.get("cost")
        else:
            assert attempt.tokens is None


def test_responses(replayed):
    for _, events, attempt in replayed("responses", "responses"):
        reply, response = attempt.reply, events[-1]["response"]

        def streamed(kind, events=events):
            return "".join(event["delta"] for event in events if event["type"] == f"response.{kind}.delta")

        assert reply.text == streamed("output_text")
        assert "".join(call.arguments for call in reply.message.tool_calls) == streamed("function_call_arguments")
        thought = streamed("reasoning_text") or streamed("reasoning_summary_text")
        assert (reply.reasoning or "").replace("\n", "") == thought.replace("\n", "")
        assert (reply.failure, reply.model) == (None, response["model"])
        assert (attempt.tokens.total, attempt.tokens.tier) == (
            response["usage"]["total_tokens"],
            response.get("service_tier"),
        )
        sent_back = provider_for(ModelSpec(model="m", api="responses")).encode(Request((reply.message,)))
        assert sent_back["input"] == response["output"]


def test_messages(replayed):
    for _, events, attempt in replayed("messages", "messages"):
        reply, deltas = attempt.reply, [event["delta"] for event in events if "delta" in event]

        def streamed(name, deltas=deltas):
            return "".join(delta.get(name, "") for delta in deltas)

        assert (reply.text, reply.reasoning or "") == (streamed("text"), streamed("thinking"))
        assert (reply.finish_reason, reply.model) == ("stop", events[0]["message"]["model"])
        usage = events[-2]["usage"]
        assert (attempt.tokens.input, attempt.tokens.output) == (usage["input_tokens"], usage["output_tokens"])
        (turn,) = provider_for(ModelSpec(model="m", api="messages")).encode(Request((reply.message,)))["messages"]
        begun = [event["content_block"] for event in events if "content_block" in event]
        assert [(b["type"], b.get("data")) for b in turn["content"]] == [(b["type"], b.get("data")) for b in begun]
        assert "".join(block.get("signature", "") for block in turn["content"]) == streamed("signature")
