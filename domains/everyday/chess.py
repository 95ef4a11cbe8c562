"""Chess games in PGN."""

import re
from dataclasses import dataclass, field

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    divide,
    exact,
    mean,
    number,
    plain_number,
    ratio,
    squeeze,
    weighted,
)
from domains.everyday._chessboard import START, Board

_TOKEN = re.compile(
    r"""\[\ *(?P<tag>\w+)\s+"(?P<value>(?:[^\n]){0,1000}?)"\ *\] | \{(?P<comment>[^}]*)\}? | (?:;|^%)(?P<remark>.*)
    | (?P<result>1-0|0-1|1/2-1/2|½-½|\*) | (?P<castling>[O0]-[O0](?:-[O0])?)[+\#]? | \d+\.+|\.+|…
    | (?P<move>[KQRBN]?[a-h]?[1-8]?[x-]?[a-h][1-8])(?:=?(?P<promotion>[QRBN]))?[+\#]?(?!\w)
    | (?P<glyph>\$\d+|[!?]{1,2}) | (?P<bracket>[()]) | (?P<other>[^\s(){]+)""",
    re.VERBOSE | re.MULTILINE,
)
_COMMAND = re.compile(r"\[%(\w+)\s+([^\][]*)\]")
_GLYPHS = {"$1": "!", "$2": "?", "$3": "!!", "$4": "??", "$5": "!?", "$6": "?!"}
_ROSTER = {"Event": "?", "Site": "?", "White": "?", "Black": "?"}
_SCORED_TAGS = (*_ROSTER, "WhiteElo", "BlackElo", "ECO", "Opening", "UTCDate")


@dataclass
class Game:
    tags: dict[str, str] = field(default_factory=dict)
    plies: list[Record] = field(default_factory=list)  # The main line, as far as it is legal.
    board: Board | None = None
    count: int = 0
    depth: int = 0
    result: str = ""
    last: Record | None = None


def parse(files: Files, document: Document) -> None:
    games = document.extra["games"] = [Game()]
    for text in files.values():
        line, place = 1, 0
        for token in _TOKEN.finditer(text):
            line, place = line + text.count("\n", place, token.start()), token.start()
            if (token["tag"] and games[-1].count) or (games[-1].result and (token["tag"] or token["move"])):
                games.append(Game())
            _read(document, games[-1], token, line)


def _read(document: Document, game: Game, token: re.Match[str], line: int) -> None:
    if token["tag"]:
        game.tags[token["tag"]] = squeeze(token["value"])
        document.add("tag", token["tag"], {"value": squeeze(token["value"])}, line)
    elif token["move"] or token["castling"]:
        promotion = f"={token['promotion']}" if token["promotion"] else ""
        _add_ply(
            document, game, token["move"] + promotion if token["move"] else token["castling"].replace("0", "O"), line
        )
    elif token["glyph"] and game.last:
        _append(game.last, "glyph", _GLYPHS.get(token["glyph"], token["glyph"]))
    elif (comment := token["comment"] or token["remark"]) and game.last:
        for name, value in _COMMAND.findall(comment):
            _append(game.last, f"%{name}", plain_number(value.strip()))
        _append(game.last, "comment", squeeze(_COMMAND.sub(" ", comment)))
    elif comment:
        document.comment(comment, line)
    elif token["bracket"]:
        game.depth = max(0, game.depth + (1 if token["bracket"] == "(" else -1))
        game.last = document.add("ply", "(", line=line, label="variation") if token["bracket"] == "(" else game.last
    elif token["result"]:
        game.result = token["result"].replace("½", "1/2")
        document.add("result", "", {"result": game.result}, line)
    else:
        document.unread(token["other"] or token["glyph"] or "", line)


def _add_ply(document: Document, game: Game, text: str, line: int) -> None:
    if game.depth:
        game.last = document.add("ply", text, {"depth": str(game.depth)}, line, label=f"{text} in a variation")
        return
    if not game.count:
        game.board = Board(game.tags.get("FEN") or START)
    played = game.board.play(text) if game.board else None
    label = f"{game.count // 2 + 1}{'...' if game.count % 2 else '.'} {text}"
    game.last = document.add("ply", played[1] if played else text, line=line, data=played and played[0], label=label)
    game.count += 1
    if played:
        game.plies.append(game.last)
    else:
        game.board = None


def _append(ply: Record, name: str, text: str) -> None:
    if text:
        ply.fields[name] = f"{ply[name]} {text}".strip()


def _annotations(a: list[Record], b: list[Record]) -> float:
    if not a or not b:
        return exact(a, b)
    ours, theirs = ([x for ply in side if (x := number(ply["%eval"].partition(",")[0])) is not None] for side in (a, b))
    equal = sum(abs(x - y) < 0.01 for x, y in zip(ours, theirs, strict=False))
    glyphs = ratio(*([frozenset(ply["glyph"].split()) for ply in side] for side in (a, b)))
    return 0.6 * divide(equal, max(len(ours), len(theirs))) + 0.4 * glyphs


def _result(game: Game) -> str:
    tagged = game.tags.get("Result", "*").replace(" ", "")
    return game.result or tagged if tagged == "*" else tagged


def formula(seed: Document, candidate: Document) -> Components:
    a, b = seed.extra["games"][0], candidate.extra["games"][0]
    ours, theirs = _ROSTER | a.tags, _ROSTER | b.tags
    tags = [name for name in _SCORED_TAGS if name in ours or name in theirs]
    return weighted(
        move_sequence_score=(0.70, ratio([ply.data for ply in a.plies], [ply.data for ply in b.plies])),
        annotation_score=(0.10, _annotations(a.plies, b.plies)),
        header_score=(0.10, mean(exact(ours.get(name, "").lower(), theirs.get(name, "").lower()) for name in tags)),
        result_score=(0.10, exact(_result(a), _result(b))),
    )


DOMAIN = Domain(
    title="Chess games",
    about="PGN: tag pairs, then moves with glyphs, comments, engine evaluations and variations.",
    reads=("*.pgn",),
    typical=("*.pgn",),
    lists={
        "ply": "the move with its glyphs, comments, evaluation and clock, in every game and variation; not its number",
        "tag": "its value",
        "result": "the token that ends a game",
    },
    ordered=("ply", "result"),
    parse=parse,
    formula=formula,
    scored_by="For the first game: 0.70 legal main line + 0.10 evaluations and glyphs + 0.10 tags + 0.10 result.",
    departures=("A heading before the tags or a blank line among the moves does not end the game.",),
)
