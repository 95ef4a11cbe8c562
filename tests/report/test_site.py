"""What a reader does with the site, in headless Chromium. Its sites are written once and shared."""

import csv
import io
import json
import random
import shutil
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import docrelay
from docrelay.api.tables import open_analysis
from docrelay.cli import main
from docrelay.core.fences import write_files
from docrelay.core.rounding import rounded
from docrelay.dataset.environment import Environment
from docrelay.report.formats import as_csv, for_people
from docrelay.report.headline import headline
from docrelay.report.tables.reconstruction import curves, rankings
from docrelay.results.folder import ResultsFolder
from tests.support import captions, environment, write_jsonl

LONG = " ".join(f"word{number}" for number in range(900))
SEED = captions(100).replace("line 3:", f"line 3: {LONG}")
NOTES = "Buy milk.\nCall the harbour master.\n"
# The last two differ in the third decimal only, and one name is a spreadsheet's formula.
LEVELS = {"=m0": 99, "m1": 90, "m2": 85, "m3": 80, "m4": 71.25, "m5": 63.35, "m6": 50, "m7": 40, "m8": 30.001, "m9": 30}


def row(model, sample, domain, k, **more):
    """With the keys that the published harness writes."""
    return {
        "sample_id": sample,
        "sample_type": domain,
        "model_name": model,
        "rid_chain": [f"{model} {sample} {n}" for n in range(1, k + 1)],
        "round_trip_num": (k + 1) // 2,
        "round_trip_direction": "forward" if k % 2 else "backward",
        "target_state_id": "edit1" if k % 2 else "basic_state",
        "raw_llm_response": "",
        "evaluation": {},
        **more,
    }


def site_of(folder, rows):
    write_jsonl(folder / "results_all_m.jsonl", rows)
    assert main(["view", str(folder)]) == 0
    return f"file://{folder}/site/index.html#/"


def ten_models(folder, domains):
    """As the published harness would leave them. Each model's mean is its level."""
    rows = []
    for model, level in LEVELS.items():
        for number in range(domains):
            spread = (number / (domains - 1) - 0.5) * (-1 if model == "m9" else 1)
            steps = [{}, {"score": (level + spread) / 100}]
            rows += [row(model, f"e{number}", f"d{number}", k, evaluation=step) for k, step in enumerate(steps, 1)]
    return site_of(folder, rows)


@pytest.fixture(scope="module")
def ten(tmp_path_factory):
    return ten_models(tmp_path_factory.mktemp("ten"), domains=4)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    scores = {k: {} if k % 2 else {"score": 1 - k / 20} for k in range(1, 11)}
    rows = [row("m", sample, "subtitles", k, evaluation=scores[k]) for sample in ("one", "two") for k in scores]
    return site_of(tmp_path_factory.mktemp("published"), rows)


@pytest.fixture(scope="module")
def worn(tmp_path_factory):
    """A relay whose rows keep 50 entries that name no file, as the first release wrote them, and one that copies."""
    folder = tmp_path_factory.mktemp("worn")
    ResultsFolder(folder).store(Environment.from_row(environment(text=SEED, files={"distractor_context/n.md": NOTES})))
    cues = SEED.rstrip("\n").split("\n\n")
    split = {"early.srt": "\n\n".join(cues[:70]), "late.srt": "\n\n".join(cues[70:]).replace("line 99:", "line 9x:")}
    first = SEED.replace("word5 ", "ward5 ")
    for number in range(10, 70):
        first = first.replace(f"line {number}:", f"verse {number}:")
    second = first.replace("word800", "word806").replace(cues[90] + "\n\n", "")
    documents = [split, {"doc.srt": first, "n.md": NOTES.replace("milk", "silk")}, split, {"doc.srt": second}]
    ours = {"format_version": 1, "simulated": True, "status": "ok", "shortcut": False}
    rows = []
    for k, files in enumerate(documents, 1):
        step = row("m", "one", "subtitles", k, raw_llm_response=write_files(files), relay_id="r", **ours)
        if k % 2 == 0:
            step["evaluation"] = docrelay.compare("subtitles", {"doc.srt": SEED}, {"doc.srt": files["doc.srt"]})
            kept = step["evaluation"]["damage"][:50]
            step["evaluation"]["damage"] = [{key: entry[key] for key in entry if key != "file"} for entry in kept]
        rows.append(step | ({"collateral_damage": ["n.md"], "answered_by": ["m-2026"]} if k == 2 else {}))
        copied = {"raw_llm_response": write_files({"doc.srt": SEED}), "relay_id": "c", "shortcut": k % 2 == 1}
        rows.append(row("copier", "one", "subtitles", k, evaluation={"score": 1}, **ours | copied))
    return site_of(folder, rows)


def visit(page, address):
    page.goto(address)
    expect(page.locator("main")).to_have_attribute("data-address", "#" + address.partition("#")[2])


def open_step(page, worn, place):
    visit(page, worn + "model/m")
    visit(page, worn[:-2] + page.get_by_role("link", name="one", exact=True).get_attribute("href") + place)


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def test_no_row_of_a_long_table_is_dropped(tmp_path):
    ten_models(tmp_path, domains=51)
    tables = json.loads((tmp_path / "site/data/tables.js").read_text().partition(",")[2].removesuffix(");\n"))["tables"]
    assert [len(table["rows"]) for table in tables if table["name"] == "domains"] == [510]


def test_a_table_sorts_stays_labelled_and_downloads(page, ten):
    page.set_viewport_size({"width": 400, "height": 600})
    visit(page, ten + "tables/domains")
    heading = page.locator("th", has_text="RS@k")
    for _ in range(2):
        heading.locator("button").click()
    expect(heading).to_have_attribute("aria-sort", "descending")
    header, *rows = csv.reader(io.StringIO(downloaded(page, page.get_by_text("Download CSV")).decode("utf-8-sig")))
    scores = [float(each[header.index("RS@k")]) for each in rows]
    assert (len(scores), scores) == (40, sorted(scores, reverse=True))
    assert rows[0][0] == "'=m0"
    assert "scorer:published" in rows[0][header.index("signature")]

    frame = page.locator(".scroll")
    frame.evaluate("node => node.scrollTo(9999, 300)")
    box = frame.bounding_box()
    assert heading.bounding_box()["y"] == pytest.approx(box["y"], abs=1)
    assert page.locator("tbody th").first.bounding_box()["x"] == pytest.approx(box["x"], abs=1)
    page.reload()
    expect(heading).to_have_attribute("aria-sort", "descending")
    assert frame.evaluate("node => node.scrollTop") == 300
    page.locator("tbody a", has_text="=m0").first.dispatch_event("click")
    expect(page.locator("h1")).to_have_text("=m0")


def test_ten_models_are_told_apart_and_neighbours_are_compared(page, ten):
    visit(page, ten)
    assert len(set(page.locator(".chart .line").evaluate_all("all => all.map(e => getComputedStyle(e).stroke)"))) == 10
    expect(page.locator(".chart .label")).to_have_text(list(LEVELS))
    heights = page.locator(".chart .label").evaluate_all("all => all.map(label => +label.getAttribute('y'))")
    assert all(lower - upper >= 13.9 for upper, lower in pairwise(heights))
    leads = page.locator("#table-ranking tbody td:last-child").all_text_contents()
    assert [lead.partition(":")[0] for lead in leads] == [*["yes"] * 8, "too close to tell", ""]

    page.get_by_label("Show m3").uncheck()
    expect(page.locator(".chart .line")).to_have_count(9)
    drawing = ElementTree.fromstring(downloaded(page, page.get_by_text("Download SVG")))
    assert {"m2", "m3", "m4"} & set(drawing.itertext()) == {"m2", "m4"}
    assert downloaded(page, page.get_by_text("Download PNG")).startswith(b"\x89PNG")

    page.get_by_text("Worst first").click()
    expect(page.locator(".heat tbody th").first).to_have_text("d0")
    expect(page.locator(".heat tbody th").last).to_have_text("d3")


def test_a_figure_is_rounded_one_way_everywhere(page, ten):
    visit(page, ten)
    folder = ten.removeprefix("file://").partition("/site/")[0]
    analysis = open_analysis([folder], None, None)
    [ranking] = rankings(analysis, curves(analysis).frame)
    assert ",63.35," in as_csv(ranking.frame)
    reports = [for_people([ranking], style) for style in ("terminal", "markdown", "latex")]
    for text in (page.inner_text(".legend"), page.inner_text("#table-ranking"), headline(Path(folder)), *reports):
        assert "71.3" in text
        assert "63.4" in text
    dice = random.Random(0)
    values = [dice.randint(-2000, 2000) / 20 + dice.choice([0, 1e-13, -1e-13, 1e-4, -1e-4]) for _ in range(2000)]
    assert page.evaluate("values => values.map(points)", values) == [rounded(value) for value in values]
    assert [rounded(value) for value in (63.35 - 1e-14, 71.25, 63.346, -0.01)] == ["63.4", "71.3", "63.3", "0.0"]


def test_nothing_is_cut_off_in_print(page, ten, published):
    furthest = """() => Math.max(...[...document.querySelectorAll("main :is(th, td, svg, svg text)")]
        .map((node) => node.getBoundingClientRect().right))"""
    for address in (ten, published + "tables/endings", published):
        page.emulate_media(media="screen")
        page.set_viewport_size({"width": 1400, "height": 900})
        visit(page, address)
        # Nothing is drawn again for paper, so what the wide screen drew must fit.
        page.evaluate("document.querySelectorAll('.chart').forEach((node) => node.replaceWith(node.cloneNode(true)))")
        page.set_viewport_size({"width": 680, "height": 900})
        page.emulate_media(media="print")
        assert page.evaluate(furthest) <= 680.5
        assert page.evaluate("[...document.querySelectorAll('.scroll')].every(e => e.scrollHeight <= e.clientHeight)")


def test_what_the_published_harness_lacks_is_hidden_or_explained(page, published):
    visit(page, published)
    expect(page.get_by_text("docrelay rescore does")).to_be_visible()
    visit(page, published + "tables")
    expect(page.locator(".lacking")).to_contain_text("Records intact. The published harness's rows have no fidelity")
    expect(page.locator(".lacking")).to_contain_text("Difficulty by operation")
    addresses = page.locator(".list a").evaluate_all("links => links.map(link => link.href)")
    titles = set()
    for address in [published, published + "model/m", *addresses]:
        visit(page, address)
        titles.add(page.title())
        headings = page.locator("thead th").all_text_contents()
        assert headings
        assert not {"shortcuts", "no shortcuts", "fidelity", "harmed distractors"} & set(headings)
        assert not {"-", "–"} & set(page.locator("tbody td").all_text_contents())
        assert "@20" not in page.inner_text("main")
        assert "step 20" not in page.inner_text("main")
    assert len(titles) == len(addresses) + 2


def test_the_chart_is_read_with_keys_or_as_a_table(page, published):
    visit(page, published)
    page.locator(".chart").focus()
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".legend strong")).to_have_text("60.0")
    expect(page.locator(".chart")).to_have_attribute("aria-valuetext", "Step 8: m 60.0")
    page.get_by_text("All values").click()
    expect(page.locator("details td")).to_have_text(["90.0", "80.0", "70.0", "60.0", "50.0"])


def test_terms_are_explained_and_copying_and_simulation_are_never_hidden(page, worn):
    visit(page, worn)
    assert {"seed", "relay", "No shortcuts", "critical failure"} <= set(page.locator("dfn").all_text_contents())
    expect(page.locator("#table-ranking h2")).to_have_text("Scores")
    expect(page.locator(".heat .cell").first).to_have_text("100.0‡")
    for place in ("model/copier", "model/copier/subtitles"):
        visit(page, worn + place)
        expect(page.locator(".figures div", has_text="No shortcuts").locator("dd")).to_have_text("0.0")
    page.get_by_role("link", name="Step 1").click()
    page.locator(".strip a").nth(1).click()
    expect(page.locator(".notice strong")).to_have_text(["Simulated.", "After a shortcut: "])
    open_step(page, worn, "/2")
    expect(page.locator("dfn", has_text="Fidelity")).to_be_visible()
    expect(page.locator(".figures")).to_contain_text("m-2026")


def test_all_damage_is_listed_with_what_is_new_and_leads_to_its_line(page, worn):
    open_step(page, worn, "/4/changes")
    entries = page.locator(".damage li")
    expect(entries).to_have_count(62)
    expect(page.locator(".chip")).to_have_text(["62 in all", "2 new", "60 inherited", "1 lost", "61 changed"])
    expect(entries.first).to_contain_text("lostnew")
    # Its row words it as it worded the older fault at the start of the same long cue.
    expect(entries.nth(1).locator("ins .exact")).to_have_text(["a", "6"])
    assert len(entries.nth(1).inner_text()) < 600
    expect(entries.nth(2)).to_contain_text("since step 2")

    number = next(n for n, line in enumerate(SEED.splitlines(), 1) if line.startswith("line 69:"))
    link = page.get_by_role("link", name=f"doc.srt, line {number}", exact=True)
    link.click()
    for _ in ("as clicked", "as a shared address"):
        expect(page.locator(".row.target")).to_be_in_viewport()
        expect(page.locator(".row.target mark")).to_have_text(["line", "verse"])
        page.reload()
    page.go_back()
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()
    page.get_by_role("button", name="1 lost").click()
    expect(entries).to_have_count(1)


def test_a_split_file_is_no_loss_and_a_changed_distractor_has_a_diff(page, worn):
    open_step(page, worn, "/1/changes")
    expect(page.locator(".file").first).to_contain_text("moved to early.srt, late.srt")
    expect(page.locator(".code.gone")).to_have_count(1)
    expect(page.locator(".exact")).to_have_text(["9", "x"])
    page.locator(".strip a").nth(1).click()
    page.get_by_role("link", name="n.md").click()
    expect(page.locator(".diff mark")).to_have_text(["milk", "silk"])


def test_marked_texts_keep_every_character(page, worn):
    visit(page, worn)
    dice = random.Random(1)
    pairs = [[" ".join(dice.choices("ab語😀.", k=dice.randint(0, 12))) for _ in range(2)] for _ in range(300)]
    joined = "pairs => pairs.map(pair => [0, 1].map(n => stretchesOf(...pair).map(each => each[n]).join('')))"
    assert page.evaluate(joined, pairs) == pairs


def test_the_reader_keeps_the_tab_the_place_and_the_focus(page, worn):
    open_step(page, worn, "/2/reply")
    page.locator(".strip a").nth(3).press("Enter")
    expect(page.locator("h1")).to_contain_text("Step 4")
    expect(page.locator(".tabs [aria-current]")).to_have_text("Reply")
    expect(page.locator(".strip [aria-current]")).to_be_focused()
    assert page.title().startswith("Step 4: undoing “edit1” · Reply · one")

    visit(page, worn)
    cell = page.locator(".heat .cell").last
    cell.focus()
    scrolled = page.evaluate("scrollY")
    assert scrolled > 0
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("subtitles")
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(cell).to_be_focused()
        assert page.evaluate("scrollY") == scrolled


def test_a_piece_that_failed_to_load_is_tried_again(page, published, tmp_path):
    site = shutil.copytree(published.removeprefix("file://").rpartition("/index")[0], tmp_path / "site")
    piece = site / "data" / "tables.js"
    whole = piece.read_text()
    piece.write_text("")
    visit(page, f"file://{site}/index.html#/tables/rs")
    expect(page.locator("h1")).to_have_text("This page cannot be shown")
    piece.write_text(whole)
    page.get_by_text("Try again").click()
    expect(page.locator("h1")).to_have_text("RS@k")
