"""What kind of text a name suggests, and roughly where its comments and strings are. No parser is needed."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename, splitext
from typing import Literal

Kind = Literal["code", "data", "markup", "prose"]
Context = Literal["comment", "string", "bare"]

MARKDOWN = ("md", "markdown", "mdx", "rmd", "qmd")

_QUOTED = r"""(?<!\\)"(?:[^"\\\n]|\\.)*+"|(?<![\w'\\])[a-zA-Z]{0,2}'(?!'')(?:[^'\\\n]|\\.)*+'"""
_TRIPLE = r'"""(?s:.*?)(?:"""|\Z)|' + r"'''(?s:.*?)(?:'''|\Z)"
_TEMPLATE = r"(?<!\\)`(?!``)(?<!``)(?:[^`\\]|\\(?s:.))*+`"
_HEREDOC = r"""<<[-~]?['"]?(?P<end>[A-Z_]++)(?s:.*?)(?:\n[ \t]*+(?P=end)\b|\Z)"""
_BLOCK = r"/\*(?s:.*?)(?:\*/|\Z)"
_SLASHES = rf"(?<![:\\])//.*|{_BLOCK}"
_HASH = r"(?<!\S)#.*"
_TAG = r"<!--(?s:.*?)(?:-->|\Z)"
_NOTHING = "(?!)"


@dataclass(frozen=True)
class Language:
    """`comment` and `string` are patterns. With `holds_text`, sentences can stand outside both, as in JSX or YAML."""

    kind: Kind
    comment: str = _NOTHING
    string: str = _NOTHING
    holds_text: bool = True


_PLAIN = Language("prose")
_BY_ENDING = {
    ending: language
    for language, endings in [
        (
            Language("code", _SLASHES, f"{_TRIPLE}|{_TEMPLATE}|{_QUOTED}", holds_text=False),
            "c h cc cpp cxx hh hpp hxx cs java kt kts scala swift go rs ts mts cts dart groovy gradle proto css scss"
            " sass less zig sol mm dot gv qasm yar yara",
        ),
        (Language("code", _SLASHES, f"{_TEMPLATE}|{_QUOTED}"), "js mjs cjs jsx tsx php"),
        (
            Language("code", _HASH, f"{_TRIPLE}|{_HEREDOC}|{_QUOTED}", holds_text=False),
            "py pyi pyw pyx rb rake gemspec gemfile rakefile sh bash zsh fish pl pm r jl ex exs ps1 mk makefile cmake"
            " dockerfile containerfile nix bzl graphql fea",
        ),
        (Language("code", f"{_HASH}|{_SLASHES}", f"{_HEREDOC}|{_QUOTED}", holds_text=False), "tf tfvars hcl"),
        (Language("code", rf"--.*|{_BLOCK}", _QUOTED, holds_text=False), "sql lua hs elm lean"),
        (Language("code", r"(?i:^[ \t]*+(?:rem\b|::).*)", _QUOTED), "bat cmd"),
        (Language("data", _SLASHES, _QUOTED, holds_text=False), "json jsonc json5 jsonl ndjson geojson ipynb"),
        (Language("data", _HASH, f"{_TRIPLE}|{_QUOTED}", holds_text=False), "toml"),
        (Language("data", _HASH, _QUOTED), "yaml yml po pot"),
        (Language("data", r"^[ \t]*+[#;].*", _QUOTED), "ini cfg conf properties env editorconfig gitignore zone"),
        (Language("code", ";.*", _QUOTED), "clj cljs el lisp scm rkt"),
        (Language("data"), "csv tsv psv"),
        (
            Language("markup", _TAG),
            "xml html htm xhtml svg vue svelte xsd xsl xslt plist csproj props xaml resx kml gpx xspf urdf vot"
            " musicxml marcxml rss atom",
        ),
        (Language("prose", r"(?<!\\)%.*"), "tex bib"),
        (Language("prose", _TAG), "md markdown mdx"),
    ]
    for ending in endings.split()
}


def ending_of(name: str) -> str:
    """The extension, or the whole of a name such as `Makefile` or `.env`, in lower case and with no dot."""
    stem, extension = splitext(basename(name).lower())
    return (extension or stem).lstrip(".")


def language_of(name: str, text: str) -> Language:
    return _BY_ENDING.get(ending_of(name), _BY_ENDING["sh"] if text.startswith("#!") else _PLAIN)


def comments_and_strings(language: Language, text: str) -> Iterator[re.Match[str]]:
    """Each match's `lastgroup` says which it is."""
    return re.finditer(f"(?P<comment>{language.comment})|(?P<string>{language.string})", text, re.MULTILINE)


class Contexts:
    def __init__(self, language: Language, text: str) -> None:
        self._found = list(comments_and_strings(language, text))
        self._starts = [found.start() for found in self._found]

    def at(self, offset: int) -> Context:
        place = bisect_right(self._starts, offset) - 1
        if place < 0 or offset >= self._found[place].end():
            return "bare"
        return "comment" if self._found[place].lastgroup == "comment" else "string"
