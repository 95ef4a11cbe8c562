"""Plain prose: its paragraphs, and whether its line breaks are wrapping or content."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, pairwise

from docrelay.scoring import Document, Files, ParseError, numbered, squeeze

_WRAP_WIDTHS = range(30, 161)
_MOST_WRAPPED_LINES = 30
_BROKEN_AT_HYPHEN = re.compile(r"(?<=\w-) (?=\w)")
_RUNS_ON = re.compile(r"""(?!\d+[.)] )[\w"'“‘(\[]""")


@dataclass(frozen=True)
class Prose:
    """A domain's `parse` and `reconcile`, from a `read` that is told whether to go line by line.

    The seed decides that for both sides, so that rewrapping a candidate never changes what a record is.
    """

    read: Callable[[Files, Document, bool], None]

    def parse(self, files: Files, document: Document) -> None:
        by_line = _goes_by_line(files.values())
        self.read(files, document, by_line)
        document.extra = {"files": files, "by_line": by_line, "lists": list(document.lists)}

    def reconcile(self, seed: Document, candidate: Document) -> None:
        if candidate.extra and candidate.extra["by_line"] != seed.extra["by_line"]:
            for name in candidate.extra["lists"]:
                del candidate.lists[name]
            with suppress(ParseError):  # What cannot be read is lost.
                self.read(candidate.extra["files"], candidate, seed.extra["by_line"])


def paragraphs(text: str, by_line: bool = False) -> Iterator[tuple[int, str]]:
    """Each paragraph on one line, with the number of its first."""
    for first, lines in _blocks(text):
        yield from enumerate(map(squeeze, lines if by_line else [" ".join(lines)]), first)


def unwrapped(lines: Iterable[str]) -> str:
    """The same text wherever its lines were broken, even after a hyphen."""
    text = squeeze(" ".join(lines))
    return _BROKEN_AT_HYPHEN.sub("", text) if "- " in text else text


def _blocks(text: str) -> Iterator[tuple[int, list[str]]]:
    for filled, group in groupby(numbered(text), lambda line: bool(line[1].strip())):
        if filled:
            numbers, lines = zip(*group, strict=True)
            yield numbers[0], [line.rstrip() for line in lines]


def _goes_by_line(texts: Iterable[str]) -> bool:
    """Whether most of the text is a log, verse or the like, or has a paragraph a line with no blank one between."""
    sizes = {True: 0, False: 0}
    for text in texts:
        for _, lines in _blocks(text):
            sizes[_is_unwrapped(lines)] += sum(map(len, lines))
    return sizes[True] > sizes[False]


def _is_unwrapped(lines: list[str]) -> bool:
    width = max(map(len, lines))
    # How full each line would be with the next word. List items and indented lines say nothing either way.
    fills = [len(line) + len(after.split()[0]) for line, after in pairwise(lines) if _RUNS_ON.match(after)]
    early = sum(width not in _WRAP_WIDTHS or fill < 0.8 * width for fill in fills)
    return len(fills) > _MOST_WRAPPED_LINES or 2 * early > len(fills)
