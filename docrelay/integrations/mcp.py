"""The MCP side of `docrelay mcp`. No score is printed, since a client may read the server's log."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from docrelay import __version__, sandbox
from docrelay.core.errors import Unscorable
from docrelay.editors.remote import NEXT_TASK, SUBMIT, RemoteEditor
from docrelay.engine.editors import script_limits
from docrelay.engine.options import RunOptions
from docrelay.engine.services import Services
from docrelay.models.well_formed import well_formed
from docrelay.relay.run import RelayRun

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
def serving(run: RelayRun) -> Iterator[None]:
    """Listens while the caller runs the relays, and then until the client leaves, which also stops the run."""
    (editor,) = run.editors.values()
    assert isinstance(editor, RemoteEditor)

    def listen() -> None:
        try:
            asyncio.run(_listen(editor))
        finally:
            run.services.stopping.set()

    threading.Thread(target=listen, daemon=True).start()
    yield
    editor.close(_PAUSED if run.unfinished else _DONE)


async def _listen(editor: RemoteEditor) -> None:
    async def list_tools(*_: Any) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(name=tool["name"], description=tool["description"], input_schema=tool["parameters"])
                for tool in editor.tools
            ]
        )

    async def call_tool(_: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        answer = await asyncio.wrap_future(editor.request(call.name, call.arguments or {}))
        text = well_formed(answer.text)
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=answer.failed)

    server = Server(
        "docrelay", version=__version__, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
