"""HCL 2, read into blocks and values. An expression is kept as its text, in one spelling."""

import re
from dataclasses import dataclass, field
from functools import reduce
from sys import maxunicode
from textwrap import dedent

from docrelay.scoring import Document, plain_number
from domains.readers.braces import (
    BLOCK_COMMENT,
    Syntax,
    Token,
    Tokens,
    joins,
    lines,
    read_braces,
    spell,
    split,
    text_at,
    written,
)
from domains.readers.numbers import names_a_code


def _string_around(code: str) -> str:
    return rf'"(?:[^"\\\n$%]|\\.|\$\$\{{|%%\{{|[$%]\{{{code}\}}|[$%](?!\{{))*+"'


# Strings hold code that holds strings and braces. Four levels are more than people write.
_CODE = reduce(lambda code, _: rf'(?:[^"{{}}]|{_string_around(code)}|\{{{code}\}})*+', range(4), r'[^"{}]*+')
_HERE_DOCUMENT = r"<<-?(?P<mark>[\w-]++)\n(?:.*+\n)*?(?:[ \t]*+(?P=mark)[ \t]*+$|.*+\Z)"
_SYNTAX = Syntax(
    comment=rf"#.*|//.*|{BLOCK_COMMENT}",
    token=rf"[^\W\d][\w-]*|{_string_around(_CODE)}|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|{_HERE_DOCUMENT}"
    r"|[=!<>]=|=>|&&|\|\||::|\.\.\.",
    outermost=r'^(?:resource|data|variable|output|module|provider)(?= +"[\w-]+"[ "{])'
    r"|^(?:terraform|locals|moved|import)(?= *\{)",
)
_ONLY_CODE = re.compile(rf'"\$\{{({_CODE})\}}"')
_INTERPOLATION = re.compile(rf"(?<!\$)\$\{{({_CODE})\}}")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|.)")
_NAME = re.compile(r"[^\W\d][\w-]*")


@dataclass
class Block:
    kind: str
    labels: tuple[str, ...]
    line: int
    last_line: int
    attributes: dict[str, "Value"] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    blocks: list["Block"] = field(default_factory=list)


Value = str | list["Value"] | dict[str, "Value"]


def read_hcl(text: str, document: Document) -> Block:
    """The file as a block with no kind. Comments, faults and stray text go into `document`."""
    return _body(Block("", (), 1, 1), read_braces(text, _SYNTAX, document), document)


def printed(value: Value) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name} = {printed(value[name])}" for name in sorted(value)) + "}"
    return value if isinstance(value, str) else "[" + ", ".join(map(printed, value)) + "]"


def _body(block: Block, tokens: Tokens, document: Document) -> Block:
    for row in lines(tokens):
        runs = split(row, ",") if text_at(row, 1) == "=" else [row]
        if len(runs) > 1:
            document.problem("a comma after an attribute", row[0].line)
        for run in filter(None, runs):
            name, line = run[0].text, run[0].line
            if len(run) > 2 and run[1].text == "=" and name not in block.attributes:
                is_code = len(run) == 3 and run[2].text[0].isdigit() and names_a_code(name)
                block.attributes[name], block.lines[name] = run[2].text if is_code else _value(run[2:]), line
            elif run[-1].text == "{" and _NAME.fullmatch(name) and text_at(run, 1) != "=":
                labels = tuple(written([token]).strip('"') for token in run[1:-1])
                block.blocks.append(_body(Block(name, labels, line, run[-1].last_line), run[-1].inside, document))
            else:
                document.unread(f"{block.kind} {' '.join(block.labels)}"[:80] + " " + written(run), line)
    return block


def _value(tokens: Tokens) -> Value:
    if len(tokens) == 1:
        token = tokens[0]
        if code := _ONLY_CODE.fullmatch(token.text):
            return _value(read_braces(code[1], _SYNTAX, Document())) or token.text
        if (collection := _collection(token)) is not None:
            return collection
        if token.text == "(" and token.inside:
            return _value(token.inside)
    return spell(_with_brackets(tokens), _word, _tight)


def _with_brackets(tokens: Tokens) -> Tokens:
    """The older `web.0.id` as `web[0].id`."""
    result: list[Token] = []
    for token in tokens:
        if token.text.isdigit() and text_at(result, -1) == ".":
            result[-1] = Token("[", token.line, token.line, inside=[token])
        else:
            result.append(token)
    return result


def _collection(token: Token) -> Value | None:
    if token.text not in ("[", "{") or (text_at(token.inside, 0) == "for" and text_at(token.inside, 1) != "="):
        return None
    if token.text == "[":
        return [_value(item) for item in _items(token.inside)]
    members: dict[str, Value] = {}
    for run in (run for row in lines(token.inside) for run in split(row, ",") if run):
        name = run[0].text[1:-1] if run[0].text[0] == '"' and _NAME.fullmatch(run[0].text[1:-1]) else written(run[:1])
        if text_at(run, 1) not in ("=", ":") or name in members:
            return None
        members[name] = _value(run[2:])
    return members


def _items(tokens: Tokens) -> list[list[Token]]:
    items = split(tokens, ",")
    return items if items[-1] else items[:-1]


def _word(token: Token) -> str | None:
    text = token.text
    if text == "(":
        return "(" + ", ".join(printed(_value(item)) for item in _items(token.inside)) + ")"
    if text in ("[", "{"):
        return None if (collection := _collection(token)) is None else printed(collection)
    if text[0] == '"':
        return _INTERPOLATION.sub(_interpolation, _ESCAPE.sub(_unescaped, text))
    if text.startswith("<<"):
        content = text.partition("\n")[2].rpartition("\n")[0]
        return "<<" + (dedent(content) if text[2] == "-" else content).replace("\n", "\\n")
    return plain_number(text)


def _unescaped(escape: re.Match[str]) -> str:
    """The character that `\\u00e9` stands for, unless it would mean something else when written out."""
    code = int(escape[1] or escape[2] or "0", 16)
    character = chr(code) if code <= maxunicode else ""
    return character if character.isprintable() and character not in '"\\$%{' else escape[0]


def _interpolation(found: re.Match[str]) -> str:
    """Code inside a string is respelt too, unless that would hide a comment or a fault."""
    aside = Document()
    tokens = read_braces(found[1], _SYNTAX, aside)
    return found[0] if aside.lists else "${" + spell(_with_brackets(tokens), _word, _tight) + "}"


def _tight(before: str, after: str) -> bool:
    return before == "!" or (joins(before, after) and before not in ("in", "if"))
