"""The site, opened from disk in headless Chromium."""

import json

import pytest
from playwright.sync_api import expect

from docrelay.core.fences import write_files
from tests.support import calls, captions, environment, read_rows, write_jsonl
from tests.targets import parcels

MARKUP = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
MODEL = "org/<b>m #1"
SEED = captions(30).replace("line 2:", f"{MARKUP} line 2:")


@pytest.fixture
def run(serve, relay, dataset, results):
    """One word changes in the first round trip, and half of the cues go in the second."""
    row = environment(text=SEED, edits=1, context_license=MARKUP) | {"sample_name": MARKUP}
    row["states"][1]["prompts"][0]["prompt"] = f"Put it back. {MARKUP}"
    write_jsonl(dataset, [row])
    worn = SEED.replace("line 2:", "verse 2:")
    serve([write_files({"doc.srt": text}) for text in ("edited", worn, "edited", worn.partition("\n16\n")[0])])
    relay("--model_names", MODEL)
    return read_rows(results)


def rewrite(results, rows):
    write_jsonl(next(results.glob("*.jsonl")), rows)


def view(cli, *arguments):
    finished = cli("view", *arguments)
    assert finished.status == 0, finished.err
    return f"file://{finished.out.strip()}"


def test_from_the_heat_map_down_to_the_step_that_broke_it(page, run, results, cli):
    call = {"function": {"name": "run_python", "arguments": json.dumps({"code": f"print(1)\n# {MARKUP}"})}}
    run[3]["trajectory"] = [{"role": "assistant", "content": None, "tool_calls": [call]}]
    rewrite(results, run)
    (results / "audit").mkdir()
    verdict = {"response_id": run[3]["response_id"], "judge_model": "j", "verdict": "partly", "reason": MARKUP}
    write_jsonl(results / "audit" / "verdicts.jsonl", [verdict])
    address = view(cli, results)
    assert address == f"file://{results.resolve()}/site/index.html"

    page.goto(address)
    expect(page.locator(".chart .dot")).to_have_count(2)
    expect(page.locator(".heat .cell")).to_have_text(f"{100 * run[3]['evaluation']['score']:.1f}")
    page.click(".heat .jump")
    expect(page.locator("h1")).to_contain_text("Step 4")
    shared = page.url
    page.go_back()
    page.click(".heat .cell")
    page.get_by_role("link", name="one", exact=True).click()
    expect(page.locator(".lead")).to_have_text(MARKUP)
    page.get_by_role("link", name="First critical failure").click()
    expect(page).to_have_url(shared)

    view(cli, results)
    page.reload()
    expect(page.locator(".crumbs")).to_contain_text(MODEL)
    expect(page.locator(".instruction p")).to_have_text([f"Put it back. {MARKUP}", MARKUP])
    expect(page.get_by_text("model-labelled by j")).to_be_visible()
    expect(page.locator(".damage li")).to_have_count(16)
    expect(page.locator(".damage .badge.accent")).to_have_count(15)
    expect(page.locator(".diff mark")).to_have_text(["line", "verse"])
    while page.locator(".fold").count():
        page.locator(".fold").first.click()
    left, right = (page.locator(f".row > .code:nth-child({n}):not(.void)").all_text_contents() for n in (2, 4))
    assert left == SEED.splitlines()
    assert right == run[3]["raw_llm_response"].splitlines()[1:-1]

    page.get_by_role("link", name="This round trip alone").click()
    expect(page.locator("mark")).to_have_count(0)
    page.get_by_role("link", name="Reply").click()
    expect(page.locator("pre")).to_have_js_property("textContent", run[3]["raw_llm_response"])
    page.get_by_role("link", name="Trajectory").click()
    expect(page.locator("details pre")).to_have_js_property("textContent", f"code:\nprint(1)\n# {MARKUP}")
    assert page.evaluate("[window.ran, document.querySelectorAll('main script, main img, main b').length]") == [None, 0]

    page.set_viewport_size({"width": 360, "height": 700})
    for place in (shared, shared.rpartition("/")[0], f"{address}#/tables/curves", f"{address}#/"):
        page.goto(place)
        expect(page.locator("main")).to_have_attribute("data-address", "#" + place.partition("#")[2])
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.goto(f"{address}#/relay/../../elsewhere")
    expect(page.locator("h1")).to_have_text("Nothing at this address")


def test_the_published_harnesss_rows_say_what_they_lack_without_the_dataset(page, run, dataset, tmp_path, cli):
    theirs = ("sample_id", "sample_type", "model_name", "rid_chain", "target_state_id", "raw_llm_response")
    keys = (*theirs, "round_trip_num", "round_trip_direction")
    (folder := tmp_path / "published").mkdir()
    scores = [{}, {"score": 0.99, "odd": float("nan")}, {}, {"score": 0.5}]
    rows = [{key: row[key] for key in keys} | {"evaluation": score} for row, score in zip(run, scores, strict=True)]
    write_jsonl(folder / "results_subtitles_m.jsonl", rows)
    page.goto(view(cli, folder))
    page.click(".heat .jump")
    expect(page.get_by_text("with --input_path to add")).to_have_count(2)
    expect(page.locator("h2", has_text="Against step 2")).to_be_visible()
    view(cli, folder, "--input_path", dataset)
    page.reload()
    expect(page.locator("h2", has_text="Against the seed")).to_be_visible()
    expect(page.locator(".instruction p")).to_contain_text("Put it back.")


def test_a_site_replaces_a_site_and_nothing_else(relay, results, tmp_path, cli):
    relay("--model_names", "control-perfect")
    view(cli, results, "--output", site := tmp_path / "site")
    (site / "data" / "stale.js").write_text("")
    view(cli, results, "--output", site)
    assert len(list((site / "data").iterdir())) == 2 + 2  # The index, the tables and two relays.
    assert not any(str(tmp_path) in path.read_text() for path in (site / "data").iterdir())
    finished = cli("view", results, "--output", tmp_path)
    assert finished.status == 2
    assert "holds other files" in finished.err


def test_a_cheat_is_shown_as_not_verified(page, relay, dataset, results, cli):
    write_jsonl(dataset, [parcels()])
    relay("--model_names", "control-encode", "--num_round_trips", 1)
    page.goto(view(cli, results))
    expect(page.locator(".legend")).to_contain_text("0.0 verified")
    expect(page.get_by_text("catches plain copying only").first).to_contain_text("docrelay audit")
    page.locator("table.heat a").first.click()
    page.locator("a[href*='relay']").first.click()
    expect(page.get_by_text("edit not made")).to_be_visible()


def test_a_tool_loops_step_shows_its_calls_and_what_they_did(page, serve, relay, dataset, results, cli):
    write_jsonl(dataset, [environment(files={"distractor_context/notes.md": "Buy milk.\n"})])
    write = ("write_file", {"filename": "doc.srt", "content": captions().replace("line 2", "line 7")})
    first = calls(("read_file", {"filename": "doc.srt"}), write, ("delete_file", {"filename": "notes.md"}))
    serve([first, calls(("finish", {})), calls(write), "Done."])
    relay("--model_names", "agentic-m", "--num_round_trips", 1, "--unsafe_no_sandbox")
    page.goto(view(cli, results) + "#/model/agentic-m")
    page.get_by_role("link", name="one", exact=True).click()
    page.get_by_role("link", name="Step 1").click()
    page.get_by_role("link", name="notes.md").click()
    expect(page.locator(".code.gone")).to_have_text("Buy milk.")
    page.get_by_role("link", name="Trajectory").click()
    made = page.locator("summary", has_text="calls ")
    expect(made).to_contain_text(["read_file", "write_file", "delete_file", "finish"])
    made.nth(1).click()
    expect(page.locator("pre", has_text="line 7")).to_be_visible()
    page.locator(".strip a").last.click()
    expect(made).to_have_count(1)
    page.get_by_role("link", name="Damage and diff").click()
    expect(page.locator(".damage .exact")).to_have_text(["2", "7"])
