"""Python programs."""

import ast
import re
import warnings
from collections.abc import Iterator
from copy import copy
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from docrelay.scoring import Document, Domain, Examiner, Files
from domains.code.python.docstrings import docstring_parts
from domains.code.python.examiner import check, grade
from domains.code.python.mending import STAND_IN, without_broken_lines

_TOKEN = re.compile(
    r"""(?P<comment>^[ \t]*+\#[^\n]*+(?:\n[ \t]*+\#[^\n]*+)*+ | \#[^\n]*)
    | (?P<triple>"{3}|'{3}) (?:(?!(?P=triple))[^\\]|\\.)*+ (?P=triple)?
    | (?P<quote>["']) (?:(?!(?P=quote))[^\\\n]|\\.)*+ (?P=quote)?
    | (?P<open>[(\[{]) | (?P<close>[)\]}]) | \\\n
    | (?P<margin>\n(?=[^\s\#)\]}])(?!(?:else|elif|except|finally)\b))""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_BLOCK_NAMES = {"FunctionDef": "def", "ClassDef": "class", "ExceptHandler": "except", "match_case": "case"}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_INVALID = "a statement is not valid Python"
_FUTURE = "__future__: "
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


class Statement(NamedTuple):
    """`within` names the kinds of block around it. With their order, that fixes the whole tree."""

    code: str
    within: tuple[str, ...]
    owner: str
    line: int


def parse(files: Files, document: Document) -> None:
    for name, text in document.each_file(files):
        if len(files) > 1:
            document.add("statement", name, label=f"at the start of {name}")
        file, starts = name if len(files) > 1 else "", _scan(text, document)
        try:
            _add(document, file, text, 0, opening=True)
        except _UNREADABLE:
            _add_piecemeal(document, file, text, starts)


def _scan(text: str, document: Document) -> list[int]:
    """Record the comments, and give the offsets at which top-level statements begin, even in a broken file."""
    starts, brackets, line, counted = [0], [], 1, 0
    for token in _TOKEN.finditer(text):
        if token["comment"]:
            line, counted = line + text.count("\n", counted, token.start()), token.start()
            document.comment(" ".join(part.strip()[1:] for part in token[0].split("\n")), line)
            if token.start() and token[0].startswith("#!/"):
                document.problem("#! is not at the very start", line)
        elif token["margin"]:
            starts.append(token.end())
        elif token["open"]:
            brackets.append(len(starts))
        elif token["close"] and brackets:
            del starts[brackets.pop() :]
    return [0, *(start for before, start in pairwise(starts) if text[before] != "@")]


def _add_piecemeal(document: Document, file: str, text: str, starts: list[int]) -> None:
    lines_before, opening = 0, True
    for start, end in pairwise([*starts, len(text)]):
        mended, broken = without_broken_lines(text[start:end])
        try:
            first = len(document["statement"])
            opening = _add(document, file, mended, lines_before, opening)
            _restore(document, first, {lines_before + line: code for line, code in broken.items()})
        except _UNREADABLE as error:  # Its wording differs from one Python to the next, so only its line is used.
            document.problem(_INVALID, lines_before + (getattr(error, "lineno", 0) or 1))
            document.unread(text[start:end], lines_before + 1)
        lines_before += text.count("\n", start, end)


def _restore(document: Document, first: int, broken: dict[int, str]) -> None:
    """Give each broken line, as it is written, to the statement that stood in for it."""
    statements = {statement.line: statement for statement in document["statement"][first:]}
    for line, code in broken.items():
        document.problem(_INVALID, line)
        if line in statements and STAND_IN in statements[line]["code"]:
            decorators = re.match(r"@.*? (?=def |class )|", statements[line]["code"])
            statements[line].fields["code"] = (decorators[0] if decorators else "") + code
        else:
            document.unread(code, line)


def _add(document: Document, file: str, text: str, lines_before: int, opening: bool) -> bool:
    """Add all of `text` or nothing. Says whether the file is still in its opening imports, whose order is free."""
    with warnings.catch_warnings(action="ignore"):
        body = ast.parse(text).body
    head = list(takewhile(lambda node: _is_import(node) or _docstring(node), body)) if opening else []
    rest = [node for node in head if not _is_import(node)] + body[len(head) :]
    for code, within, owner, line in list(_statements(rest, (), "")):
        fields, label = {"code": code, "within": " > ".join(within)}, f"in {owner or 'the module'}"
        document.add("statement", "", fields, lines_before + line, label=label)
    _add_imports(document, file, head, lines_before)
    return opening and len(head) == len(body)


def _add_imports(document: Document, file: str, head: list[ast.stmt], lines_before: int) -> None:
    """Their order is free, except where it decides what a name means, or Python has a rule about it."""
    sources: dict[str, str] = {}
    for node in head:
        line = lines_before + node.lineno
        if not isinstance(node, ast.Import | ast.ImportFrom):
            if sources:
                document.problem("a docstring follows an import, and so is none", line)
            continue
        module = f"{'.' * node.level}{node.module or ''}: " if isinstance(node, ast.ImportFrom) else ""
        if module == _FUTURE and not all(source.startswith(_FUTURE) for source in sources.values()):
            document.problem("a __future__ import follows another import", line)
        for alias in node.names:
            source, name = module + ast.unparse(alias), alias.asname or alias.name
            hidden = sources.get(name, source)
            document.add("import", source, {"file": file, "overrides": "" if hidden == source else hidden}, line)
            sources[name] = source


def _is_import(node: ast.AST) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _docstring(node: ast.AST) -> str:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
        return f'"""{" ".join(docstring_parts(node.value.value))}"""'
    return ""


def _statements(nodes: list[Any], within: tuple[str, ...], owner: str) -> Iterator[Statement]:
    for node in nodes:
        inner = f"{owner}.{node.name}".lstrip(".") if isinstance(node, _DEFINITIONS) else owner
        yield Statement(_docstring(node) or _header(node), within, inner, getattr(node, "pattern", node).lineno)
        while isinstance(node, ast.If) and len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If):
            yield from _statements(node.body, (*within, "if"), inner)
            node = node.orelse[0]
            yield Statement("el" + _header(node), within, inner, node.lineno)
        name = type(node).__name__.removeprefix("Async")
        kind = _BLOCK_NAMES.get(name, name.lower())
        for block in _BLOCKS:
            step = {"orelse": ("else",), "finalbody": ("finally",), "handlers": ()}.get(block, (kind,))
            yield from _statements(getattr(node, block, []), within + step, inner)


def _header(node: ast.AST) -> str:
    """The statement in one spelling, without the blocks under it."""
    bare = copy(node)
    for block in _BLOCKS:
        if hasattr(bare, block):
            setattr(bare, block, [])
    code = ast.unparse(bare)
    if "u'" in code or 'u"' in code:  # The one prefix that means nothing, which `unparse` keeps.
        for part in ast.walk(bare):
            if isinstance(part, ast.Constant):
                part.kind = None
        code = ast.unparse(bare)
    return code.strip().replace("\n", " ")


DOMAIN = Domain(
    title="Python programs",
    about="Source code, judged by running the tests that come with its environment.",
    reads=("*.py", "*.pyi", "*.pyw"),
    typical=("*.py",),
    lists={
        "statement": "a statement, docstring or block header and the blocks around it; not its layout or quote style",
        "import": "each name imported at the top of a file, in any order",
    },
    ordered=("statement",),
    parse=parse,
    examiner=Examiner(check, grade),
    scored_by="What `run_tests` in the environment's testing.py returns, at every step. With no such file, fidelity.",
    departures=(
        "Tests run in a sandbox with a time limit. A reply that crashes, exits or hangs them scores 0.",
        "A reply's file that would replace or shadow the tests, their data or the seed is ignored.",
        "`utils_eval` was never published. Ours gives partial credit as the json domain's value score does.",
    ),
)
