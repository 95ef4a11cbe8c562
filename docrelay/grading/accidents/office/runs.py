"""The text of a paragraph of Word or PowerPoint, and how to change it without harm to its runs."""

import re
from collections.abc import Iterator

from docrelay.grading.accidents.alignment import Hunk, equal_pairs, gaps
from docrelay.grading.accidents.office.package import Element, Unsafe, local_name

_WORD = re.compile(r"\w+|\W")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = ("pPr", "rPr", "del", "moveFrom", "drawing", "pict", "object", "AlternateContent")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def leaves(paragraph: Element, *, plain_only: bool = False) -> list[Element]:
    """The elements that hold its characters. With `plain_only`, those that python-docx's `text` gives."""

    def within(parent: Element) -> Iterator[Element]:
        for child in parent:
            name = local_name(child)
            if name == "t" or name in _CHARACTERS:
                yield child
            elif name in ("r", "hyperlink", "fld") or not (plain_only or name in _UNSEEN):
                yield from within(child)

    return list(within(paragraph))


def text_of(elements: list[Element]) -> str:
    return "".join(map(_characters, elements))


def kept_characters(old: str, new: str) -> dict[int, int]:
    """Where each character of the words that stayed now stands."""
    ours, theirs = list(_WORD.finditer(old)), list(_WORD.finditer(new))
    pairs = equal_pairs([word[0] for word in ours], [word[0] for word in theirs])
    return {ours[a].start() + step: theirs[b].start() + step for a, b in pairs for step in range(len(ours[a][0]))}


def reword(elements: list[Element], text: str) -> None:
    """Make the elements read as `text`. New words take the run of those that they replace, or follow."""
    old = text_of(elements)
    if old == text:
        return
    owners = [element for element in elements for _ in _characters(element)]
    pieces = list(old)
    kept = sorted(kept_characters(old, text).items())
    for hunk in gaps(kept, Hunk(range(len(old)), range(len(text)))):
        written = text[hunk.new.start : hunk.new.stop]
        places = hunk.old or range(len(old))[max(hunk.old.start - 1, 0) :][:1]
        if not places or re.search("[\t\n]", written) or any(local_name(owners[n]) != "t" for n in places):
            raise Unsafe("the change is to a tab or a break")
        if hunk.old:
            pieces[hunk.old.start : hunk.old.stop] = [written, *[""] * (len(hunk.old) - 1)]
        elif hunk.old.start:
            pieces[places[0]] += written
        else:
            pieces[0] = written + pieces[0]
    start = 0
    for element in elements:
        stop = start + len(_characters(element))
        wanted = "".join(pieces[start:stop])
        if wanted != _characters(element):
            element.text = wanted
            if "drawingml" not in str(element.tag):
                element.set(_SPACE, "preserve")
        start = stop


def _characters(element: Element) -> str:
    if local_name(element) == "t":
        return element.text or ""
    is_page_break = any(value in ("page", "column") for value in element.values())
    return "" if is_page_break else _CHARACTERS[local_name(element)]
