"""The runs under report, with a DataFrame of their steps. Scores in it are on the scale of 0 to 100."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json
from docrelay.dataset.environment import Environment
from docrelay.report.runs import Chain, Run, finite

RECORD_SHARES = ("fidelity", "precision", "recall", "f1")
TOKENS = ("prompt_tokens", "completion_tokens", "reasoning_tokens", "total_tokens")
CRITICAL_DROP = 10
# Scores are sums of binary fractions, so 0.9 - 0.8 falls just short of ten points unless rounded.
DIGITS = 9
_COLUMNS = {
    **dict.fromkeys(("model", "relay", "sample_id", "domain", "category"), "str"),
    **dict.fromkeys(("repeat", "k"), "int64"),
    **dict.fromkeys(("response_id", "edit", "status", "error"), "str"),
    **dict.fromkeys(("score", "before", "drop", *RECORD_SHARES, "coverage", "edit_size"), "float64"),
    **dict.fromkeys(("critical", "shortcut", "lenient", "stand_in", "harmed_distractors"), "bool"),
    **dict.fromkeys((*TOKENS, "usd", "seconds"), "float64"),
}


@dataclass
class Study:
    """`dataset` stands in for the environments that a folder does not store. `k` is where to read the runs."""

    runs: list[Run]
    category_of: Callable[[str], str]
    dataset: Mapping[str, Environment] = field(default_factory=dict)
    k: int | None = None
    _stored: dict[tuple[Path, str], Environment | None] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        longest = max(run.length for run in self.runs)
        if self.k is not None and self.k not in range(2, longest + 1, 2):
            raise InputError(f"k must be an even number of steps from 2 to {longest}, not {self.k}")

    def end(self, run: Run) -> int:
        return min(self.k or run.length, run.length)

    def environment(self, run: Run, sample_id: str) -> Environment | None:
        if (key := (run.folder.path, sample_id)) not in self._stored:
            self._stored[key] = run.folder.environment(sample_id)
        return self._stored[key] or self.dataset.get(sample_id)

    @cached_property
    def steps(self) -> pd.DataFrame:
        """`score` is filled only for the end of a round trip that counts."""
        records = [record for run in self.runs for record in self._records(run)]
        return pd.DataFrame.from_records(records, columns=list(_COLUMNS)).astype(_COLUMNS)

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
        seen: dict[tuple[str, str], int] = {}
        single = run.rules.kind == "single"
        for chain in run.chains:
            first = chain.steps[min(chain.steps)]
            kin = chain.sample_id, edit_of(chain, 1) if single else ""
            seen[kin] = seen.get(kin, -1) + 1
            heading = {
                "model": run.name,
                "relay": chain.id,
                "sample_id": chain.sample_id,
                "domain": chain.domain,
                "category": self.category_of(chain.domain),
                "repeat": index if isinstance(index := first.get("relay_index"), int) else seen[kin],
            }
            for k in sorted(chain.steps):
                yield heading | outcome(chain, k) | _usage(chain.steps[k], chain.published)


def edit_of(chain: Chain, k: int) -> str:
    """The edited state of the round trip that step `k` is part of."""
    return str(chain.steps.get(k if k % 2 else k - 1, {}).get("target_state_id", ""))


def outcome(chain: Chain, k: int) -> Json:
    row = chain.steps[k]
    evaluation = row["evaluation"]
    score = None if k % 2 else _points(chain.score(k))
    before = None if k % 2 else 100.0 if k == 2 else _points(chain.score(k - 2))
    drop = None if score is None or before is None else round(before - score, DIGITS)
    inferred = "model_error" if evaluation.get("error") else "ok" if k % 2 or score is not None else "scorer_error"
    return {
        "k": k,
        "response_id": str(row.get("response_id", "")),
        "edit": edit_of(chain, k),
        "status": str(row.get("status") or inferred),
        "error": str(evaluation.get("error") or ""),
        "score": score,
        "before": before,
        "drop": drop,
        **{name: _points(finite(evaluation.get(name))) for name in RECORD_SHARES},
        "coverage": _points(_coverage(evaluation)),
        "edit_size": _points(finite(row.get("edit_size"))),
        "critical": drop is not None and drop >= CRITICAL_DROP,
        "shortcut": bool(row.get("shortcut")),
        "lenient": bool(row.get("lenient")),
        "stand_in": "score_source" in evaluation,
        "harmed_distractors": bool(row.get("collateral_damage")),
    }


def price_of(row: Json, published: bool) -> float | None:
    """The published harness writes 0 for a price it does not know."""
    usd = finite(row.get("total_usd"))
    return None if published and not usd and any(finite(row.get(name)) for name in TOKENS) else usd


def _usage(row: Json, published: bool) -> Json:
    tokens = {name: finite(row.get(name)) for name in TOKENS}
    return tokens | {"usd": price_of(row, published), "seconds": finite(row.get("llm_latency"))}


def _coverage(evaluation: Json) -> float | None:
    pairs = [("seed_records", "candidate_records")]
    if "seed_records" not in evaluation:  # A published evaluator names its own counts, and may have several.
        pairs = [(key, "gen_" + key.removeprefix("ref_")) for key in evaluation if key.startswith("ref_")]
        pairs = [pair for pair in pairs if pair[0].endswith("_count")] or pairs
    counts = [(finite(evaluation.get(seed)), finite(evaluation.get(candidate))) for seed, candidate in pairs]
    known = [(seed, candidate) for seed, candidate in counts if seed is not None and candidate is not None]
    if (seeds := sum(seed for seed, _ in known)) > 0:
        return min(1.0, sum(candidate for _, candidate in known) / seeds)
    return 0.0 if evaluation.get("error") else None


def _points(share: float | None) -> float | None:
    return None if share is None else round(100 * share, DIGITS)
