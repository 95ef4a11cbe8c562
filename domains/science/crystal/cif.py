"""CIF 1.1, given to gemmi a statement at a time, so that a slip costs only the statement or row it is in."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, cast

from gemmi import cif

from docrelay.scoring import Document, squeeze

# A text field or a line. Text between lone quotes is no CIF, but it is how a text field is often miswritten.
_PIECE = re.compile(
    r"^;(?![^\n]*;[ \t]*\n(?:_|loop_))(?:.*+\n(?!;))*+.*+\n;|^'\n(?:(?!['_]).*+\n){1,50}+'$|[^\n]+", re.M
)
_WORD = re.compile(r"""'.*?(?:'(?!\S)|$)|".*?(?:"(?!\S)|$)|(#)|\S+""")
_EMBEDDED_FILE = re.compile(r"_file$|_(?:instructions?|reflections)_details$|_fcf_details$", re.IGNORECASE)
_BLOCK = re.compile(r"(?:data|save)_", re.IGNORECASE)
Lines = list[tuple[int, str]]


class Table(NamedTuple):
    """A loop, or a lone tag and its value. Each row has its line."""

    block: str
    looped: bool
    tags: tuple[str, ...]
    rows: list[tuple[int, tuple[str, ...]]]


def read_cif(text: str, document: Document) -> Iterator[Table]:
    block = ""
    for statement in _statements(text, document):
        line, first = statement[0]
        if _BLOCK.match(first):
            block, _, rest = squeeze(first).partition(" ")
            block = block.lower()
            document.add("data block", block, line=line)
            _keep_unread(document, [(line, rest), *statement[1:]])
        elif first[0] != "_" and first[:5].lower() != "loop_":
            _keep_unread(document, statement)
        elif tables := _parsed("\n".join(content for _, content in statement)):
            for looped, tags, rows in tables:
                if not rows:
                    document.problem(f"the loop of {tags[0]} has no rows", line)
                one_a_line = looped and 0 < len(rows) <= len(statement)
                lines = [n for n, _ in statement[-len(rows) :]] if one_a_line else [line] * len(rows)
                yield Table(block, looped, tags, list(zip(lines, rows, strict=True)))
        elif first[0] == "_":
            yield _mended_item(block, statement, document)
        else:
            yield from _mended_loop(block, statement, document)


def _statements(text: str, document: Document) -> Iterator[Lines]:
    statement: Lines = []
    in_tags = False
    for line, content in _pieces(text, document):
        is_loop, is_tag = content[:5].lower() == "loop_", content[0] == "_"
        if statement and (is_loop or (is_tag and not in_tags) or _BLOCK.match(content)):
            yield statement
            statement = []
        in_tags = (is_loop or (in_tags and is_tag)) and all(word[0] == "_" for word in content.split()[1:])
        statement.append((line, content))
    if statement:
        yield statement


def _pieces(text: str, document: Document) -> Iterator[tuple[int, str]]:
    line, place = 1, 0
    for piece in _PIECE.finditer(text):
        line, place, content = line + text.count("\n", place, piece.start()), piece.start(), piece[0]
        if content.startswith("'\n"):
            document.problem("a text field is between quotes", line)
            content = f";{content[1:-1]};"
        elif "\n" not in content and content[0] == ";":
            document.problem("a text field is not closed on a line of its own", line)
            content = f"{content.rstrip().removesuffix(';') or ';'}\n;"
        elif "\n" not in content:
            if "#" in content and (mark := next((word for word in _WORD.finditer(content) if word[1]), None)):
                document.comment(content[mark.end() :], line)
                content = content[: mark.start()]
            content = re.sub(r"^;", " ;", content.strip())  # Only in the first column does it open a text field.
        if content.startswith("```"):
            document.unread(content, line)
        elif content:
            yield line, content


@lru_cache(maxsize=2048)
def _parsed(statement: str) -> list[tuple[bool, tuple[str, ...], list[tuple[str, ...]]]]:
    """Empty if gemmi rejects it."""
    tables = []
    try:
        for item in cif.read_string(f"data_x\n{statement}\n", check_level=0).sole_block():
            if loop := item.loop:
                values, tags = iter(map(_plain, loop.values)), tuple(map(str.lower, loop.tags))
                tables.append((True, tags, list(zip(*[values] * len(tags), strict=True))))
            elif (pair := cast("tuple[str, str] | None", item.pair)) and pair[1]:
                tables.append((False, (pair[0].lower(),), [(_item_value(*pair),)]))
            else:
                return []
    except (ValueError, RuntimeError):
        return []
    return tables


def _item_value(tag: str, value: str) -> str:
    """Prose may be wrapped anywhere. An embedded file is read by its lines and columns."""
    if value[0] == ";" and _EMBEDDED_FILE.search(tag):
        return "\n".join(map(str.rstrip, cif.as_string(value).split("\n"))).strip("\n")
    return _plain(value)


def _plain(value: str) -> str:
    if value[0] in "'\"" and value[1:-1] in ("?", "."):  # In quotes these are text, not unknown values.
        return f"'{value[1]}'"
    return squeeze(cif.as_string(value)) if value[0] in "'\";" else value


def _mended_item(block: str, statement: Lines, document: Document) -> Table:
    line, first = statement[0]
    tag, _, value = squeeze(first).partition(" ")
    rest = statement[1:]
    if not value and rest:
        value, rest = squeeze(rest[0][1]), rest[1:]
    if not _parsed(first):
        document.problem(f"{tag} has no single value", line)
    _keep_unread(document, rest)
    return Table(block, False, (tag.lower(),), [(line, (value.strip("'\"; "),))])


def _mended_loop(block: str, statement: Lines, document: Document) -> Iterator[Table]:
    size = next((n for n, (_, content) in enumerate(statement) if n and content[0] != "_"), len(statement))
    head = "\n".join(content for _, content in statement[:size])
    document.problem("the values of a loop do not fill its rows", statement[0][0])
    width = len(head.split()) - 1
    pending: Lines = []
    for piece in statement[size:]:
        pending.append(piece)
        count = _count(pending)
        if count > width and _count([piece]) == width:  # A short row, then a whole one.
            _keep_unread(document, pending[:-1])
            pending, count = [piece], width
        if count >= width or len(pending) > 20:
            tables = _parsed("\n".join([head, *(content for _, content in pending)])) if count == width else []
            for _, tags, rows in tables:
                yield Table(block, True, tags, [(pending[0][0], row) for row in rows])
            _keep_unread(document, [] if tables else pending)
            pending = []
    _keep_unread(document, pending)


def _count(lines: Lines) -> int:
    return sum(1 if content[0] == ";" else len(_WORD.findall(content)) for _, content in lines)


def _keep_unread(document: Document, lines: Lines) -> None:
    for line, content in lines:
        document.unread(content, line)
