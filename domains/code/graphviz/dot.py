"""The DOT language, read into nodes, edges and subgraphs."""

import re
from dataclasses import dataclass, field
from itertools import count, pairwise, product
from typing import NamedTuple

from docrelay.core.limits import MAX_FILE_CHARS
from docrelay.scoring import Document, ParseError
from domains.readers.braces import (
    BLOCK_COMMENT,
    Syntax,
    Token,
    Tokens,
    cut,
    quoted,
    read_braces,
    split,
    text_at,
    walk,
    written,
)

Attributes = dict[str, str]
_OPEN_COLOUR = r'"#[0-9A-Fa-f]{6,8}(?=[,;\]]|\s*+(?:\]|\w+ *=)|$)'
_SYNTAX = Syntax(
    comment=rf"//.*|^#.*|{BLOCK_COMMENT}",
    token=rf"(?!{_OPEN_COLOUR})(?:{quoted(lines=True)})|<(?:[^<>]|<[^<>]*+>)*+>|-[->]|-?[\w.\x80-\U0010ffff]+",
    unclosed=rf'{_OPEN_COLOUR}|"(?:(?!\];?$).)*',
)
_ID = re.compile(r'["<].|-?[\w.\x80-\U0010ffff]', re.DOTALL)
# A bare id is a numeral, or a word that starts with no digit.
_NEEDS_QUOTES = re.compile(r"(?!-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)$)(?:[-0-9]\w|\w*+\.)[\w.]*")
_KEYWORDS = {"node", "edge", "graph", "digraph", "subgraph", "strict"}
_ARROWS = ("->", "--")
_LINKS = {*_ARROWS, "=", ":", ",", "+"}


@dataclass
class Scope:
    """A graph or subgraph. `settings` are its attributes and the defaults that open it; `late` ones follow content."""

    name: str
    line: int
    file: str | None
    parent: "Scope | None" = None
    settings: dict[str, Attributes] = field(default_factory=lambda: {"graph": {}, "node": {}, "edge": {}})
    late: dict[str, Attributes] = field(default_factory=lambda: {"node": {}, "edge": {}})
    bare: Attributes = field(default_factory=dict)
    members: dict[str, str] = field(default_factory=dict)
    edges: list["Edge"] = field(default_factory=list)
    children: list["Scope"] = field(default_factory=list)
    used: set[str] = field(default_factory=set)

    @property
    def only_groups(self) -> bool:
        """Whether these are mere braces, as in `a -> {b c}`."""
        return not (self.name or any(self.settings.values()) or any(self.late.values()))

    def chain(self) -> list["Scope"]:
        return [*(self.parent.chain() if self.parent else []), self]

    def family(self) -> list["Scope"]:
        return [self, *(scope for child in self.children for scope in child.family())]


class Edge(NamedTuple):
    """`tail` and `head` have their ports, and `nodes` has the two without. `number` rises in the order of writing."""

    tail: str
    head: str
    arrow: str
    own: Attributes
    inherited: Attributes
    line: int
    file: str | None
    nodes: tuple[str, str]
    number: int


@dataclass
class Node:
    line: int
    file: str | None
    attributes: Attributes
    statements: list[tuple[Scope, Attributes]] = field(default_factory=list)


class Graphs:
    """Every graph of a document, pooled."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.roots: list[tuple[str, Scope]] = []
        self.nodes: dict[str, Node] = {}
        self.linked: set[str] = set()
        self.named: dict[str, Scope] = {}
        self.arrow = "->"
        self.edge_numbers = count()
        self.room = MAX_FILE_CHARS // 4

    def read(self, text: str) -> None:
        tokens = read_braces(text, _SYNTAX, self.document)
        for token in (token for body in tokens for token in walk(body.inside)):
            if _NEEDS_QUOTES.fullmatch(token.text):
                self.document.problem(f"{token.text[:80]} needs quotes", token.line)
        for run in cut(tokens, lambda run, _: run[-1].text == "{"):
            words = [token.text.lower() for token in run]
            start = max((n for n, word in enumerate(words) if word in ("graph", "digraph")), default=None)
            if words[-1] == "{" and start is not None:
                first = start - (start > 0 and words[start - 1] == "strict")
                self.document.unread(written(run[:first]), run[0].line)
                root = Scope(_name(run[start + 1 : -1]), run[0].line, self.document.file)
                self.roots.append((" ".join(words[first : start + 1]), root))
                self.arrow, self.named = "->" if words[start] == "digraph" else "--", {}
                self.body(run[-1].inside, self.roots[-1][1])
            elif self.roots and {"[", *_ARROWS} & {*words}:
                self.document.problem("statements after the graph's closing brace", run[0].line)
                self.body(run, self.roots[-1][1])
            else:
                self.document.unread(written(run), run[0].line)

    def body(self, tokens: Tokens, scope: Scope) -> None:
        for part in split(tokens, ";"):
            for run in _statements(part):
                kind = run[0].text.lower()
                if kind in scope.settings and text_at(run, 1) == "[":
                    self.defaults(scope, kind, self.attributes(run[1:]))
                elif text_at(run, 1) == "=":
                    self.defaults(scope, "graph", attributes := self.attributes([Token("[", 0, 0, inside=run)]))
                    scope.bare |= attributes
                elif kind == "{" or _ID.match(kind):
                    self.statement(run, scope)
                elif kind == "," and len(run) == 1:
                    self.document.problem("a comma between statements", run[0].line)
                else:
                    self.document.unread(written(run), run[0].line)

    def defaults(self, scope: Scope, kind: str, attributes: Attributes) -> None:
        if kind in scope.used:
            scope.late[kind] |= attributes
        else:
            scope.settings[kind] |= attributes

    def attributes(self, brackets: Tokens) -> Attributes:
        found = {}
        tokens = [token for bracket in brackets for token in (bracket.inside if bracket.text == "[" else [bracket])]
        for run in _statements(tokens, links={"=", "+"}):
            if len(run) > 2 and run[1].text == "=":
                found[_name(run[:1])] = _name(run[2:])
            elif len(run) > 1 or run[0].text not in (",", ";"):
                self.document.problem(f"{written(run)[:80]} is not an attribute", run[0].line)
        return found

    def statement(self, run: list[Token], scope: Scope) -> None:
        end = next((n for n, token in enumerate(run) if token.text == "["), len(run))
        own, line = self.attributes(run[end:]), run[0].line
        parts = cut(run[:end], lambda part, n: run[n].text in _ARROWS or part[-1].text in _ARROWS)
        ends = [self.ends(part, scope) for part in parts if part[0].text not in _ARROWS]
        arrows = [part[0].text for part in parts if part[0].text in _ARROWS]
        if len(arrows) >= len(ends) or {*arrows} - {self.arrow}:
            self.document.problem(f"{written(run[:end])[:80]} is not an edge of this graph", line)
        if not arrows and (own or run[end - 1].text != "{"):
            for name, _ in ends[0]:
                self.spend(len(own), line)
                self.nodes[name].attributes |= own
                self.nodes[name].statements.append((scope, own))
        for (tails, heads), arrow in zip(pairwise(ends), arrows, strict=False):
            inherited = self.inherit(scope, "edge", line)
            self.spend(len(tails) * len(heads) * (4 + len(own) + len(inherited)), line)
            self.linked.update(name for name, _ in (tails + heads if tails and heads else []))
            for tail, head in product(tails, heads):
                nodes, number, file = (tail[0], head[0]), next(self.edge_numbers), self.document.file
                scope.edges.append(Edge("".join(tail), "".join(head), arrow, own, inherited, line, file, nodes, number))

    def ends(self, tokens: list[Token], scope: Scope) -> list[tuple[str, str]]:
        """The nodes, each with its port, on one side of an arrow."""
        if tokens[-1].text == "{":
            inner = self.subgraph(_name(tokens[1:-1]), tokens[0].line, scope)
            self.body(tokens[-1].inside, inner)
            members = [name for part in inner.family() for name in part.members]
            self.spend(len(members), tokens[0].line)
            if inner.only_groups:
                for name in inner.members:
                    scope.members.setdefault(name, inner.members[name])
                scope.edges += inner.edges
                inner.edges = []
            return [(name, "") for name in dict.fromkeys(members)]
        ends = []
        for item in filter(None, split(tokens, ",")):
            name, *ports = map(_name, split(item, ":"))
            if item[0].text.lower() in _KEYWORDS:
                self.document.problem(f"{name} is a keyword and needs quotes", item[0].line)
            if name in self.nodes:
                scope.members.setdefault(name, "member without its defaults" if scope.settings["node"] else "member")
            else:
                self.nodes[name] = Node(item[0].line, self.document.file, self.inherit(scope, "node", item[0].line))
                scope.members[name] = "member"
            ends.append((name, "".join(f":{port}" for port in ports)))
        return ends

    def subgraph(self, name: str, line: int, parent: Scope) -> Scope:
        if name and name in self.named and self.named[name].parent is parent:
            return self.named[name]
        scope = self.named[name] = Scope(name, line, self.document.file, parent)
        parent.children.append(scope)
        return scope

    def inherit(self, scope: Scope, kind: str, line: int) -> Attributes:
        """Late defaults hold only for what follows them, so they are kept with each node or edge that they reach."""
        inherited: Attributes = {}
        for outer in scope.chain():
            outer.used.add(kind)
            self.spend(len(inherited) + len(outer.late[kind]), line)
            inherited = {name: value for name, value in inherited.items() if name not in outer.settings[kind]}
            inherited |= outer.late[kind]
        return inherited

    def spend(self, values: int, line: int) -> None:
        self.room -= values
        if self.room < 0:
            raise ParseError(f"line {line}: the graph expands past the limit of {MAX_FILE_CHARS // 4:,} values")


def _statements(tokens: Tokens, links: set[str] = _LINKS) -> list[list[Token]]:
    def begins(run: list[Token], place: int) -> bool:
        before, text = run[-1].text, tokens[place].text
        if text == "," and "," in links:
            return text_at(run, 1) == "=" or before in ("[", "{")
        if before in links:
            return len(run) == 1
        opening = before.lower() == "subgraph" or (text == "{" and text_at(run, -2).lower() == "subgraph")
        return not (opening or text in links or text == "[")

    return cut(tokens, begins)


def _name(tokens: Tokens) -> str:
    """An id without its quotes. Quoted parts may be joined by `+` or carried over a line."""
    return "".join(
        _unquoted(token.text) if token.text[0] == '"' else written([token]) for token in tokens if token.text != "+"
    )


def _unquoted(string: str) -> str:
    """Text in angle brackets keeps its quotes, since without them it would be HTML."""
    text = string[1:-1].replace("\\\n", "").replace('\\"', '"')
    return f'"{text}"' if text.startswith("<") and text.endswith(">") else text
