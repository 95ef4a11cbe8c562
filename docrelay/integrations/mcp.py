"""The MCP side of `docrelay mcp`. No score is printed, since a client may read the server's log."""

import asyncio
import sys
import threading
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from docrelay import __version__, sandbox
from docrelay.core.errors import Unscorable
from docrelay.editors.remote import NEXT_TASK, SUBMIT, RemoteEditor
from docrelay.engine.editors import script_limits
from docrelay.engine.services import Services
from docrelay.relay.run import Campaign

_INSTRUCTIONS = f"Call {NEXT_TASK}, do the task with this server's tools, and call {SUBMIT}. Repeat until none is left."
_DONE = "No task is left."
_PAUSED = "No task is left for now. Some could not go on: the server's log says why, and restarting it resumes them."


def remote_editor(name: str, services: Services) -> RemoteEditor:
    try:
        can_run_python = bool(services.execute(sandbox.check, services.options.unsafe_no_sandbox))
    except Unscorable as error:
        can_run_python = False
        print(f"The client gets no run_python: {error}", file=sys.stderr)
    tool_set = services.options.agent_tools
    return RemoteEditor(tool_set, script_limits(services), services.stopping, can_run_python=can_run_python)


def serve(campaign: Campaign) -> int:
    """The relays stay on this thread, which signals come to. Returns the exit status once the client has left."""
    (editor,) = campaign.editors.values()
    assert isinstance(editor, RemoteEditor)
    left, stopping = threading.Event(), campaign.services.stopping

    def listen() -> None:
        try:
            asyncio.run(_listen(editor))
        finally:
            left.set()
            stopping.set()

    threading.Thread(target=listen, daemon=True).start()
    status = campaign.run()
    editor.close(_PAUSED if campaign.unfinished else _DONE)
    return int(bool(campaign.unfinished)) if left.is_set() else status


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
        return types.CallToolResult(content=[types.TextContent(type="text", text=answer.text)], is_error=answer.failed)

    server = Server(
        "docrelay", version=__version__, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
