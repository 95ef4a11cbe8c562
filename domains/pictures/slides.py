"""Each slide with its text in reading order and its figures at the side, over the speaker's notes."""

from docrelay.drawing import FAINT, INK, RULE, WIDTH, Box, Panel, Picture, clipped, wrapped
from docrelay.scoring import Document, Record

MOST_SLIDES, MOST_ELEMENTS = 60, 80
_HEIGHT, _MARGIN, _FIGURE = 338, 28, 170
_SIZES = {"title": 22, "subtitle": 16}


def draw(document: Document, picture: Picture) -> None:
    slides: list[list[Record]] = []
    for element in document["element"]:
        if element.data.kind == "title" or not slides:
            slides.append([])
        slides[-1].append(element)
    for slide in picture.excerpt(slides, MOST_SLIDES, "slides", lambda slide: slide):
        elements = picture.excerpt(slide, MOST_ELEMENTS, "lines of a slide", lambda element: [element])
        _draw_slide(picture.panel(slide[0]["title"]), elements)


def _draw_slide(panel: Panel, elements: list[Record]) -> None:
    figures = [element for element in elements if element.data.kind in ("image", "chart")]
    top = 18.0
    for element in elements:
        kind = element.data.kind
        width = WIDTH - 2 * _MARGIN - (_FIGURE + 12 if figures and kind != "title" else 0)
        if kind == "row":
            top = _draw_row(panel, element, top, width)
        elif kind not in ("image", "chart", "notes", "rule", "table"):
            top = _draw_text(panel, element, top, width, _SIZES.get(kind, 14), INK)
    bottom = max(_HEIGHT, top + 14, 90 + 30 * len(figures))
    for place, figure in enumerate(figures):
        height = min(130, (bottom - 90) / len(figures))
        box = Box(WIDTH - _MARGIN - _FIGURE, 76 + place * height, _FIGURE, height - 6)
        panel.rect(box, "#f1f3f5", RULE)
        name = clipped(f"{figure.data.kind}: {figure[figure.data.kind]}", _FIGURE - 8, 10)
        panel.text((box.x + _FIGURE / 2, box.y + height / 2), name, 10, FAINT, anchor="middle", italic=True)
        panel.spot(figure, box)
    panel.rect(Box(0.5, 0.5, WIDTH - 1, bottom), stroke=FAINT)
    bottom += 6
    for element in elements:
        if element.data.kind == "notes":
            bottom = _draw_text(panel, element, bottom, WIDTH - 2 * _MARGIN, 10, FAINT)
    panel.height = bottom


def _draw_text(panel: Panel, element: Record, top: float, width: float, size: float, colour: str) -> float:
    kind = element.data.kind
    indent = 16 + 20 * min(6, element.data.level) if kind == "bullet" else 0
    lines = wrapped(element[kind], (width - indent) / (1.07 if kind == "title" else 1), size, 12)
    if indent:
        panel.text((_MARGIN + indent - 12, top + size), "•", size)
    for place, line in enumerate(lines):
        at = _MARGIN + indent, top + size * (1 + 1.25 * place)
        panel.text(at, line, size, colour, bold=kind == "title", italic=kind == "subtitle")
    height = size * 1.25 * len(lines)
    panel.spot(element, Box(_MARGIN - 4, top - 1, width + 8, height + 3))
    return top + height + size * 0.5


def _draw_row(panel: Panel, element: Record, top: float, width: float) -> float:
    cells = element["row"].split("|")[:20]
    for place, text in enumerate(cells):
        box = Box(_MARGIN + place * width / len(cells), top, width / len(cells), 21)
        panel.rect(box, stroke=RULE)
        panel.text((box.x + 4, top + 15), clipped(text, box.width - 8, 11), 11)
    panel.spot(element, Box(_MARGIN, top, width, 21))
    return top + 21
