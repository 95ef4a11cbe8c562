"""What a suite is. It loads tasks, takes one step of one, and scores a stored answer. The engine does the rest."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, TypeVar

from docrelay.core.errors import InputError
from docrelay.core.files import AnyFiles
from docrelay.core.jsonl import Json
from docrelay.editors.protocol import Editor, EditResult, Task
from docrelay.engine.services import Services
from docrelay.models.messages import ToolDefinition
from docrelay.models.usage import Usage
from docrelay.results.folder import ResultsFolder
from docrelay.results.suite_rows import About, Check, SuiteRow
from docrelay.suites.options import SuiteOptions

if TYPE_CHECKING:
    from docrelay.suites.step import Step

Content = TypeVar("Content")


@dataclass(frozen=True)
class Case(Generic[Content]):
    """A task of a benchmark. Its `content` holds the answers, so no editor but a control is handed it.

    `digest` changes whenever the content does. Each of `steps` gets a row.
    """

    id: str
    category: str
    digest: str
    content: Content
    steps: tuple[str, ...] = ("task",)


@dataclass(frozen=True)
class Data(Generic[Content]):
    """`source` is a name with no folder in it. `tools` are those that the tasks bring, for an MCP client's list."""

    cases: Sequence[Case[Content]]
    source: str
    revision: str | None = None
    tools: Sequence[ToolDefinition] = ()


@dataclass(frozen=True)
class Outcome:
    """What a step came to: the keys of the same names in its row. The editor's own part is added by the engine.

    `failure` says how the editor answered badly, which is scored. `missing` says why there is no score: later
    steps go on, and the next run takes this one again, with all that it kept. `hide_reply` keeps the reply and
    the trajectory with the private parts. `files` are stored, for later steps and for readers.
    """

    metrics: Mapping[str, float] = field(default_factory=dict)
    checks: Sequence[Check] = ()
    collateral_damage: Sequence[Json] = ()
    labels: Sequence[str] = ()
    verdict: Json = field(default_factory=dict)
    files: AnyFiles = field(default_factory=dict)
    failure: str | None = None
    missing: str | None = None
    hide_reply: bool = False


@dataclass(frozen=True)
class Control(Generic[Content]):
    """A simulated editor. Unlike any other, it sees the case."""

    act: Callable[[Case[Content], Task], EditResult | str | None]
    case: Case[Content] | None = None
    binary = True

    @property
    def settings(self) -> Json:
        return {"simulated": True}

    def edit(self, task: Task) -> EditResult:
        assert self.case
        result = self.act(self.case, task)
        if isinstance(result, EditResult):
            return result
        return EditResult(task.files, reply=result or "", usage=Usage(), finish_reason="stop")


class Workload(NamedTuple):
    """What a step is likely to take, for a dry run."""

    calls: int
    input_tokens: int
    output_tokens: int


class Suite(ABC, Generic[Content]):
    about: ClassVar[About]
    # Whether a chat model works in the tool loop even without `agentic-`, and whether it has files and scripts there.
    takes_tools: ClassVar[bool] = False
    has_workspace: ClassVar[bool] = False
    # Whether `Task.tools` is set, which a command agent reaches over MCP.
    brings_tools: ClassVar[bool] = False
    # For a judge whose table sets none.
    judge_temperature: ClassVar[float | None] = None
    # Whether, of several stored answers to one task, only the last is in the means.
    last_prediction_counts: ClassVar[bool] = False
    # By whole name, such as `control-oracle`.
    controls: Mapping[str, Control[Content]]

    @abstractmethod
    def load(self, options: SuiteOptions) -> Data[Content]:
        """From `input_path`, which may be `starter`, and `dataset_revision`."""

    def prepare(self, options: SuiteOptions, services: Services, editors: Mapping[str, Editor]) -> Json:
        """Before any call: raise `InputError` for what is lacking, such as a judge, and make any further client.

        Returns the settings that all rows of a folder must share. With stored answers there are no editors.
        """
        return {}

    @abstractmethod
    def play(self, step: "Step[Content]") -> Outcome:
        """Called from many threads, and again from its start after a kill or an `Outage`."""

    def forecast(self, case: Case[Content], step: str) -> tuple[Workload, Workload]:
        """The editor's calls and the judge's."""
        return Workload(1, 0, 0), Workload(0, 0, 0)

    def export(self, folder: ResultsFolder, data: Data[Content], rows: Sequence[SuiteRow]) -> None:
        """After a run, write any file in the benchmark's own format. `rows` are all the folder's, revealed."""
        return

    def read_predictions(self, path: Path) -> list[tuple[str, object]]:
        """Each stored answer with its place. An item may still be a line's bytes, so that a bad one fails alone."""
        from docrelay.grading.predictions import read_predictions

        return list(read_predictions(path))

    def task_of(self, prediction: Json) -> str:
        return str(prediction.get("task_id"))

    def score(self, case: Case[Content], prediction: Json, options: SuiteOptions, services: Services) -> Json:
        """The row out for a stored answer. `InputError` is for a bad row."""
        raise InputError(f"{self.about.title} has no format for stored answers")

    def metrics_of(self, scored: Json) -> Mapping[str, float]:
        """Those of a row that `score` returned."""
        return {metric.key: scored[metric.key] for metric in self.about.metrics if scored.get(metric.key) is not None}

    def unanswered(self, case: Case[Content]) -> Mapping[str, float] | None:
        """The metrics of a task that has no stored answer, if the benchmark keeps it in the mean."""
        return None
