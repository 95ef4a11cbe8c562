"""Whether a text that parsed still does. The standard library's parsers go first, since they load at once."""

import logging
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename

from docrelay.core.limits import MAX_FILE_CHARS
from docrelay.grading.accidents.edit import excerpt
from docrelay.grading.accidents.languages import ending_of, language_of

log = logging.getLogger(__name__)
_XML = "xml svg xhtml xsd xsl xslt plist csproj props xaml resx kml gpx xspf urdf vot musicxml marcxml rss atom"
_FEED_TABLES = (
    "agency.txt calendar.txt calendar_dates.txt fare_attributes.txt fare_rules.txt frequencies.txt routes.txt"
    " shapes.txt stop_times.txt stops.txt transfers.txt trips.txt"
)
# Languages whose brackets must pair, and that no reader of ours checks for it.
_PAIRED = {
    **dict.fromkeys(("tex", "bib"), "{}"),
    **dict.fromkeys(("lean", "mk", "makefile", "kt", "swift", "dart", "scss", "less", "proto", "lua"), "(){}[]"),
}
_JSON_WITH_COMMENTS = re.compile(
    r"\.jsonc$|(?:^|/)(?:[tj]sconfig[^/]*|\.?devcontainer|\.eslintrc|deno|\.vscode/[^/]*)\.json$"
)
# Type parameters, f-strings and more that a later Python reads, and this one may not.
_NEWER_PYTHON = re.compile(
    r"""^\s*(?:type \w+|(?:async )?(?:def|class) \w+\[|except\*? [\w.]+,|lazy )|\b[tT][rR]?["']"""
)
_PLAINLY_INVALID = ("invalid syntax", "expected '('", "multiple exception types")
_TEMPLATED = re.compile(r"(?<!\$)\{\{|\{%|<%")
_MACRO_LANGUAGES = ("c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx")
_MACRO = re.compile(r"^\s*#\s*(?:if|el|endif|define)|\b(?!NULL\b)[A-Z_][A-Z0-9_]{3,}+\b(?:\s*\(| +\w|$)|\b__\w")
# Our readers know all of these formats, so what they cannot read is wrong. Of a language they may know only a part.
_READ_WHOLE = (
    *("calendar", "chess", "dns", "docker", "edifact", "genealogy", "molecule", "protein", "satellite", "subtitles"),
    *("translation", "treebank", "weaving", "accounting", "hamradio", "obj3d"),
)
_BRACES = ("a } too many", "a closing } is missing")


@dataclass(frozen=True)
class Fault:
    what: str
    line: int | None = None


class Syntax:
    """Judges versions of one file. The earlier text is parsed only once a fault is found."""

    def __init__(self, name: str, old_text: str) -> None:
        self._name, self._old_text = name, old_text
        self._reader = _reader(name)

    @cached_property
    def _old_faults(self) -> list[Fault]:
        return self._reader(self._name, self._old_text)

    def new_fault(self, text: str) -> Fault | None:
        unpaired = _unpaired_bracket(self._name, text)
        if unpaired and not _unpaired_bracket(self._name, self._old_text):
            return unpaired
        if len(text) > MAX_FILE_CHARS and self._reader is _domain_faults:
            return None
        faults = self._reader(self._name, text)
        if faults:
            lines = text.split("\n")
            faults = [fault for fault in faults if not _may_be_beyond_the_grammar(self._name, lines, fault)]
        if not faults:
            return None
        if not self._old_faults:
            return faults[0]
        # Macros can put valid code beyond its grammar, but its braces still pair.
        if not any(fault.what in _BRACES for fault in self._old_faults):
            return next((fault for fault in faults if fault.what in _BRACES), None)
        return None


def _reader(name: str) -> Callable[[str, str], list[Fault]]:
    ending = ending_of(name)
    if ending in _XML.split():
        return _xml_faults
    if basename(name) in _FEED_TABLES.split():
        return _table_faults
    return {
        **dict.fromkeys(("py", "pyi", "pyw"), _python_faults),
        **dict.fromkeys(("json", "jsonc", "geojson", "jsonl", "ndjson"), _json_faults),
        **dict.fromkeys(("yaml", "yml"), _yaml_faults),
        **dict.fromkeys(("csv", "tsv"), _table_faults),
        "toml": _toml_faults,
    }.get(ending, _domain_faults)


def _unpaired_bracket(name: str, text: str) -> Fault | None:
    brackets = _PAIRED.get(ending_of(name))
    if not brackets:
        return None
    language = language_of(name, text)
    opened: list[re.Match[str]] = []
    skipped = rf"\\(?:verb(?P<edge>\W).*?(?P=edge)|.)|{language.comment}|{language.string}"
    for found in re.finditer(f"{skipped}|(?P<bracket>[{re.escape(brackets)}])", text, re.MULTILINE):
        bracket = found["bracket"]
        if bracket and bracket in "([{":
            opened.append(found)
        elif bracket and opened and opened[-1][0] + bracket in ("()", "[]", "{}"):
            opened.pop()
        elif bracket and ending_of(name) not in ("mk", "makefile"):  # A shell's `case` has a lone one.
            return Fault(f"a {bracket} pairs with nothing", text.count("\n", 0, found.start()) + 1)
    return Fault(f"a {opened[-1][0]} is never closed", text.count("\n", 0, opened[-1].start()) + 1) if opened else None


def _python_faults(name: str, text: str) -> list[Fault]:
    import ast

    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(_encodable(text))
    except SyntaxError as error:
        line = error.text or ""
        has_nested_quotes = re.search(r"""\b[fF][rR]?(["']).*\{[^{}]*(?:\1|\\)[^{}]*\}.*\1""", line[:1_000])
        is_newer = (_NEWER_PYTHON.search(line) and error.msg.startswith(_PLAINLY_INVALID)) or has_nested_quotes
        return [] if is_newer else [Fault(error.msg, error.lineno)]
    except (ValueError, RecursionError, MemoryError) as error:
        return [Fault(str(error))]
    return []


def _encodable(text: str) -> str:
    """Legacy bytes are letters, for all that a parser cares."""
    return text if text.isascii() else re.sub("[\udc80-\udcff]", "é", text)


def _json_faults(name: str, text: str) -> list[Fault]:
    import json

    if _JSON_WITH_COMMENTS.search(name):
        return [fault for fault in _domain_faults("settings.json", text) if fault.what != "a comma too many"]
    is_by_line = ending_of(name) in ("jsonl", "ndjson")
    for lines_before, part in enumerate(text.split("\n") if is_by_line else [text]):
        try:
            json.loads(part if part.strip() else "0", parse_int=str)
        except json.JSONDecodeError as error:
            return [Fault(error.msg.removesuffix(" at"), lines_before + error.lineno)]
        except RecursionError:
            return [Fault("nested too deeply")]
    return []


def _yaml_faults(name: str, text: str) -> list[Fault]:
    import yaml

    anchors = set()
    try:
        for event in yaml.parse(_encodable(text), yaml.CSafeLoader):
            if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
                return [
                    Fault(
                        f"the alias *{event.anchor} has no anchor",
                        event.start_mark.line + 1 if event.start_mark else None,
                    )
                ]
            anchors.add(getattr(event, "anchor", None))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        is_template = re.search(r"^\s*(?:\{\{|\{%|<%)", text, re.MULTILINE) or _TEMPLATED.search(_line(text, line))
        return [] if is_template else [Fault(error.problem or "not YAML", line)]
    except yaml.YAMLError as error:
        return [Fault(str(error).partition("\n")[0])]
    return []


def _line(text: str, number: int | None) -> str:
    return "".join(text.split("\n")[number - 1 : number]) if number else ""


def _toml_faults(name: str, text: str) -> list[Fault]:
    import tomli

    try:
        tomli.loads(text)
    except (ValueError, RecursionError) as error:
        return [Fault(getattr(error, "msg", str(error)), getattr(error, "lineno", None))]
    return []


def _xml_faults(name: str, text: str) -> list[Fault]:
    from xml.parsers import expat

    try:
        expat.ParserCreate().Parse(_encodable(text), True)
    except expat.ExpatError as error:
        return [Fault(expat.ErrorString(error.code), error.lineno)]
    return []


def _table_faults(name: str, text: str) -> list[Fault]:
    import csv
    import io

    header = text.partition("\n")[0]
    rows = csv.reader(io.StringIO(text), delimiter=max(",\t;|", key=header.count), strict=True)
    width = 0
    try:
        for row in filter(None, rows):
            width = width or len(row)
            if len(row) != width and not row[0].startswith("#"):
                return [Fault(f"the first row has {width} cells, and this one {len(row)}", rows.line_num)]
    except csv.Error as error:
        return [Fault(str(error), rows.line_num)]
    return []


def _domain_faults(name: str, text: str) -> list[Fault]:
    from docrelay.grading.detect import FALLBACK, typical_domain

    domain_name = typical_domain(name)
    if domain_name in (None, FALLBACK):
        return []
    from docrelay.dataset.registry import get_domain
    from docrelay.scoring import Document, ParseError
    from docrelay.scoring.records import SYNTAX, UNREAD

    document, file, text = Document(), basename(name).lower(), _encodable(text)
    try:
        domain = get_domain(domain_name)
        if domain.binary or (domain.is_well_formed and domain.is_well_formed(file, text)):
            return []
        domain.parse({file: text}, document)
    except (ParseError, RecursionError) as error:
        return [Fault(str(error))]
    except Exception as error:  # One reader's failure must not cost the check of every other file.
        log.warning("%s: syntax not checked, since the reader of %s failed with %r", name, domain_name, error)
        return []
    faults = [Fault(record.key, record.line) for record in document[SYNTAX]]
    if domain_name in _READ_WHOLE:
        faults += [Fault(f"{excerpt(record['text'])} cannot be read", record.line) for record in document[UNREAD]]
    return faults


def _may_be_beyond_the_grammar(name: str, lines: list[str], fault: Fault) -> bool:
    """The grammars reject many of C's macros, and some of TypeScript's generic types."""
    if fault.what in _BRACES:
        return False
    number = min(fault.line or 1, len(lines))
    if ending_of(name) in _MACRO_LANGUAGES:
        return any(_MACRO.search(line) for line in lines[max(number - 2, 0) : number + 1])
    line = lines[number - 1]
    is_generic = ending_of(name) in ("ts", "tsx", "mts", "cts") and re.search(r"\w<.*>|\bimport\(", line[:2_000])
    return bool(is_generic) and line.count("(") == line.count(")") and line.count("[") == line.count("]")
