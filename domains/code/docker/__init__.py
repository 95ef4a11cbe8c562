"""Dockerfiles."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from math import prod

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    by_key,
    by_position,
    jaccard,
    mean,
    proportion,
    ratio,
    squeeze,
)
from domains.code.docker.dockerfile import Instruction, instructions, settings, split_flags

_FROM = re.compile(r"(\S*)(?: [Aa][Ss] (\S+))?(.*)")
_REFERENCE = re.compile(r"(?<!\\)\$\{?(\w+)")
_FIRST_NAME = re.compile(r"([^\s=]*)[\s=]*(.*)")
_EXPONENTS = {
    "stage_structure": 0.25,
    "instruction_sequence": 0.15,
    "run_commands": 0.25,
    "configuration": 0.20,
    "copy_instructions": 0.15,
}


@dataclass
class Stage:
    name: str = ""
    image: str = ""
    words: list[str] = field(default_factory=list)
    texts: list[list[str]] = field(default_factory=list)


def parse(files: Files, document: Document) -> None:
    stages: list[Stage] = document.extra.setdefault("stages", [])
    comments: list[str] = document.extra.setdefault("comments", [])
    for _, text in document.each_file(files):
        stage: Stage | None = None
        waiting: list[str] = []
        for instruction in instructions(text, document):
            if instruction.word == "#":
                waiting.append(instruction.arguments)
            elif not instruction.word:
                document.unread(instruction.arguments, instruction.line)
                if stage and stage.texts:  # Most likely a backslash was lost.
                    stage.texts[-1].append(instruction.arguments)
            else:
                comments += waiting
                waiting = []
                if stage is None or instruction.word == "FROM":
                    stages.append(stage := Stage())
                _add_instruction(document, stage, instruction)
    document["instruction"][:] = _settled(document["instruction"])


def _settled(records: list[Record]) -> list[Record]:
    """Labels or ports that stand together may do so in any order."""
    settled: list[Record] = []
    for word, group in groupby(records, lambda record: record.key.partition(" ")[0]):
        run = list(group)
        if word in ("LABEL", "EXPOSE"):
            run.sort(key=lambda record: (record.key, record["port"]))
        settled += run
    return settled


def _add_instruction(document: Document, stage: Stage, instruction: Instruction) -> None:
    """FROM stands in the same ordered list as the rest, which is what ties an instruction to its stage."""
    line, word, arguments, here_documents = instruction
    flags, rest = split_flags(word, arguments)
    if word == "FROM" and (parts := _FROM.match(rest)):
        stage.name, stage.image = parts[2] or "", parts[1].lower()
        fields = {"image": parts[1] + parts[3], "stage": stage.name.lower(), "flags": flags}
        document.add("instruction", word, fields, line, label=f"FROM of {stage.name or stage.image}")
        return
    stage.words.append(word)
    stage.texts.append([arguments, here_documents])
    where = f" in {stage.name}" if stage.name else ""
    if word in ("ENV", "ARG", "LABEL") and arguments:
        just_set: set[str] = set()  # Within one ENV, a reference still sees the value from before it.
        for name, value in settings(word, arguments):
            stale = " ".join(sorted(just_set.intersection(_REFERENCE.findall(value))))
            fields = {"value": value, "sees the old value of": stale}
            document.add("instruction", f"{word} {name}", fields, line, label=f"{word} {name}{where}")
            if word == "ENV":
                just_set.add(name)
    elif word == "EXPOSE" and arguments:
        for port in arguments.lower().split():
            document.add("instruction", word, {"port": port.removesuffix("/tcp")}, line, label=word + where)
    else:
        fields = {"flags": flags, "arguments": rest, "here-document": here_documents}
        document.add("instruction", word, fields, line, label=word + where)


def _steps(document: Document, *words: str) -> list[tuple[str, list[tuple[str, str]]]]:
    """The instructions of these kinds by stage name, for the stages that have any."""
    found = []
    for stage in document.extra.get("stages", []):
        steps = zip(stage.words, stage.texts, strict=True)
        if chosen := [(word, squeeze(" ".join(text))) for word, text in steps if word in words]:
            found.append((stage.name, chosen))
    return found


def _stage_mean(ours: list[Stage], theirs: list[Stage], similarity: Callable[[list[str], list[str]], float]) -> float:
    named = {stage.name: stage for stage in theirs if stage.name}
    unnamed = dict(enumerate(theirs))
    others = (named.get(stage.name) if stage.name else unnamed.get(place) for place, stage in enumerate(ours))
    return mean(similarity(a.words, b.words) if b else 0.0 for a, b in zip(ours, others, strict=True))


def _structure(ours: list[Stage], theirs: list[Stage]) -> float:
    if not theirs:
        return 0.0
    named = by_key((a for a in ours if a.name), (b for b in theirs if b.name), lambda stage: stage.name)
    images = (named or by_position(ours, theirs)).mean(lambda a, b: ratio(a.image, b.image))
    names = named.jaccard if named or named.lost else 1.0
    sizes = _stage_mean(ours, theirs, lambda a, b: proportion(len(a), len(b)))
    return 0.20 * proportion(len(ours), len(theirs)) + 0.25 * names + 0.25 * images + 0.30 * sizes


def _commands(seed: Document, candidate: Document, *words: str) -> float:
    def similarity(a: list[tuple[str, str]], b: list[tuple[str, str]]) -> float:
        return proportion(len(a), len(b)) * ratio(*("\n".join(text for _, text in side).lower() for side in (a, b)))

    stages = by_key(_steps(seed, *words), _steps(candidate, *words), lambda stage: stage[0])
    return stages.recall * stages.mean(lambda a, b: similarity(a[1], b[1]))


def _variables(seed: Document, candidate: Document, word: str) -> float:
    def assigned(document: Document) -> list[tuple[str, str, str]]:
        found = ((name, _FIRST_NAME.match(text)) for name, steps in _steps(document, word) for _, text in steps)
        return [(name, parts[1], parts[2].lower()) for name, parts in found if parts]

    variables = by_key(assigned(seed), assigned(candidate), lambda variable: variable[:2])
    return 0.4 * variables.jaccard + 0.6 * variables.mean(lambda a, b: ratio(a[2], b[2]))


def _last(seed: Document, candidate: Document, word_weight: float, *words: str) -> float:
    def similarity(a: tuple[str, str], b: tuple[str, str]) -> float:
        return (1 - word_weight) * ratio(a[1].lower(), b[1].lower()) + word_weight * (1 if a[0] == b[0] else 0.5)

    stages = by_key(_steps(seed, *words), _steps(candidate, *words), lambda stage: stage[0])
    return stages.mean(lambda a, b: similarity(a[1][-1], b[1][-1]))


def _ports(document: Document) -> list[str]:
    return [port for _, steps in _steps(document, "EXPOSE") for _, text in steps for port in text.lower().split()]


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed.extra["stages"], candidate.extra["stages"]
    configuration = [
        _variables(seed, candidate, "ENV"),
        _variables(seed, candidate, "ARG"),
        jaccard(_ports(seed), _ports(candidate)),
        _last(seed, candidate, 0.0, "HEALTHCHECK"),
        _last(seed, candidate, 0.3, "CMD", "ENTRYPOINT"),
    ]
    parts = {
        "stage_structure": _structure(ours, theirs),
        "instruction_sequence": _stage_mean(ours, theirs, lambda a, b: proportion(len(a), len(b)) * ratio(a, b)),
        "run_commands": _commands(seed, candidate, "RUN"),
        "configuration": mean(configuration),
        "copy_instructions": _commands(seed, candidate, "COPY", "ADD"),
    }
    comments = ratio(*(squeeze(" ".join(side.extra["comments"])).lower() for side in (seed, candidate)))
    score = prod(max(value, 1e-9) ** _EXPONENTS[name] for name, value in parts.items()) * (0.9 + 0.1 * comments)
    return {"score": score, **parts, "comments": comments}


DOMAIN = Domain(
    title="Dockerfiles",
    about="Build stages, each a `FROM` and its instructions, with continued lines, flags and here-documents.",
    reads=("*dockerfile*", "*containerfile*"),
    typical=("*dockerfile*", "*containerfile*"),
    lists={
        "instruction": "its flags, arguments and here-documents; each variable, label and port counts as one",
        "directive": "the value of `syntax`, `escape` or `check`",
    },
    ordered=("instruction",),
    strict_spaces=True,
    parse=parse,
    formula=formula,
    weighs=("instruction",),
    scored_by="Stages^0.25 x order^0.15 x RUN^0.25 x configuration^0.20 x COPY^0.15 x (0.9 + 0.1 comments).",
    departures=(
        "A comment inside a continued instruction is a comment, and a here-document holds no instructions.",
        "`Containerfile` is read too.",
    ),
)
