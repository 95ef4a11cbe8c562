"""Patterns of files, and of the records in them: `docs/`, `cart.py:Cart.total`, `book.xlsx:Budget!B2:D9`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from typing import Self
from unicodedata import normalize

from docrelay.core.errors import InputError

_CELLS = re.compile(r"(?P<sheet>.+)!(?P<first>[A-Z]{0,3}\d{0,7})(?::(?P<last>[A-Z]{0,3}\d{0,7}))?", re.IGNORECASE)
_LAST_COLUMN, _LAST_ROW = 16_384, 1_048_576


@dataclass(frozen=True)
class RecordName:
    """What a record can be called: any of `names`, alone or after its `kind`, as in `cell 4` or `import os`."""

    kind: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Pattern:
    """With no `record`, it stands for whole files.

    It is read from the root of what is checked. It is also read from where it was written: `folder`, if that is
    below the root, or the folder from which the path `above` leads down to the root.
    """

    files: str
    record: str = ""
    folder: str = ""
    above: str = ""

    @classmethod
    def parse(cls, text: str, *, folder: str = "", above: str = "") -> Self:
        files, colon, record = text.partition(":")
        record = record.removeprefix(":").strip()
        if not text.strip() or (colon and not record):
            raise InputError(f"{text!r} is no pattern; give FILES or FILES:RECORD")
        return cls(files or "*", record, folder, above)

    def __str__(self) -> str:
        return f"{self.files}:{self.record}" if self.record else self.files

    def has_file(self, name: str) -> bool:
        if self.folder and matches_file(f"/{self.folder}/{self.files}", name):
            return True
        if self.above and matches_file(self.files, f"{self.above}/{name}"):
            return True
        is_only_from_folder = bool(self.folder) and self.files.split("/")[0] in (".", "..")
        return not is_only_from_folder and matches_file(self.files, name)

    def has_record(self, record: RecordName) -> bool:
        patterns = [self.record]
        if self.record.startswith(f"{record.kind} "):
            patterns.append(self.record.removeprefix(f"{record.kind} "))
        return any(_matches_name(pattern, name) for pattern in patterns for name in record.names)


def matches_file(pattern: str, name: str) -> bool:
    """As in .gitignore: with no slash inside, at any depth. A folder stands for all that it holds."""
    pattern = normalize("NFC", pattern).replace("\\", "/")
    parts: list[str] = [] if "/" in pattern.rstrip("/") else ["**"]
    for part in pattern.split("/"):
        if part == ".." and parts:
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    steps = normalize("NFC", name).split("/")
    return _leads(parts, steps[:-1] if pattern.endswith("/") else steps)


def _leads(parts: Sequence[str], steps: Sequence[str]) -> bool:
    """Whether the parts match the first steps of a path."""
    reached = {0}
    for part in parts:
        if part == "**" and reached:
            reached = set(range(min(reached), len(steps) + 1))
        else:  # Brackets are common in real names, such as `[id]`, so a part also matches itself.
            reached = {n + 1 for n in reached if n < len(steps) and (steps[n] == part or fnmatchcase(steps[n], part))}
    return bool(reached)


def _matches_name(pattern: str, name: str) -> bool:
    """A name stands for all that is under it: `server` for `server.port`, `Budget` for `Budget!C14`."""
    wanted, found = _CELLS.fullmatch(pattern.replace("$", "")), _CELLS.fullmatch(name)
    if wanted and found and wanted["first"] and found["first"]:
        return _matches_name(wanted["sheet"], found["sheet"]) and _overlap(wanted, found)
    return bool(_expression(pattern).match(_unquoted(name)))


@cache
def _expression(pattern: str) -> re.Pattern[str]:
    """Only `*` is special, since key paths hold brackets. Each star takes the least it can, so time stays linear."""
    first, *rest = map(re.escape, _unquoted(normalize("NFC", pattern)).split("*"))
    middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
    last = f".*{rest[-1]}" if rest else ""
    return re.compile(rf"{first}{middle}{last}(?:$|[.\[!]|, | > )", re.DOTALL)


def _unquoted(name: str) -> str:
    return name.removeprefix(".").replace("'", "").replace('"', "")


def _overlap(one: re.Match[str], other: re.Match[str]) -> bool:
    spans: Iterable[tuple[range, range]] = zip(_area(one), _area(other), strict=True)
    return all(ours.start < theirs.stop and theirs.start < ours.stop for ours, theirs in spans)


def _area(cells: re.Match[str]) -> tuple[range, range]:
    """The columns and the rows. `B:D` has every row, and `2:9` every column."""
    left, top = _position(cells["first"])
    right, bottom = _position(cells["last"] or cells["first"])
    return range(left or 1, (right or _LAST_COLUMN) + 1), range(top or 1, (bottom or _LAST_ROW) + 1)


def _position(cell: str) -> tuple[int, int]:
    letters = cell.rstrip("0123456789")
    column = 0
    for letter in letters.upper():
        column = column * 26 + ord(letter) - ord("A") + 1
    return column, int(cell.removeprefix(letters) or 0)
