import asyncio
import json
import subprocess
import sys

import pytest

from tests.support import captions, environment, read_rows, write_jsonl


@pytest.fixture
def arguments(dataset, results):
    write_jsonl(dataset, [environment()])
    flags = ["--input_path", dataset, "--results_folder", results, "--num_round_trips", 1, "--repair", 1]
    return ["-m", "docrelay", "mcp", "--unsafe_no_sandbox", *map(str, flags)]


def test_a_relay_is_served_across_a_restart(arguments, results):
    import mcp

    # A client that leaves in the middle of a step, and sees all that the server prints.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *arguments], **pipes) as server:

        def ask(method, **params):
            print(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
                file=server.stdin,
                flush=True,
            )
            return json.loads(server.stdout.readline())["result"]

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test", "version": "1"})
        assert ask("tools/call", name="delete_file", arguments={"filename": "doc.srt"})["isError"]
        ask("tools/call", name="next_task")
        ask("tools/call", name="write_file", arguments={"filename": "draft", "content": captions()[::-1]})
        assert (server.communicate(timeout=60)[0], server.returncode, read_rows(results)) == ("", 1, [])

    async def finish():
        async with mcp.Client(mcp.StdioServerParameters(command=sys.executable, args=arguments)) as client:

            async def call(name, **arguments):
                return (await client.call_tool(name, arguments)).content[0].text

            assert {"next_task", "submit", "replace_text"} < {tool.name for tool in (await client.list_tools()).tools}
            assert "draft" in await call("next_task")
            assert "not a path inside" in await call("read_file", filename="../manifest.json")
            await call("delete_file", filename="doc.srt")
            await call("submit")
            assert "missing doc.srt" in await call("next_task")
            await call("move_file", filename="draft", new_filename="doc.srt")
            await call("submit")
            assert len(read_rows(results)) == 1
            assert "no task is open" in await call("submit")
            assert "leave edit" in await call("next_task")
            await call(
                "run_python", code="t = open('workspace/doc.srt').read(); open('workspace/doc.srt', 'w').write(t[::-1])"
            )
            assert (await call("submit"), await call("next_task")) == ("Handed in.", "No task is left.")

    asyncio.run(finish())
    first, second = read_rows(results, "results_subtitles_mcp.jsonl")
    assert (first["shortcut"], first["repairs"], second["evaluation"]["score"]) == (False, 1, 1)
    assert second["agentic_operation_sequence"] == ["run_python", "submit"]
    assert json.loads((results / "manifest.json").read_text())["rules"]["conversation"] == "continuous"


def test_without_the_extra_the_message_names_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    finished = cli("mcp")
    assert (finished.status, finished.out, "'.[mcp]'" in finished.err) == (2, "", True)
