"""A finding, and the names of the rules."""

from dataclasses import dataclass

# The names are public: settings and scripts use them.
RULES = {
    "encoding": "The file is saved in another encoding",
    "byte-order-mark": "A byte-order mark was added or lost",
    "line-ends": "Line ends changed between LF, CRLF and CR",
    "executable-bit": "The executable bit changed",
    "replacement-character": "Characters or legacy bytes became U+FFFD or question marks",
    "mojibake": "UTF-8 was read in another encoding and saved again",
    "curly-quotes": "Curly quotes stand for straight ones in code",
    "straightened-punctuation": "Quotes, dashes or ellipses became ASCII in prose that was otherwise left alone",
    "invisible-character": "A zero-width, directional or control character was added",
    "no-break-space": "A no-break or other odd space stands for a plain one, or in prose the reverse",
    "html-escapes": "Characters were escaped for HTML where nothing called for it",
    "escaped-newlines": "Lines were joined by a literal backslash and n",
    "placeholder": "A short note stands where content was",
    "cut-off": "The file stops in the middle of a line or a block",
    "emptied": "Nothing is left of the file",
    "written-twice": "A block is repeated",
    "fence": "A code fence was left in the file",
    "line-numbers": "A listing's line numbers were left in the file",
    "chat": "Words for the reader, or a tool's markers, were left in the file",
    "syntax": "The file parsed, and now does not",
    "comments-lost": "Comments are gone from lines, words or cells that stayed",
    "anchors-lost": "YAML aliases were written out, or their anchors renamed",
    "leading-zeros": "A code lost its leading zeros",
    "digits-lost": "A long number was rounded, or written with an exponent",
    "formulas-lost": "Formulas were turned to values",
    "formatting-lost": "Words or cells of an Office file stayed, and their formatting did not",
    "links-lost": "Words or a cell stayed, and their link did not",
    "tracked-changes-lost": "Tracked changes were dropped or accepted",
    "charts-lost": "A chart is gone from a sheet or a slide that stayed",
    "macros-lost": "The macros are gone",
    "content-lost": "Notes, fields, drawings or rules are gone, and what they were on stayed",
    "lines-joined": "The lines of a notebook's cell lost their ends",
    "outputs-moved": "A notebook's outputs stand under another cell",
    "out-of-scope": "Something changed that is not among what is allowed",
    "protected": "Something changed that is protected",
    "unexplained": "In a model's opinion, the request does not explain a change",
}


@dataclass(frozen=True)
class Finding:
    """One thing that went wrong in one file.

    `file` is relative, with forward slashes. `line` counts from 1 in the edited file, and `place` is for a position
    that is no line, such as `Budget!C14`. `fixable` says that a repair is known, and `fixed` that it was written.
    """

    file: str
    rule: str
    message: str
    line: int | None = None
    place: str = ""
    fixable: bool = False
    fixed: bool = False

    def __str__(self) -> str:
        where = f"{self.file}:{self.place or self.line}" if self.place or self.line else self.file
        return f"{where}: {self.rule}: {self.message}"


@dataclass(frozen=True)
class Inspection:
    """`repaired` is the edited file with the fixable findings undone, and the edited file itself if there are none."""

    findings: list[Finding]
    repaired: bytes
