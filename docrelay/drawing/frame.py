"""From a document's coordinates to a panel's."""

from collections.abc import Callable, Iterable, Sequence
from math import ceil, floor, log10

from docrelay.drawing.panel import FAINT, RULE, Box, Panel, Point
from docrelay.scoring import number

_FARTHEST = 1e12


def coordinate(value: object) -> float | None:
    """A number that is safe to draw with. None for anything else."""
    found = number(str(value))
    return None if found is None else max(-_FARTHEST, min(_FARTHEST, found))


class Frame:
    """Fits points into a box, with y upwards. A point that falls outside later is drawn at the box's edge.

    `aspect` is the length of a unit of x in units of y. With None, each axis fills the box.
    """

    def __init__(self, points: Iterable[Point], box: Box, aspect: float | None = 1, least: float = 1e-6) -> None:
        extent = Box.around(list(points) or [(0, 0)])
        self.box = box
        self._middle = extent.x + extent.width / 2, extent.y + extent.height / 2
        self.x_scale = 0.88 * box.width / max(extent.width, least)
        self.y_scale = 0.88 * box.height / max(extent.height, least)
        if aspect is not None:
            self.y_scale = min(self.y_scale, self.x_scale / abs(aspect))
            self.x_scale = self.y_scale * aspect

    def __call__(self, point: Sequence[float]) -> Point:
        left, top, width, height = self.box
        x = left + width / 2 + (point[0] - self._middle[0]) * self.x_scale
        y = top + height / 2 - (point[1] - self._middle[1]) * self.y_scale
        return min(left + width, max(left, x)), min(top + height, max(top, y))

    def draw_axes(self, panel: Panel, x_label: Callable[[float], str], y_label: Callable[[float], str]) -> None:
        left, top, width, height = self.box
        for value in _ticks(self._middle[0], width / abs(self.x_scale), width / 110):
            x, _ = self((value, 0))
            panel.line([(x, top), (x, top + height)], RULE, 0.6)
            panel.text((x, top + height + 14), x_label(value), 10, FAINT, anchor="middle")
        for value in _ticks(self._middle[1], height / self.y_scale, height / 60):
            _, y = self((0, value))
            panel.line([(left, y), (left + width, y)], RULE, 0.6)
            panel.text((left - 4, y + 3), y_label(value), 10, FAINT, anchor="end")
        panel.rect(self.box, stroke=FAINT)


def round_step(span: float) -> float:
    """1, 2 or 5 times a power of ten, near `span`."""
    power = 10.0 ** floor(log10(span))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor * 1.4 >= span)


def _ticks(middle: float, span: float, count: float) -> list[float]:
    step = round_step(span / count)
    first = ceil((middle - span / 2) / step)
    return [round((first + n) * step, 12) for n in range(20) if (first + n) * step <= middle + span / 2]
