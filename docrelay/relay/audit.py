"""Choosing steps for a judge, and keeping its verdicts with the results."""

import hashlib
import logging
from collections import defaultdict

from docrelay.core.disk import Appender
from docrelay.core.errors import InputError, Outage, WriteFailure
from docrelay.core.fences import write_files
from docrelay.core.files import text_files
from docrelay.core.jsonl import Json
from docrelay.core.stop import stoppable_pool
from docrelay.core.templates import fill, load_template
from docrelay.dataset.environment import Environment
from docrelay.dataset.registry import is_binary
from docrelay.engine.options import DatasetOptions
from docrelay.engine.services import Services
from docrelay.relay.options import AuditOptions
from docrelay.results.audit_verdicts import VERDICTS, read_verdicts
from docrelay.results.blobs import Blobs
from docrelay.results.environments import find_environments
from docrelay.results.folder import ResultsFolder
from docrelay.results.manifest import refuse_a_suite
from docrelay.results.rows import StepRow

log = logging.getLogger(__name__)


def audit(folder: ResultsFolder, options: AuditOptions, dataset: DatasetOptions | None) -> tuple[list[Json], list[str]]:
    """The verdicts on the sample, and the cause for each step that has none."""
    refuse_a_suite(folder)
    chosen = _sample(folder, options.seed, options.num_steps)
    wanted = {*chosen, *chosen.values()}
    rows = {row.response_id: row for row in folder.steps() if row.response_id in wanted}
    input_path, revision = (dataset.input_path, dataset.dataset_revision) if dataset else (None, None)
    environments = find_environments(folder, (row.sample_id for row in rows.values()), input_path, revision)
    with folder.writing(), Services(options, folder) as services:
        folder.audit_verdicts.parent.mkdir(exist_ok=True)
        known = {
            response_id: by_judge[options.judge_model]
            for response_id, by_judge in read_verdicts(folder).items()
            if options.judge_model in by_judge
        }
        verdicts, judge = Appender(folder.audit_verdicts), services.judge_named(options.judge_model)
        if not known.keys() >= chosen.keys():
            services.check_clients()

        def judge_step(response_id: str) -> Json | str:
            if response_id in known:
                return known[response_id]
            row = rows[response_id]
            previous = rows[row.previous_id] if row.previous_id else None
            try:
                answer = judge.ask(_question(row, previous, environments[row.sample_id], folder.blobs), _is_verdict)
            except Outage as cause:
                return str(cause)
            verdict = {
                "response_id": response_id,
                "model_name": row.model,
                "sample_id": row.sample_id,
                "judge_model": options.judge_model,
                "verdict": _verdict(answer),
                "reason": str(answer.get("reason", ""))[:1000],
                "labelled_by": "model",
            }
            try:
                verdicts.append(verdict)
            except WriteFailure as error:
                services.stop.on_write_failure(error)
                return str(error)
            return verdict

        with stoppable_pool(options.num_workers, services.stopping) as pool:
            answers = list(pool.map(judge_step, chosen))
    return [a for a in answers if isinstance(a, dict)], [a for a in answers if isinstance(a, str)]


def _sample(folder: ResultsFolder, seed: int, size: int) -> dict[str, str | None]:
    """Each chosen step's id, with that of the step before. Models that ran one plan get the same steps."""
    steps = defaultdict(list)
    seen: set[str | None] = {None}
    binary_samples = set()
    for row in folder.steps():
        seen.add(row.response_id)
        if is_binary(row.domain):
            binary_samples.add(row.sample_id)
        elif row.status != "lost" and row.response_id and row.previous_id in seen:
            position = (seed, row.sample_id, row.repeat, row.target_state_id, row.number)
            draw = hashlib.sha256(repr(position).encode()).digest()
            steps[row.model].append((draw, row.response_id, row.previous_id))
    for sample_id in sorted(binary_samples):
        log.warning("Left out %s: the judge reads only text", sample_id)
    if not steps:
        raise InputError(f"{folder.path} holds no step with a reply that a judge can read")
    return {step: before for model in steps for _, step, before in sorted(steps[model])[:size]}


def _question(row: StepRow, previous: StepRow | None, environment: Environment, blobs: Blobs) -> str:
    edited = (row if row.forward or previous is None else previous).target_state_id
    edit = environment.edit_to(edited)
    if edit is None:
        raise InputError(f"{environment.sample_id} has no edit {edited!r}: is this the right dataset?")
    before = previous.document(environment, blobs) if previous else environment.first_files
    values = {
        "EDITING_OPERATION": row.instruction or (edit.forward if row.forward else edit.backward),
        "BEFORE": write_files(text_files(before)),
        "AFTER": write_files(text_files(row.document(environment, blobs))),
    }
    # No text can hold its own hash, so none can close its frame and address the judge.
    mark = hashlib.sha256(ascii(values).encode()).hexdigest()[:24]
    return fill(load_template("judge_audit"), values | {"MARK": mark})


def _verdict(answer: Json) -> str:
    return str(answer.get("verdict")).strip().lower().replace("_", " ")


def _is_verdict(answer: Json) -> bool:
    return _verdict(answer) in VERDICTS
