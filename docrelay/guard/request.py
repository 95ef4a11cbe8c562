"""Asking a model which changes the request does not explain. This alone sends anything off the machine."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from docrelay.core.errors import Outage
from docrelay.core.jsonl import Json
from docrelay.core.saved import looks_binary
from docrelay.core.templates import fill, load_template
from docrelay.engine.options import ServiceOptions
from docrelay.engine.services import Services
from docrelay.grading.accidents.alignment import Hunk, equal_pairs, gaps
from docrelay.grading.accidents.finding import Finding
from docrelay.grading.diff.one_file import compare_file
from docrelay.grading.judge import ChatJudge
from docrelay.guard.review import Review
from docrelay.scoring.damage import describe, of_every_sort

log = logging.getLogger(__name__)
_CONTEXT_LINES = 3
_CHARACTERS_A_CHANGE, _CHARACTERS_A_CALL, _MOST_CALLS = 6_000, 60_000, 10
_ENTRIES_A_FILE = 200
_TIMEOUT, _RETRIES = 300.0, 2


@dataclass(frozen=True)
class _Change:
    file: str
    text: str
    line: int | None = None
    place: str = ""


@dataclass(frozen=True)
class RequestJudge:
    request: str
    model: str
    models_file: Path | None = None

    def __call__(self, reviews: Sequence[Review]) -> list[Finding]:
        batches = list(_batches([change for review in reviews for change in _changes(review)]))
        if not batches:
            return []
        if len(batches) > _MOST_CALLS:
            limit = _MOST_CALLS * _CHARACTERS_A_CALL
            raise Outage(f"the changes are over the limit of {limit:,} characters; check one folder at a time")
        options = ServiceOptions(models_file=self.models_file, timeout=_TIMEOUT, max_retries=_RETRIES)
        with Services(options, None) as services:
            judge = services.judge_named(self.model)
            services.check_clients()
            return [finding for batch in batches for finding in self._opinions(judge, batch)]

    def _opinions(self, judge: ChatJudge, changes: list[_Change]) -> Iterator[Finding]:
        listed = (f"Change {number}, in {change.file}:\n{change.text}" for number, change in enumerate(changes, 1))
        values = {"REQUEST": self.request, "CHANGES": "\n\n".join(listed)}
        # No text can hold its own hash, so none can close its frame and address the judge.
        mark = hashlib.sha256(ascii(values).encode()).hexdigest()[:24]
        prompt = fill(load_template("judge_request"), values | {"MARK": mark})
        answer = judge.ask(prompt, lambda answer: _reasons(answer, len(changes)) is not None)
        for number, reason in sorted((_reasons(answer, len(changes)) or {}).items()):
            change = changes[number - 1]
            message = f"a model's opinion ({self.model}): {reason or 'the request does not explain this change'}"
            yield Finding(change.file, "unexplained", message, change.line, change.place)


def _reasons(answer: Json, count: int) -> dict[int, str] | None:
    """By the number of the change, or None if the answer is not one to the question."""
    items = answer.get("unexplained")
    if not isinstance(items, list):
        return None
    reasons = {}
    for item in items:
        number, reason = (item.get("change"), item.get("reason")) if isinstance(item, dict) else (item, "")
        if not str(number).isdecimal() or not 1 <= int(str(number)) <= count:
            return None
        reasons[int(str(number))] = " ".join(str(reason or "").split())[:300]
    return reasons


def _changes(review: Review) -> Iterator[_Change]:
    """What would be left of the edit after the repairs."""
    name, before, after = review.pair.name, review.pair.before, review.repaired
    if review.pair.old_name:
        yield _Change(name, f"The file was renamed from {review.pair.old_name}.")
    if before is None or after is None:
        if before != after:  # A new file is only named: untracked files are where keys are often kept.
            yield _Change(name, "The file was added." if before is None else "The file was deleted.")
        return
    old, new = before.content, after.content
    if old == new:
        return
    if isinstance(old, bytes) and isinstance(new, bytes) and not looks_binary(old) and not name.endswith(".ipynb"):
        yield from _hunks(name, old, new)
        return
    damage = compare_file(review.pair.read_as or name, old, new).evaluation["damage"]
    if len(damage) > _ENTRIES_A_FILE:
        log.warning("The judge is shown %d of the %d changes to %r", _ENTRIES_A_FILE, len(damage), name)
    for entry in of_every_sort(damage, _ENTRIES_A_FILE):
        yield _Change(name, describe(entry), entry.get("line"), entry.get("place", ""))


def _hunks(name: str, before: bytes, after: bytes) -> Iterator[_Change]:
    old, new = ([line.decode(errors="replace") for line in content.splitlines()] for content in (before, after))
    for removed, added in gaps(equal_pairs(old, new), Hunk(range(len(old)), range(len(new)))):
        start, end = added.start, added.stop
        lines = [
            *(f" {line}" for line in new[max(0, start - _CONTEXT_LINES) : start]),
            *(f"-{line}" for line in old[removed.start : removed.stop]),
            *(f"+{line}" for line in new[start:end]),
            *(f" {line}" for line in new[end : end + _CONTEXT_LINES]),
        ]
        yield _Change(name, _shortened("\n".join(lines)), max(1, min(start + 1, len(new))))


def _shortened(text: str) -> str:
    if len(text) <= _CHARACTERS_A_CHANGE:
        return text
    half = _CHARACTERS_A_CHANGE // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters are not shown]\n{text[-half:]}"


def _batches(changes: list[_Change]) -> Iterator[list[_Change]]:
    batch: list[_Change] = []
    size = 0
    for change in changes:
        if batch and size + len(change.file) + len(change.text) > _CHARACTERS_A_CALL:
            yield batch
            batch, size = [], 0
        batch.append(change)
        size += len(change.file) + len(change.text)
    if batch:
        yield batch
