"""The texts of one relay. They repeat each other almost whole, so each line is kept once and named by its number."""

from collections.abc import Mapping

from rapidfuzz.distance import Indel

from docrelay.core.files import Files
from docrelay.core.jsonl import Json

Lines = list[int]
# Aligning takes a bit for each pair of lines. Past this many, the two sides are shown whole.
_MOST_PAIRS = 400_000_000


class LineIndex:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    @property
    def lines(self) -> list[str]:
        return list(self._numbers)

    def add(self, text: str) -> Lines:
        """How a file was saved is no difference: a BOM and the kind of line end are dropped, as parsers drop them."""
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
        numbers = self._numbers
        return [numbers.setdefault(line, len(numbers)) for line in text.split("\n")] if text else []

    def add_files(self, files: Files) -> dict[str, Lines]:
        return {name: self.add(text) for name, text in files.items()}


def packed(lines: Lines) -> list[int]:
    """Runs of consecutive numbers, as a flat list of first number and length."""
    runs: list[int] = []
    following = -1
    for number in lines:
        if number == following:
            runs[-1] += 1
        else:
            runs += (number, 1)
        following = number + 1
    return runs


def packed_files(files: Mapping[str, Lines]) -> list[Json]:
    return [{"name": name, "text": packed(lines)} for name, lines in files.items()]


def differences(before: Mapping[str, Lines], after: Mapping[str, Lines]) -> list[Json]:
    """For each pair of files, the stretches that are equal: first line on each side, and length."""
    gone, new = [name for name in before if name not in after], [name for name in after if name not in before]
    pairs: list[tuple[str | None, str | None]] = [(name, name) for name in before if name in after]
    if len(gone) == len(new) == 1:
        pairs.append((gone[0], new[0]))
    else:
        pairs += [*((name, None) for name in gone), *((None, name) for name in new)]
    return [
        {
            "left": left,
            "right": right,
            "equal": [] if left is None or right is None else _equal(before[left], after[right]),
        }
        for left, right in pairs
    ]


def _equal(left: Lines, right: Lines) -> list[tuple[int, int, int]]:
    if left != right and len(left) * len(right) > _MOST_PAIRS:
        return []
    return [(block.a, block.b, block.size) for block in Indel.editops(left, right).as_matching_blocks() if block.size]
