"""Each game as diagrams and a score. The diagrams are of the first damaged moves, and of the end."""

from bisect import bisect_right
from typing import Any

from docrelay.drawing import FAINT, INK, Box, Panel, Picture, clipped, flow
from docrelay.scoring import Document, Record
from domains.everyday.chess.chessboard import START, Board, play, set_up

MOST_GAMES, MOST_PLIES = 12, 700
_DIAGRAMS, _SQUARE = 3, 22
_BASE = "M4.5,19.5v-2.5h13v2.5z"
# On a square of 22.
_PIECES = {
    "p": "M6,19.5c0-3,3-4,3.6-8a3.2,3.2 0 1 1 2.8,0c.6,4,3.6,5,3.6,8z",
    "r": _BASE + "M7,17l.6-8l-2.1-1.5v-4h2.5v2h1.8v-2h2.4v2h1.8v-2h2.5v4l-2.1,1.5l.6,8z",
    "n": _BASE + "M7,17c0-3,4-4,3.5-7l-4.5,3l-2.2-2l3.7-6l.5-2.5l2.3,1.8c5,.5,7,6,6.2,12.7z",
    "b": _BASE + "M8,17l1-3c-4-3-1-7,2-9c3,2,6,6,2,9l1,3zM11,5a1.3,1.3 0 1 1 .1,0z",
    "q": _BASE + "M6,17l-3.5-10.5l4.5,5l0-7.5l2.7,7l1.3-8.5l1.3,8.5l2.7-7l0,7.5l4.5-5l-3.5,10.5z",
    "k": _BASE + "M6.5,17c-6-7,0-11,4.5-6.5c4.5-4.5,10.5-.5,4.5,6.5zM10.2,9.5v-3.7h-2v-1.6h2v-2h1.6v2h2v1.6h-2v3.7z",
}


def draw(document: Document, picture: Picture) -> None:
    games = document.view(_games)
    played = [place for place, (game, plies) in enumerate(games) if plies or game.tags.get("FEN")]
    for place in picture.excerpt(played, MOST_GAMES, "games", lambda place: games[place][1]):
        game, plies = games[place]
        panel = picture.panel(f"{game.tags.get('White', '?')} – {game.tags.get('Black', '?')}")
        boards = [set_up(game.tags.get("FEN") or START)]
        main = [ply for ply in plies if not ply["depth"] and ply.key != "("]
        for ply in game.plies:
            made = play(boards[-1], _move(ply))
            if made is None:
                break
            boards.append(made.board)
        for column, count in enumerate(_moments(picture, place, len(main))):
            _draw_diagram(panel, 20 + 194 * column, boards, main, count)
        tags = [r for r in document["tag"] if any((r.line, r.file) == (n, f) for _, n, _, f in game.tag_lines[:40])]
        top = flow(panel, 224, [(f"{tag.key}: {tag['value']};", tag, FAINT) for tag in tags], 10)
        words = [_written(document, ply) for ply in picture.excerpt(plies, MOST_PLIES, "moves", lambda ply: [ply])]
        results = document["result"] if len(document["result"]) == len(games) else []
        words += [(result["score"], result, INK) for result in results[place : place + 1]]
        panel.height = flow(panel, top + 4, words) + 8


def _games(document: Document) -> list[tuple[Any, list[Record]]]:
    """Each game with all its plies, those of variations and after an illegal move too."""
    games, plies = document.extra.get("games", []), document["ply"]
    index = {ply: place for place, ply in enumerate(plies)}
    ends, end = [], 0
    for game in games:  # A game ends after its last move, and the variations on that.
        lasts = [index[line.last] + 1 for line in game.lines if line.last in index]
        end = max([end, *lasts])
        while lasts and end < len(plies) and (plies[end]["depth"] or plies[end].key == "("):
            end += 1
        ends.append(end)
    grouped: list[tuple[Any, list[Record]]] = [(game, []) for game in games]
    for place, ply in enumerate(plies):
        grouped[min(len(games) - 1, bisect_right(ends, place))][1].append(ply)
    return grouped


def _move(ply: Record) -> str:
    """As it was read here. Its key may be the seed's."""
    return ply.label.removesuffix(" in a variation").rpartition(" ")[2]


def _moments(picture: Picture, place: int, length: int) -> list[int]:
    """How many plies have been played in each diagram. Both sides get the same, but for the last."""
    damaged: set[int] = set()
    for side in picture.sides():
        for _, plies in side.view(_games)[place : place + 1]:
            main = [ply for ply in plies if not ply["depth"] and ply.key != "("]
            damaged.update(count for count, ply in enumerate(main, 1) if picture.is_damaged(ply))
    seeds = picture.seed.view(_games)[place : place + 1]
    whole = len(seeds[0][0].plies) if seeds else length
    moments = [count for count in dict.fromkeys([*sorted(damaged), whole // 3, 2 * whole // 3]) if 0 < count < length]
    return [*sorted(moments[: _DIAGRAMS - 1]), length]


def _draw_diagram(panel: Panel, left: float, boards: list[Board], main: list[Record], count: int) -> None:
    """Past an illegal move there is no position, so the last that there was is shown."""
    reached = min(count, len(boards) - 1)

    def square(file: int, rank: int) -> Box:
        return Box(left + file * _SQUARE, 10 + (7 - rank) * _SQUARE, _SQUARE, _SQUARE)

    panel.rect(Box(left, 10, 8 * _SQUARE, 8 * _SQUARE), "#eef0f2", FAINT)
    dark = (square(file, rank) for file in range(8) for rank in range(8) if (file + rank) % 2 == 0)
    panel.path("".join(f"M{x},{y}h{size}v{size}h-{size}z" for x, y, size, _ in dark), "#a5b2bf")
    caption = f"After {main[reached - 1].label}" if reached else "At the start"
    if reached < count:
        caption = f"{main[reached].label} is illegal here"
        panel.spot(main[reached], Box(left, 200, 8 * _SQUARE, 17))
    elif reached:
        squares = str(main[reached - 1].data)
        for name in (squares[:2], squares[2:4]):
            if len(name) == 2 and name[0] in "abcdefgh" and name[1] in "12345678":
                box = square("abcdefgh".index(name[0]), int(name[1]) - 1)
                panel.rect(box, "#f2e58a")
                panel.spot(main[reached - 1], box)
    for (file, rank), piece in boards[reached].pieces.items():
        if piece.lower() in _PIECES:
            x, y, _, _ = square(file, rank)
            paint = f'fill="{"#fff" if piece.isupper() else INK}" stroke="{INK}"'
            panel.shapes.append(f'<path transform="translate({x} {y})" d="{_PIECES[piece.lower()]}" {paint}/>')
    for n in range(8):
        panel.text((left + (n + 0.5) * _SQUARE, 196), "abcdefgh"[n], 9, FAINT, anchor="middle")
        panel.text((left - 3, 10 + (7.65 - n) * _SQUARE), str(n + 1), 9, FAINT, anchor="end")
    panel.text((left + 4 * _SQUARE, 213), clipped(caption, 8 * _SQUARE, 11), 11, anchor="middle")


def _written(document: Document, ply: Record) -> tuple[str, Record, str]:
    if ply.key == "(":
        return "or", ply, FAINT
    number = ply.label.partition(" ")[0]
    text = document.extra["written"].get(ply, ply.key) + ply["glyph"]
    if not number.endswith("..."):
        text = f"{number} {text}"
    if ply["comment"]:
        text += f" {{{clipped(ply['comment'], 110)}}}"
    return text, ply, FAINT if ply["depth"] else INK
