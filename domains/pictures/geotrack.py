"""Tracks, routes and waypoints on a map, and the tracks' heights."""

from itertools import accumulate, pairwise
from math import cos, hypot, radians
from typing import NamedTuple

from docrelay.drawing import Box, CannotDraw, Frame, Picture, Point, coordinate
from docrelay.scoring import Document, Record
from domains.pictures._maps import MAX_POSITIONS, draw_map, draw_names, thinned

_COLOURS = ("#7a3fa0", "#16808c", "#55606b")
_KILOMETRES_A_DEGREE = 111.195


class Run(NamedTuple):
    """A segment or a route. `openers` are the records that start it."""

    kind: str
    openers: list[Record]
    points: list[tuple[Point, Record]]


def draw(document: Document, picture: Picture) -> None:
    runs = _runs(document)
    if not runs:
        raise CannotDraw("no point has coordinates")
    picture.limit(sum(len(run.points) for run in runs), MAX_POSITIONS, "points")
    seeds = picture.seed.view(_runs) or runs
    panel = picture.panel("Map")
    frame = draw_map(panel, [position for run in seeds for position, _ in run.points])
    names = []
    for place, (kind, openers, points) in enumerate(runs):
        line, colour = [frame(position) for position, _ in points], _COLOURS[place % len(_COLOURS)]
        if kind != "waypoint":
            panel.line(thinned(line), colour, 2.2, dashed=kind == "route")
            panel.circle(line[0], 4, "#fff", colour)
        for opener in openers:
            panel.spot(opener, Box.around(line[:1], 10))
        for (x, y), (_, record) in zip(line, points, strict=True):
            if kind == "waypoint":
                panel.polygon([(x, y), (x - 4.5, y - 10), (x + 4.5, y - 10)], "#35618f", "#fff")
            elif len(line) <= 300:
                panel.circle((x, y), 2, colour)
            panel.spot(record, Box(x - 7, y - 12, 14, 15) if kind == "waypoint" else Box.around([(x, y)], 5))
            if record["name"]:
                names.append(((x, y), record["name"]))
    draw_names(panel, names[::-1])
    _draw_profile(picture, _profile(runs), _profile(seeds))


def _runs(document: Document) -> list[Run]:
    runs: list[Run] = []
    for kind in ("track", "route", "waypoint"):
        runs.append(Run(kind, [], []))
        for record in document[kind]:
            x, y = coordinate(record["@lon"]), coordinate(record["@lat"])
            if x is not None and y is not None:
                runs[-1].points.append(((x, y), record))
            elif kind != "waypoint" and not (record["@lon"] or record["@lat"]):
                if runs[-1].points:
                    runs.append(Run(kind, [], []))
                runs[-1].openers.append(record)
    return [run for run in runs if run.points]


def _profile(runs: list[Run]) -> list[tuple[Point, Record]]:
    """Kilometres along the tracks or else the routes, and metres of height."""
    profile: list[tuple[Point, Record]] = []
    start = 0.0
    kind = "track" if any(run.kind == "track" for run in runs) else "route"
    for run in runs:
        if run.kind == kind:
            legs = (_kilometres(a, b) for (a, _), (b, _) in pairwise(run.points))
            distances = list(accumulate(legs, initial=start))
            start = distances[-1]
            for distance, (_, record) in zip(distances, run.points, strict=True):
                height = coordinate(record["ele"])
                if height is not None:
                    profile.append(((distance, height), record))
    return profile


def _kilometres(a: Point, b: Point) -> float:
    return _KILOMETRES_A_DEGREE * hypot((b[0] - a[0]) * cos(radians(a[1])), b[1] - a[1])


def _draw_profile(picture: Picture, profile: list[tuple[Point, Record]], seed: list[tuple[Point, Record]]) -> None:
    if len(profile) < 2:
        return
    panel = picture.panel("Elevation", height=170)
    length = profile[-1][0][0]  # One stray point adds any distance, so only the heights are the seed's.
    heights = [height for (_, height), _ in seed or profile]
    frame = Frame([(0, min(heights)), (length, max(heights))], Box(62, 10, 528, 136), None, least=0.01)
    line = [frame(point) for point, _ in profile]
    panel.polygon([(line[0][0], 146), *thinned(line), (line[-1][0], 146)], "#e6dcef")
    frame.draw_axes(panel, "{:g} km".format, "{:g} m".format)
    panel.line(thinned(line), _COLOURS[0], 1.6)
    for point, (_, record) in zip(line, profile, strict=True):
        panel.spot(record, Box.around([point], 5))
