"""The CPU that one streamed call costs in each wire format, from the request to its price."""

import subprocess
import sys
import time
from collections.abc import Iterator

from docrelay.core.fences import write_files
from docrelay.models.client import ChatClient
from docrelay.models.messages import Message, Request
from docrelay.models.presets import Api
from docrelay.models.spec import ModelSpec
from perf import Figure
from perf.workload import ROOT

_MODELS: dict[Api, str] = {"chat_completions": "deepseek-chat", "responses": "gpt-6-luna", "messages": "claude-opus-5"}
_LINE = "The ferry left the harbour before noon.\n"
_CALLS = 20


def measure() -> Iterator[Figure]:
    """Each event has four characters and an HTTP chunk of its own. Most of the time goes to reading the chunks."""
    for characters in (12_000, 20_000):
        for api, model in _MODELS.items():
            milliseconds = 1000 * _cpu_seconds(api, model, characters)
            yield f"A streamed call over {api}, {characters:,} characters: CPU", milliseconds, 60, "ms"


def _cpu_seconds(api: Api, model: str, characters: int) -> float:
    document = write_files({"doc.txt": _LINE * (characters // len(_LINE))})
    command = [sys.executable, "-m", "tests.strict_servers", api]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip() if server.stdout else ""
            client = ChatClient(ModelSpec(model=model, api=api, base_url=url), max_retries=0)
            request = Request((Message.user(document),))
            if client.complete(request).text != document:  # This call also loads the libraries.
                raise RuntimeError(f"the reply over {api} was misread")
            started = time.process_time()
            for _ in range(_CALLS):
                client.complete(request)
            return (time.process_time() - started) / _CALLS
        finally:
            server.kill()
