"""The outline of Lean 4 source: comments, commands, and the parts of a declaration."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import Document, ParseError, squeeze

_STRING = r'"(?:[^"\\]|\\(?s:.))*+"'
_HIDDEN = re.compile(rf"""--.*|/-|(?<![\w'])'(?:\\.|[^\\'\n])'|{_STRING}?""")
_NESTING = re.compile(r"/-|-/")
_ATTRIBUTE = r"@\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]"
_MODIFIER = r"(?:private|protected|public|meta|noncomputable|partial|unsafe|nonrec|local|scoped)\b"
_KEYWORD = r"(?:theorem|lemma|def|abbrev|instance|example|structure|class|inductive|axiom|opaque|irreducible_def|alias)"
_COMMAND = (
    r"(?:module|prelude|import|open|export|namespace|section|end|mutual|variable|universe|set_option|attribute|omit"
    r"|include|notation3?|infix[lr]?|prefix|postfix|syntax|macro|macro_rules|elab|elab_rules|declare_syntax_cat"
    r"|deriving instance|initialize\w*|assert_not_\w+|add_decl_doc|library_note|suppress_compilation|#[a-z_]+)"
)
_END = r"(?![\w.'])"
# A doc comment is masked as \0 and blanks. Only some words are sure to begin a command when they are indented.
_PREFIX = rf"(?:(?:\0|{_ATTRIBUTE}|{_MODIFIER})\s*+){{0,20}}+"
_SCOPING = r"namespace|section|end|variable|universe|open(?!.*\bin\b)"
_START = re.compile(
    rf"^(?:{_PREFIX}{_COMMAND}|[ \t]*+{_PREFIX}(?:{_KEYWORD}|{_SCOPING})){_END}|^(?:\0|@\[)",
    re.MULTILINE,
)
_AFTER_IN = re.compile(rf"^(?:open|set_option|omit|include) .{{0,200}}? in (?={_PREFIX}{_KEYWORD}{_END})", re.MULTILINE)
_DOCUMENTED = re.compile(r"\0[\s|]*+(\w*)")
_HEAD = re.compile(rf"\s*({_PREFIX})({_KEYWORD}){_END}\s*((?:(?!\.\{{)[^\s:(\[{{⦃])*)")
_OTHER = re.compile(rf"\s*{_PREFIX}{_COMMAND}{_END}")
_DIVIDER = re.compile(r"[(\[{⟨⦃]|[)\]}⟩⦄]|:=|:+|\bwhere\b|(?<=\s)\|(?= )")
_OPERATOR = r"(?:/\\|\\/|[+*^%=<>≤≥≠≡→←↔∧∨↦∈∉⊆⊂∩∪∣×•∘:/-]|λ(?!\w))++"
_SPELLING = re.compile(rf"({_STRING}?)|\s*+({_OPERATOR})\s*|\s*+([)\]}}⟩])|([(\[{{⟨])\s*|\s*+(,)\s*|\s+")
_HEEDS_LAYOUT = re.compile(r"\b(?:by|do|where|let|have|suffices|calc)|[|{]")
_GAPS = re.compile(rf"({_STRING}?)|  +")
_SYNONYMS = {"↦": "=>", "->": "→", "<-": "←", "<->": "↔", "<=": "≤", ">=": "≥", "λ": "fun"}
_SYNONYMS |= {"/\\": "∧", "\\/": "∨"}
_GROUPED_BINDER = re.compile(r"([({⦃])([\w' ]+) : (.+)([)}⦄])")


class Command(NamedTuple):
    """`code` has no comments. `masked` is as long, and has no strings either."""

    line: int
    code: str
    masked: str
    doc: str


class Declaration(NamedTuple):
    modifiers: str
    keyword: str
    name: str
    binders: str
    statement: str
    body: str


def commands(text: str, document: Document) -> Iterator[Command]:
    newlines = [found.start() for found in re.finditer("\n", text)]
    code, masked, docs = _uncommented(text.replace("\0", "\ufffd"), newlines, document)
    if "\t" in masked:
        document.problem("Lean allows no tabs", bisect(newlines, masked.index("\t")) + 1)
    starts = [found.start() for found in _START.finditer(masked)]
    starts += [found.end() for found in _AFTER_IN.finditer(masked)]
    for start, end in pairwise([0, *sorted(starts), len(text)]):
        if shape := masked[start:end].lstrip():
            line, doc = bisect(newlines, start - 1) + 1, _doc(masked, end - len(shape), end, docs)
            yield Command(line, code[start:end].replace("\0", " "), masked[start:end].replace("\0", " "), doc)


def _doc(masked: str, start: int, end: int, docs: dict[int, str]) -> str:
    """The doc comment of a command, then those of its fields or constructors, each after its owner's name."""
    return " ".join(
        docs[start] if found.start() == start else f"{found[1]}: {docs[found.start()]}"
        for found in _DOCUMENTED.finditer(masked, start, end)
    )


def _uncommented(text: str, newlines: list[int], document: Document) -> tuple[str, str, dict[int, str]]:
    code, masked, docs, place = [], [], {}, 0
    while found := _HIDDEN.search(text, place):
        start, end = found.span()
        line = bisect(newlines, start) + 1
        if found[0] == "/-":
            end = _comment_end(text, end, document, line)
        content, blank = text[start:end], re.sub(".", " ", text[start:end])
        if content.startswith("/--"):
            docs[start], blank = squeeze(content[3:].removesuffix("-/")), "\0" + blank[1:]
        elif content[0] in "-/":
            document.comment(content[2:].removesuffix("-/"), line)
        quoted = content[0] in "\"'"
        code += [text[place:start], content if quoted else blank]
        masked += [text[place:start], "_" * len(content) if quoted else blank]
        place = end
    return "".join([*code, text[place:]]), "".join([*masked, text[place:]]), docs


def _comment_end(text: str, start: int, document: Document, line: int) -> int:
    depth = 1
    for found in _NESTING.finditer(text, start):
        depth += 1 if found[0] == "/-" else -1
        if not depth:
            return found.end()
    document.problem("a comment never ends", line)
    return len(text)


def is_command(command: Command) -> bool:
    return bool(_OTHER.match(command.masked))


def declaration(command: Command) -> Declaration | None:
    if not (head := _HEAD.match(command.masked)):
        return None
    code, depth, colon, body = command.code, 0, None, len(command.code)
    for found in _DIVIDER.finditer(command.masked, head.end()):
        depth += (found[0] in "([{⟨⦃") - (found[0] in ")]}⟩⦄")
        if depth == 0 and found[0] == ":" and colon is None:
            colon = found.start()
        elif depth == 0 and found[0] in (":=", "where", "|"):
            body = found.start()
            break
    colon = body if colon is None else colon
    modifiers, name = code[slice(*head.span(1))], code[slice(*head.span(3))]
    return Declaration(modifiers, head[2], name, code[head.end() : colon], code[colon + 1 : body], code[body:])


def spelt(code: str) -> str:
    """On one line, with one spelling for arrows and for the spaces round operators."""
    return _GAPS.sub(lambda found: found[1] or " ", _SPELLING.sub(_spell, code)).strip()


def _spell(found: re.Match[str]) -> str:
    if found[2]:
        return f" {_SYNONYMS.get(found[2], found[2])} "
    return found[1] or found[3] or found[4] or f"{found[5] or ''} "


def one_by_one(binders: str) -> str:
    """`(a b : Nat)` as `(a : Nat) (b : Nat)`, in binders that are already spelt."""
    parts, depth, start = [], 0, 0
    for bracket in re.finditer(r"[(\[{⦃]|[)\]}⦄]", binders):
        depth += 1 if bracket[0] in "([{⦃" else -1
        if depth == 0:
            binder, start = binders[start : bracket.end()].strip(), bracket.end()
            group = _GROUPED_BINDER.fullmatch(binder) if len(binder) < 400 else None
            parts += [f"{group[1]}{name} : {group[3]}{group[4]}" for name in group[2].split()] if group else [binder]
    return " ".join([*parts, binders[start:].strip()]).strip()


def laid_out(body: str, line: int) -> str:
    """On one line, with what indentation means to Lean: `⏎` begins a step, and each `»` is a level of nesting."""
    if not _HEEDS_LAYOUT.search(body):
        return spelt(body)
    first, *rest = body.strip().split("\n")
    parts, columns, depth = [first], [-1], _opened(first)
    for content in filter(str.strip, rest):
        column = len(content) - len(content.lstrip())
        if depth <= 0 and column > columns[-1]:  # A deeper line carries on the one above.
            columns.append(column)
        elif depth <= 0:
            columns[bisect(columns, column - 1) :] = [column]
            parts.append("⏎" + "»" * (len(columns) - 2))
        if len(columns) > MAX_DEPTH:
            raise ParseError(f"line {line}: nested deeper than the limit of {MAX_DEPTH}")
        parts.append(content)
        depth += _opened(content)
    return spelt(" ".join(parts))


def _opened(content: str) -> int:
    """Line breaks mean nothing inside a list."""
    return content.count("[") + content.count("⟨") - content.count("]") - content.count("⟩")
