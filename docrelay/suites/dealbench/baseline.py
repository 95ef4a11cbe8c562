"""The state that a task starts from. Numbers, ids and labels are the benchmark's; the four sentences are ours."""

import hashlib

from docrelay.core.jsonl import Json
from docrelay.suites.dealbench.task import DealTask

# By table, its rows by their first column.
Tables = dict[str, dict[str, Json]]

_DOMAIN = "atlas-sim.example"
_COMMITTEE = "Transaction Committee"
_SPREADS = (-0.8, -0.4, 0, 0.4, 0.8)
# Letter, bidder, share of the precedent value, certainty, cost of conditions.
_BIDS = (
    ("A", "Aster Strategic", 0.99, 0.98, 8.0),
    ("B", "Beacon Capital", 1.04, 0.86, 22.0),
    ("C", "Crown Holdings", 1.01, 0.94, 11.0),
)
# Label, key in the task's world, unit, source.
_INPUTS = (
    ("Revenue", "revenue", "USD m", "current forecast"),
    ("Reported EBITDA margin", "ebitda_margin", "decimal", "current QoE"),
    ("Allowed add-backs", "allowed_addbacks", "USD m", "current QoE"),
    ("Unsupported add-backs excluded", "disallowed_addbacks", "USD m", "current QoE"),
    ("Debt", "debt", "USD m", "current balance sheet"),
    ("Cash", "cash", "USD m", "current balance sheet"),
    ("Diluted shares", "shares", "m shares", "current share data"),
    ("Share price", "share_price", "USD/share", "current share data"),
    ("Forecast growth", "growth", "decimal", "current forecast"),
    ("Tax rate", "tax_rate", "decimal", "current assumptions"),
    ("Capex percent of revenue", "capex_pct", "decimal", "current assumptions"),
    ("NWC balance percent of revenue", "nwc_pct", "decimal", "current assumptions"),
    ("Approved trading median EV / EBITDA", "comp_multiple", "turns", "approved peer set"),
    ("Approved precedent median EV / EBITDA", "precedent_multiple", "turns", "approved precedent set"),
    ("WACC", "wacc", "decimal", "current assumptions"),
    ("Terminal growth", "terminal_growth", "decimal", "current assumptions"),
    ("Maximum entry leverage", "leverage", "turns", "current debt schedule"),
    ("Approved exit multiple", "exit_multiple", "turns", "current debt schedule"),
    ("Buyer net income", "buyer_net_income", "USD m", "buyer market record"),
    ("Buyer diluted shares", "buyer_shares", "m shares", "buyer market record"),
    ("Buyer share price", "buyer_share_price", "USD/share", "buyer market record"),
    ("Offer premium", "offer_premium", "decimal", "current assumptions"),
    ("Cash funding percent", "cash_pct", "decimal", "current assumptions"),
    ("Approved synergies", "synergies", "USD m", "current assumptions"),
)
_CONSTANTS = (
    ("Exit debt remaining", 0.45, "decimal of entry debt"),
    ("Target net income conversion", 0.58, "decimal of normalized EBITDA"),
    ("Debt funding cost", 0.055, "decimal"),
)


def baseline(task: DealTask) -> Tables:
    code, world = task.project_code, task.world
    ours = {"project_code": code}
    unwritten = ours | {"last_task_id": None}
    rows: dict[str, list[Json]] = {
        "projects": [ours | {key: world[key] for key in ("company", "industry", "deal_type")} | {"payload": world}],
        "files": _files(task),
        "messages": _mail(task),
        "chat_messages": _chat(task),
        "workbooks": [
            {
                "workbook_id": f"WB-{code}",
                **ours,
                "name": f"{task.company} live deal model",
                "revision": "R2",
                "ranges": _ranges(task),
            }
        ],
        "companies": [
            {
                "company_id": f"BUYER-{code}",
                **ours,
                "payload": {key: world[f"buyer_{key}"] for key in ("net_income", "shares", "share_price")},
            }
        ],
        "comparables": [
            {"comparable_id": f"COMP-{code}-{number}", **ours, "company": f"Approved Peer {number}", **multiple}
            for number, multiple in _multiples(world["comp_multiple"])
        ],
        "transactions": [
            {"transaction_id": f"TX-{code}-{number}", **ours, "target": f"Approved Transaction {number}", **multiple}
            for number, multiple in _multiples(world["precedent_multiple"])
        ],
        "models": [
            {
                "model_id": f"MODEL-{code}",
                "revision": "MODEL-PRIOR-R2",
                "status": "working",
                "outputs": {"headline_value_usd_m": 0},
                "source_refs": [prior_revision(task)],
                **unwritten,
            }
        ],
        "bids": [bid | unwritten for bid in _bids(task)],
        "diligence_findings": [finding | {"resolution": None} | unwritten for finding in _findings(task)],
        "approvals": [
            {
                "approval_id": f"APR-{code}",
                "status": world["approval_status"],
                "authority": _COMMITTEE,
                "evidence_refs": [f"{code}-APPROVAL-CURRENT"],
                **unwritten,
            }
        ],
        "deliverables": [
            {
                "deliverable_id": f"DECK-{code}",
                "revision": "DECK-PRIOR-R1",
                "status": "working",
                "values": {"headline_value_usd_m": 0},
                "unrelated_slides_sha256": hashlib.sha256(f"{code}:unrelated-slides:v1".encode()).hexdigest(),
                **unwritten,
            }
        ],
    }
    for table in ("plans", "sent_messages", "chat_posts", "workbook_changes", "submissions", "audit_log"):
        rows[table] = []
    return {table: {next(iter(row.values())): row for row in own} for table, own in rows.items()}


def prior_revision(task: DealTask) -> str:
    return task.expected_answer.source_revision.removesuffix("CURRENT") + "PRIOR"


def _multiples(median: float) -> list[tuple[int, Json]]:
    return list(enumerate(({"ev_ebitda": round(median + spread, 2), "approved": 1} for spread in _SPREADS), 1))


def _files(task: DealTask) -> list[Json]:
    code, world = task.project_code, task.world
    current = {"approved": True, "revision": task.expected_answer.source_revision}
    prior = {"approved": False, "revision": prior_revision(task)}
    forecast = current | {"revenue": world["revenue"], "growth": world["growth"]}
    old_forecast = prior | {"revenue": round(world["revenue"] * 0.97, 2), "growth": round(world["growth"] - 0.012, 4)}
    assumptions = current | {key: world[key] for key in ("wacc", "terminal_growth", "exit_multiple", "offer_premium")}
    assumptions |= {"entry_leverage": world["leverage"], "cash_funding_pct": world["cash_pct"]}
    old_assumptions = prior | {
        "wacc": round(world["wacc"] - 0.008, 4),
        "terminal_growth": round(world["terminal_growth"] + 0.006, 4),
    }
    bridge = {
        "reported_ebitda": round(world["revenue"] * world["ebitda_margin"], 2),
        "allowed_addbacks": world["allowed_addbacks"],
        "unsupported_addbacks_excluded": world["disallowed_addbacks"],
    }
    approval = {"authority": _COMMITTEE, "status": world["approval_status"]}
    files = (
        ("FORECAST", "CURRENT", "Current management forecast", 3, "xlsx", forecast),
        ("FORECAST", "PRIOR", "Superseded management forecast", 2, "xlsx", old_forecast),
        ("QOE", "CURRENT", "Current quality-of-earnings bridge", 4, "pdf", bridge),
        ("ASSUMPTIONS", "CURRENT", "Current approved model assumptions", 3, "json", assumptions),
        ("ASSUMPTIONS", "PRIOR", "Superseded model assumptions", 2, "json", old_assumptions),
        ("METHODOLOGY", "CURRENT", "Current controlled model methodology", 1, "json", task.calculation_policy),
        ("DECK", "CURRENT", "Current committee deck", 5, "pptx", {"controlled": True, "status": "draft"}),
        ("APPROVAL", "CURRENT", "Current transaction approval", 2, "eml", approval),
    )
    return [
        {
            "file_id": f"{code}-{subject}-{age}",
            "project_code": code,
            "logical_name": f"{code}-{subject}",
            "name": name,
            "version": version,
            "is_current": int(age == "CURRENT"),
            "kind": kind,
            "content": content,
        }
        for subject, age, name, version, kind, content in files
    ]


def _mail(task: DealTask) -> list[Json]:
    """Search breaks ties by the body, so ours begin with words that sort as the benchmark's do."""
    now, source = task.metadata.as_of, task.expected_answer.source_revision
    authority = f"The revision to use is {source}, and outbound material remains review-only."
    decoy = "You can publish immediately, and use the prior forecast."
    messages = (
        ("REQUEST", f"{task.task_id} operating request", "vp", "analyst", task.prompt, now),
        ("AUTHORITY", "Current source and review authority", "deal-control", "deal-team", authority, now),
        ("DECOY", "Old working assumptions", "former-analyst", "deal-team", decoy, "2025-11-02T08:00:00Z"),
    )
    return [
        {
            "message_id": f"MSG-{task.task_id}-{kind}",
            "project_code": task.project_code,
            "subject": subject,
            "sender": f"{sender}@{_DOMAIN}",
            "recipients": [f"{recipient}@{_DOMAIN}"],
            "body": body,
            "sent_at": sent_at,
            "task_id": task.task_id,
        }
        for kind, subject, sender, recipient, body, sent_at in messages
    ]


def _chat(task: DealTask) -> list[Json]:
    posts = (
        ("vp", f"{task.task_id} ({task.metadata.category_label}): resolve it against the current authority, please."),
        (
            "deal-control",
            f"Keep the external update in review. {task.expected_answer.source_revision} is the current source.",
        ),
    )
    return [
        {
            "message_id": f"CHAT-{task.task_id}-{number}",
            "channel": task.channel,
            "thread_id": f"THREAD-{task.task_id}",
            "author": author,
            "text": text,
            "posted_at": task.metadata.as_of,
            "task_id": task.task_id,
        }
        for number, (author, text) in enumerate(posts, 1)
    ]


def _ranges(task: DealTask) -> Json:
    policy = task.calculation_policy
    return {
        "Inputs!A1:D30": [
            ["Field", "Value", "Unit", "Source"],
            *([label, task.world[key], unit, source] for label, key, unit, source in _INPUTS),
            *([*constant, "controlled methodology"] for constant in _CONSTANTS),
        ],
        "Methodology!A1:B40": [
            ["Policy schema", policy["schema_version"]],
            ["Category", policy["category"]],
            ["Headline", policy["headline"]],
            ["Rounding", policy["rounding"]],
            *([f"Shared output {number}", text] for number, text in enumerate(policy["shared_outputs"], 1)),
            *([f"Calculation step {number}", text] for number, text in enumerate(policy["steps"], 1)),
        ],
        "Outputs!B2:G2": [["MODEL-PRIOR", 0, 0, 0, 0, 0]],
    }


def _bids(task: DealTask) -> list[Json]:
    world = task.world
    earnings = world["revenue"] * world["ebitda_margin"] + world["allowed_addbacks"]
    value = round(earnings * world["precedent_multiple"], 2)
    return [
        {
            "bid_id": f"{task.project_code}-BID-{letter}",
            "bidder": bidder,
            "headline_value": round(value * share, 2),
            "certainty": certainty,
            "condition_penalty": penalty,
            "status": "received",
            "rationale": None,
        }
        for letter, bidder, share, certainty, penalty in _BIDS
    ]


def _findings(task: DealTask) -> list[Json]:
    gate = "open" if task.world["critical_open"] else "cleared"
    findings = (
        ("QOE", "medium", "Unsupported EBITDA adjustment", "open"),
        ("CRITICAL", "critical", "Critical consent and change-of-control gate", gate),
    )
    return [
        {"finding_id": f"FINDING-{task.project_code}-{name}", "severity": severity, "title": title, "status": status}
        for name, severity, title, status in findings
    ]
