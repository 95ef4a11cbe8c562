"""Where marks fall, what the limits say, and what the engraver is given."""

import gzip
import json
import re
import sys
from base64 import b64decode
from contextlib import closing
from fractions import Fraction

import pytest
from lxml import etree

from docrelay.drawing.marks import STYLES
from docrelay.drawing.views import with_damage
from docrelay.grading.pictures import Seed, picture_of_damage
from docrelay.grading.pool import WorkerPool
from docrelay.scoring.reference import Reference
from domains import get_domain
from domains.pictures._notation import Staff, key_of


def view_of(domain, name, seed, result):
    return with_damage(Reference(get_domain(domain), {name: seed}).comparison({name: result}), {}, {})


def marked_texts(panel, kind):
    """The texts whose anchors lie inside a mark of this kind."""
    root = etree.fromstring(panel["body"] + panel["marks"] + "</svg>")
    marks = root.xpath(f"//*[@class='{kind}']/*[local-name()='rect']")
    boxes = [[float(mark.get(name)) for name in ("x", "y", "width", "height")] for mark in marks]
    return [
        text.text
        for text in root.iter("{*}text")
        if any(0 <= float(text.get("x")) - x <= w and 0 <= float(text.get("y")) - y <= h for x, y, w, h in boxes)
    ]


def table(rows):
    return "fruit,kilos\n" + "".join(f"{row}\n" for row in rows)


def test_each_kind_of_damage_is_marked_where_it_is():
    seed = table(["quince,11", "medlar,22", "damson,33", "sloe,44", "bullace,55"])
    [[left, right]] = view_of(
        "spreadsheet", "a.csv", seed, table(["bullace,55", "quince,19", "damson,33", "sloe,44", "fig,7"])
    )["rows"]
    assert marked_texts(left, "lost") == ["2", "medlar", "22"]
    assert (marked_texts(left, "changed"), marked_texts(right, "changed")) == (["11"], ["19"])
    assert marked_texts(right, "invented") == ["5", "fig", "7"]
    assert marked_texts(right, "moved") == ["1", "bullace", "55"]


def test_the_kinds_differ_in_more_than_colour():
    assert [len(set(part)) for part in zip(*STYLES.values(), strict=True)] == [4, 4, 4, 4]


def test_of_a_long_table_the_rows_round_the_damage_are_drawn():
    seed = table(f"tree {n},{n}" for n in range(3000))
    view = view_of("spreadsheet", "a.csv", seed, seed.replace("2900,2900", "2900,2901"))
    assert marked_texts(view["rows"][0][1], "changed") == ["2901"]
    assert view["sides"][0]["notes"] == ["Of over 200 rows, only the first and those round the damage are drawn."]


def test_an_excerpt_shows_the_same_place_on_the_side_that_has_no_mark():
    def sentences(numbers):
        return "".join(f"# sent_id = s{n}\n1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n\n" for n in numbers)

    view = view_of("treebank", "a.conllu", sentences(range(100)), sentences(n for n in range(100) if n != 80))
    titles = [[panel and panel["title"] for panel in row] for row in view["rows"]]
    assert titles[-3:] == [["s79", "s79"], ["s80", None], ["s81", "s81"]]
    assert all(ours == theirs for ours, theirs in titles[:-3])


def test_damage_that_no_panel_shows_is_counted():
    seed = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
    assert view_of("obj3d", "a.obj", "# by Wren\n" + seed, seed)["unmarked"] == [("comment", 1)]


def test_a_diagram_shows_the_position_at_a_changed_move():
    game = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 *\n\n"
    tags = '[White "A"]\n\n', '[White "B"]\n\n'
    view = view_of("chess", "a.pgn", game.join([*tags, ""]), tags[0] + game + tags[1] + game.replace("Bb5", "Bc4"))
    first, second = view["rows"]
    assert not first[0]["marks"]
    assert "After 3. Bb5" in second[0]["body"] and "After 3. Bc4" in second[1]["body"]
    assert "4. Ba4 is illegal here" in second[1]["body"]


def test_a_mark_follows_an_element_through_its_transforms():
    seed = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 584 584">
    <g transform="translate(100 50) scale(2)">
    <rect id="a" x="10" y="20" width="30" height="40" fill="red"/></g></svg>"""
    [[left, _]] = view_of("vector", "a.svg", seed, seed.replace("red", "blue"))["rows"]
    assert '<rect x="125.0" y="95.0" width="66.0" height="86.0"' in left["marks"]


def test_notes_are_barred_tied_and_spelled_in_their_key():
    music = r"m = { \key g \major \time 3/4 fis'2 f'2 f'4 r4 }"
    events = Reference(get_domain("musicsheet"), {"a.ly": music}).seed["event"]
    assert [key_of(event) for event in events if key_of(event) is not None] == [1]
    bars = Staff(1, (3, 4), Fraction(0)).engrave(events).split("<measure")[1:]
    assert [re.findall(r'(?:dur|accid|tie)="(\w+)"', bar) for bar in bars] == [
        ["2", "4", "n", "i"],
        ["4", "n", "t", "4", "4"],
    ]


COPIES = "".join(f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 10 + "</g>" for n in range(9))


@pytest.mark.parametrize(
    ("domain", "name", "text", "reason"),
    [
        ("graphviz", "a.dot", "digraph {" + " ".join(f"n{n};" for n in range(501)) + "}", "501 nodes, and the limit"),
        ("vector", "a.svg", f'<svg><rect id="g0" width="1" height="1"/>{COPIES}</svg>', "over 30,000 elements"),
        ("vector", "a.svg", '<svg><g id="a"><use href="#a"/></g></svg>', "contains itself"),
        ("geodata", "a.geojson", '{"type": "Feature", "properties": {"a": 1}, "geometry": null}', "no feature has"),
    ],
    ids=["too large", "copies of copies", "a loop", "no place"],
)
def test_what_cannot_be_drawn_says_why(domain, name, text, reason):
    assert reason in view_of(domain, name, text, text)["sides"][0]["reason"]


def test_a_missing_library_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    view = view_of("graphviz", "a.dot", "digraph { with -> no_library }", "")
    assert view["sides"][0]["reason"].endswith("pip install -e '.[pictures]'")


def test_a_drawing_that_runs_out_of_time_costs_only_itself():
    seed = Seed("digest", "spreadsheet", {"a.csv": table(f"tree {n},{n}" for n in range(3000))}, {})
    with closing(WorkerPool(1)) as pool:
        packed = [picture_of_damage(pool, seed, seed.files, seconds) for seconds in (0.001, 60)]
    late, timely = (json.loads(gzip.decompress(b64decode(each))) for each in packed)
    assert late["sides"][1]["reason"] == "the drawing ran out of its 0.001 s"
    assert timely["rows"]
