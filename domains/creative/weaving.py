"""Handweaving drafts in WIF."""

import re
from collections import Counter
from math import dist, sqrt

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    divide,
    mean,
    number,
    numbered,
    plain_number,
    squeeze,
    weighted,
)
from docrelay.scoring.records import COMMENT, SYNTAX, UNREAD
from domains.readers.renames import renames

_SECTION = re.compile(r"\[([^\]=]*+)(\]?)\s*(?:;(.*))?")
_WHOLE = re.compile(r"[0-9]{1,9}")
_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), "true") | dict.fromkeys(("false", "no", "off", "0"), "false")
# What each numbered section says, and about what.
_NUMBERED = {
    "threading": ("end", "shafts"),
    "treadling": ("pick", "treadles"),
    "liftplan": ("pick", "shafts"),
    "tieup": ("treadle", "shafts"),
    "color table": ("colour", "rgb"),
} | {
    f"{side} {section}": (thread, field)
    for side, thread in (("warp", "end"), ("weft", "pick"))
    for section, field in (("colors", "colour"), ("spacing", "spacing"), ("thickness", "thickness"))
}
_SETTINGS = {
    "weaving": ("shafts", "treadles", "rising shed"),
    "warp": ("threads", "units", "color", "spacing", "thickness"),
    "weft": ("threads", "units", "color", "spacing", "thickness"),
}
_FARTHEST_COLOUR = 999 * sqrt(3)

Sections = dict[str, dict[str, tuple[str, int, str | None]]]  # Each value with its line and file.


def parse(files: Files, document: Document) -> None:
    _add_draft(files, document, {})


def reconcile(seed: Document, candidate: Document) -> None:
    """A misspelt heading is one fault: its entries are read again under the seed's. The formula still sees it."""
    renamed = renames(seed.extra["keys"], candidate.extra.get("keys", []))
    if not renamed:
        return
    for_formula, faults = candidate.extra, list(candidate[SYNTAX])
    for kind in (*DOMAIN.lists, COMMENT, UNREAD):
        candidate.lists.pop(kind, None)
    _add_draft(for_formula["files"], candidate, renamed)
    candidate.extra, candidate.lists[SYNTAX] = for_formula, faults
    for new, old in renamed.items():
        file, line = for_formula["headings"][new]
        candidate.problem(f"[{old.upper()}] is headed [{new.upper()}]", line, file=file)


def _add_draft(files: Files, document: Document, renamed: dict[str, str]) -> None:
    document.extra = {"repeats": Counter(), "files": files, "headings": {}}
    sections: Sections = {}
    for _, text in document.each_file(files):
        _read(text, sections, document, renamed)
    document.extra["keys"] = [(section, key) for section, entries in sections.items() for key in entries]
    threads: dict[tuple[str, str], tuple[dict[str, str], int, str | None]] = {}
    for section, entries in sections.items():
        for key, (value, line, file) in entries.items():
            if section in _NUMBERED and _WHOLE.fullmatch(key):
                kind, field = _NUMBERED[section]
                threads.setdefault((kind, key), ({}, line, file))[0][field] = value or "0"
                document.extra.setdefault(section, {})[key] = value or "0"
            else:
                document.add("setting", f"[{section.upper()}] {key}", {"value": value}, line, file=file)
                if key in _SETTINGS.get(section, ()):
                    document.extra.setdefault("settings", {})[section, key] = value
        if not entries:
            document.unread(f"[{section.upper()}]")
    for (kind, key), (fields, line, file) in threads.items():
        document.add(kind, key, fields, line, file=file)


def _read(text: str, sections: Sections, document: Document, renamed: dict[str, str]) -> None:
    section = None
    seen = set()
    for line, content in numbered(text):
        content = content.strip()
        key, equals, value = content.partition("=")
        if header := _SECTION.fullmatch(content):
            heading = squeeze(header[1]).lower()
            section = renamed.get(heading, heading)
            sections.setdefault(section, {})
            document.extra["headings"].setdefault(heading, (document.file, line))
            document.comment(header[3] or "", line)
            if not header[2]:
                document.problem(f"[{section.upper()} lacks its bracket", line)
        elif content.startswith(";"):
            document.comment(content[1:], line)
        elif section is None or not equals:
            document.unread(content, line)
        else:
            key = plain_number(squeeze(key).lower())
            if section in _NUMBERED or section in _SETTINGS:  # Elsewhere a semicolon is part of the text.
                value, _, remark = value.partition(";")
                document.comment(remark, line)
            value = _spell(section, key, squeeze(value))
            first = sections[section].setdefault(key, (value, line, document.file))[0]
            if (section, key) in seen:
                document.extra["repeats"][section] += 1
            if value != first:
                document.unread(f"[{section.upper()}] {key}={value}", line)
            elif (section, key) in seen:
                document.problem(f"[{section.upper()}] {key} is given twice", line)
            seen.add((section, key))


def _spell(section: str, key: str, value: str) -> str:
    if section == "contents" or key == "rising shed":
        return _TRUTH.get(value.lower(), value)
    if section not in _NUMBERED and section not in _SETTINGS and section != "color palette":
        return value
    parts = [plain_number(part.strip().lower()) for part in value.split(",")]
    if section in ("threading", "treadling", "liftplan", "tieup"):
        parts = sorted(filter(None, parts), key=lambda part: (len(part), part))
    return ",".join(parts)


def _closeness(ours: str, theirs: str) -> float:
    a, b = ([number(part) or 0.0 for part in colour.split(",")] for colour in (ours, theirs))
    return max(0.0, 1 - dist(a, b) / _FARTHEST_COLOUR) if len(a) == len(b) else 0.0


def formula(seed: Document, candidate: Document) -> Components:
    def share(section: str) -> float:
        ours, theirs = seed.extra.get(section, {}), candidate.extra.get(section, {})
        alike = _closeness if section == "color table" else str.__eq__
        entries = len(ours | theirs) + max(0, candidate.extra["repeats"][section] - seed.extra["repeats"][section])
        return divide(sum(alike(ours[key], theirs[key]) for key in ours if key in theirs), entries)

    coverage = mean(
        min(1.0, len(candidate.extra.get(section, ())) / len(seed.extra[section]))
        for section in ("threading", "treadling")
        if section in seed.extra
    )
    return weighted(
        threading_score=(0.30, share("threading")),
        treadling_score=(0.30, share("treadling")),
        tieup_score=(0.20, share("tieup")),
        color_table_score=(0.10, share("color table")),
        parameters_score=(0.10, share("settings") * coverage**2),
    )


DOMAIN = Domain(
    title="WIF weaving drafts",
    about="A handweaving draft as INI text: the threading of each end, the treadling of each pick, tie-up and colours.",
    reads=("*.wif",),
    typical=("*.wif",),
    lists={
        "end": "its shafts, colour, spacing and thickness, under its number",
        "pick": "its treadles or lifted shafts, colour, spacing and thickness, under its number",
        "treadle": "the shafts tied to it",
        "colour": "its red, green and blue",
        "setting": "the value of any other entry, notes and private sections included",
    },
    strict_spaces=True,
    drawing="domains.pictures.weaving:draw",
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("end", "pick", "treadle"),
    scored_by="0.30 threading + 0.30 treadling + 0.20 tie-up + 0.10 colour table + 0.10 loom, warp and weft settings.",
    departures=(
        "Names and units are read in any letter case, and `yes`, `on` and `1` are true.",
        "A repeated key counts as one entry too many; the published reader takes the whole file as empty.",
        "A stray line or a setting that is no number does not void the file.",
    ),
)
