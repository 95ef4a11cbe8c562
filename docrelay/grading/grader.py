"""Joins environments to their domains: parsing in worker processes, then tests or a judge where one grades."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any

from docrelay.core.errors import InputError, ScorerFailure, Unscorable
from docrelay.core.executor import Executor, run_locally
from docrelay.core.files import AnyFiles, text_files
from docrelay.core.limits import DEFAULT_SCORE_TIMEOUT
from docrelay.dataset.environment import Environment, State
from docrelay.dataset.registry import get_domain
from docrelay.grading import worker
from docrelay.grading.pool import Result, WorkerPool
from docrelay.grading.progress import Edit, EditSpec
from docrelay.scoring import Exam, Examiner, Judge
from docrelay.scoring.damage import Entry
from docrelay.scoring.reference import Evaluation, Reference

# A cluster's worker outlives any one run, so there the processes belong to the module. None starts until it is used.
_cluster_worker_pool = WorkerPool()


@dataclass(frozen=True)
class Grader:
    timeout: float = DEFAULT_SCORE_TIMEOUT
    unsafe_no_sandbox: bool = False
    judge: Judge | None = None
    execute: Executor = run_locally
    _pool: WorkerPool = field(default_factory=WorkerPool, init=False)
    _checked: dict[tuple[str, bool], str | None] = field(default_factory=dict, init=False)

    @property
    def pool(self) -> WorkerPool:
        """For other work on the same seeds, which its workers have parsed."""
        return self._pool

    def check(self, environment: Environment, *, simulated: bool = False) -> None:
        """Score the seed against itself at no cost, and raise `Unscorable` if that cannot be done."""
        case = (environment.digest, simulated)
        if case not in self._checked:
            self._checked[case] = self._obstacle(environment, simulated)
        if obstacle := self._checked[case]:
            raise Unscorable(obstacle)

    def compare(self, environment: Environment, files: AnyFiles) -> Evaluation:
        return dict(self._ask(environment, methodcaller("compare", environment.compared(files))))

    def whole_damage(self, environment: Environment, files: AnyFiles, width: int) -> tuple[list[Entry], dict[str, int]]:
        """Every entry, with changed values of up to `width` characters, and the counts. No formula is run."""
        entries, counts = self._ask(environment, partial(worker.whole_damage, environment.compared(files), width))
        return entries, counts

    def understood(self, environment: Environment) -> float:
        return float(self._ask(environment, attrgetter("understood")))

    def formula_is_blind(self, environment: Environment) -> bool:
        return bool(self._ask(environment, attrgetter("scale.formula_is_blind")))

    def overlap(self, environment: Environment, before: AnyFiles, after: AnyFiles) -> float | None:
        """The share of records that two of its documents have in common. `None` if that cannot be told."""
        try:
            about = (environment.sample_type, before, after, environment.metadata)
            return float(self._call(self.timeout, worker.overlap, *about))
        except (InputError, ScorerFailure):
            return None

    def evaluate(
        self, environment: Environment, files: AnyFiles, state_id: str, *, simulated: bool = False
    ) -> Evaluation:
        at_start = state_id == environment.start.state_id
        evaluation = self.compare(environment, files) if at_start else {}
        examiner = self._examiner(environment, simulated)
        if examiner is None or (simulated and not at_start):  # A control's edited state could pass no test.
            return evaluation
        execute, exam = self._exam(examiner, environment, files, state_id)
        grade = execute(examiner.grade, exam)
        return grade | without_grade(evaluation) if grade else evaluation

    def ask_about_edit(self, environment: Environment, state: State, question: Callable[[Edit], object]) -> Any:
        """About the edit from the seed to the files that `state` ships."""
        target, domain = environment.targets[state.state_id], environment.sample_type
        spec = EditSpec(environment.seed, target, domain, state.domain or domain, environment.metadata)
        return self._call(self.timeout, worker.ask_about_edit, question, f"{environment.digest} {state.state_id}", spec)

    def in_worker(self, function: Callable[..., Result], *arguments: object) -> Result:
        """For any other reading of untrusted files. A crash or a hang raises `ScorerFailure`."""
        result: Result = self._call(self.timeout, function, *arguments)
        return result

    def close(self) -> None:
        self._pool.close()

    def warm_up(self) -> None:
        """Start a worker with the assignment solver loaded, which takes longer than scoring a hundred documents."""
        self._call(DEFAULT_SCORE_TIMEOUT, worker.load_solver)

    def _obstacle(self, environment: Environment, simulated: bool) -> str | None:
        try:
            if environment.unreadable_seed_files:
                get_domain(environment.sample_type)  # An unknown domain is the better explanation.
                name = environment.unreadable_seed_files[0]
                return f"{name} is not UTF-8 text, and {environment.sample_type} reads only that"
            self.compare(environment, environment.seed)
            for state in environment.states:
                if state.domain and state.state_id in environment.targets:
                    get_domain(state.domain)
            if examiner := self._examiner(environment, simulated):
                execute, exam = self._exam(examiner, environment, environment.seed, environment.start.state_id)
                execute(examiner.check, exam)
        except (InputError, ScorerFailure) as error:
            return str(error)
        return None

    def _ask(self, environment: Environment, question: Callable[[Reference], object]) -> Any:
        seed = (environment.digest, environment.sample_type, environment.seed, environment.metadata)
        return self._call(self.timeout, worker.ask, question, *seed)

    def _call(self, seconds: float, function: Callable[..., object], *arguments: object) -> Any:
        if self.execute is run_locally:
            return self._pool.call(seconds, function, *arguments)
        return self.execute(_call_on_cluster_worker, seconds, function, *arguments)

    def _examiner(self, environment: Environment, simulated: bool) -> Examiner | None:
        examiner = get_domain(environment.sample_type).examiner
        return None if examiner and examiner.needs_judge and simulated else examiner

    def _exam(
        self, examiner: Examiner, environment: Environment, files: AnyFiles, state_id: str
    ) -> tuple[Executor, Exam]:
        """A judge stays here, with the budget and the kept answers. Tests go wherever the sandboxes are."""
        execute, judge = (run_locally, self.judge) if examiner.needs_judge else (self.execute, None)
        about = (environment.metadata, environment.contents_without_targets, judge, self.unsafe_no_sandbox)
        return execute, Exam(text_files(environment.seed), text_files(files), state_id, *about)


def without_grade(evaluation: Evaluation) -> Evaluation:
    """What the parser adds to a grade that tests or a judge gave."""
    return {
        key: evaluation[key] for key in evaluation if key not in ("score", "score_source", "error", "detailed_error")
    }


def _call_on_cluster_worker(seconds: float, function: Callable[..., object], *arguments: object) -> Any:
    return _cluster_worker_pool.call(seconds, function, *arguments)
