"""Syntax faults, each as its words and its offset in bytes."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from docrelay.scoring import squeeze
from domains.code.source.tokens import Token, opening


def grammar_faults(root: Node, source: bytes) -> Iterator[tuple[str, int]]:
    """The innermost places where the parser had to skip something or make something up."""
    stack = [root] if root.has_error else []
    while stack:
        node = stack.pop()
        faulty = [child for child in node.children if child.has_error]
        stack += reversed(faulty)
        if node.is_missing:
            yield f"{node.type} is missing", node.start_byte
        elif not faulty:
            excerpt = squeeze(opening(node, source))[:40]
            yield f"cannot be parsed: {excerpt}", node.start_byte


def brace_faults(tokens: Iterable[Token]) -> Iterator[tuple[str, int]]:
    """These can be told even in a dialect that the grammar does not know."""
    opened: list[int] = []
    for token in tokens:
        if token.named:
            continue
        if token.text.endswith("{"):
            opened.append(token.start)
        elif token.text == "}" and opened:
            opened.pop()
        elif token.text == "}":
            yield "a } too many", token.start
    if opened:
        yield "a closing } is missing", opened[-1]
