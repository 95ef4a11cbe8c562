"""LaTeX source, cut into the blocks that an author would count. No macro is expanded."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from docrelay.scoring import Document, squeeze

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
OPTION = r"\[[^\[\]]*+\]"
_VERBATIM = r"\\begin\{(?P<verbatim>[Vv]erbatim\*?|lstlisting|minted|alltt)\}(?s:.*?)(?:\\end\{(?P=verbatim)\}|\Z)"
_LITERAL = rf"{_VERBATIM}|\\verb\*?(?P<mark>[^\w\s]).{{0,200}}?(?P=mark)|\\(?:url|href)\{{[^{{}}\n]*+\}}"
_VERB = re.compile(r"\\verb\*?([^\w\s]).{0,200}?\1")
_COMMENT = re.compile(rf"{_LITERAL}|\\.|%(?P<comment>.*)(?:\n[ \t]*+(?!\n))?")
_HEADING = rf"\\(?:part|chapter|(?:sub){{0,2}}section|(?:sub)?paragraph)\*?\s*+(?:{OPTION})?{_GROUP}"
_BOUNDARY = re.compile(
    rf"(?P<whole>{_VERBATIM}|{_HEADING}(?:\s*+\\label{_GROUP})?)|(?P<gap>\n\s*\n|\\par\b)|(?P<closer>\\end{_GROUP})"
    r"|(?P<opener>\\(?:begin|item|bibitem|caption|documentclass|usepackage|(?:re)?newcommand|title|author|date"
    r"|maketitle|bibliography|bibliographystyle|input|include)\b)|\\."
)
_ACCENT = re.compile(r"""\\(["'`^~=.]|[cvuHkr](?![A-Za-z])) ?(?:\{(\\i|[A-Za-z])\}|(\\i\b|[A-Za-z]))""")
_MARKS = dict(
    zip("\"'`^~=.cvuHkr", "\u0308\u0301\u0300\u0302\u0303\u0304\u0307\u0327\u030c\u0306\u030b\u0328\u030a", strict=True)
)
_LETTERS = {"ss": "ß", "o": "ø", "O": "Ø", "l": "ł", "L": "Ł", "aa": "å", "AA": "Å"}
_LETTERS |= {"ae": "æ", "AE": "Æ", "oe": "œ", "OE": "Œ"}
_SPECIAL_LETTER = re.compile(rf"\\\\|\\({'|'.join(_LETTERS)})(?![A-Za-z])(?:\{{\}}| )?")
_BRACED_SCRIPT = re.compile(r"(?<!\\)([_^])(?:\{([A-Za-z0-9*+-])\}|\{(\\[A-Za-z]++)\}(?!\w))")
_BRACED_LETTER = re.compile(r"(?<![}\]])(\\[A-Za-z]++)?\{([À-ž])\}")
_DISPLAY = r"(?:equation|align|alignat|gather|multline|eqnarray|displaymath|split|aligned|cases|[pbv]?matrix)\*?"
_MATHS = re.compile(
    rf"\\begin\{{{_DISPLAY}\}}.*|\\\[.*?(?:\\\]|$)|\\\(.*?(?:\\\)|$)|\$\$?(?:[^$\\]|\\.)*+\$\$?|{_LITERAL}|\\."
)
# Spaces count in text, after a backslash and between a command and a letter.
_MATHS_GAP = re.compile(rf"(\\(?:text[a-z]*+|intertext|[mh]box|label|tag){_GROUP}|\\verb.*|\\[A-Za-z]++ (?=\w)|\\.)| ")
_SET_APART = re.compile(
    rf"(?<!\\)(?:&|\\\\|\\[\[\]]|\\(?:label|end){_GROUP}|\\begin(?:{_GROUP}|{OPTION})++|\\(?:hline|(?:top|mid|bottom)rule)\b)"
)


def uncommented(text: str, document: Document) -> str:
    """A comment takes its line break with it, as in TeX. A \\0 stands in its place, so that lines can be counted."""
    line, counted = 1, 0

    def remove(found: re.Match[str]) -> str:
        nonlocal line, counted
        if found["comment"] is None:
            return found[0]
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        document.comment(found["comment"].lstrip("%"), line)
        return "\0" if "\n" in found[0] else ""

    return _COMMENT.sub(remove, text.replace("\0", "\ufffd"))


def blocks(code: str) -> Iterator[tuple[int, str]]:
    """Paragraphs, headings, items, captions and environments, however their lines are broken."""
    cuts = [0]
    for found in _BOUNDARY.finditer(code):
        if found.lastgroup in ("whole", "gap", "opener"):
            cuts.append(found.start())
        if found.lastgroup in ("whole", "gap", "closer"):
            cuts.append(found.end())
    line = 1
    for start, end in pairwise([*cuts, len(code)]):
        block = code[start:end]
        text = block.replace("\0", "").strip()
        if text and text != r"\par":
            yield line + _breaks(block[: len(block) - len(block.lstrip("\0\n \t"))]), _spell(text)
        line += _breaks(block)


def _spell(block: str) -> str:
    """One spacing wherever TeX takes no notice of it."""
    if re.match(_VERBATIM, block):
        return " ⏎ ".join(map(str.rstrip, block.split("\n")))
    block = _VERB.sub(lambda found: found[0].replace(" ", "␣"), block)
    text = _MATHS.sub(_spell_maths, plain(block))
    return squeeze(_SET_APART.sub(r" \g<0> ", text))


def _spell_maths(found: re.Match[str]) -> str:
    text = _MATHS_GAP.sub(r"\1", found[0])
    return text if text.startswith((r"\verb", r"\url", r"\href")) else _BRACED_SCRIPT.sub(r"\1\2\3", text)


def _breaks(text: str) -> int:
    return text.count("\n") + text.count("\0")


def plain(text: str) -> str:
    """On one line, with accented letters written as themselves."""
    text = _ACCENT.sub(lambda found: (found[2] or found[3])[-1] + _MARKS[found[1]], squeeze(text))
    text = _SPECIAL_LETTER.sub(lambda found: _LETTERS.get(found[1], found[0]), text)
    return _BRACED_LETTER.sub(lambda found: found[0] if found[1] else found[2], unicodedata.normalize("NFC", text))
