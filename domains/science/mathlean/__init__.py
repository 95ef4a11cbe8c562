"""Lean 4 source."""

import re
from operator import attrgetter
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    by_assignment,
    divide,
    on_text,
    ratio,
    squeeze,
)
from domains.readers.precedence import every, keep_precedence
from domains.science.mathlean.lean import (
    Command,
    Declaration,
    commands,
    declaration,
    is_command,
    laid_out,
    one_by_one,
    spelt,
)

_IMPORT = re.compile(r"((?:\w+ ){0,3}?)import (all )?(\S+) ?(.*)")
_SCOPE = re.compile(r"(?:\S+ ){0,3}?(?:section|namespace) (\S+)")
_WEIGHED = {"theorem", "lemma", "def", "abbrev", "instance", "example"}


class Signature(NamedTuple):
    keyword: str
    name: str
    text: str


def parse(files: Files, document: Document) -> None:
    document.extra["text"] = "\n".join(files.values())
    for _, text in document.each_file(files):
        for command in commands(text, document):
            if found := declaration(command):
                _add_declaration(document, command, found)
            elif not is_command(command):
                document.unread(f"{command.doc} {command.code}", command.line)
            elif imported := _IMPORT.match(squeeze(command.code)):
                fields = {"modifiers": squeeze(imported[1] + (imported[2] or "")), "doc comment": command.doc}
                document.add("import", imported[3], fields, command.line)
                document.unread(imported[4], command.line)
            else:
                document.add("command", spelt(command.code), {"doc comment": command.doc}, command.line)


def _add_declaration(document: Document, command: Command, found: Declaration) -> None:
    """Declarations share one ordered list with `namespace`, `variable` and `open`, which ties them to their scope."""
    keyword = "theorem" if found.keyword == "lemma" else found.keyword
    body = found.body.removeprefix(":=")
    fields = {
        "kind": keyword,
        "modifiers": spelt(found.modifiers),
        "binders": one_by_one(spelt(found.binders)),
        "statement": spelt(found.statement),
        "proof" if keyword in ("theorem", "example") else "body": laid_out(body, command.line),
        "doc comment": command.doc,
    }
    label = f"{keyword} {found.name or fields['statement']}"
    signature = Signature(found.keyword, found.name or ":", squeeze(found.statement.rpartition(":")[2]))
    opens_line = not found.modifiers.rpartition("\n")[2].strip()
    weighed = found.keyword in _WEIGHED and opens_line and ":=" in found.body
    document.add("command", found.name, fields, command.line, data=signature if weighed else None, label=label)


def reconcile(seed: Document, candidate: Document) -> None:
    """Imports may change places among themselves, but must come first."""
    keep_precedence(seed, candidate, every("import"), every("command"))


def _similarity(a: Signature, b: Signature) -> float:
    return (ratio(a.name, b.name) + ratio(a.text, b.text)) / 2 * (1 if a.keyword == b.keyword else 0.8)


def _declarations(ours: list[Signature], theirs: list[Signature]) -> float:
    names, texts = on_text(attrgetter("name")), on_text(attrgetter("text"))
    pairs = by_assignment(ours, theirs, lambda a, b: (names(a, b) + texts(a, b)) / 2, identity=tuple)
    return divide(sum(_similarity(a, b) for a, b in pairs), max(len(ours), len(theirs)))


def _scopes(document: Document) -> set[str]:
    return {found[1] for record in document["command"] if (found := _SCOPE.match(record.key))}


def _coverage(ours: set[str], theirs: set[str]) -> float:
    return divide(len(ours & theirs), len(ours), empty=0.5 if theirs else 1.0)


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = ([found for found in side.data("command") if found] for side in (seed, candidate))
    declarations = _declarations(ours, theirs)
    imports = _coverage(*({record.key for record in side["import"]} for side in (seed, candidate)))
    sections = _coverage(seed.view(_scopes), _scopes(candidate))
    text = ratio(seed.extra["text"], candidate.extra["text"])
    gate = min(1.0, divide(len(theirs), len(ours)))
    return {
        "score": 0.40 * declarations + gate**2 * (0.25 * imports + 0.15 * sections) + 0.20 * text,
        "declaration_score": declarations,
        "import_coverage": imports,
        "section_coverage": sections,
        "text_similarity": text,
    }


DOMAIN = Domain(
    title="Lean 4 source",
    about="Definitions and theorems with their proofs, inside namespaces and sections. Nothing is compiled.",
    reads=("*.lean",),
    typical=("*.lean",),
    lists={
        "command": (
            "a declaration's name, modifiers, binders, statement, doc comment, and its proof with the nesting of"
            " steps; the text of any other command"
        ),
        "import": "its module and visibility",
    },
    ordered=("command",),
    strict_spaces=True,
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("command",),
    is_weighed=lambda command: command.data is not None,
    scored_by=(
        "0.40 names and conclusions + share of declarations² x (0.25 imports + 0.15 sections) + 0.20 text ratio."
        " Only declarations with `:=` whose keyword opens its line are weighed."
    ),
    departures=(
        "Words in comments are never taken for declarations, imports or sections, and an unnamed section has no name.",
    ),
)
