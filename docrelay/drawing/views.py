"""A seed and a result side by side, as data for a page."""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from pkgutil import resolve_name
from typing import Any

from docrelay.core.files import AnyFiles
from docrelay.drawing.marks import Mark, Marks, marks_of, overlay, placed
from docrelay.drawing.panel import Box, Panel, Spot
from docrelay.drawing.picture import CannotDraw, Context, Picture
from docrelay.scoring import Document, Domain
from docrelay.scoring.comparison import Comparison

View = dict[str, Any]
"""`rows` pair the panels of the two sides. A panel's `body`, its `marks` and `</svg>` make an SVG file.

`sides` has each side's `notes` and `is_excerpt`, or a `reason` if it has no picture. `unmarked` counts, list by list,
the damaged records that stand in no panel.
"""
MAX_PICTURE_CHARACTERS = 8_000_000


def draw_alone(domain: Domain, document: Document, files: AnyFiles) -> Picture | CannotDraw:
    """One document, with nothing to compare it with."""
    kept = document.view(_kept_pictures)
    if "alone" not in kept:
        kept["alone"] = _draw(domain, document, Picture(files, Context([document])))
    return kept["alone"]


def with_damage(comparison: Comparison, seed_files: AnyFiles, result_files: AnyFiles) -> View:
    domain, seed, result = comparison.domain, comparison.seed, comparison.candidate
    marks = marks_of(comparison)
    context, kept = Context([seed, result], marks), seed.view(_kept_pictures)
    left = kept.get("beside any result") or _draw(domain, seed, Picture(seed_files, context))
    if isinstance(left, Picture) and not left.follows_damage:
        kept["beside any result"] = left = _without_result(left)
    if comparison.parse_error is not None:
        return side_by_side(left, CannotDraw(f"it cannot be read ({comparison.parse_error[:300]})"), marks)
    wanted = len(context.wanted)
    right = _draw(domain, result, Picture(result_files, context))
    if len(context.wanted) > wanted:  # The seed's excerpt must show those places too.
        left = _draw(domain, seed, Picture(seed_files, context))
    return side_by_side(left, right, marks)


def side_by_side(left: Picture | CannotDraw, right: Picture | CannotDraw, marks: Marks) -> View:
    shown: set[Mark] = set()
    sides: list[View] = []
    panels: list[list[View]] = []
    for picture in (left, right):
        if isinstance(picture, CannotDraw):
            sides.append({"reason": str(picture), "notes": []})
            panels.append([])
        else:
            sides.append({"notes": picture.notes, "is_excerpt": picture.is_excerpt})
            panels.append([_panel(panel, marks, shown) for panel in picture.panels])
    if any(side.get("is_excerpt") for side in sides) and all(panels):
        # What one excerpt has and the other lacks is no loss, unless it is marked.
        shared = {panel["title"] for panel in panels[0]} & {panel["title"] for panel in panels[1]}
        panels = [[panel for panel in side if panel["marks"] or panel["title"] in shared] or side for side in panels]
    everything = dict.fromkeys(mark for found in marks.values() for mark in found)
    return {
        "sides": sides,
        "rows": list(_paired(*panels)),
        "unmarked": Counter(mark.list_name for mark in everything if mark not in shown).most_common(),
    }


def failed(reason: str) -> View:
    return side_by_side(CannotDraw(reason), CannotDraw(reason), {})


def _kept_pictures(seed: Document) -> dict[str, Picture | CannotDraw]:
    """A seed meets many results, and is drawn once."""
    return {}


def _without_result(picture: Picture) -> Picture:
    copy = Picture({}, Context([picture.seed]))
    copy.panels, copy.notes = picture.panels, picture.notes
    return copy


def _draw(domain: Domain, document: Document, picture: Picture) -> Picture | CannotDraw:
    if domain.drawing is None:
        return CannotDraw(f"there is no picture for {domain.title}")
    try:
        resolve_name(domain.drawing)(document, picture)
        size = sum(len(shape) for panel in picture.panels for shape in panel.shapes)
        picture.limit(size, MAX_PICTURE_CHARACTERS, "characters as SVG")
    except CannotDraw as error:
        return error.with_traceback(None)
    except Exception as error:  # The other side, and the rest of the page, are still of use.
        return CannotDraw(f"the drawing failed with {error!r}"[:300])
    return picture if picture.panels else CannotDraw("it holds none of the records that the picture shows")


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
        "first_mark": round(min((_left_edge(spot) for spot, _ in found), default=0)),
        "counts": dict(Counter(mark.kind for mark in here)),
    }


def _left_edge(spot: Spot) -> float:
    return (spot.shape if isinstance(spot.shape, Box) else Box.around(spot.shape)).x


def _paired(ours: list[View], theirs: list[View]) -> Iterator[list[View | None]]:
    left, right = ([panel["title"] for panel in side] for side in (ours, theirs))
    for _, start, end, other_start, other_end in SequenceMatcher(None, left, right, autojunk=False).get_opcodes():
        yield from map(list, zip_longest(ours[start:end], theirs[other_start:other_end]))
