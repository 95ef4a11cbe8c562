"""One slide: its shapes, their paragraphs and tables, and its notes."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial

from docrelay.scoring import Record, distinct
from domains.office._ooxml.describing import describe, settings
from domains.office._ooxml.drawing import identity, millimetres, read_graphic
from domains.office._ooxml.drawing_text import TextStyle, read_spans
from domains.office._ooxml.markup import Node, integer
from domains.office._ooxml.package import Part
from domains.office._ooxml.spans import shortened, text_fields
from domains.office.pptx.inheritance import Inheritance, frame, role

_NOT_SHAPES = ("nvGrpSpPr", "grpSpPr", "extLst")
_PARAGRAPH_ORDER = (
    "lnSpc spcBef spcAft buClrTx buClr buSzTx buSzPct buSzPts buFontTx buFont buNone buAutoNum buChar buBlip tabLst "
    "defRPr"
)
_RUN_ORDER = "ln noFill solidFill gradFill effectLst highlight latin ea cs sym hlinkClick hlinkMouseOver"
_CELL_DEFAULTS = {"marL": "91440", "marR": "91440", "marT": "45720", "marB": "45720", "anchor": "t"}
_CELL_DEFAULTS |= {"gridSpan": "1", "rowSpan": "1"}


@dataclass(eq=False)
class Shape:
    """`name` is its own on the slide. `records` are the shape itself and its paragraphs, with their lists."""

    name: str
    id: str
    records: list[tuple[str, Record]] = field(default_factory=list)


@dataclass(eq=False)
class Slide:
    """`name` is such as `slide 3`. The notes and the comments are shapes too."""

    name: str
    id: str
    record: Record
    shapes: list[Shape] = field(default_factory=list)


class SlideReader:
    def __init__(self, slide: Slide, main: Part, part: Part, slide_names: Mapping[str, str]) -> None:
        self._slide, self._part, self._slide_names = slide, part, slide_names
        self._names: Counter[str] = Counter()
        self._main = main
        layout = part.related("slidelayout")
        self._inheritance = Inheritance(main, layout, layout.related("slidemaster"))

    def read_shapes(self, parent: Node, group: str = "") -> None:
        for node in parent.children:
            if node.name not in _NOT_SHAPES:
                self._read_shape(node, group)

    def read_notes(self) -> None:
        notes = self._part.related("notesslide")
        shape = self.new_shape("notes")
        master = notes.target(next((key for key, to in notes.relationships.items() if to.kind == "notesmaster"), ""))
        inheritance = Inheritance(self._main, master, master)
        for node in notes.root.find("p:sp"):
            if role(node) in ("body", ""):
                self._read_body("note", shape, node.child("p:txBody"), notes, partial(inheritance.text, node))

    def new_shape(self, name: str, shape_id: str = "") -> Shape:
        self._slide.shapes.append(Shape(distinct(name, self._names), shape_id))
        return self._slide.shapes[-1]

    def _read_shape(self, node: Node, group: str) -> None:
        part, names = self._part, identity(node)
        parents = self._inheritance.parents(node)
        shape = self.new_shape(role(node) or names["name"] or "shape", names["id"])
        place = f"{self._slide.name}, {shape.name}"
        table = node.child("a:graphic", "a:graphicData", "a:tbl")
        if node.tag == "p:grpSp":
            kind, fields = "shape", {"alternative text": names["descr"], "type": "group"}
        else:
            kind, fields = read_graphic(node, part, slides=self._slide_names, parents=parents)
        fields |= frame([node, *parents])
        fields |= {"placeholder": role(node), "name": "" if role(node) else names["name"], "group": group}
        if table:
            widths = [column["w"] for column in table.child("a:tblGrid").children]
            kind = "table"
            fields |= {"columns": millimetres(*widths), "style": _table_style(table.child("a:tblPr"), part), "size": ""}
        shape.records.append((kind, part.add(kind, place, fields, node, place, label=shape.name)))
        part.check_order(node.named("spPr"), "xfrm custGeom prstGeom noFill solidFill gradFill ln effectLst", place)
        if table:
            self._read_table(shape, table)
        elif node.tag == "p:grpSp":
            self.read_shapes(node, "in a group")
        else:
            self._read_body("paragraph", shape, node.child("p:txBody"), part, partial(self._inheritance.text, node))

    def _read_table(self, shape: Shape, table: Node) -> None:
        for row_number, row in enumerate(table.all("a:tr"), 1):
            if len(row.all("a:tc")) != len(table.child("a:tblGrid").children):
                self._part.fault("a table row's cells do not fit the grid", f"{self._slide.name}, {shape.name}")
            for column, cell in enumerate(row.all("a:tc"), 1):
                look = cell.child("a:tcPr")
                words = [settings(node, self._part, _CELL_DEFAULTS) for node in (cell, look)]
                words += [describe(child, self._part) for child in look.children]
                first = {"starts": "cell", "cell": " ".join(filter(None, words))}
                if column == 1:
                    first |= {"starts": "row", "row": f"height {millimetres(row['h'])}"}
                at = (len(self._slide.shapes), row_number, column)
                self._read_body("paragraph", shape, cell.child("a:txBody"), self._part, _in_table, first, at)

    def _read_body(
        self,
        kind: str,
        shape: Shape,
        body: Node,
        part: Part,
        style_at: Callable[[int], TextStyle],
        first: Mapping[str, str] = {},
        cell: tuple[int, int, int] | None = None,
    ) -> None:
        """`style_at` gives what each level inherits. `first` are more fields for the first paragraph."""
        owner = f"{self._slide.name}, {shape.name}"
        place = f"{owner}, row {cell[1]}, column {cell[2]}" if cell else owner
        style_at = cache(style_at)
        paragraphs = [
            (node, read_spans(node, part, style_at(_level(node)), self._slide_names)) for node in body.all("a:p")
        ]
        if body and not paragraphs:
            part.fault("a text body has no paragraph", place)
        while paragraphs and not paragraphs[-1][1] and not (cell and len(paragraphs) == 1):
            paragraphs.pop()  # Blank lines at the end are not seen.
        for node, spans in paragraphs:
            layout = node.child("a:pPr")
            part.check_order(layout, _PARAGRAPH_ORDER, place)
            if node.child("a:endParaRPr") and node.children[-1].tag != "a:endParaRPr":
                part.fault("text follows the end of a paragraph", place)
            for run in node.find("a:rPr"):
                part.check_order(run, _RUN_ORDER, place)
            level = _level(node)
            fields = text_fields(spans) | {"in": owner, "level": str(level + 1) if level else "", **first}
            fields["layout"] = ", ".join(style_at(level).in_words(layout, part))
            label = shortened(fields["text"].strip(), 40) or "(no text)"
            record = part.add(kind, fields["text"], fields, node, place, label=label, spans=spans, cell=cell)
            shape.records.append((kind, record))
            first = {}


def _level(paragraph: Node) -> int:
    return integer(paragraph.child("a:pPr")["lvl"])


def _in_table(_: int) -> TextStyle:
    """A table's style may make text bold or not, so saying either makes a difference."""
    return TextStyle({"b": "as the table's style has it"})


def _table_style(look: Node, part: Part) -> str:
    return " ".join(filter(None, [settings(look, part), *(describe(child, part) for child in look.children)]))
