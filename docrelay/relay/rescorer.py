"""Scores the stored replies of one file of rows again. No editor is called."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice

from docrelay.core.errors import InputError, Outage, ScorerFailure, Unscorable
from docrelay.core.files import AnyFiles
from docrelay.core.jsonl import Json
from docrelay.core.stop import stoppable_pool
from docrelay.dataset.environment import Environment
from docrelay.grading.grader import Grader, without_grade
from docrelay.grading.targets import lost_target_keys, target_keys
from docrelay.grading.verdict import lost_verdict, shortcut_keys, verdict
from docrelay.results.blobs import Blobs
from docrelay.results.manifest import Manifest
from docrelay.results.published import read_row, rescored_keys
from docrelay.results.rows import StepRow
from docrelay.results.trials import RoundTripRow, outcome_keys

log = logging.getLogger(__name__)

_AT_ONCE = 32


@dataclass
class Rescorer:
    """`manifest` has the versions that scored the rows, and `versions` today's, by domain.

    `wanted` chooses the steps. `in_place` is for rows that replace the old ones: there a failure keeps the old score,
    and each row names its version, since the manifest is written only after all the files.
    """

    environments: Mapping[str, Environment]
    blobs: Blobs
    grader: Grader
    manifest: Manifest
    versions: Mapping[str, int]
    wanted: Callable[[StepRow], bool]
    in_place: bool = False
    stopping: threading.Event = field(default_factory=threading.Event)
    # How the steps now end, and by domain how many have today's version and how many still another.
    statuses: Counter[str] = field(default_factory=Counter)
    updated: Counter[str] = field(default_factory=Counter)
    outdated: Counter[str] = field(default_factory=Counter)
    _gradable: dict[tuple[str, bool], bool] = field(default_factory=dict)

    def rows(self, rows: Iterable[Json]) -> Iterator[Json]:
        """One for each, in order. A row that is not concerned comes back as it is."""
        documents: dict[str, AnyFiles] = {}
        trial_steps: dict[str, StepRow] = {}
        parsed = ((data, read_row(data)) for data in rows)
        with stoppable_pool(_AT_ONCE, self.stopping) as pool:
            while batch := list(islice(parsed, 4 * _AT_ONCE)):
                jobs = [self._begin(row, documents, pool) if isinstance(row, StepRow) else None for _, row in batch]
                for (data, row), job in zip(batch, jobs, strict=True):
                    if isinstance(row, RoundTripRow):
                        yield self._round_trip(row, trial_steps)
                        continue
                    new = job.result() if job else data
                    step = read_row(new) if job else row
                    if isinstance(step, StepRow):
                        if job:
                            self._count(step)
                        if step.is_trial:
                            trial_steps[step.response_id] = step
                    yield new

    def _count(self, step: StepRow) -> None:
        self.statuses[step.status] += 1
        if step.scorer_version in (None, self.versions.get(step.domain)):
            self.updated[step.domain] += 1
        else:
            self.outdated[step.domain] += 1

    def _round_trip(self, row: RoundTripRow, steps: dict[str, StepRow]) -> Json:
        forward, backward = steps.pop(row.forward_id, None), steps.pop(row.backward_id, None)
        if forward is None or backward is None or backward.published_scores:
            return row.data
        return row.data | outcome_keys(forward, backward)

    def _begin(self, row: StepRow, documents: dict[str, AnyFiles], pool: ThreadPoolExecutor) -> Future[Json] | None:
        """In file order, since a forward step is measured against the step before it."""
        if not self.wanted(row):
            return None
        environment = self.environments.get(row.sample_id)
        if environment is None or not row.has_reply:
            return pool.submit(self._with_old_version, row, row.data)
        before = documents.pop(row.previous_id, None) if row.previous_id else environment.first_files
        try:
            after = row.document(environment, self.blobs)
        except InputError:
            if not self.in_place:
                raise
            return pool.submit(self._with_old_version, row, row.data)
        documents[row.response_id] = after
        return pool.submit(self._step, row, environment, before, after, self._can_grade(environment, row.simulated))

    def _can_grade(self, environment: Environment, simulated: bool) -> bool:
        case = (environment.sample_id, simulated)
        if case not in self._gradable:
            try:
                self.grader.check(environment, simulated=simulated)
                self._gradable[case] = True
            except Unscorable as cause:
                log.warning("%s keeps the scores it had: %s", environment.sample_id, cause)
                self._gradable[case] = False
        return self._gradable[case]

    def _step(
        self, row: StepRow, environment: Environment, before: AnyFiles | None, after: AnyFiles, gradable: bool
    ) -> Json:
        data = dict(row.data)
        if row.published_scores:
            data |= rescored_keys(row, row.target_state(environment).names)
        if row.forward and before is not None and row.status != "lost":
            data |= shortcut_keys(environment, before, after, self.grader)
            verified = target_keys(self.grader, environment, row.target_state(environment), before, after)
            if verified.get("edit_made") is not None or not self.in_place or not row.has_target:
                data |= verified
        elif row.status == "lost":
            data |= lost_target_keys(environment, row.target_state(environment))
        try:
            scores = self._scores(row, environment, after, gradable)
            if scores is None and not self._is_outdated(row):
                data |= self._parsed_again(row, environment, after)
        except (ScorerFailure, Unscorable):
            scores = None
        if scores is None or (self.in_place and scores["status"] == "scorer_error" and not row.scorer_failed):
            return self._with_old_version(row, data)
        data.pop("scorer_version", None)
        if self.in_place:
            data["scorer_version"] = self.versions[row.domain]
        return data | scores

    def _scores(self, row: StepRow, environment: Environment, after: AnyFiles, gradable: bool) -> Json | None:
        """The new `status` and `evaluation`, or `None` where the tests or the judge are not to be had."""
        state = row.target_state(environment)
        try:
            if row.status == "lost":
                return lost_verdict(self.grader, environment, state, str(row.evaluation.get("detailed_error", "")))
            if not gradable:
                return None
            return verdict(self.grader, environment, state, after, failed=bool(row.failure), simulated=row.simulated)
        except Outage as cause:
            return {"status": "scorer_error", "evaluation": {"scorer_error": str(cause)}}

    def _parsed_again(self, row: StepRow, environment: Environment, after: AnyFiles) -> Json:
        """The old grade, with today's fidelity and damage."""
        if row.forward or "score" not in row.evaluation:
            return {"evaluation": row.evaluation}
        return {"evaluation": row.evaluation | without_grade(self.grader.compare(environment, after))}

    def _with_old_version(self, row: StepRow, data: Json) -> Json:
        """A score that could not be renewed says so, lest the manifest pass it off as today's."""
        return data | {"scorer_version": self._old_version(row)} if self._is_outdated(row) else data

    def _old_version(self, row: StepRow) -> int:
        return self.manifest.scorer_version_of(row.domain, row.scorer_version)

    def _is_outdated(self, row: StepRow) -> bool:
        return not row.published_scores and self._old_version(row) != self.versions.get(row.domain)
