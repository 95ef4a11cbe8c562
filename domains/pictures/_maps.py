"""Places on a plain map: a graticule, a scale and names. There is no base map, which would need a network."""

from collections.abc import Sequence
from math import cos, radians

from docrelay.drawing import INK, Box, Frame, Panel, Point, clipped, text_width
from docrelay.drawing.frame import round_step

MAX_POSITIONS = 300_000
_STAGE = Box(62, 10, 528, 400)
_METRES_A_DEGREE = 111_195


def draw_map(panel: Panel, positions: Sequence[Point]) -> Frame:
    """An equirectangular map that holds the positions. Those beyond ±360 are taken as projected already."""
    extent = Box.around(positions)
    panel.height = _STAGE.height + 32
    panel.rect(_STAGE, "#f7f6f1")
    if max(abs(extent.x), abs(extent.y), abs(extent.x + extent.width), abs(extent.y + extent.height)) > 360:
        frame = Frame(positions, _STAGE, least=1)
        frame.draw_axes(panel, "{:.8g}".format, "{:.8g}".format)
        return frame
    frame = Frame(positions, _STAGE, max(0.1, cos(radians(extent.y + extent.height / 2))), least=0.001)
    frame.draw_axes(panel, lambda x: _degrees(x, 180, "EW"), lambda y: _degrees(y, 90, "NS"))
    if extent.height < 30:  # Over more, no one scale holds.
        metres = round_step(80 / frame.y_scale * _METRES_A_DEGREE)
        left, y = _STAGE.x + 10, _STAGE.y + _STAGE.height - 10
        right = left + metres / _METRES_A_DEGREE * frame.y_scale
        panel.line([(left, y - 4), (left, y), (right, y), (right, y - 4)])
        panel.text((left + 4, y - 4), f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m", 10)
    return frame


def _degrees(value: float, most: float, signs: str) -> str:
    return f"{abs(value):.7g}°{signs[value < 0]}" if abs(value) <= most else ""


def thinned(points: Sequence[Point]) -> list[Point]:
    """Without the points that lie within a pixel of the one before."""
    kept = list(points[:1])
    for x, y in points[1:]:
        if abs(x - kept[-1][0]) + abs(y - kept[-1][1]) >= 1:
            kept.append((x, y))
    return kept


def draw_names(panel: Panel, names: Sequence[tuple[Point, str]], colour: str = INK) -> None:
    """Each beside its point, unless it would cover another."""
    taken: list[Box] = []
    for (x, y), name in names[:300]:
        name = clipped(name, 130, 10)
        width = text_width(name, 10)
        box = Box(x + 12 if x + width + 24 < panel.width else x - 12 - width, y - 6, width, 12)
        if name and not any(_overlap(box, other) for other in taken):
            taken.append(box)
            panel.text((box.x, y + 3.5), name, 10, colour)


def _overlap(a: Box, b: Box) -> bool:
    return a.x < b.x + b.width and b.x < a.x + a.width and a.y < b.y + b.height and b.y < a.y + a.height
