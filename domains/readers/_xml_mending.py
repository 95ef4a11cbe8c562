"""Rewrites faulty XML as well-formed XML, line for line. libxml2's own recovery drops text without saying which."""

import re
from collections import Counter

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import Document, ParseError, squeeze

_LETTER = "A-Za-z_\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02ff\u0370-\u037d\u037f-\u1fff\u3001-\ud7ff"
_NAME = rf"[{_LETTER}][{_LETTER}0-9.:-]*+"
_BARE = rf"<(?![{_LETTER}/!?])"
_QUOTED = rf""""(?:[^"<]|{_BARE})*+"|'(?:[^'<]|{_BARE})*+'"""
_TOKEN = re.compile(
    r"<!--(?P<comment>.*?)(?:-->|\Z)"
    r"|<!\[CDATA[\[>](?P<cdata>.*?)(?:\]\]>|\Z)"
    r"|(?P<doctype><!DOCTYPE[^\[>]*+(?:\[.*?(?:\]\s*+>|\Z)|>|\Z))"
    rf"|<\?(?P<instruction>(?:[^<>]|{_BARE})*+)>"
    rf"|<(?P<slash>/?)(?P<name>{_NAME})(?P<tag>(?:{_QUOTED}|[^<>])*+)>"
    rf"|(?P<text>.(?:[^<]|{_BARE})*+)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"""(?<![{_LETTER}0-9.:-])({_NAME})\s*+=\s*+(?:({_QUOTED})|["']?([^\s"']*+))""")
_SPECIAL = re.compile(
    rf"&(?:#([0-9]{{1,8}})|#x([0-9a-fA-F]{{1,8}})|({_NAME}));|[&<>\"\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
)
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
# Any other element that opens straight inside its own kind follows one that was left open.
_NESTING = {"g", "svg", "tspan", "Document", "Folder", "MultiGeometry", "RESOURCE", "GROUP"}


def mend(text: str, document: Document) -> str:
    """The elements of the text inside one `<file>`. Faults, comments and any DOCTYPE go into `document` instead."""
    return _Mender(text, document).mended()


class _Mender:
    def __init__(self, text: str, document: Document) -> None:
        self.document = document
        self.tokens = list(_TOKEN.finditer(text))
        self.entities = {"amp", "lt", "gt", "quot", "apos"}
        self.declared: set[str] = set()
        self.open: list[tuple[str, int]] = []
        self.line = 1
        self.after_words = self.has_root = False
        # Start tags less end tags, by name: it tells a misspelt end tag from a stray or a missing one.
        self.unclosed: Counter[str] = Counter()
        for token in self.tokens:
            if token["name"] and not token["tag"].endswith("/"):
                self.unclosed[token["name"]] += -1 if token["slash"] else 1

    def mended(self) -> str:
        parts = []
        for token in self.tokens:
            part, lines = self.rewritten(token), token[0].count("\n")
            parts.append(part if not lines or "\n" in part else part + "\n" * lines)
            self.line += lines
        ends = "".join(f"</{name}>" for name, _ in reversed(self.open))
        if self.open:
            self.left_open()
        return f"<file>{''.join(parts)}{ends}</file>"

    def fault(self, what: str) -> None:
        self.document.problem(what, self.line)

    def rewritten(self, token: re.Match[str]) -> str:
        kind = token.lastgroup or ""
        content = token[kind]
        if kind == "tag":
            return self.end(token["name"], content) if token["slash"] else self.start(token["name"], content)
        if kind == "text":
            return self.text(content)
        if kind == "cdata":
            if token[0] != f"<![CDATA[{content}]]>":
                self.fault("a CDATA section is badly marked")
            return self.escaped(content.replace("&", "&amp;").replace("<", "&lt;"))
        if kind == "comment":
            self.document.comment(content, self.line)
            if "--" in content or not token[0].endswith("-->"):
                self.fault("a comment holds -- or never ends")
        elif kind == "doctype":
            self.document.unread(re.sub(r"""("[^"]*")|'([^'"]*)'""", _double_quoted, content), self.line)
            self.declared.update(re.findall(rf"<!ENTITY\s++({_NAME})", content))
        elif not re.match(r"xml\s", content):
            self.document.unread(content.removesuffix("?"), self.line)
        elif token.start():
            self.fault("the XML declaration is not at the very start")
        return ""

    def text(self, text: str) -> str:
        if self.open and text.startswith("<") and not re.match(_BARE, text) and ">" not in text:
            self.fault(f"the tag {squeeze(text)} is cut short")
            return ""
        self.after_words = not text.isspace()
        if self.after_words and not self.open:
            self.fault("text stands outside the root element")
            self.document.unread(text, self.line)
        return self.escaped(text) if self.open else ""

    def escaped(self, text: str) -> str:
        line, counted = self.line, 0

        def escape(found: re.Match[str]) -> str:
            nonlocal line, counted
            special = found[0]
            if found[3] in self.entities or _is_character(found[1], found[2]):
                return special
            if special not in '>"' and found[3] not in self.declared:
                line, counted = line + text.count("\n", counted, found.start()), found.start()
                self.document.problem(f"{special[:80]!r} is not escaped", line)
            return _ESCAPES.get(special[0], "\ufffd") + special[1:]

        return _SPECIAL.sub(escape, text)

    def start(self, name: str, inside: str) -> str:
        ends = ""
        if self.open and self.unclosed[last := self.open[-1][0]] > 0 and name != "br":
            ends = self.left_open() if last not in _NESTING and (self.after_words or last == name) else ""
        if self.has_root and not self.open:
            self.fault(f"<{name}> stands outside the root element")
        self.after_words, self.has_root = False, True
        tag = f"{ends}<{name}{self.attributes(name, inside.removesuffix('/'))}"
        tag += "\n" * (inside.count("\n") - tag.count("\n"))
        if inside.endswith("/"):
            return f"{tag}/>"
        if len(self.open) >= MAX_DEPTH:
            raise ParseError(f"line {self.line}: nested deeper than the limit of {MAX_DEPTH}")
        self.open.append((name, self.line))
        return f"{tag}>{self.left_open() if name == 'br' and self.unclosed[name] > 0 else ''}"

    def attributes(self, name: str, inside: str) -> str:
        values: dict[str, str] = {}
        for attribute, quoted, bare in _ATTRIBUTE.findall(inside):
            if attribute in values or not quoted:
                self.fault(f"{attribute} of <{name}> is {'repeated' if quoted else 'not in quotes'}")
            values.setdefault(attribute, quoted[1:-1] or bare)
        if rest := squeeze(_ATTRIBUTE.sub(" ", inside)):
            self.fault(f"<{name}> holds {rest}, which is no attribute")
        return "".join(f' {attribute}="{self.escaped(value)}"' for attribute, value in values.items())

    def end(self, name: str, inside: str) -> str:
        self.after_words = False
        names = [opened for opened, _ in self.open]
        if inside.strip():
            self.fault(f"</{name}> holds {squeeze(inside)}")
        if names[-1:] == [name]:
            return f"</{self.open.pop()[0]}>"
        if name in names and self.unclosed[name] >= 0:
            ends = [self.left_open() for _ in range(names[::-1].index(name))]
            return f"{''.join(ends)}</{self.open.pop()[0]}>"
        self.unclosed[name] += 1
        if names and self.unclosed[names[-1]] > 0:
            return self.left_open(f"is closed by </{name}>")
        self.fault(f"</{name}> closes nothing")
        return ""

    def left_open(self, what: str = "is never closed") -> str:
        name, line = self.open.pop()
        self.unclosed[name] -= 1
        self.document.problem(f"<{name}> {what}", line)
        return f"</{name}>"


def _double_quoted(literal: re.Match[str]) -> str:
    return literal[1] or f'"{literal[2]}"'


def _is_character(decimal: str | None, hexadecimal: str | None) -> bool:
    code = int(decimal) if decimal else int(hexadecimal or "0", 16)
    return code in (9, 10, 13) or 0x20 <= code <= 0xD7FF or 0xE000 <= code <= 0xFFFD or 0x10000 <= code <= 0x10FFFF
