"""BibTeX databases, read past a missing comma or closing brace."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from docrelay.scoring import Document, squeeze

_OPENER = r"@[ \t]*+(\w++)\s*+[{(]"
_START = re.compile(rf"(?:^|(?<=[}})]))[ \t]*+{_OPENER}", re.MULTILINE)
_KEY = re.compile(r"\s*+([^\s,={}]*+)\s*+(?!=)(,?)")
_FIELD = re.compile(r"\s*+([\w:.+-]++)\s*+=\s*+")
_BARE = re.compile(r'[^\s,#{}()"]*')
_DELIMITER = re.compile(r'[{}"]')
_JOIN = re.compile(r"\s*+#\s*+")
_COMMA = re.compile(r"\s*+(,?)")
_REMARK = re.compile(r"\s*+%(.*)")
_CLOSER = re.compile(r"\s*+[})]")
_MONTHS = "January February March April May June July August September October November December"
_MACROS = {month[:3].lower(): month for month in _MONTHS.split()}


class Entry(NamedTuple):
    line: int
    kind: str
    key: str
    fields: dict[str, str]


def entries(text: str, document: Document) -> Iterator[Entry]:
    """`@string` comes as an entry with no key. Whatever stands between entries goes into `document`."""
    starts = list(_START.finditer(text))
    bounds = [*(start.start() for start in starts), len(text)]
    _add_between(text[: bounds[0]], document, 1)
    line = 1 + text.count("\n", 0, bounds[0])
    for start, (first, end) in zip(starts, pairwise(bounds), strict=True):
        kind, body = start[1].lower(), text[start.end() : end]
        if kind in ("comment", "preamble"):
            document.comment(f"@{kind} {body.rstrip().removesuffix('}')}", line)
        else:
            yield _entry(Entry(line, kind, "", {}), body, document)
        line += text.count("\n", first, end)


def _add_between(text: str, document: Document, first: int) -> None:
    for line, content in enumerate(text.split("\n"), first):
        if content.lstrip().startswith("%"):
            document.comment(content.strip().lstrip("%"), line)
        else:
            document.unread(content, line)


def _entry(entry: Entry, body: str, document: Document) -> Entry:
    place, comma = 0, True
    if entry.kind != "string" and (key := _KEY.match(body)):
        entry, place, comma = entry._replace(key=key[1]), key.end(), bool(key[2])
    while found := _FIELD.match(body, place) or _REMARK.match(body, place):
        if found.re is _REMARK:
            document.comment(found[1].lstrip("%"), entry.line)
            place = found.end()
            continue
        if not comma:
            document.problem(f"{entry.key} lacks a comma before {found[1]}", entry.line)
        value, place = _value(body, found.end(), entry, document)
        if found[1].lower() in entry.fields:  # BibTeX takes the first.
            document.unread(f"{entry.key} {found[1]} = {value}", entry.line)
        entry.fields.setdefault(found[1].lower(), value)
        if after := _COMMA.match(body, place):
            place, comma = after.end(), bool(after[1])
    if closer := _CLOSER.match(body, place):
        place = closer.end()
    else:
        document.problem(f"{entry.key} is not closed", entry.line)
    _add_between(body[place:], document, entry.line + body.count("\n", 0, place))
    return entry


def _value(body: str, place: int, entry: Entry, document: Document) -> tuple[str, int]:
    """A macro stays as `#name`, so that a change to its `@string` is one fault."""
    parts = []
    while True:
        if body[place : place + 1] in ("{", '"'):
            end = _closing(body, place)
            if end is None:
                document.problem(f"{entry.key} has a value that is not closed", entry.line)
            parts.append(body[place + 1 : end])
            place = len(body) if end is None else end + 1
        elif bare := _BARE.match(body, place):
            parts.append(bare[0] if bare[0].isdigit() else _MACROS.get(bare[0].lower(), f"#{bare[0].lower()}"))
            place = bare.end()
        if not (join := _JOIN.match(body, place)):
            return squeeze("".join(parts)), place
        place = join.end()


def _closing(body: str, start: int) -> int | None:
    depth, closer = 0, "}" if body[start] == "{" else '"'
    for found in _DELIMITER.finditer(body, start + 1):
        if depth == 0 and found[0] == closer:
            return found.start()
        depth += (found[0] == "{") - (found[0] == "}")
    return None
