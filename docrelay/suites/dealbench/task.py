"""The parts of a `task.json` that the world and the score rest on. It holds the answers."""

from typing import Any

from pydantic import BaseModel, Field, FiniteFloat

from docrelay.core.jsonl import Json

RELEASE = "1.2.0"
CORE = ("headline_value_usd_m", "equity_value_usd_m", "per_share_value_usd", "primary_metric", "secondary_metric")
DRAFT = "draft_for_review"


class ToolStep(BaseModel):
    """A call. Arguments that are no object make it fail, as a wrong tool does."""

    tool: str
    arguments: Any = {}


class Metadata(BaseModel):
    category: str
    category_label: str
    as_of: str


class ExpectedAnswer(BaseModel):
    headline_value_usd_m: FiniteFloat
    equity_value_usd_m: FiniteFloat
    per_share_value_usd: FiniteFloat
    primary_metric: FiniteFloat
    secondary_metric: FiniteFloat
    recommended_option: str
    decision_status: str
    model_revision: str
    deliverable_revision: str
    source_revision: str

    @property
    def core(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in CORE}


class Option(BaseModel):
    id: str
    label: str


class ResultEvidence(BaseModel):
    path: list[str]
    contains: Any


class Lookup(BaseModel):
    tool: str
    argument_subset: Json
    result_evidence: ResultEvidence | None = None


class Investigation(BaseModel):
    id: str
    any_of: list[Lookup]


class Criterion(BaseModel):
    id: str
    category: str
    description: str
    points: FiniteFloat = Field(gt=0)


class DealTask(BaseModel):
    """What the tools pass on to the agent as it stands is left as JSON."""

    task_id: str = Field(min_length=1)
    project_code: str
    company: str
    prompt: str
    agent_contract_schema_version: str
    metadata: Metadata
    world: Json
    expected_answer: ExpectedAnswer
    answer_schema: Json
    decision_options: list[Option]
    calculation_policy: Json
    controlled_targets: dict[str, Json]
    required_investigations: list[Investigation]
    evidence_checklist: list[Json]
    allowed_write_tools: list[str]
    rubric: list[Criterion]
    oracle_steps: list[ToolStep] = Field(min_length=1)

    @property
    def channel(self) -> str:
        return f"deal-{self.project_code.lower()}"
