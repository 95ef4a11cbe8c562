"""YAML, with its comments, and with aliases that cannot blow up."""

import re
from typing import Any

import yaml

from docrelay.limits import MAX_DEPTH
from docrelay.scoring import Document, ParseError, numbered

MAX_VALUES = 500_000
_COMMENT = re.compile(r"(?:^|(?<=\s))#(.*)")


class _Loader(yaml.CSafeLoader):
    """Keeps what has an application's own tag, such as `!Ref`, as data."""


def _tagged(loader: _Loader, tag: str, node: yaml.Node) -> dict[str, Any]:
    if isinstance(node, yaml.MappingNode):
        return {tag: loader.construct_mapping(node, deep=True)}
    return {tag: loader.construct_sequence(node, deep=True) if isinstance(node, yaml.SequenceNode) else node.value}


yaml.add_multi_constructor("", _tagged, Loader=_Loader)


def read_yaml(text: str, document: Document) -> Any:
    """The value of the file, or the list of them if it holds several documents."""
    try:
        events = _bounded_events(text)
        values = list(yaml.load_all(text, _Loader))
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # Odd tags and dates raise these.
        raise ParseError(f"not YAML: {' '.join(str(error).split())}") from None
    _add_comments(text, events, document)
    return values[0] if len(values) == 1 else values


def _bounded_events(text: str) -> list[Any]:
    """Counts values as if aliases were written out, before anything writes them out."""
    events: list[Any] = []
    sizes: dict[str | None, int] = {}
    open_parts: list[tuple[str | None, int]] = []
    total = 0
    for event in yaml.parse(text, _Loader):
        events.append(event)
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            open_parts.append((event.anchor, total))
            sizes[event.anchor] = MAX_VALUES  # Until it closes, an alias to it never ends.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_parts.pop()
            sizes[anchor] = total - before
        if total > MAX_VALUES or len(open_parts) > MAX_DEPTH:
            raise ParseError(f"over the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels, aliases written out")
    return events


def _add_comments(text: str, events: list[Any], document: Document) -> None:
    """A comment is what follows a `#` after the last scalar of its line."""
    free_from: dict[int, int] = {}
    for event in events:
        if isinstance(event, yaml.ScalarEvent) and event.start_mark and event.end_mark:
            first = event.start_mark.line + (event.style in ("|", ">"))
            free_from |= dict.fromkeys(range(first, event.end_mark.line), len(text))
            free_from[event.end_mark.line] = event.end_mark.column
    for line, content in numbered(text):
        if comment := _COMMENT.search(content, free_from.get(line - 1, 0)):
            document.comment(comment[1], line)
