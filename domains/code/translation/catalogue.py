"""The syntax of gettext catalogues, read line by line so that a bad line costs only itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from docrelay.scoring import Document, numbered

_STRING_LINE = re.compile(r'(#~?\||#~)?\s*(msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*[0-9]{1,3}\s*\])?)?\s*(".*)')
_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*')
_STRINGS = re.compile(rf"(?:{_STRING.pattern})++")
_ESCAPE = re.compile(r"(?:\\[0-7]{1,3}|\\x[0-9a-fA-F]{1,2})++|\\.")
_ESCAPED = dict(zip('abfnrtv"\\', '\a\b\f\n\r\t\v"\\', strict=True))


@dataclass
class Message:
    line: int
    strings: dict[str, list[str]] = field(default_factory=dict)  # By keyword, such as `msgstr[1]` or `previous msgid`.
    comments: dict[str, list[str]] = field(default_factory=dict)  # By the character after the `#`.
    obsolete: bool = False
    translated: bool = False

    def string(self, keyword: str) -> str:
        return "".join(self.strings.get(keyword, []))

    def comment(self, mark: str) -> str:
        return " ".join(self.comments.get(mark, []))


def messages(text: str, document: Document) -> Iterator[Message]:
    message = Message(0)
    pieces: list[str] | None = None
    for line, content in _lines(text, document):
        found = _STRING_LINE.match(content)
        keyword = _keyword(found) if found else ""
        if found and not keyword and pieces is not None:
            pieces.append(_unquoted(found[3], document, line))
        elif keyword or content.startswith("#"):
            if _begins_another(message, keyword):
                yield message
                message = Message(0)
            message.line = message.line or line
            pieces = None
            if found and keyword:
                pieces = message.strings[keyword] = [_unquoted(found[3], document, line)]
                message.obsolete |= found[1] == "#~"
                message.translated |= keyword.startswith("msgstr")
            else:
                _add_comment(message, content, document, line)
        else:
            document.unread(content, line)
    yield message


def _lines(text: str, document: Document) -> Iterator[tuple[int, str]]:
    continued = False
    for line, content in numbered(text):
        content = content.strip()
        if continued and not content.startswith(("#", "msg")):
            content = f"#: {content}"
        continued = content.startswith("#:") and content.endswith("\\")
        if continued:
            document.problem("a line of references is continued with a backslash", line)
        yield line, content[:-1] if continued else content


def _keyword(found: re.Match[str]) -> str:
    keyword = "".join((found[2] or "").split())
    return f"previous {keyword}" if keyword and "|" in (found[1] or "") else keyword


def _begins_another(message: Message, keyword: str) -> bool:
    if keyword in message.strings or (keyword == "msgctxt" and "msgid" in message.strings):
        return True
    return message.translated and not keyword.startswith("msgstr")


def _add_comment(message: Message, content: str, document: Document, line: int) -> None:
    if "msgid" in message.strings:
        document.problem("a comment stands between msgid and msgstr", line)
    mark = content[1] if content[1:2] in (".", ":", ",") else ""
    message.comments.setdefault(mark, []).append(content[1 + len(mark) :])


def _unquoted(text: str, document: Document, line: int) -> str:
    if _STRINGS.fullmatch(text):
        return "".join(_ESCAPE.sub(_unescaped, piece) for piece in _STRING.findall(text))
    document.problem("a quote is missing or not escaped", line)
    return _ESCAPE.sub(_unescaped, text[1:].removesuffix('"'))


def _unescaped(escape: re.Match[str]) -> str:
    if not re.match(r"\\(?:[0-7]|x.)", escape[0]):
        return _ESCAPED.get(escape[0][1], escape[0])
    codes = (int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in escape[0].split("\\")[1:])
    return bytes(code % 256 for code in codes).decode(errors="backslashreplace")
