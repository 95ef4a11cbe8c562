"""Damage entries: each fault, in the words of the document."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nsmallest
from operator import itemgetter
from typing import Any

from docrelay.core.rounding import rounded
from docrelay.scoring.columns import COLUMN, Column, TableTrace
from docrelay.scoring.excerpts import WIDTH, clip, excerpts
from docrelay.scoring.records import Record
from docrelay.scoring.tracing import Trace

Entry = dict[str, Any]
KINDS = ("lost", "invented", "changed", "moved")
_WORD = re.compile(r"[^\W_]+")


def count(found: Trace, kind: str) -> int:
    """How many records are listed under one of `KINDS`. A whole column counts as one."""
    if isinstance(found, TableTrace):
        return count(found.listed, kind) + (len(found.columns) if kind == "changed" else 0)
    return len(getattr(found, kind))


def entries(
    name: str, seed: Sequence[Record], candidate: Sequence[Record], found: Trace, width: int = WIDTH
) -> Iterator[Entry]:
    """`file`, `line` and `place` are the seed's, or the candidate's for an invented record.

    A changed value that is longer than `width` is shortened to its changes.
    """
    if isinstance(found, TableTrace):
        yield from map(_column_entry, found.columns)
        seed, candidate, found = found.seed_rows, found.candidate_rows, found.listed
    for ours, theirs in found.changed:
        for field, before, after in _differences(seed[ours], candidate[theirs]):
            yield _entry("changed", name, seed[ours], field, *excerpts(before, after, width))
    for index in found.lost:
        yield _entry("lost", name, seed[index], before=_summary(seed[index]))
    for index in found.invented:
        yield _entry("invented", name, candidate[index], after=_summary(candidate[index]))
    for index, _ in found.moved:
        yield _entry("moved", name, seed[index])


def of_every_sort(damage: Iterable[Entry], most: int) -> list[Entry]:
    """At most `most`, in their order, taken in turn from each kind of harm to each list and field.

    A script that flattens a workbook changes every cell, and those entries would crowd out the lost chart.
    """
    seen: Counter[tuple[str, str, str]] = Counter()
    ranked = []
    for place, entry in enumerate(damage):
        sort = (entry["kind"], entry["list"], entry.get("field", ""))
        seen[sort] += 1
        if seen[sort] <= most:
            ranked.append((seen[sort], place, entry))
    return [entry for _, _, entry in sorted(nsmallest(most, ranked), key=itemgetter(1))]


def describe(entry: Mapping[str, Any]) -> str:
    """One line, such as `transaction 2016/06/01 Taxi: amount 12.40 -> 14.20`."""
    entry = {part: str(value).replace("\n", "↵") for part, value in entry.items()}
    subject = f"{entry['list']} {entry.get('key', '')}".strip()
    if "place" in entry and entry["place"] != entry.get("key"):
        subject += f" at {entry['place']}"
    if entry["kind"] == "changed":
        field, before, after = (entry.get(part, "(none)") for part in ("field", "before", "after"))
        return f"{subject}: {field} {before} -> {after}"
    content = entry.get("before") or entry.get("after")
    return f"{subject}: {entry['kind']}" + (f" ({content})" if content and content != entry.get("key") else "")


def summary_lines(evaluation: Mapping[str, Any], several_files: bool = False) -> Iterator[str]:
    """A whole evaluation in words.

    Entries name their file if the document has `several_files`, or if the damage itself shows that it has.
    """
    if "error" in evaluation:
        yield f"Nothing can be read: {evaluation['detailed_error']}"
    else:
        damaged_files = {entry["file"] for entry in evaluation["damage"] if "file" in entry}
        for entry in evaluation["damage"]:
            yield _located(entry, with_file=several_files or len(damaged_files) > 1)
    counts = ", ".join(f"{number} {kind}" for kind, number in evaluation["damage_counts"].items() if number)
    fidelity, score = (shown_share(evaluation[key]) for key in ("fidelity", "score"))
    yield f"{evaluation['seed_records']} records: {counts or 'no damage'}. Fidelity {fidelity}, score {score}."


def shown_share(value: float) -> str:
    """A figure below 1 is never rounded up to it."""
    return rounded(min(value, 0.999) if value < 1 - 1e-12 else value, 3)


def _located(entry: Mapping[str, Any], with_file: bool) -> str:
    location = []
    if with_file and "file" in entry:
        location.append(entry["file"].replace("\n", "↵"))
    if "line" in entry:
        location.append(f"line {entry['line']}")
    return f"{', '.join(location)}: {describe(entry)}" if location else describe(entry)


def _differences(seed: Record, candidate: Record) -> list[tuple[str, str, str]]:
    fields = [field for field in seed.fields | candidate.fields if seed[field] != candidate[field]]
    differences = [(field, seed[field], candidate[field]) for field in fields]
    if not fields or _is_renamed(seed, candidate, fields):
        differences.insert(0, ("name", seed.key, candidate.key))
    return differences


def _is_renamed(seed: Record, candidate: Record, fields: list[str]) -> bool:
    """Whether the keys differ in a way that the changed fields, of which a key is often made, do not show."""
    if seed.key == candidate.key or "name" in fields:
        return False
    ours, theirs = _words(seed.key), _words(candidate.key)
    before, after = (_words(" ".join(record[field] for field in fields)) for record in (seed, candidate))
    return (ours - theirs).isdisjoint(before) and (theirs - ours).isdisjoint(after) and _shows_no_key(seed, fields)


def _shows_no_key(record: Record, fields: list[str]) -> bool:
    return not any(_words(record[field]) >= _words(record.key) for field in fields)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _column_entry(column: Column) -> Entry:
    name = column.before or column.after
    whole = Record(name, {}, None, None, "", column.rows[0].file)
    if column.before and column.after:
        return _entry("changed", COLUMN, whole, "name", clip(column.before), clip(column.after))
    cells = clip(", ".join(row[name] for row in column.rows[:WIDTH]))
    before, after = (cells, "") if column.before else ("", cells)
    return _entry("changed", COLUMN, whole, f"all {len(column.rows)} cells", before, after)


def _entry(kind: str, name: str, record: Record, field: str = "", before: str = "", after: str = "") -> Entry:
    key = clip(record.label or record.key or _summary(record), width=80)
    entry = {"kind": kind, "list": name, "key": key, "field": clip(field), "before": before, "after": after}
    location = {"file": record.file, "line": record.line, "place": clip(record.place)}
    return {part: value for part, value in (entry | location).items() if value}


def _summary(record: Record) -> str:
    if len(record.fields) == 1:
        return clip(next(iter(record.fields.values())))
    return clip(", ".join(f"{field} {value}" for field, value in record.fields.items()))
