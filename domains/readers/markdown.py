"""One spelling for the inline marks of Markdown, where formatters differ."""

import re

from docrelay.scoring import squeeze

_CODE = re.compile(r"`[^`]*+`")
_WIDE_GAP = re.compile(r"(?<=\S) {2,}+(?=\S)")  # In code its width counts.
_CODE_OR_EMPHASIS = re.compile(r"`[^`]*+`|(?<![\w\\/])(__?)(?=[^\s_])([^`]{1,300}?)(?<=[^\s_\\])\1(?![\w/])")
# A sign between spaces, or an underscore inside a word, opens nothing.
_CODE_OR_NEEDLESS_ESCAPE = re.compile(r"(`[^`]*+`)|(?<= )\\(?=[*_<>&#+-] )|(?<=[^\W_])\\(?=_[^\W_])")


def inline(text: str) -> str:
    """On one line, with stars for emphasis and without needless escapes."""
    spaced = _CODE.sub(lambda code: _WIDE_GAP.sub(lambda gap: "␣" * len(gap[0]), code[0]), text)
    starred = _CODE_OR_EMPHASIS.sub(_starred, squeeze(spaced))
    return _CODE_OR_NEEDLESS_ESCAPE.sub(r"\1", starred) if "\\" in starred else starred


def _starred(found: re.Match[str]) -> str:
    stars = "*" * len(found[1] or "")
    return stars + found[2] + stars if stars else found[0]
