"""A finding, and the names of the rules."""

from dataclasses import dataclass

# The names are public: settings and scripts use them.
RULES = {
    "encoding": "The file is saved in another encoding",
    "byte-order-mark": "A byte-order mark was added or lost",
    "line-ends": "Line ends changed between LF, CRLF and CR",
    "executable-bit": "The executable bit changed",
    "emptied": "Nothing is left of the file",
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
