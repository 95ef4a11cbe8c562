"""A piece of the site for each relay: its instructions, replies, damage and diffs."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator

from docrelay.core.errors import InputError
from docrelay.core.fences import parse_reply
from docrelay.core.files import Files
from docrelay.core.jsonl import Json
from docrelay.dataset.environment import Environment, State
from docrelay.report.accounts import verdicts
from docrelay.report.runs import Chain, Run, finite, place_of, step_rows
from docrelay.report.site.texts import Lines, Texts, differences, packed, packed_files
from docrelay.report.study import RECORD_SHARES, Study, outcome, price_of
from docrelay.results.folder import step_number
from docrelay.results.rows import returned_files
from docrelay.scoring.damage import KINDS
from docrelay.scoring.reference import MAX_DAMAGE

Harm = tuple[tuple[str, str], ...]
_DAMAGE_PARTS = ("kind", "list", "key", "field", "before", "after", "line")


def address(run: Run, chain: Chain) -> str:
    """The same whenever the site is written, and safe as a file's name."""
    # Only a name that holds its folder tells apart the same relay in two folders.
    folder = run.name if run.name.endswith(f"; {run.folder.path}]") else ""
    parts = [run.model, run.distractors, run.protocol, chain.id, folder]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def relay_pages(study: Study) -> Iterator[tuple[str, Json]]:
    """Reads the rows a second time, holding only those of relays that have more to come."""
    for folder in dict.fromkeys(run.folder for run in study.runs):
        runs = [run for run in study.runs if run.folder == folder]
        waiting = {(run.model, run.distractors, chain.id): (run, chain) for run in runs for chain in run.chains}
        held: dict[tuple[str, bool, str], dict[int, Json]] = defaultdict(dict)
        judged = verdicts(folder)
        for row in step_rows(folder):
            if (place := place_of(row)) not in waiting:
                continue
            run, chain = waiting[place]
            if step_number(row) in chain.steps:  # A run that is going on has rows that the figures do not.
                held[place].setdefault(step_number(row), row)
            if len(held[place]) == len(chain.steps):
                del waiting[place]
                environment = study.environment(run, chain.sample_id)
                yield address(run, chain), _page(chain, held.pop(place), environment, judged)


def _page(chain: Chain, rows: dict[int, Json], environment: Environment | None, judged: dict[str, list[Json]]) -> Json:
    texts = Texts()
    # Damage stays from one round trip to the next, so each entry is kept once too.
    harms: dict[Harm, int] = {}
    documents: dict[int, dict[str, Lines]] = {0: texts.add_files(environment.seed)} if environment else {}
    steps = []
    for k, row in sorted(rows.items()):
        state = environment.state(row.get("target_state_id")) if environment else None
        documents[k] = texts.add_files(_document(row, environment, state))
        # A forward step is set against its input, and a backward one against where its round trip began.
        earlier = k - 1 if k % 2 else k - 2
        steps.append(
            outcome(chain, k)
            | _facts(row, chain.published)
            | _findings(row["evaluation"] if isinstance(row.get("evaluation"), dict) else {}, harms)
            | {
                "instruction": row.get("edit_prompt") or _instruction(environment, rows, k),
                "operations": (state and state.semantic_operations) or [] if k % 2 else [],
                "reply": packed(texts.add(str(row.get("raw_llm_response") or ""))),
                "reasoning": packed(texts.add(str(row.get("reasoning_content") or ""))),
                "trajectory": [
                    {"role": role, "text": packed(texts.add(text))} for role, text in _trajectory(row) if text
                ],
                "files": packed_files(documents[k]),
                "diffs": [
                    {"against": base, "files": differences(documents[base], documents[k])}
                    for base in dict.fromkeys((earlier, 0) if k % 2 else (0, earlier))
                    if base in documents
                ],
                "verdicts": [
                    {key: str(found.get(key, "")) for key in ("judge_model", "verdict", "reason")}
                    for found in judged.get(str(row.get("response_id")), [])
                ],
            }
        )
    return {
        "name": environment and environment.sample_name,
        "credit": [
            str(value)
            for key in ("context_origin_url", "context_license")
            if environment and (value := environment.metadata.get(key))
        ],
        "seed": packed_files(documents[0]) if environment else None,
        "steps": steps,
        "lines": texts.lines,
        "harms": [dict(harm) for harm in harms],
    }


def _document(row: Json, environment: Environment | None, state: State | None) -> Files:
    try:
        if environment and state:
            return environment.compared(environment.document_in(returned_files(row, state), state))
        return dict(row.get("files") or parse_reply(str(row.get("raw_llm_response") or "")))
    except InputError:
        return {}


def _instruction(environment: Environment | None, rows: dict[int, Json], k: int) -> str | None:
    edited = rows.get(k if k % 2 else k - 1, {}).get("target_state_id")
    if environment and (edit := environment.edit_to(edited)):
        return edit.forward if k % 2 else edit.backward
    return None


def _facts(row: Json, published: bool) -> Json:
    harmed = row.get("collateral_damage")
    return {
        "tokens": finite(row.get("total_tokens")),
        "usd": price_of(row, published),
        "seconds": finite(row.get("llm_latency")),
        "failure": str(row.get("failure") or ""),
        "repairs": finite(row.get("repairs")),
        "harmed_distractors": list(map(str, harmed)) if isinstance(harmed, list) else [],
    }


def _findings(evaluation: Json, harms: dict[Harm, int]) -> Json:
    damage, counts = evaluation.get("damage"), evaluation.get("damage_counts")
    entries = [tuple((part, str(entry[part])) for part in _DAMAGE_PARTS if part in entry) for entry in damage or ()]
    return {
        "detail": str(evaluation.get("detailed_error") or evaluation.get("scorer_error") or ""),
        "damage": None if damage is None else [harms.setdefault(entry, len(harms)) for entry in entries],
        "damage_cut": len(entries) >= MAX_DAMAGE,
        "damage_counts": [(kind, finite(counts.get(kind)) or 0) for kind in KINDS] if isinstance(counts, dict) else [],
        "components": [
            (name, figure)
            for name, value in evaluation.items()
            if name not in RECORD_SHARES and (figure := finite(value)) is not None
        ],
    }


def _trajectory(row: Json) -> Iterator[tuple[str, str]]:
    """Who spoke and what they said. The published harness keeps an agent's tool calls and no more."""
    for message in row.get("trajectory") or []:
        yield str(message.get("role", "")), _readable(message.get("content") or "")
        for call in message.get("tool_calls") or []:
            function = call.get("function") or {}
            yield f"calls {function.get('name')}", _arguments(function.get("arguments")) or "(no arguments)"
    if not row.get("trajectory") and isinstance(calls := row.get("agentic_tool_calls"), list):
        yield from (("tool call", _readable(call)) for call in calls)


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
