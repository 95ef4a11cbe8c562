"""A syntax tree as a stream of tokens, each with the declaration that holds it and whether it opens a statement."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from docrelay.scoring import squeeze
from domains.code.source.languages import Language, names

COMMENTS = names("comment line_comment block_comment js_comment html_comment")
_MARKUP = names("jsx_element jsx_self_closing_element")
_BODY_FIELDS = names("body member consequence alternative")
_BINDINGS = names(
    "variable_declarator pair field_definition public_field_definition const_item static_item const_spec var_spec"
)
_FUNCTIONS = names("arrow_function function_expression generator_function")
_MANY_ITEMS = 8
_LONGEST_SCOPE = 300
_MACRO_TOKEN = re.compile(r""""(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?|\w+|[-+<>=!&|#]{1,3}|[^ \t\n]""")


@dataclass(slots=True)
class Token:
    """`start` and `end` count bytes. `kind` and `parent` are node types; `first` is true of a parent's first child."""

    text: str
    kind: str
    parent: str
    first: bool
    named: bool
    start: int
    end: int
    scope: str
    opens_statement: bool = False


def tokens(root: Node, source: bytes, language: Language) -> Iterator[Token]:
    """Every byte that is no white space is in some token, even where the grammar has no node for it."""
    reached, boundary = 0, False
    # An explicit stack, since a long chain of calls or of `else if` is a deep tree. None marks a statement's edge.
    stack: list[tuple[Node, str, bool, str] | None] = [(root, "", True, "")]
    while stack:
        entry = stack.pop()
        if entry is None:
            boundary = True
            continue
        node, parent, first, scope = entry
        kind, start, end = node.type, node.start_byte, node.end_byte
        if node.child_count and kind not in language.literals and kind not in COMMENTS:
            inner = _scope(node, scope, language, source)
            stack += reversed(_children(node, inner, language, is_root=not parent))
            continue
        if kind == "heredoc_body" and language.spaces_matter:  # The shell's grammar skips the first line's indent.
            start = max(reached, source.rfind(b"\n", 0, start) + 1)
        hidden = _between(source[reached:start])
        if hidden:
            yield Token(hidden, "", parent, False, True, reached, start, scope)
        reached = max(reached, end)
        text = _spelling(kind, source[start:end].decode(errors="replace"))
        if text:
            yield Token(text, kind, parent, first, node.is_named, start, end, scope, boundary)
            boundary = boundary and kind in COMMENTS
    hidden = _between(source[reached:])
    if hidden:
        yield Token(hidden, "", "", False, True, reached, len(source), "", True)


def _children(node: Node, scope: str, language: Language, is_root: bool) -> list[tuple[Node, str, bool, str] | None]:
    kind = node.type
    is_block = is_root or kind in language.blocks
    is_long = kind in language.collections and node.named_child_count >= _MANY_ITEMS
    entries: list[tuple[Node, str, bool, str] | None] = []
    head_fields: set[str] = set()
    for index, child in enumerate(node.children):
        stands_alone = is_long or (kind == "jsx_element" and child.type in _MARKUP)
        if is_block and child.is_named:
            # The condition of an `if` or the value of a `case` stays with its keyword.
            field = node.field_name_for_child(index)
            stands_alone = field is None or field in _BODY_FIELDS or field in head_fields
            head_fields.add(field or "")
        if kind == "ERROR":
            stands_alone = child.type.endswith(("statement", "declaration", "definition", "item"))
        entry = (child, kind, index == 0, scope)
        if stands_alone and child.is_named and child.type not in COMMENTS:
            entries += [None, entry, None]
        else:
            entries.append(entry)
    return entries


def _between(gap: bytes) -> str:
    if not gap or gap.isspace():
        return ""
    return b" ".join(gap.replace(b"\\\n", b" ").split()).decode(errors="replace")


def _spelling(kind: str, text: str) -> str:
    if kind == "preproc_arg":  # The grammar leaves a macro's body as one piece.
        return " ".join(_MACRO_TOKEN.findall(text.replace("\\\n", " ")))
    if kind == "jsx_text":  # As JSX itself reads it.
        lines = (line.strip(" \t") for line in text.split("\n"))
        return " ".join(filter(None, lines)) if "\n" in text else text
    if kind == "preproc_directive" or kind.startswith("#"):
        return "".join(text.split())
    if kind == "heredoc_body":
        return text.strip("\n")
    return text if kind in ("word", "string_fragment", "escape_sequence") else text.strip(" \t\n")


def _scope(node: Node, outer: str, language: Language, source: bytes) -> str:
    """Such as `Cart.total`. A variable counts if it stands at the top or holds a function."""
    kind = node.type
    if kind in _BINDINGS:
        value = node.child_by_field_name("value")
        is_declaration = (value is not None and value.type in _FUNCTIONS) or (not outer and kind != "pair")
    else:
        is_declaration = kind in language.declarations
    name = _name(node, source) if is_declaration else ""
    if not name or len(outer) > _LONGEST_SCOPE:
        return outer
    return f"{outer}.{name}" if outer else name


def _name(node: Node, source: bytes) -> str:
    if node.type.endswith("_specifier") and node.child_by_field_name("body") is None:
        return ""  # `struct point p;` only uses the type.
    if node.type in ("rule_set", "keyframes_statement"):
        selectors = opening(node.named_children[0], source)
        return squeeze(re.sub(r"([>+~])", r" \1 ", selectors).replace(",", ", ")).replace(" ,", ",")
    found = _first_field(node, "name", "declarator", "key", "property", "type")
    while found is not None and found.type.endswith("declarator") and found.named_child_count:
        found = found.child_by_field_name("declarator") or found.named_children[-1]
    if found is None or found.type.endswith("pattern"):
        return ""
    name = "".join(opening(found, source).split()).strip("'\"")
    receiver = node.child_by_field_name("receiver")
    if receiver is not None:  # A Go method belongs to the type in `(c *Cart[T])`.
        owner = re.findall(r"\w+", opening(receiver, source).partition("[")[0])
        return ".".join([*owner[-1:], name])
    return name.partition("<")[0] if node.type == "impl_item" else name


def _first_field(node: Node, *fields: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, fields)), None)


def opening(node: Node, source: bytes) -> str:
    """The node's text, or the start of a long one."""
    return source[node.start_byte : min(node.end_byte, node.start_byte + _LONGEST_SCOPE)].decode(errors="replace")
