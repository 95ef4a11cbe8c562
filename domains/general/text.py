"""Plain text and Markdown, and any other file line by line."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise, takewhile
from posixpath import splitext

from markdown_it import MarkdownIt
from markdown_it.token import Token

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import Document, Domain, Files, ParseError, numbered, squeeze
from domains.readers.markdown import inline
from domains.readers.prose import Prose, unwrapped

_MARKDOWN = (".md", ".markdown", ".mdown", ".mdx", ".qmd", ".rmd")
_PLAIN = ("", ".txt", ".text", ".rst", ".adoc")
_INDENTED = (".rst", ".adoc")
_BEFORE_CODE = re.compile(r"^\.\. (?:code|code-block|sourcecode|doctest)::|^(?!\.\. ).*::$")
_LINES_OF_A_PARAGRAPH = 200
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)(?:.*\n)*?(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_COLUMN_GAP = re.compile(r"\S(?: {3}|\t)")
_KEEPS_SPACE = re.compile(r"<(?:pre|script|style|textarea)\b", re.IGNORECASE)
_CONTAINERS = {"blockquote": "quote", "bullet_list": "bullets", "ordered_list": "numbers"}

Block = tuple[int, dict[str, str]]


def _read(files: Files, document: Document, by_line: bool) -> None:
    for name, text in document.each_file(files):
        if len(files) > 1:
            document.add("block", name, label=f"file {name}")
        extension = splitext(name)[1]
        if extension in _MARKDOWN or (extension in _PLAIN and not by_line):
            blocks = _blocks(text, markdown=extension in _MARKDOWN)
            if extension in _INDENTED:
                blocks = _with_indents(blocks, text.expandtabs().split("\n"))
        else:
            blocks = _lines(text)
        for line, fields in blocks:
            written = fields.pop("written number", None)
            document.add("block", "", fields, line, data=written, label=squeeze(fields["text"]))


def reconcile(seed: Document, candidate: Document) -> None:
    """An item that has the number it had is unchanged, though the one before it is gone."""
    _PROSE.reconcile(seed, candidate)
    numbers = {(block["text"], block.data): block["number"] for block in seed["block"] if block.data}
    known = {block.identity for block in seed["block"] if block.data}
    for block in candidate["block"]:
        if (block["text"], block.data) in numbers and block.identity not in known:
            fields = block.fields | {"number": numbers[block["text"], block.data]}
            block.fields = {name: value for name, value in fields.items() if value}


def _with_indents(blocks: Iterator[Block], lines: list[str]) -> Iterator[Block]:
    """In reStructuredText and AsciiDoc the indent says what a block belongs to. Its width is free."""
    margins, code_margin = [0], None
    for line, fields in blocks:
        own = [lines[line - 1], *takewhile(str.strip, lines[line : line + _LINES_OF_A_PARAGRAPH])]
        indents = [len(content) - len(content.lstrip()) for content in own[:2]]
        margins = [*(margin for margin in margins if margin < indents[0]), indents[0]]
        if code_margin is not None and indents[0] > code_margin and not fields.get("within"):
            fields["layout"] = " ".join(str(len(content) - len(content.lstrip()) - indents[0]) for content in own)
        else:
            code_margin = indents[0] if _BEFORE_CODE.search(fields["text"]) else None
        hangs = indents[-1] > indents[0] and not fields.get("within")
        yield line, fields | {"indent": str(len(margins) - 1 or ""), "body": "indented" if hangs else ""}


def _lines(text: str) -> Iterator[Block]:
    return ((line, {"text": content.rstrip()}) for line, content in numbered(text) if content.strip())


@cache
def _parser(markdown: bool) -> MarkdownIt:
    """Blocks only: text inside them is compared as written. In plain text an indent does not make code."""
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH, "inline_definitions": True}).enable("table")
    return parser.disable(["inline", "text_join", *([] if markdown else ["code", "html_block", "reference"])])


def _blocks(text: str, markdown: bool) -> Iterator[Block]:
    if markdown and (front := _FRONT_MATTER.match(text)):
        yield from _lines(front[0])
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines, tokens = text.split("\n"), _parser(markdown).parse(text)
    if any(token.level >= MAX_DEPTH - 1 for token in tokens):  # The library skips what lies deeper.
        raise ParseError(f"nested deeper than the limit of {MAX_DEPTH}")
    yield from _walk(tokens, lines, markdown)


def _walk(tokens: list[Token], lines: list[str], markdown: bool) -> Iterator[Block]:
    within: list[str] = []
    numbers: list[int] = []  # Of the latest item in each open container.
    item: dict[str, str] = {}  # What an item that has just opened gives to its first block.
    for token, following in pairwise([*tokens, *tokens[-1:]]):
        first, end = token.map or (0, 0)
        container = _CONTAINERS.get(token.type.rpartition("_")[0])
        if container and token.nesting > 0:
            within.append(container)
            numbers.append(0)
        elif container:
            del within[-1], numbers[-1]
        elif token.type == "list_item_open":
            # A number that only counts is not content, so one lost item does not change those after it.
            before, numbers[-1] = numbers[-1], int(token.info or 0)
            counts = numbers[-1] == before + 1 or (markdown and numbers[-1] == before == 1) or not token.info
            item = {"kind": "item", "number": item.get("number", "") + ("" if counts else token.info)}
            item |= {"written number": token.info, "sign": "" if markdown else _sign(lines[first])}
        elif fields := _leaf(token, following, lines[first:end], markdown):
            kind = f"{item.get('kind', '')} {fields.get('kind', '')}".strip()
            yield first + 1, item | fields | {"kind": kind, "within": " > ".join(within)}
            item = {}
        elif item and token.type == "list_item_close":
            yield first, item | {"text": "", "within": " > ".join(within)}
            item = {}


def _sign(line: str) -> str:
    """In plain text a plus is no mere bullet, nor is a minus before a number."""
    found = re.match(r"\s*+(\+|-(?= +[$€£]?\d))", line)
    return found[1] if found else ""


def _leaf(token: Token, following: Token, lines: list[str], markdown: bool) -> dict[str, str]:
    match token.type:
        case "paragraph_open" if markdown:
            return {"text": inline(following.content.replace("  \n", "\\\n").replace("\\\n", " <br> "))}
        case "paragraph_open" if _is_laid_out(lines) and not token.level:
            return {"kind": "laid-out text", "text": _verbatim("\n".join(lines))}
        case "paragraph_open":
            return {"text": unwrapped([following.content])}
        case "heading_open":
            return {"kind": f"heading {token.tag[1]}", "text": inline(following.content)}
        case "fence" | "code_block":
            return {"kind": "code", "language": squeeze(token.info), "text": _verbatim(token.content)}
        case "html_block":
            spelling = _verbatim if _KEEPS_SPACE.search(token.content) else squeeze
            return {"kind": "html", "text": spelling(token.content)}
        case "definition":
            return {"kind": "link target", "text": squeeze(" ".join(lines))}
        case "hr":
            return {"text": "---"}
        case "table_open":
            rules = (re.sub("-+", "-", cell) for cell in _cells(lines[1]))
            return {"kind": "table", "text": " | ".join(_cells(lines[0])), "alignment": " ".join(rules)}
        case "tr_open" if following.type == "td_open":  # From the source, since the library drops surplus cells.
            return {"kind": "row", "text": " | ".join(_cells(lines[0]))}
    return {}


def _is_laid_out(lines: list[str]) -> bool:
    """Whether plain text is set off as a whole, as code is, or stands in columns."""
    indented = all(line.startswith(("    ", "\t")) for line in lines)
    return len(lines) > 1 and (indented or sum(bool(_COLUMN_GAP.search(line.rstrip())) for line in lines) > 1)


def _verbatim(text: str) -> str:
    return "\n".join(map(str.rstrip, text.split("\n"))).strip("\n")


def _cells(row: str) -> list[str]:
    inner = row.lstrip(" \t>").rstrip().removeprefix("|").removesuffix("|")
    return [inline(cell) for cell in _CELL_BORDER.split(inner)]


_PROSE = Prose(_read)

DOMAIN = Domain(
    title="Plain text and Markdown",
    about="Any document: prose by its paragraphs, Markdown by its blocks, and every other file by its lines.",
    reads=("*",),
    typical=("*.md", "*.markdown", "*.txt"),
    lists={
        "block": "a paragraph, heading, list item, table row or code block, however it is wrapped or padded; "
        "in a log, in verse and in any other format, a line with its indent"
    },
    ordered=("block",),
    parse=_PROSE.parse,
    reconcile=reconcile,
    scored_by="Fidelity. This domain is not in the published benchmark.",
)
