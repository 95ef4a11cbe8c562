"""Tokens gathered into statements and comments, each spelt in one way whatever its layout."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from docrelay.scoring import squeeze
from domains.code.source.languages import GO, RUBY, SHELL, Language, names
from domains.code.source.tokens import COMMENTS, Token

_SEPARATORS = names(", ; ;; &")
_TIGHT_BEFORE = names(", ; ) ] . ?. :: : ->")
_TIGHT_AFTER = names("( [ . ?. :: -> @ ...")
_TIGHT_IN = names(
    "type_arguments type_parameters template_argument_list type_argument_list type_parameter_list"
    " jsx_opening_element jsx_closing_element jsx_self_closing_element jsx_attribute macro_invocation attribute_item"
)
_TEMPLATE_PARTS = names("template_string template_substitution template_literal_type template_type")
_PREFIXED = names(
    "unary unary_expression prefix_unary_expression pointer_expression pointer_type pointer_declarator"
    " reference_expression reference_type splat_argument block_argument"
)
# Where spaces matter, they still do not around these.
_OPERATORS = names("{ } | || && & ;; ! > >> < << <<< >& &> + ~ = * / !important")
_GLUED_IN = names("variable_assignment concatenation brace_expression universal_selector")
_MARKER = re.compile(r"/\*[*!]?(?!/)|//[/!]?|#!|#+|")
_STAR_MARGIN = re.compile(r"^[ \t]*+\*+(?!/)", re.MULTILINE)


def statements(tokens: Iterable[Token], language: Language) -> Iterator[list[Token]]:
    """A statement that holds others comes in pieces: its opening, the inner statements, and its end."""
    current: list[Token] = []
    opens = False
    for token in tokens:
        opens = opens or token.opens_statement
        if token.kind in COMMENTS or _stands_for_a_line_break(token, language):
            continue
        if opens and token.text not in _SEPARATORS:
            if current:
                yield current
            current, opens = [], False
        current.append(token)
    if current:
        yield current


def _stands_for_a_line_break(token: Token, language: Language) -> bool:
    if token.text != ";" or language not in (GO, RUBY, SHELL):
        return False
    return token.parent not in ("for_clause", "c_style_for_statement")


def spell(statement: Sequence[Token], language: Language) -> str:
    is_spaced = _spaced_as_written if language.spaces_matter else _spaced_by_custom
    parts = [statement[0].text]
    for before, after in pairwise(statement):
        parts.append(f" {after.text}" if is_spaced(before, after) else after.text)
    return "".join(parts)


def _spaced_by_custom(before: Token, after: Token) -> bool:
    """Spaces are left out only beside punctuation, so that two tokens never read as one."""
    if _is_within_template(before, after):
        return False
    if "jsx_text" in (before.kind, after.kind) or before.text in _TIGHT_AFTER or after.text in _TIGHT_BEFORE:
        return False
    if before.first and not before.named and before.parent in _PREFIXED and not before.text.isalpha():
        return False
    if after.parent in _TIGHT_IN and after.text in ("<", ">", "=", "!"):
        return False
    if before.parent in _TIGHT_IN and before.text in ("<", "</", "=", "!", "#"):
        return False
    if after.text == "(":
        return after.parent.startswith("parenthesized") or not (before.named or before.text in (")", ">"))
    return after.text != "[" or after.first


def _is_within_template(before: Token, after: Token) -> bool:
    if after.parent in _TEMPLATE_PARTS:
        return not (after.text == "`" and after.first)
    return before.text == "${" and before.parent in _TEMPLATE_PARTS


def _spaced_as_written(before: Token, after: Token) -> bool:
    if before.kind == "file_descriptor" or _is(before, "(") or _is(after, ")", ",", ";"):
        return False
    if _is(after, "(") and after.parent == "function_definition":
        return False
    if after.parent in ("declaration", "feature_query") and _is(after, ":"):
        return False
    if _is(before, ",") or (before.parent in ("declaration", "feature_query") and _is(before, ":")):
        return True
    if _is_operator(before) or _is_operator(after) or (_is(before, ")") and before.parent == "case_item"):
        return True
    return before.end < after.start


def _is(token: Token, *texts: str) -> bool:
    return not token.named and token.text in texts


def _is_operator(token: Token) -> bool:
    is_punctuation = not token.named or token.kind == "important"
    return is_punctuation and token.text in _OPERATORS and token.parent not in _GLUED_IN


def comments(tokens: Iterable[Token], source: bytes) -> Iterator[tuple[Token, str]]:
    """Each comment's first token and its words. Lines that follow each other are one, so that wrapping is free."""
    run: list[Token] = []
    for token in tokens:
        if token.kind not in COMMENTS:
            continue
        if run and not _continues(run[-1], token, source):
            yield run[0], _words(run)
            run = []
        run.append(token)
    if run:
        yield run[0], _words(run)


def _marker(comment: Token) -> str:
    found = _MARKER.match(comment.text)
    return found[0] if found else ""


def _continues(last: Token, comment: Token, source: bytes) -> bool:
    marker = _marker(comment)
    if marker != _marker(last) or marker.startswith("/*"):
        return False
    gap = source[last.end - 1 : comment.start]  # Some grammars count the line's end into the comment.
    return gap.count(b"\n") == 1 and not gap[1:].strip()


def _words(run: Sequence[Token]) -> str:
    marker = _marker(run[0])
    text = " ".join(comment.text.removeprefix(marker) for comment in run)
    if marker.startswith("/*"):
        inner = text.removesuffix("*/").replace("\\\n", "\n")  # In a macro, each line ends with a backslash.
        return squeeze(f"{marker} {_STAR_MARGIN.sub('', inner)} */")
    return squeeze(f"{marker} {text}")
