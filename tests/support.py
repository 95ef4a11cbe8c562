"""Small datasets, loopback servers and ways to run the commands."""

import json
import subprocess
import sys
import threading
import time
import urllib.request
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
WORDS = ["ferry", "lantern", "gravel", "orchard", "signal", "thimble", "meadow", "copper", "harbour", "violin", "oak"]


def captions(count=6, salt=0):
    def cue(n):
        words = " ".join(WORDS[(n * step + salt) % len(WORDS)] for step in (1, 3, 7))
        return f"{n}\n00:{n // 60:02}:{n % 60:02},000 --> 00:{n // 60:02}:{n % 60:02},800\nline {n}: {words}\n"

    return "\n".join(cue(n) for n in range(1, count + 1))


def environment(sample_id="one", *, domain="subtitles", name="doc.srt", text=None, edits=3, files=None, **metadata):
    """A dataset row whose states all keep one file name, so that a server that copies is a perfect editor."""
    targets = [f"edit{n}" for n in range(1, edits + 1)]
    start = [{"target_state": target, "prompt": f"#{sample_id}# make {target}"} for target in targets]
    states = [{"state_id": "basic_state", "context": [name], "solution_folder": "basic_state", "prompts": start}]
    for target in targets:
        back = [{"target_state": "basic_state", "prompt": f"#{sample_id}# leave {target}"}]
        states.append({"state_id": target, "context": [name], "semantic_operations": ["sorting"], "prompts": back})
    return {
        "sample_id": sample_id,
        "sample_type": domain,
        "states": states,
        "metadata": {"start_state": "basic_state", **metadata},
        "files": {f"basic_state/{name}": captions() if text is None else text, **(files or {})},
    }


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_rows(folder, pattern="*.jsonl"):
    return [json.loads(line) for path in sorted(folder.glob(pattern)) for line in path.read_text().splitlines()]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


class Waits(threading.Event):
    """Notes each back-off in place of sitting it out."""

    def __init__(self):
        super().__init__()
        self.seconds = []

    def wait(self, timeout=None):
        self.seconds.append(timeout)


class Finished(NamedTuple):
    status: int
    out: str
    err: str


class FakeServer:
    """tests/fake_openai.py, whose model copies the files named doc*."""

    def __init__(self, *flags):
        command = [sys.executable, str(ROOT / "tests" / "fake_openai.py"), *map(str, flags)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().strip()

    @property
    def stats(self):
        with urllib.request.urlopen(f"{self.url}/stats") as response:
            return json.load(response)

    def close(self):
        self.process.kill()
        self.process.communicate()


class Raw(NamedTuple):
    body: bytes
    status: int = 200
    headers: tuple = (("Content-Type", "text/event-stream"),)


def events(*chunks, done=True):
    lines = [json.dumps(chunk, ensure_ascii=False) for chunk in chunks] + ["[DONE]"] * done
    return Raw("".join(f"data: {line}\n\n" for line in lines).encode())


def streamed(content=None, finish="stop", usage=(100, 50), **delta):
    """A whole streamed answer. Other keys of the delta, such as `tool_calls`, pass through."""
    counts = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    return events(
        {"choices": [{"index": 0, "delta": {"content": content, **delta}}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
        {"choices": [], "usage": counts},
    )


def calls(*made, **options):
    """A streamed answer that calls tools, each given as its name and arguments."""

    def call(index, name, arguments):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        return {"index": index, "id": f"c{index}", "function": {"name": name, "arguments": text}}

    return streamed(**{"finish": "tool_calls"} | options, tool_calls=[call(n, *each) for n, each in enumerate(made)])


def refusal(status, code="error", message="No.", **headers):
    body = json.dumps({"error": {"code": code, "message": message}}).encode()
    return Raw(body, status, (("Content-Type", "application/json"), *headers.items()))


class ScriptedServer(ThreadingHTTPServer):
    """Answers each request with `script(request)`: a `Raw`, or text to stream. A list is played in order."""

    request_queue_size = 256

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        answers = iter(script) if isinstance(script, list) else None
        self.script = (lambda request: next(answers)) if answers else script
        self.requests, self.headers, self.paths = [], [], []
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.root}/v1"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def respond(self, method, path, request):
        return self.script(request)

    def close(self):
        self.shutdown()
        self.server_close()


def _form(kind, body):
    """The bytes of each field of an upload."""
    parts = message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body).get_payload()
    return {part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True) for part in parts}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, kind = self.rfile.read(int(self.headers.get("Content-Length", 0))), self.headers.get("Content-Type", "")
        request = _form(kind, body) if kind.startswith("multipart/") else json.loads(body or "{}")
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        self.server.paths.append(self.path)
        answer = self.server.respond(self.command, self.path, request)
        answer = streamed(answer) if isinstance(answer, str) else answer
        self.send_response(answer.status)
        for name, value in (*answer.headers, ("Content-Length", len(answer.body))):
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(answer.body)

    do_GET = do_HEAD = do_POST

    def log_message(self, *_):
        pass
