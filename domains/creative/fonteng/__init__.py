"""OpenType feature files."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docrelay.scoring import Components, Document, Domain, Files, by_key, jaccard, ratio
from domains.creative.fonteng.fea import Statement, read_features, spelt
from domains.readers.braces import text_at
from domains.readers.parts import Part, add_part, follow_owners

_CLASS = re.compile(r"@[\w.-]+|(?<=<anchor )[\w.-]+(?=>)|(?<=<)[\w.-]+(?=>)")  # Or a named anchor or value.
_INDENT = "    "


class Printed(NamedTuple):
    name: str
    text: str


def parse(files: Files, document: Document) -> None:
    by_file = {name: list(read_features(text, document)) for name, text in document.each_file(files)}
    document.extra["statements"] = [each for statements in by_file.values() for each in statements]
    opened: set[str] = set()
    for words, text, body in (each for _, statements in document.each_file(by_file) for each in statements):
        kind, line = words[0].text, words[0].line
        if body is not None:
            document.add("table" if kind == "table" else "block", text, line=line)
            if text in opened:  # A new block forgets the script and flags, so it matters where it starts.
                add_part(document, "rule", Part(text, ""), {"text": "start of a further block"}, line)
            opened.add(text)
            _add_rules(document, "table entry" if kind == "table" else "rule", text, body)
        elif kind == "languagesystem":
            document.add("language system", spelt(words[1:]).replace("dflt ", "DFLT "), line=line)
        elif kind[0] == "@" and text_at(words, 1) == "=":
            document.add("glyph class", kind, {"glyphs": spelt(words[2:])}, line)
        elif kind in ("markClass", "anchorDef", "valueRecordDef", "include"):
            document.add("definition", "", {"text": text}, line)
        else:
            document.unread(text, line)
    _check_order(document, by_file)
    for _, statements in document.each_file(by_file):
        _check_language_systems(document, statements)


def _check_language_systems(document: Document, statements: list[Statement]) -> None:
    """They come before any feature, those of the default script first, and `DFLT dflt` before all."""
    latest = 0
    for words, _, _ in statements:
        script, language = text_at(words, 1), text_at(words, 2)
        if words[0].text == "feature":
            latest = 3
        elif words[0].text == "languagesystem":
            rank = 2 if script.upper() != "DFLT" else int(language != "dflt")
            if rank < latest:
                document.problem(f"language system {script} {language} comes too late", words[0].line)
            if script == "dflt":
                document.problem("the default script is DFLT, not dflt", words[0].line)
            latest = max(latest, rank)


def _add_rules(document: Document, kind: str, owner: str, statements: list[Statement], depth: int = 0) -> None:
    for words, text, body in statements:
        fields = {"text": text if body is None else f"{text} {{", "nesting": str(depth or "")}
        # The entries of a table may stand in any order, but not those of a block inside it.
        add_part(document, kind if body is None else "rule", Part(owner, ""), fields, words[0].line)
        _add_rules(document, "rule", owner, body or [], depth + 1)


def _flat(statements: list[Statement]) -> Iterator[Statement]:
    for statement in statements:
        yield statement
        yield from _flat(statement.body or [])


def _defines(statement: Statement) -> str:
    words = statement.words
    if words[0].text == "markClass":
        return words[-1].text
    if words[0].text in ("anchorDef", "valueRecordDef"):
        return words[-1].text
    return words[0].text if text_at(words, 1) == "=" else ""


def _check_order(document: Document, by_file: dict[str, list[Statement]]) -> None:
    """Classes may stand in any order that defines each before its use."""
    ahead = {_defines(each) for statements in by_file.values() for each in _flat(statements)}
    for statement in (each for _, statements in document.each_file(by_file) for each in _flat(statements)):
        ahead.discard(_defines(statement))
        if early := ahead.intersection(_CLASS.findall(statement.text)):
            document.problem(f"{min(early)} is used before it is defined", statement.words[0].line)
            ahead -= early


def _lines(statement: Statement, indent: str = "") -> Iterator[str]:
    if statement.body is None:
        yield f"{indent}{statement.text};"
        return
    yield f"{indent}{statement.text} {{"
    for inner in statement.body:
        yield from _lines(inner, indent + _INDENT)
    yield f"{indent}}} {text_at(statement.words, 1)}".rstrip() + ";"


def _printed(document: Document) -> dict[str, list[Printed]]:
    kinds: dict[str, list[Printed]] = {"class": [], "feature": [], "table": []}
    for statement in document.extra["statements"]:
        first, second = statement.words[0].text, text_at(statement.words, 1)
        kind, name = ("class", first) if second == "=" else (first, second)
        if kind in kinds and (kind == "class" or statement.body is not None):
            kinds[kind].append(Printed(name, "\n".join(_lines(statement))))
    return kinds


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = ({record.key for record in side["language system"]} for side in (seed, candidate))
    components = {"langsys_score": jaccard(ours, theirs)}
    weight = max(1, len(ours))
    total = weight * components["langsys_score"] ** 2
    for kind, blocks in seed.view(_printed).items():
        pairs = by_key(blocks, candidate.view(_printed)[kind] if blocks else [], lambda block: block.name)
        accuracy = pairs.mean(lambda a, b: ratio(a.text, b.text))
        score = pairs.recall**2 * accuracy
        components |= {f"{kind}_coverage": pairs.recall, f"{kind}_accuracy": accuracy, f"{kind}_score": score}
        count = max(1, len(pairs) + len(pairs.lost))
        weight, total = weight + count, total + count * score
    return {"score": total / weight} | components


DOMAIN = Domain(
    title="OpenType features",
    about="A font's feature file: language systems, glyph classes, and the rules that substitute and position glyphs.",
    reads=("*.fea",),
    typical=("*.fea",),
    lists={
        "rule": "its text and the feature or lookup that holds it; not its layout or the long form of a keyword",
        "block": "the name of a feature or lookup, whose place decides when its rules apply",
        "glyph class": "its glyphs, in order",
        "definition": "a mark class, anchor, value record or include",
        "language system": "its script and language",
        "table": "its tag",
        "table entry": "its table and text",
    },
    ordered=("rule", "block"),
    strict_spaces=True,
    parse=parse,
    reconcile=follow_owners,
    formula=formula,
    weighs=("rule", "glyph class", "table"),
    scored_by="Names kept² x text ratio for classes, features and tables, and language systems kept², "
    "each weighted by its count in the seed.",
    departures=(
        "A syntax slip costs what it spoiled; the published evaluator comments lines out, and may give up.",
        "A statement that names an undefined class still counts.",
        "`include` is never followed.",
    ),
)
