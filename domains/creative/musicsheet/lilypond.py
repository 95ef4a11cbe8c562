"""The structure of a LilyPond file: variables, blocks, settings and commands. Nothing is expanded."""

from typing import NamedTuple

from docrelay.core.limits import MAX_DEPTH
from docrelay.scoring import ParseError
from domains.creative.musicsheet import lilypond_words as words
from domains.creative.musicsheet.lilypond_music import QUARTER, Running, Voice
from domains.creative.musicsheet.lilypond_tokens import Cursor, Token
from domains.creative.musicsheet.notes import Sheet

_CLOSERS = {"{": "}", "<<": ">>"}


class Mode(NamedTuple):
    """How the text between a pair of braces is read."""

    kind: str = "notes"
    octave: int | None = 3  # Of a note without marks. None where octaves are relative.
    height: int | None = None  # What the first note is relative to, if not the note before.


class Block(NamedTuple):
    opener: Token
    mode: Mode
    height: int | None  # What the note after the block is relative to, if not its last.


class Reader:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.document = sheet, sheet.document
        self.running = Running()  # Note names and the running duration last from file to file.
        self.open: list[Block] = []

    def read(self, text: str) -> None:
        self.tokens = Cursor(text, self.document)
        self.begin("")
        while (token := self.tokens.take()).kind:
            if self.starts_expression(token):
                continue
            if token.text in _CLOSERS:
                self.enter(token)
            elif token.text in _CLOSERS.values():
                self.leave(token)
            elif self.mode.kind == "settings":
                self.setting(token)
            elif token.kind == "command":
                self.command(token)
            elif not self.open:
                self.outside(token)
            elif token.text != "|":  # A bar check only checks.
                self.event(token)
        self.begin("")

    def begin(self, name: str) -> None:
        """Start a top-level expression."""
        if self.open:
            opener = self.open[-1].opener
            self.document.problem(f"a closing {_CLOSERS[opener.text]} is missing", opener.line)
        self.open, self.voice = [], Voice(name, self.sheet, self.tokens, self.running)
        self.coming: Mode | None = None  # What a command has said of the next block.
        self.settings_follow = False

    @property
    def mode(self) -> Mode:
        return self.open[-1].mode if self.open else Mode()

    @property
    def awaits_value(self) -> bool:
        return bool(self.voice.name) and not self.voice.has_signs

    def starts_expression(self, token: Token) -> bool:
        """One at the margin ends what came before it, so that a lost brace spoils no other variable."""
        peek = self.tokens.peek
        at_margin = token.gap.endswith("\n") and self.voice.name != "score"
        if token.kind in ("word", "string") and peek().text == "=" and peek(-2).kind != "command":
            holds_music = peek(1).text in ("{", r"\relative", *words.LYRIC_MODES)
            if not self.open or (at_margin and (self.mode.kind != "settings" or holds_music)):
                self.tokens.take()
                self.begin(name := token.text.strip('"'))
                self.document.add("voice", name, {"name": name}, token.line)
                return True
        elif self.open and at_margin and token.text == r"\score":
            self.begin("")
        return False

    def enter(self, token: Token) -> None:
        if len(self.open) >= MAX_DEPTH:
            raise ParseError(f"line {token.line}: nested deeper than the limit of {MAX_DEPTH}")
        self.voice.name = self.voice.name or "score"
        if self.settings_follow:
            mode, self.settings_follow = Mode("settings"), False
        else:
            mode, self.coming = self.coming or self.mode._replace(height=None), None
        after = None
        if mode.height is not None:
            after, self.running.height = self.running.height, mode.height
        if self.open or token.text == "<<":
            self.sheet.sign(self.voice.name, token.text, token.line)
        self.open.append(Block(token, mode, after))
        self.voice.note = self.voice.sign = None

    def leave(self, token: Token) -> None:
        self.voice.note = self.voice.sign = None
        if not self.open or token.text != _CLOSERS[self.open[-1].opener.text]:
            self.document.problem(f"{token.text} closes nothing", token.line)
            return
        block, following = self.open.pop(), self.tokens.peek().text
        if block.height is not None:
            self.running.height = block.height
        if self.open:
            self.sheet.sign(self.voice.name, token.text, token.line)
        elif following != r"\addlyrics" and (block.mode.kind != "settings" or following not in _CLOSERS):
            self.begin("")

    def event(self, token: Token) -> None:
        if self.mode.kind == "lyrics":
            self.voice.lyric(token)
            return
        self.voice.music(token, self.mode.octave)
        if self.voice.note:  # A command before it was about this note, and not about the next block.
            self.coming = None

    def outside(self, token: Token) -> None:
        if self.voice.sign or self.awaits_value:
            is_whole_value = self.voice.sign is None and token.kind != "number"
            self.voice.argument(token)
            if is_whole_value:
                self.begin("")
        elif token.kind in ("scheme", "markup"):
            self.sheet.sign("score" if token.kind == "markup" else "Scheme", token.text, token.line)
        else:
            line = [token.text]
            while "\n" not in self.tokens.peek().gap and self.tokens.peek().text not in _CLOSERS:
                line.append(self.tokens.peek().gap + self.tokens.take().text)
            self.document.unread("".join(line), token.line)

    def setting(self, token: Token) -> None:
        voice, before = self.voice, self.tokens.peek(-2)
        if token.kind == "word" and self.tokens.peek().text == "=" and not words.TAKES_WORD.fullmatch(before.text):
            self.tokens.take()
            if len(self.open) > 1 or not voice.name.startswith("\\"):
                voice.add_sign(f"{token.text} =", token.line)
                return
            voice.sign = self.document.add("setting", f"{voice.name} {token.text}", line=token.line)
            if voice.name == r"\header" and token.text in ("title", "composer", "arranger"):
                self.sheet.facts[token.text] = self.tokens.peek().text.strip('" ').lower()
        elif token.kind == "command" and before.text != "=" and before.kind != "number":
            voice.add_sign(token.text, token.line)
        else:
            voice.argument(token)

    def command(self, token: Token) -> None:
        text, sign = token.text, self.voice.sign
        if words.DYNAMIC.fullmatch(text) or words.MARK.fullmatch(text):
            self.voice.mark(token)
        elif text in (r"\version", r"\include", r"\language") and self.tokens.peek().kind == "string":
            self.directive(text, self.tokens.take())
        elif text in (r"\relative", r"\fixed", r"\absolute"):
            self.octave_mode(token)
        elif sign and sign["sign"] == r"\key" and " " not in sign["value"]:
            self.voice.argument(token)
        elif not self.open and text in words.TOP_SETTINGS and not self.awaits_value:
            self.begin(text)
            self.settings_follow = True
        else:
            self.announce(text)
            self.sign_with_arguments(token)

    def directive(self, command: str, argument: Token) -> None:
        value = argument.text.strip('"')
        if command != r"\version" and (names := words.note_names(value.removesuffix(".ly"))):
            self.running.names = names  # Only spelling: the notes that follow are compared by their pitch.
        else:
            self.document.add("setting", command, {"value": value}, argument.line)

    def octave_mode(self, token: Token) -> None:
        self.voice.name, self.voice.sign = self.voice.name or "score", None
        text = token.text
        height = 7 * 3 + 3  # Without a pitch the first note is absolute, which is the same as starting from F.
        if text != r"\absolute" and (start := self.running.pitch(self.tokens.peek().text)):
            text += f" {self.tokens.take().text}"
            height = 7 * (3 + start.marks) + start.step
            self.sheet.sound(self.voice.name, [start.tone(None)], QUARTER)
        self.coming = Mode(octave=None if token.text == r"\relative" else height // 7, height=height)
        if self.tokens.peek().text not in _CLOSERS:  # It may be about a variable, whose notes are not resolved here.
            self.voice.add_sign(text, token.line)

    def announce(self, command: str) -> None:
        """Note what a command says of the block that follows it."""
        if not self.open and command in words.SCORES and not self.awaits_value:
            self.begin("score")
        self.voice.name = self.voice.name or "score"
        self.settings_follow = command in (*words.TOP_SETTINGS, r"\with")
        if command in words.LYRIC_MODES:
            self.coming = Mode("lyrics")
        elif command in (r"\chordmode", r"\chords", r"\transpose"):
            self.coming = Mode(height=self.running.height)
        elif self.voice.sign and self.voice.sign["sign"] == r"\lyricsto" and command != r"\new":
            self.coming = None

    def sign_with_arguments(self, token: Token) -> None:
        text, voice = token.text, self.voice
        sign = voice.add_sign(r"\lyricmode" if text == r"\lyrics" else text, token.line)
        if text == r"\times":
            sign.fields |= {"sign": r"\tuplet", "value": "/".join(self.tokens.take().text.split("/")[::-1])}
        if words.TAKES_WORD.fullmatch(text) and self.tokens.peek().kind in ("word", "string"):
            voice.argument(self.tokens.take())
        for _ in range(words.PITCH_ARGUMENTS.get(text, 0)):
            if pitch := self.running.pitch(self.tokens.peek().text):
                named = pitch.tone(None if text == r"\key" else 3 + pitch.marks)
                voice.argument(self.tokens.take()._replace(text=named.name))
                if voice.name != "score":  # The published formula counts these as quarter notes, in variables only.
                    self.sheet.sound(voice.name, [named], QUARTER)
