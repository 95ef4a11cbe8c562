"""The contract of every domain that draws."""

import os
import subprocess
import sys
from functools import cache

import pytest
from lxml import etree

from docrelay.dataset.loading import bundled_environments
from docrelay.drawing.views import with_damage
from docrelay.editors.controls import damaged
from docrelay.scoring.reference import Reference
from domains import DOMAIN_NAMES, get_domain

DRAWN = [name for name in DOMAIN_NAMES if get_domain(name).drawing]
TRIES = 40 if os.environ.get("DOCRELAY_EXHAUSTIVE") else 3
SHAPES = {"svg", "g", "rect", "circle", "path", "text", "tspan", "image"}
MARKUP = "<script>x</script>&\"'\x07"


@cache
def starter(name):
    environment = bundled_environments()[name]
    return environment.seed, Reference(get_domain(name), environment.seed, environment.metadata)


def drawn(name, result):
    """The view, once each panel has been found to be plain, well-formed SVG."""
    seed, reference = starter(name)
    view = with_damage(reference.comparison(result), seed, result)
    assert [side for side in view["sides"] if "drawing failed" in side.get("reason", "")] == []
    for panel in panels(view, 0) + panels(view, 1):
        root = etree.fromstring(panel["body"] + panel["marks"] + "</svg>", etree.XMLParser(huge_tree=True))
        assert panel["width"] > 0 and panel["height"] > 0
        assert {etree.QName(node).localname for node in root.iter()} <= SHAPES
        assert all(target.startswith("data:image/") for target in root.xpath("//@href"))
    return view


def panels(view, side):
    return [row[side] for row in view["rows"] if row[side]]


def kinds(view, side):
    return {kind for panel in panels(view, side) for kind in panel["counts"]}


@pytest.mark.parametrize("name", DRAWN)
def test_an_intact_result_looks_like_its_seed_and_has_no_marks(name):
    view = drawn(name, starter(name)[0])
    assert view["rows"] and not view["unmarked"]
    assert panels(view, 0) == panels(view, 1)
    assert not any(panel["marks"] for panel in panels(view, 0))


@pytest.mark.parametrize("name", DRAWN)
def test_damage_is_marked_on_the_side_that_has_the_record(name):
    views = [drawn(name, damaged(starter(name)[0], attempt)) for attempt in range(TRIES)]
    assert any(kinds(view, 0) for view in views)
    assert not any("invented" in kinds(view, 0) or "lost" in kinds(view, 1) for view in views)


@pytest.mark.parametrize("name", DRAWN)
def test_an_empty_result_says_why_it_has_no_picture_and_the_seed_is_marked_as_lost(name):
    view = drawn(name, {file: content[:0] for file, content in starter(name)[0].items()})
    assert view["sides"][1]["reason"]
    assert kinds(view, 0) == {"lost"}


@pytest.mark.parametrize("name", [name for name in DRAWN if not get_domain(name).binary])
def test_markup_and_absurd_numbers_in_a_document_break_no_picture(name):
    seed = starter(name)[0]
    for old, new in [("e", MARKUP), ("1", "1e300"), ("2", "²")]:
        drawn(name, {file: new.join(text.rsplit(old, 12)) for file, text in seed.items()})


def test_scoring_imports_no_drawing():
    program = f"""
import sys, docrelay
from docrelay.dataset.loading import bundled_environments
from domains import get_domain
for name in {DRAWN}:
    get_domain(name)
seed = bundled_environments()["chess"].seed
docrelay.compare("chess", seed, seed)
drawing = ("domains.pictures", "docrelay.drawing", "verovio", "pygraphviz")
print([name for name in sys.modules if name.startswith(drawing)])
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "[]\n"
