"""One image of a picture, as SVG, with the place of each record in it."""

import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from docrelay.scoring import Record

Point = tuple[float, float]
WIDTH = 600  # Two panels of this width stand side by side at their full size.
INK, FAINT, RULE = "#1c2128", "#66707c", "#d0d5db"
_COLOUR = re.compile(r"#[0-9a-fA-F]{3,8}|[a-zA-Z]{3,20}")
_SAFE_IN_A_LINK = " =/:,;()>"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, points: Iterable[Point], margin: float = 0) -> "Box":
        xs, ys = zip(*points, strict=True)
        left, top = min(xs) - margin, min(ys) - margin
        return cls(left, top, max(xs) + margin - left, max(ys) + margin - top)


class Font(NamedTuple):
    size: float
    colour: str = INK
    bold: bool = False
    italic: bool = False


class Spot(NamedTuple):
    """Where a record stands: a box, or a line through points. With a `field`, only that field stands there."""

    record: Record
    shape: Box | tuple[Point, ...]
    field: str


@dataclass
class Panel:
    """Its methods take text and colours straight from a document, and neither can become markup or a link.

    `width` and `height` may be set once the content is known.
    """

    title: str
    width: float
    height: float
    shapes: list[str] = field(default_factory=list, init=False)
    spots: list[Spot] = field(default_factory=list, init=False)
    has_photograph: bool = field(default=False, init=False)

    def spot(self, record: Record | None, shape: Box | Sequence[Point], field: str = "") -> None:
        """Say where a record stands, so that damage to it is marked there."""
        if record is not None and shape:
            self.spots.append(Spot(record, shape if isinstance(shape, Box) else tuple(shape), field))

    def rect(self, box: Box, fill: str = "none", stroke: str = "", *, radius: float = 0) -> None:
        rounding = f' rx="{radius:g}"' if radius else ""
        self.shapes.append(f"<rect {box_attributes(box)}{rounding}{_paint(fill, stroke)}/>")

    def circle(self, centre: Point, radius: float, fill: str = "none", stroke: str = "") -> None:
        self.shapes.append(
            f'<circle cx="{centre[0]:.1f}" cy="{centre[1]:.1f}" r="{radius:.1f}"{_paint(fill, stroke)}/>'
        )

    def line(self, points: Sequence[Point], stroke: str = INK, width: float = 1, *, dashed: bool = False) -> None:
        dashes = ' stroke-dasharray="4 3"' if dashed else ""
        self.shapes.append(f'<path d="{outline(points)}"{_paint("none", stroke, width)}{dashes}/>')

    def polygon(self, points: Sequence[Point], fill: str, stroke: str = "", width: float = 1) -> None:
        self.path(outline(points) + "Z", fill, stroke, width)

    def path(self, data: str, fill: str = "none", stroke: str = "", width: float = 1) -> None:
        self.shapes.append(f'<path d="{as_xml(data)}"{_paint(fill, stroke, width)}/>')

    def text(
        self,
        at: Point,
        text: str,
        size: float = 12,
        fill: str = INK,
        *,
        anchor: str = "start",
        bold: bool = False,
        italic: bool = False,
    ) -> None:
        """`at` is on the baseline. `anchor` is `start`, `middle` or `end`."""
        self.shapes.append(f"<text{_place(at, anchor)}{_font(Font(size, fill, bold, italic))}>{as_xml(text)}</text>")

    def runs(self, at: Point, runs: Iterable[tuple[str, Font]], anchor: str = "start") -> None:
        """One line of text in several fonts."""
        spans = "".join(f"<tspan{_font(font)}>{as_xml(text)}</tspan>" for text, font in runs)
        self.shapes.append(f"<text{_place(at, anchor)}>{spans}</text>")

    def image(self, box: Box, data: bytes, media_type: str) -> None:
        """Browsers run no script and fetch nothing for an image, and its styles stay inside it."""
        if media_type == "image/svg+xml":  # As text, it compresses several times better.
            source = f"data:{media_type};charset=utf-8,{quote(data, safe=_SAFE_IN_A_LINK)}"
        else:
            self.has_photograph = True
            source = f"data:{as_xml(media_type)};base64,{b64encode(data).decode()}"
        self.shapes.append(f'<image {box_attributes(box)} preserveAspectRatio="none" href="{source}"/>')

    def body(self) -> str:
        """An SVG file, but for its marks and its closing tag."""
        width, height = round(self.width), round(self.height)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
            'font-family="Helvetica, Arial, sans-serif" stroke-linejoin="round" stroke-linecap="round" '
            f'fill-rule="evenodd"><rect width="{width}" height="{height}" fill="#fff"/>{"".join(self.shapes)}'
        )


def as_xml(text: str) -> str:
    return escape(_NOT_IN_XML.sub("\ufffd", text))


def outline(points: Iterable[Point]) -> str:
    return "M" + " ".join([f"{x:.1f},{y:.1f}" for x, y in points])


def box_attributes(box: Box) -> str:
    return f'x="{box.x:.1f}" y="{box.y:.1f}" width="{max(0, box.width):.1f}" height="{max(0, box.height):.1f}"'


def _place(at: Point, anchor: str) -> str:
    return f' x="{at[0]:.1f}" y="{at[1]:.1f}"' + (f' text-anchor="{anchor}"' if anchor in ("middle", "end") else "")


def _font(font: Font) -> str:
    style = f' font-size="{font.size:.3g}" fill="{_colour(font.colour)}"'
    if font.bold:
        style += ' font-weight="bold"'
    if font.italic:
        style += ' font-style="italic"'
    return style


def _paint(fill: str, stroke: str, width: float = 1) -> str:
    paint = f' fill="{_colour(fill)}"'
    if stroke:
        paint += f' stroke="{_colour(stroke)}"'
    if width != 1:
        paint += f' stroke-width="{width:.2g}"'
    return paint


def _colour(text: str) -> str:
    return text if _COLOUR.fullmatch(text) else FAINT
