"""What stands inside a paragraph: runs, links, fields, anchors and tracked changes."""

import re
from dataclasses import dataclass, field

from docrelay.scoring import squeeze
from domains.office._ooxml.describing import contents, describe, meaning
from domains.office._ooxml.markup import Node
from domains.office._ooxml.package import Part
from domains.office._ooxml.spans import ANCHORS, FIELDS, FORMATTING, LINKS, OBJECTS, TRACKED, Mark, Span, point
from domains.office.docx.properties import OTHER_SCRIPTS, REVISIONS, Properties, for_latin_text, in_words
from domains.office.docx.styles import Styles

Marks = frozenset[Mark]

DRAWINGS = ("w:drawing", "w:pict", "w:object")
UNSEEN = {
    *("w:pPr", "w:rPr", "w:sdtPr", "w:sdtEndPr", "w:smartTagPr", "w:customXmlPr", "w:proofErr", "w:bookmarkEnd"),
    *("w:lastRenderedPageBreak", "w:annotationRef", "w:footnoteRef", "w:endnoteRef", "w:permEnd"),
    *("w:moveFromRangeStart", "w:moveFromRangeEnd", "w:moveToRangeStart", "w:moveToRangeEnd"),
}
_WRAPPERS = ("w:smartTag", "w:customXml", "w:sdtContent", "w:dir", "w:bdo")
_CHARACTERS = {"w:tab": "\t", "w:ptab": "\t", "w:cr": "\n", "w:noBreakHyphen": "\u2011", "w:softHyphen": "\u00ad"}
_BREAKS = {"page": "{page break}", "column": "{column break}"}
_ACTIONS = {"ins": "inserted", "del": "deleted", "moveFrom": "moved away", "moveTo": "moved here"}
# Fields whose result Word works out again whenever it lays out, saves or prints.
_CACHES = {"PAGE", "NUMPAGES", "PAGEREF", "SECTIONPAGES", "DATE", "TIME", "SAVEDATE", "PRINTDATE", "EDITTIME"}
_NESTED_FIELDS = 20  # As many as Word allows.
_HYPERLINK = re.compile(r'HYPERLINK(?: "([^"]*)")?(?: \\l "([^"]*)")?(?: \\h)?')


def revision(node: Node) -> str:
    return f"{_ACTIONS.get(node.name, 'reformatted' if 'Pr' in node.name else node.name)} by {node['author']}"


def revisions_in(settings: Node) -> list[str]:
    """The tracked changes among the properties of a run, paragraph, cell, row or table."""
    return [revision(node) for node in settings.children if node.tag in REVISIONS or node.name.endswith("PrChange")]


def content_control(control: Node, part: Part) -> str:
    settings = contents(control.child("w:sdtPr"), part, ["id", "rPr", "placeholder", "showingPlcHdr"])
    return f"content control {settings}".strip()


@dataclass
class _Field:
    state: str = ""
    instruction: str = ""
    in_result: bool = False
    marks: Marks = frozenset()  # Of its result.

    @property
    def name(self) -> str:
        return self.instruction.strip().partition(" ")[0].upper()


@dataclass
class Inline:
    """What a paragraph holds. `references` are its notes, comments and drawings, each with the word before it."""

    spans: list[Span] = field(default_factory=list)
    references: list[tuple[Node, str]] = field(default_factory=list)


class RunReader:
    """Reads the paragraphs of one story in order, since fields and comments run on from one to the next."""

    def __init__(self, part: Part, styles: Styles) -> None:
        self.commented: dict[str, list[str]] = {}  # The text in each comment's range, by its id.
        self._part, self._styles = part, styles
        self._open_comments: set[str] = set()
        self._fields: list[_Field] = []
        self._found = Inline()
        self._inherited: Properties = {}
        self._has_other_scripts = False

    def read(self, paragraph: Node, inherited: Properties) -> Inline:
        self._found, self._inherited = Inline(), inherited
        self._has_other_scripts = any(OTHER_SCRIPTS.search(text.text) for text in paragraph.find("w:t"))
        self._styles.has_other_scripts |= self._has_other_scripts
        self._children(paragraph, frozenset(), deleted=False)
        return self._found

    def follow_comment(self, node: Node) -> None:
        if node.tag == "w:commentRangeStart":
            self._open_comments.add(node["id"])
        else:
            self._open_comments.discard(node["id"])

    def _children(self, parent: Node, marks: Marks, deleted: bool) -> None:
        for node in parent.children:
            if node.tag == "w:r":
                self._run(node, marks, deleted)
            elif node.tag in REVISIONS:
                if node.tag == "w:del" and any(run.child("w:t") for run in node.all("w:r")):
                    self._part.fault("a tracked deletion holds text that is not marked as deleted")
                is_gone = deleted or node.tag in ("w:del", "w:moveFrom")
                self._children(node, marks | {Mark(TRACKED, revision(node))}, is_gone)
            elif node.tag == "w:hyperlink":
                self._children(node, marks | {_link(meaning(self._part, node["r:id"]), node["anchor"])}, deleted)
            elif node.tag == "w:fldSimple":
                self._fields.append(_Field(instruction=node["instr"]))
                depth = len(self._fields)
                self._begin_result(marks, deleted)
                self._children(node, marks, deleted)
                del self._fields[depth - 1 :]
            elif node.tag == "w:sdt":
                self._found.spans.append(point(FIELDS, content_control(node, self._part)))
                self._children(node, marks, deleted)
            elif node.tag in _WRAPPERS:
                self._children(node, marks, deleted)
            elif node.tag not in UNSEEN:
                self._other(node, marks, deleted)

    def _other(self, node: Node, marks: Marks, deleted: bool) -> None:
        if node.tag == "w:bookmarkStart":
            if node["name"] != "_GoBack":
                self._found.spans.append(point(ANCHORS, f"bookmark {node['name']}"))
        elif node.tag in ("w:commentRangeStart", "w:commentRangeEnd"):
            self.follow_comment(node)
        elif node.tag in ("m:oMath", "m:oMathPara"):
            text = "".join(inner.text for inner in node.find("m:t"))
            self._write(text, marks | {Mark(OBJECTS, f"equation {_structure(node)}".strip())}, deleted)
        else:
            if node.tag == "w:p":
                self._part.fault("a paragraph stands inside another")
            self._found.spans.append(point(OBJECTS, describe(node, self._part)))

    def _run(self, run: Node, marks: Marks, deleted: bool) -> None:
        marks |= self._formatting(run.child("w:rPr"))
        for node in run.children:
            if node.tag in ("w:t", "w:delText"):
                self._write(node.text if node["space"] == "preserve" else node.text.strip(" \t\r\n"), marks, deleted)
            elif node.tag in _CHARACTERS:
                self._write(_CHARACTERS[node.tag], marks, deleted)
            elif node.tag == "w:br":
                self._write(_BREAKS.get(node["type"], "\n"), marks, deleted)
            elif node.tag == "w:sym":
                self._write(f"{{{node['font']} {node['char'].upper()}}}", marks, deleted)
            elif node.tag == "w:fldChar":
                self._field_character(node, marks, deleted)
            elif node.tag in ("w:instrText", "w:delInstrText"):
                if self._fields:
                    self._fields[-1].instruction += node.text
            elif node.tag in DRAWINGS or node.name in ("footnoteReference", "endnoteReference", "commentReference"):
                self._refer(node, marks)
            elif node.tag not in UNSEEN:
                self._other(node, marks, deleted)

    def _refer(self, node: Node, marks: Marks) -> None:
        words = "".join(span.text for span in self._found.spans[-100:]).rsplit(maxsplit=1)
        self._found.references.append((node, words[-1] if words else ""))
        if node.tag in DRAWINGS:
            kept = {mark for mark in marks if mark.field in (TRACKED, LINKS)}
            self._found.spans.append(Span("", frozenset({Mark(OBJECTS, "drawing"), *kept})))

    def _formatting(self, settings: Node) -> set[Mark]:
        if not settings.children:
            return set()
        inherited = self._inherited
        style_id = settings.child("w:rStyle")["val"]
        words = []
        if style_id:
            inherited = inherited | self._styles.resolved(style_id, "w:rPr")
            words.append(f"style {self._styles.use(style_id)}")
        own = self._styles.read(settings)
        words += in_words(own if self._has_other_scripts else for_latin_text(own), inherited)
        return {Mark(FORMATTING, word) for word in words} | {Mark(TRACKED, what) for what in revisions_in(settings)}

    def _field_character(self, node: Node, marks: Marks, deleted: bool) -> None:
        if node["fldCharType"] == "begin":
            self._fields.append(_Field(state=contents(node.child("w:ffData"), self._part)))
        elif self._fields:
            if not self._fields[-1].in_result:
                self._begin_result(marks, deleted)
            if node["fldCharType"] == "end":
                self._fields.pop()

    def _begin_result(self, marks: Marks, deleted: bool) -> None:
        current = self._fields.pop()
        instruction = squeeze(current.instruction.replace("\\* MERGEFORMAT", ""))
        hyperlink = _HYPERLINK.fullmatch(instruction)
        if hyperlink:
            current.marks = frozenset([_link(hyperlink[1] or "", hyperlink[2] or "")])
        else:
            self._found.spans.append(point(FIELDS, f"{instruction} {current.state}".strip()))
        if current.name in _CACHES:
            self._write(f"{{{current.name}}}", marks, deleted)
        current.in_result = True
        self._fields.append(current)

    def _write(self, text: str, marks: Marks, deleted: bool) -> None:
        for enclosing in reversed(self._fields[-_NESTED_FIELDS:]):
            if not enclosing.in_result:
                enclosing.instruction += text
                return
            if enclosing.name in _CACHES:
                return
            marks |= enclosing.marks
        if text:
            self._found.spans.append(Span(text, marks, deleted))
            for comment_id in self._open_comments:
                self.commented.setdefault(comment_id, []).append(text)


def _structure(equation: Node) -> str:
    """Its fractions, roots and signs, with the text that each holds, however that is cut into runs."""
    words = []
    for node in equation.children:
        if node.tag == "m:r":
            words.append("".join(text.text for text in node.find("m:t")))
        elif node.tag.startswith("m:") and node.tag != "m:ctrlPr":
            inside = node["val"] or _structure(node)
            words.append(f" {node.name}({inside})" if inside else "")
        elif node.tag in REVISIONS:
            words.append(f" {node.name}({_structure(node)})")
    return "".join(words).strip()


def _link(address: str, anchor: str) -> Mark:
    return Mark(LINKS, f"{address}#{anchor}" if anchor else address)
