"""What the plain-text layouts have in common."""

import re

from docrelay.scoring import squeeze

_QUOTES = {"‘": "'", "’": "'", "“": '"', "”": '"', "…": "..."}
_TYPOGRAPHIC = re.compile(f"[{''.join(_QUOTES)}]")
_BULLET = re.compile(r"\A(?:[-*] |• ?)")
_RULE = re.compile(r"[-=_*─═]{3,}")


def plain(line: str) -> str:
    """The line without its padding, bold marks and curly quotes."""
    text = _TYPOGRAPHIC.sub(lambda mark: _QUOTES[mark[0]], line).strip()
    return text if is_rule(text) else squeeze(text.replace("**", ""))


def unbulleted(text: str) -> str:
    """For a line that opens an entry. On a line that carries one on, a dash is part of the sentence."""
    return _BULLET.sub("", text)


def is_rule(text: str) -> bool:
    return bool(_RULE.fullmatch(text))
