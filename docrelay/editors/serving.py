"""Serving tools over MCP: on standard input and output to a client, or on the loopback to a command agent."""

import secrets
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

from docrelay import __version__
from docrelay.core.errors import InputError, the_extra
from docrelay.core.jsonl import Json
from docrelay.editors.toolbox import Answer, Toolbox, own_name, portable
from docrelay.models.messages import ToolDefinition
from docrelay.models.well_formed import well_formed

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

SERVER_NAME = "docrelay"
Call = Callable[[str, Json], Awaitable[Answer]]


class Served(NamedTuple):
    """The URL's path is a secret, so that no other user of the machine can call the tools."""

    url: str
    reached: threading.Event


def require_mcp(user: str = "this") -> None:
    if find_spec("mcp") is None:
        raise InputError(f"{user} needs {the_extra('mcp')}")


async def serve_stdio(tools: Sequence[ToolDefinition], call: Call, instructions: str) -> None:
    """Until the client leaves."""
    from mcp.server.stdio import stdio_server

    server = _server(tools, call, instructions)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


@contextmanager
def served_on_loopback(toolbox: Toolbox) -> Iterator[Served]:
    import uvicorn

    async def call(name: str, arguments: Json) -> Answer:
        return toolbox.call(own_name(toolbox, name), arguments)

    path = f"/{secrets.token_hex(16)}/mcp"
    app = _server(portable(toolbox.definitions), call).streamable_http_app(
        streamable_http_path=path, json_response=True, stateless_http=True
    )
    reached = threading.Event()

    async def noting_visits(scope: Any, receive: Any, send: Any) -> None:
        if scope.get("path") == path:
            reached.set()
        await app(scope, receive, send)

    config = uvicorn.Config(noting_visits, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}{path}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield Served(url, reached)
        finally:
            server.should_exit = True
            thread.join()


def _server(tools: Sequence[ToolDefinition], call: Call, instructions: str | None = None) -> "Server[Any]":
    from mcp import types
    from mcp.server.lowlevel import Server

    async def list_tools(*_: Any) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters) for tool in tools
            ]
        )

    async def call_tool(_: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        answer = await call(request.name, request.arguments or {})
        content = types.TextContent(type="text", text=well_formed(answer.text))
        return types.CallToolResult(content=[content], is_error=answer.failed)

    return Server(
        SERVER_NAME, version=__version__, instructions=instructions, on_list_tools=list_tools, on_call_tool=call_tool
    )
