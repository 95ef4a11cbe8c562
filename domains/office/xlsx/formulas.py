"""Addresses, and the references inside formulas."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

# From the sheet that a reference names (or ""), its row and column (0 where it has none), and whether `$` fixes each.
Mover = Callable[[str, int, int, bool, bool], tuple[int, int]]

_ADDRESS = re.compile(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,7})")
_TEXT = r'"(?:[^"]|"")*+"?'
_QUOTED_SHEET = r"'(?:[^']|'')*+'?"
_BRACKETS = r"\[(?:'.|[^\[\]']|\[(?:'.|[^\[\]'])*+\]?)*+\]?"
_CELL = r"\$?[A-Z]{1,3}\$?[1-9][0-9]{0,6}"
_COLUMN, _ROW = r"\$?[A-Z]{1,3}", r"\$?[1-9][0-9]{0,6}"
_TOKEN = re.compile(
    rf"(?P<sheet>(?:{_QUOTED_SHEET}|(?:\[\d++\])?[\w.]++)!)?"
    rf"(?P<range>{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(!\[])"
    rf"|{_TEXT}|{_QUOTED_SHEET}|{_BRACKETS}|[\w.]++"
)
_CORNER = re.compile(r"(\$?)([A-Z]*)(\$?)([0-9]*)")
_LITERAL = re.compile(rf"({_TEXT}|{_QUOTED_SHEET}!?|{_BRACKETS}|[\w.]++!)|([\w.]++\(?)|(\s++)")
_ENCLOSED = re.compile(f"{_TEXT}|{_QUOTED_SHEET}|{_BRACKETS}")
_UNTIDY = re.compile(r"[a-z\s'_]")
_PLAIN_SHEET = re.compile(r"[^\W\d][\w.]*")
_PREFIX = re.compile(r"_xl(?:fn|ws|pm)\.", re.IGNORECASE)
_OPERAND = re.compile(r"[\w$']")


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    def overlaps(self, other: "Area") -> bool:
        rows = self.top <= other.bottom and other.top <= self.bottom
        return rows and self.left <= other.right and other.left <= self.right


@lru_cache(maxsize=20_000)
def column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


@lru_cache(maxsize=20_000)
def column_letters(number: int) -> str:
    letters = ""
    while number > 0:
        number, digit = divmod(number - 1, 26)
        letters = chr(ord("A") + digit) + letters
    return letters


def position(address: str) -> tuple[int, int] | None:
    """The row and column of `C14`."""
    found = _ADDRESS.fullmatch(address)
    return (int(found[2]), column_number(found[1])) if found else None


def area(text: str) -> Area:
    first, _, last = text.partition(":")
    return Area(*(position(first) or (0, 0)), *(position(last or first) or (0, 0)))


def sheet_prefix(name: str) -> str:
    """`Budget!`, or `'Unit costs'!`."""
    return f"{name}!" if _PLAIN_SHEET.fullmatch(name) else "'" + name.replace("'", "''") + "'!"


def tidy(formula: str) -> str:
    """One spelling: no idle space or quote, and functions and references in capitals. `_xlfn.` is left out."""

    def spell(found: re.Match[str]) -> str:
        literal, word, _ = found.groups()
        if literal:
            return sheet_prefix(_sheet_name(literal)) if literal[0] == "'" and literal[-1] == "!" else literal
        if word:
            is_name = not word.endswith("(") and not _ADDRESS.fullmatch(word) and word.lower() not in ("true", "false")
            return _PREFIX.sub("", word if is_name else word.upper())
        # Between two references, a space is the operator of intersection.
        before, after = formula[found.start() - 1 : found.start()], formula[found.end() : found.end() + 1]
        return " " if _OPERAND.match(before) and _OPERAND.match(after) else ""

    spelled = _LITERAL.sub(spell, formula) if _UNTIDY.search(formula) else formula
    return spelled.removeprefix("=").replace("TRUE()", "TRUE").replace("FALSE()", "FALSE")


def newer_functions(formula: str) -> str:
    """Those stored with their prefix. Without it, Excel shows #NAME?."""
    names = re.findall(r"_xlfn\.(?:_xlws\.)?([\w.]+)", formula, re.IGNORECASE) if "_" in formula else []
    return ", ".join(sorted({name.upper() for name in names}))


def is_balanced(formula: str) -> bool:
    bare = _ENCLOSED.sub(_blank_if_closed, formula)
    return bare.count("(") == bare.count(")") and "\0" not in bare and not bare.endswith(tuple("+-*/^&=<>,"))


def move_references(formula: str, move: Mover, rename: Callable[[str], str] = str) -> str:
    def moved(found: re.Match[str]) -> str:
        if not found["range"]:
            return found[0]
        sheet = _sheet_name(found["sheet"] or "")
        corners = [_move_corner(corner, sheet, move) for corner in found["range"].split(":")]
        prefix = found["sheet"] or ""
        if sheet and rename(sheet) != sheet:
            prefix = sheet_prefix(rename(sheet))
        return prefix + ":".join(corners)

    return _TOKEN.sub(moved, formula)


def copied(formula: str, down: int, right: int) -> str:
    """The formula as it reads in another cell of a shared range."""

    def move(_: str, row: int, column: int, row_fixed: bool, column_fixed: bool) -> tuple[int, int]:
        return row if row_fixed else row + down, column if column_fixed else column + right

    return move_references(formula, move)


def _move_corner(corner: str, sheet: str, move: Mover) -> str:
    column_dollar, letters, row_dollar, digits = _CORNER.findall(corner)[0]
    if not letters:
        column_dollar, row_dollar = "", column_dollar
    row, column = move(sheet, int(digits or 0), column_number(letters), bool(row_dollar), bool(column_dollar))
    return f"{column_dollar}{column_letters(column) if letters else ''}{row_dollar}{row if digits else ''}"


def _sheet_name(prefix: str) -> str:
    name = prefix.removesuffix("!")
    return name[1:-1].replace("''", "'") if name.startswith("'") else name


def _blank_if_closed(found: re.Match[str]) -> str:
    text = found[0]
    is_closed = text.endswith("]") if text[0] == "[" else text.count(text[0]) % 2 == 0
    return "x" if is_closed else "\0"
