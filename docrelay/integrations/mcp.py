"""The MCP side of `docrelay mcp`. No score is printed, since a client may read the server's log."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from docrelay import sandbox
from docrelay.core.errors import Unscorable
from docrelay.core.jsonl import Json
from docrelay.editors.remote import NEXT_TASK, SUBMIT, RemoteEditor
from docrelay.editors.serving import serve_stdio
from docrelay.editors.toolbox import Answer
from docrelay.engine.editors import script_limits
from docrelay.engine.options import RunOptions
from docrelay.engine.services import Services
from docrelay.relay.run import RelayRun
from docrelay.suites.run import SuiteRun

log = logging.getLogger(__name__)

_INSTRUCTIONS = f"Call {NEXT_TASK}, do the task with this server's tools, and call {SUBMIT}. Repeat until none is left."
_DONE = "No task is left."
_PAUSED = "No task is left for now. Some could not go on: the server's log says why, and restarting it resumes them."


def remote_editor(name: str, options: RunOptions, services: Services) -> RemoteEditor:
    try:
        can_run_python = bool(services.execute(sandbox.check, options.unsafe_no_sandbox))
    except Unscorable as error:
        can_run_python = False
        log.warning("The client gets no run_python: %s", error)
    scripts = script_limits(options, services)
    return RemoteEditor(options.agent_tools, scripts, services.stopping, can_run_python=can_run_python)


@contextmanager
def serving(run: RelayRun | SuiteRun) -> Iterator[None]:
    """Listens while the caller runs the episodes, and then until the client leaves, which also stops the run."""
    (editor,) = run.editors.values()
    assert isinstance(editor, RemoteEditor)

    async def call(name: str, arguments: Json) -> Answer:
        return await asyncio.wrap_future(editor.request(name, arguments))

    def listen() -> None:
        try:
            asyncio.run(serve_stdio(editor.tools, call, _INSTRUCTIONS))
        finally:
            run.services.stopping.set()

    threading.Thread(target=listen, daemon=True).start()
    yield
    editor.close(_PAUSED if run.unfinished else _DONE)
