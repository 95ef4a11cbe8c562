"""GEDCOM syntax: lines that nest by their level."""

import re
from dataclasses import dataclass, field

from docrelay.scoring import Document, numbered

# A level has two digits at most, which bounds the nesting.
_LINE = re.compile(r"\s*+([0-9]{1,2})\s++(?:(@[^@\s]+@)\s++)?(\w+)(?:\s(.*))?")


@dataclass(slots=True)
class Node:
    tag: str
    xref: str
    line: int
    pieces: list[str]
    children: list["Node"] = field(default_factory=list)

    @property
    def value(self) -> str:
        """With its continuations, and `\\n` for a line break."""
        return r"\n".join(" ".join(row.split()) for row in "".join(self.pieces).strip().split("\n"))

    def values(self, tag: str) -> list[str]:
        return [child.value for child in self.children if child.tag == tag]

    def last(self, tag: str) -> str:
        return next((child.value for child in reversed(self.children) if child.tag == tag), "")


def read_records(text: str, document: Document) -> list[Node]:
    """The level-0 records, without the trailer."""
    records: list[Node] = []
    stack: list[tuple[int, Node]] = []
    miswritten: list[Node] = []
    for line, content in numbered(text):
        found = _LINE.fullmatch(content)
        if not found or (int(found[1]) and not stack):
            document.unread(content, line)
            continue
        level, node = int(found[1]), Node(found[3].upper(), found[2] or "", line, [found[4] or ""])
        if found[3].startswith("_"):  # A program's own tag, which it may spell as it likes.
            node.tag = found[3]
        elif found[3] != node.tag:
            miswritten.append(node)
        while stack and stack[-1][0] >= level:
            stack.pop()
        if not stack:
            records.append(node)
        elif level > stack[-1][0] + 1:
            document.problem(f"{node.tag} skips a level", line)
        if stack and node.tag in ("CONT", "CONC"):
            stack[-1][1].pieces += ["\n", *node.pieces] if node.tag == "CONT" else node.pieces
            continue
        if stack:
            stack[-1][1].children.append(node)
        stack.append((level, node))
    if miswritten:  # A file that is all in lower case has one fault.
        document.problem("a tag is not in capitals", miswritten[0].line)
    late_header = next((node for node in records[1:] if node.tag == "HEAD"), None)
    if late_header:
        document.problem("HEAD is not the first record", late_header.line)
    trailers = [node for node in records if node.tag == "TRLR"]
    if records and (len(trailers) != 1 or trailers[0] is not records[-1]):
        document.problem("TRLR is not the last record, or not the only one", (trailers or records[-1:])[0].line)
    return [node for node in records if node.tag != "TRLR" or node.children or node.value]
