"""Two-line element sets."""

import re
from operator import attrgetter

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    by_assignment,
    by_key,
    divide,
    exact,
    mean,
    number,
    numbered,
    on_text,
    plain_number,
    proportion,
    ratio,
    squeeze,
)

# Each field's first and last column, from 1, on line 1 and on line 2.
_COLUMNS = (
    {"catalogue number": (3, 7), "classification": (8, 8), "designator": (10, 17), "epoch year": (19, 20)}
    | {"epoch day": (21, 32), "first derivative": (34, 43), "second derivative": (45, 52), "BSTAR": (54, 61)}
    | {"ephemeris type": (63, 63), "element set": (65, 68)},
    {"number on line 2": (3, 7), "inclination": (9, 16), "ascending node": (18, 25), "eccentricity": (27, 33)}
    | {"perigee": (35, 42), "mean anomaly": (44, 51), "mean motion": (53, 63), "revolution": (64, 68)},
)
_GAPS = ((2, 9, 18, 33, 44, 53, 62, 64), (2, 8, 17, 26, 34, 43, 52))
# The same fields, then the checksum, on a line whose columns have slipped.
_SLIPPED = (
    re.compile(r"1 (\w?\d{1,5})([A-Z]?) (?:(\d{5}[A-Z]*) )?(\d\d) ?(\S+) (\S+) (\S+) (\S+) (\d) (\d{1,4})(\d)"),
    re.compile(r"2 (\w+) (\S+) (\S+) (\S+) (\S+) (\S+) (\d\d?\.\d{1,8}+) ?(\d{1,5})(\d)"),
)
_LINE = re.compile(r"([12])\s++[A-Z]?[0-9]{1,5}[A-Z]?\s.{30}")
_IMPLIED_POINT = re.compile(r"([+-]?)([0-9]+)([+ -][0-9])")
_ORBIT = ("inclination", "ascending node", "eccentricity", "perigee", "mean anomaly", "mean motion")


def parse(files: Files, document: Document) -> None:
    for _, text in document.each_file(files):
        waiting: list[tuple[int, str]] = []
        for line, content in numbered(text):
            if content.lstrip().startswith("#"):
                document.comment(content.lstrip()[1:], line)
            elif _kind(content) == "2" and waiting and _kind(waiting[-1][1]) == "1":
                first = waiting.pop()
                start, name = waiting.pop() if waiting and not _kind(waiting[-1][1]) else (first[0], "")
                _add_set(document, squeeze(name).removeprefix("0 "), start, first, (line, content))
                _keep_unread(document, waiting)
            elif content.strip():
                waiting.append((line, content))
        _keep_unread(document, waiting)


def _kind(content: str) -> str:
    return found[1] if (found := _LINE.match(content.lstrip())) else ""


def _keep_unread(document: Document, waiting: list[tuple[int, str]]) -> None:
    for line, content in waiting:
        document.unread(content, line)
    waiting.clear()


def _add_set(document: Document, name: str, start: int, *lines: tuple[int, str]) -> None:
    fields = {"name": name}
    for which, (line, content) in enumerate(lines):
        fields |= _read_line(which, content.strip())
        if content[0].isspace():
            document.problem("an element line is indented", line)
    key = fields.pop("catalogue number")
    if fields["number on line 2"] == key:
        del fields["number on line 2"]
    document.add("element set", key, fields, start, label=f"{key} {name}".strip())


def _read_line(which: int, content: str) -> dict[str, str]:
    columns, title = _COLUMNS[which], f"line {which + 1}"
    values = [content[first - 1 : last] for first, last in columns.values()]
    summed, checksum = content[:68], content[68:69]
    fields = {f"after {title}": squeeze(content[69:])}
    if any(content[column - 1 : column].strip() for column in _GAPS[which]):
        fields[f"{title} columns"] = f"slipped: {content}"
        if found := _SLIPPED[which].fullmatch(squeeze(content)):
            *values, checksum = found.groups("")
            summed, fields = content[:-1], {f"{title} columns": "slipped"}
    if checksum != _checksum(summed):
        fields[f"{title} checksum"] = f"wrong ({checksum})" if checksum.strip() else "missing"
    return fields | {name: _spell(name, value) for name, value in zip(columns, values, strict=True)}


def _checksum(content: str) -> str:
    return str((content.count("-") + sum(digit * content.count(str(digit)) for digit in range(1, 10))) % 10)


def _spell(name: str, value: str) -> str:
    if name in ("designator", "epoch year"):
        return value.strip()
    if name == "eccentricity":
        value = "." + value.replace(" ", "0")
    elif name in ("BSTAR", "second derivative") and (found := _IMPLIED_POINT.fullmatch(value.strip())):
        value = f"{found[1]}.{found[2]}e{found[3].strip()}"
    return plain_number(value.strip())


def reconcile(seed: Document, candidate: Document) -> None:
    """A right checksum is never damage, even where the seed's was wrong or missing."""
    for ours, theirs in by_key(seed["element set"], candidate["element set"], _epoch):
        theirs.fields = {name: ours[name] for name in ours.fields if name.endswith("checksum")} | theirs.fields


def _epoch(record: Record) -> tuple[str, str, str]:
    return record.key, record["epoch year"], record["epoch day"]


def _near(a: Record, b: Record, field: str) -> float:
    if a[field] == b[field]:
        return 1.0
    ours, theirs = number(a[field]), number(b[field])
    if ours is None or theirs is None:
        return 0.0
    return 1.0 if max(abs(ours), abs(theirs)) < 1e-8 else proportion(ours, theirs)


def _name(record: Record) -> str:
    return record["name"].upper()


def _accuracy(a: Record, b: Record) -> float:
    if a.identity == b.identity:
        return 1.0
    identity = mean([exact(a.key, b.key), *(exact(a[field], b[field]) for field in ("classification", "designator"))])
    epoch = 0.3 * exact(a["epoch year"], b["epoch year"]) + 0.7 * _near(a, b, "epoch day")
    orbit = mean(_near(a, b, field) for field in _ORBIT)
    drag = 0.4 * _near(a, b, "BSTAR") + 0.2 * _near(a, b, "first derivative") + 0.1 * _near(a, b, "second derivative")
    drag += 0.3 * exact(a["revolution"], b["revolution"])
    return 0.10 * ratio(_name(a), _name(b)) + 0.10 * identity + 0.15 * epoch + 0.50 * orbit + 0.15 * drag


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed["element set"], candidate["element set"]
    numbers, names = on_text(attrgetter("key")), on_text(_name)
    sets = by_assignment(
        ours,
        theirs,
        lambda a, b: 0.7 * (numbers(a, b) == 1) + 0.3 * names(a, b),
        identity=lambda record: (record.key, _name(record)),
    )
    accuracy = sets.recall * sets.mean(_accuracy)
    surplus = divide(max(0, len(theirs) - len(ours)), len(theirs), empty=0.0)
    return {
        "score": accuracy - 0.05 * surplus,
        "field_accuracy": accuracy,
        "sequence_score": 1.0,  # As published: it never varies.
        "entry_coverage": proportion(len(ours), len(theirs)),
    }


DOMAIN = Domain(
    title="Two-line element sets",
    about="Satellite orbits: an optional name line, then two lines of 69 fixed columns, each ending in a checksum.",
    reads=("*",),
    typical=("*.tle", "*.3le"),
    lists={"element set": "its name, every field of both lines, and whether the columns and checksums are right"},
    ordered=("element set",),
    strict_spaces=True,
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("element set",),
    scored_by="0.10 name + 0.10 identity + 0.15 epoch + 0.50 orbit + 0.15 drag, by relative error, less 0.05 surplus.",
    departures=(
        "Lines that are indented, or whose blanks were collapsed, are read by their fields.",
        "The `0 ` that may stand before a name is not part of it.",
    ),
)
