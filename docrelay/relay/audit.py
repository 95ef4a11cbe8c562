"""Choosing steps for a judge, and keeping its verdicts with the results."""

import hashlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from docrelay.core.disk import Appender, read_rows
from docrelay.core.errors import InputError, Outage
from docrelay.core.fences import write_files
from docrelay.core.jsonl import Json
from docrelay.core.templates import fill, load_template
from docrelay.dataset.environment import Environment
from docrelay.engine.options import DatasetOptions
from docrelay.engine.services import Services
from docrelay.relay.options import AuditOptions
from docrelay.relay.stored import document_after, find_environments, is_forward, previous_id
from docrelay.results.folder import ResultsFolder, is_step, step_number

VERDICTS = ("fully", "partly", "superficially", "not at all")


def audit(folder: ResultsFolder, options: AuditOptions, dataset: DatasetOptions | None) -> tuple[list[Json], list[str]]:
    """The verdicts on the sample, and the cause for each step that has none."""
    chosen = _sample(folder, options.seed, options.num_steps)
    wanted = {*chosen, *chosen.values()}
    rows = {row["response_id"]: row for row in folder.rows() if is_step(row) and row.get("response_id") in wanted}
    environments = find_environments(folder, (row["sample_id"] for row in rows.values()), dataset)
    path = folder.path / "audit" / "verdicts.jsonl"
    with folder.writing(), Services(options, folder) as services, ThreadPoolExecutor(options.num_workers) as pool:
        path.parent.mkdir(exist_ok=True)
        earlier = read_rows(path) if path.exists() else ()
        known = {row["response_id"]: row for row in earlier if row["judge_model"] == options.judge_model}
        verdicts, judge = Appender(path), services.judge_named(options.judge_model)
        if not known.keys() >= chosen.keys():
            services.check_clients()

        def judge_step(response_id: str) -> Json | str:
            row, before = rows[response_id], chosen[response_id]
            try:
                answer = judge.ask(_question(row, rows.get(before or ""), environments[row["sample_id"]]), _is_verdict)
            except Outage as cause:
                return str(cause)
            verdict = {key: row[key] for key in ("response_id", "model_name", "sample_id")} | {
                "judge_model": options.judge_model,
                "verdict": _verdict(answer),
                "reason": str(answer.get("reason", ""))[:1000],
                "labelled_by": "model",
            }
            verdicts.append(verdict)
            return verdict

        answers = list(pool.map(lambda response_id: known.get(response_id) or judge_step(response_id), chosen))
    return [a for a in answers if isinstance(a, dict)], [a for a in answers if isinstance(a, str)]


def _sample(folder: ResultsFolder, seed: int, size: int) -> dict[str, str | None]:
    """Each chosen step's id, with that of the step before. Models that ran one plan get the same steps."""
    steps = defaultdict(list)
    there: set[str | None] = {None}
    for row in filter(is_step, folder.rows()):
        there.add(row.get("response_id"))
        if row.get("status") != "lost" and "response_id" in row and previous_id(row) in there:
            place = (seed, row["sample_id"], row.get("relay_index"), row.get("target_state_id"), step_number(row))
            draw = hashlib.sha256(repr(place).encode()).digest()
            steps[row["model_name"]].append((draw, row["response_id"], previous_id(row)))
    if not steps:
        raise InputError(f"{folder.path} holds no step with a reply")
    return {step: before for model in steps for _, step, before in sorted(steps[model])[:size]}


def _question(row: Json, previous: Json | None, environment: Environment) -> str:
    edited = (row if is_forward(row) or previous is None else previous).get("target_state_id")
    if (edit := environment.edit_to(edited)) is None:
        raise InputError(f"{environment.sample_id} has no edit {edited!r}: is this the right dataset?")
    values = {
        "EDITING_OPERATION": row.get("edit_prompt") or (edit.forward if is_forward(row) else edit.backward),
        "BEFORE": write_files(document_after(previous, environment) if previous else environment.first_files),
        "AFTER": write_files(document_after(row, environment)),
    }
    # No text can hold its own hash, so none can close its frame and address the judge.
    mark = hashlib.sha256(ascii(values).encode()).hexdigest()[:24]
    return fill(load_template("judge_audit"), values | {"MARK": mark})


def _verdict(answer: Json) -> str:
    return str(answer.get("verdict")).strip().lower().replace("_", " ")


def _is_verdict(answer: Json) -> bool:
    return _verdict(answer) in VERDICTS
