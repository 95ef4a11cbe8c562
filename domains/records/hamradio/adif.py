"""ADIF syntax: `<NAME:length>value` fields, read past wrong lengths, with one spelling for each value."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docrelay.scoring import Document, plain_number, squeeze

_TAG = re.compile(r"<(?:(EO[HR])|([^\s,:<>{}][^\n,:<>{}]{0,80}):([0-9]{1,9})(?::([A-Z]))?)>", re.IGNORECASE)
_TAG_AHEAD = re.compile(rf"\s{{0,80}}(?:{_TAG.pattern})", re.IGNORECASE)
_NUMERIC = re.compile(
    r"(?:my_)?(?:freq(?:_rx)?|[rt]x_pwr|cqz|ituz|(?:cq|itu)_zone|dxcc|distance|s[rt]x|age|ant_(?:az|el)|altitude"
    r"|[ak]_index|sfi|max_bursts|nr_(?:bursts|pings))"
)
# Call signs, locators, enumerations and yes-or-no fields.
_CASELESS = re.compile(
    r"(?:my_)?(?:(?:eq_)?call|operator|contacted_op|\w+_callsign|pfx|band(?:_rx)?|(?:sub|prop_)?mode|vucc_grids"
    r"|gridsquare(?:_ext)?|state|cnty|cont|iota|arrl_sect|ant_path|\w+_ref|\w*qsl_(?:sent|rcvd)(?:_via)?|\w+_status"
    r"|qso_(?:random|complete)|swl|force_init|silent_key)"
)


class Tag(NamedTuple):
    name: str
    value: str
    line: int


def read_tags(text: str, document: Document) -> Iterator[Tag]:
    """Each field, <EOH> and <EOR>. The text between fields is a comment."""
    tag = _TAG.search(text)
    place, line = 0, 1
    while tag:
        document.comment(text[place : tag.start()], line)
        line += text.count("\n", place, tag.start())
        name, place = (tag[1] or tag[2]).strip().lower(), tag.end()
        if tag[3]:
            place = _value_end(text, tag, document, line)
        value = _spell(name, text[tag.end() : place])
        if tag[4] and name.startswith("userdef"):  # Only here does a type say something new.
            value += f" (type {tag[4].upper()})"
        yield Tag(name, value, line)
        line += text.count("\n", tag.start(), place)
        tag = _TAG.search(text, place)
    if place:
        document.comment(text[place:], line)
    else:
        document.unread(text, line)


def _value_end(text: str, tag: re.Match[str], document: Document, line: int) -> int:
    """Where the declared length says, if that fits; else at the next tag."""
    length, following = int(tag[3]), _TAG.search(text, tag.end())
    end, stop = tag.end() + length, following.start() if following else len(text)
    if end > stop and _TAG_AHEAD.match(text, end):  # The value holds what looks like a tag.
        return end
    value = text[tag.end() : stop].rstrip()
    # Programs count characters or UTF-8 bytes, and a line break in a value is two of either.
    if length in (size + breaks for size in (len(value), len(value.encode())) for breaks in (0, value.count("\n"))):
        return stop
    if end <= stop and text[end - 1] != "\n" and re.match(r"[ \t]*(?:\n|//|<\w+[:>]|$)", text[end:stop]):
        return end
    document.problem(f"{tag[2].lower()} has the wrong length", line)
    return stop


def _spell(name: str, value: str) -> str:
    value = squeeze(value)
    if name in ("time_on", "time_off") and len(value) == 6:
        return value.removesuffix("00")
    if _NUMERIC.fullmatch(name):
        return plain_number(value)
    return value.upper() if _CASELESS.fullmatch(name) else value
