"""The runs under report, with a DataFrame of their steps. Scores in it are on the scale of 0 to 100."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json
from docrelay.core.rounding import DIGITS
from docrelay.dataset.environment import Environment
from docrelay.report.runs import RecordedRelay, Run
from docrelay.results.rows import TOKENS, StepRow, finite, round_trip_ends

RECORD_SHARES = ("fidelity", "precision", "recall", "f1")
CRITICAL_DROP = 10
_COLUMNS = {
    **dict.fromkeys(("model", "relay", "sample_id", "domain", "category"), "str"),
    **dict.fromkeys(("repeat", "k"), "int64"),
    **dict.fromkeys(("response_id", "edit", "status", "error"), "str"),
    **dict.fromkeys(("score", "before", "drop", *RECORD_SHARES, "coverage", "edit_size"), "float64"),
    **dict.fromkeys(("critical", "shortcut", "lenient", "stand_in", "harmed_distractors"), "bool"),
    **dict.fromkeys((*TOKENS, "usd", "seconds"), "float64"),
}
# Only where some run has targets.
_TARGET_COLUMNS = {
    **dict.fromkeys(("target_fidelity", "progress"), "float64"),
    "edit_made": "object",
}


@dataclass
class Analysis:
    """`dataset` stands in for the environments that a folder does not store. `k` is where to read the runs."""

    runs: list[Run]
    category_of: Callable[[str], str]
    dataset: Mapping[str, Environment] = field(default_factory=dict)
    k: int | None = None
    _environments: dict[tuple[Path, str], Environment | None] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        longest = max(run.length for run in self.runs)
        if self.k is not None and self.k not in round_trip_ends(longest):
            raise InputError(f"k must be an even number of steps from 2 to {longest}, not {self.k}")

    def end(self, run: Run) -> int:
        return min(self.k or run.length, run.length)

    def environment(self, run: Run, sample_id: str) -> Environment | None:
        key = (run.folder.path, sample_id)
        if key not in self._environments:
            self._environments[key] = run.folder.environment(sample_id)
        return self._environments[key] or self.dataset.get(sample_id)

    @cached_property
    def steps(self) -> pd.DataFrame:
        """`score` is filled only for the end of a round trip that counts."""
        records = [record for run in self.runs for record in self._records(run)]
        columns = _COLUMNS | _TARGET_COLUMNS if any(run.has_targets for run in self.runs) else _COLUMNS
        return pd.DataFrame.from_records(records, columns=list(columns)).astype(columns)

    def steps_of(self, run: Run) -> pd.DataFrame:
        return self._parts[run.name][0]

    def trips_of(self, run: Run) -> pd.DataFrame:
        return self._parts[run.name][1]

    def ends_of(self, run: Run, k: int | None = None) -> pd.DataFrame:
        """A row for each relay that counts at `k`, by default where the run is read."""
        trips = self.trips_of(run)
        return trips[trips["k"] == (k or self.end(run))]

    @cached_property
    def _parts(self) -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
        models, numbers = self.steps["model"], self.steps["k"]
        own = {run.name: self.steps[(models == run.name) & (numbers <= self.end(run))] for run in self.runs}
        return {name: (steps, steps.dropna(subset="score")) for name, steps in own.items()}

    def _records(self, run: Run) -> Iterator[Json]:
        seen: Counter[tuple[str, str]] = Counter()
        single = run.rules.kind == "single"
        for relay in run.relays:
            # Relays of one task are its repeats. Published rows do not number them, so they are counted.
            task = (relay.sample_id, relay.edit_at(1) if single else "")
            repeat = relay.steps[min(relay.steps)].repeat
            heading = {
                "model": run.name,
                "relay": relay.id,
                "sample_id": relay.sample_id,
                "domain": relay.domain,
                "category": self.category_of(relay.domain),
                "repeat": seen[task] if repeat is None else repeat,
            }
            seen[task] += 1
            for k in sorted(relay.steps):
                yield heading | outcome(relay, k) | _usage(relay.steps[k])


def outcome(relay: RecordedRelay, k: int) -> Json:
    row = relay.steps[k]
    score = before = drop = None
    if not row.forward:
        score = _points(row.score)
        before = 100.0 if row.round_trip == 1 else _points(relay.score(row.forward_number - 1))
    if score is not None and before is not None:
        drop = round(before - score, DIGITS)  # Or 0.9 - 0.8 would fall just short of ten points.
    return {
        "k": k,
        "response_id": row.response_id,
        "edit": relay.edit_at(row.forward_number),
        "status": row.status,
        "error": row.error,
        "score": score,
        "before": before,
        "drop": drop,
        **{name: _points(finite(row.evaluation.get(name))) for name in RECORD_SHARES},
        "coverage": _points(_coverage(row)),
        "edit_size": _points(row.figure("edit_size")),
        "critical": drop is not None and drop >= CRITICAL_DROP,
        "shortcut": row.shortcut,
        "lenient": row.lenient,
        "stand_in": row.scored_by_fidelity,
        "harmed_distractors": bool(row.harmed_distractors),
        **_against_target(row),
    }


def _against_target(row: StepRow) -> Json:
    if not row.has_target:
        return {}
    return {name: _points(row.figure(name)) for name in ("target_fidelity", "progress")} | {"edit_made": row.edit_made}


def _usage(row: StepRow) -> Json:
    tokens = {name: row.figure(name) for name in TOKENS}
    return tokens | {"usd": row.usd, "seconds": row.figure("llm_latency")}


def _coverage(row: StepRow) -> float | None:
    seed, candidate = row.record_counts or (0, 0)
    if seed > 0:
        return min(1.0, candidate / seed)
    return 0.0 if row.error else None


def _points(share: float | None) -> float | None:
    return None if share is None else round(100 * share, DIGITS)
