"""Languages of words, strings, comments and brackets, read past an unclosed quote or a missing bracket."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import Document, ParseError

BLOCK_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)"
CLOSERS = {"{": "}", "[": "]", "(": ")"}
_OPENERS = {closer: opener for opener, closer in CLOSERS.items()}
_COMMENT_MARKS = re.compile(r"\A(?:/\*+|//|--|#)|\*/\Z|^[ \t]*+\*(?!/)", re.MULTILINE)


@dataclass(slots=True)
class Token:
    """A word, string or sign, or an opening bracket with all that it holds. `spaced` tells of a gap before it."""

    text: str
    line: int
    last_line: int
    spaced: bool = True
    inside: Sequence["Token"] = ()


Tokens = Sequence[Token]


@dataclass(frozen=True, kw_only=True)
class Syntax:
    """Patterns, in multi-line mode. Any other character is a token by itself."""

    comment: str
    token: str
    foreign_comment: str = "(?!)"  # A comment in another language's style, which is a fault.
    unclosed: str = '".*'  # What is taken for a string when its closing quote is missing.
    outermost: str = "(?!)"  # A word that cannot stand in brackets, and so shows that some were left open.
    stop: str = ""  # A sign that cannot stand in round or square brackets, likewise.

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(
            rf"(\s*+)(?:(?P<comment>{self.comment})|(?P<foreign>{self.foreign_comment})|(?P<outermost>{self.outermost})"
            rf"|(?P<token>{self.token})|(?P<unclosed>{self.unclosed})|(?P<sign>\S)|\Z)",
            re.MULTILINE,
        )


def quoted(quote: str = '"', *, lines: bool = False) -> str:
    """The pattern of a string with backslash escapes.

    One that spans `lines` may not end just before a word: that quote opens the next string, and this one is unclosed.
    """
    one_line = rf"{quote}(?:[^{quote}\\\n]|\\.)*+{quote}"
    if not lines:
        return one_line
    return rf"{one_line}|(?<!\\){quote}(?:[^{quote}\\]|\\[\s\S])*+{quote}(?![\w#])"


def read_braces(text: str, syntax: Syntax, document: Document) -> list[Token]:
    """The outermost tokens. Comments and faults go into `document`."""
    nest, line, stop = _Nest(document), 1, syntax.stop
    for found in syntax.pattern.finditer(text):
        if not (kind := found.lastgroup):
            break
        gap, word = found.group(1, kind)
        first = line = line + gap.count("\n")
        line += word.count("\n")
        if kind == "token":
            nest.items.append(Token(word, first, line, bool(gap)))
        elif kind in ("comment", "foreign"):
            _comment(document, word, first, foreign=kind == "foreign")
        elif word in CLOSERS:
            nest.open(Token(word, line, line, bool(gap)))
        elif word in _OPENERS:
            nest.close(word, line, starts_line="\n" in gap)
        else:
            if kind == "unclosed":
                document.problem("a closing quote is missing", first)
                word += word[0]
            elif kind == "outermost" or word == stop:
                nest.abandon(until="{" if word == stop else "")
            nest.items.append(Token(word, first, line, bool(gap)))
    nest.abandon(until="")
    return nest.items


def _comment(document: Document, text: str, line: int, *, foreign: bool) -> None:
    document.comment(_COMMENT_MARKS.sub("", text), line)
    if foreign:
        document.problem("a comment in the style of another language", line)
    elif text.startswith("/*") and not text.endswith("*/"):
        document.problem("a comment is not closed", line)


class _Nest:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.items: list[Token] = []
        self.around: list[tuple[Token, list[Token]]] = []

    def open(self, bracket: Token) -> None:
        if len(self.around) >= MAX_DEPTH:
            raise ParseError(f"line {bracket.line}: nested deeper than the limit of {MAX_DEPTH}")
        self.items.append(bracket)
        self.around.append((bracket, self.items))
        self.items = bracket.inside = []

    def close(self, closer: str, line: int, *, starts_line: bool) -> None:
        opener = _OPENERS[closer]
        if not self.around or self.around[-1][0].text != opener:
            if not self.around or self.around[-1][0].text == "{":
                self.document.problem(f"a {closer} too many", line)
                return
            outer = next((bracket for bracket, _ in reversed(self.around) if bracket.text in (opener, "{")), None)
            if outer and outer.text == opener and (starts_line or outer.line == line):
                self.abandon(until=opener)
            else:
                self.document.problem(f"{self.around[-1][0].text} is closed by {closer}", line)
        bracket, self.items = self.around.pop()
        bracket.last_line = line

    def abandon(self, until: str) -> None:
        while self.around and self.around[-1][0].text != until:
            bracket, self.items = self.around.pop()
            bracket.last_line = bracket.inside[-1].last_line if bracket.inside else bracket.line
            self.document.problem(f"a closing {CLOSERS[bracket.text]} is missing", bracket.line)


def text_at(tokens: Tokens, place: int) -> str:
    return tokens[place].text if -len(tokens) <= place < len(tokens) else ""


def walk(tokens: Tokens) -> Iterator[Token]:
    """Every token at every depth, in the order of the text."""
    waiting = list(reversed(tokens))
    while waiting:
        yield (token := waiting.pop())
        waiting += reversed(token.inside)


def split(tokens: Tokens, separator: str) -> list[list[Token]]:
    """The runs between separators, empty ones too."""
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == separator:
            runs.append([])
        else:
            runs[-1].append(token)
    return runs


def cut(tokens: Tokens, begins: Callable[[list[Token], int], bool]) -> list[list[Token]]:
    """Runs of tokens. `begins(run, place)` is asked whether the token at a place begins the run after this one."""
    runs: list[list[Token]] = []
    for place, token in enumerate(tokens):
        if runs and not begins(runs[-1], place):
            runs[-1].append(token)
        else:
            runs.append([token])
    return runs


def lines(tokens: Tokens) -> list[list[Token]]:
    """A run for each line. Brackets carry a line on."""
    return cut(tokens, lambda run, place: tokens[place].line > run[-1].last_line)


def written(tokens: Tokens) -> str:
    """The text as it stood, with a space for each gap between tokens."""
    return "".join(
        " " * token.spaced + token.text + (written(token.inside) + CLOSERS[token.text] if token.text in CLOSERS else "")
        for token in tokens
    ).lstrip()


def joins(before: str, after: str) -> bool:
    """Whether code is usually written with no space between two tokens, as in `f(a, b[0]).c`."""
    if after in ("(", "["):
        return before[-1].isalnum() or before[-1] in "_`" or before in ("(", "[", ".")
    return after in (",", ";", ".") or before == "."


def spell(
    tokens: Tokens, word: Callable[[Token], str | None] | None = None, tight: Callable[[str, str], bool] = joins
) -> str:
    """One spelling whatever the layout. `word` may respell a token, or a bracket with all that it holds."""
    parts, before = [], ""
    for token in tokens:
        if (text := word(token) if word else None) is None:
            text = token.text
            if text in CLOSERS:
                text += spell(token.inside, word, tight) + CLOSERS[text]
        parts.append(" " + text if before and not tight(before, token.text) else text)
        before = token.text
    return "".join(parts)
