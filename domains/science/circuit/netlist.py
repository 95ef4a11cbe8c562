"""The cards of a SPICE netlist, as records."""

from collections.abc import Iterable
from typing import NamedTuple

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import Document, ParseError, squeeze
from domains.science.circuit.spice import cards, spell, split_settings, words

# How many words after its name are an element's nodes. For the other letters, all but the last.
_NODES = dict.fromkeys("rcldvibefghkw", 2) | dict.fromkeys("jz", 3) | dict.fromkeys("mst", 4)
_ALIASES = {".inc": ".include", ".option": ".options", ".opt": ".options", ".measure": ".meas"}
_IN_ANY_ORDER = (".options", ".global", ".ic", ".nodeset")
_TAKES_A_PATH = ("write", "wrdata", "hardcopy", "load", "source", "cd")
_LONGEST_SCOPE = 100


class Part(NamedTuple):
    scope: str
    name: str
    nodes: frozenset[str]
    value: str

    @property
    def key(self) -> str:
        return f"{self.name} in {self.scope}" if self.scope else self.name


def read_netlist(text: str, document: Document) -> None:
    reader, lines = _Reader(document), text.split("\n")
    control, ended = 0, False
    for line, written in cards(text, document):
        card, reader.line = written.lower(), line
        if ended:
            document.unread(written, line)
        elif card == ".control" or (control and card == ".endc"):
            if control:  # The published score reads the block with its comments.
                document.extra.setdefault("control", []).append(squeeze(" ".join(lines[control : line - 1])).lower())
            control = line if card == ".control" else 0
        elif control:
            document.add("control line", "", {"text": _command(written)}, line)
        elif card.startswith("."):
            reader.directive(card, written)
            ended = card == ".end"
        else:
            reader.element(card)
    if control:
        document.problem(".control has no .endc", control)
    for name in [*reader.scopes, *reader.branches]:
        document.problem(f"{name} is never closed")


def _command(written: str) -> str:
    """A line of a control block. Only a path keeps its case."""
    name, *rest = written.lower().split()
    if name in _TAKES_A_PATH and rest:
        rest[0] = written.split()[1]
    elif name in ("let", "set", "alter"):
        rest = [spell(" ".join(rest))]
    return " ".join([name, *rest])


class _Reader:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.line = 0
        self.scopes: list[str] = []  # Subcircuits and library sections.
        self.branches: list[str] = []

    def add(self, kind: str, name: str, fields: dict[str, str], value: str, nodes: Iterable[str] = ()) -> None:
        part = Part("/".join(self.scopes)[-_LONGEST_SCOPE:], name, frozenset(nodes), value)
        fields["only under"] = " ".join(self.branches)[-_LONGEST_SCOPE:]
        self.document.add(kind, part.key, fields, self.line, data=part)

    def element(self, card: str) -> None:
        head, settings = split_settings(card)
        name, *rest = words(head) or [""]
        count = _NODES.get(card[0], len(rest) - 1)
        if not "a" <= card[0] <= "z" or not name or not 0 <= count <= len(rest):
            self.document.unread(card, self.line)
            return
        nodes, value = rest[:count], rest[count:]
        if card[0] in "vi" and len(value) > 1 and value[0] == "dc":
            del value[0]
        fields = {"nodes": " ".join(nodes), "value": " ".join(map(spell, value))} | _spelled(settings)
        scored = " ".join(card.split()[3:] if card[0] in "vibefg" else value[:1])
        self._check_brackets(card)
        self.add("element", name, fields, scored, nodes)

    def directive(self, card: str, written: str) -> None:
        head, settings = split_settings(card)
        command, *rest = words(head)
        command = _ALIASES.get(command, command)
        self._check_brackets(card)
        if command == ".subckt" and rest:
            ports = " ".join(rest[1:])
            self.add("subcircuit", rest[0], {"ports": ports} | _spelled(settings), ports)
            self._open(self.scopes, rest[0])
        elif command in (".ends", ".endl") and self.scopes:
            name = self.scopes.pop()
            if rest and rest != [name]:
                self.document.problem(f"{card} closes {name}", self.line)
        elif command == ".model" and rest:
            self.add("model", rest[0], {"model type": " ".join(rest[1:])} | _spelled(settings), "")
        elif command == ".param" and settings and not rest:
            for name, value in settings.items():
                self.add("parameter", name, {"value": spell(value)}, value)
        elif command in (".include", ".lib"):  # A path keeps its case.
            self.add("directive", command, {"text": written.partition(" ")[2].replace('"', "").replace("'", "")}, card)
        else:
            text = spell(card.removeprefix(words(head)[0]).strip())
            text = " ".join(sorted(text.split())) if command in _IN_ANY_ORDER else text
            self.add("directive", command, {"text": text}, card)
        self._follow_blocks(command, rest, card)

    def _follow_blocks(self, command: str, rest: list[str], card: str) -> None:
        if command == ".lib" and len(rest) == 1 and rest[0].isidentifier():
            self._open(self.scopes, rest[0])
        elif command == ".if":
            self._open(self.branches, spell(card))
        elif command in (".elseif", ".else") and self.branches:
            self.branches[-1] = f"{self.branches[-1][:_LONGEST_SCOPE]} {spell(card)}"
        elif command == ".endif" and self.branches:
            self.branches.pop()

    def _open(self, stack: list[str], name: str) -> None:
        if len(stack) >= MAX_DEPTH:
            raise ParseError(f"line {self.line}: nested deeper than the limit of {MAX_DEPTH}")
        stack.append(name[:_LONGEST_SCOPE])

    def _check_brackets(self, card: str) -> None:
        if card.count("(") != card.count(")") or card.count("{") != card.count("}"):
            self.document.problem("brackets do not match", self.line)


def _spelled(settings: dict[str, str]) -> dict[str, str]:
    return {f"{name}=": spell(value) or "(empty)" for name, value in settings.items()}
