"""Joins environments to their domains: parsing in worker processes, then tests or a judge where one grades."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter, methodcaller
from typing import Any

from docrelay.core.errors import InputError, ScorerFailure, Unscorable
from docrelay.core.executor import Executor, run_locally
from docrelay.core.files import Files
from docrelay.core.limits import DEFAULT_SCORE_TIMEOUT
from docrelay.dataset.environment import Environment
from docrelay.dataset.registry import get_domain
from docrelay.grading import worker
from docrelay.grading.pool import Workers
from docrelay.scoring import Exam, Examiner, Judge
from docrelay.scoring.reference import Evaluation, Reference

_workers = Workers(min(4, os.cpu_count() or 1))
_importing = threading.Lock()


@dataclass(frozen=True)
class Grader:
    timeout: float = DEFAULT_SCORE_TIMEOUT
    unsafe_no_sandbox: bool = False
    judge: Judge | None = None
    execute: Executor = run_locally
    _checked: dict[tuple[str, bool], str | None] = field(default_factory=dict, init=False)

    def check(self, environment: Environment, *, simulated: bool = False) -> None:
        """Score the seed against itself at no cost, and raise `Unscorable` if that cannot be done."""
        if (case := (environment.digest, simulated)) not in self._checked:
            self._checked[case] = self._obstacle(environment, simulated)
        if obstacle := self._checked[case]:
            raise Unscorable(obstacle)

    def compare(self, environment: Environment, files: Files) -> Evaluation:
        return dict(self._ask(environment, methodcaller("compare", environment.compared(files))))

    def understood(self, environment: Environment) -> float:
        return float(self._ask(environment, attrgetter("understood")))

    def evaluate(self, environment: Environment, files: Files, state_id: str, *, simulated: bool = False) -> Evaluation:
        at_start = state_id == environment.start.state_id
        evaluation = self.compare(environment, files) if at_start else {}
        examiner = self._examiner(environment, simulated)
        if examiner is None or (simulated and not at_start):  # A control's edited state could pass no test.
            return evaluation
        place, exam = self._exam(examiner, environment, files, state_id)
        return grade | without_grade(evaluation) if (grade := place(examiner.grade, exam)) else evaluation

    def close(self) -> None:
        _workers.close()

    def _obstacle(self, environment: Environment, simulated: bool) -> str | None:
        try:
            self.compare(environment, environment.seed)
            if examiner := self._examiner(environment, simulated):
                place, exam = self._exam(examiner, environment, environment.seed, environment.start.state_id)
                place(examiner.check, exam)
        except (InputError, ScorerFailure) as error:
            return str(error)
        return None

    def _ask(self, environment: Environment, question: Callable[[Reference], object]) -> Any:
        seed = (environment.digest, environment.sample_type, environment.seed, environment.metadata)
        return self.execute(_ask_apart, self.timeout, question, *seed)

    def _examiner(self, environment: Environment, simulated: bool) -> Examiner | None:
        with _importing:
            examiner = get_domain(environment.sample_type).examiner
        return None if examiner and examiner.needs_judge and simulated else examiner

    def _exam(self, examiner: Examiner, environment: Environment, files: Files, state_id: str) -> tuple[Executor, Exam]:
        """A judge stays here, with the budget and the kept answers. Tests go wherever the sandboxes are."""
        place, judge = (run_locally, self.judge) if examiner.needs_judge else (self.execute, None)
        about = (environment.metadata, environment.contents, judge, self.unsafe_no_sandbox)
        return place, Exam(environment.seed, files, state_id, *about)


def start_worker() -> None:
    """With the assignment solver loaded, which takes longer than scoring a hundred documents."""
    _workers.call(DEFAULT_SCORE_TIMEOUT, worker.load_solver)


def without_grade(evaluation: Evaluation) -> Evaluation:
    """What the parser adds to a grade that tests or a judge gave."""
    return {
        key: evaluation[key] for key in evaluation if key not in ("score", "score_source", "error", "detailed_error")
    }


def _ask_apart(seconds: float, *arguments: object) -> Any:
    return _workers.call(seconds, worker.ask, *arguments)
