"""YAML, with its comments and line numbers, read past a broken line, and with aliases that cannot blow up."""

import re
from typing import Any

import yaml

from docrelay.core.limits import MAX_DEPTH, MAX_FILE_CHARS
from docrelay.scoring import Document, ParseError
from domains.readers.json_text import Documents, Items, Members, Number

_COMMENT = re.compile(r"(?:^|(?<=\s))#(.*)")
_LINE_END = re.compile("(?<=[\n\x85\u2028\u2029])")
_STANDARD = "tag:yaml.org,2002:"
_TYPED = {_STANDARD + name for name in ("null", "bool", "int", "float", "timestamp")}
# YAML 1.1 takes these for booleans and numbers, where the writer may have meant a country, a code or a time of day.
_DOUBTFUL = re.compile(r"(?i:yes|no|on|off)|[+-]?0[0-9_]+|\+[0-9]+|[+-]?[0-9_]+:[0-9:._]+")
_DECIMAL = re.compile(r"[+-]?[0-9]*\.[0-9]*(?:[eE][+-]?[0-9]+)?")
_LONGEST_TYPED = 200
_MAX_BROKEN_LINES = 8
_MAX_GROWTH = 50


def read_yaml(text: str, document: Document) -> Any:
    """The value of the file, or its `Documents`. A word such as `NO` or `0644` stays the text that it is.

    Mappings are `Members` and sequences `Items`. What has an application's own tag, such as `!Ref`, is `{tag: value}`.
    """
    lines = _LINE_END.split(text)
    faults: list[str] = []
    while True:
        try:
            scalars = _scalars(source := "".join(lines))
            roots = list(yaml.compose_all(source, yaml.CSafeLoader))
            break
        except yaml.YAMLError as error:
            faults.append(" ".join(str(error).split()))
            if len(faults) > _MAX_BROKEN_LINES or not _set_aside(lines, error, document):
                raise ParseError(f"not YAML: {faults[0]}") from None
    _add_comments(lines, scalars, document)
    builder = _Builder(document, min(2 * MAX_FILE_CHARS, 100_000 + _MAX_GROWTH * len(text)))
    values = [builder.value(root, 0) for root in roots if root.value != ""]
    return values[0] if len(values) == 1 else Documents(values)


def _scalars(text: str) -> list[Any]:
    """Also checks the depth, which the composer would follow until the stack ran out."""
    scalars, depth = [], 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise ParseError(f"nested deeper than the limit of {MAX_DEPTH}")
        if isinstance(event, yaml.ScalarEvent):
            scalars.append(event)
    return scalars


def _set_aside(lines: list[str], error: yaml.YAMLError, document: Document) -> bool:
    """Blank the line at fault: where a quote, bracket or key began, or else where the parser stopped."""
    if not isinstance(error, yaml.MarkedYAMLError):
        return False
    left_open = any(word in (error.context or "") for word in ("quoted", "flow", "simple key"))
    mark = error.context_mark if left_open else error.problem_mark
    if mark is None or mark.line >= len(lines) or not lines[mark.line].strip():
        return False
    document.problem(error.problem or "not YAML", mark.line + 1)
    document.unread(lines[mark.line], mark.line + 1)
    lines[mark.line] = "\n"
    return True


def _add_comments(lines: list[str], scalars: list[Any], document: Document) -> None:
    """A comment is what follows a `#` after the last scalar of its line."""
    free_from: dict[int, int] = {}
    for event in scalars:
        first = event.start_mark.line + (event.style in ("|", ">"))
        free_from |= dict.fromkeys(range(first, event.end_mark.line), MAX_FILE_CHARS)
        free_from[event.end_mark.line] = event.end_mark.column
    for place, content in enumerate(lines):
        if comment := _COMMENT.search(content, free_from.get(place, 0)):
            document.comment(comment[1], place + 1)


class _Builder:
    """Writes aliases out, and stops when that has used up `room` characters."""

    def __init__(self, document: Document, room: int) -> None:
        self.document, self.room = document, room
        self.constructor = yaml.constructor.SafeConstructor()

    def value(self, node: yaml.Node, depth: int) -> Any:
        self.room -= 2 + len(node.value)
        if self.room < 0 or depth > MAX_DEPTH:
            excess = "too large" if self.room < 0 else f"nested deeper than the limit of {MAX_DEPTH}"
            raise ParseError(f"line {node.start_mark.line + 1}: {excess} with its aliases written out")
        if isinstance(node, yaml.MappingNode):
            value: Any = self.mapping(node, depth + 1)
        elif isinstance(node, yaml.SequenceNode):
            value = Items()
            value.extend(self.value(item, depth + 1) for item in node.value)
            value.lines = {place: item.start_mark.line + 1 for place, item in enumerate(node.value)}
        else:
            value = self.scalar(node)
        return value if node.tag.startswith(_STANDARD) else {node.tag: value}

    def scalar(self, node: yaml.Node) -> Any:
        if node.tag not in _TYPED or len(node.value) > _LONGEST_TYPED or _DOUBTFUL.fullmatch(node.value):
            return node.value
        try:
            if node.tag == f"{_STANDARD}float" and _DECIMAL.fullmatch(node.value):
                return Number(node.value)
            return self.constructor.yaml_constructors[node.tag](self.constructor, node)
        except (ValueError, LookupError, AttributeError):  # Such as the 30th of February.
            self.document.problem(f"{node.value} is no {node.tag.removeprefix(_STANDARD)}", node.start_mark.line + 1)
            return node.value

    def mapping(self, node: yaml.Node, depth: int) -> Members:
        members, merged = Members(), []
        for key, part in node.value:
            name, value, line = self.value(key, depth), self.value(part, depth), key.start_mark.line + 1
            sources = value if isinstance(value, list) else [value]
            if key.tag == f"{_STANDARD}merge" and all(isinstance(source, Members) for source in sources):
                merged += sources
                continue
            name = str(name) if isinstance(name, dict | list) else name
            if name in members:  # The last one counts, but the one it hides is still in the file.
                self.document.unread(f"{name}: {members[name]}", members.lines[name])
            members[name], members.lines[name] = value, line
        for source in merged:
            for name, value in source.items():
                if name not in members:
                    members[name], members.lines[name] = value, source.lines[name]
        return members
