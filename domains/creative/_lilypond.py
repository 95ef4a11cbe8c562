"""A LilyPond reader. It resolves octaves and running durations, and expands nothing."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import NamedTuple

from docrelay.limits import MAX_DEPTH
from docrelay.scoring import ParseError, Record
from domains.creative import _lilypond_words as words
from domains.creative._lilypond_tokens import DURATION, Token, tokens
from domains.creative._notes import Sheet, Tone, length, tone

_NOTE = re.compile(rf"([^\W\d_]+(?:-[a-z]+)?)([',]*)([!?]*(?:=[',]+)?)((?:{DURATION})?)")
_DURATION = re.compile(DURATION)
_RESTS = {"r": "rest", "R": "full-bar rest", "s": "spacer"}
_CLOSERS = {"{": "}", "<<": ">>"}
_QUARTER = Fraction(1, 4)
_END = Token("", "", 0, "\n")


class Duration(NamedTuple):
    value: Fraction
    shown: str


@dataclass(frozen=True)
class Block:
    """How the text between a pair of braces is read."""

    closer: str = ""
    mode: str = "notes"
    relative: bool = False
    octave: int = 3  # Of a note without marks, where it is not relative.
    line: int = 0


@lru_cache(maxsize=1024)
def _duration(text: str) -> Duration | None:
    if not (found := _DURATION.fullmatch(text)):
        return None
    try:
        written = length(found[1].lstrip("\\"), len(found[2]))
        scale = prod(map(Fraction, found[3].split("*")[1:]), start=Fraction(1))
    except (KeyError, ZeroDivisionError):
        return None
    return Duration(written * scale, f"{written} x {scale}" if scale != 1 else str(written)) if written else None


class Reader:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.document = sheet, sheet.document
        self.names = words.note_names("nederlands") or {}
        self.duration = Duration(_QUARTER, "1/4")
        self.previous = 0  # The last pitch in steps from C0, for relative octaves.
        self.tones: list[Tone] = []
        self.tokens: list[Token] = []
        self.place = 0
        self.open: list[tuple[Block, int]] = []  # With the pitch that the music after each is relative to.
        self.begin("")

    def begin(self, voice: str) -> None:
        """Start a top-level expression."""
        for block, _ in self.open[-1:]:
            self.document.problem(f"a closing {block.closer} is missing", block.line)
        self.open, self.voice, self.is_new = [], voice, True
        self.coming: Block | None = None  # What a command has said of the next block.
        self.coming_pitch: int | None = None
        self.settings_follow = False
        self.note: Record | None = None  # What a mark would hang on.
        self.sign: Record | None = None  # What an argument would belong to.

    @property
    def block(self) -> Block:
        return self.open[-1][0] if self.open else Block()

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.place + ahead] if self.place + ahead < len(self.tokens) else _END

    def take(self) -> Token:
        self.place += 1
        return self.peek(-1)

    def read(self, text: str) -> None:
        self.tokens, self.place = tokens(text, self.document), 0
        while (token := self.take()).kind:
            if self.starts_expression(token):
                continue
            if token.text in _CLOSERS:
                self.enter(token)
            elif token.text in _CLOSERS.values():
                self.leave(token)
            elif self.block.mode == "settings":
                self.setting(token)
            elif token.kind == "command":
                self.command(token)
            elif not self.open:
                self.outside(token)
            elif token.text != "|":  # A bar check only checks.
                (self.lyric if self.block.mode == "lyrics" else self.music)(token)
        self.begin("")

    def starts_expression(self, token: Token) -> bool:
        """One at the margin ends what came before it, so that a lost brace spoils no other variable."""
        at_margin = token.gap.endswith("\n") and self.voice != "score"
        if token.kind in ("word", "string") and self.peek().text == "=" and self.peek(-2).kind != "command":
            holds_music = self.peek(1).text in ("{", r"\relative", *words.LYRIC_MODES)
            if not self.open or (at_margin and (self.block.mode != "settings" or holds_music)):
                self.take()
                self.begin(name := token.text.strip('"'))
                self.document.add("voice", name, {"name": name}, token.line)
                return True
        elif self.open and at_margin and token.text == r"\score":
            self.begin("")
        return False

    def enter(self, token: Token) -> None:
        if len(self.open) >= MAX_DEPTH:
            raise ParseError(f"line {token.line}: nested deeper than the limit of {MAX_DEPTH}")
        self.voice, after = self.voice or "score", -1
        if self.settings_follow:
            block, self.settings_follow = Block(mode="settings"), False
        else:
            block, self.coming = self.coming or self.block, None
            if self.coming_pitch is not None:
                after, self.previous, self.coming_pitch = self.previous, self.coming_pitch, None
        if self.open or token.text == "<<":
            self.sheet.sign(self.voice, token.text, token.line)
        self.open.append((replace(block, closer=_CLOSERS[token.text], line=token.line), after))
        self.note = self.sign = None

    def leave(self, token: Token) -> None:
        self.note = self.sign = None
        if token.text != self.block.closer:
            self.document.problem(f"{token.text} closes nothing", token.line)
            return
        block, after = self.open.pop()
        self.previous = self.previous if after < 0 else after
        if self.open:
            self.sheet.sign(self.voice, token.text, token.line)
        elif self.peek().text != r"\addlyrics" and (block.mode != "settings" or self.peek().text not in _CLOSERS):
            self.begin("")

    def add_sign(self, text: str, line: int) -> None:
        self.sign, self.note = self.sheet.sign(self.voice or "score", text, line), None
        self.is_new = False

    def argument(self, token: Token) -> None:
        """`\\clef bass` and `\\clef "bass"` are the same."""
        text = token.text[1:-1] if re.fullmatch(r'"\w+"', token.text) else token.text
        if self.sign is None or len(self.sign["value"]) > 2_000:
            self.add_sign(text, token.line)
        else:
            self.sign.fields["value"] = f"{self.sign['value']} {text}".lstrip()
            if self.voice == "global" and self.sign["sign"] in (r"\key", r"\time"):
                self.sheet.facts[self.sign["sign"][1:]] = self.sign["value"]

    def outside(self, token: Token) -> None:
        if self.sign or (self.voice and self.is_new):
            is_whole_value = self.sign is None and token.kind != "number"
            self.argument(token)
            if is_whole_value:
                self.begin("")
        elif token.kind in ("scheme", "markup"):
            self.sheet.sign("score" if token.kind == "markup" else "Scheme", token.text, token.line)
        else:
            line = [token.text]
            while "\n" not in self.peek().gap and self.peek().text not in _CLOSERS:
                line.append(self.peek().gap + self.take().text)
            self.document.unread("".join(line), token.line)

    def setting(self, token: Token) -> None:
        if token.kind == "word" and self.peek().text == "=" and not words.TAKES_WORD.fullmatch(self.peek(-2).text):
            self.take()
            if len(self.open) > 1 or not self.voice.startswith("\\"):
                self.add_sign(f"{token.text} =", token.line)
                return
            self.sign = self.document.add("setting", f"{self.voice} {token.text}", line=token.line)
            if self.voice == r"\header" and token.text in ("title", "composer", "arranger"):
                self.sheet.facts[token.text] = self.peek().text.strip('" ').lower()
        elif token.kind == "command" and self.peek(-2).text != "=" and self.peek(-2).kind != "number":
            self.add_sign(token.text, token.line)
        else:
            self.argument(token)

    def command(self, token: Token) -> None:
        text = token.text
        if words.DYNAMIC.fullmatch(text) or words.MARK.fullmatch(text):
            self.mark(token)
        elif text in (r"\version", r"\include", r"\language") and self.peek().kind == "string":
            self.directive(text, self.take())
        elif text in (r"\relative", r"\fixed", r"\absolute"):
            self.octave_mode(token)
        elif self.sign and self.sign["sign"] == r"\key" and " " not in self.sign["value"]:
            self.argument(token)
        else:
            self.other_command(token)

    def directive(self, command: str, argument: Token) -> None:
        value = argument.text.strip('"')
        if command != r"\version" and (names := words.note_names(value.removesuffix(".ly"))):
            self.names, command, value = names, r"\language", value.removesuffix(".ly")
        self.document.add("setting", command, {"value": value}, argument.line)

    def octave_mode(self, token: Token) -> None:
        start = self.pitch(self.peek().text) if token.text != r"\absolute" else None
        self.voice, self.sign = self.voice or "score", None
        place = 7 * 3 + 3  # Without a pitch the first note is absolute, which is the same as starting from F.
        if start:
            self.take()
            place = 7 * (3 + start[2]) + start[0]
            self.sheet.sound(self.voice, [tone("cdefgab"[start[0]], start[1], None)], _QUARTER)
        is_relative = token.text == r"\relative"
        self.coming = Block(relative=is_relative, octave=place // 7)
        self.coming_pitch = place
        if self.peek().text not in _CLOSERS:  # It may be about a variable, whose notes are not resolved here.
            self.add_sign(f"{token.text} {self.peek(-1).text * bool(start)}".strip(), token.line)

    def other_command(self, token: Token) -> None:
        text = token.text
        if not self.open and (text in words.SCORES or text in words.SETTING_BLOCKS[:-1]):
            if not (self.voice and self.is_new):
                self.begin("score" if text in words.SCORES else text)
            if self.voice == text:
                self.settings_follow = True
                return
        self.voice = self.voice or "score"
        self.settings_follow = text in words.SETTING_BLOCKS
        if text in words.LYRIC_MODES:
            self.coming = Block(mode="lyrics")
        elif text in (r"\chordmode", r"\chords", r"\transpose"):
            self.coming, self.coming_pitch = Block(), self.previous
        elif self.coming and self.sign and self.sign["sign"] == r"\lyricsto" and text != r"\new":
            self.coming = None
        self.add_sign(r"\lyricmode" if text == r"\lyrics" else text, token.line)
        if text == r"\times" and self.sign:
            self.sign.fields |= {"sign": r"\tuplet", "value": "/".join(self.take().text.split("/")[::-1])}
        if words.TAKES_WORD.fullmatch(text) and self.peek().kind in ("word", "string"):
            self.argument(self.take())
        for _ in range(words.PITCH_ARGUMENTS.get(text, 0)):
            if pitch := self.pitch(self.peek().text):
                named = tone("cdefgab"[pitch[0]], pitch[1], None if text == r"\key" else 3 + pitch[2])
                self.argument(self.take()._replace(text=named.name))
                # The published formula counts these as quarter notes, in variables only.
                self.sheet.sound(self.voice, [named] * (self.voice != "score"), _QUARTER)

    def mark(self, token: Token, direction: str = "") -> None:
        if words.DYNAMIC.fullmatch(token.text):
            self.sheet.dynamics.append(token.text)
        text = direction + token.text
        if token.text == r"\tweak":
            text += f" {self.take().text} {self.take().text}"
        if self.note:
            self.sheet.mark(self.note, text)
        else:
            self.add_sign(text, token.line)

    def lyric(self, token: Token) -> None:
        if self.sign and self.continues_sign(token):
            self.argument(token)
            return
        text, self.sign = token.text, None
        while not self.peek().gap and self.peek().kind != "command" and self.peek().text not in ("{", "}", ">>"):
            text += self.take().text
        if text in ("--", "__") and self.note:
            self.sheet.mark(self.note, text)
        elif text in ("--", "__", "_"):
            self.note = self.sheet.sign(self.voice, text, token.line)
        else:
            syllable, duration = (text[1:-1], "") if text == token.text and token.kind == "string" else (text, "")
            if token.kind != "string" and (timed := re.fullmatch(r"(\D+)(\d.*)", text)):
                syllable, duration = timed.groups()
            self.note = self.sheet.syllable(self.voice, syllable, token.line)
            self.note.fields |= {"duration": duration} if duration else {}

    def continues_sign(self, token: Token) -> bool:
        return token.kind in ("scheme", "number") or "=" in (token.text, self.peek(-2).text)

    def music(self, token: Token) -> None:
        if self.sign and self.continues_sign(token):
            self.argument(token)
        elif token.kind == "word" and (found := _NOTE.fullmatch(token.text)) and self.single(token, found):
            pass
        elif token.text == "<":
            self.chord(token)
        elif token.kind == "number" and self.note and _duration(token.text):  # A bare duration repeats the pitch.
            self.add_note(token, self.tones, token.text)
        elif token.text in ("-", "^", "_") and self.peek().text not in ("}", ">>", ""):
            self.mark(self.take(), token.text.strip("-"))
        elif token.kind == "symbol" and self.note:
            self.mark(token)
        else:
            self.argument(token)

    def pitch(self, text: str) -> tuple[int, float, int] | None:
        """The step, the alteration and the sum of the octave marks."""
        name = text.rstrip("',")
        known = self.names.get(name)
        return known and (*known, text.count("'") - text.count(","))

    def resolve(self, pitch: tuple[int, float, int]) -> Tone:
        step, alter, marks = pitch
        if self.block.relative:
            self.previous += (step - self.previous + 3) % 7 - 3 + 7 * marks
        octave = self.previous // 7 if self.block.relative else self.block.octave + marks
        return tone("cdefgab"[step], alter, octave)

    def single(self, token: Token, found: re.Match[str]) -> bool:
        name, marks, reminder, duration = found.groups()[:4]
        if pitch := self.pitch(name + marks):
            note = self.add_note(token, [self.resolve(pitch)], duration)
        elif name in (*_RESTS, "q") and not marks:
            note = self.add_note(token, self.tones if name == "q" else [], duration)
            note.fields["pitch"] = _RESTS.get(name, note["pitch"])
        else:
            return False
        if reminder:
            self.sheet.mark(note, reminder)
        return True

    def chord(self, token: Token) -> None:
        tones: list[Tone] = []
        marks, written, first = [], [], self.previous
        while self.peek().text[:1] not in (">", "}", "<", "|", ""):
            written.append(text := self.take().text)
            if pitch := self.pitch(text.rstrip("!?")):
                tones.append(self.resolve(pitch))
                first = self.previous if len(tones) == 1 else first
            if not pitch or text[-1] in "!?":
                marks.append(f"{tones[-1].name if tones else ''}:{text[-1] if pitch else text}")
        self.previous = first
        closer = self.take().text if self.peek().text.startswith(">") and self.peek().text != ">>" else ""
        if not closer:
            self.document.problem("a chord is not closed", token.line)
        note = self.add_note(token._replace(text=f"<{' '.join(written)}{closer}"), tones, closer[1:])
        for mark in marks:
            self.sheet.mark(note, mark)

    def add_note(self, token: Token, tones: list[Tone], duration: str) -> Record:
        if duration and not _duration(duration):
            self.document.problem(f"{duration} is not a duration", token.line)
        self.duration, self.tones = _duration(duration) or self.duration, tones or self.tones
        note = self.sheet.note(self.voice, token.text, tones, self.duration.value, token.line)
        note.fields["duration"] = self.duration.shown
        self.note, self.sign, self.coming, self.coming_pitch = note, None, None, None
        return note
