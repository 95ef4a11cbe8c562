"""JSON, read past the slips that an editor makes: comments, stray commas, missing brackets."""

import json
import re
from collections.abc import Iterator
from typing import Any

from docrelay.limits import MAX_DEPTH
from docrelay.scoring import Document, ParseError

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|//.*|/\*(?s:.*?)(?:\*/|\Z)|[{}\[\],:\n]|[^\s{}\[\],:"/]+|/')
_DECODER = json.JSONDecoder(strict=False)


class Members(dict[str, Any]):
    """An object that knows the line of each member."""

    def __init__(self) -> None:
        self.lines: dict[str | int, int] = {}


class Items(list[Any]):
    """An array that knows the line of each item."""

    def __init__(self) -> None:
        self.lines: dict[str | int, int] = {}


def read_json(text: str, document: Document) -> Any:
    """The first value in the text. Comments, faults and whatever surrounds the value go into `document`."""
    reader = _Reader(text, document)
    if not any(token in "{[" for token, _ in reader.tokens):
        try:
            return json.loads(text)
        except ValueError as error:
            raise ParseError(f"not JSON: {error}") from None
    reader.skip_to_brackets()
    value = reader.value(0)
    reader.keep_unread(len(reader.tokens))
    return value


def _tokens(text: str, document: Document) -> Iterator[tuple[str, int]]:
    line = 1
    for token in _TOKEN.findall(text):
        if token == "\n":
            line += 1
        elif token.startswith(("//", "/*")):
            document.comment(token[2:].removesuffix("*/"), line)
            line += token.count("\n")
        else:
            yield token, line


class _Reader:
    def __init__(self, text: str, document: Document) -> None:
        self.document = document
        self.tokens = list(_tokens(text, document))
        self.place = 0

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

    def skip_to_brackets(self) -> None:
        self.keep_unread(next(place for place, (token, _) in enumerate(self.tokens) if token in "{["))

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
        try:
            return token[1:-1] if token[0] == token[-1] == '"' and "\\" not in token else _DECODER.decode(token)
        except ValueError:
            self.document.problem(f"{token[:80]} is not a JSON value", self.tokens[self.place - 1][1])
            return None if token == "undefined" else token.strip('"')

    def container(self, parts: Members | Items, closer: str, depth: int) -> Members | Items:
        opened = self.line
        while self.next not in ("", "}", "]"):
            if self.take(","):
                self.document.problem("a comma too many", self.line)
                continue
            self.part(parts, depth + 1)
            if self.take(",") == (self.next in ("}", "]")) and self.next:
                self.document.problem("a comma too many" if self.next in "}]" else "a comma is missing", self.line)
        if not self.take(closer):
            self.document.problem(f"a closing {closer} is missing", opened)
        return parts

    def part(self, parts: Members | Items, depth: int) -> None:
        line, value = self.line, self.value(depth)
        if isinstance(parts, Items):
            parts.lines[len(parts)] = line
            parts.append(value)
        elif not self.take(":"):
            self.document.unread(str(value), line)
        else:
            name, member = str(value), self.value(depth)
            if name in parts:  # The last one counts, but the one it hides is still in the file.
                self.document.unread(f"{name}: {json.dumps(parts[name], sort_keys=True)}", line)
            parts[name], parts.lines[name] = member, line
