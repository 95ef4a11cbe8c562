"""Csound pieces."""

import re
from collections.abc import Iterable, Sequence
from math import sqrt
from typing import NamedTuple

from docrelay.scoring import (
    Components,
    Document,
    Domain,
    Files,
    Record,
    by_key,
    exact,
    jaccard,
    mean,
    number,
    on_text,
    plain_number,
    proportion,
    ratio,
    squeeze,
)
from docrelay.scoring.pairing import blocks
from domains.creative.audiosyn.csound import Statement, outside, score_statements, sections, spell, statements
from domains.readers.piecewise import piecewise_ratio
from domains.readers.renames import adopt_names

_SETTING = re.compile(r"(sr|kr|ksmps|nchnls|nchnls_i|0dbfs|A4) = (.*)")
_BLOCK = re.compile(r"(instr|opcode) ([^,(: ]+)(.*)")
_FIELD = re.compile(r'"[^"]*"?|\[[^\]]*\]?|[^\s"\[]+')
_SCORED_SETTINGS = ("sr", "ksmps", "nchnls", "0dbfs")
# Notes take the fields they leave out from the one before. Past this many, they no longer do.
_MAX_CARRIED = 200


class Table(NamedTuple):
    name: str
    size: float
    routine: str
    arguments: str


def parse(files: Files, document: Document) -> None:
    document.extra = {"text": [], "bodies": {}, "notes": [], "tables": [], "comments": []}
    for name, text in document.each_file(files):
        for section, line, body in sections(name, text, document):
            if section == "csscore":
                _read_score(score_statements(body, line), document)
                continue
            document.extra["text"] += filter(None, map(squeeze, body.split("\n")))
            if section == "csinstruments":
                _read_orchestra(body, line, document)
            elif section == "csoptions":
                _read_options(statements(body, line), document)
            else:
                outside(body, line, document)
    _sort(document)


def _read_options(lines: Iterable[Statement], document: Document) -> None:
    for line, code, comment in lines:
        document.comment(comment, line)
        for option in filter(None, re.split(r" (?=-\D)", squeeze(code))):
            document.add("option", re.sub(r"^(-[A-Za-z]) ", r"\1", option), line=line)


def _read_orchestra(text: str, first_line: int, document: Document) -> None:
    written = text.split("\n")
    block: Record | None = None
    for line, raw, comment in statements(text, first_line):
        code = spell(raw)
        if opening := _BLOCK.match(code):
            if block:
                document.problem(f"{block.key} has no end", block.line)
            name = opening[2] if opening[1] == "instr" else f"opcode {opening[2]}"
            block = document.add("instrument", name, {"name": name + opening[3], "comment": comment}, line)
        elif block and code in ("endin", "endop"):
            body = written[(block.line or 0) - first_line + 1 : line - first_line]
            if not block.key.startswith("opcode "):
                document.extra["bodies"][block.key] = squeeze(" ".join(body))
            if (code == "endop") != block.key.startswith("opcode "):
                document.problem(f"{block.key} ends with {code}", line)
            document.comment(comment, line)
            block = None
        elif not block and (setting := _SETTING.fullmatch(code)):
            document.add("setting", setting[1], {"value": setting[2], "comment": comment}, line)
        elif code:
            owner = block.key if block else ""
            fields = {"instrument": owner, "code": code, "comment": comment}
            document.add("orchestra line", "", fields, line, label=f"in {owner}" if owner else "in the header")
        else:
            document.comment(comment, line)
    if block:
        document.problem(f"{block.key} has no end", block.line)


def _read_score(lines: Iterable[Statement], document: Document) -> None:
    played: dict[str, list[str]] = {}  # The section's last note of each instrument, and under "" the last of all.
    latest: list[str] = []  # The formula carries each field from the last note that had it, whatever its instrument.
    for line, code, comment in lines:
        letter, values = code[:1], [plain_number(value) for value in _FIELD.findall(code[1:])]
        if not code:
            document.comment(comment, line)
            document.extra["comments"].append(comment.lower())
        elif letter == "i" and values:
            note = _as_played(values, played)
            fields = dict(zip(("instrument", "start", "duration"), note, strict=False))
            fields |= {f"p{n}": value for n, value in enumerate(note[3:], 4)} | {"comment": comment}
            document.add("score line", "", fields, line, label=f"i{note[0]} at {fields.get('start', '?')}")
            latest[: len(values)] = values = _carried(values, latest)
            if len(values) >= 3:
                document.extra["notes"].append(" ".join(values))
        elif letter == "f" and len(values) >= 4:
            table = Table(values[0], number(values[2]) or 0.0, values[3], " ".join(values[4:]))
            document.extra["tables"].append(table)
            fields = {"time": values[1], "size": values[2], "GEN": values[3], "arguments": table.arguments}
            document.add("score line", f"f{table.name}", fields | {"comment": comment}, line)
        else:
            document.add("score line", letter, {"value": " ".join(values), "comment": comment}, line)
            if letter == "s":
                played.clear()
        remark = f" ;{comment}" if comment else ""
        document.extra["text"].append(squeeze(letter + " ".join(values) + remark))


def _carried(values: list[str], source: list[str]) -> list[str]:
    return [source[n] if value == "." and n < len(source) else value for n, value in enumerate(values)]


def _as_played(values: list[str], played: dict[str, list[str]]) -> list[str]:
    """Csound fills each `.`, and the fields left off before any `!`, from the same instrument's last note."""
    instrument = _carried(values[:1], played.get("", []))[0].partition(".")[0]
    source = played.get(instrument, [])
    note = _carried(values, source)
    note = note[: note.index("!", 1)] if "!" in note[1:] else note + source[len(note) : _MAX_CARRIED]
    played[""] = played[instrument] = note
    return note


def _sort(document: Document) -> None:
    """Numbered instruments run in the order of their numbers, wherever they stand; named ones as they stand."""

    def rank(name: str) -> float:
        return number(name) or 0.0

    document["instrument"].sort(key=lambda instrument: rank(instrument.key))
    document["orchestra line"].sort(key=lambda statement: rank(statement["instrument"]))


def reconcile(seed: Document, candidate: Document) -> None:
    adopt_names(seed, candidate, "instrument", "orchestra line")
    _sort(candidate)


def _event_accuracy(seed: Sequence[str], candidate: Sequence[str]) -> float:
    ours, theirs = set(seed), set(candidate)
    lost, invented = sorted(ours - theirs), sorted(theirs - ours)
    if not (lost and invented):
        return float(bool(ours & theirs) or ours == theirs)
    nearest: list[float] = []
    for rows, columns in blocks(list(range(len(lost))), list(range(len(invented)))):
        best = on_text(str)([lost[n] for n in rows], [invented[n] for n in columns]).argmax(axis=1)
        nearest += (ratio(lost[row], invented[columns[n]]) for row, n in zip(rows, best, strict=True))
    shared = len(ours & theirs) / len(ours)
    return shared + (1 - shared) * mean(nearest)


def _table_accuracy(a: Table, b: Table) -> float:
    return 0.3 * exact(a.routine, b.routine) + 0.2 * proportion(a.size, b.size) + 0.5 * ratio(a.arguments, b.arguments)


def _settings(document: Document) -> list[Record]:
    return [setting for setting in document["setting"] if setting.key in _SCORED_SETTINGS]


def formula(seed: Document, candidate: Document) -> Components:
    ours, theirs = seed.extra, candidate.extra
    bodies = by_key(ours["bodies"].items(), theirs["bodies"].items(), lambda body: body[0])
    tables = by_key(ours["tables"], theirs["tables"], lambda table: table.name)
    settings = by_key(_settings(seed), _settings(candidate), lambda setting: setting.key)
    parts = {
        "instrument_coverage": bodies.jaccard,
        "instrument_accuracy": bodies.mean(lambda a, b: ratio(a[1], b[1])),
        "event_coverage": jaccard(ours["notes"], theirs["notes"]),
        "event_accuracy": _event_accuracy(ours["notes"], theirs["notes"]),
        "event_sequence": ratio(ours["notes"], theirs["notes"]),
        "ftable_coverage": tables.jaccard,
        "ftable_accuracy": tables.mean(_table_accuracy),
        "settings_score": settings.jaccard * settings.mean(lambda a, b: exact(a["value"], b["value"])),
        "comment_score": ratio(ours["comments"], theirs["comments"]),
        "raw_text_score": piecewise_ratio(ours["text"], theirs["text"]),
    }
    instruments = parts["instrument_coverage"] ** 2.5 * parts["instrument_accuracy"]
    events = parts["event_coverage"] ** 2.5 * parts["event_accuracy"]
    rest = 0.25 * (tables.jaccard * parts["ftable_accuracy"] + parts["comment_score"] + parts["event_sequence"])
    rest += 0.15 * parts["settings_score"] + 0.10 * parts["raw_text_score"]
    return {"score": sqrt(max(instruments, 0.0001) * max(events, 0.0001) * max(rest, 0.001))} | parts


DOMAIN = Domain(
    title="Csound pieces",
    about="An orchestra of synthesis instruments, and a score of function tables and notes that plays them.",
    reads=("*.csd", "*.orc", "*.sco"),
    typical=("*.csd", "*.orc", "*.sco"),
    spans=("*.orc", "*.sco"),
    lists={
        "option": "a command-line flag with its value",
        "setting": "the value of `sr`, `ksmps` and their like",
        "instrument": "the first line of an instrument or user-defined opcode",
        "orchestra line": "its instrument, code and comment; not its spacing or the spelling of numbers",
        "score line": "each field of a note (carried as Csound does), table, tempo or other statement, and its comment",
    },
    ordered=("instrument", "orchestra line", "score line"),
    strict_spaces=True,
    parse=parse,
    reconcile=reconcile,
    formula=formula,
    weighs=("instrument", "score line"),
    scored_by="√(instruments x notes x the rest: tables, settings, score comments, note order and whole text).",
    departures=(
        "A space may follow a statement's letter, and its fields may run on over several lines.",
        "A section without its closing tag is read, and so are `.orc` and `.sco` files without tags.",
        "The whole-text ratio comes from the longest common subsequence, without difflib's junk heuristic.",
    ),
)
