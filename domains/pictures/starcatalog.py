"""A chart of the sky, with larger dots for brighter objects, and the catalogue's tables."""

import re
from math import cos, radians
from typing import NamedTuple

from docrelay.drawing import FAINT, INK, Box, Frame, Picture, Point, coordinate
from docrelay.scoring import Document, Record
from domains.pictures._maps import draw_names
from domains.pictures.spreadsheet import MOST_TABLES, draw_table

MAX_OBJECTS = 50_000
_TABLE = "(in)"
# For each axis, the start of its UCD and the usual names of its column.
_EQUATORIAL = (
    ("pos.eq.ra", r"_?ra(?:j2000|deg|hms|icrs|\W.*|_.*)?"),
    ("pos.eq.dec", r"_?dec?(?:j2000|deg|dms|icrs|\W.*|_.*)?"),
)
_GALACTIC = (("pos.galactic.lon", "_?glon"), ("pos.galactic.lat", "_?glat"))
_STAGE = Box(62, 10, 528, 380)


class Star(NamedTuple):
    position: Point
    magnitude: float | None
    name: str
    record: Record


def draw(document: Document, picture: Picture) -> None:
    stars, axes = _stars(document)
    picture.limit(len(stars), MAX_OBJECTS, "objects")
    if stars:
        _draw_sky(picture, stars, picture.seed.view(_stars)[0] or stars, axes)
    elif document["row"]:
        picture.note("There is no chart, since no columns give a position on the sky.")
    tables: dict[str, list[Record]] = {}
    for row in document["row"]:
        tables.setdefault(row[_TABLE], []).append(row)
    for name in picture.excerpt(list(tables), MOST_TABLES, "tables", tables.__getitem__):
        columns = {column.key: column for column in document["column"] if column[_TABLE] == name}
        draw_table(picture, name or "Table", columns, tables[name], hidden=_TABLE)


def _column(document: Document, ucd: str, names: str) -> str:
    by_ucd = (c.key for c in document["column"] if c["@ucd"].lower().replace("_", ".").startswith(ucd))
    by_name = (c.key for c in document["column"] if re.fullmatch(names, c.key[:40].lower()))
    return next(by_ucd, "") or next(by_name, "")


def _stars(document: Document) -> tuple[list[Star], str]:
    magnitude = _column(document, "phot.mag", r".*mag.*")
    name = _column(document, "meta.id;meta.main", r".*name|id") or _column(document, "meta.id", "")
    for axes, columns in (
        ("Right ascension and declination", _EQUATORIAL),
        ("Galactic longitude and latitude", _GALACTIC),
    ):
        across, up = (_column(document, *column) for column in columns)
        stars = []
        for row in document["row"]:
            x, y = _angle(row[across], in_hours=columns is _EQUATORIAL), _angle(row[up], in_hours=False)
            if x is not None and y is not None:
                stars.append(Star((x, y), coordinate(row[magnitude]), row[name], row))
        if stars:
            return stars, axes
    return [], ""


def _angle(text: str, in_hours: bool) -> float | None:
    """Degrees, from a decimal or from sexagesimal parts."""
    parts = [coordinate(part) for part in re.split(r"[\s:hdms°'\"]+", text[:60]) if part]
    if not parts or None in parts:
        return None
    if len(parts) == 1:
        return parts[0]
    size = sum(abs(part or 0) / 60.0**place for place, part in enumerate(parts))
    return size * (15 if in_hours else 1) * (-1 if text.startswith("-") else 1)


def _draw_sky(picture: Picture, stars: list[Star], seeds: list[Star], axes: str) -> None:
    panel = picture.panel("Sky", height=430)
    # A field that lies across 0° is kept in one piece.
    start = min(
        (0, -180), key=lambda cut: Box.around(((s.position[0] - cut) % 360, 0) for s in seeds).width.__round__(6)
    )

    def unwrapped(star: Star) -> Point:
        return (star.position[0] - start) % 360 + start, star.position[1]

    extent = Box.around(map(unwrapped, seeds))
    narrowing = max(0.1, cos(radians(extent.y + extent.height / 2)))
    frame = Frame(map(unwrapped, seeds), _STAGE, -narrowing, least=0.001)  # East is to the left.
    frame.draw_axes(panel, lambda x: f"{x % 360:.7g}°", lambda y: f"{y:+.7g}°" if abs(y) <= 90 else "")
    panel.text((_STAGE.x + _STAGE.width / 2, 422), axes, 11, FAINT, anchor="middle")
    known = [star.magnitude for star in seeds if star.magnitude is not None] or [0]
    faintest, span = max(known), max(1, max(known) - min(known))
    names = []
    for star in stars:
        brightness = 0.2 if star.magnitude is None else min(1.3, max(0, (faintest - star.magnitude) / span))
        point, radius = frame(unwrapped(star)), 1.8 + 4.5 * brightness
        panel.circle(point, radius, INK, "#fff")
        panel.spot(star.record, Box.around([point], radius + 4))
        names.append((point, star.name))
    draw_names(panel, names[:60], FAINT)
