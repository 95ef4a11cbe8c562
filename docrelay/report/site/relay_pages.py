"""A piece of the site for each relay: its instructions, replies, damage and diffs."""

import hashlib
import json
import os
from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

from docrelay.core.errors import InputError
from docrelay.core.files import AnyFiles, as_shown
from docrelay.core.jsonl import Json
from docrelay.dataset.environment import Environment
from docrelay.grading.grader import Grader
from docrelay.report.analysis import RECORD_SHARES, Analysis, outcome
from docrelay.report.runs import RecordedRelay, Run
from docrelay.report.site.damage_history import DamageHistory
from docrelay.report.site.line_index import LineIndex, Lines, differences, packed, packed_files
from docrelay.report.site.step_pictures import RelayPictures, StepPictures
from docrelay.report.site.whole_damage import Listing, whole_damage
from docrelay.results import published
from docrelay.results.audit_verdicts import read_verdicts
from docrelay.results.blobs import Blobs
from docrelay.results.rows import StepRow, as_object, as_objects, finite
from docrelay.scoring.damage import KINDS

# Each worker holds its parsers and seeds, and two keep up with the process that makes the pages.
_WORKERS = min(2, os.cpu_count() or 1)
_RELAYS_AHEAD = 8


class Page(NamedTuple):
    address: str
    content: Json


class _Relay(NamedTuple):
    """With its texts. `rows` and `files` are by step."""

    run: Run
    relay: RecordedRelay
    rows: dict[int, StepRow]
    files: dict[int, AnyFiles]
    environment: Environment | None
    judged: dict[str, dict[str, Json]]


class Turn(NamedTuple):
    role: str
    text: str


def address(run: Run, relay: RecordedRelay) -> str:
    """The same whenever the site is written, and safe as a file's name."""
    # Only a name that holds its folder tells apart the same relay in two folders.
    folder = run.name if run.name.endswith(f"; {run.folder.path}]") else ""
    parts = [run.model, run.distractors, run.protocol, relay.id, folder]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def relay_pages(analysis: Analysis, *, with_pictures: bool = True) -> Iterator[Page]:
    """While worker processes list and draw the damage of the next few relays, this one makes the page of the last."""
    waiting: deque[tuple[_Relay, Future[tuple[dict[int, Listing], RelayPictures]]]] = deque()
    with ThreadPoolExecutor(_WORKERS) as threads, closing(Grader()) as grader:
        pictures = StepPictures(grader.pool)

        def examine(found: _Relay) -> tuple[dict[int, Listing], RelayPictures]:
            damage = whole_damage(found.rows, found.files, found.environment, grader)
            return damage, pictures.draw(found.rows, found.files, found.environment if with_pictures else None)

        for found in _relays(analysis):
            waiting.append((found, threads.submit(examine, found)))
            if len(waiting) > _RELAYS_AHEAD:
                oldest, examined = waiting.popleft()
                yield from _pages(oldest, *examined.result())
        for found, examined in waiting:
            yield from _pages(found, *examined.result())


def _pages(found: _Relay, damage: dict[int, Listing], pictures: RelayPictures) -> Iterator[Page]:
    page = _page(found, damage)
    yield Page(page.address, page.content | {"pictures": pictures.names})
    for name, packed_view in pictures.pieces.items():
        yield Page(name, {"packed": packed_view})


def _relays(analysis: Analysis) -> Iterator[_Relay]:
    """Reads the rows a second time, holding only those of relays that have more to come."""
    for folder in dict.fromkeys(run.folder for run in analysis.runs):
        runs = [run for run in analysis.runs if run.folder == folder]
        waiting = {(run.model, run.distractors, relay.id): (run, relay) for run in runs for relay in run.relays}
        held: dict[tuple[str, bool, str], dict[int, StepRow]] = defaultdict(dict)
        judged = read_verdicts(folder)
        for row in folder.steps():
            key = (row.model, row.distractors, row.relay_id)
            if key not in waiting:
                continue
            run, relay = waiting[key]
            if row.number in relay.steps:  # A run that is going on has rows that the figures do not.
                held[key].setdefault(row.number, row)
            if len(held[key]) == len(relay.steps):
                del waiting[key]
                environment, rows = analysis.environment(run, relay.sample_id), held.pop(key)
                files = {k: _document(step, environment, folder.blobs) for k, step in rows.items()}
                yield _Relay(run, relay, rows, files, environment, judged)


def _page(found: _Relay, damage: dict[int, Listing]) -> Page:
    run, relay, rows, files, environment, judged = found
    texts = LineIndex()
    documents: dict[int, dict[str, Lines]] = {0: texts.add_files(as_shown(environment.seed))} if environment else {}
    harms = DamageHistory()
    steps = []
    for k, row in sorted(rows.items()):
        state = environment.state(row.target_state_id) if environment else None
        documents[k] = texts.add_files(as_shown(files[k]))
        # A forward step is set against its input, and a backward one against where its round trip began.
        earlier = row.forward_number - 1
        bases = (earlier, 0) if row.forward else (0, earlier)
        steps.append(
            outcome(relay, k)
            | _facts(row)
            | _findings(row)
            | harms.add(k, documents[k], damage.get(k))
            | {
                "instruction": row.instruction or _instruction(row, relay, environment),
                "operations": (state.semantic_operations or []) if state and row.forward else [],
                "reply": packed(texts.add(row.reply)),
                "reasoning": packed(texts.add(row.reasoning)),
                "trajectory": [
                    {"role": role, "text": packed(texts.add(text))} for role, text in _trajectory(row) if text
                ],
                "files": packed_files(documents[k]),
                "diffs": [
                    {"against": base, "files": differences(documents[base], documents[k])}
                    for base in dict.fromkeys(bases)
                    if base in documents
                ],
                "distractors": _distractors(row, environment, run.folder.blobs, texts) if environment else None,
                "verdicts": [
                    {key: str(verdict.get(key, "")) for key in ("judge_model", "verdict", "reason")}
                    for verdict in judged.get(row.response_id, {}).values()
                ],
            }
        )
    content = {
        "name": environment and environment.sample_name,
        "credit": _credit(environment) if environment else [],
        "seed": packed_files(documents[0]) if environment else None,
        "steps": steps,
        "lines": texts.lines,
        "harms": harms.entries,
    }
    return Page(address(run, relay), content)


def _credit(environment: Environment) -> list[str]:
    values = [environment.metadata.get(key) for key in ("context_origin_url", "context_license")]
    return [str(value) for value in values if value]


def _document(row: StepRow, environment: Environment | None, blobs: Blobs) -> AnyFiles:
    try:
        if environment and environment.state(row.target_state_id):
            return environment.compared(row.document(environment, blobs))
        return row.returned_files(blobs)
    except InputError:
        return {}


def _distractors(row: StepRow, environment: Environment, blobs: Blobs, texts: LineIndex) -> Json | None:
    """Those that the step changed or removed, before and after."""
    names = [name for name in row.harmed_distractors if name in environment.distractors]
    if not names:
        return None
    try:
        returned = row.returned_files(blobs, row.target_state(environment).names)
    except InputError:
        return None
    before = texts.add_files(as_shown({name: environment.distractors[name] for name in names}))
    after = texts.add_files(as_shown({name: returned[name] for name in names if name in returned}))
    return {"before": packed_files(before), "after": packed_files(after), "pairs": differences(before, after)}


def _instruction(row: StepRow, relay: RecordedRelay, environment: Environment | None) -> str | None:
    edit = environment.edit_to(relay.edit_at(row.forward_number)) if environment else None
    if edit is None:
        return None
    return edit.forward if row.forward else edit.backward


def _facts(row: StepRow) -> Json:
    return {
        "tokens": row.figure("total_tokens"),
        "usd": row.usd,
        "seconds": row.figure("llm_latency"),
        "failure": row.failure,
        "repairs": row.figure("repairs"),
        "harmed_distractors": row.harmed_distractors,
        "answered_by": row.answered_by,
    }


def _findings(row: StepRow) -> Json:
    evaluation = row.evaluation
    counts = evaluation.get("damage_counts")
    figures = {name: finite(value) for name, value in evaluation.items() if name not in RECORD_SHARES}
    return {
        "detail": str(evaluation.get("detailed_error") or evaluation.get("scorer_error") or ""),
        "damage_counts": [(kind, finite(counts.get(kind)) or 0) for kind in KINDS] if isinstance(counts, dict) else [],
        "components": [(name, figure) for name, figure in figures.items() if figure is not None],
    }


def _trajectory(row: StepRow) -> list[Turn]:
    if not row.trajectory:
        return [Turn("tool call", _readable(call)) for call in published.tool_calls(row)]
    turns = []
    for message in row.trajectory:
        turns.append(Turn(str(message.get("role", "")), _readable(message.get("content") or "")))
        for call in as_objects(message.get("tool_calls")):
            function = as_object(call.get("function"))
            arguments = _arguments(function.get("arguments")) or "(no arguments)"
            turns.append(Turn(f"calls {function.get('name')}", arguments))
    return turns


def _arguments(text: object) -> str:
    try:
        values = json.loads(str(text))
    except (ValueError, RecursionError):
        return str(text)
    if not isinstance(values, dict):
        return str(text)
    shown = {name: _readable(value) for name, value in values.items()}
    return "\n".join(f"{name}:" + ("\n" if "\n" in value else " ") + value for name, value in shown.items())


def _readable(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=1, ensure_ascii=False)
