import pytest
from hypothesis import given
from hypothesis import strategies as st

from docrelay.models.messages import Message, Opaque, Request, Text, ToolCall
from docrelay.models.providers import provider_for
from docrelay.models.serialization import dump_message, load_message
from docrelay.models.spec import ModelSpec
from model_openai import generate

CALL = {"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}}
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA==", "detail": "low"}}
CONVERSATION = [
    {"role": "system", "content": "Be brief."},
    {"role": "developer", "content": [{"type": "text", "text": "Very.", "cache_control": {"type": "ephemeral"}}]},
    {"role": "user", "name": "ann", "content": [{"type": "text", "text": "What is this?"}, PICTURE]},
    {"role": "assistant", "content": None, "tool_calls": [CALL | {"extra_content": {"signature": "s"}}]},
    {"role": "tool", "tool_call_id": "c", "content": ""},
    {"role": "assistant", "tool_calls": [{"id": "d", "type": "custom", "custom": {"name": "g", "input": "x"}}]},
    {"role": "tool", "tool_call_id": "d", "content": [{"type": "text", "text": "y"}]},
    {"role": "assistant", "content": "A dot.", "reasoning_content": "Hm.", "tool_calls": []},
]
SIGNED = Message("assistant", (Opaque("another", {"signature": "s"}), Text("Hi"), ToolCall("c", "f", "{}")))


def test_generate_passes_on_any_messages_as_they_are(serve):
    server = serve(["Hi"])
    generate(CONVERSATION, model="m")
    assert server.requests[0]["messages"] == CONVERSATION


values = st.sampled_from([None, "", "text", 3, [], [CALL], [CALL, {}], [PICTURE], [CALL | {"function": {"name": "f"}}]])


@given(st.dictionaries(st.sampled_from(["content", "tool_calls", "tool_call_id", "name"]), values))
def test_any_stored_message_is_dumped_as_it_was_loaded(fields):
    stored = {"role": "user"} | fields
    assert dump_message(load_message(stored)) == stored


@pytest.mark.parametrize("message", [SIGNED, Message.tool_result(ToolCall("c", "f", "{}"), "Done.")])
def test_a_message_survives_being_stored(message):
    assert load_message(dump_message(message)) == message


def test_one_providers_opaque_part_is_not_sent_to_another():
    body = provider_for(ModelSpec(model="m", api="chat_completions")).encode(Request((SIGNED,)))
    assert body["messages"] == [{"role": "assistant", "content": "Hi", "tool_calls": [CALL]}]
