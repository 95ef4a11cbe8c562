"""The syntax of Dockerfiles: directives, comments, continued lines, here-documents, flags and quoting."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from docrelay.scoring import Document, numbered
from domains.readers.lines import logical_lines, squeeze_unquoted

_DIRECTIVE = re.compile(r"#\s*(syntax|escape|check)\s*=\s*(.+)", re.IGNORECASE)
_INSTRUCTION = re.compile(
    r"\s*(ADD|ARG|CMD|COPY|ENTRYPOINT|ENV|EXPOSE|FROM|HEALTHCHECK|LABEL|MAINTAINER|ONBUILD|RUN|SHELL|STOPSIGNAL|USER"
    r"|VOLUME|WORKDIR)(?:\s+|$)(.*)",
    re.IGNORECASE | re.ASCII,
)
_WORD = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"?|'[^']*+'?|\\.?|[^\s"'\\]++)++""")
_HERE = re.compile(r"""\d*<<(-?)["']?([A-Za-z_][\w.-]*)["']?""")
_QUOTING = re.compile(r""""((?:[^"\\]|\\.)*+)"|'([^']*+)'|\\([ "'])""")
_BRACED = re.compile(r"\$\{(\w++)\}(?!\w)")
_PLAIN_PATHS = re.compile(r'\[(?:"[^\s"\\]++"(?:, )?)++\]')
_FLAGS = re.compile(r"(?:--\S++\s*+)*+")


class Instruction(NamedTuple):
    """The word is empty for a line that is no instruction, and `#` for a comment."""

    line: int
    word: str
    arguments: str
    here_documents: str = ""


def instructions(text: str, document: Document) -> list[Instruction]:
    found: list[Instruction] = []
    directives = {}
    for line, content in numbered(text):
        if not (directive := _DIRECTIVE.match(content.strip())):
            break
        directives[directive[1].lower()] = directive[2]
        document.add("directive", directive[1].lower(), {"value": directive[2]}, line)
    lines = numbered(text)
    last_line_of = {content.strip(): line for line, content in numbered(text)}

    def code() -> Iterator[tuple[int, str]]:
        for line, content in lines:
            if content.lstrip().startswith("#"):
                found.append(Instruction(line, "#", content.strip().lstrip("#")))
                if line > len(directives):
                    document.comment(found[-1].arguments, line)
            elif content.strip():
                yield line, content.rstrip()

    for line, content in logical_lines(code(), "`" if directives.get("escape") == "`" else "\\"):
        parts = _INSTRUCTION.match(content)
        word, arguments = (parts[1].upper(), squeeze_unquoted(parts[2])) if parts else ("", content)
        body: list[str] = []
        for dash, end in _here_openers(word, arguments):
            if last_line_of.get(end, 0) > line:
                body += _here_document(lines, end, strip_tabs=bool(dash))
                # The marker means nothing, unless it names a file that is copied into a folder.
                if body and (word == "RUN" or not arguments.endswith(("/", "."))):
                    arguments = re.sub(rf"""(<<-?["']?){re.escape(end)}(?![\w.-])""", r"\1EOF", arguments)
                    body[-1] = body[-1].replace(end, "EOF")
            else:
                document.problem(f"the here-document {end} never ends", line)
        found.append(Instruction(line, word, arguments, "\n".join(body)))
    return found


def _here_openers(word: str, arguments: str) -> list[tuple[str, ...]]:
    if word not in ("RUN", "COPY", "ADD", "ONBUILD") or "<<" not in arguments:
        return []
    return [opener.groups() for opener in map(_HERE.fullmatch, _WORD.findall(arguments)) if opener]


def _here_document(lines: Iterator[tuple[int, str]], end: str, *, strip_tabs: bool) -> Iterator[str]:
    for _, content in lines:
        yield (content.lstrip("\t") if strip_tabs else content).rstrip()
        if content.strip() == end:
            return


def split_flags(word: str, arguments: str) -> tuple[str, str]:
    """The leading `--flags`, sorted, and the rest in one spelling."""
    rest = _FLAGS.sub("", arguments, count=1)
    flags = " ".join(sorted(arguments[: len(arguments) - len(rest)].split()))
    if word in ("HEALTHCHECK", "ONBUILD"):  # Another instruction follows.
        verb, _, command = rest.partition(" ")
        return flags, f"{verb.upper()} {_array(verb.upper(), command)}".strip()
    rest = _array(word, rest)
    return flags, rest if word in ("RUN", "CMD", "ENTRYPOINT", "SHELL") else _BRACED.sub(r"$\1", rest)


def _array(word: str, text: str) -> str:
    """A JSON array of plain paths is the same as the paths, but one that holds a command runs without a shell."""
    if text.startswith(('["', '[ "')):
        with suppress(ValueError, RecursionError):
            text = json.dumps(items := json.loads(text), ensure_ascii=False)
            if word in ("COPY", "ADD", "VOLUME") and _PLAIN_PATHS.fullmatch(text):
                return " ".join(items)
    return text


def settings(word: str, arguments: str) -> list[tuple[str, str]]:
    """The names and unquoted values of an ENV, ARG or LABEL. An ARG with no default has an empty value."""
    words = _WORD.findall(arguments)
    if words and word != "ARG" and "=" not in words[0]:
        words = [f"{words[0]}={' '.join(words[1:])}"]
    parts = (_QUOTING.sub(_unquoted, setting).partition("=") for setting in words)
    return [(name, _BRACED.sub(r"$\1", value) or ('""' if equals else "")) for name, equals, value in parts]


def _unquoted(found: re.Match[str]) -> str:
    # Single quotes stop a variable from being expanded, as a backslash does.
    return (found[1] or "").replace('\\"', '"') + (found[2] or "").replace("$", r"\$") + (found[3] or "")
