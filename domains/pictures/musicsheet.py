"""Each voice engraved on a staff of its own, by Verovio, and the words."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, TypeVar

from lxml import etree

from docrelay.drawing import FAINT, INK, WIDTH, Box, CannotDraw, Picture, Point, flow
from docrelay.scoring import Document, Record
from domains.pictures._notation import Staff, key_of, meter_of, tones_of, upbeat_of

Setting = TypeVar("Setting")
MOST_VOICES, MOST_EVENTS = 24, 2_000
_PAGE_WIDTH = 1_750  # In tenths of a millimetre.
_SHIFT = re.compile(r"translate\((-?[\d.]+), ?(-?[\d.]+)\)")
_OPTIONS: dict[str, object] = {
    "pageWidth": _PAGE_WIDTH,
    "pageHeight": 60_000,
    "adjustPageHeight": True,
    "svgViewBox": True,
}
_OPTIONS |= {"header": "none", "footer": "none", "svgFormatRaw": True, "smuflTextFont": "none", "xmlIdChecksum": True}
_OPTIONS |= {"pageMarginTop": 30, "pageMarginBottom": 30, "spacingSystem": 6, "spacingLinear": 0.2}


def draw(document: Document, picture: Picture) -> None:
    voices: dict[str, list[Record]] = {}
    for event in document["event"]:
        voices.setdefault(event["voice"], []).append(event)
    for name in list(voices):
        voices |= _staves(name, voices.pop(name))
    sounding = [name for name, events in voices.items() if any(map(tones_of, events))]
    sounding.sort(key=lambda name: voices[name][0].line or 0)
    shared = [event for name, events in voices.items() if name not in sounding for event in events]
    for name in picture.excerpt(sounding, MOST_VOICES, "voices", voices.__getitem__):
        events = voices[name][:MOST_EVENTS]
        if len(voices[name]) > MOST_EVENTS:
            picture.note(f"Of each voice, the first {MOST_EVENTS:,} notes and signs are engraved.")
        _draw_voice(picture, name, events, shared + document["event"])
    if sounding:
        picture.note("Voices are engraved one by one, as written: without transposition or repeats.")
    _draw_words(document, picture, voices)


def _staves(name: str, events: list[Record]) -> dict[str, list[Record]]:
    """A part in MusicXML can hold several voices, as a piano's does. They share its bar lines and signs."""
    inner = list(dict.fromkeys(event["staff voice"] for event in events if event["pitch"]))[:MOST_VOICES]
    if len(inner) < 2:
        return {name: events}
    return {
        f"{name}, voice {voice}": [event for event in events if event["staff voice"] == voice or not event["pitch"]]
        for voice in inner
    }


def _first(read: Callable[[Record], Setting | None], events: list[Record]) -> tuple[Setting | None, Record | None]:
    return next(((read(event), event) for event in events if read(event) is not None), (None, None))


def _draw_voice(picture: Picture, name: str, events: list[Record], others: list[Record]) -> None:
    """A key or a time signature that the voice does not open with is the score's first."""
    opening = events[: next((place for place, event in enumerate(events) if event["pitch"]), 0)]
    signs = [event for event in opening + others if event["sign"]]
    (key, key_sign), (meter, meter_sign), (upbeat, _) = (
        _first(key_of, signs),
        _first(meter_of, signs),
        _first(upbeat_of, signs),
    )
    staff = Staff(key or 0, meter or (4, 4), upbeat)
    image, height, places = _engraved(staff.engrave(events))
    panel = picture.panel(name, height=height)
    panel.image(Box(0, 0, WIDTH, height), image, "image/svg+xml")
    for identifier, records in staff.records.items():
        if identifier in places:
            x, y = places[identifier]
            for record in records:
                if record not in (key_sign, meter_sign):
                    panel.spot(record, Box(x - 5, y - 14, 18, 28))
    for part, sign in (("keySig", key_sign), ("meterSig", meter_sign)):
        x, y = places.get(part) or places.get("clef", (20, 20))
        panel.spot(sign, Box(x - 3, y - 18, 20, 36))


@cache
def _engraver() -> Any:
    verovio = Picture.library("verovio")
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions(_OPTIONS)
    return toolkit


@lru_cache(maxsize=64)
def _engraved(mei: str) -> tuple[bytes, float, dict[str, Point]]:
    """The image, its height, and where each id and the first signatures stand. Most voices come back unchanged."""
    if not _engraver().loadData(mei):
        raise CannotDraw("Verovio cannot engrave it")
    root = etree.fromstring(_engraver().renderToSVG(1).encode())
    _, _, width, height = map(float, root.attrib["viewBox"].split())
    scale = WIDTH / (10 * _PAGE_WIDTH)
    places: dict[str, Point] = {}
    left = top = 0.0
    for group in root.iter("{*}g"):
        kind, identifier = group.get("class", ""), group.get("id", "")
        glyph = next(group.iter("{*}use"), None) if kind in ("note", "rest", "clef", "keySig", "meterSig") else group
        shift = _SHIFT.match(glyph.get("transform", "")) if glyph is not None else None
        if shift and kind == "page-margin":
            left, top = float(shift[1]), float(shift[2])
        elif shift:
            point = (left + float(shift[1])) * scale, (top + float(shift[2])) * scale
            places.setdefault(identifier if kind in ("note", "rest") else kind, point)
        if kind:
            group.attrib.pop("id", None)  # They are a third of the file.
    return etree.tostring(root), height * WIDTH / width, places


def _draw_words(document: Document, picture: Picture, voices: dict[str, list[Record]]) -> None:
    headers = [r for r in document["setting"] if re.search("title|composer|arranger|poet|creator", r.key)][:12]
    verses = {name: [event for event in events if event["syllable"]] for name, events in voices.items()}
    verses = {name: syllables for name, syllables in verses.items() if syllables}
    if not headers and not verses:
        return
    panel = picture.panel("Words")
    top = flow(
        panel,
        4,
        [(header["value"].strip('"') + " ·", header, INK) for header in headers if header["value"].strip('"')],
        13,
    )
    for name in picture.excerpt(list(verses), MOST_VOICES, "verses", verses.__getitem__):
        syllables = verses[name][:MOST_EVENTS]
        words = [(event["syllable"] + ("-" if "--" in event["marks"] else ""), event, INK) for event in syllables]
        top = flow(panel, top + 6, [(f"{name}:", None, FAINT), *words], 11)
    panel.height = top + 6
