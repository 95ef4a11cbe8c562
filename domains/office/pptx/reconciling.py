"""Name a candidate's slides and shapes as the seed's, so that a moved slide or a renamed shape is one fault.

Keys and fields change. A record's `place` and `data` still say where it stands in the candidate.
"""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar

from docrelay.scoring import Document, Record
from domains.office._ooxml.matching import pair_equal, pair_similar
from domains.office._ooxml.reading import match_definitions
from domains.office.pptx.deck import slides_of
from domains.office.pptx.slides import Shape, Slide

Item = TypeVar("Item")
Value = TypeVar("Value")
_SLIDE_LINK = re.compile(r"(?:^|(?<=; ))slide \d+")


def reconcile(seed: Document, candidate: Document) -> None:
    match_definitions(seed, candidate, "layout")
    ours, theirs = slides_of(seed), slides_of(candidate)
    pairs = _pair_slides(ours, theirs)
    names = {
        (slide.record.file, slide.name): ours[pairs[other]].name if other in pairs else f"new {slide.name}"
        for other, slide in enumerate(theirs)
    }
    lists: dict[str, list[Record]] = {}
    for other in sorted(range(len(theirs)), key=lambda other: pairs.get(other, len(ours))):
        slide = theirs[other]
        slide.record.key = names[slide.record.file, slide.name]
        for kind, record in _renamed_records(slide, ours[pairs[other]].shapes if other in pairs else []):
            _rename_links(record, names)
            lists.setdefault(kind, []).append(record)
    candidate.lists |= lists


def _renamed_records(slide: Slide, ours: list[Shape]) -> list[tuple[str, Record]]:
    """Shapes keep their own order, which is their stacking. Paragraphs take the order of the seed's shapes."""
    pairs = _pair_shapes(ours, slide.shapes)
    shapes, paragraphs = [], []
    for other, shape in enumerate(slide.shapes):
        owner = f"{slide.record.key}, {ours[pairs[other]].name if other in pairs else f'new {shape.name}'}"
        for kind, record in shape.records:
            if "in" in record.fields:
                record.fields["in"] = owner
                paragraphs.append((pairs.get(other, len(ours)), kind, record))
            else:
                record.key = owner
                shapes.append((kind, record))
    return shapes + [(kind, record) for _, kind, record in sorted(paragraphs, key=lambda found: found[0])]


def _rename_links(record: Record, names: Mapping[tuple[str | None, str], str]) -> None:
    if record["links"]:
        record.fields["links"] = _SLIDE_LINK.sub(
            lambda link: names.get((record.file, link[0]), link[0]), record["links"]
        )


def _pair_slides(ours: list[Slide], theirs: list[Slide]) -> dict[int, int]:
    pairs: dict[int, int] = {}
    pair_equal(pairs, *_views(ours, theirs, lambda slide: (slide.record.file, slide.id, _words(*slide.shapes))))
    pair_equal(pairs, *_views(ours, theirs, lambda slide: _words(*slide.shapes) or object()))
    pair_similar(pairs, *_views(ours, theirs, lambda slide: _words(*slide.shapes)))
    pair_equal(pairs, *_views(ours, theirs, lambda slide: slide.id))
    pair_equal(pairs, *_views(ours, theirs, lambda slide: _words(*slide.shapes)))
    return pairs


def _pair_shapes(ours: list[Shape], theirs: list[Shape]) -> dict[int, int]:
    views: list[Callable[[Shape], Hashable]] = [
        lambda shape: (shape.id, shape.name, _words(shape)),
        lambda shape: (shape.id, _words(shape)) if shape.id else shape.name,
        lambda shape: _words(shape) or object(),
        lambda shape: (shape.id, shape.name),
        lambda shape: shape.name,
        lambda shape: (shape.id, shape.records[0][0]) if shape.id else object(),
    ]
    pairs: dict[int, int] = {}
    for view in views:
        pair_equal(pairs, *_views(ours, theirs, view))
    return pairs


def _views(
    ours: Sequence[Item], theirs: Sequence[Item], view: Callable[[Item], Value]
) -> tuple[dict[int, Value], dict[int, Value]]:
    return dict(enumerate(map(view, ours))), dict(enumerate(map(view, theirs)))


def _words(*shapes: Shape) -> tuple[str, ...]:
    records = [record for shape in shapes for _, record in shape.records]
    words = [word for record in records for word in (record["text"] or record["series"]).split()]
    return (*words, *(record["image"] for record in records if record["image"]))
