"""TOML, read a statement at a time, so that each value has its line and one broken line costs one record."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import tomli

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import Document, Domain, Files, ParseError
from domains.readers.json_text import Items, Members

_TOKEN = re.compile(
    r'"""(?:[^"\\]|\\(?s:.)|"(?!""))*+(?:"{3,5})?'
    r"|'''(?:[^']|'(?!''))*+(?:'{3,5})?"
    r"""|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|#.*|[\[\]{}\n]|[^"'#\[\]{}\n]+"""
)
_NEW_STATEMENT = re.compile(
    r"""[ \t]*+(?:[\w.-]++[ \t]*+=|\[\[?(?!true|false|inf|nan)[A-Za-z][\w.-]*+\]\]?[ \t]*+\n)"""
)
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_POSITION = re.compile(r" \(at [^()]*\)$")
_LONGEST_PATH = 1_000


def parse(files: Files, document: Document) -> None:
    for name, text in document.each_file(files):
        _add(document, _read(text, document), "", "", None)
        if len(files) > 1 and text.strip():
            document.add("value", f"end of {name}")


def _read(text: str, document: Document) -> Members:
    root = table = Members()
    is_sound = True
    for line, statement in _statements(text, document):
        try:
            parsed = tomli.loads(statement, parse_float=Decimal)
        except (ValueError, ArithmeticError) as error:
            is_sound = False
            document.problem(_POSITION.sub("", str(error)), line)
            document.unread(statement, line)
            continue
        if statement.startswith("["):
            table = _open_table(root, parsed, line)
        elif not _merge(table, parsed, line):
            document.unread(statement, line)
    try:
        tomli.loads(text)
    except (ValueError, ArithmeticError) as error:
        if is_sound:  # Each statement is right alone, but a key or a table is defined twice.
            line = min(getattr(error, "lineno", 1), text.count("\n") + 1)
            document.problem(_POSITION.sub("", str(error)), line)
    return root


def _statements(text: str, document: Document) -> Iterator[tuple[int, str]]:
    """Each header or assignment, with its first line. Comments go to the document."""
    parts: list[str] = []
    brackets: list[str] = []
    line = first = 1
    for found in _TOKEN.finditer(f"{text}\n"):
        token = found[0]
        if token.startswith("#"):
            document.comment(token[1:], line)
        else:
            parts.append(token)
        if token in ("[", "{"):
            brackets.append(token)
        elif token in ("]", "}") and brackets:
            brackets.pop()
        line += token.count("\n")
        # An array that was never closed ends where something plainly new begins.
        if token == "\n" and (not brackets or (brackets[-1] == "[" and _NEW_STATEMENT.match(text, found.end()))):
            statement = "".join(parts).strip(" \t\n")
            if statement:
                yield first, statement
            parts, brackets, first = [], [], line
    if parts:
        yield first, "".join(parts).strip(" \t\n")


def _open_table(root: Members, header: Any, line: int) -> Members:
    """`header` is what `[a.b]` or `[[a.b]]` gives when it is parsed alone."""
    table = root
    while header:
        ((name, header),) = header.items()
        is_array = isinstance(header, list)
        if not isinstance(table.get(name), Items if is_array else Members | Items):
            table[name], table.lines[name] = Items() if is_array else Members(), line
        inner = table[name]
        if is_array:
            inner.lines[len(inner)] = line
            inner.append(Members())
            return inner[-1]  # type: ignore[no-any-return]
        table = inner[-1] if isinstance(inner, Items) else inner
    return table


def _merge(table: Members, members: dict[str, Any], line: int) -> bool:
    """False if a key is there already."""
    is_new = True
    for name, value in members.items():
        if name not in table:
            table[name], table.lines[name] = Members() if isinstance(value, dict) else value, line
        elif not (isinstance(value, dict) and isinstance(table[name], Members)):
            is_new = False
            continue
        if isinstance(value, dict):
            is_new &= _merge(table[name], value, line)
    return is_new


def _add(document: Document, value: Any, path: str, label: str, line: int | None, depth: int = 0) -> None:
    """`path` has no indices, so an item that shifts is still itself. Keys go in name order, so theirs is free."""
    if depth > MAX_DEPTH:
        raise ParseError(f"line {line}: nested deeper than the limit of {MAX_DEPTH}")
    if len(path) > _LONGEST_PATH:
        raise ParseError(f"line {line}: a key path is over the limit of {_LONGEST_PATH:,} characters")
    is_container = isinstance(value, dict | list)
    if path and (not is_container or not value or path.endswith("[]")):
        document.add("item" if "[]" in path else "value", path, {"value": _spell(value)}, line, label=label)
    lines = getattr(value, "lines", {})
    if isinstance(value, list):
        for index, item in enumerate(value):
            _add(document, item, f"{path}[]", f"{label}[{index}]", lines.get(index, line), depth + 1)
    elif isinstance(value, dict):
        for name in sorted(value):
            step = name if _BARE_KEY.fullmatch(name) else json.dumps(name, ensure_ascii=False)
            step = f".{step}" if path else step
            _add(document, value[name], path + step, label + step, lines.get(name, line), depth + 1)


def _spell(value: Any) -> str:
    """With its type: `1`, `1.0` and `"1"` differ."""
    if isinstance(value, dict | list):
        return "{…}" if isinstance(value, dict) else "[…]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, Decimal):
        # A float is a double, unless it is written with more digits than one holds.
        double = repr(float(value))
        return double if not value.is_finite() or Decimal(double) == value else str(value)
    if isinstance(value, int) and value.bit_length() > 1_000:  # Python refuses to write such a number in decimal.
        return hex(value)
    return str(value)


DOMAIN = Domain(
    title="TOML",
    about="Tables of typed values with comments, such as pyproject.toml, Cargo.toml or a service's settings.",
    reads=("*.toml",),
    typical=("*.toml",),
    lists={
        "value": "a key's whole path, and its value with its type, however the table is written",
        "item": "the same within an array or an array of tables, and the start of each table there",
    },
    ordered=("item",),
    parse=parse,
    scored_by="Fidelity. This domain is not in the published benchmark.",
)
