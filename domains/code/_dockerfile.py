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
        takes_text = word in ("RUN", "COPY", "ADD", "ONBUILD") and "<<" in arguments
        body = "\n".join(_here_documents(arguments, lines, document, line)) if takes_text else ""
        found.append(Instruction(line, word, arguments, body))
    return found


def _here_documents(arguments: str, lines: Iterator[tuple[int, str]], document: Document, line: int) -> Iterator[str]:
    for opener in filter(None, map(_HERE.fullmatch, _WORD.findall(arguments))):
        for _, content in lines:
            yield (content.lstrip("\t") if opener[1] else content).rstrip()
            if content.strip() == opener[2]:
                break
        else:
            document.problem(f"the here-document {opener[2]} never ends", line)


def split_flags(arguments: str) -> tuple[str, str]:
    """The leading `--flags`, sorted, and the rest, with one spelling for a JSON array."""
    rest = _FLAGS.sub("", arguments, count=1)
    flags = " ".join(sorted(arguments[: len(arguments) - len(rest)].split()))
    verb, command = ("CMD ", rest[4:]) if rest[:4].upper() == "CMD " else ("", rest)  # As in HEALTHCHECK.
    if command.startswith(('["', '[ "')):
        with suppress(ValueError, RecursionError):
            command = json.dumps(json.loads(command), ensure_ascii=False)
    return flags, verb + command


def settings(word: str, arguments: str) -> list[tuple[str, str]]:
    """The names and unquoted values of an ENV, ARG or LABEL. An ARG with no default has an empty value."""
    words = _WORD.findall(arguments)
    if words and word != "ARG" and "=" not in words[0]:
        words = [f"{words[0]}={' '.join(words[1:])}"]
    parts = (_QUOTING.sub(_unquoted, setting).partition("=") for setting in words)
    return [(name, value or '""' * bool(equals)) for name, equals, value in parts]


def _unquoted(found: re.Match[str]) -> str:
    # Single quotes stop a variable from being expanded, as a backslash does.
    return (found[1] or "").replace('\\"', '"') + (found[2] or "").replace("$", r"\$") + (found[3] or "")
