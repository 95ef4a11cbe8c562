"""A seed and a candidate with their records paired, and the figures that follow from that."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from math import isnan
from typing import Any

from docrelay.scoring.damage import KINDS, Entry, entries
from docrelay.scoring.domain import Domain
from docrelay.scoring.records import SYNTAX, Document, Record
from docrelay.scoring.similarity import divide
from docrelay.scoring.tracing import Trace

Evaluation = dict[str, Any]
MAX_DAMAGE = 50
_MAX_PROBLEMS = 10


@dataclass(frozen=True)
class Comparison:
    """`traces[kind]` holds indices into `seed[kind]` and `candidate[kind]`. Only `evaluation` runs the formula.

    The candidate is as the domain's `reconcile` left it, and its syntax faults are those that the seed lacks.
    With a `parse_error` it is empty. The seed is shared with other comparisons, so do not change it.
    """

    domain: Domain
    seed: Document
    candidate: Document
    traces: Mapping[str, Trace]
    parse_error: str | None = None

    def damage(self) -> Iterator[Entry]:
        """Every damage entry, list by list."""
        for kind, found in self.traces.items():
            yield from entries(kind, self.seed[kind], self.candidate[kind], found)

    def evaluation(self, max_damage: int | None = MAX_DAMAGE, *, formula: bool = True) -> Evaluation:
        """The figures and the damage, as a row stores them. Without the `formula`, fidelity is the score."""
        tally = self._tally()
        score = self._score(tally) if formula else {"score": tally["fidelity"], "score_source": "fidelity"}
        return score | tally | self._remarks() | {"damage": list(islice(self.damage(), max_damage))}

    def _tally(self) -> Evaluation:
        seed_size, candidate_size = record_count(self.seed), record_count(self.candidate)
        counts = {kind: sum(len(getattr(found, kind)) for found in self.traces.values()) for kind in KINDS}
        intact = seed_size - sum(found.harmed for found in self.traces.values())
        return {
            "fidelity": intact / (seed_size + counts["invented"]),
            "precision": divide(intact, candidate_size, empty=0.0),
            "recall": intact / seed_size,
            "f1": 2 * intact / (seed_size + candidate_size),
            "seed_records": seed_size,
            "candidate_records": candidate_size,
            "damage_counts": counts,
        }

    def _score(self, tally: Evaluation) -> Evaluation:
        if self.domain.formula is None:
            return {"score": tally["fidelity"]} | ({"score_source": "fidelity"} if self.domain.examiner else {})
        if tally["damage_counts"]["lost"] == tally["seed_records"]:
            return {"score": 0.0}
        components = self.domain.formula(self.seed, self.candidate)
        if isnan(components["score"]):
            raise ArithmeticError("the formula gave no number")
        score = 1.0 if tally["fidelity"] == 1 else min(1.0, max(0.0, components["score"]))
        return {name: float(value) for name, value in (components | {"score": score}).items()}

    def _remarks(self) -> Evaluation:
        remarks: Evaluation = {}
        if self.parse_error is not None:
            remarks |= {"error": "parse_error", "detailed_error": self.parse_error[:500]}
        if self.candidate[SYNTAX]:
            remarks["problems"] = [describe_fault(fault) for fault in self.candidate[SYNTAX][:_MAX_PROBLEMS]]
        return remarks


def describe_fault(fault: Record) -> str:
    location = f"line {fault.line}" if fault.line else fault.place
    return (f"{location}: {fault.key}" if location else fault.key)[:200]


def record_count(document: Document) -> int:
    return sum(map(len, document.lists.values()))
