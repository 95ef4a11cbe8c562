"""A seed and a result side by side, as data for a page."""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from pkgutil import resolve_name
from typing import Any

from docrelay.core.files import AnyFiles
from docrelay.drawing.marks import Mark, Marks, marks_of, overlay, placed
from docrelay.drawing.panel import Panel
from docrelay.drawing.picture import CannotDraw, Picture
from docrelay.scoring import Document, Domain
from docrelay.scoring.comparison import Comparison

View = dict[str, Any]
MAX_PICTURE_CHARACTERS = 8_000_000


def draw_seed(domain: Domain, seed: Document, files: AnyFiles) -> Picture:
    """Raises `CannotDraw`."""
    return _draw(domain, seed, Picture(files, seed))


def side_by_side(comparison: Comparison, seed: AnyFiles, result: AnyFiles, *, marked: bool = True) -> View:
    """`rows` pair the panels. A panel's `body`, its `marks` and `</svg>` make an SVG file.

    `sides` has each side's `notes`, and a `reason` if it has no picture. `unmarked` counts, by list, the damaged
    records that stand in no panel.
    """
    marks = marks_of(comparison) if marked else {}
    sides: list[View] = []
    panels: list[list[View]] = []
    shown: set[Mark] = set()
    for draw, files in ((_seed_picture, seed), (_result_picture, result)):
        try:
            picture = draw(comparison, files, marks)
        except CannotDraw as error:
            sides.append({"reason": str(error), "notes": []})
            panels.append([])
        else:
            sides.append({"notes": picture.notes})
            panels.append([_panel(panel, marks, shown) for panel in picture.panels])
    everything = dict.fromkeys(mark for found in marks.values() for mark in found)
    return {
        "sides": sides,
        "rows": list(_paired(*panels)),
        "unmarked": Counter(mark.list_name for mark in everything if mark not in shown).most_common(),
    }


def failed(reason: str) -> View:
    return {"sides": [{"reason": reason, "notes": []}] * 2, "rows": [], "unmarked": []}


def _seed_picture(comparison: Comparison, files: AnyFiles, marks: Marks) -> Picture:
    kept = comparison.seed.view(_kept_pictures)
    if kept:
        return kept[0]
    picture = _draw(comparison.domain, comparison.seed, Picture(files, comparison.seed, comparison.candidate, marks))
    if not picture.follows_damage:
        kept.append(picture)
    return picture


def _kept_pictures(seed: Document) -> list[Picture]:
    return []


def _result_picture(comparison: Comparison, files: AnyFiles, marks: Marks) -> Picture:
    if comparison.parse_error is not None:
        raise CannotDraw(f"it cannot be read ({comparison.parse_error[:300]})")
    return _draw(comparison.domain, comparison.candidate, Picture(files, comparison.seed, comparison.candidate, marks))


def _draw(domain: Domain, document: Document, picture: Picture) -> Picture:
    if domain.drawing is None:
        raise CannotDraw(f"there is no picture for {domain.title}")
    try:
        resolve_name(domain.drawing)(document, picture)
    except CannotDraw:
        raise
    except Exception as error:  # The other side, and the rest of the page, are still of use.
        raise CannotDraw(f"the drawing failed with {error!r}"[:300]) from error
    if not picture.panels:
        raise CannotDraw(f"it holds nothing to draw as {domain.title}")
    size = sum(len(shape) for panel in picture.panels for shape in panel.shapes)
    picture.limit(size, MAX_PICTURE_CHARACTERS, "characters as SVG")
    return picture


def _panel(panel: Panel, marks: Marks, shown: set[Mark]) -> View:
    found = list(placed(panel, marks))
    here = dict.fromkeys(mark for _, mark in found)
    shown.update(here)
    return {
        "title": panel.title[:200],
        "width": round(panel.width),
        "height": round(panel.height),
        "body": panel.body(),
        "marks": overlay(panel, found),
        "counts": dict(Counter(mark.kind for mark in here)),
    }


def _paired(ours: list[View], theirs: list[View]) -> Iterator[list[View | None]]:
    titles = ([panel["title"] for panel in side] for side in (ours, theirs))
    for _, start, end, other_start, other_end in SequenceMatcher(None, *titles, autojunk=False).get_opcodes():
        yield from map(list, zip_longest(ours[start:end], theirs[other_start:other_end]))
