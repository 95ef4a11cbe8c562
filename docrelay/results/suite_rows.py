"""A suite's rows, and what its manifest says of them. They are all that a report needs, so it imports no suite."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from math import fsum
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, FiniteFloat, ValidationError

from docrelay.core.disk import read_rows
from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json
from docrelay.results import FORMAT_VERSION
from docrelay.results.folder import ResultsFolder, check_version


class Metric(BaseModel):
    """A run's figure is the mean over the rows that have `key`, on the benchmark's own scale.

    A `counted` one is 0 or 1 in each row, and is summed. A `minor` one is kept out of the ranking's columns.
    """

    key: str
    title: str
    decimals: int = 3
    counted: bool = False
    minor: bool = False

    def of(self, values: Sequence[float]) -> float:
        return fsum(values) if self.counted else fmean(values)

    def shown(self, value: float | None) -> str:
        return "-" if value is None else f"{value:z.{0 if self.counted else self.decimals}f}"


class About(BaseModel):
    """The first metric ranks. `version` goes up whenever a score can move."""

    name: str
    title: str
    version: int
    credit: str
    metrics: list[Metric]
    # How many tasks the published benchmark has.
    published_tasks: int | None = None
    # Printed under the ranking, such as what keeps these figures from the published ones.
    notes: list[str] = []

    @property
    def main_metrics(self) -> list[Metric]:
        return [metric for metric in self.metrics if not metric.minor]


class TaskRecord(BaseModel):
    category: str
    digest: str
    steps: list[str]


class SuiteRecord(BaseModel):
    """`tasks` has every task of the data, chosen or not: a run is complete when it has them all."""

    about: About
    settings: Json = {}
    tasks: dict[str, TaskRecord]

    @property
    def binding(self) -> Json:
        """What all rows of a folder must share."""
        return {"version": self.about.version} | self.settings

    @property
    def digest(self) -> str:
        digests = "".join(self.tasks[task_id].digest for task_id in sorted(self.tasks))
        return hashlib.sha256(digests.encode()).hexdigest()

    def extended(self, asked: Self) -> Self:
        return asked.model_copy(update={"tasks": self.tasks | asked.tasks})


class Check(BaseModel):
    """One check or verdict. `passed` is whether it went the editor's way, and `None` if nobody could tell.

    `private` is text that gives an answer away. It is stored apart, and shown only on request.
    """

    id: str
    passed: bool | None
    description: str = ""
    category: str = ""
    points: FiniteFloat | None = None
    evidence: str = ""
    private: str = ""


class SuiteRow(BaseModel):
    """One step of one task. A `scorer_error` has no metrics, and a later row for the same step replaces it."""

    model_config = ConfigDict(extra="allow", protected_namespaces=())

    format_version: int = FORMAT_VERSION
    suite: str
    task_id: str
    category: str = ""
    step: str
    model_name: str
    response_id: str
    timestamp: str = ""
    simulated: bool = False
    status: Literal["ok", "model_error", "scorer_error"]
    failure: str | None = None
    metrics: dict[str, FiniteFloat] = {}
    checks: list[Check] = []
    # Entries as in a relay's `damage`: what changed that should not have.
    collateral_damage: list[Json] = []
    # Each keeps the run from being ranked beside those without it, such as "no search".
    labels: list[str] = []
    # The benchmark's own account of the result.
    verdict: Json = {}
    reply: str | None = None
    trajectory: list[Json] = []
    # The calls to the task's own tools, each with `tool` and `arguments`.
    steps: list[Json] = []
    # By name, the SHA-256 of each file that the step left. The contents are in the folder's blobs.
    files: dict[str, str] = {}
    finish_reason: str | None = None
    answered_by: list[str] = []
    llm_latency: float | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning_tokens: int | None = None
    total_tokens: int | None = None
    total_usd: float | None = None
    # The keys whose whole values are in the folder's private part.
    withheld: list[str] = []

    @property
    def is_scored(self) -> bool:
        return self.status != "scorer_error"

    @property
    def key(self) -> tuple[str, str, str]:
        return self.model_name, self.task_id, self.step

    def split(self, *, hide_reply: bool) -> tuple[Json, Json]:
        """What is written in the folder's rows, and what in its private part, if anything."""
        public = self.model_dump()
        private: Json = {}
        if any(check.private for check in self.checks):
            private["checks"] = public["checks"]
        public["checks"] = [check.model_dump(exclude={"private"}) for check in self.checks]
        if hide_reply:
            private |= {key: public.pop(key) for key in ("reply", "trajectory")}
        public["withheld"] = list(private)
        return public, private | {"response_id": self.response_id} if private else {}


def read_suite_rows(folder: ResultsFolder, *, reveal: bool = False) -> Iterator[SuiteRow]:
    """In the order written. With `reveal` they have their private parts, where the folder still holds those."""
    for path in folder.row_files():
        hidden = folder.private / path.name
        private = {row.get("response_id"): row for row in read_rows(hidden)} if reveal and hidden.is_file() else {}
        for data in read_rows(path):
            if "suite" not in data:  # The user may keep other files here, such as predictions.
                continue
            check_version(data, path)
            revealed = private.get(data.get("response_id"))
            yield _validated(data | revealed | {"withheld": []} if revealed else data, path)


def _validated(data: dict[str, Any], path: Path) -> SuiteRow:
    try:
        return SuiteRow.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        place = json.dumps(data.get("task_id"))
        raise InputError(f"{path}, the row of {place}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
