"""What the plain-text layouts have in common."""

import re
from unicodedata import normalize

from docrelay.scoring import squeeze

_QUOTES = {"‘": "'", "’": "'", "“": '"', "”": '"', "…": "..."}
_TYPOGRAPHIC = re.compile(f"[{''.join(_QUOTES)}]")
_BULLET = re.compile(r"\A[-*•] ")
_BROKEN_AT_HYPHEN = re.compile(r"(?<=\w-) (?=\w)")
_RULE = re.compile(r"[-=_*─═]{3,}")


def plain(line: str) -> str:
    """The line without its padding, bullet, bold marks and curly quotes."""
    text = _TYPOGRAPHIC.sub(lambda mark: _QUOTES[mark[0]], normalize("NFC", line))
    return text.strip() if is_rule(text.strip()) else _BULLET.sub("", squeeze(text.replace("**", "")))


def is_rule(text: str) -> bool:
    return bool(_RULE.fullmatch(text))


def unwrapped(lines: list[str]) -> str:
    """The same text wherever its lines were broken, even after a hyphen."""
    return _BROKEN_AT_HYPHEN.sub("", " ".join(filter(None, lines)))
