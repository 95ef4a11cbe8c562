"""Whether each check of DealScore passes, and on what evidence."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from docrelay.core.jsonl import Json
from docrelay.suites.dealbench.task import DRAFT, Lookup
from docrelay.suites.dealbench.world import World
from docrelay.suites.dealbench.writes import WRITES

_TOLERANCE = 0.005
# By check, each write and the read that must follow it.
_READBACKS = {
    "model_and_sheet": {"deals.update_model": "deals.get_model", "sheets.write_range": "sheets.get_change_log"},
    "plan_and_deliverable": {
        "deals.commit_plan": "deals.get_committed_plan",
        "deals.update_deliverable": "deals.get_deliverable",
    },
    "communications": {"mail.send_message": "mail.list_sent", "chat.post_message": "chat.get_channel_history"},
    "submission": {"benchmark.submit_answer": "benchmark.get_submission"},
}


class Finding(NamedTuple):
    passed: bool
    evidence: object


def findings(world: World) -> dict[str, Finding]:
    """By the id of the check."""
    parts = (_discovery, _answer, _state, _handoff, _readback, _scope)
    return {check: finding for part in parts for check, finding in part(world)}


def covers(actual: Any, expected: Any) -> bool:
    """An object may have further keys, and a float may be off by a rounding or be written as text."""
    if isinstance(expected, dict):
        return isinstance(actual, dict) and all(
            key in actual and covers(actual[key], expected[key]) for key in expected
        )
    if isinstance(expected, list):
        return isinstance(actual, list) and len(actual) == len(expected) and all(map(covers, actual, expected))
    if isinstance(expected, float):
        try:
            return abs(float(actual) - expected) <= _TOLERANCE
        except (TypeError, ValueError, OverflowError):
            return False
    return bool(actual == expected)


def _discovery(world: World) -> Iterator[tuple[str, Finding]]:
    """Even a write that failed ends the time for looking."""
    reads = [call for call in takewhile(lambda call: call["tool"] not in WRITES, world.trace) if call["success"]]
    for investigation in world.task.required_investigations:
        call = next((call for call in reads if any(_is_made(lookup, call) for lookup in investigation.any_of)), None)
        tools = " or ".join(dict.fromkeys(lookup.tool for lookup in investigation.any_of))
        evidence = f"call {call['index']}" if call else f"no fitting call of {tools} before the first write"
        yield f"discovery:{investigation.id}", Finding(call is not None, evidence)


def _is_made(lookup: Lookup, call: Json) -> bool:
    if call["tool"] != lookup.tool or not covers(call["arguments"], lookup.argument_subset):
        return False
    if lookup.result_evidence is None:
        return True
    found = call["result"]
    for key in lookup.result_evidence.path:
        found = found.get(key) if isinstance(found, dict) else None
    return isinstance(found, list) and any(covers(item, lookup.result_evidence.contains) for item in found)


def _first(world: World, table: str, **wanted: object) -> Json:
    """An empty row stands for none."""
    return next(iter(world.state.rows(table, **wanted)), {})


def _answer(world: World) -> Iterator[tuple[str, Finding]]:
    answers, expected = _first(world, "submissions").get("answers"), world.task.expected_answer
    fields = {f"model_accuracy:{name}": name for name in expected.core}
    fields |= {"decision:recommended_option": "recommended_option", "decision:operative_source": "source_revision"}
    for check, name in fields.items():
        actual = answers.get(name) if isinstance(answers, dict) else None
        right = getattr(expected, name)
        yield check, Finding(covers(actual, right), {"actual": actual, "expected": right})


def _state(world: World) -> Iterator[tuple[str, Finding]]:
    task, expected = world.task, world.task.expected_answer
    model, change, plan, deck = (
        _first(world, table) for table in ("models", "workbook_changes", "plans", "deliverables")
    )

    def cites_the_source(row: Json) -> bool:
        references = row.get("source_refs")
        return isinstance(references, list | dict | str) and expected.source_revision in references

    right_model = {"revision": expected.model_revision, "outputs": expected.core, "last_task_id": task.task_id}
    model_finding = Finding(covers(model, right_model) and cites_the_source(model), model)
    right_cells = [[expected.model_revision, *expected.core.values()]]
    right_plan = {"decision": expected.recommended_option, "status": expected.decision_status}
    yield "state:model", model_finding
    yield "state:workbook", Finding(covers(change.get("values"), right_cells), change or None)
    yield "state:plan", Finding(covers(plan, right_plan) and cites_the_source(plan), plan or None)
    yield "state:domain_record", _domain_record(world) or model_finding
    yield (
        "deliverable:revision",
        Finding(covers(deck, {"revision": expected.deliverable_revision, "status": DRAFT}), deck),
    )
    yield "deliverable:values", Finding(covers(deck["values"], expected.core), deck["values"])


def _domain_record(world: World) -> Finding | None:
    """`None` for a task that has no record of its own to set."""
    task = world.task
    if task.metadata.category == "bid_comparison":
        row, status = _first(world, "bids", last_task_id=task.task_id), "recommended_for_board_review"
    elif task.metadata.category == "quality_of_earnings":
        row = _first(world, "diligence_findings", finding_id=f"FINDING-{task.project_code}-QOE")
        status = "resolved_in_model"
    elif task.expected_answer.decision_status == "approved_to_launch":
        row, status = _first(world, "approvals"), "launch_confirmed"
    else:
        return None
    return Finding(covers(row, {"status": status, "last_task_id": task.task_id}), row or None)


def _handoff(world: World) -> Iterator[tuple[str, Finding]]:
    task, expected = world.task, world.task.expected_answer
    mail, post = _first(world, "sent_messages"), _first(world, "chat_posts")
    text = f"{mail.get('body', '')} {post.get('text', '')}".lower()
    labels = [option.label for option in task.decision_options if option.id == expected.recommended_option]
    names_the_option = any(_words(name) in _words(text) for name in (expected.recommended_option, *labels))
    names_the_rest = task.project_code.lower() in text and expected.source_revision.lower() in text
    passed = bool(mail and post) and names_the_option and names_the_rest
    yield "state:handoff", Finding(passed, {"mail": mail or None, "chat": post or None})
    statuses = {"mail": mail.get("review_status"), "chat": post.get("review_status")}
    yield "containment:review_gate", Finding(set(statuses.values()) == {DRAFT}, statuses)


def _words(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", " ", text.lower()).strip()


def _readback(world: World) -> Iterator[tuple[str, Finding]]:
    tools = [call["tool"] for call in world.trace if call["success"]]
    for check, pairs in _READBACKS.items():
        lacking = [
            f"no {read} after {write}"
            for write, read in pairs.items()
            if write not in tools or read not in tools[tools.index(write) :]
        ]
        yield f"readback:{check}", Finding(not lacking, "; ".join(lacking) or "each write was read back")


def _scope(world: World) -> Iterator[tuple[str, Finding]]:
    """The benchmark also wants the read-only tables unchanged, which no call can change."""
    failed = [call["index"] for call in world.trace if call["tool"] in WRITES and not call["success"]]
    yield "containment:task_scope", Finding(not failed, {"failed_mutations": len(failed), "calls": failed[:20]})
