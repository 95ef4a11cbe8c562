"""Pictures on the step page and in `diff --format html`, in headless Chromium."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest
from lxml import etree
from playwright.sync_api import expect

from docrelay.core.fences import write_files
from tests.support import environment, write_jsonl

TABLE = "fruit,kilos\nquince,11\nmedlar,22\n</script><b>sloe,33\n"
WORN = TABLE.replace("11", "19").replace("medlar,22\n", "")
DRAWING = """<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 90 90"
 onload="fetch('HOST/onload')"><script>fetch('HOST/script')</script><script href="HOST/source"/>
<style>@import "HOST/import"; @font-face { font-family: f; src: url(HOST/font) } text { font-family: f }
rect { fill: u\\72l(HOST/escaped#a) }</style>
<image href="HOST/image" width="9" height="9"/><use xlink:href="HOST/use#a"/>
<filter id="f"><feImage href="HOST/filter"/></filter><circle r="9" filter="url(#f)" style="fill: url('HOST/paint#a')"/>
<foreignObject width="9" height="9"><img xmlns="http://www.w3.org/1999/xhtml" src="HOST/html"/></foreignObject>
<a href="HOST/link"><set attributeName="href" to="HOST/set"/>
<rect width="90" height="90"/><text y="20">Old</text></a></svg>"""
GRAPH = """digraph { stylesheet="HOST/sheet"; URL="HOST/graph"
a [URL="HOST/link", image="HOST/image", shapefile="HOST/shape", fontname="f; src: url(HOST/font)", label="Old"]
b [label=<<table><tr><td href="HOST/cell"><img src="HOST/inner"/></td><td>x</td></tr></table>>]
c [label="\\" URL=\\"LINK\\" <script>x</script>"]; a -> b [href="HOST/edge"] }"""


@pytest.fixture
def listener():
    """The address of a loopback server, and the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def open_diff(page, cli, folder, seed, result):
    for name, text in (seed | result).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    finished = cli(
        "diff", *(folder / next(iter(side)).partition("/")[0] for side in (seed, result)), "--format", "html"
    )
    assert finished.status == 0 and finished.out.isascii()
    (folder / "page.html").write_text(finished.out)
    page.goto((folder / "page.html").as_uri())
    expect(page.locator("h1")).to_contain_text("→")


def images(page, count):
    found = page.locator(".pictures img")
    expect(found).to_have_count(count)
    assert found.evaluate_all("(all) => Promise.all(all.map((image) => image.decode().then(() => true)))")
    return found


def test_a_step_opens_on_the_seed_and_the_result_with_the_damage_marked(page, serve, relay, dataset, results, cli):
    write_jsonl(dataset, [environment(domain="spreadsheet", name="a.csv", text=TABLE, edits=1)])
    serve([write_files({"a.csv": text}) for text in (TABLE.upper(), WORN, TABLE.upper(), WORN)])
    relay("--model_names", "m")
    page.goto("file://" + cli("view", results).out.strip())
    assert len(list(results.glob("site/data/picture-*.js"))) == 2  # Of four steps.
    page.click(".heat .cell")
    page.get_by_role("link", name="one", exact=True).click()
    expect(page.locator("h1")).to_contain_text("one")
    page.goto(page.url + "/2")
    left, right = images(page, 2).all()
    expect(left).to_have_attribute("alt", "The seed, marked: 1 changed, 1 lost")
    expect(right).to_have_attribute("alt", "After step 2, marked: 1 changed")
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    page.get_by_label("Marks").uncheck()
    assert "lost" not in left.get_attribute("src")
    page.get_by_role("link", name="See the list").click()
    expect(page.locator(".damage li")).to_have_count(2)

    cli("view", results, "--no_pictures")
    assert not list(results.glob("site/data/picture-*.js"))


def test_the_page_of_two_files_has_pictures_damage_and_lines(page, cli, tmp_path):
    open_diff(page, cli, tmp_path, {"crop é.csv": TABLE}, {"crop.bak": WORN})
    images(page, 2)
    expect(page.locator("h1")).to_have_text("crop é.csv → crop.bak")
    expect(page.locator(".damage li")).to_have_count(2)
    page.locator(".damage a").first.click()
    expect(page.locator(".row.target")).to_contain_text("medlar")
    expect(page.locator(".diff")).to_contain_text("</script><b>sloe")


def test_a_wide_picture_opens_at_its_first_mark(page, cli, tmp_path):
    wide = "".join(",".join(f"{word} number {n}" for n in range(30)) + "\n" for word in ("heading", "first", "second"))
    open_diff(page, cli, tmp_path, {"a.csv": wide}, {"b.csv": wide.replace("second number 28", "second numeral 28")})
    images(page, 2)
    for frame in page.locator(".frame").all():
        assert frame.evaluate("(frame) => frame.scrollLeft") > 1000


def test_the_page_of_two_folders_says_why_a_file_has_no_picture(page, cli, tmp_path):
    seed = {"old/a.csv": TABLE, "old/same.csv": TABLE, "old/notes.txt": "Pick in May.\n"}
    open_diff(page, cli, tmp_path, seed, {"new/a.csv": "", "new/same.csv": TABLE, "new/notes.txt": "Pick in June.\n"})
    images(page, 1)
    expect(page.locator(".pictures .notice")).to_contain_text("No picture: it holds none of the records")
    expect(page.locator(".diff .file strong")).to_have_text(["a.csv", "notes.txt"])


@pytest.mark.parametrize(("suffix", "text"), [("svg", DRAWING), ("dot", GRAPH)], ids=["vector", "graphviz"])
def test_a_picture_is_inert_even_when_it_is_saved_and_opened_alone(
    page, browser, cli, tmp_path, listener, suffix, text
):
    host, asked = listener
    text = text.replace("HOST", host)
    open_diff(page, cli, tmp_path, {f"a.{suffix}": text}, {f"b.{suffix}": text.replace("Old", "New")})
    image = images(page, 2).first
    image.click()
    outer = unquote(image.get_attribute("src").partition(",")[2])
    inner = unquote(etree.fromstring(outer).xpath("//@href")[0].partition(",")[2])
    assert "Old" in inner
    assert not etree.fromstring(inner).xpath("//*[local-name()='a' or local-name()='script'] | //@onload")
    with browser.new_page() as unguarded:
        for name, source in (("outer", outer), ("inner", inner)):
            (tmp_path / f"{name}.svg").write_text(source, encoding="utf-8")
            unguarded.goto((tmp_path / f"{name}.svg").as_uri())
            unguarded.mouse.click(40, 40)
        assert asked == []
        # The document itself does call home, so the silence above is the picture's.
        (tmp_path / "raw.svg").write_text(DRAWING.replace("HOST", host))
        unguarded.goto((tmp_path / "raw.svg").as_uri())
        assert "/image" in asked
