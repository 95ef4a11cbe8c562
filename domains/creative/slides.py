"""Slide decks in Markdown, with grid positions."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    by_assignment,
    divide,
    jaccard,
    mean,
    numbered,
    on_text,
    plain_number,
    proportion,
    ratio,
    squeeze,
    weighted,
)
from domains.readers.markdown import inline

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_NUMBER = r" ?([+-]?[0-9]{1,9}(?:\.[0-9]{1,20})?) ?"
_POSITION = re.compile(rf"(\[ ?)?@ ?\({_NUMBER},{_NUMBER}\)(?: ?\|{_NUMBER}pt)?(?(1) ?\])")
_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n((?:(?!##).*\n)*?)---[ \t]*(?:\n|$)")
_NOTES = re.compile(r":{3,} ?(?:\{ ?\.notes ?\}|notes)", re.IGNORECASE)
_BULLETS = ("-", "*", "+", "•")
# An indented line of plain words carries on a bullet that has no position yet.
_WRAPPED = re.compile(r"^[ \t]*+[-*+•] .*+(?:(?<!\])\n[ \t]++(?![-*+•] |\[[A-Z]|[|#:]|\d+[.)] )\S.*+)++", re.MULTILINE)
_UNTITLED = re.compile(r"slide \d+", re.IGNORECASE)
_RULE = re.compile(r"\|(?: ?:?-+:? ?\|)+")
_KINDS = {
    "image": re.compile(r"\[IMAGE: ?(.*)\]", re.IGNORECASE),
    "chart": re.compile(r"\[CHART: ?(.*)\]", re.IGNORECASE),
    "table": re.compile(r"\[TABLE([^\]]*)\]", re.IGNORECASE),
    "row": re.compile(r"\|(.*?)\|?"),
    "subtitle": re.compile(r"[*_](.+)[*_]"),
    "text": re.compile(r"(.*)"),
}
_TEXT_KINDS = ("title", "bullet", "subtitle", "row", "notes")


class Element(NamedTuple):
    kind: str
    text: str
    level: int
    position: tuple[float, float] | None


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        slide, in_code = "", False
        indents: list[int] = []
        body = _take_front_matter(text, document)
        has_titles = re.search("^ *## ", body, re.MULTILINE)
        for line, indent, content in _lines(_WRAPPED.sub(_unwrap, body), document):
            first, _, rest = content.partition(" ")
            in_code ^= content.startswith("```")
            if in_code and slide and first != "##":  # Indentation counts in code.
                _add(document, "", content, slide, line).fields["indent"] = str(indent)
            elif first == "##" or (first == "#" and (not has_titles or _POSITION.search(rest))):
                slide, indents, in_code = _POSITION.sub("", rest).strip() or "untitled", [], False
                _add(document, "title", rest, slide, line)
            elif not slide:
                document.unread(content, line)
            elif notes := _NOTES.match(content):
                _add(document, "notes", content[notes.end() :], slide, line)
            elif _RULE.fullmatch(content):
                _add(document, "rule", re.sub("-+", "-", content.replace(" ", "")), slide, line)
            elif first in _BULLETS:
                indents = [*(outer for outer in indents if outer < indent), indent]
                # An indented bullet is a nested one even with none above it.
                _add(document, "bullet", rest, slide, line, level=max(len(indents) - 1, int(indent >= 2)))
            else:
                _add(document, "", content, slide, line)


def _take_front_matter(text: str, document: Document) -> str:
    """The text with the front matter blanked, so that lines keep their numbers."""
    if not (found := _FRONT_MATTER.match(text)):
        return text
    for line, content in enumerate(found[1].split("\n"), text.count("\n", 0, found.start(1)) + 1):
        key, colon, value = map(squeeze, content.partition(":"))
        if colon:
            quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
            document.add("front matter", key, {"value": value[1:-1] if quoted else value}, line)
        else:
            document.unread(content, line)
    return "\n" * found[0].count("\n") + text[found.end() :]


def _unwrap(bullet: re.Match[str]) -> str:
    """On one line, with blank ones after it so that lines keep their numbers."""
    return bullet[0].replace("\n", " ") + "\n" * bullet[0].count("\n")


def _lines(text: str, document: Document) -> Iterator[tuple[int, int, str]]:
    """Number, indent and content; a block of notes comes as one line."""
    notes: list[str] = []
    opened = 0
    for line, raw in numbered(text + "\n"):
        content = squeeze(raw)
        closed = bool(notes and re.fullmatch(":{3,}", content))
        if notes and (closed or content.startswith("## ")):
            yield opened, 0, " ".join(notes)
            notes = []
            if closed:
                continue
            document.problem("notes are not closed", opened)
        if notes or _NOTES.match(content):
            opened = opened if notes else line
            notes.append(content)
        elif content:
            yield line, len(raw.expandtabs(4)) - len(raw.expandtabs(4).lstrip()), content
    if notes:
        document.problem("notes are not closed", opened)
        yield opened, 0, " ".join(notes)


def _add(document: Document, kind: str, content: str, slide: str, line: int, level: int = 0) -> Record:
    fields, position = {}, None
    if kind != "notes" and (tags := list(_POSITION.finditer(content))):
        tag = tags[-1]
        content, position = content[: tag.start()] + content[tag.end() :], (float(tag[2]), float(tag[3]))
        fields = {"position": f"({plain_number(tag[2])},{plain_number(tag[3])})", "size": plain_number(tag[4] or "")}
    text = squeeze(content)
    if not kind:
        kind, text = next((name, found[1].strip()) for name, form in _KINDS.items() if (found := form.fullmatch(text)))
    if kind not in ("image", "chart"):
        text = inline(text)
    words = text
    if kind == "row":
        cells = [cell.strip() for cell in text.split("|")]
        text, words = " | ".join(cells), " | ".join(filter(None, cells))
    elif kind == "title" and _UNTITLED.fullmatch(text):  # Its number only counts the slides.
        text = ""
    element = Element(kind, words if kind == "image" else words.lower(), level, position)
    fields |= {kind: text or "(blank)", "level": str(level + 1) if kind == "bullet" else ""}
    return document.add("element", "", fields, line, data=element, label=f"on “{slide}”")


def _elements(document: Document, *kinds: str) -> list[Element]:
    return [element for element in document.data("element") if element.kind in kinds]


def _distance(a: Element, b: Element, unknown: float) -> float:
    if a.position is None or b.position is None:
        return unknown
    return abs(a.position[0] - b.position[0]) + abs(a.position[1] - b.position[1])


def _similarity(a: Element, b: Element) -> float:
    kind, level = 1 if a.kind == b.kind else 0.5, 1 if a.level == b.level else 0.7
    return 0.55 * ratio(a.text, b.text) + 0.20 * kind + 0.15 * max(0, 1 - _distance(a, b, 0) / 20) + 0.10 * level


def _similarities(seed: Sequence[Element], candidate: Sequence[Element]) -> "ArrayLike":
    """`_similarity` for all pairs at once."""
    import numpy as np

    ours, theirs = (
        np.array([(_TEXT_KINDS.index(e.kind), e.level, *(e.position or (np.nan, np.nan))) for e in side])
        for side in (seed, candidate)
    )
    kind, level, x, y = (np.abs(np.subtract.outer(ours[:, n], theirs[:, n])) for n in range(4))
    rest = 0.20 * np.where(kind, 0.5, 1) + 0.10 * np.where(level, 0.7, 1)
    nearness = np.maximum(0, 1 - np.nan_to_num(x + y) / 20)
    return np.asarray(0.55 * on_text(_text)(seed, candidate) + 0.15 * nearness + rest)


def _text(element: Element) -> str:
    return element.text


def _positioned(document: Document) -> dict[tuple[str, str], Element]:
    elements = _elements(document, *_TEXT_KINDS, "image", "chart")
    return {(element.kind, element.text.lower()[:50]): element for element in elements if element.position}


def formula(seed: Document, candidate: Document) -> Components:
    titles = [list(map(_text, _elements(side, "title"))) for side in (seed, candidate)]
    images = [list(map(_text, _elements(side, "image"))) for side in (seed, candidate)]
    named = [[title for title in side if not _UNTITLED.fullmatch(title)] for side in titles]
    ours, theirs = _elements(seed, *_TEXT_KINDS), _elements(candidate, *_TEXT_KINDS)
    pairs = by_assignment(ours, theirs, _similarities, identity=tuple)
    content = divide(sum(_similarity(a, b) for a, b in pairs), len(ours))
    placed = _positioned(candidate)
    nearness = (
        max(0, 1 - _distance(element, placed[key], 10) / 10) if key in placed else 0.0
        for key, element in seed.view(_positioned).items()
    )
    return weighted(
        slide_coverage=(0.20, jaccard(*named) if bool(named[0]) == bool(named[1]) else proportion(*map(len, titles))),
        slide_order=(0.10, ratio(*titles)),
        content_score=(0.40, content * (0.5 + 0.5 * proportion(len(ours), len(theirs)))),
        image_score=(0.075, jaccard(*images)),
        image_order_score=(0.075, ratio(*images)),
        position_score=(0.15, mean(nearness)),
    )


DOMAIN = Domain(
    title="Markdown slide decks",
    about="Slides under `##` titles, with bullets, images, charts, tables and notes, placed on a grid by `[@(x,y)]`.",
    reads=("*.md",),
    typical=("presentation.md", "slides.md"),
    lists={
        "element": "a title, bullet, subtitle, image, chart, table row or note: its text, level, position and size",
        "front matter": "its value",
    },
    ordered=("element",),  # Titles are in the same list, so an element on another slide is a moved one.
    drawing="domains.pictures.slides:draw",
    parse=parse,
    formula=formula,
    weighs=("element",),
    scored_by="0.20 titles + 0.10 their order + 0.40 text + 0.075 images + 0.075 their order + 0.15 positions.",
    departures=(
        "Positions may hold spaces and decimals, and bullets may wrap and start with `*` or `+`.",
        "One `#` starts a slide too, if the line has a position or the deck has no `##`.",
        "Identical elements pair first.",
    ),
)
