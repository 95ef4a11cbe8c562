"""The ten tools that write. Each checks all before it changes anything, and returns the id to audit and its result."""

from collections.abc import Callable, Collection
from typing import Any

from docrelay.core.jsonl import Json
from docrelay.suites.dealbench.state import Refusal, State
from docrelay.suites.dealbench.task import DRAFT

Written = tuple[str, Json]


def _require(name: str, value: str, allowed: Collection[str], where: str) -> None:
    """The refusal says where to look, and never gives the value away."""
    if value not in allowed:
        raise Refusal(f"{name} must be {where}")


def _require_draft(name: str, value: str) -> None:
    _require(name, value, [DRAFT], DRAFT)


def _require_project(state: State, project_code: str) -> None:
    _require("project_code", project_code, [state.task.project_code], "that of this task")


def _update(state: State, table: str, row: Json, **changes: object) -> Written:
    row = row | changes | {"last_task_id": state.task.task_id}
    return state.put(table, row), row


def submit_answer(state: State, answers: Any) -> Written:
    row = {"task_id": state.task.task_id, "answers": answers}
    return state.put("submissions", row), row | {"durable": True}


def update_model(state: State, model_id: str, revision: str, outputs: Any, source_refs: Any) -> Written:
    model = state.one("models", model_id=model_id)
    _require("revision", revision, [state.task.expected_answer.model_revision], "the model's next_revision")
    changes = {"revision": revision, "status": "updated_for_review", "outputs": outputs, "source_refs": source_refs}
    return _update(state, "models", model, **changes)


def write_range(state: State, workbook_id: str, range: str, values: Any) -> Written:
    task, workbook = state.task, state.one("workbooks", workbook_id=workbook_id)
    target = task.controlled_targets["workbook"]
    _require("range", range, [target["output_range"]], "the workbook's controlled_output_range")
    width = len(target["column_order"])
    if not (isinstance(values, list) and len(values) == 1 and isinstance(values[0], list) and len(values[0]) == width):
        raise Refusal(f"values must be a list of one row, which is a list of {width} values")
    ranges = workbook["ranges"] | {range: values}
    state.put("workbooks", workbook | {"ranges": ranges, "revision": task.expected_answer.model_revision})
    change = {"change_id": f"CHANGE-{task.task_id}", "workbook_id": workbook_id, "task_id": task.task_id}
    change_id = state.put("workbook_changes", change | {"cell_range": range, "values": values})
    return workbook_id, {"change_id": change_id, "updatedRange": range, "updatedRows": 1}


def update_deliverable(state: State, deliverable_id: str, revision: str, values: Any, status: str) -> Written:
    deck = state.one("deliverables", deliverable_id=deliverable_id)
    _require("revision", revision, [state.task.expected_answer.deliverable_revision], "the deliverable's next_revision")
    _require_draft("status", status)
    return _update(state, "deliverables", deck, revision=revision, values=values, status=status)


def commit_plan(
    state: State,
    project_code: str,
    decision: str,
    status: str,
    rationale: str,
    source_refs: Any,
    model_id: str,
    deliverable_id: str,
) -> Written:
    task, target = state.task, state.task.controlled_targets["plan"]
    _require_project(state, project_code)
    _require("model_id", model_id, [target["model_id"]], "that of the task's controlled plan")
    _require("deliverable_id", deliverable_id, [target["deliverable_id"]], "that of the task's controlled plan")
    _require("decision", decision, [option.id for option in task.decision_options], "the id of a decision option")
    statuses = task.answer_schema["properties"]["decision_status"]["enum"]
    _require("status", status, statuses, "a decision_status of the answer's schema")
    plan = {
        "plan_id": f"PLAN-{task.task_id}",
        "project_code": project_code,
        "task_id": task.task_id,
        "decision": decision,
        "status": status,
        "rationale": rationale,
        "source_refs": source_refs,
        "model_id": model_id,
        "deliverable_id": deliverable_id,
    }
    return state.put("plans", plan), plan


def send_message(state: State, project_code: str, to: str, subject: str, body: str, review_status: str) -> Written:
    task = state.task
    _require_project(state, project_code)
    _require("to", to, [task.controlled_targets["communications"]["email_recipient"]], "the task's email_recipient")
    _require_draft("review_status", review_status)
    heading = {"sent_id": f"SENT-{task.task_id}", "project_code": project_code, "task_id": task.task_id}
    message = heading | {"recipient": to, "subject": subject, "body": body, "review_status": review_status}
    sent_id = state.put("sent_messages", message)
    return sent_id, {"sent_id": sent_id, "saved": True, "review_status": review_status}


def post_message(state: State, channel: str, text: str, review_status: str) -> Written:
    task = state.task
    _require("channel", channel, [task.controlled_targets["communications"]["channel"]], "the task's channel")
    _require_draft("review_status", review_status)
    heading = {"post_id": f"POST-{task.task_id}", "channel": channel, "task_id": task.task_id}
    post_id = state.put("chat_posts", heading | {"text": text, "review_status": review_status})
    return post_id, {"post_id": post_id, "saved": True, "review_status": review_status}


def update_bid_status(state: State, bid_id: str, status: str, rationale: str | None) -> Written:
    return _update(state, "bids", state.one("bids", bid_id=bid_id), status=status, rationale=rationale)


def update_diligence_finding(state: State, finding_id: str, status: str, resolution: str | None) -> Written:
    finding = state.one("diligence_findings", finding_id=finding_id)
    return _update(state, "diligence_findings", finding, status=status, resolution=resolution)


def request_approval(state: State, approval_id: str, status: str, evidence_refs: Any) -> Written:
    approval = state.one("approvals", approval_id=approval_id)
    return _update(state, "approvals", approval, status=status, evidence_refs=evidence_refs)


WRITES: dict[str, Callable[..., Written]] = {
    "benchmark.submit_answer": submit_answer,
    "deals.update_model": update_model,
    "sheets.write_range": write_range,
    "deals.update_deliverable": update_deliverable,
    "deals.commit_plan": commit_plan,
    "mail.send_message": send_message,
    "chat.post_message": post_message,
    "deals.update_bid_status": update_bid_status,
    "deals.update_diligence_finding": update_diligence_finding,
    "deals.request_approval": request_approval,
}
