"""GPX tracks, routes and waypoints."""

import re
from datetime import UTC, datetime
from math import dist
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    banded,
    by_alignment,
    by_key,
    divide,
    mean,
    number,
    plain_number,
    proportion,
    ratio,
    weighted,
)
from domains.readers.numbers import spell_number
from domains.readers.xml import HEADER, Node, Vocabulary, add_header, read_xml

_RECORDS = ("wpt", "trk", "rte", "trkseg", "trkpt", "rtept")
_WORDS = {"name", "cmt", "desc", "src", "sym", "type", "text", "version", "keywords"}
_MEASURES = {"lat", "lon", "ele", "minlat", "minlon", "maxlat", "maxlon"}
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,6}0*)?(?:Z|[+-]\d\d:?\d\d)?")


class Point(NamedTuple):
    position: tuple[float, float]
    name: str
    description: str
    elevation: float | None
    time: str | None
    temperature: float | None


class Track(NamedTuple):
    name: str
    segments: list[list[Point]]


def parse(files: Files, document: Document) -> None:
    for top in read_xml(files, document, "gpx", "wpt", "trk", "rte"):
        add_header(document, top, _GPX, _RECORDS)
        for node in top.find(*_RECORDS):
            _add(document, node, "route" if node.name in ("rte", "rtept") else "track", Track("", [[]]))


def _add(document: Document, node: Node, kind: str, track: Track) -> None:
    """A track, its segments and their points share one ordered list, where a point's place shows whose it is."""
    fields = _GPX.fields(node, _RECORDS)
    name = fields.get("name", "")
    if node.name in ("trk", "rte"):
        track = Track(name.lower(), [[]] if node.name == "rte" else [])
        kind = "route" if node.name == "rte" else "track"
        document.extra.setdefault(kind, []).append(track)
        document.add(
            kind, f"start of a {kind}", fields | node.misplaced("gpx"), node.line, label=name or "without a name"
        )
    elif node.name == "trkseg":
        track.segments.append([])
        document.add("track", "segment", fields | node.misplaced("trk"), node.line)
    else:
        point, where = _point(node, fields), f"{fields.get('@lat', '?')}, {fields.get('@lon', '?')}"
        if node.name == "wpt":
            document.add("waypoint", name or where, fields | node.misplaced("gpx"), node.line, data=point)
        else:
            fields |= node.misplaced("trkseg" if node.name == "trkpt" else "rte")
            key = f"point {name or point.time or where}"
            document.add(kind, key, fields, node.line, label=f"point {name or where}")
            if not track.segments:
                track.segments.append([])
            track.segments[-1].append(point)
    for child in node.find(*_RECORDS):
        _add(document, child, kind, track)


def _spell(name: str, value: str) -> str:
    if name == "time":
        return _instant(value) or value
    if name in _MEASURES:
        return plain_number(value)
    return value if name in _WORDS else spell_number(name, value)


_GPX = Vocabulary(_spell)


def _instant(text: str) -> str | None:
    try:
        moment = datetime.fromisoformat(text if _MOMENT.fullmatch(text) else "")
        return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat().replace("+00:00", "Z")
    except (ValueError, OverflowError):
        return None


def _point(node: Node, fields: dict[str, str]) -> Point:
    position = (number(node["lat"]) or 0.0, number(node["lon"]) or 0.0)
    name, description, time = (fields.get(name, "") for name in ("name", "desc", "time"))
    temperature = number(fields.get("extensions/TrackPointExtension/atemp"))
    return Point(position, name.lower(), description.lower(), number(fields.get("ele")), _instant(time), temperature)


def _waypoint_accuracy(a: Point, b: Point) -> float:
    position = banded(dist(a.position, b.position), {0.0001: 1, 0.001: 0.8, 0.01: 0.3})
    description = 1.0 if a.description == b.description else 0.8 * ratio(a.description, b.description)
    return (position + description) / 2 if a.description or b.description else position


def _structure(ours: list[Track], theirs: list[Track]) -> float:
    tracks = by_key(ours, theirs, lambda track: track.name)
    segments = tracks.mean(lambda a, b: ratio(list(map(len, a.segments)), list(map(len, b.segments))))
    names = ratio([track.name for track in ours], [track.name for track in theirs])
    return 0.4 * proportion(len(ours), len(theirs)) + 0.3 * names + 0.3 * segments


def _readings(pairs: list[tuple[float | None, float | None]], bands: dict[float, float], beyond: float) -> float:
    return mean(0.0 if a is None or b is None else banded(a - b, bands, beyond) for a, b in pairs if {a, b} != {None})


def _time_accuracy(ours: str | None, theirs: str | None) -> float:
    if ours == theirs:
        return 1.0
    return 0.3 if ours and theirs else 0.0


def _points(tracks: list[Track]) -> list[Point]:
    return [point for track in tracks for segment in track.segments for point in segment]


def _point_data(ours: list[Point], theirs: list[Point]) -> float:
    points = by_alignment(ours, theirs, lambda point: (round(point.position[0], 5), round(point.position[1], 5)))
    if not points:
        return 0.1 * proportion(len(ours), len(theirs)) if ours or theirs else 1.0
    elevation = _readings([(a.elevation, b.elevation) for a, b in points], {0.5: 1, 2: 0.7, 10: 0.3}, 0)
    temperature = _readings([(a.temperature, b.temperature) for a, b in points], {0.1: 1, 1: 0.7}, 0.3)
    time = mean(_time_accuracy(a.time, b.time) for a, b in points if a.time or b.time)
    sequence = divide(2 * len(points), len(ours) + len(theirs))
    return points.recall**2 * (0.6 * (0.4 * elevation + 0.4 * time + 0.2 * temperature) + 0.4 * sequence)


def formula(seed: Document, candidate: Document) -> Components:
    kind = "route" if "route" in seed.extra and not _points(seed.extra.get("track", [])) else "track"
    ours, theirs = seed.extra.get(kind, []), candidate.extra.get(kind, [])
    waypoints = by_key(seed.data("waypoint"), candidate.data("waypoint"), lambda point: point.name)
    return weighted(
        waypoint_coverage_score=(0.10, waypoints.jaccard),
        waypoint_accuracy_score=(0.10, waypoints.mean(_waypoint_accuracy)),
        track_structure_score=(0.15, _structure(ours, theirs)),
        trackpoint_data_score=(0.65, _point_data(_points(ours), _points(theirs))),
    )


DOMAIN = Domain(
    title="GPX tracks",
    about="Waypoints, routes and recorded tracks whose points have a position, elevation, time and sensor readings.",
    reads=("*.gpx",),
    typical=("*.gpx",),
    lists={
        "waypoint": "its position and every child element",
        "track": "a track, the start of a segment or a point, with every child element; times compare as instants",
        "route": "a route or one of its points, likewise",
        HEADER: "the metadata, or a namespace in use",
    },
    ordered=("track", "route"),
    drawing="domains.pictures.geotrack:draw",
    parse=parse,
    formula=formula,
    weighs=("waypoint", "track", "route"),
    scored_by="0.10 waypoint names + 0.10 waypoint accuracy + 0.15 track structure + 0.65 track points and readings.",
    departures=(
        "Where the seed has no track point, its routes are scored as tracks; the published reader skips routes.",
        "The same instant in another time zone is the same time.",
        "An XML slip costs what it spoiled, not the whole file.",
    ),
)
