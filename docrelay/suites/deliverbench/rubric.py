"""A unit's rubric, and the score that a set of hits earns. A unit is a stage or FINAL."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Literal, Self, get_args

from pydantic import BaseModel, Field, StrictBool, StrictInt, StringConstraints, model_validator

from docrelay.core.jsonl import Json

FINAL = "FINAL"
Dimension = Literal["correctness", "completeness", "consistency", "professionalism", "usability"]
DIMENSIONS = get_args(Dimension)
_LANGUAGE_HURDLE = "语言违规判据（中文主体）："


class Criterion(BaseModel):
    id: Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")]
    description: str = Field(min_length=1)
    weight: StrictInt
    hurdle: StrictBool
    bonus: StrictBool = False
    depends_on: list[str]
    artifact_scope: list[str] = Field(min_length=1)
    target: Literal["process_delivery", "final_artifact", "cross_file_relation", "package_delivery"]
    dimension: Dimension
    evaluation_aspect: str

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if self.hurdle != (self.weight == 0):
            raise ValueError(f"{self.id}: a hurdle has the weight 0, and nothing else has")
        if self.weight <= 0 and (self.bonus or self.depends_on):
            raise ValueError(f"{self.id}: only a criterion of positive weight can be a bonus or have depends_on")
        return self

    @property
    def kind(self) -> str:
        if self.hurdle:
            return "hurdle"
        return "positive" if self.weight > 0 else "negative"

    @property
    def is_language_hurdle(self) -> bool:
        return self.hurdle and self.description.startswith(_LANGUAGE_HURDLE)


class Rubric(BaseModel):
    evaluation_unit: str
    criteria: list[Criterion] = Field(alias="rubrics")

    @model_validator(mode="after")
    def _can_be_scored(self) -> Self:
        if not _denominator(self.criteria):
            raise ValueError("no criterion has a positive weight that is no bonus")
        repeated, count = Counter(criterion.id for criterion in self.criteria).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{count} criteria have the id {repeated}")
        positive = {criterion.id for criterion in self.criteria if criterion.weight > 0}
        for criterion in self.criteria:
            unknown = sorted(set(criterion.depends_on) - positive)
            if unknown:
                raise ValueError(f"{criterion.id} depends on {unknown[0]}, which is no positive criterion here")
        try:
            self._in_order_of_need()
        except CycleError as error:
            raise ValueError(f"depends_on goes in a circle: {', '.join(error.args[1])}") from None
        return self

    @property
    def denominator(self) -> int:
        return _denominator(self.criteria)

    def score(self, hits: Collection[str]) -> Json:
        """The unit's result, under the benchmark's own keys."""
        counted: set[str] = set()
        for criterion in self._in_order_of_need():
            if criterion.id in hits and counted.issuperset(criterion.depends_on):
                counted.add(criterion.id)
        gains = [criterion for criterion in self.criteria if criterion.id in counted]
        hurdles = [criterion.id for criterion in gains if criterion.hurdle]
        raw = _ratio(self.criteria, counted)
        return {
            "status": "graded",
            "score": 0.0 if hurdles else raw,
            "score_raw": raw,
            "hurdles": hurdles,
            "earned": sum(criterion.weight for criterion in gains),
            "base_earned": _denominator(gains),
            "bonus_earned": sum(criterion.weight for criterion in gains if criterion.bonus),
            "deductions": -sum(criterion.weight for criterion in gains if criterion.weight < 0),
            "positive_denominator": self.denominator,
            "breakdown": {key: self._by(key, counted) for key in ("dimension", "evaluation_aspect", "target")},
            "criteria": [
                {
                    "rubric_id": criterion.id,
                    "hit": criterion.id in hits,
                    "effective_hit": criterion.id in counted,
                    "blocked_by": [other for other in criterion.depends_on if other not in counted],
                    "gained": criterion.weight if criterion.id in counted else 0,
                }
                for criterion in self.criteria
            ],
        }

    def _in_order_of_need(self) -> list[Criterion]:
        by_id = {criterion.id: criterion for criterion in self.criteria}
        needs = {criterion.id: criterion.depends_on for criterion in self.criteria}
        return [by_id[name] for name in TopologicalSorter(needs).static_order()]

    def _by(self, key: str, counted: Collection[str]) -> dict[str, float | None]:
        groups: dict[str, list[Criterion]] = {}
        for criterion in self.criteria:
            groups.setdefault(getattr(criterion, key), []).append(criterion)
        return {name: _ratio(group, counted) for name, group in groups.items()}


def _denominator(criteria: Iterable[Criterion]) -> int:
    return sum(criterion.weight for criterion in criteria if criterion.weight > 0 and not criterion.bonus)


def _ratio(criteria: Sequence[Criterion], counted: Collection[str]) -> float | None:
    possible = _denominator(criteria)
    earned = sum(criterion.weight for criterion in criteria if criterion.id in counted)
    return min(1.0, max(0.0, earned / possible)) if possible else None
