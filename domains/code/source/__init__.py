"""Source code in eleven languages, read with tree-sitter."""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, replace
from posixpath import splitext
from time import thread_time

from tree_sitter import Node, Parser

from docrelay.scoring import Document, Domain, Files, ParseError, Record
from docrelay.scoring.pairing import equal_places
from docrelay.scoring.records import COMMENT, SYNTAX
from domains.code.source.faults import brace_faults, grammar_faults
from domains.code.source.languages import BY_EXTENSION, Language, grammar
from domains.code.source.statements import comments, spell, statements
from domains.code.source.tokens import Token, tokens
from domains.readers.renames import renames

STATEMENT = "statement"
_PATTERNS = tuple(f"*{extension}" for extension in BY_EXTENSION)
_LEAST_SECONDS = 2
_BYTES_A_SECOND = 100_000  # Real code is parsed dozens of times as fast.
_CHUNK = 65_536


@dataclass(frozen=True)
class _Unparsed:
    """Of a file that its grammar rejects: its tokens, and the faults that only the grammar sees."""

    tokens: list[str]
    faults: list[Record]


def parse(files: Files, document: Document) -> None:
    for name, text in document.each_file(files):
        extension = splitext(name)[1]
        if extension not in BY_EXTENSION:
            raise ParseError(f"{name} has none of the extensions {' '.join(BY_EXTENSION)}")
        _read(text, BY_EXTENSION[extension], document)
        if len(files) > 1 and text.strip():  # So that no statement passes from one file to the next unseen.
            document.add(STATEMENT, f"end of {name}")


def is_well_formed(name: str, text: str) -> bool:
    language = BY_EXTENSION.get(splitext(name)[1])
    return language is not None and not _syntax_tree(f"{text.rstrip()}\n".encode(), language).has_error


def _read(text: str, language: Language, document: Document) -> None:
    source = f"{text.rstrip()}\n".encode()  # Some grammars need the last line to end.
    line_starts = [0, *(found.end() for found in re.finditer(b"\n", source[:-1]))]
    root = _syntax_tree(source, language)
    stream = list(tokens(root, source, language))
    ends: list[int] = []
    codes = [""]
    for statement in statements(stream, language):
        ends.append(statement[-1].end)
        codes.append(spell(statement, language))
        document.add(STATEMENT, _scope(statement), {"code": codes[-1]}, bisect_right(line_starts, statement[0].start))
    codes.append("")
    for first, words in comments(stream, source):
        place = bisect_right(ends, first.start)
        neighbours = codes[place], codes[place + 1]
        document.add(COMMENT, first.scope, {"text": words}, bisect_right(line_starts, first.start), data=neighbours)
    if root.has_error:
        braces = list(brace_faults(stream))
        for what, offset in braces:
            document.problem(what, bisect_right(line_starts, offset))
        known = len(document[SYNTAX])
        for what, offset in [] if braces else grammar_faults(root, source):
            document.problem(what, bisect_right(line_starts, offset))
        document.extra[document.file or ""] = _Unparsed([token.text for token in stream], document[SYNTAX][known:])


def _syntax_tree(source: bytes, language: Language) -> Node:
    """Some grammars take quadratic time over nonsense, such as thousands of unclosed `<`."""
    seconds = _LEAST_SECONDS + len(source) / _BYTES_A_SECOND
    deadline = thread_time() + seconds
    try:
        tree = Parser(grammar(language)).parse(
            lambda offset, _: source[offset : offset + _CHUNK],
            progress_callback=lambda *_: thread_time() > deadline,
        )
    except ValueError:
        raise ParseError(f"parsing took over the limit of {seconds:.0f} s of processor time") from None
    return tree.root_node


def _scope(statement: list[Token]) -> str:
    """`export function total() {` begins outside the function that it declares."""
    return max((token.scope for token in statement), key=len)


def reconcile(seed: Document, candidate: Document) -> None:
    for file in seed.extra.keys() & candidate.extra.keys():
        _excuse_the_dialect(file, seed, candidate)
    _adopt_scopes(seed, candidate)
    _mark_strayed_comments(seed, candidate)


def _excuse_the_dialect(file: str, seed: Document, candidate: Document) -> None:
    """Macros can put valid code beyond its grammar. How the parser then recovers says nothing about the edit."""
    ours, theirs = seed.extra[file], candidate.extra[file]
    excused = set(theirs.faults)
    candidate.lists[SYNTAX] = [fault for fault in candidate[SYNTAX] if fault not in excused]
    if ours.tokens == theirs.tokens and len(_files(seed)) == len(_files(candidate)) == 1:
        for kind in (STATEMENT, COMMENT):
            candidate.lists[kind] = [replace(record) for record in seed[kind]]


def _files(document: Document) -> set[str | None]:
    return {record.file for record in document[STATEMENT]}


def _adopt_scopes(seed: Document, candidate: Document) -> None:
    """A renamed function is one change, in its first line, and not one in each statement."""
    ours, theirs = ([(record.key, record["code"]) for record in side[STATEMENT]] for side in (seed, candidate))
    old_names = {new: old for new, old in renames(ours, theirs).items() if new and old}
    known = {key for key, _ in ours}
    for new, old in list(old_names.items()):  # A class that holds only methods is known by them.
        new_owner, _, new_member = new.rpartition(".")
        old_owner, _, old_member = old.rpartition(".")
        if new_owner and old_owner and new_member == old_member and new_owner not in known:
            old_names.setdefault(new_owner, old_owner)
    for record in [*candidate[STATEMENT], *candidate[COMMENT]]:
        record.key = old_names.get(record.key, record.key)


def _mark_strayed_comments(seed: Document, candidate: Document) -> None:
    """A comment that has left both its neighbours for others. Tokens decide this, since lines are only layout."""
    ours, theirs = ({"", *(record["code"] for record in side[STATEMENT])} for side in (seed, candidate))
    counts = Counter(comment.identity for comment in [*seed[COMMENT], *candidate[COMMENT]])
    for a, b in equal_places(*(enumerate(comment.identity for comment in side[COMMENT]) for side in (seed, candidate))):
        old, new = seed[COMMENT][a], candidate[COMMENT][b]
        has_left = old.data[0] != new.data[0] and old.data[1] != new.data[1]
        is_ambiguous = counts[old.identity] > 2
        if has_left and not is_ambiguous and theirs.issuperset(old.data) and ours.issuperset(new.data):
            new.fields["now before"] = new.data[1] or "the end"


DOMAIN = Domain(
    title="Source code",
    about="TypeScript, JavaScript, Go, Rust, Java, C, C++, C#, Ruby, shell and CSS, with layout left free.",
    reads=_PATTERNS,
    typical=_PATTERNS,
    lists={
        STATEMENT: "the tokens of a declaration, a statement or the end of a block, under the name of the function, "
        "type or rule that holds it; strings count to the letter",
        COMMENT: "its words, however they are wrapped, under the same name",
    },
    ordered=(STATEMENT, COMMENT),
    parse=parse,
    is_well_formed=is_well_formed,
    reconcile=reconcile,
    scored_by="Fidelity. This domain is not in the published benchmark.",
)
