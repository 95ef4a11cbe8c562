"""Adobe's feature file syntax, read into statements and blocks in one spelling."""

from collections.abc import Iterator
from typing import NamedTuple

from docrelay.scoring import Document
from domains.readers.braces import BLOCK_COMMENT, Syntax, Token, Tokens, cut, read_braces, spell, split, text_at

_SYNTAX = Syntax(
    comment=r"#.*",
    foreign_comment=BLOCK_COMMENT,
    token=r'"[^"\n]*+"|"[^";]*+"(?=\s*+;)|(?<=include)\([^()\n]*+\)|[@\\]?[\w.*+:^|~/!-]+',
    unclosed=r'"[^;\n]*',
    outermost=r"^(?:feature|table)(?= +[\w/]+\s*+\{)",
    stop=";",
)
_SHORT = {"substitute": "sub", "position": "pos", "enumerate": "enum", "reversesub": "rsub"}
_SHORT |= {"excludeDFLT": "exclude_dflt", "includeDFLT": "include_dflt"}
_OPENING = {"sub", "pos", "rsub", "enum", "ignore", "script", "language", "languagesystem", "lookupflag", "feature"}
_OPENING |= {"table", "markClass", "subtable", "anchorDef", "valueRecordDef", "include"}
_KEYWORDS = ("NULL", "anchor", "base", "by", "cursive", "device", "from", "ligature", "lookup", "mark", "required")
_FLAGS = ("RightToLeft", "IgnoreBaseGlyphs", "IgnoreLigatures", "IgnoreMarks")


class Statement(NamedTuple):
    words: Tokens
    text: str
    body: list["Statement"] | None


def read_features(text: str, document: Document) -> list[Statement]:
    return list(_statements(read_braces(text, _SYNTAX, document), document))


def _statements(tokens: Tokens, document: Document) -> Iterator[Statement]:
    for part in split(tokens, ";"):
        runs = _runs(part)
        for run in runs:
            if (run is not runs[-1] or run[-1] is tokens[-1]) and run[0].text != "include":
                document.problem("a semicolon is missing", run[-1].last_line)
            brace = next((n for n, token in enumerate(run) if token.text == "{"), 0)
            if not brace:
                yield Statement(run, spelt(run), None)
                continue
            head, closing = run[:brace], spelt(run[brace + 1 :])
            if closing != text_at(head, 1):
                document.problem(f"{spelt(head)[:80]} is closed as {closing[:80] or 'nothing'}", run[brace].last_line)
            yield Statement(head, spelt(head), list(_statements(run[brace].inside, document)))


def _runs(tokens: Tokens) -> list[list[Token]]:
    """More than one run means that a semicolon is missing."""

    def begins(run: list[Token], place: int) -> bool:
        token = tokens[place]
        if token.line == run[-1].last_line or run[-1].text in ("ignore", "enum", "enumerate"):
            return False
        opens_lookup = token.text == "lookup" and (text_at(tokens, place + 2) == "{" or run[0].text == "lookup")
        return _SHORT.get(token.text, token.text) in _OPENING or opens_lookup or text_at(tokens, place + 1) == "="

    return cut(tokens, begins)


def spelt(tokens: Tokens) -> str:
    if text_at(tokens, 0) == "lookupflag":  # The plain flags go first, in the order of their bits.
        tokens = _named_flags(tokens)
        rank = {word: place for place, word in enumerate(("lookupflag", *_FLAGS))}
        tokens = sorted(tokens, key=lambda token: rank.get(token.text, len(rank)))
    return spell(tokens, _word, lambda before, after: after in ("'", ",", ">", "-") or before in ("<", "-"))


def _named_flags(tokens: Tokens) -> Tokens:
    """`lookupflag 9` as `lookupflag RightToLeft IgnoreMarks`."""
    if len(tokens) != 2 or tokens[1].text not in map(str, range(1, 2 ** len(_FLAGS))):
        return tokens
    bits, line = int(tokens[1].text), tokens[1].line
    return [tokens[0], *(Token(flag, line, line) for place, flag in enumerate(_FLAGS) if bits & 2**place)]


def _word(token: Token) -> str | None:
    if token.text[0] == "\\" and token.text[1:2].isalpha() and token.text[1:] not in (*_KEYWORDS, *_OPENING, *_SHORT):
        return token.text[1:]
    return _SHORT.get(token.text)
