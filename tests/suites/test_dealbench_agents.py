"""Real editors play DealBench through the command line, and the result is read in a browser."""

import asyncio
import json
import sys

from playwright.sync_api import expect

from docrelay.suites.dealbench.loading import load
from tests.support import calls, read_rows

TASK = load("starter", None).cases[0].content.task
STEPS = [(step.tool.replace(".", "_"), step.arguments) for step in TASK.oracle_steps]
MARKUP = "</script><img src=x onerror='window.ran = 1'>"
AGENT = """import asyncio, json, sys
import mcp

async def play():
    async with mcp.Client(sys.argv[1]) as client:
        assert len((await client.list_tools()).tools) == 37
        for tool, arguments in json.load(open(sys.argv[2])):
            await client.call_tool(tool, arguments)

asyncio.run(play())
"""


# First, since the browser keeps an event loop running until the module ends.
def test_an_mcp_client(results):
    import mcp

    flags = ["--input_path", "starter", "--task_id", "starter-1", "--results_folder", str(results), "--mcp"]
    server = mcp.StdioServerParameters(command=sys.executable, args=["-m", "docrelay", "suite", "dealbench", *flags])

    async def play():
        async with mcp.Client(server) as client:
            listed = {tool.name for tool in (await client.list_tools()).tools}
            assert {"next_task", "submit", "deals_get_model"} < listed
            assert "write_file" not in listed
            steps = [("next_task", {}), *STEPS, ("submit", {}), ("next_task", {})]
            return [(await client.call_tool(*step)).content[0].text for step in steps]

    answers = asyncio.run(play())
    assert answers[0].startswith(TASK.prompt)
    assert answers[-1] == "No task is left."
    assert [(row["model_name"], row["metrics"]["score"]) for row in read_rows(results)] == [("mcp", 100)]


def test_a_chat_model_and_a_command_agent(cli, serve, page, results, tmp_path):
    wrong_bid = json.dumps(STEPS).replace("BID-A", "BID-B")
    (tmp_path / "steps.json").write_text(wrong_bid)
    (tmp_path / "agent.py").write_text(AGENT)
    command = json.dumps([sys.executable, "agent.py", "{mcp_url}", "./steps.json"])
    (tmp_path / "models.toml").write_text(f"[agent]\ncommand = {command}")
    serve([calls(*STEPS[:-1]), MARKUP])
    flags = ["--input_path", "starter", "--task_id", "starter-1", "--models_file", tmp_path / "models.toml"]
    ran = cli("suite", "dealbench", *flags, "--results_folder", results, "--model_names", "m", "agent")
    assert ran.status == 0, ran.err
    assert {row["model_name"]: row["metrics"]["score"] for row in read_rows(results)} == {"m": 98, "agent": 100}

    page.goto(f"file://{cli('view', results).out.strip()}")
    expect(page.locator("main")).to_contain_text("ran 1 of the 2 tasks")
    page.get_by_role("link", name="98.00").click()
    expect(page.locator(".checks li").first).to_contain_text("no benchmark.get_submission after")
    expect(page.locator(".turns > li")).to_have_count(len(STEPS) + 1)
    expect(page.locator(".turns > li").last).to_contain_text(MARKUP)
    page.locator(".turns summary", has_text="deals_list_bids").click()
    expect(page.locator(".turns")).to_contain_text("Aster Strategic")
    page.get_by_role("link", name="agent", exact=True).click()
    expect(page.locator("section", has_text="Collateral damage")).to_contain_text("PROJECT-KESTREL-BID-B")
    page.locator(".crumbs").get_by_role("link", name="agent").click()
    expect(page.locator("main")).to_contain_text("with no rank")
    assert page.evaluate("window.ran") is None
