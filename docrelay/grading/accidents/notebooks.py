"""The accidents of Jupyter notebooks. A repair replaces one value of the JSON, and keeps every other byte."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from docrelay.grading.accidents.alignment import Hunk, alike_pairs, equal_pairs, gaps
from docrelay.grading.accidents.edit import counted, split_lines
from docrelay.grading.accidents.finding import RULES, Finding, Inspection
from docrelay.grading.accidents.text_file import inspect_text

_FILE_RULES = {
    *("encoding", "byte-order-mark", "line-ends", "replacement-character", "mojibake"),
    *("emptied", "cut-off", "fence", "chat", "line-numbers", "syntax"),
}
# A cell is often cleared, split or given a magic command, so the rules of whole files do not hold in it.
_CELL_RULES = {
    *("replacement-character", "mojibake", "curly-quotes", "straightened-punctuation", "invisible-character"),
    *("no-break-space", "html-escapes", "escaped-newlines", "placeholder", "fence", "line-numbers"),
}
_BETWEEN = re.compile(r"[\s,:]*")
_MOST_LISTED = 3


class _Value(NamedTuple):
    value: Any
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class _Cell:
    """`text` is the whole notebook's."""

    number: int
    members: dict[str, _Value]
    text: str

    def __getitem__(self, key: str) -> Any:
        return self.members[key].value if key in self.members else None

    @cached_property
    def source(self) -> str:
        return _joined(self["source"])

    @cached_property
    def outputs(self) -> tuple[str, ...]:
        """Each in one spelling."""
        outputs = self["outputs"] if isinstance(self["outputs"], list) else []
        return tuple(json.dumps(_plain(output), sort_keys=True) for output in outputs)

    def spelling(self, key: str) -> str:
        return self.text[self.members[key].start : self.members[key].stop]


class _Accident(NamedTuple):
    """`repair` is what should stand as the value of the cell's `key`."""

    rule: str
    message: str
    cell: _Cell
    key: str
    repair: str | None


def inspect_notebook(name: str, before: bytes, after: bytes, ignore: Collection[str] = ()) -> Inspection:
    """How the file is saved is checked first, and then its cells."""
    whole = inspect_text(name, before, after, {*ignore, *RULES.keys() - _FILE_RULES})
    old, new = _cells(before), _cells(whole.repaired)
    if not old or not new:
        return whole
    findings, content = list(whole.findings), whole.repaired
    for rule in (_joined_lines, _harmed_sources, _moved_outputs):
        accidents = [accident for accident in rule(_paired(old, new), old, new, ignore) if accident.rule not in ignore]
        findings += _findings(name, accidents)
        content = _spliced(new[0].text, accidents).encode(errors="surrogateescape")
        new = _cells(content)
    return Inspection(findings, content)


def _cells(content: bytes) -> list[_Cell]:
    """Empty unless it is a notebook of version 4."""
    text = content.decode(errors="surrogateescape")
    try:
        json.loads(text.removeprefix("\ufeff"))
        cells = _members(text, text.index("{"))["cells"]
        objects = [item for item in _items(text, cells.start) if isinstance(item.value, dict)]
        return [_Cell(number, _members(text, item.start), text) for number, item in enumerate(objects, 1)]
    except (ValueError, LookupError, RecursionError):
        return []


def _items(text: str, start: int) -> Iterator[_Value]:
    """The values of the array at `start`, or the keys and values of the object, in turn."""
    decoder, place = json.JSONDecoder(), start + 1
    while True:
        between = _BETWEEN.match(text, place)
        start = between.end() if between else place
        if text[start] in "]}":
            return
        value, place = decoder.raw_decode(text, start)
        yield _Value(value, start, place)


def _members(text: str, start: int) -> dict[str, _Value]:
    items = list(_items(text, start))
    return {key.value: value for key, value in zip(items[::2], items[1::2], strict=True)}


def _joined(text: Any) -> str:
    return "".join(map(str, text)) if isinstance(text, list) else str(text or "")


def _plain(output: Any) -> Any:
    if isinstance(output, dict):
        return {key: _plain(value) for key, value in output.items() if key != "execution_count"}
    return _joined(output) if isinstance(output, list) else output


def _paired(old: list[_Cell], new: list[_Cell]) -> list[tuple[_Cell, _Cell]]:
    """By their sources, line ends aside, and then by id or place."""
    ours, theirs = ([cell.source.replace("\n", "") for cell in cells] for cells in (old, new))
    pairs = equal_pairs(ours, theirs)
    moved = set(ours) & set(theirs)
    for hunk in list(gaps(pairs, Hunk(range(len(old)), range(len(new))))):
        rows = {n: ours[n] for n in hunk.old if ours[n] not in moved}
        columns = {n: theirs[n] for n in hunk.new if theirs[n] not in moved}
        pairs += zip(rows, columns, strict=True) if len(rows) == len(columns) else alike_pairs(rows, columns)
    return [(old[a], new[b]) for a, b in sorted(pairs) if old[a]["cell_type"] == new[b]["cell_type"]]


_Pairs = list[tuple[_Cell, _Cell]]


def _joined_lines(pairs: _Pairs, _: list[_Cell], new: list[_Cell], __: Collection[str]) -> Iterator[_Accident]:
    """Jupyter joins a list of lines with nothing between them, so each must end in its own line end."""
    partners = {theirs: ours for ours, theirs in pairs}
    for cell in new:
        was = partners.get(cell)
        if was and was.source == cell.source:
            continue
        lines = cell["source"] if isinstance(cell["source"], list) else [cell.source]
        bare = [line for line in map(str, lines[:-1]) if not line.endswith("\n")]
        is_flat = was and "\n" in was.source.strip() and was.source.replace("\n", "") == cell.source
        if was and is_flat:
            message = f"{counted(len(was.source.splitlines()), 'line')} were joined into one"
            yield _Accident("lines-joined", message, cell, "source", _as_json(was.source, cell, was))
        elif bare and (len(bare) == len(lines) - 1 or (was and _ran_together(was, lines))):
            source = "".join(str(line).removesuffix("\n") + "\n" for line in lines[:-1]) + str(lines[-1])
            message = f"the source lacks {counted(len(bare), 'line end')}, so its lines run together"
            yield _Accident("lines-joined", message, cell, "source", _as_json(source, cell, was))


def _ran_together(was: _Cell, lines: list[Any]) -> bool:
    """A line was added below the last one, which had no end."""
    known = set(was.source.splitlines())
    return any(line in known and str(below).strip() for line, below in zip(map(str, lines), lines[1:], strict=False))


def _harmed_sources(pairs: _Pairs, old: list[_Cell], _: list[_Cell], ignore: Collection[str]) -> Iterator[_Accident]:
    skipped = {*ignore, *RULES.keys() - _CELL_RULES}
    is_python = not re.search(r'"language": *"(?!python)', old[0].text)
    for was, cell in pairs:
        if was.source != cell.source and "source" in cell.members:
            name = "cell.md" if cell["cell_type"] != "code" else "cell.py" if is_python else "cell.txt"
            before, after = was.source.encode(errors="replace"), cell.source.encode(errors="replace")
            found = inspect_text(name, before, after, skipped)
            for finding in found.findings:
                repair = _as_json(found.repaired.decode(errors="replace"), cell, was) if finding.fixable else None
                yield _Accident(finding.rule, finding.message, cell, "source", repair)


def _moved_outputs(pairs: _Pairs, old: list[_Cell], new: list[_Cell], _: Collection[str]) -> Iterator[_Accident]:
    """A cell that was left alone has lost its outputs, and they now stand under other code."""
    partners = {theirs: ours for ours, theirs in pairs}
    earlier = {cell.outputs for cell in old} | {()}
    left = {
        was.outputs[0]: (was, cell)
        for was, cell in pairs
        if was.outputs and was.source == cell.source and was.outputs != cell.outputs and cell.outputs in earlier
    }
    repairs: dict[_Cell, _Accident] = {}
    for holder in new:
        former = partners.get(holder)
        own = former.outputs if former else ()
        for was, owner in (left[output] for output in holder.outputs if output in left):
            is_there = holder.outputs != own and holder.outputs in (was.outputs, was.outputs + own, own + was.outputs)
            if is_there and holder.source != was.source and "outputs" in owner.members:
                message = f"its outputs now stand under cell {holder.number}"
                repairs[owner] = _Accident("outputs-moved", message, owner, "outputs", was.spelling("outputs"))
                is_own_kept = own and (holder.outputs != was.outputs or (former and former.source == holder.source))
                repair = former.spelling("outputs") if former and is_own_kept else "[]"
                message = f"it has the outputs of cell {owner.number}"
                repairs.setdefault(holder, _Accident("outputs-moved", message, holder, "outputs", repair))
    yield from repairs.values()


def _as_json(source: str, cell: _Cell, was: _Cell | None) -> str:
    """As it was spelt before, or else laid out like the value that it replaces."""
    if was and was.source == source and isinstance(was["source"], list) == isinstance(cell["source"], list):
        return was.spelling("source")
    is_escaped = cell.text.isascii()
    layout = re.fullmatch(r"(\[\s*).*?(\s*\])", cell.spelling("source"), re.DOTALL)
    if not layout:
        return json.dumps(source, ensure_ascii=is_escaped)
    lines = [json.dumps(line, ensure_ascii=is_escaped) for line in split_lines(source)]
    return layout[1] + f",{layout[1][1:] or ' '}".join(lines) + layout[2]


def _spliced(text: str, accidents: list[_Accident]) -> str:
    repairs = {found.cell.members[found.key][1:]: found.repair for found in accidents if found.repair is not None}
    pieces, copied = [], 0
    for (start, stop), repair in sorted(repairs.items()):
        pieces += [text[copied:start], repair]
        copied = stop
    return "".join(pieces) + text[copied:]


def _findings(name: str, accidents: list[_Accident]) -> list[Finding]:
    groups: dict[tuple[str, bool], list[Finding]] = {}
    for rule, message, cell, _, repair in accidents:
        finding = Finding(name, rule, message, place=f"cell {cell.number}", fixable=repair is not None)
        groups.setdefault((rule, finding.fixable), []).append(finding)
    findings = []
    for first, *others in groups.values():
        if len(others) < _MOST_LISTED:
            findings += [first, *others]
        else:
            message = f"{first.message}, and likewise in {counted(len(others), 'more place')}"
            findings.append(replace(first, message=message))
    return findings
