"""Joins environments to their domains: parsing in worker processes, then tests or a judge where one grades."""

import os
from dataclasses import dataclass, field

from docrelay.dataset.environment import Environment
from docrelay.errors import InputError, ScorerFailure, Unscorable
from docrelay.isolation import Workers
from docrelay.scoring import Exam, Examiner, Judge, Metadata
from docrelay.scoring.reference import Evaluation, Reference
from domains import get_domain

DEFAULT_TIMEOUT = 120.0
_MOST_WORKERS = 4
_references: dict[str, Reference] = {}


@dataclass
class Scorer:
    timeout: float = DEFAULT_TIMEOUT
    unsafe_no_sandbox: bool = False
    judge: Judge | None = None
    workers: Workers = field(init=False)

    def __post_init__(self) -> None:
        self.workers = Workers(min(_MOST_WORKERS, os.cpu_count() or 1), self.timeout)

    def check(self, environment: Environment, *, simulated: bool = False) -> None:
        """Score the seed against itself at no cost, and raise `Unscorable` if that cannot be done."""
        try:
            self._compare(environment, environment.seed)
            if (examiner := _examiner(environment.sample_type, simulated)) is not None:
                examiner.check(self._exam(environment, environment.seed, environment.start.state_id))
        except (InputError, ScorerFailure) as error:
            raise Unscorable(str(error)) from None

    def evaluate(
        self, environment: Environment, files: dict[str, str], state_id: str, *, simulated: bool = False
    ) -> Evaluation:
        """The evaluation of `files` in that state; empty for an edited state that only a round trip can judge."""
        at_start = state_id == environment.start.state_id
        evaluation = self._compare(environment, environment.compared(files)) if at_start else {}
        # A control's edited state is a cipher, which no test could pass.
        if (examiner := _examiner(environment.sample_type, simulated)) is not None and (at_start or not simulated):
            for stand_in in ("score_source", "error", "detailed_error"):
                evaluation.pop(stand_in, None)
            evaluation = examiner.grade(self._exam(environment, files, state_id)) | _without_score(evaluation)
        return evaluation

    def close(self) -> None:
        self.workers.close()

    def _compare(self, environment: Environment, files: dict[str, str]) -> Evaluation:
        seed = (environment.digest, environment.sample_type, environment.seed, environment.metadata)
        return self.workers.call(_compare, *seed, files)

    def _exam(self, environment: Environment, files: dict[str, str], state_id: str) -> Exam:
        about = (environment.metadata, environment.contents, self.judge, self.unsafe_no_sandbox)
        return Exam(environment.seed, files, state_id, *about)


def _without_score(evaluation: Evaluation) -> Evaluation:
    return {key: value for key, value in evaluation.items() if key != "score"}


def _examiner(domain: str, simulated: bool) -> Examiner | None:
    examiner = get_domain(domain).examiner
    return None if examiner and examiner.needs_judge and simulated else examiner


def _compare(digest: str, domain: str, seed: dict[str, str], metadata: Metadata, files: dict[str, str]) -> Evaluation:
    """Runs in a worker, which parses each seed once."""
    if digest not in _references:
        _references[digest] = Reference(get_domain(domain), seed, metadata)
    return _references[digest].compare(files)
