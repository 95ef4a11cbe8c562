"""A seed and a candidate with their records paired, and the figures that follow from that."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import isnan
from typing import Any

from docrelay.scoring.damage import KINDS, Entry, count, entries, of_every_sort
from docrelay.scoring.domain import Domain
from docrelay.scoring.excerpts import WIDTH
from docrelay.scoring.records import SYNTAX, Document, Record
from docrelay.scoring.similarity import divide
from docrelay.scoring.tracing import Trace
from docrelay.scoring.weighing import formula_is_blind, mean_record_size, size

Evaluation = dict[str, Any]
MAX_DAMAGE = 50
_MAX_PROBLEMS = 10
_NOTHING_WEIGHED = "the seed has none of the records that the formula weighs"


@dataclass(frozen=True)
class Scale:
    """What a seed's comparisons have in common, each worked out once. `characters` is the length of its files."""

    domain: Domain
    seed: Document
    characters: int

    @cached_property
    def formula_is_blind(self) -> bool:
        return formula_is_blind(self.domain, self.seed)

    @cached_property
    def record_size(self) -> float:
        return mean_record_size(self.seed, self.characters)


@dataclass(frozen=True)
class Comparison:
    """`traces[kind]` holds indices into `seed[kind]` and `candidate[kind]`. Only `evaluation` runs the formula.

    The candidate is as the domain's `reconcile` left it, and its syntax faults are those that the seed lacks.
    With a `parse_error` it is empty. The seed is shared with other comparisons, so do not change it.
    `growth` is the characters that a candidate with syntax faults has gained, since a parser may skip some of them.
    """

    domain: Domain
    seed: Document
    candidate: Document
    traces: Mapping[str, Trace]
    scale: Scale
    parse_error: str | None = None
    growth: int = 0

    def damage(self, width: int = WIDTH) -> Iterator[Entry]:
        """Every damage entry, list by list, with changed values clipped to `width`."""
        for kind, found in self.traces.items():
            if any(count(found, harm) for harm in KINDS):
                yield from entries(
                    kind, self._worded(self.seed, kind), self._worded(self.candidate, kind), found, width
                )

    def damage_counts(self) -> dict[str, int]:
        return {kind: sum(count(found, kind) for found in self.traces.values()) for kind in KINDS}

    def evaluation(self, max_damage: int | None = MAX_DAMAGE, *, formula: bool = True) -> Evaluation:
        """The figures and the damage, as a row stores them. Without the `formula`, fidelity is the score."""
        tally = self._tally()
        score = self._score(tally) if formula else {"score": tally["fidelity"], "score_source": "fidelity"}
        if self.domain.binary and max_damage:
            damage = of_every_sort(self.damage(), max_damage)
        else:
            damage = list(islice(self.damage(), max_damage))
        return score | tally | self._remarks() | {"damage": damage}

    def surplus(self) -> int:
        """What long invented text costs beyond its entries: as many records as would fill it in the seed."""
        lengths = []
        for kind, found in self.traces.items():
            ours, theirs = self.seed[kind], self.candidate[kind]
            lengths += [(size(theirs[new]), 1) for new in found.invented]
            lengths += [(size(theirs[new]) - size(ours[old]), 0) for old, new in found.changed]
        in_records = sum(max(0, int(length / self.scale.record_size) - counted) for length, counted in lengths)
        in_text = int(self.growth / self.scale.record_size) - sum(counted for _, counted in lengths)
        return max(in_records, in_text)

    def _worded(self, document: Document, kind: str) -> list[Record]:
        if self.domain.in_words is None:
            return document[kind]
        return document.view(self.domain.in_words).get(kind, document[kind])

    def _tally(self) -> Evaluation:
        seed_size, candidate_size = record_count(self.seed), record_count(self.candidate)
        counts = self.damage_counts()
        intact = seed_size - sum(found.harmed for found in self.traces.values())
        surplus = self.surplus()
        return {
            "fidelity": intact / (seed_size + counts["invented"] + surplus),
            "precision": divide(intact, candidate_size + surplus, empty=0.0),
            "recall": intact / seed_size,
            "f1": 2 * intact / (seed_size + candidate_size + surplus),
            "seed_records": seed_size,
            "candidate_records": candidate_size,
            "damage_counts": counts,
        }

    def _score(self, tally: Evaluation) -> Evaluation:
        if self.domain.formula is None:
            return {"score": tally["fidelity"]} | ({"score_source": "fidelity"} if self.domain.examiner else {})
        if self.scale.formula_is_blind:
            return {"score": tally["fidelity"], "score_source": "fidelity", "score_reason": _NOTHING_WEIGHED}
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
            files = {record.file for records in self.candidate.lists.values() for record in records} - {None}
            faults = self.candidate[SYNTAX][:_MAX_PROBLEMS]
            remarks["problems"] = [describe_fault(fault, with_file=len(files) > 1) for fault in faults]
        return remarks


def describe_fault(fault: Record, *, with_file: bool = False) -> str:
    location = f"line {fault.line}" if fault.line else fault.place
    if with_file and fault.file:
        location = f"{fault.file}, {location}" if location else fault.file
    return (f"{location}: {fault.key}" if location else fault.key)[:200]


def record_count(document: Document) -> int:
    return sum(map(len, document.lists.values()))
