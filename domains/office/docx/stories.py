"""A story is a flow of paragraphs and tables: the body, a header, a note, a comment or a text box."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from docrelay.scoring import number
from domains.office._ooxml.describing import describe
from domains.office._ooxml.drawing import identity, millimetres, read_graphic
from domains.office._ooxml.markup import Node, integer
from domains.office._ooxml.package import Part
from domains.office._ooxml.reading import all_text
from domains.office._ooxml.spans import ANCHORS, FIELDS, TRACKED, Span, joined, point, shortened, text_fields
from domains.office.docx.properties import REVISIONS, in_words, properties
from domains.office.docx.runs import DRAWINGS, UNSEEN, RunReader, content_control, revisions_in
from domains.office.docx.styles import Styles, TableStyle, table_look

_EMU_A_TWIP = 635
_NOT_BLOCKS = {*UNSEEN, "w:sectPr", "w:tcPr"}


@dataclass(frozen=True)
class Where:
    """The list that paragraphs go in, their place (the body numbers its own), and the fields that they all get."""

    kind: str = "paragraph"
    place: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    cell: tuple[int, int, int] | None = None
    table_style: TableStyle = field(default_factory=dict)


@dataclass(frozen=True)
class Reference:
    """The mark of a note or a comment, and the word that it follows."""

    node: Node
    word: str
    place: str


class Story:
    """Adds the records of one part. What it refers to in other parts is left in `references` and `commented`."""

    def __init__(self, part: Part, styles: Styles) -> None:
        self.references: list[Reference] = []
        self._part, self._styles = part, styles
        self._runs = RunReader(part, styles)
        self.commented = self._runs.commented
        self._counts: Counter[str] = Counter()
        # These stand between paragraphs, and go to the next one.
        self._pending_points: list[Span] = []
        self._pending_fields: dict[str, str] = {}

    def read(self, parent: Node, where: Where) -> None:
        for node in parent.children:
            if node.tag == "w:p":
                self._paragraph(node, where)
            elif node.tag == "w:tbl":
                self._table(node, where)
            elif node.tag in ("w:sdt", "w:sdtContent", "w:customXml", *REVISIONS):
                if node.tag == "w:sdt":
                    self._pending_points.append(point(FIELDS, content_control(node, self._part)))
                self.read(node, where)
            elif node.tag == "w:bookmarkStart":
                if node["name"] != "_GoBack":
                    self._pending_points.append(point(ANCHORS, f"bookmark {node['name']}"))
            elif node.tag in ("w:commentRangeStart", "w:commentRangeEnd"):
                self._runs.follow_comment(node)
            elif node.tag not in _NOT_BLOCKS:
                if node.tag == "w:r":
                    self._part.fault("a run stands outside any paragraph", where.place)
                self._part.add("object", node.name, {"content": describe(node, self._part)}, node, where.place)

    def _next(self, what: str) -> int:
        self._counts[what] += 1
        return self._counts[what]

    def _paragraph(self, node: Node, where: Where) -> None:
        place = where.place or f"paragraph {self._next('paragraph')}"
        settings = node.child("w:pPr")
        if settings and (node.children[0] is not settings or len(node.all("w:pPr")) > 1):
            self._part.fault("a paragraph's properties do not come first", place)
        style_id = settings.child("w:pStyle")["val"] or self._styles.default
        inline = self._runs.read(node, self._styles.inherited(style_id, "w:rPr", where.table_style))
        tracked = revisions_in(settings) + revisions_in(settings.child("w:rPr"))
        points = [*self._pending_points, *(point(TRACKED, f"paragraph {what}") for what in tracked)]
        spans = joined([*points, *inline.spans])
        level, level_layout = self._styles.list_level(settings, style_id)
        layout = self._settings(settings, self._styles.inherited(style_id, "w:pPr", where.table_style) | level_layout)
        fields = text_fields(spans) | {"style": self._styles.use(style_id), "list": level, "layout": layout}
        fields |= where.fields | self._pending_fields
        if settings.child("w:sectPr"):
            fields["ends"] = "section"
        self._pending_points, self._pending_fields = [], {}
        label = shortened(fields["text"].strip(), 40) or "(no text)"
        self._part.add(
            where.kind, fields["text"] or label, fields, node, place, label=label, spans=spans, cell=where.cell
        )
        for inner, word in inline.references:
            if inner.tag in DRAWINGS:
                self._drawing(inner, replace(where, place=place))
            else:
                self.references.append(Reference(inner, word, place))

    def _drawing(self, node: Node, where: Where) -> None:
        if node.tag == "w:drawing":
            kind, fields = read_graphic(node, self._part)
            extent, anchor = node.first("wp:extent"), node.child("wp:anchor")
            fields["size"] = millimetres(extent["cx"], extent["cy"])
            wrapping = [child.name for child in anchor.children if child.name.startswith("wrap")]
            fields["position"] = " ".join([*map(_position, anchor.all("wp:positionH", "wp:positionV")), *wrapping])
        else:
            kind = "object" if node.tag == "w:object" else "picture" if node.first("x:imagedata") else "shape"
            skip = ["txbxContent", "shapetype", "gfxdata", "spid", "ShapeID", "ObjectID"]
            fields = {"content": describe(node, self._part, skip)}
        key = fields.get("image") or fields.get("title") or kind
        self._part.add(kind, key, fields, node, where.place, label=identity(node)["name"] or kind)
        for box in node.find("w:txbxContent"):
            inside = Where(where.kind, f"{where.place}, text box", where.fields | {"in": "text box"})
            outer, self._runs = self._runs, RunReader(self._part, self._styles)
            self._runs.commented = self.commented
            self.read(box, inside)
            self._runs = outer

    def _table(self, table: Node, where: Where) -> None:
        count = self._next("table")
        place = f"{where.place}, table {count}" if where.place and not where.cell else f"table {count}"
        settings = table.child("w:tblPr")
        style_id = settings.child("w:tblStyle")["val"]
        self._part.check_order(table, "tblPr tblGrid tr", place)
        widths = [_emu(column["w"]) for column in table.child("w:tblGrid").all("w:gridCol")]
        fields = {
            "style": self._styles.use(style_id),
            "style options": " ".join(table_look(settings)),
            "columns": millimetres(*widths),
            "layout": self._settings(settings, self._styles.resolved(style_id, "w:tblPr")),
            TRACKED: "; ".join(revisions_in(settings)),
        }
        self._part.add("table", "", fields, table, place, label=place)
        inside = where.fields | {"in": "nested table" if where.cell else "table"}
        rows = sum(1 for _ in table.find("w:tr"))
        for row_number, row in enumerate(self._within(table, "w:tr"), 1):
            style_of = partial(self._styles.for_cell, settings, row_number, rows, columns=len(widths))
            self._row(row, Where(where.kind, f"{place}, row {row_number}", inside), (count, row_number), style_of)

    def _row(self, row: Node, where: Where, numbers: tuple[int, int], style_of: Callable[[int], TableStyle]) -> None:
        """A row and a cell are no records: their settings go with their first paragraph."""
        row_settings = map(self._settings, row.all("w:trPr", "w:tblPrEx"))
        self._pending_fields |= {"starts": "row", "row": ", ".join(filter(None, row_settings))}
        self._pending_points += [point(TRACKED, f"row {what}") for what in revisions_in(row.child("w:trPr"))]
        column = 1
        for cell in self._within(row, "w:tc"):
            settings, place = cell.child("w:tcPr"), f"{where.place}, column {column}"
            self._pending_fields.setdefault("starts", "cell")
            table_style = style_of(column)
            self._pending_fields["cell"] = self._settings(settings, table_style["w:tcPr"])
            self._pending_points += [point(TRACKED, f"cell {what}") for what in revisions_in(settings)]
            blocks = list(cell.find("w:p", "w:tbl"))
            if not blocks or blocks[-1].tag != "w:p":
                self._part.fault("a table cell does not end with a paragraph", place)
            self.read(cell, replace(where, place=place, cell=(*numbers, column), table_style=table_style))
            column += integer(settings.child("w:gridSpan")["val"], 1)
        if not row.first("w:tc"):
            self._part.fault("a table row has no cells", where.place)

    def _within(self, parent: Node, tag: str) -> Iterator[Node]:
        """Rows or cells, which a content control may wrap."""
        for node in parent.children:
            if node.tag == tag:
                yield node
            elif node.tag in ("w:sdt", "w:sdtContent", "w:customXml"):
                if node.tag == "w:sdt":
                    self._pending_points.append(point(FIELDS, content_control(node, self._part)))
                yield from self._within(node, tag)

    def _settings(self, node: Node, inherited: Mapping[str, str] = {}) -> str:
        return ", ".join(in_words(properties(node, self._part), inherited))


def _emu(twips: str) -> str:
    """A strict file may give points."""
    scale = 20 * _EMU_A_TWIP if twips.endswith("pt") else _EMU_A_TWIP
    return str((number(twips.removesuffix("pt")) or 0) * scale)


def _position(node: Node) -> str:
    offset = node.child("wp:posOffset")
    return f"{node['relativeFrom']} {millimetres(offset.text) if offset else all_text(node)}"
