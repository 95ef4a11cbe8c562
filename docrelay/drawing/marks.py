"""Damage, laid over a panel. Each kind has its own colour, line and badge, so that none rests on colour alone."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from docrelay.drawing.panel import Box, Panel, Point, Spot, box_attributes, outline
from docrelay.scoring import Record
from docrelay.scoring.comparison import Comparison


class Style(NamedTuple):
    colour: str
    dashes: str
    badge: str
    sign: str


_DISC = "M-6.5,0a6.5,6.5 0 1 0 13,0a6.5,6.5 0 1 0-13,0"
STYLES = {
    "lost": Style("#c81e1e", "6 4", _DISC, "M-2.5,-2.5l5,5m0,-5l-5,5"),
    "invented": Style("#0b7a3b", "none", "M-6,-6h12v12h-12z", "M-3.5,0h7M0,-3.5v7"),
    "changed": Style("#b85c00", "9 3 1 3", "M0,-8L8,6H-8z", "M0,-3v3.5m0,3v.1"),
    "moved": Style("#1d4ed8", "1 4", "M0,-8L8,0L0,8L-8,0z", "M-3.5,0h7M1,-2.5L3.5,0L1,2.5"),
}


class Mark(NamedTuple):
    """`fault` is the same on both sides of a changed or moved record. `fields` are those that changed."""

    kind: str
    list_name: str
    fault: Record
    fields: frozenset[str] = frozenset()


Marks = Mapping[Record, list[Mark]]


def marks_of(comparison: Comparison) -> Marks:
    """Of the seed's records and the candidate's."""
    marks: dict[Record, list[Mark]] = {}

    def add(mark: Mark, *records: Record) -> None:
        for record in records:
            marks.setdefault(record, []).append(mark)

    for name, trace in comparison.traces.items():
        ours, theirs = comparison.seed[name], comparison.candidate[name]
        for place in trace.lost:
            add(Mark("lost", name, ours[place]), ours[place])
        for place in trace.invented:
            add(Mark("invented", name, theirs[place]), theirs[place])
        for old, new in trace.changed:
            before, after = ours[old], theirs[new]
            fields = frozenset(field for field in before.fields | after.fields if before[field] != after[field])
            add(Mark("changed", name, before, fields), before, after)
        for old, new in trace.moved:
            add(Mark("moved", name, ours[old]), ours[old], theirs[new])
    return marks


def placed(panel: Panel, marks: Marks) -> Iterator[tuple[Spot, Mark]]:
    """A change is marked on its fields where they have spots, and all other damage on the whole record."""
    spots = [(spot, mark) for spot in panel.spots for mark in marks.get(spot.record, ())]
    by_field = {mark for spot, mark in spots if spot.field in mark.fields}
    for spot, mark in spots:
        if spot.field in mark.fields if mark in by_field else not spot.field:
            yield spot, mark


def overlay(panel: Panel, found: list[tuple[Spot, Mark]]) -> str:
    """The marks as SVG. Badges of one kind that would cover each other are drawn once."""
    outlines: dict[str, list[str]] = {}
    badges: dict[tuple[int, int, str], str] = {}
    taken: Counter[tuple[int, int]] = Counter()
    zoom = min(1.6, max(1, panel.width / 750))  # A wide panel is shown smaller.
    edge = 8 * zoom
    for shape, kind in dict.fromkeys((spot.shape, mark.kind) for spot, mark in found):
        if isinstance(shape, Box):
            box = _inside(shape, panel)
            tint = ' fill="none"' if 3 * box.width * box.height > panel.width * panel.height else ""
            outlines.setdefault(kind, []).append(f'<rect {box_attributes(box)} rx="3"{tint}/>')
            x, y = box.x + box.width, box.y
        else:
            path = f'<path d="{outline(shape)}" fill="none"'
            halo = f'{path} stroke-width="9" stroke-opacity=".25" stroke-dasharray="none"/>'
            outlines.setdefault(kind, []).append(f"{halo}{path}/>")
            x, y = _middle(shape)
        x, y = min(panel.width - edge, max(edge, x)), min(panel.height - edge, max(edge, y))
        cell = round(x / 18), round(y / 18)
        if (*cell, kind) not in badges:
            badges[*cell, kind] = _badge(kind, x - 1.6 * edge * taken[cell], y, zoom)
            taken[cell] += 1
    groups = [_outlined(kind, shapes, panel.has_photograph) for kind, shapes in outlines.items()]
    return "".join([*groups, *badges.values()])


def key_image(kind: str) -> str:
    """A sample of one kind of mark, for a legend."""
    sample = _outlined(kind, ['<rect x="2" y="7" width="30" height="13" rx="3"/>']) + _badge(kind, 32, 9)
    size = 'width="42" height="23" stroke-linecap="round"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}><rect width="42" height="23" fill="#fff"/>{sample}</svg>'


def _outlined(kind: str, shapes: list[str], with_rim: bool = False) -> str:
    """A white rim sets a mark off from a photograph."""
    colour, dashes, _, _ = STYLES[kind]
    paint = f'fill="{colour}" fill-opacity=".13" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
    rim = f'<g fill="none" stroke="#fff" stroke-width="5">{"".join(shapes)}</g>' if with_rim else ""
    return f'{rim}<g class="{kind}" {paint}>{"".join(shapes)}</g>'


def _badge(kind: str, x: float, y: float, zoom: float = 1) -> str:
    colour, _, badge, sign = STYLES[kind]
    return (
        f'<g transform="translate({x:.0f} {y:.0f}) scale({zoom:.2g})" stroke="#fff"><path d="{badge}" fill="{colour}"/>'
        f'<path d="{sign}" fill="none" stroke-width="1.7"/></g>'
    )


def _inside(box: Box, panel: Panel) -> Box:
    """What lies off the panel is marked at its edge."""
    left, top = min(panel.width - 7, max(1, box.x)), min(panel.height - 7, max(1, box.y))
    right, bottom = min(panel.width - 1, box.x + box.width), min(panel.height - 1, box.y + box.height)
    return Box(left, top, max(6, right - left), max(6, bottom - top))


def _middle(points: tuple[Point, ...]) -> Point:
    (x1, y1), (x2, y2) = points[(len(points) - 1) // 2], points[len(points) // 2]
    return (x1 + x2) / 2, (y1 + y2) / 2
