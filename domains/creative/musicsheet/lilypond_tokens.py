"""LilyPond text as tokens. A Scheme expression or a markup is one token, and is never evaluated."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docrelay.scoring import Document, squeeze

DURATION = r"(\d{1,4}|\\breve|\\longa|\\maxima)(\.{0,8})((?:\*\d{1,6}(?:/\d{1,6})?){0,4})"
_NAME = r"[^\W\d_]++(?:[-_][^\W\d_]++)*+"
_STRING = r'"(?:[^"\\]|\\(?s:.))*+"'
_TOKEN = re.compile(
    rf"(\s*+)(?:(?P<comment>%\{{(?s:.*?)(?:%\}}|\Z)|%.*)|(?P<string>{_STRING})|(?P<scheme>[#$])"
    rf"|(?P<word>{_NAME}(?:\.{_NAME})*+[',]*+[!?]*+(?:=[',]++)?(?:{DURATION})?)"
    rf"|(?P<command>\\{_NAME}|\\\S)|(?P<number>\d++[./]\d++|{DURATION})"
    rf"|(?P<symbol><<|>>|>(?:{DURATION})?|[-^_][-.>^+!_\d]|:[\w.+^-]*+|\S)|\Z)"
)
_SCHEME_ATOM = re.compile(rf"#?['`]?(?:{_STRING}|[^\s(){{}}\"]*+)")
_SCHEME_PART = re.compile(rf"{_STRING}|#\\.|;.*|[()]|\n(?=[A-Za-z]+ *=|\\score\b)")
_SCHEME_WORD = re.compile(rf"{_STRING}|[()]|[^\s()\"]+|\"")


class Token(NamedTuple):
    kind: str
    text: str
    line: int
    gap: str  # The white space before it.


_END = Token("", "", 0, "\n")


class Cursor:
    def __init__(self, text: str, document: Document) -> None:
        self._tokens, self._place = _tokens(text, document), 0

    def peek(self, ahead: int = 0) -> Token:
        """0 is the next token, and -1 the one just taken."""
        place = self._place + ahead
        return self._tokens[place] if 0 <= place < len(self._tokens) else _END

    def take(self) -> Token:
        self._place += 1
        return self.peek(-1)


def _tokens(text: str, document: Document) -> list[Token]:
    plain = list(_plain_tokens(text, document))
    joined, place = [], 0
    while place < len(plain):
        token, end = plain[place], place + 1
        if token.text in (r"\markup", r"\markuplist"):
            end = _markup_end(plain, end, document)
            token = token._replace(kind="markup", text=" ".join(part.text for part in plain[place:end]))
        joined.append(token)
        place = end
    return joined


def _plain_tokens(text: str, document: Document) -> Iterator[Token]:
    place, line = 0, 1
    while (found := _TOKEN.match(text, place)) and (kind := found.lastgroup):
        gap, start, place = found[1], found.end(1), found.end()
        line += gap.count("\n")
        content = found[kind]
        if kind == "scheme":
            place = _scheme_end(text, place, line, document)
            content = " ".join(_SCHEME_WORD.findall(text, start, place)).replace("( ", "(").replace(" )", ")")
            content = content.replace("# (", "#(").replace("' (", "'(")
            if re.fullmatch(rf"# {_STRING}", content):
                kind, content = "string", content[2:]
        elif content == '"':
            document.problem("a string is not closed", line)
        if kind == "comment":
            if content.startswith("%{") and not content.endswith("%}"):
                document.problem("a block comment is not closed", line)
            document.comment(content.removeprefix("%{").removesuffix("%}").lstrip("%"), line)
        else:
            yield Token(kind, squeeze(content) if "\n" in content else content, line, gap)
        line += text.count("\n", start, place)


def _scheme_end(text: str, place: int, line: int, document: Document) -> int:
    atom = _SCHEME_ATOM.match(text, place)
    place = atom.end() if atom else place
    if not text.startswith("(", place) or text[place - 1] not in "#$'`":
        return place
    depth, end = 0, len(text)
    for part in _SCHEME_PART.finditer(text, place):
        depth += (part[0] == "(") - (part[0] == ")")
        if depth == 0:
            return part.end()
        if part[0] == "\n":
            end = part.start()
            break
    document.problem("a Scheme expression is not closed", line)
    return end


def _markup_end(plain: list[Token], place: int, document: Document) -> int:
    """A markup runs over commands and their Scheme arguments to one string, word or pair of braces."""
    depth, line = 0, plain[place - 1].line
    for end in range(place, len(plain)):
        token = plain[end]
        following = plain[end + 1].text if end + 1 < len(plain) else ""
        if token.gap.endswith("\n") and (following == "=" or token.text == r"\score") and end > place:
            break
        if not depth and (token.text == "}" or (token.kind == "word" and "\n" in token.gap)):
            return end
        depth += (token.text == "{") - (token.text == "}")
        is_argument = token.kind == "string" and following == "{" and plain[end - 1].text == r"\with-url"
        if not depth and token.kind not in ("command", "scheme") and not is_argument:
            return end + 1
    else:
        end = len(plain)
    if depth:
        document.problem("a markup is not closed", line)
    return end
