"""LaTeX prose with a BibTeX bibliography."""

import re
from typing import NamedTuple

from docrelay.scoring import Components, Document, Domain, Files, Record, by_key, mean, ratio, squeeze, weighted
from domains.creative.latex.bibtex import Entry, entries
from domains.creative.latex.tex import OPTION, blocks, plain, uncommented
from domains.readers.precedence import keep_precedence

_CITATION = re.compile(rf"(\\[A-Za-z]{{0,12}}[Cc]ite[a-z]{{0,12}}\*?(?:{OPTION}){{0,2}}\{{)([^{{}}]*+)\}}")
_NAME_PART = re.compile(r"[{}]|,| and ")
_NAME_WORD = re.compile(r"(?:\{[^{}]*+\}|[^\s~])++")
_MACRO = re.compile(r"#([\w:.+-]+)")
_WEIGHED = ("author", "title", "year", "journal", "booktitle", "volume", "number", "pages", "publisher")
_TO_PROSE = [
    (re.compile(r"\\ref\{([^{}]*+)\}"), r"[REF:\1]"),
    (re.compile(r"\\label\{[^{}]*+\}"), ""),
    (re.compile(r"\\(?:textit|textbf|emph|texttt)\{([^{}]*+)\}"), r"\1"),
    (re.compile(r"\\section\*?\{([^{}]*+)\}"), r"## \1"),
    (re.compile(r"\\subsection\*?\{([^{}]*+)\}"), r"### \1"),
    (re.compile(rf"\\[A-Za-z]++\*?(?:{OPTION})?(?:\{{[^}}]{{0,1000}}+\}})?"), ""),
]


class Work(NamedTuple):
    identity: tuple[str, str, str]
    fields: dict[str, str]


def parse(files: Files, document: Document) -> None:
    document.extra = {"source": [], "code": []}
    for name, text in document.each_file(files):
        if name.endswith(".bib"):
            for entry in entries(text, document):
                _add_entry(document, entry)
        else:
            code = uncommented(text, document)
            document.extra["source"].append(text)
            document.extra["code"].append(code)
            for line, block in blocks(code):
                document.add("paragraph", "", {"text": _recited(block, {})}, line, label=" ".join(block.split()[:6]))


def _keys(citation: re.Match[str]) -> list[str]:
    return [key.strip() for key in citation[2].split(",")]


def _recited(text: str, renamed: dict[str, str]) -> str:
    return _CITATION.sub(lambda found: found[1] + ",".join(renamed.get(key, key) for key in _keys(found)) + "}", text)


def _add_entry(document: Document, entry: Entry) -> None:
    fields = {name: plain(value) for name, value in entry.fields.items()}
    if entry.kind == "string":
        for name, value in fields.items():
            document.add("abbreviation", name, {"value": value}, entry.line)
        return
    weighed = {name: _normalised(fields[name]) for name in _WEIGHED if fields.get(name)}
    first = weighed.get("author", "").partition(" and ")[0]
    surname = first.partition(",")[0] if "," in first else first.rpartition(" ")[2]
    work = Work((weighed.get("title", "")[:60], weighed.get("year", ""), surname), weighed)
    fields |= {role: _people(fields[role]) for role in ("author", "editor") if role in fields}
    fields |= {"entry type": entry.kind, "citation key": entry.key}
    document.add("reference", entry.key, fields, entry.line, data=work)


def _people(text: str) -> str:
    """One spelling for `Hall, Ida` and `Ida Hall`."""
    people: list[list[str]] = [[]]
    depth = start = 0
    for found in _NAME_PART.finditer(text):
        depth += (found[0] == "{") - (found[0] == "}")
        if depth == 0 and found[0] != "}":
            people[-1].append(text[start : found.start()].strip())
            if found[0] != ",":
                people.append([])
            start = found.end()
    people[-1].append(text[start:].strip())
    return " and ".join(map(_person, people))


def _person(parts: list[str]) -> str:
    """The given name first, unless BibTeX would then take other words for the surname."""
    if len(parts) != 2:
        return ", ".join(parts)
    surname, given = map(_NAME_WORD.findall, parts)
    words = given + surname
    start = next((n for n, word in enumerate(words[:-1]) if word[0].islower()), len(words) - 1)
    return f"{parts[1]} {parts[0]}".strip() if start == len(given) else ", ".join(parts)


def reconcile(seed: Document, candidate: Document) -> None:
    _follow_keys(seed, candidate)
    _follow_abbreviations(seed, candidate)
    keep_precedence(seed, candidate, _abbreviations, _macros)
    keep_precedence(seed, candidate, _keyed, _cross_references)


def _keyed(document: Document) -> list[tuple[Record, str]]:
    return [(work, work.key) for work in document["reference"]]


def _cross_references(document: Document) -> list[tuple[Record, str]]:
    """BibTeX finds the entry that a `crossref` names only further down."""
    return [(work, work["crossref"]) for work in document["reference"] if work["crossref"]]


def _abbreviations(document: Document) -> list[tuple[Record, str]]:
    return [(record, record.key) for record in document["abbreviation"]]


def _macros(document: Document) -> list[tuple[Record, str]]:
    return [(work, name) for work in document["reference"] for name in _MACRO.findall(" ".join(work.fields.values()))]


def _follow_abbreviations(seed: Document, candidate: Document) -> None:
    """A value is the same whether its `@string` is named or written out."""
    ours, theirs = ({record.key: record["value"] for record in side["abbreviation"]} for side in (seed, candidate))
    for a, b in by_key(seed["reference"], candidate["reference"], lambda work: work.key) if ours else ():
        for name, value in b.fields.items():
            if value != a[name] and _written_out(value, theirs) == _written_out(a[name], ours):
                b.fields[name] = a[name]


def _written_out(value: str, abbreviations: dict[str, str]) -> str:
    return _MACRO.sub(lambda macro: abbreviations.get(macro[1], macro[0]), value, count=20)


def _follow_keys(seed: Document, candidate: Document) -> None:
    """A key renamed throughout is one changed reference, not a change to every paragraph that cites it."""
    ours, theirs = ({record.key for record in side["reference"]} for side in (seed, candidate))
    gone = {record.data.identity: record.key for record in seed["reference"] if record.key not in theirs}
    new = (record for record in candidate["reference"] if record.key not in ours)
    if renamed := {record.key: gone[record.data.identity] for record in new if record.data.identity in gone}:
        for record in candidate["paragraph"]:
            record.fields["text"] = _recited(record["text"], renamed)


def _normalised(text: str) -> str:
    return squeeze(text.lower().replace("{", "").replace("}", ""))


def _prose(document: Document) -> str:
    text = _CITATION.sub(r" [CITE:\2] ", "\n".join(document.extra["code"]).replace("\0", ""))
    for pattern, replacement in _TO_PROSE:
        text = pattern.sub(replacement, text)
    return _normalised(text)


def _cited(document: Document) -> list[tuple[str, str, str]]:
    works = {record.key: record.data.identity for record in document["reference"]}
    citations = _CITATION.finditer("\n".join(document.extra["source"]))  # Those in comments count too.
    return [works[key] for found in citations for key in _keys(found) if key in works]


def _works(document: Document) -> list[Work]:
    return list({record.key: record.data for record in document["reference"]}.values())


def _fields(a: Work, b: Work) -> float:
    return mean(ratio(a.fields.get(name, ""), b.fields.get(name, "")) for name in a.fields | b.fields)


def formula(seed: Document, candidate: Document) -> Components:
    works = by_key(seed.view(_works), _works(candidate), lambda work: work.identity)
    return weighted(
        text_score=(0.35, ratio(seed.view(_prose), _prose(candidate))),
        citation_sequence_score=(0.25, ratio(seed.view(_cited), _cited(candidate))),
        bib_completeness_score=(0.20, works.jaccard),
        field_accuracy_score=(0.20, works.mean(_fields)),
    )


DOMAIN = Domain(
    title="LaTeX with BibTeX",
    about="Prose with sections, markup and citations, and the bibliography that the citations point into.",
    reads=("*.tex", "*.bib"),
    typical=("*.tex", "*.bib"),
    spans=("*.tex", "*.bib"),
    lists={
        "paragraph": "a paragraph, heading, item, caption or environment, with markup; not wrapping or maths spacing",
        "reference": "its key, type and every field; not their order or delimiters, nor which way round a name is",
        "abbreviation": "the value of an `@string`",
    },
    ordered=("paragraph",),
    strict_spaces=True,
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("paragraph", "reference"),
    scored_by="0.35 ratio of the prose + 0.25 order of cited works + 0.20 works kept + 0.20 nine of their fields.",
    departures=(
        "Bare values, deeply nested braces, an `@` inside an entry and indented entries are read.",
        "`\\%` does not begin a comment. Every citation command counts.",
        "A seed with no bibliography can score 1.",
    ),
)
