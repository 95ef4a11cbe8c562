"""The syntax of Csound files: section tags, comments and continued lines."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from docrelay.scoring import Document, numbered, plain_number, squeeze

_TAG = re.compile(r"<(/?)(CsoundSynthesi[sz]er|CsOptions|CsInstruments|CsScore)(\s[^<>]{0,200})?>", re.IGNORECASE)
_PIECE = re.compile(
    r'(?P<code>"(?:[^"\\\n]|\\.)*+"?)|(?:;+|//)(?P<remark>.*)|/\*(?P<block>(?s:.*?))(?:\*/|\Z)'
    r'|(?P<joint>\\)(?=[ \t]*+(?:;|\n))|(?P<end>\n)|[^"\n;/\\]+|.'
)
_MORE_FIELDS = re.compile(r"(?!\.\.|[-+.\d]\S*+ [A-Za-z]{3})[-+.\d]")  # Not a stray sentence or list item.
_TOKEN = re.compile(
    r'"(?:[^"\\]|\\.)*+"?|0dbfs|[\d.]+(?:[eE][+-]?\d+)?(?!\w)|(?:[#$](?!\d))?\w+|[-+*/<>=!]=|&&|\|\||<<|>>|\S'
)


class Statement(NamedTuple):
    line: int
    code: str
    comment: str


def sections(name: str, text: str, document: Document) -> Iterator[tuple[str, int, str]]:
    """The tag in lower case (none outside a section), first line and text of each stretch of the file."""
    tags = list(_TAG.finditer(text))
    if not tags and name.endswith((".orc", ".sco")):
        yield "csinstruments" if name.endswith(".orc") else "csscore", 1, text
        return
    section, line, place, wrappers = "", 1, 0, []
    for tag in tags:
        yield section, line, text[place : tag.start()]
        line, place = line + text.count("\n", place, tag.end()), tag.end()
        closes, kind = bool(tag[1]), tag[2].lower()
        document.unread(tag[3] or "", line)
        if not closes and not re.fullmatch(r"Cs(?:oundSynthesi.er|[A-Z][a-z]+)", tag[2]):
            document.problem(f"<{tag[2]}> has the wrong capitals", line)
        if section and (not closes or kind != section):
            document.problem(f"<{section}> is not closed", line)
        if kind.startswith("csound"):
            wrappers.append(closes)
        elif closes and kind != section:
            document.problem(f"<{kind}> is not opened", line)
        section = "" if closes or kind.startswith("csound") else kind
    yield section, line, text[place:]
    if section:
        document.problem(f"<{section}> is not closed", line)
    elif tags and wrappers != [False, True]:
        document.problem("<CsoundSynthesizer> does not enclose the file")


def outside(text: str, first_line: int, document: Document) -> None:
    for line, content in numbered(text):
        keep = document.comment if content.lstrip().startswith(";") else document.unread
        keep(content.lstrip().lstrip(";"), first_line + line - 1)


def statements(text: str, line: int) -> Iterator[Statement]:
    """Each logical line that holds code, a comment or both."""
    code: list[str] = []
    remarks: list[str] = []
    first, continued = line, False
    for piece in _PIECE.finditer(text + "\n"):
        line += piece[0].count("\n")
        if piece.lastgroup in ("remark", "block"):
            remarks.append(piece[piece.lastgroup])
            code.append(" ")
        elif piece.lastgroup == "joint":
            continued = True
        elif piece.lastgroup != "end":
            code.append(piece[0])
            continued = piece[0].rstrip().endswith(",") if piece[0].strip() else continued
        elif continued:
            code.append(" ")
            continued = False
        else:
            statement = Statement(first, "".join(code).strip(), squeeze(" ".join(remarks)))
            if statement.code or statement.comment:
                yield statement
            code, remarks, first = [], [], line
    if code:  # Cut off inside a comment or a continued line.
        yield Statement(first, "".join(code).strip(), squeeze(" ".join(remarks)))


def score_statements(text: str, line: int) -> Iterator[Statement]:
    """In a score, a line that opens with a number carries on the statement above it."""
    groups: list[list[Statement]] = []
    for statement in statements(text, line):
        if groups and groups[-1][0].code and _MORE_FIELDS.match(statement.code):
            groups[-1].append(statement)
        else:
            groups.append([statement])
    for group in groups:
        lines, codes, comments = zip(*group, strict=True)
        yield Statement(lines[0], " ".join(codes), squeeze(" ".join(comments)))


def spell(code: str) -> str:
    """One spacing and one spelling of numbers for a line of the orchestra."""
    tokens = [plain_number(token) for token in _TOKEN.findall(code)]
    return "".join(
        token if token in ",()[]:" or before in "([" else f" {token}" for before, token in pairwise(["", *tokens])
    )
