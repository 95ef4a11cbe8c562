"""JSON, read past the slips that an editor makes: comments, stray commas, missing brackets."""

import json
import re
from collections.abc import Iterator
from typing import Any

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import Document, ParseError, plain_number

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|//.*|/\*(?s:.*?)(?:\*/|\Z)|[{}\[\],:\n]|[^\s{}\[\],:"/]+|[^ \t]')
_PLAIN_STRING = re.compile(r'"[^"\\\x00-\x1f]*"')
_BARE_WORD = re.compile(r"[^\"'{}\[\]:]+")
_DIGITS_OF_A_DOUBLE = 17


class Number(float):
    """A decimal that remembers how it was written, since a float drops trailing zeros and far digits."""

    written: str

    def __new__(cls, written: str) -> "Number":
        number = super().__new__(cls, written)
        number.written = str(written)
        digits = plain_number(number.written).replace(".", "").strip("-0")
        if len(digits) == _DIGITS_OF_A_DOUBLE:  # A program has printed a float in full: 0.10000000000000001.
            number.written = repr(float(number))
        return number


_DECODER = json.JSONDecoder(strict=False, parse_float=Number)


class Members(dict[str, Any]):
    """An object that knows the line of each member."""

    def __init__(self) -> None:
        self.lines: dict[str | int, int] = {}


class Items(list[Any]):
    """An array that knows the line of each item."""

    def __init__(self) -> None:
        self.lines: dict[str | int, int] = {}


class Documents(list[Any]):
    """The values of a file that holds several documents, as YAML can. No loader takes that for one list."""


def read_json(text: str, document: Document) -> Any:
    """The first value in the text. Comments, faults and whatever surrounds the value go into `document`."""
    reader = _Reader(text, document)
    start = next((place for place, (token, _) in enumerate(reader.tokens) if token in "{["), None)
    if start is None:
        try:
            return _encodable(json.loads(text, parse_float=Number))
        except ValueError as error:
            raise ParseError(f"not JSON: {error}") from None
    reader.keep_unread(start)
    value = reader.value(0)
    reader.keep_unread(len(reader.tokens))
    return value


def _encodable(value: Any) -> Any:
    """An escape can spell half a surrogate pair, which no file or C library takes."""
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _tokens(text: str, document: Document) -> Iterator[tuple[str, int]]:
    line = 1
    for token in _TOKEN.findall(text):
        if token == "\n":
            line += 1
        elif token.startswith(("//", "/*")):
            document.comment(token[2:].removesuffix("*/"), line)
            line += token.count("\n")
        elif token.isspace():
            document.problem(f"U+{ord(token):04X} is not a JSON space", line)
        else:
            yield token, line


class _Reader:
    def __init__(self, text: str, document: Document) -> None:
        self.document = document
        self.tokens = list(_tokens(text, document))
        self.place = 0
        self.awaited: list[str] = []

    @property
    def next(self) -> str:
        return self.tokens[self.place][0] if self.place < len(self.tokens) else ""

    @property
    def line(self) -> int:
        return self.tokens[min(self.place, len(self.tokens) - 1)][1]

    def take(self, token: str) -> bool:
        found = self.next == token
        self.place += found
        return found

    def keep_unread(self, end: int) -> None:
        self.document.unread(" ".join(token for token, _ in self.tokens[self.place : end]), self.line)
        self.place = end

    def value(self, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise ParseError(f"line {self.line}: nested deeper than the limit of {MAX_DEPTH}")
        if self.take("{"):
            return self.container(Members(), "}", depth)
        if self.take("["):
            return self.container(Items(), "]", depth)
        token = self.next
        if token in ("", ",", "}", "]"):
            self.document.problem("a value is missing", self.line)
            return None
        self.place += 1
        return token[1:-1] if _PLAIN_STRING.fullmatch(token) else self.scalar(token, self.tokens[self.place - 1][1])

    def scalar(self, token: str, line: int) -> Any:
        try:
            value = _DECODER.decode(token)
        except ValueError:
            self.document.problem(f"{token[:80]} is not a JSON value", line)
            return None if token == "undefined" else token.strip("\"'")
        if min(token) < " ":
            self.document.problem("a control character is not escaped", line)
        return _encodable(value)

    def container(self, parts: Members | Items, closer: str, depth: int) -> Members | Items:
        opened = self.line
        self.awaited.append(closer)
        while self.next and not self.ends(parts):
            if (stray := self.next) in (",", "}", "]"):
                self.document.problem("a comma too many" if stray == "," else f"a {stray} too many", self.line)
                self.place += 1
                if stray != ",":
                    self.take(",")
                continue
            if self.skip_words():
                continue
            self.part(parts, depth + 1)
            comma, last = self.take(","), self.next in ("}", "]")
            if comma and last:
                self.document.problem("a comma too many", self.line)
            elif self.next and not comma and not last and not self.words_ahead():
                self.document.problem("a comma is missing", self.line)
        self.awaited.pop()
        if not self.take(closer):
            self.document.problem(f"a closing {closer} is missing", opened)
            if self.tokens[self.place - 1][0] == ",":  # That comma is the parent's.
                self.place -= 1
        return parts

    def words_ahead(self) -> int:
        """The number of tokens on a line that opens with bare words and has no JSON on it, or else 0."""
        if self.next[0] in '"{[-0123456789' or self.tokens[self.place - 1][1] == self.line:
            return 0
        end = self.place
        while end < len(self.tokens) and self.tokens[end][1] == self.line:
            end += 1
        words = [token for token, _ in self.tokens[self.place : end]]
        is_prose = all(map(_BARE_WORD.fullmatch, words)) and words[1:2] not in ([], [","])
        return len(words) if is_prose else 0

    def skip_words(self) -> bool:
        """A stray sentence is one fault, not one for each word and missing comma."""
        count = self.words_ahead()
        if count:
            self.document.problem("a line is not JSON", self.line)
            self.keep_unread(self.place + count)
        return bool(count)

    def ends(self, parts: Members | Items) -> bool:
        """At a bracket that something open awaits, or at what can only be the parent's next part."""
        if self.next in self.awaited:
            return True
        if isinstance(parts, Members):
            return bool(parts) and self.next in ("{", "[") and self.awaited[-2:] == ["]", "}"]
        following = self.tokens[self.place + 1][0] if self.place + 1 < len(self.tokens) else ""
        return following == ":" and self.awaited[-2:] == ["}", "]"]

    def part(self, parts: Members | Items, depth: int) -> None:
        line, first, value = self.line, self.next, self.value(depth)
        if isinstance(parts, Items):
            parts.lines[len(parts)] = line
            parts.append(value)
        elif not self.take(":"):
            self.document.unread(str(value), line)
        else:
            if not isinstance(value, str):
                self.document.problem(f"the name {first[:80]} has no quotes", line)
            name, member = value if isinstance(value, str) else json.dumps(value)[:80], self.value(depth)
            if name in parts:  # The last one counts, but the one it hides is still in the file.
                self.document.unread(f"{name}: {json.dumps(parts[name], sort_keys=True)}", line)
            parts[name], parts.lines[name] = member, line
