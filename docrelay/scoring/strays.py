"""Two things that editors leave in any format: a line that stands for text left out, and a space that is none."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from docrelay.core.files import AnyFiles
from docrelay.scoring.normalising import numbered
from docrelay.scoring.records import Document

_PROSE = re.compile(r"[ \t]*+[\[(<]?[\w .,…'-]{3,120}+[\])>]?[ \t]*+")
_STANDS_FOR_TEXT = re.compile(
    r"^\W*(?:\.\.\.|…)|(?:\.\.\.|…)\W*$|\b(?:unchanged|omitted|truncated|remaining|rest of|as before|as above)\b",
    re.IGNORECASE,
)
_ODD_SPACE = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")


def placeholders(seed: AnyFiles, candidate: AnyFiles) -> dict[str, dict[int, str]]:
    """Lines such as `... rest unchanged` that the seed lacks, by file and number."""
    found = {}
    for name, text in candidate.items():
        if isinstance(text, str):
            known = set(str(seed.get(name, "")).split("\n"))
            new = ((line, content) for line, content in numbered(text) if content not in known)
            lines = {line: content for line, content in new if _is_placeholder(content)}
            if lines:
                found[name] = lines
    return found


def _is_placeholder(line: str) -> bool:
    return bool(_PROSE.fullmatch(line) and _STANDS_FOR_TEXT.search(line))


def without_lines(files: AnyFiles, lines: dict[str, dict[int, str]]) -> AnyFiles:
    shorter = dict(files)
    for name, left_out in lines.items():
        shorter[name] = "\n".join(content for line, content in numbered(str(files[name])) if line not in left_out)
    return shorter


def restore_line_numbers(document: Document, file: str, left_out: dict[int, str]) -> None:
    """For a document that was parsed without those lines."""
    gaps = [line - earlier for earlier, line in enumerate(left_out)]
    for records in document.lists.values():
        for record in records:
            if record.line and record.file == file:
                record.line += bisect_right(gaps, record.line)


def note_odd_spaces(files: AnyFiles, document: Document) -> None:
    """Python splits words at a no-break space and its like. The format's own tools do not, so that is a fault."""
    kept: set[str] | None = None
    for _, text in document.each_file(files):
        if not isinstance(text, str) or not _ODD_SPACE.search(text):
            continue
        if kept is None:
            kept = set(_kept_by_records(document))
        for line, content in numbered(text):
            skipped = sorted(set(_with_next_character(content)) - kept)
            if skipped:
                document.problem(f"U+{ord(skipped[0][0]):04X} stands for a space", line)


def _kept_by_records(document: Document) -> Iterator[str]:
    for records in document.lists.values():
        for record in records:
            for text in (record.key, *record.fields.values()):
                yield from _with_next_character(text)


def _with_next_character(text: str) -> Iterator[str]:
    return (text[found.start() : found.end() + 1] for found in _ODD_SPACE.finditer(text))
