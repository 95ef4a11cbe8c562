"""Each slide with its shapes in their places, over the speaker's notes."""

from typing import Any

from docrelay.drawing import FAINT, RULE, WIDTH, Box, Font, Panel, Picture, flow
from docrelay.scoring import Document, Record
from domains.pictures import _office as office

MOST_SLIDES, MOST_SHAPES = 60, 300
_POINTS_A_MILLIMETRE = 72 / 25.4


def draw(document: Document, picture: Picture) -> None:
    stated = next((office.millimetres(r["value"]) for r in document["setting"] if r.key == "slide size"), [])
    width, height = stated if len(stated) == 2 and min(stated) > 0 else (254, 190)
    scale = WIDTH / max(width, height)
    for slide in picture.excerpt(document.extra.get("slides", []), MOST_SLIDES, "slides", _records):
        title = slide.record.label or slide.name
        panel, stage = picture.panel(title), Box(0, 0, width * scale, height * scale)
        panel.spot(slide.record, stage)
        notes = []
        for shape in slide.shapes[:MOST_SHAPES]:
            if shape.records and shape.records[0][0] in ("note", "comment"):
                notes += [(record["text"], record, FAINT) for _, record in shape.records[:20]]
            elif shape.records:
                _draw_shape(panel, picture, shape.records, stage, scale)
        panel.rect(stage, stroke=FAINT)
        panel.height = flow(panel, stage.height + 3, [(f"{slide.name.capitalize()}.", None, FAINT), *notes], 10) + 3
    picture.note("The slides are an approximation, without their theme.")


def _records(slide: Any) -> list[Record]:
    return [slide.record, *(record for shape in slide.shapes for _, record in shape.records)]


def _draw_shape(panel: Panel, picture: Picture, records: list[tuple[str, Record]], stage: Box, scale: float) -> None:
    kind, shape = records[0]
    is_title = "title" in shape["placeholder"].lower() and "sub" not in shape["placeholder"].lower()
    sides = [side * scale for side in office.millimetres(shape["position"]) + office.millimetres(shape["size"])]
    usual = Box(20, 15 if is_title else 90, stage.width - 40, 65 if is_title else stage.height - 110)
    box = Box(*sides) if len(sides) == 4 else usual._replace(x=sides[0], y=sides[1]) if len(sides) == 2 else usual
    paragraphs = [record for name, record in records if name == "paragraph"][:500]
    cells = [paragraph for paragraph in paragraphs if paragraph.data.cell]
    point = scale / _POINTS_A_MILLIMETRE
    if kind == "picture":
        office.draw_picture(panel, picture, shape, box)
    elif kind == "chart":
        office.draw_stored_chart(panel, box, shape)
    elif cells:
        width, top = sum(office.millimetres(shape["columns"])) * scale or box.width, box.y
        for row in office.table_rows(cells, office.column_widths(shape, cells, width), Font(16 * point), point):
            row.draw(panel, box.x, top)
            top += row.height
        box = Box(box.x, box.y, width, top - box.y)
    else:
        if not shape["placeholder"]:
            panel.rect(box, stroke=RULE)
        has_bullets = bool(shape["placeholder"]) and "title" not in shape["placeholder"].lower()
        font = Font((34 if is_title else 22 if shape["placeholder"] else 18) * point, bold=is_title)
        _draw_text(panel, paragraphs, box, font, point, has_bullets)
    panel.spot(shape, box)


def _draw_text(panel: Panel, paragraphs: list[Record], box: Box, font: Font, point: float, has_bullets: bool) -> None:
    """Text that would overflow its shape is made smaller."""
    for shrink in (1, 0.8, 0.6, 0.45):
        own = font._replace(size=font.size * shrink)
        indents = [
            own.size * min(5, int(p["level"]) if p["level"].isdecimal() else 1) * has_bullets for p in paragraphs
        ]
        texts = [
            office.lines_of(paragraph, box.width - 10 - indent, own, point * shrink)
            for paragraph, indent in zip(paragraphs, indents, strict=True)
        ]
        if sum(office.height_of(lines, own) + 4 for lines in texts) <= box.height + 8:
            break
    top = box.y + 4
    for paragraph, lines, indent in zip(paragraphs, texts, indents, strict=True):
        area = Box(box.x + 5 + indent, top, box.width - 10 - indent, office.height_of(lines, own))
        if has_bullets and paragraph["text"]:
            panel.text((area.x - own.size * 0.7, top + own.size), "•", own.size)
        office.draw_lines(panel, lines, area, own, office.alignment(paragraph["layout"]))
        panel.spot(paragraph, Box(box.x + 2, top - 1, box.width - 4, area.height + 2))
        top += area.height + 4
