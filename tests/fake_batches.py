"""A loopback server for Anthropic's Message Batches, which keeps the bill as the real one would."""

import json
import re
from datetime import UTC, datetime
from urllib.parse import urlsplit

from tests.support import Raw, ScriptedServer

_JSON = (("Content-Type", "application/json"),)


def succeeded(text, read=100, written=100):
    content = [{"type": "text", "text": text}]
    usage = {"input_tokens": read, "output_tokens": written, "service_tier": "batch"}
    message = {"type": "message", "role": "assistant", "content": content, "stop_reason": "end_turn", "usage": usage}
    return {"type": "succeeded", "message": message}


def errored(kind, message="No."):
    return {"type": "errored", "error": {"type": "error", "error": {"type": kind, "message": message}}}


def as_json(content, status=200):
    return Raw(json.dumps(content).encode(), status, _JSON)


def error(status, kind, message="No."):
    return as_json(errored(kind, message)["error"], status)


class BatchServer(ScriptedServer):
    """`answer(params)` gives a request's result, or `None` for no line.

    `on(moment)` is called at `creating`, `created`, `polled` and `fetched`. What it returns is the response.
    A batch ends once it has been looked at, unless `is_held`.
    """

    def __init__(self, answer):
        super().__init__(None)
        self.answer, self.on, self.is_held = answer, lambda moment: None, False
        self.batches, self._seen = {}, set()

    @property
    def sizes(self):
        return [len(lines) for lines in self.batches.values()]

    @property
    def billed(self):
        results = [result for lines in self.batches.values() for result in lines.values()]
        return sum(1 for result in results if result and result["type"] == "succeeded")

    def respond(self, method, path, request):
        place = urlsplit(path).path.removeprefix("/v1/messages/batches")
        if not place and method == "POST":
            return self._create(request["requests"])
        if not place:
            return as_json({"data": list(map(self._status, reversed(self.batches))), "has_more": False})
        batch_id, _, results = place.removeprefix("/").partition("/")
        if batch_id not in self.batches:
            return error(404, "not_found_error")
        if not results:
            return self.on("polled") or as_json(self._status(batch_id))
        lines = [{"custom_id": name, "result": result} for name, result in self.batches[batch_id].items() if result]
        body = "".join(json.dumps(line) + "\n" for line in reversed(lines))
        return self.on("fetched") or Raw(body.encode(), headers=(("Content-Type", "application/x-jsonl"),))

    def _create(self, requests):
        names = {request["custom_id"] for request in requests}
        if not requests or len(names) < len(requests) or not all(re.fullmatch(r"[\w-]{1,64}", name) for name in names):
            return error(400, "invalid_request_error", "bad custom_id")
        refusal = self.on("creating")
        if refusal:
            return refusal
        batch_id = f"msgbatch_{len(self.batches)}"
        self.batches[batch_id] = {request["custom_id"]: self._result(request["params"]) for request in requests}
        return self.on("created") or as_json(self._status(batch_id))

    def _result(self, params):
        if not {"model", "max_tokens", "messages"} <= params.keys() or params.keys() & {"stream", "stream_options"}:
            return errored("invalid_request_error", "bad params")
        return self.answer(params)

    def _status(self, batch_id):
        has_ended = batch_id in self._seen and not self.is_held
        self._seen.add(batch_id)
        counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
        for result in self.batches[batch_id].values():
            counts[(result or {"type": "expired"})["type"] if has_ended else "processing"] += 1
        today = datetime.now(UTC).date()
        return {
            "id": batch_id,
            "type": "message_batch",
            "processing_status": "ended" if has_ended else "in_progress",
            "request_counts": counts,
            "created_at": f"{today}T00:00:00Z",
            "ended_at": f"{today}T00:10:00Z" if has_ended else None,
            "results_url": f"{self.url}/messages/batches/{batch_id}/results" if has_ended else None,
        }
