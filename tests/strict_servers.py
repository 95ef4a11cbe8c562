"""Scripts for `ScriptedServer` that speak each wire format, and refuse what its provider documents that it refuses.

Their model thinks, and copies the files named doc*. Given tools, it reads doc.srt, writes it back and finishes.
`python -m tests.strict_servers API` serves one, for the benchmark, and prints its address.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from docrelay.core.fences import write_files
from tests.fake_openai import FENCED
from tests.support import Raw, events

THOUGHT, SIGNATURE = "I should keep every cue.", "c2lnbmVk"
JSON = (("Content-Type", "application/json"),)
_RESPONSES_FIELDS = {
    *("model", "input", "stream", "store", "max_output_tokens", "temperature", "top_p", "reasoning", "tools"),
    *("include", "text", "service_tier", "prompt_cache_options"),
}
_MESSAGES_FIELDS = {
    *("model", "messages", "stream", "max_tokens", "system", "tools", "thinking", "output_config", "cache_control"),
}
_MISTRAL_FIELDS = {"model", "messages", "stream", "max_tokens", "temperature", "top_p", "tools", "response_format"}


class Refused(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Refused(message)


def error(status, body):
    return Raw(json.dumps(body).encode(), status, JSON)


def named_events(*chunks):
    return Raw("".join(f"event: {chunk['type']}\ndata: {json.dumps(chunk)}\n\n" for chunk in chunks).encode())


def pieces(text):
    """Four characters at a time, as providers stream."""
    return [text[start : start + 4] for start in range(0, len(text), 4)]


def move(prompt, results, has_tools):
    """The model's text, and its call as an id, a name and arguments. `results` are those of its calls so far."""
    if not has_tools:
        return write_files({name: text for _, name, text in FENCED.findall(prompt) if name.startswith("doc")}), None
    steps = [
        ("read_file", {"filename": "doc.srt"}),
        ("write_file", {"filename": "doc.srt", "content": results[0] if results else ""}),
        ("finish", {}),
    ]
    name, arguments = steps[len(results)]
    return "", (f"call_{len(results)}", name, json.dumps(arguments))


def chat_completions(dialect):
    """`dialect` is openai, deepseek, mistral, ollama, gemini or openrouter."""

    def script(request):
        try:
            _check_chat(dialect, request)
        except Refused as cause:
            if dialect == "mistral":
                detail = [{"type": "extra_forbidden", "loc": ["body", str(cause)], "msg": "Extra inputs"}]
                return error(422, {"object": "error", "message": {"detail": detail}, "type": "invalid_request_error"})
            return error(400, {"error": {"message": str(cause), "type": "invalid_request_error", "code": None}})
        messages = request["messages"]
        results = [message["content"] for message in messages if message["role"] == "tool"]
        text, call = move(messages[0]["content"], results, "tools" in request)
        deltas = [*_chat_reasoning(dialect), *({"content": piece} for piece in pieces(text))]
        if call:
            start = {"index": 0, "id": call[0], "type": "function", "function": {"name": call[1], "arguments": ""}}
            if dialect == "gemini":
                start["extra_content"] = {"google": {"thought_signature": SIGNATURE}}
            parts = [start, *({"index": 0, "function": {"arguments": piece}} for piece in pieces(call[2]))]
            deltas += [{"tool_calls": [part]} for part in parts]
        finish = "tool_calls" if call and dialect != "gemini" else "stop"
        read, written = len(json.dumps(messages)) // 2, len(deltas)
        base = {"id": "chatcmpl-0123456789abcdef", "object": "chat.completion.chunk", "model": request["model"]}
        return events(
            *(base | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas),
            base | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
            base | {"choices": [], "usage": {"prompt_tokens": read, "completion_tokens": written}},
        )

    return script


def _chat_reasoning(dialect):
    detail = {"type": "reasoning.text", "index": 0}
    return {
        "deepseek": [{"reasoning_content": piece} for piece in pieces(THOUGHT)],
        "ollama": [{"reasoning": piece} for piece in pieces(THOUGHT)],
        "mistral": [{"content": [{"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]}]}],
        "openrouter": [
            *({"reasoning_details": [detail | {"text": piece, "signature": ""}]} for piece in pieces(THOUGHT)),
            {"reasoning_details": [detail | {"signature": SIGNATURE}]},
        ],
    }.get(dialect, [])


def _check_chat(dialect, request):
    if dialect == "openai":
        require("max_tokens" not in request, "Unsupported parameter: 'max_tokens'.")
        reasons = request["model"].startswith("gpt-6") and request.get("reasoning_effort") != "none"
        require(not (reasons and "tools" in request), "Function tools with reasoning_effort are not supported.")
    if dialect == "mistral":
        for name in request:
            require(name in _MISTRAL_FIELDS, name)
    wanted = {
        "deepseek": {"reasoning_content": THOUGHT},
        "ollama": {"reasoning": THOUGHT},
        "openrouter": {
            "reasoning_details": [{"type": "reasoning.text", "index": 0, "text": THOUGHT, "signature": SIGNATURE}]
        },
    }.get(dialect, {})
    for message in request["messages"]:
        extra = {key: message[key] for key in message.keys() - {"role", "content", "tool_calls", "tool_call_id"}}
        require(extra == (wanted if "tool_calls" in message else {}), f"Expected {list(wanted)}, not {list(extra)}.")
        for call in message.get("tool_calls", ()):
            require(dialect != "gemini" or "extra_content" in call, "Function call is missing a thought_signature.")


def responses(request):
    try:
        _check_responses(request)
    except Refused as cause:
        return error(400, {"error": {"message": str(cause), "type": "invalid_request_error", "code": None}})
    results = [item["output"] for item in request["input"] if item.get("type") == "function_call_output"]
    text, call = move(request["input"][0]["content"], results, "tools" in request)
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": THOUGHT}]}
    if "reasoning.encrypted_content" in request.get("include", ()):
        reasoning["encrypted_content"] = SIGNATURE
    output, kind = [reasoning, response_message(text)], "response.output_text.delta"
    if call:
        output[1] = {"type": "function_call", "id": "fc_1", "call_id": call[0], "name": call[1], "arguments": call[2]}
        kind = "response.function_call_arguments.delta"
    base = {"type": kind, "item_id": "msg_0123456789abcdef", "output_index": 1, "content_index": 0, "logprobs": []}
    deltas = [base | {"delta": piece} for piece in pieces(call[2] if call else text)]
    usage = {"input_tokens": 1_000, "output_tokens": 100}
    tier = request.get("service_tier", "default")
    return named_events(
        {"type": "response.output_item.added", "item": {"type": "reasoning", "id": "rs_1", "summary": []}},
        *deltas,
        response_end(output, model=request["model"], usage=usage, service_tier=tier),
    )


def response_message(text, **fields):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]} | fields


def response_end(output, status="completed", **fields):
    response = {"object": "response", "status": status, "output": output, "error": None} | fields
    return {"type": f"response.{status}", "response": response}


def _check_responses(request):
    require(request.keys() <= _RESPONSES_FIELDS, f"Unknown parameter: {request.keys() - _RESPONSES_FIELDS}.")
    require(request.get("store") is False, "This organization keeps no data.")
    reasons = request.get("reasoning", {}).get("effort") != "none"
    require(not (reasons and "temperature" in request), "Unsupported parameter: 'temperature'.")
    for tool in request.get("tools", ()):
        is_flat = "name" in tool and tool.get("strict") is False
        require(tool["type"] != "function" or is_flat, "Missing required parameter: 'tools[0].name'.")
    items = request["input"]
    for before, item, after in zip([{}, *items], items, [*items[1:], {}], strict=False):
        require("tool_calls" not in item and item.get("role") != "tool", "Invalid value: 'tool'.")
        if item.get("type") == "reasoning":
            require(item.get("encrypted_content") == SIGNATURE, "Items are not persisted when `store` is false.")
            require(after.get("type") in ("message", "function_call"), "Reasoning lacks its following item.")
        if item.get("type") == "function_call":
            require(before.get("type") == "reasoning", "A call was provided without its reasoning item.")
            require(after.get("call_id") == item["call_id"], "No tool output found for function call.")


def messages(request):
    try:
        _check_messages(request)
    except Refused as cause:
        return error(400, {"type": "error", "error": {"type": "invalid_request_error", "message": str(cause)}})
    blocks = [block for turn in request["messages"] for block in turn["content"]]
    results = [block["content"][0]["text"] for block in blocks if block["type"] == "tool_result"]
    text, call = move(blocks[0]["text"], results, "tools" in request)
    answer = {"type": "text", "text": text}
    if call:
        answer = {"type": "tool_use", "id": call[0], "name": call[1], "input": json.loads(call[2])}
    content = [{"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE}, answer]
    usage = {"cache_creation_input_tokens": 400, "cache_read_input_tokens": 500} if "cache_control" in request else {}
    return named_events(*message_events(content, "tool_use" if call else "end_turn", request["model"], **usage))


def message_events(content, stop_reason="end_turn", model="claude", **usage):
    start = {"model": model, "content": [], "usage": {"input_tokens": 1_000, "output_tokens": 1} | usage}
    chunks = [{"type": "message_start", "message": start}, {"type": "ping"}]
    for index, block in enumerate(content):
        opening, deltas = dict(block), []
        for name in ("text", "thinking", "signature"):
            if name in block:
                opening[name] = ""
                deltas += [{"type": f"{name}_delta", name: piece} for piece in pieces(block[name])]
        if block.get("input"):
            opening["input"] = {}
            deltas += [{"type": "input_json_delta", "partial_json": p} for p in pieces(json.dumps(block["input"]))]
        chunks.append({"type": "content_block_start", "index": index, "content_block": opening})
        chunks += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        chunks.append({"type": "content_block_stop", "index": index})
    end = {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 100}}
    return [*chunks, end, {"type": "message_stop"}]


def _check_messages(request):
    require(request.keys() <= _MESSAGES_FIELDS, f"{request.keys() - _MESSAGES_FIELDS}: Extra inputs are not permitted")
    require("max_tokens" in request, "max_tokens: Field required")
    require(all("input_schema" in tool or "type" in tool for tool in request.get("tools", ())), "tools: no schema")
    called = []
    for place, turn in enumerate(request["messages"]):
        require(turn["role"] == ("user", "assistant")[place % 2], "messages: roles must alternate")
        blocks = turn["content"]
        require(blocks and all(block.get("text", "x").strip() for block in blocks), "text blocks must be non-empty")
        answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        require(answered == called, "tool_use ids were found without tool_result blocks immediately after")
        called = [block["id"] for block in blocks if block["type"] == "tool_use"]
        if called:
            thinking = {"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE}
            require(blocks[0] == thinking, "Expected `thinking`, unchanged, before `tool_use`")
            require(isinstance(blocks[-1]["input"], dict), "input: Input should be a valid dictionary")


SCRIPTS = {"chat_completions": chat_completions("deepseek"), "responses": responses, "messages": messages}


class _EventByEvent(BaseHTTPRequestHandler):
    """Each event is an HTTP chunk of its own, as providers send them."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        answer = SCRIPTS[sys.argv[1]](json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(answer.status)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in [*(event + b"\n\n" for event in answer.body.split(b"\n\n") if event), b""]:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), _EventByEvent)
    print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
    server.serve_forever()
