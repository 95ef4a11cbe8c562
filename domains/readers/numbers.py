"""When two spellings of a number are one value. `4.50` is `4.5`, but release `3.10` is not release `3.1`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from docrelay.scoring import plain_number

# A leading zero, a dialling prefix, or a part number such as 12E3.
_CODE = re.compile(r"[+-]?0\d|\+\d+$|\d+E\d+$")
_VERSION = re.compile(r"v\d+\.\d|\d+\.\d+\.\d{1,3}$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_CODE_NAME = re.compile(
    r"(?:.* )?(?:version|ver|release|revision|firmware|code|id|sku|isbn|zip|postcode|(?:tele)?phone|fax|icd|dewey)s?"
    r"(?: number| num| no)?|version .*|(?:part|serial|account|item|model|build) (?:number|num|no)"
    r"|section|clause|chapter|article|build|python|ruby|php|perl|node|go|swagger|openapi"
)


def is_code(text: str) -> bool:
    """Whether digits are plainly no quantity, so that every character counts."""
    return bool(_CODE.match(text))


@lru_cache(maxsize=4096)
def names_a_code(name: str) -> bool:
    """Whether a column, key or tag plainly holds versions or codes, as `apiVersion` and `zip_code` do."""
    return bool(_CODE_NAME.fullmatch(" ".join(_WORD.findall(name[-80:])).lower()))


def spell_number(name: str, text: str) -> str:
    """For a value that stands alone, with no column to judge it by."""
    return text if is_code(text) or names_a_code(name) else plain_number(text)


class Spellings:
    """How a seed writes the numbers of each column, so that a candidate's can be given the same spelling.

    A column is any hashable path whose last part is its name. The seed decides for both sides, so that a lost row
    never changes how the others are read.
    """

    def __init__(self, cells: Iterable[tuple[tuple[str, ...], str]]) -> None:
        self._written: dict[tuple[tuple[str, ...], str], set[str]] = defaultdict(set)
        self._versions: set[tuple[str, ...]] = set()
        for column, text in cells:
            if _VERSION.match(text):
                self._versions.add(column)
            elif not is_code(text):
                self._written[column, plain_number(text)].add(text)

    def of(self, column: tuple[str, ...], text: str) -> str:
        """Where the seed has two spellings of one number, they are two values, and each stays as it is."""
        spellings = self._written.get((column, plain_number(text)), ())
        if len(spellings) != 1 or is_code(text) or column in self._versions or names_a_code(column[-1]):
            return text
        return next(iter(spellings))
