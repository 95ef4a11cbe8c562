"""Restaurant menus in plain text."""

import re
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    by_assignment,
    exact,
    jaccard,
    number,
    numbered,
    on_text,
    proportion,
    ratio,
    squeeze,
    weighted,
)
from domains.readers.decimals import is_ambiguous
from domains.readers.matrices import on_values
from domains.readers.plain_text import is_rule, plain, unbulleted
from domains.readers.prose import unwrapped
from domains.readers.renames import renames

_HEADING = re.compile(r"(?:-{2,}+|={2,}+) ?(.+?) ?(?<![-=])[-=]{2,}|#{2,4} (.+)")
_BARE_HEADING = re.compile(r"[^\W\d_](?:[^\W\d_]|[ &/'-]){2,39}")
_CAPTION = re.compile(r"ALLERGEN|(?i:allergen (?:legend|key)|other(?::| (?:indicator|mark|symbol|key)s?\b))")
_DETAIL = re.compile(r"(Location|Date) ?: ?(.*)", re.IGNORECASE)
_AMOUNT = r"(?P<currency>(?:(?<= )-)?[$€£¥]) ?(?P<whole>\d{1,3}(?:,\d{3})+|\d{1,9}|(?=\.\d))"
_PRICES = (re.compile(rf"{_AMOUNT}\.(?P<cents>\d\d+)"), re.compile(rf"{_AMOUNT}(?:[.,](?P<cents>\d\d?))?"))
_MARK = re.compile(r"\[([A-Za-z]{1,12}(?:, ?[A-Za-z]{1,12})*)\]|\(([A-Z]{1,3}(?:, ?[A-Z]{1,3})*)\)")
_NO_PRICE = re.compile(
    rf"(?<= )(?:(?i:market price)|M\.?P\.?)(?= [\[(]|$)|(?<= )(?=(?:(?:{_MARK.pattern}) ?){{1,20}}$)"
)
_PUNCTUATION = "-–—.: "
_LEADER = re.compile(r"\A\d{1,3}[.)] |\.(?: ?\.){2,}+|(?<![-–—])[-–—]++ ?$")


class Item(NamedTuple):
    name: str
    description: str
    price: float
    section: str
    allergens: frozenset[str]
    diet: tuple[bool, bool, bool]


def parse(files: Files, document: Document) -> None:
    for _, content in document.each_file(files):
        section, above = "", ""
        for line, text in _lines(content):
            in_title = not section and not document["title"] and (above.startswith("=") or text.startswith("# "))
            above = text
            if is_rule(text):
                continue
            if in_title and not _DETAIL.match(text):
                document.add("title", "", {"name": text.removeprefix("# ").upper()}, line)
            elif (_CAPTION.match(text) or _MARK.match(text)) and not _price(text):
                _add_legend(document, text, line)
            elif heading := _heading(text):
                section = heading
                document.add("section", section, line=line)
            elif detail := _DETAIL.match(text):
                document.add("detail", detail[1].lower(), {"value": detail[2]}, line)
            elif price := _price(text) or (_NO_PRICE.search(text) if section else None):
                _add_item(document, price, section, line)
            else:
                document.add("note", "", {"text": text, "section": "" if text.isupper() else section}, line)


def _lines(content: str) -> Iterator[tuple[int, str]]:
    """A line that opens in lower case carries on one that has no price yet."""
    lines: list[tuple[int, list[str]]] = []
    unfinished = False
    for line, raw in numbered(content):
        text = unbulleted(plain(raw))
        if unfinished and text[:1].islower():
            lines[-1][1].append(text)
        elif text:
            lines.append((line, [text]))
        unfinished = len(text) > 40 and not (is_rule(text) or _price(text) or _MARK.search(text))
    return ((line, unwrapped(parts)) for line, parts in lines)


def _heading(text: str) -> str:
    if found := _HEADING.fullmatch(text):
        return (found[1] or found[2]).upper()
    return text if text.isupper() and _BARE_HEADING.fullmatch(text) else ""


def _price(text: str) -> re.Match[str] | None:
    return _PRICES[0].search(text) or _PRICES[1].search(text)


def _add_legend(document: Document, text: str, line: int) -> None:
    marks = list(_MARK.finditer(text))
    bounds = [*(mark.start() for mark in marks), len(text)]
    if caption := text[: bounds[0]].strip(" :"):
        document.add("legend entry", caption.upper(), line=line)
    for mark, end in zip(marks, bounds[1:], strict=True):
        document.add("legend entry", mark[0], {"meaning": text[mark.end() : end].strip(" =:,|-")}, line)


def _add_item(document: Document, price: re.Match[str], section: str, line: int) -> None:
    before, after = price.string[: price.start()], price.string[price.end() :]
    marks = _MARK.findall(after)
    allergens = frozenset(code.strip() for codes, _ in marks if codes for code in codes.split(","))
    diet = {code.strip() for _, codes in marks if codes for code in codes.split(",")}
    words, note = squeeze(_LEADER.sub(" ", before)), squeeze(_MARK.sub(" ", after)).rstrip(". ")
    if not words:  # The price is written first.
        words, note = note, ""
    name, description = _name_and_description(words.strip(_PUNCTUATION))
    fields = {"description": description, "price": price[0].lower(), "section": section, "note": note}
    fields |= {"allergens": " ".join(sorted(allergens)), "diet": " ".join(sorted(diet))}
    item = None
    if price.re in _PRICES:
        amount = f"{price['whole'].replace(',', '') or 0}.{(price['cents'] or '').rstrip('0'):0<2}"
        if is_ambiguous(f"{price['whole']}.{price['cents']}"):  # No price has three decimals: these are thousands.
            amount = f"{price['whole']}{price['cents']}.00"
        fields["price"] = price["currency"] + amount
        flags = "A" in diet, bool(diet & {"V", "VG"}), "VG" in diet
        item = Item(name.lower(), description.lower(), number(amount) or 0, section, allergens, flags)
    document.add("item", name, fields, line, data=item)


def _name_and_description(text: str) -> tuple[str, str]:
    """A described dish has its name in capitals. `BLT Sandwich` is all name."""
    words = text.split(" ")
    size = next((n for n, word in enumerate(words) if word != word.upper()), 0)
    while size and not (len(words[size - 1]) > 1 and words[size - 1].isupper()):
        size -= 1
    if size > 1 or (size == 1 and len(words) > 4):
        return " ".join(words[:size]).rstrip(":"), " ".join(words[size:]).removeprefix("- ").lstrip("–— ")
    return text, ""


def reconcile(seed: Document, candidate: Document) -> None:
    """A renamed section is one fault, not one in every item."""
    renamed = renames(*([(item["section"], item.key) for item in side["item"]] for side in (seed, candidate)))
    known = {section.key for section in seed["section"]}
    for record in candidate["item"] + candidate["note"]:
        if record["section"] in renamed and record["section"] not in known:
            record.fields["section"] = renamed[record["section"]]


def _description(a: str, b: str) -> float:
    return ratio(a, b) if bool(a) == bool(b) else 0.5


# For each field, how much of an item it can cost, and its similarity.
_FACTORS: dict[str, tuple[float, Callable[[Any, Any], float]]] = {
    "price": (0.8, proportion),
    "section": (0.6, exact),
    "allergens": (0.7, jaccard),
    "diet": (0.6, lambda a, b: sum(x == y for x, y in zip(a, b, strict=True)) / 3),
}


def _similarity(a: Item, b: Item) -> float:
    value = ratio(a.name, b.name) * (0.7 + 0.3 * _description(a.description, b.description))
    for field, (severity, alike) in _FACTORS.items():
        value *= 1 - severity * (1 - alike(getattr(a, field), getattr(b, field)))
    return value


def _similarities(seed: Sequence[Item], candidate: Sequence[Item]) -> Any:
    matrix = on_text(attrgetter("name"))(seed, candidate)
    matrix *= 0.7 + 0.3 * on_text(attrgetter("description"))(seed, candidate)
    for field, (severity, alike) in _FACTORS.items():
        matrix *= 1 - severity * (1 - on_values(attrgetter(field), alike, seed, candidate))
    return matrix


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = ([item for item in side.data("item") if item] for side in (seed, candidate))
    items = by_assignment(ours, theirs, _similarities, identity=lambda item: item)
    return weighted(
        score_items=(0.85, items.recall * items.mean(_similarity) * (0.5 + 0.5 * proportion(len(ours), len(theirs)))),
        score_sections=(0.15, jaccard(*((section.key for section in side["section"]) for side in (seed, candidate)))),
    )


DOMAIN = Domain(
    title="Restaurant menus",
    about="A title, sections of one-line items with prices, allergens and diet marks, and a legend of the marks.",
    reads=("*",),
    lists={
        "item": "its name, description, price, section, allergens, diet marks and any note, even with no price",
        "section": "its heading, in any letter case",
        "title": "the restaurant's name",
        "detail": "the place or the date",
        "legend entry": "a mark and its meaning, or a caption",
        "note": "any other line, and its section",
    },
    ordered=("item", "section"),
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("item",),
    is_weighed=lambda item: item.data is not None,
    scored_by="0.85 priced items (name x price x section x allergens x diet x description) + 0.15 headings kept.",
    departures=(
        "A heading may hold `&`, `/`, digits or accents, and its letter case is free.",
        "`[G, E]` is two allergens, a price may be in another currency, and a one-word name can have a description.",
    ),
)
