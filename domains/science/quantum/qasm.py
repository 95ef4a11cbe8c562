"""OpenQASM, read into statements and reprinted in one spelling."""

import re
from typing import NamedTuple

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import Document, ParseError, number, plain_number
from domains.readers.braces import (
    BLOCK_COMMENT,
    CLOSERS,
    Syntax,
    Token,
    Tokens,
    quoted,
    read_braces,
    split,
    text_at,
    walk,
)

TYPES = {"bit", "int", "uint", "float", "angle", "complex", "bool", "duration", "stretch", "array", "qubit"}
_DIGITS_OF_A_DOUBLE = 17
_UNIT = "(?:dt|[nuµm]?s|im)"
_SYNTAX = Syntax(
    comment=rf"//.*|{BLOCK_COMMENT}",
    token=rf"(?:#?pragma\b|^@\w).*|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?(?:[ \t]*+{_UNIT}\b|\w*)|[$#]?\w+"
    rf"|{quoted()}|{quoted(chr(39))}"
    r"|->|\+\+|&&|\|\||(?:\*\*|<<|>>|[-+*/%&|^~!=<>])=?",
    outermost=r"^(?:def|gate)(?= +\w)",
    stop=";",
)
_BLOCKS = {"def", "gate", "if", "else", "for", "while", "box", "switch", "case", "default", "cal", "defcal", "{"}
_OPENING = {"OPENQASM", "include", "def", "gate", "extern", "const"}
_WORDS = {"if", "while", "switch", "in", "return", "case"}
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %", "! ~", "**")
_BINDING = {sign: level for level, signs in enumerate(_LEVELS, 1) for sign in signs.split()}
_CONSTANTS = {"π": "pi", "τ": "tau", "ℇ": "euler"}
_ONLY_IN_VERSION_3 = {"qubit", "bit", "=", "**", "@", *_CONSTANTS}
_OPERAND = re.compile(r"""[\w$#"'(\[{]|\.\d""")


class Statement(NamedTuple):
    head: Tokens
    text: str
    body: list["Statement"] | None


def read_qasm(text: str, document: Document) -> list[Statement]:
    tokens = read_braces(text, _SYNTAX, document)
    _check_version(tokens, document)
    return _Reader(tokens, document, 0).statements()


def _check_version(tokens: Tokens, document: Document) -> None:
    """The forms of both versions are read alike, so it is a fault to use those that the stated version lacks."""
    place = next((n for n, token in enumerate(tokens) if token.text == "OPENQASM"), None)
    if place is None or not text_at(tokens, place + 1).startswith("2"):
        return
    newer = next((token for token in walk(tokens) if token.text in _ONLY_IN_VERSION_3), None)
    if newer:
        document.problem(f"OpenQASM 2 has no {newer.text}", newer.line)


class _Reader:
    def __init__(self, tokens: Tokens, document: Document, depth: int) -> None:
        self.tokens, self.document, self.depth, self.place = tokens, document, depth, 0

    def statements(self) -> list[Statement]:
        found = []
        while self.place < len(self.tokens):
            if self.tokens[self.place].text == ";":
                self.place += 1
            else:
                found += self.statement(self.depth)
        return found

    def statement(self, depth: int) -> list[Statement]:
        """One statement, or an `if` and its `else`."""
        tokens, start = self.tokens, self.place
        if depth > MAX_DEPTH:
            raise ParseError(f"line {tokens[start].line}: nested deeper than the limit of {MAX_DEPTH}")
        word = tokens[start].text
        self.place += word != "{"
        if word.startswith(("pragma", "#pragma", "@")):
            return [_statement(tokens[start : self.place], None)]
        while self.place < len(tokens) and not self.ended(start):
            self.place += 1
        head = tokens[start : self.place] or [Token("scope", tokens[start].line, tokens[start].line)]
        following = text_at(tokens, self.place)
        if word not in _BLOCKS or following in ("", ";"):
            self.place += following == ";"
            if following != ";":
                self.document.problem("a semicolon is missing", head[-1].last_line)
            return [_statement(head, None)]
        if following == "{":
            self.place += 1
            found = [_statement(head, _Reader(tokens[self.place - 1].inside, self.document, depth + 1).statements())]
        else:
            found = [_statement(head, self.statement(depth + 1))]
        return found + self.statement(depth) if word == "if" and text_at(tokens, self.place) == "else" else found

    def ended(self, start: int) -> bool:
        word, before, token = self.tokens[start].text, self.tokens[self.place - 1], self.tokens[self.place]
        if token.text == ";" or word in ("else", "{"):
            return True
        if word in ("if", "while"):
            return self.place == start + 2
        if word == "for":
            return before.text != "in" and (token.text == "{" or self.tokens[self.place - 2].text == "in")
        if word in _BLOCKS:
            return token.text == "{"
        return token.line > before.last_line and self.lacks_semicolon(start)

    def lacks_semicolon(self, start: int) -> bool:
        """Whether the line that begins here is another statement."""
        before, token = self.tokens[self.place - 1], self.tokens[self.place]
        if token.text in _OPENING:
            return True
        keyword = self.tokens[max(start, self.place - 2)] if before.text == "[" else before
        if keyword.text in (*TYPES, "const", "measure") or not (
            _ends_operand(before.text) and token.text.isidentifier()
        ):
            return False
        # A word on a new line is the next statement, unless it is this one's first operand or its name.
        name = self.place - 1 - (before.text == "(")
        awaits_operand = name == start or self.tokens[name - 1].text == "@"
        following = text_at(self.tokens, self.place + 1)
        return token.text in _BLOCKS or not (following in (";", ",") or (following == "[" and awaits_operand))


def _statement(head: Tokens, body: list[Statement] | None) -> Statement:
    head = _modern(head)
    return Statement(head, code(head), body)


def _modern(head: Tokens) -> Tokens:
    """`measure q -> c` as `c = measure q`, and `qreg q[n]` as `qubit[n] q`."""
    words, line = [token.text for token in head], head[0].line
    if words[0] == "measure" and "->" in words:
        arrow = words.index("->")
        return [*head[arrow + 1 :], Token("=", line, line), *head[:arrow]]
    if words[0] == "def" and text_at(head, 2) == "(":
        parameters = [_modern(part) if part else part for part in split(head[2].inside, ",")]
        inside = [token for part in parameters for token in (Token(",", line, line), *part)][1:]
        return [*head[:2], Token("(", line, line, inside=inside), *head[3:]]
    if words[0] in ("qreg", "creg"):
        return [Token("qubit" if words[0] == "qreg" else "bit", line, line), *head[2:], *head[1:2]]
    return head


def code(tokens: Tokens) -> str:
    """Blanks round binary operators and after commas, and no needless brackets."""
    parts, before, unary = [], "", False
    for token in _unbracketed(tokens):
        text = token.text
        attached = text in ("(", "[") and _ends_operand(before)
        parts.append("" if not before or unary or attached or text in (",", ":") or before == ":" else " ")
        parts.append(text + code(token.inside) + CLOSERS[text] if text in CLOSERS else _word(text))
        before, unary = text, text in ("-", "!", "~") and not _ends_operand(before)
    return "".join(parts)


def _word(text: str) -> str:
    if text[0] in "0123456789." and not text.isdigit() and (value := number(text)) is not None:
        exact = plain_number(text)
        return exact if len(exact.replace(".", "").strip("0")) > _DIGITS_OF_A_DOUBLE else repr(value)
    if text[0] in "0123456789.":
        return "".join(text.split())
    return f'"{text[1:-1]}"' if text[0] == "'" and len(text) > 1 else _CONSTANTS.get(text, text)


def _ends_operand(text: str) -> bool:
    return text not in _WORDS and bool(_OPERAND.match(text))


def _unbracketed(tokens: Tokens) -> Tokens:
    kept: list[Token] = []
    for place, token in enumerate(tokens):
        before = kept[-1].text if kept else ""
        if token.text != "(" or not token.inside or _ends_operand(before) or before in ("if", "while", "switch"):
            kept.append(token)
            continue
        inner, after = _unbracketed(token.inside), text_at(tokens, place + 1)
        left = _binding(kept, len(kept) - 1) if kept else 0
        loosest = min(_binding(inner, n) or len(_LEVELS) + 1 for n in range(len(inner)))
        needed = loosest <= left or loosest < _BINDING.get(after, 0) + (after == "**") or after in ("[", "(")
        kept += [Token("(", token.line, token.line, inside=inner)] if needed else inner
    return kept


def _binding(tokens: Tokens, place: int) -> int:
    """How tightly the operator at a place binds, or 0 for anything else."""
    if tokens[place].text == "-" and not (place and _ends_operand(tokens[place - 1].text)):
        return _BINDING["!"]
    return _BINDING.get(tokens[place].text, 0)
