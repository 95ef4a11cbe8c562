"""Recipes as numbered ingredients, steps and tips."""

import re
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
    Record,
    by_assignment,
    divide,
    indel,
    numbered,
    on_text,
    proportion,
    ratio,
    weighted,
)
from domains.everyday.recipe.quantities import Quantity, split_quantity, with_decimal_points
from domains.readers.plain_text import is_rule, plain, unbulleted
from domains.readers.prose import unwrapped
from domains.readers.renames import renames

_KINDS = {"ingredient": "INGREDIENT", "step": "STEP|PREPARATION|METHOD|DIRECTION|INSTRUCTION", "tip": r"\bTIP"}
_ENTRY = r"(?P<kind>Ingredient|Step|Tip|INGREDIENT|STEP|TIP) ?(?P<number>\d{1,6}) ?: ?(?P<text>.*)"
_LABEL = re.compile(rf"(?:[^\w(]{{1,8}}|\d{{1,4}}[.)] )?{_ENTRY}")
_LATE_LABEL = re.compile(rf"(?P<before>.{{1,80}}?)\b{_ENTRY}")
_LISTED = re.compile(r"(?:(\d{1,4})[.)]|[-*•]) (.*)")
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


@dataclass
class Outline:
    """What the headings so far say of the lines below. The first dish and the usual headings name no part."""

    kind: str = ""
    part: str = ""
    dish: str | None = None

    def enter(self, heading: str, level: int) -> None:
        if level == 1:
            self.dish = "" if self.dish is None else heading
            self.kind, self.part = "", self.dish
        elif kind := next((kind for kind, words in _KINDS.items() if re.search(words, heading)), ""):
            self.kind, self.part = kind, self.dish or ""
        else:
            self.kind, self.part = self.kind if level > 2 else "", heading


class Entry(NamedTuple):
    number: int | None
    text: str
    quantity: Quantity | None = None


def parse(files: Files, document: Document) -> None:
    for _, content in document.each_file(files):
        blocks = _blocks(content)
        ingredients = [block for block in blocks if block.kind == "ingredient"]
        for block, first in zip(ingredients, with_decimal_points([one.lines[0] for one in ingredients]), strict=True):
            block.lines[0] = first
        for block in blocks:
            _add(document, block)
        for kind in _KINDS:
            numbers = [(block.number, block.line) for block in blocks if block.kind == kind and block.number]
            if line := next((line for (a, _), (b, line) in pairwise(numbers) if 1 < b <= a), None):
                document.problem(f"the {kind}s are not numbered in order", line)


def _labels(lines: list[tuple[int, str]]) -> dict[int, re.Match[str]]:
    """After other words, `Step 2:` opens an entry only if no line opens with it; otherwise it refers to that one."""
    labels = {line: label for line, text in lines if (label := _LABEL.match(text))}
    taken = {label.group("kind", "number") for label in labels.values()}
    for line, text in lines:
        if line not in labels and (label := _LATE_LABEL.match(text)) and label.group("kind", "number") not in taken:
            labels[line] = label
    return labels


def _blocks(content: str) -> list[Block]:
    """An entry runs to the next one or to a blank line. A plain list counts where its kind has no labels."""
    lines = [(line, plain(raw)) for line, raw in numbered(content)]
    labels = _labels(lines)
    labelled = {label["kind"].lower() for label in labels.values()}
    blocks: list[Block] = []
    outline, is_open = Outline(), False
    for line, text in lines:
        if not text or is_rule(text):
            is_open = False
            continue
        if label := labels.get(line):
            if before := label.groupdict().get("before"):
                blocks.append(Block("note", None, [unbulleted(before)], line, outline.part))
            blocks.append(Block(label["kind"].lower(), int(label["number"]), [label["text"]], line, outline.part))
        elif heading := _HEADING.match(text):
            outline.enter(heading[2].upper(), len(heading[1]))
            blocks.append(Block("heading", None, [heading[2].upper()], line))
        elif outline.kind and outline.kind not in labelled and (item := _LISTED.match(text)):
            blocks.append(Block(outline.kind, int(item[1]) if item[1] else None, [item[2]], line, outline.part))
        elif is_open:
            blocks[-1].lines.append(text if text.startswith("-") else unbulleted(text))
        else:
            blocks.append(Block("note", None, [unbulleted(text)], line, outline.part or outline.kind))
        is_open = blocks[-1].kind != "heading"
    return blocks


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
    _follow_references(seed, candidate)
    if {heading["text"] for heading in seed["heading"]} != {heading["text"] for heading in candidate["heading"]}:
        for kind in (*_KINDS, "note"):
            _follow_parts(seed[kind], candidate[kind])


def _follow_parts(seed: list[Record], candidate: list[Record]) -> None:
    """A renamed heading is one fault, not one in every entry under it."""
    old_names = renames(*([(entry["part"], entry.data.text) for entry in side] for side in (seed, candidate)))
    for entry in candidate:
        part = entry.fields.pop("part", "")
        if part := old_names.get(part, part):
            entry.fields["part"] = part


def _follow_references(seed: Document, candidate: Document) -> None:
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
    weighs=("ingredient",),
    scored_by="0.4 ingredients (name x quantity) + 0.4 text ratio of the steps in number order + 0.2 tips.",
    departures=(
        "Wrapped lines, bold labels and plain numbered lists are read.",
        "`250g`, `2 1/2 cups`, `¾ cup`, `2-3` and `2 fl oz` are quantities.",
        f"Steps of over {_LONGEST_METHOD:,} characters in all are compared without difflib's junk heuristic.",
    ),
)
