"""From one results folder to another with today's scores. The source is only read."""

import logging
import shutil
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from docrelay.core.disk import read_rows
from docrelay.core.errors import InputError, Outage, ScorerFailure, Unscorable
from docrelay.core.fences import read_reply
from docrelay.core.files import Files
from docrelay.core.jsonl import Json, encode_line
from docrelay.dataset.environment import Environment
from docrelay.engine.options import DatasetOptions, ServiceOptions
from docrelay.engine.services import Services
from docrelay.grading.grader import Grader, without_grade
from docrelay.grading.verdict import lost_verdict, shortcut_keys, verdict
from docrelay.relay.stored import document_after, find_environments, has_reply, is_forward, previous_id, target_state
from docrelay.results import FORMAT_VERSION
from docrelay.results.folder import ResultsFolder
from docrelay.results.manifest import Manifest, Rules
from docrelay.results.single_rows import outcome_keys
from docrelay.scoring.reference import SCORER_VERSION

log = logging.getLogger(__name__)

_AT_ONCE = 32
_CARRIED_OVER = ("journal", "audit")


def rescore(
    source: ResultsFolder, target: ResultsFolder, options: ServiceOptions, dataset: DatasetOptions | None
) -> Counter[str]:
    """Returns how the steps now end. Rows appear only when all are done, so a stopped rescoring can be run again."""
    if target.row_files():
        raise InputError(f"{target.path} holds rows already; give --output a new folder")
    environments = find_environments(source, (row["sample_id"] for row in source.rows() if has_reply(row)), dataset)
    manifest = Manifest.load(source) or Manifest(rules=Rules(), scorer_version=SCORER_VERSION)
    with target.writing():
        _carry_over(source, target)
        with Services(options, target) as services, ThreadPoolExecutor(_AT_ONCE) as pool:
            rescorer = _Rescorer(environments, services.grader, pool)
            services.check_clients()
            drafts = {path: target.path / f"{path.name}.part" for path in source.row_files()}
            for path, draft in drafts.items():
                with draft.open("wb") as stream:
                    stream.writelines(map(encode_line, rescorer.rows(path)))
            manifest.judge = services.judge.client.settings if services.judge else manifest.judge
        manifest.scorer_version = SCORER_VERSION
        for environment in environments.values():
            manifest.environments[environment.sample_id] = environment.digest
            target.store(environment)
        manifest.save(target)
        for path, draft in drafts.items():
            draft.replace(target.path / path.name)
    return rescorer.statuses


def _carry_over(source: ResultsFolder, target: ResultsFolder) -> None:
    """The ledger, the judge's answers and waiting replies, so that the run can go on in the new folder."""
    for path in (path for name in _CARRIED_OVER for path in (source.path / name).rglob("*.jsonl")):
        if not (copy := target.path / path.relative_to(source.path)).exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


@dataclass
class _Rescorer:
    environments: dict[str, Environment]
    grader: Grader
    pool: ThreadPoolExecutor
    statuses: Counter[str] = field(default_factory=Counter)
    _gradable: dict[tuple[str, bool], bool] = field(default_factory=dict)

    def rows(self, path: Path) -> Iterator[Json]:
        rows, documents, outcomes = read_rows(path), dict[str, Files](), dict[str, Json]()
        while batch := [(row, self._begin(row, documents)) for row in islice(rows, 4 * _AT_ONCE)]:
            for row, work in batch:
                if work:
                    row = work.result()
                    self.statuses[row["status"]] += 1
                    outcomes[row["response_id"]] = {key: row[key] for key in ("response_id", "status", "evaluation")}
                elif row.get("forward_response_id") in outcomes and row.get("backward_response_id") in outcomes:
                    row = row | outcome_keys(
                        outcomes[row["forward_response_id"]], outcomes[row["backward_response_id"]]
                    )
                yield row

    def _begin(self, row: Json, documents: dict[str, Files]) -> Future[Json] | None:
        """In file order, since a forward step is measured against the step before it."""
        if not has_reply(row):
            return None
        environment = self.environments[row["sample_id"]]
        before = documents.pop(previous, None) if (previous := previous_id(row)) else environment.first_files
        documents[row["response_id"]] = after = document_after(row, environment)
        case = (environment.sample_id, bool(row.get("simulated")))
        if case not in self._gradable:
            self._gradable[case] = self._can_grade(environment, case[1])
        return self.pool.submit(self._step, row, environment, before, after, self._gradable[case])

    def _can_grade(self, environment: Environment, simulated: bool) -> bool:
        try:
            self.grader.check(environment, simulated=simulated)
        except Unscorable as cause:
            log.warning("%s keeps the scores it had: %s", environment.sample_id, cause)
            return False
        return True

    def _step(self, row: Json, environment: Environment, before: Files | None, after: Files, gradable: bool) -> Json:
        state, old = target_state(row, environment), row.get("evaluation") or {}
        if "format_version" not in row:
            lenient = read_reply(row["raw_llm_response"] or "", state.names).lenient
            usd = None if row.get("total_tokens") and not row.get("total_usd") else row.get("total_usd")
            added = {"status": "model_error" if old.get("error") else "ok", "lenient": lenient, "total_usd": usd}
            row = row | added | {"format_version": FORMAT_VERSION, "published_evaluation": old, "shortcut": None}
        if is_forward(row) and before is not None and row["status"] != "lost":
            row = row | shortcut_keys(environment, before, after)
        try:
            if row["status"] == "lost":
                return row | lost_verdict(self.grader, environment, state, old["detailed_error"])
            if gradable:
                how = {"failed": bool(row.get("failure")), "simulated": bool(row.get("simulated"))}
                return row | verdict(self.grader, environment, state, after, **how)
            parsed = {} if is_forward(row) or "score" not in old else self.grader.compare(environment, after)
        except Outage as cause:
            return row | {"status": "scorer_error", "evaluation": {"scorer_error": str(cause)}}
        except (ScorerFailure, Unscorable):
            return row
        return row | {"evaluation": old | without_grade(parsed)}
