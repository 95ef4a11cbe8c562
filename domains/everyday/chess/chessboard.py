"""Enough of the rules of chess to tell which move a piece of algebraic notation means."""

import re
from collections.abc import Iterator
from copy import copy
from functools import lru_cache
from typing import NamedTuple

Square = tuple[int, int]
START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"
_MOVE = re.compile(r"([KQRBN]?)([a-h]?)([1-8]?)[x-]?([a-h][1-8])(?:=([QRBN]))?")
_STRAIGHT = ((1, 0), (-1, 0), (0, 1), (0, -1))
_DIAGONAL = ((1, 1), (1, -1), (-1, 1), (-1, -1))
_LEAPS = ((1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1))
_STEPS = {"K": _STRAIGHT + _DIAGONAL, "Q": _STRAIGHT + _DIAGONAL, "R": _STRAIGHT, "B": _DIAGONAL, "N": _LEAPS}
_CASTLING_RIGHTS = {(4, 0): "KQ", (7, 0): "K", (0, 0): "Q", (4, 7): "kq", (7, 7): "k", (0, 7): "q"}


class Played(NamedTuple):
    board: "Board"
    squares: str
    notation: str


@lru_cache(maxsize=64)
def set_up(fen: str) -> "Board":
    return Board(fen)


@lru_cache(maxsize=4096)
def play(board: "Board", text: str) -> Played | None:
    """None if the move is illegal or ambiguous. Cached, because a candidate mostly replays its seed."""
    after = copy(board)
    return Played(after, *made) if (made := after.make(text)) else None


@lru_cache(maxsize=4096)
def check_sign(board: "Board") -> str:
    """What the move that led to this position should end with: `+`, `#` or nothing."""
    if not board.is_check():
        return ""
    squares = [file + rank for file in "abcdefgh" for rank in "12345678"]
    return "+" if any(board.can_reach(_square(name)) for name in squares) else "#"


class Board:
    """White's pieces are capitals, as in FEN."""

    def __init__(self, fen: str) -> None:
        placement, turn, self.castling, passed, *_ = [*fen.split(), "w", "-", "-", "-"]
        ranks = re.sub(r"[1-8]", lambda gap: "." * int(gap[0]), placement).split("/")
        self.pieces = {(x, 7 - y): p for y, rank in enumerate(ranks[:8]) for x, p in enumerate(rank[:8]) if p != "."}
        self.white = turn != "b"
        self.passed = _square(passed) if re.fullmatch("[a-h][36]", passed) else None

    def make(self, text: str) -> tuple[str, str] | None:
        """Make the move, if it is legal. Returns its squares and its standard notation, without a check sign."""
        if text == "--":
            self._finish(self.pieces)
            return text, text
        if text in ("O-O", "O-O-O"):
            return self._castle(text)
        if not (move := _MOVE.fullmatch(text)):
            return None
        kind, file, rank, to, promotion = move.groups("")
        target = _square(to)
        if self._is_own(target) or bool(promotion) != (not kind and target[1] in (0, 7)):
            return None
        reach = self._origins(target, kind, self.white) if kind else self._pawns(target, file not in ("", to[0]))
        legal = [origin for origin in reach if self._is_safe(self._after(origin, target, promotion))]
        meant = [origin for origin in legal if file in ("", _name(origin)[0]) and rank in ("", _name(origin)[1])]
        if len(meant) != 1:
            return None
        origin = meant[0]
        if kind:
            start = kind + _hint(origin, legal) + ("x" if target in self.pieces else "")
        else:
            start = f"{file}x" if origin[0] != target[0] else ""
        self._finish(self._after(origin, target, promotion), origin, target)
        if not kind and abs(origin[1] - target[1]) == 2:
            self.passed = (origin[0], (origin[1] + target[1]) // 2)
        return _name(origin) + to + promotion, start + to + (f"={promotion}" if promotion else "")

    def is_check(self) -> bool:
        return not self._is_safe(self.pieces)

    def can_reach(self, target: Square) -> bool:
        """Whether the side to move has a legal move to this square, castling aside."""
        if self._is_own(target):
            return False
        origins = [origin for kind in _STEPS for origin in self._origins(target, kind, self.white)]
        origins += [*self._pawns(target, capturing=True), *self._pawns(target, capturing=False)]
        return any(self._is_safe(self._after(origin, target, "")) for origin in origins)

    def _castle(self, text: str) -> tuple[str, str] | None:
        y = 0 if self.white else 7
        right, corner, step = ("K", 7, 1) if text == "O-O" else ("Q", 0, -1)
        if (
            _coloured(right, self.white) not in self.castling
            or (self.pieces.get((4, y)), self.pieces.get((corner, y))) != tuple(_coloured("KR", self.white))
            or any((x, y) in self.pieces for x in range(4 + step, corner, step))
            or not all(self._is_safe(self._after((4, y), (4 + n * step, y), "")) for n in range(3))
        ):
            return None
        pieces = self._after((4, y), (4 + 2 * step, y), "")
        pieces[4 + step, y] = pieces.pop((corner, y))
        self._finish(pieces, (4, y), (corner, y))
        return _name((4, y)) + _name((4 + 2 * step, y)), text

    def _finish(self, pieces: dict[Square, str], *touched: Square) -> None:
        lost = "".join(_CASTLING_RIGHTS.get(square, "") for square in touched)
        self.castling = "".join(right for right in self.castling if right not in lost)
        self.pieces, self.white, self.passed = pieces, not self.white, None

    def _is_own(self, square: Square) -> bool:
        return square in self.pieces and self.pieces[square].isupper() == self.white

    def _origins(self, to: Square, kind: str, white: bool, pieces: dict[Square, str] | None = None) -> Iterator[Square]:
        """The squares from which a piece of this kind and colour reaches `to`."""
        pieces, wanted = pieces or self.pieces, _coloured(kind, white)
        for dx, dy in _STEPS[kind]:
            for distance in range(1, 2 if kind in "KN" else 8):
                if (square := (to[0] + dx * distance, to[1] + dy * distance)) in pieces:
                    if pieces[square] == wanted:
                        yield square
                    break

    def _pawns(self, to: Square, capturing: bool) -> Iterator[Square]:
        (x, y), back = to, -1 if self.white else 1
        if capturing and (to in self.pieces or to == self.passed):
            squares = [(x - 1, y + back), (x + 1, y + back)]
        elif capturing or to in self.pieces:
            squares = []
        elif y == (3 if self.white else 4) and (x, y + back) not in self.pieces:
            squares = [(x, y + 2 * back)]
        else:
            squares = [(x, y + back)]
        return (square for square in squares if self.pieces.get(square) == _coloured("P", self.white))

    def _after(self, origin: Square, target: Square, promotion: str) -> dict[Square, str]:
        pieces = dict(self.pieces)
        piece = pieces.pop(origin)
        if piece in "Pp" and target == self.passed:
            pieces.pop((target[0], origin[1]), None)
        pieces[target] = _coloured(promotion, self.white) or piece
        return pieces

    def _is_safe(self, pieces: dict[Square, str]) -> bool:
        """Whether the king of the side to move is out of check."""
        own, pawn, ahead = ("K", "p", 1) if self.white else ("k", "P", -1)
        return not any(
            pawn in (pieces.get((x - 1, y + ahead)), pieces.get((x + 1, y + ahead)))
            or any(any(self._origins((x, y), kind, not self.white, pieces)) for kind in _STEPS)
            for (x, y), piece in pieces.items()
            if piece == own
        )


def _hint(origin: Square, legal: list[Square]) -> str:
    """As little of the starting square as tells the piece from others that could make the move."""
    name, others = _name(origin), [_name(square) for square in legal if square != origin]
    return next(hint for hint in ("", *name, name) if not any(hint in other for other in others))


def _coloured(kind: str, white: bool) -> str:
    return kind if white else kind.lower()


def _square(name: str) -> Square:
    return ord(name[0]) - ord("a"), int(name[1]) - 1


def _name(square: Square) -> str:
    return f"{chr(ord('a') + square[0])}{square[1] + 1}"
