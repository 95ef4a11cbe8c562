"""The kit that a domain's picture is drawn with. Nothing that scores imports it."""

from docrelay.drawing.frame import Frame, coordinate
from docrelay.drawing.grid import GridCell, GridRow, draw_grid
from docrelay.drawing.panel import FAINT, INK, RULE, WIDTH, Box, Font, Panel, Point
from docrelay.drawing.picture import CannotDraw, Picture
from docrelay.drawing.text import clipped, flow, text_width, wrapped

__all__ = [
    "FAINT",
    "INK",
    "RULE",
    "WIDTH",
    "Box",
    "CannotDraw",
    "Font",
    "Frame",
    "GridCell",
    "GridRow",
    "Panel",
    "Picture",
    "Point",
    "clipped",
    "coordinate",
    "draw_grid",
    "flow",
    "text_width",
    "wrapped",
]
