"""Recipes as numbered ingredients, steps and tips."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Pairing,
    by_assignment,
    divide,
    indel,
    numbered,
    on_text,
    proportion,
    ratio,
    weighted,
)
from domains.everyday._plain_text import is_rule, plain, unwrapped
from domains.everyday._quantities import Quantity, split_quantity

_KINDS = {"ingredient": "INGREDIENT", "step": "STEP|PREPARATION|METHOD|DIRECTION|INSTRUCTION", "tip": r"\bTIP"}
_LABEL = re.compile(r"(?:[^\w(]{1,8}|\d{1,4}[.)] )?(Ingredient|Step|Tip|INGREDIENT|STEP|TIP) ?(\d{1,6}) ?: ?(.*)")
_LISTED = re.compile(r"\s*(?:(\d{1,4})[.)]|[-*•]) ")
_HEADING = re.compile(r"(#{1,6}) (.+)")
_REFERENCE = re.compile(r"\b(?ai:(ingredient|step|tip)(?: \d+|s \d+(?:(?:, | and | to |-)\d+)*))")
# difflib is quadratic, so it is kept for recipes of a usual length.
_LONGEST_METHOD = 12_000


@dataclass
class Block:
    kind: str
    number: int | None
    lines: list[str]
    line: int
    part: str = ""


class Entry(NamedTuple):
    number: int | None
    text: str
    quantity: Quantity | None = None


def parse(files: Files, document: Document) -> None:
    for content in files.values():
        blocks = list(_blocks(content))
        for block in blocks:
            _add(document, block)
        for kind in _KINDS:
            numbers = [(block.number, block.line) for block in blocks if block.kind == kind and block.number]
            if line := next((line for (a, _), (b, line) in pairwise(numbers) if 1 < b <= a), None):
                document.problem(f"the {kind}s are not numbered in order", line)


def _blocks(content: str) -> Iterator[Block]:
    """An entry runs to the next one or to a blank line. A plain list counts where its kind has no labels."""
    lines = [(line, raw, plain(raw)) for line, raw in numbered(content)]
    labelled = {label[1].lower() for _, _, text in lines if (label := _LABEL.match(text))}
    block, listed, dish, part, titles = None, "", "", "", 0
    for line, raw, text in lines:
        if not text or is_rule(text):
            block = None
            continue
        if label := _LABEL.match(text):
            block = Block(label[1].lower(), int(label[2]), [label[3]], line, part)
        elif heading := _HEADING.match(text):
            name, level, block = heading[2].upper(), len(heading[1]), None
            kind = next((kind for kind, words in _KINDS.items() if level > 1 and re.search(words, name)), "")
            dish, titles = name if level == 1 and titles else dish, titles + (level == 1)
            listed, part = kind or (listed if level > 2 else ""), dish if kind or level == 1 else name
            yield Block("heading", None, [name], line)
            continue
        elif listed and listed not in labelled and (item := _LISTED.match(raw)):
            block = Block(listed, int(item[1]) if item[1] else None, [plain(raw[item.end() :])], line, part)
        elif block:
            block.lines.append(f"{raw.split()[0]} {text}" if raw.lstrip().startswith("- ") else text)
            continue
        else:
            block = Block("note", None, [text], line, part or listed)
        yield block


def _add(document: Document, block: Block) -> None:
    text = unwrapped(block.lines)
    if block.kind != "ingredient":
        fields = {"text": text, "part": block.part}
        document.add(block.kind, "", fields, block.line, data=Entry(block.number, text), label=str(block.number or ""))
        return
    quantity, name = split_quantity(text)
    fields = {"amount": quantity.spelled if quantity else "", "part": block.part}
    entry = Entry(block.number, name, quantity)
    if quantity and not quantity.kind and " " in name:  # The formula takes any first word as the unit.
        unit, _, rest = name.partition(" ")
        entry = Entry(block.number, rest, quantity._replace(kind=unit.lower()))
    document.add("ingredient", name, fields, block.line, data=entry)


def _by_text(seed: Document, candidate: Document, kind: str, floor: float = 0.0) -> Pairing[Entry]:
    text = attrgetter("text")
    return by_assignment(seed.data(kind), candidate.data(kind), on_text(text), identity=text, floor=floor)


def reconcile(seed: Document, candidate: Document) -> None:
    """`See Tip 3` means that tip, whatever its number is now. One that points at nothing is marked."""
    numbers: dict[str, dict[str, str]] = {}

    def in_seed_terms(reference: re.Match[str]) -> str:
        if (kind := reference[1].lower()) not in numbers:
            pairs = [(str(a.number), str(b.number)) for a, b in _by_text(seed, candidate, kind, floor=0.5)]
            numbers[kind] = {a: f"{a} (now another {kind} or none)" for a, _ in pairs} | {b: a for a, b in pairs}
            numbers[kind] |= {a: a for a, b in pairs if a == b}
        return re.sub(r"\d+", lambda number: numbers[kind].get(number[0], number[0]), reference[0])

    for record in candidate["step"] + candidate["tip"] + candidate["note"]:
        if record["text"]:
            record.fields["text"] = _REFERENCE.sub(in_seed_terms, record["text"])
    for record in candidate["ingredient"]:
        record.key = _REFERENCE.sub(in_seed_terms, record.key)


def _quantity(a: Quantity | None, b: Quantity | None) -> float:
    if a is None or b is None:
        return 1.0 if a is b else 0.5
    return 0.5 if a.kind and b.kind and a.kind != b.kind else proportion(a.size, b.size)


def _method(document: Document) -> str:
    return "\n".join(step.text for step in sorted(document.data("step"), key=lambda step: step.number or 0))


def formula(seed: Document, candidate: Document) -> Components:
    ingredients, tips = _by_text(seed, candidate, "ingredient"), _by_text(seed, candidate, "tip")
    measured = ingredients.mean(lambda a, b: ratio(a.text, b.text) * _quantity(a.quantity, b.quantity))
    ours, theirs = seed.view(_method), _method(candidate)
    method = ratio(ours, theirs) if len(ours) <= _LONGEST_METHOD else indel(ours, theirs)
    return weighted(
        score_ingredients=(0.4, ingredients.recall * measured),
        score_steps=(0.4, method * min(1, divide(len(candidate["step"]), len(seed["step"])))),
        score_tips=(0.2, tips.recall * tips.mean(lambda a, b: ratio(a.text, b.text))),
    )


DOMAIN = Domain(
    title="Recipes",
    about="A title and headings, then lines such as `Ingredient 2: 200 g flour`, `Step 8: …` and `Tip 1: …`.",
    reads=("*",),
    typical=("*recipe*.txt",),
    lists={
        "ingredient": "its name, its amount by value and the part of the recipe it stands under",
        "step": "its text and the tips and steps it refers to; not its number or line breaks",
        "tip": "likewise",
        "heading": "the title with the yield, or a heading, in any letter case",
        "note": "any other paragraph",
    },
    ordered=("ingredient", "step", "tip", "heading"),
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    scored_by="0.4 ingredients (name x quantity) + 0.4 text ratio of the steps in number order + 0.2 tips.",
    departures=(
        "Wrapped lines, bold labels and plain numbered lists are read.",
        "`250g`, `2 1/2 cups`, `¾ cup`, `2-3` and `2 fl oz` are quantities.",
        f"Steps of over {_LONGEST_METHOD:,} characters in all are compared without difflib's junk heuristic.",
    ),
)
