"""The events of `responses/config.json`: simulated colleagues who answer the agent's work between stages."""

import posixpath
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from docrelay.core.names import stays_inside

SOURCE = "source/"


def in_workspace(path: str) -> str:
    name = posixpath.normpath(path).removeprefix("/workspace/")
    if not stays_inside(name):
        raise ValueError(f"{path!r} is no path inside the workspace")
    return name


def _in_sources(path: str) -> str:
    return SOURCE + in_workspace(path).removeprefix(SOURCE)


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"{text!r} is no regular expression ({error})") from None
    return text


Input = Annotated[str, AfterValidator(in_workspace)]
Output = Annotated[str, AfterValidator(_in_sources)]
Pattern = Annotated[str, AfterValidator(_pattern)]


class Fact(BaseModel):
    id: str
    question: str


class Answer(Fact):
    answer: str


class Holding(Fact):
    """`files` maps a hidden file to the name that it is released under."""

    files: dict[str, Output]


class Answers(BaseModel):
    facts: list[Answer]


class Holdings(BaseModel):
    facts: list[Holding]


class CaseRecord(BaseModel):
    record_id: str
    match_terms: list[str] = Field(min_length=1)


class Snapshot(BaseModel):
    snapshot_id: str
    records: list[CaseRecord]


class Event(BaseModel):
    id: str
    stage: str
    inputs: list[Input]
    outputs: list[Output] = Field(min_length=1)
    heading: str

    @property
    def documents(self) -> list[str]:
        """Every file that it reads."""
        return self.inputs


class Requests(Event):
    request_inputs: list[Input]
    intro: str
    empty_reply: str

    @property
    def documents(self) -> list[str]:
        return [*self.inputs, *self.request_inputs]


class Questions(Requests):
    kind: Literal["questions"]
    facts_file: str
    unknown_reply: str


class Catalog(Requests):
    kind: Literal["catalog"]
    catalog_file: str
    receipt_output: Output


class ReviewCheck(BaseModel):
    id: str
    test: str
    feedback: str
    blocking: bool = False


class Challenge(BaseModel):
    id: str
    documents: list[Input]
    when_contains: list[str]
    feedback: str


class Reviewer(BaseModel):
    heading: str
    inputs: list[Input]
    role: str
    checks: list[ReviewCheck]
    required_inputs: list[Input] = []
    assessment_targets: list[Input] = []
    intro: str = ""
    unavailable_message: str = "A required file is missing or empty."
    no_findings: str = "There are no findings."
    prefix: str = "R"
    standing_questions: list[str] = []

    @property
    def reviewed(self) -> list[str]:
        return list(dict.fromkeys([*self.inputs, *self.required_inputs, *self.assessment_targets]))


class Review(Event, Reviewer):
    kind: Literal["review"]
    challenges: list[Challenge] = []

    @property
    def documents(self) -> list[str]:
        return [*self.reviewed, *(name for challenge in self.challenges for name in challenge.documents)]


class DedupStates(BaseModel):
    not_requested: str
    insufficient_identifiers: str
    possible_match: str
    searched: str


class Dedup(Event):
    kind: Literal["dedup"]
    request_pattern: Pattern
    identifiers: list[list[str]]
    states: DedupStates
    case_snapshot_file: str


class TechnicalStates(BaseModel):
    not_submitted: str
    rejected: str
    accepted: str


class Release(Event):
    kind: Literal["pv_release"]
    qc: Reviewer
    medical: Reviewer
    intro: str
    review_output: Output
    technical_output: Output
    field_input: Input
    required_fields: dict[str, Pattern]
    fixed_fields: dict[str, str]
    technical_heading: str
    technical_scope: str
    technical_states: TechnicalStates

    @model_validator(mode="before")
    @classmethod
    def _reviewers_inherit(cls, given: Any) -> Any:
        return given | {name: given | given[name] for name in ("qc", "medical") if isinstance(given.get(name), dict)}

    @property
    def documents(self) -> list[str]:
        return [*self.inputs, *self.qc.reviewed, *self.medical.reviewed, self.field_input]


AnyEvent = Annotated[Questions | Catalog | Review | Dedup | Release, Field(discriminator="kind")]


class Responses(BaseModel):
    events: list[AnyEvent]

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        if len({event.id for event in self.events}) < len(self.events):
            raise ValueError("two events have the same id")
        return self
