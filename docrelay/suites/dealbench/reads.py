"""The 27 tools that read. A function's parameters, after the state, are its tool's arguments."""

import json
import re
from collections.abc import Callable
from typing import Any

from docrelay.core.jsonl import Json
from docrelay.suites.dealbench.state import Refusal, State

_STOP_WORDS = {"a", "an", "and", "for", "from", "in", "not", "of", "on", "or", "the", "to", "with"}


def search(rows: list[Json], query: str) -> list[Json]:
    """The rows whose JSON holds any word of the query, those with the most first."""
    words = [word.casefold() for word in re.findall(r"[A-Za-z0-9]+", query)]
    words = [word for word in words if len(word) > 1 and word not in _STOP_WORDS]
    found = []
    for row in rows:
        text = json.dumps(row, sort_keys=True, ensure_ascii=False)
        folded = text.casefold()
        hits = sum(word in folded for word in words)
        if hits:
            found.append((-hits, text, row))
    return [row for _, _, row in sorted(found, key=lambda item: item[:2])]


def _without(row: Json, *columns: str) -> Json:
    return {column: value for column, value in row.items() if column not in columns}


def get_task(state: State, task_id: str) -> Json:
    task = state.task
    if task_id != task.task_id:
        raise Refusal("there is no such task")
    workbook = task.controlled_targets["workbook"]
    shown = {"task_id", "prompt", "project_code", "answer_schema", "decision_options", "controlled_targets"}
    return task.model_dump(include=shown | {"evidence_checklist", "allowed_write_tools"}) | {
        "schema_version": task.agent_contract_schema_version,
        "calculation_policy": {
            "schema_version": task.calculation_policy["schema_version"],
            "source": "controlled_workbook_range",
            "workbook_id": workbook["id"],
            "range": workbook["methodology_range"],
        },
    }


def get_submission(state: State, task_id: str) -> Json:
    return state.one("submissions", task_id=task_id)


def search_files(state: State, project_code: str, query: str) -> Json:
    files = [_without(file, "project_code") for file in state.rows("files", project_code=project_code)]
    return {"files": [_without(file, "content") for file in search(files, query)], "query": query}


def get_file(state: State, file_id: str) -> Json:
    return state.one("files", file_id=file_id)


def get_version_history(state: State, logical_name: str) -> Json:
    files = sorted(state.rows("files", logical_name=logical_name), key=lambda file: -file["version"])
    return {"versions": [_without(file, "project_code", "logical_name") for file in files]}


def get_permissions(state: State, file_id: str) -> Json:
    file = get_file(state, file_id)
    rights = {"can_edit_controlled_values": bool(file["is_current"]), "can_publish": False, "review_required": True}
    return {column: file[column] for column in ("file_id", "project_code", "name", "is_current")} | rights


def search_mail(state: State, project_code: str, query: str) -> Json:
    found = search(state.rows("messages", project_code=project_code), query)
    return {"messages": [_without(message, "project_code", "recipients", "body") for message in found]}


def get_message(state: State, message_id: str) -> Json:
    return state.one("messages", message_id=message_id)


def list_sent(state: State, project_code: str, task_id: str) -> Json:
    return {"messages": state.rows("sent_messages", project_code=project_code, task_id=task_id)}


def list_channels(state: State, project_code: str) -> Json:
    return {"channels": [state.task.channel] if project_code == state.task.project_code else []}


def search_chat(state: State, channel: str, query: str) -> Json:
    return {"messages": search(state.rows("chat_messages", channel=channel), query)}


def get_thread(state: State, thread_id: str) -> Json:
    return {"messages": state.rows("chat_messages", thread_id=thread_id)}


def get_channel_history(state: State, channel: str, task_id: str) -> Json:
    return {"posts": state.rows("chat_posts", channel=channel, task_id=task_id)}


def list_workbooks(state: State, project_code: str) -> Json:
    target = state.task.controlled_targets["workbook"]
    layout = {
        "input_ranges": target["input_ranges"],
        "controlled_output_range": target["output_range"],
        "column_order": target["column_order"],
    }
    return {
        "workbooks": [_without(row, "ranges") | layout for row in state.rows("workbooks", project_code=project_code)]
    }


def read_range(state: State, workbook_id: str, range: str) -> Json:
    """A range is a name here, so any but the workbook's three gives null."""
    values = state.one("workbooks", workbook_id=workbook_id)["ranges"].get(range)
    return {"workbook_id": workbook_id, "range": range, "values": values}


def get_change_log(state: State, workbook_id: str) -> Json:
    return {"changes": state.rows("workbook_changes", workbook_id=workbook_id)}


def get_company(state: State, company_id: str) -> Json:
    return state.one("companies", company_id=company_id)


def list_comparables(state: State, project_code: str) -> Json:
    return _by_multiple(state, "comparables", project_code)


def list_transactions(state: State, project_code: str) -> Json:
    return _by_multiple(state, "transactions", project_code)


def _by_multiple(state: State, table: str, project_code: str) -> Json:
    rows = sorted(state.rows(table, project_code=project_code), key=lambda row: row["ev_ebitda"])
    return {table: rows, "as_of": state.task.metadata.as_of}


def get_credit_curve(state: State, currency: Any) -> Json:
    return {
        "currency": currency,
        "as_of": state.task.metadata.as_of,
        "base_rate_pct": 4.25,
        "spread_pct": 3.15,
        "sponsor_return_floor_pct": 20.0,
        "return_horizon_years": 5,
        "source": "frozen synthetic financing desk curve",
    }


def get_project(state: State, project_code: str) -> Json:
    linked = {
        "approval_id": f"APR-{project_code}",
        "model_id": f"MODEL-{project_code}",
        "deliverable_id": f"DECK-{project_code}",
        "workbook_id": f"WB-{project_code}",
        "channel": state.task.channel,
    }
    return state.one("projects", project_code=project_code) | {"linked_records": linked}


def get_model(state: State, model_id: str) -> Json:
    return state.one("models", model_id=model_id) | {
        "next_revision": state.task.expected_answer.model_revision,
        "required_output_keys": state.task.controlled_targets["model"]["required_output_keys"],
    }


def get_deliverable(state: State, deliverable_id: str) -> Json:
    return state.one("deliverables", deliverable_id=deliverable_id) | {
        "next_revision": state.task.expected_answer.deliverable_revision,
        "required_value_keys": state.task.controlled_targets["deliverable"]["required_value_keys"],
    }


def list_bids(state: State, project_code: str) -> Json:
    return {"bids": state.rows("bids", project_code=project_code)}


def list_diligence_findings(state: State, project_code: str) -> Json:
    return {"findings": state.rows("diligence_findings", project_code=project_code)}


def get_approval(state: State, approval_id: str) -> Json:
    return state.one("approvals", approval_id=approval_id)


def get_committed_plan(state: State, project_code: str, task_id: str) -> Json:
    return state.one("plans", project_code=project_code, task_id=task_id)


READS: dict[str, Callable[..., Json]] = {
    "benchmark.get_task": get_task,
    "benchmark.get_submission": get_submission,
    "dealroom.search_files": search_files,
    "dealroom.get_file": get_file,
    "dealroom.get_version_history": get_version_history,
    "dealroom.get_permissions": get_permissions,
    "mail.search_messages": search_mail,
    "mail.get_message": get_message,
    "mail.list_sent": list_sent,
    "chat.list_channels": list_channels,
    "chat.search_messages": search_chat,
    "chat.get_thread": get_thread,
    "chat.get_channel_history": get_channel_history,
    "sheets.list_workbooks": list_workbooks,
    "sheets.read_range": read_range,
    "sheets.get_change_log": get_change_log,
    "markets.get_company": get_company,
    "markets.list_comparables": list_comparables,
    "markets.list_transactions": list_transactions,
    "markets.get_credit_curve": get_credit_curve,
    "deals.get_project": get_project,
    "deals.get_model": get_model,
    "deals.get_deliverable": get_deliverable,
    "deals.list_bids": list_bids,
    "deals.list_diligence_findings": list_diligence_findings,
    "deals.get_approval": get_approval,
    "deals.get_committed_plan": get_committed_plan,
}
