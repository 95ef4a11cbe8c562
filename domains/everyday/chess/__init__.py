"""Chess games in PGN."""

import re
from dataclasses import dataclass, field, replace

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    ParseError,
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
from docrelay.scoring.similarity import as_numbers
from docrelay.scoring.tracing import aligned
from domains.everyday.chess.chessboard import START, Board, check_sign, play, set_up

_TOKEN = re.compile(
    r"""\[\ *(?P<tag>\w+)\s+"(?P<value>[^\n]{0,1000}?)"\ *\] | \{(?P<comment>[^}]*)\}? | (?:;|^%)(?P<remark>.*)
    | (?P<result>1-0|0-1|1/2-1/2|½-½|\*) | (?P<castling>[O0]-[O0](?:-[O0])?)[+\#]?
    | (?P<number>\d+\.+ | \d{1,3}(?=\ +[KQRBNOa-h][a-h1-8x-])) | \.+ | … | e\.p\.
    | (?P<move>[KQRBN]?[a-h]?[1-8]?[x-]?[a-h][1-8]|--|Z0)(?:=?(?P<promotion>[QRBNqrbn]))?(?:\+\+?(?![-=/])|\#)?(?!\w)
    | (?P<glyph>\$\d+|[!?]{1,2}|\+/?-|-/?\+|\+/?=|=/?\+|[=∞⩲⩱±∓]) | (?P<bracket>[()])
    | (?P<other>^\[\w+\ [^]\n]{0,200}\]? | [^\s(){]+)""",
    re.VERBOSE | re.MULTILINE,
)
_COMMAND = re.compile(r"\[%(\w+)\s++([^\][]*)\]")
_GLYPHS = {"$1": "!", "$2": "?", "$3": "!!", "$4": "??", "$5": "!?", "$6": "?!", "$10": "=", "$13": "∞"}
_GLYPHS |= {"$14": "⩲", "+=": "⩲", "+/=": "⩲", "$15": "⩱", "=+": "⩱", "=/+": "⩱"}
_GLYPHS |= {"$16": "±", "+/-": "±", "$17": "∓", "-/+": "∓", "$18": "+-", "$19": "-+"}
_UNKNOWN = ("?", "????.??.??")  # What programs write for a tag that was left out.
_FEN_TURN = re.compile(r"\S+ ([wb])(?: \S+ \S+ \S+ ([1-9][0-9]{0,3}))?")
_FALSE_SIGN = "false sign"
_FALSE_NUMBER = "false number"
_FIELD_WORDS = {"glyph": "annotation", "%eval": "evaluation", "%clk": "clock", "%emt": "time taken"}
_FIELD_WORDS |= {"%cal": "arrows", "%csl": "marked squares"}
_ROSTER = {"Event": "?", "Site": "?", "White": "?", "Black": "?"}
_SCORED_TAGS = (*_ROSTER, "WhiteElo", "BlackElo", "ECO", "Opening", "UTCDate")


@dataclass
class Line:
    """The main line or a variation. It has no board after an illegal move."""

    board: Board | None
    count: int
    last: Record | None = None
    before_last: Board | None = None
    slip: int = 0  # How far its written numbers have gone off.


@dataclass
class Game:
    tags: dict[str, str] = field(default_factory=dict)
    tag_lines: list[tuple[str, int, str, str | None]] = field(default_factory=list)
    plies: list[Record] = field(default_factory=list)  # The main line, as far as it is legal.
    lines: list[Line] = field(default_factory=list)  # The main line, then each variation that is open.
    notes: dict[tuple[Record, str], list[str]] = field(default_factory=dict)
    result: str = ""

    def note(self, ply: Record, name: str, text: str) -> None:
        if text:
            self.notes.setdefault((ply, name), []).append(text)


def parse(files: Files, document: Document) -> None:
    games = document.extra["games"] = [Game()]
    for _, text in document.each_file(files):
        line, place = 1, 0
        move_number = None
        for token in _TOKEN.finditer(text):
            if token["number"]:
                move_number = int(token["number"].rstrip(".")[:9])
            elif token.lastgroup:
                line, place = line + text.count("\n", place, token.start()), token.start()
                if (token["tag"] and games[-1].lines) or (games[-1].result and (token["tag"] or token["move"])):
                    games.append(Game())
                _read(document, games[-1], token, line)
                if token["move"] or token["castling"]:
                    _check_number(document, games[-1].lines[-1], move_number)
                if token.lastgroup not in ("comment", "remark", "glyph"):
                    move_number = None
    for game in games:
        _finish(document, game)


def _read(document: Document, game: Game, token: re.Match[str], line: int) -> None:
    last = game.lines[-1].last if game.lines else None
    if token["tag"]:
        game.tags[token["tag"]] = squeeze(token["value"])
        game.tag_lines.append((token["tag"], line, squeeze(token["value"]), document.file))
    elif token["castling"]:
        _add_ply(document, game, token["castling"].replace("0", "O"), token[0], line)
    elif token["move"]:
        promotion = f"={token['promotion'].upper()}" if token["promotion"] else ""
        _add_ply(document, game, token["move"].replace("Z0", "--") + promotion, token[0], line)
    elif token["glyph"] and last:
        game.note(last, "glyph", _GLYPHS.get(token["glyph"], token["glyph"]))
    elif token.lastgroup in ("comment", "remark"):
        _add_comment(document, game, last, token[token.lastgroup], line)
        if token.lastgroup == "comment" and not token[0].endswith("}"):
            document.problem("a comment is not closed", line)
    elif token["bracket"] == "(" and last:
        if len(game.lines) > MAX_DEPTH:
            raise ParseError(f"line {line}: nested deeper than the limit of {MAX_DEPTH}")
        start = document.add("ply", "(", line=line, label=f"variation on {last.label}")
        outer = game.lines[-1]
        game.lines.append(Line(outer.before_last, outer.count - 1, start, slip=outer.slip))
    elif token["bracket"] == ")" and len(game.lines) > 1:
        game.lines.pop()
    elif token["result"]:
        result = token["result"].replace("½", "1/2")
        document.add("result", "of the game", {"score": result}, line)
        game.result = result if len(game.lines) < 2 else ""
    else:
        document.unread(token[0], line)


def _add_ply(document: Document, game: Game, text: str, written: str, line: int) -> None:
    if not game.lines:
        fen = game.tags.get("FEN") or START
        game.lines.append(Line(set_up(fen), _plies_before(fen)))
    current, depth = game.lines[-1], len(game.lines) - 1
    played = play(current.board, text) if current.board else None
    move, black = divmod(current.count, 2)
    label = f"{move + 1}{'...' if black else '.'} {text}{' in a variation' if depth else ''}"
    if current.board and not played and game.tags.get("Variant", "").lower() in ("", "standard", "from position"):
        document.problem(f"{label} is illegal or ambiguous", line)
    board, squares, notation = played or (None, "", text)
    fields = {"depth": str(depth or ""), _FALSE_SIGN: _false_signs(written, notation, board) if board else ""}
    ply = document.add("ply", notation, fields, line, data=squares, label=label)
    document.extra.setdefault("written", {})[ply] = written
    game.lines[-1] = Line(board, current.count + 1, ply, current.board, current.slip)
    if played and not depth:
        game.plies.append(ply)


def _check_number(document: Document, current: Line, written: int | None) -> None:
    """A move's number may be left out, but must not be untrue. Counting on from a false one is no further fault."""
    ply, true = document["ply"][-1], (current.count + 1) // 2
    if written is not None and written not in (true, true + current.slip):
        ply.fields[_FALSE_NUMBER] = str(written)
        current.slip = written - true
    document.extra.setdefault("numbers", {})[ply] = true + current.slip if written is None else written


def _false_signs(written: str, notation: str, after: Board) -> str:
    """A sign of capture, check or mate may be left out, but must not be untrue."""
    capture = "x" if "x" in written and "x" not in notation else ""
    check = written[len(written.rstrip("+#")) :]
    is_true = not check or check == check_sign(after) or (check == "++" and after.is_check())
    return capture if is_true else capture + check


def reconcile(seed: Document, candidate: Document) -> None:
    """After a lost or changed move the board is another, but a move that is written as before has not changed."""
    ours, theirs = (list(side.extra.get("written", {}).items()) for side in (seed, candidate))
    unpaired = {ply for ply, _ in theirs}
    for row, column in aligned(*as_numbers((text for _, text in ours), (text for _, text in theirs))):
        original, ply = ours[row][0], theirs[column][0]
        unpaired.remove(ply)
        ply.key = original.key
        has_same_number = seed.extra["numbers"][original] == candidate.extra["numbers"][ply]
        for name in (_FALSE_SIGN, _FALSE_NUMBER) if has_same_number else (_FALSE_SIGN,):
            ply.fields.pop(name, None)
            if original[name]:
                ply.fields[name] = original[name]
    for ply in unpaired:  # It has an entry already, and a moved one takes its number along.
        ply.fields.pop(_FALSE_NUMBER, None)


def in_words(document: Document) -> dict[str, list[Record]]:
    return {"ply": [_worded(ply) for ply in document["ply"]]}


def _worded(ply: Record) -> Record:
    fields = {_FIELD_WORDS.get(name, name): value for name, value in ply.fields.items()}
    depth = int(fields.pop("depth", 0))
    if depth > 2:
        fields["played"] = f"in a variation nested {depth} deep"
    elif ply.key != "(":
        fields["played"] = ("in the main line", "in a variation", "in a variation of a variation")[depth]
    return replace(ply, fields=fields)


def _plies_before(fen: str) -> int:
    turn = _FEN_TURN.match(fen)
    return 2 * (int(turn[2] or 1) - 1) + (turn[1] == "b") if turn else 0


def _add_comment(document: Document, game: Game, ply: Record | None, text: str, line: int) -> None:
    if ply is None:
        document.comment(text, line)
        return
    for name, value in _COMMAND.findall(text):
        game.note(ply, f"%{name}", _argument(name, squeeze(value)))
    game.note(ply, "comment", squeeze(_COMMAND.sub(" ", text)))


def _argument(command: str, value: str) -> str:
    if command in ("clk", "emt"):
        return ":".join(plain_number(part).zfill(2) for part in value.split(":"))
    parts = [plain_number(part.strip()).replace("#+", "#") for part in value.split(",")]
    return ",".join(sorted(parts) if command in ("cal", "csl") else parts)  # Arrows and squares have no order.


def _finish(document: Document, game: Game) -> None:
    """Tags go in name order: their own order is free, yet none can pass to another game unseen."""
    for name, line, value, file in sorted(game.tag_lines):
        if value not in _UNKNOWN:
            document.add("tag", name, {"value": value}, line, file=file)
    for (ply, name), texts in game.notes.items():
        ply.fields[name] = " ".join(sorted(texts) if name == "glyph" else texts)
    if len(game.lines) > 1:
        last = game.lines[0].last
        document.problem("a variation is not closed", last.line if last else None, file=last.file if last else None)


def _evaluations(plies: list[Record]) -> list[float]:
    values = (number(ply["%eval"].partition(",")[0]) for ply in plies)
    return [value for value in values if value is not None]


def _annotations(a: list[Record], b: list[Record]) -> float:
    if not a or not b:
        return exact(a, b)
    ours, theirs = _evaluations(a), _evaluations(b)
    equal = sum(abs(x - y) < 0.01 for x, y in zip(ours, theirs, strict=False))
    glyphs = ratio(*([frozenset(ply["glyph"].split()) for ply in side] for side in (a, b)))
    return 0.6 * divide(equal, max(len(ours), len(theirs))) + 0.4 * glyphs


def _result(game: Game) -> str:
    tagged = game.tags.get("Result", "*").replace(" ", "")
    return game.result if tagged == "*" and game.result else tagged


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
        "ply": "the move with its glyphs, comments, evaluation, clock and number, in every game and variation",
        "tag": "its value, unless that is unknown (`?`), and which game it heads",
        "result": "the token that ends a game",
    },
    ordered=("ply", "tag", "result"),
    strict_spaces=True,
    drawing="domains.pictures.chess:draw",
    parse=parse,
    reconcile=reconcile,
    in_words=in_words,
    formula=formula,
    weighs=("ply",),
    is_weighed=lambda ply: bool(ply.data),
    scored_by="For the first game: 0.70 legal main line + 0.10 evaluations and glyphs + 0.10 tags + 0.10 result.",
    departures=(
        "A heading before the tags or a blank line among the moves does not end the game.",
        "An illegal move in a variation does not end the main line.",
        "The board knows standard chess only: a variant is scored as far as its moves are legal there.",
    ),
)
