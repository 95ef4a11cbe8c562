"""Results folders, ours and the published harness's, read into runs of relays. Replies are left on disk."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json
from docrelay.results.folder import ResultsFolder, is_step, step_number
from docrelay.results.manifest import Manifest, Rules, variant

PUBLISHED = "published"
_MOST_ROUND_TRIPS = 10_000
_BULKY = {
    *("raw_llm_response", "reasoning_content", "trajectory", "files", "edit_prompt"),
    *("state_chain", "rid_chain", "agentic_tool_calls", "agentic_operation_sequence"),
}


@dataclass
class Chain:
    """One relay's rows, by step number, without their bulky keys."""

    id: str
    sample_id: str
    domain: str
    published: bool
    steps: dict[int, Json] = field(default_factory=dict)

    def score(self, k: int) -> float | None:
        """From 0 to 1, or `None` where no row counts."""
        evaluation = self.steps[k]["evaluation"] if k in self.steps else {}
        if k not in self.steps or self.steps[k].get("status") == "scorer_error":
            return None
        if evaluation.get("error"):
            return 0.0
        score = finite(evaluation.get("score"))
        return None if score is None else min(1.0, max(0.0, score))

    def took_shortcut_by(self, k: int) -> bool:
        return any(row.get("shortcut") for number, row in self.steps.items() if number <= k)


@dataclass
class Run:
    """One model under one protocol in one folder."""

    model: str
    distractors: bool
    folder: ResultsFolder
    manifest: Manifest | None
    chains: list[Chain] = field(default_factory=list)
    orphans: int = 0
    # By sample_id, the round trips owed where the published harness left nothing but orphans.
    abandoned: dict[str, int] = field(default_factory=dict)
    name: str = ""

    @property
    def settings(self) -> Json:
        return self.manifest.models.get(self.model, {}) if self.manifest else {}

    @cached_property
    def simulated(self) -> bool:
        return bool(self.settings.get("simulated")) or any(
            row.get("simulated") for chain in self.chains[:1] for row in chain.steps.values()
        )

    @property
    def rules(self) -> Rules:
        if self.manifest and self.model in self.manifest.models:
            return self.manifest.rules
        return Rules(kind="single" if self.chains and "direction" in next(self.rows) else "relay")

    @property
    def rows(self) -> Iterator[Json]:
        return (row for chain in self.chains for row in chain.steps.values())

    @cached_property
    def stand_ins(self) -> int:
        """Rows whose score is their fidelity, since no test or judge graded them."""
        return sum("score_source" in row["evaluation"] for row in self.rows)

    @cached_property
    def length(self) -> int:
        """The steps of its longest relay."""
        return 2 * max((trips for relays in self.planned.values() for trips in relays), default=0)

    @property
    def protocol(self) -> str:
        rules = self.rules
        departures = {
            "no distractors": not self.distractors,
            "each edit alone": rules.kind == "single",
            "single edit": rules.single_edit,
            f"without {' '.join(rules.skip_edits)}": bool(rules.skip_edits),
            "keep going": rules.keep_going,
            "continuous": rules.conversation == "continuous",
            f"repair {rules.repair}": bool(rules.repair),
        }
        return ", ".join(name for name, applies in departures.items() if applies) or "standard"

    @cached_property
    def planned(self) -> dict[str, list[int]]:
        """By sample_id, the round trips of each relay that was asked for or is there."""
        found: dict[str, list[int]] = defaultdict(list)
        for chain in self.chains:
            found[chain.sample_id].append((max(chain.steps) + 1) // 2)
        asked = {sample: [trips] for sample, trips in self.abandoned.items()}
        asked |= self.manifest.planned(self.model, self.distractors) if self.manifest else {}
        merged = {}
        for sample in sorted(found.keys() | asked.keys()):
            there, wanted = (sorted(side.get(sample, []), reverse=True) for side in (found, asked))
            merged[sample] = [*map(max, there, wanted), *there[len(wanted) :], *wanted[len(there) :]]
        return merged

    @cached_property
    def signature(self) -> str:
        """Runs with the same one can be ranked together."""
        digests = self.manifest.environments if self.manifest else {}
        dataset = hashlib.sha256(repr([(sample, digests.get(sample)) for sample in self.planned]).encode()).hexdigest()
        ours = str(self.manifest.scorer_version) if self.manifest else "unknown"
        scorers = {ours if not chain.published or _was_rescored(chain) else PUBLISHED for chain in self.chains}
        seeds = {"none" if chain.published else str(self.rules.seed) for chain in self.chains}
        scorer, seed = "+".join(sorted(scorers)) or ours, "+".join(sorted(seeds)) or self.rules.seed
        if self.manifest and self.manifest.judge and scorer != PUBLISHED:
            scorer += f"+judge {self.manifest.judge.get('model', 'unknown')}"
        if self.stand_ins and not self.simulated:
            scorer += "+fidelity"
        return f"dataset:{dataset[:10]}|scorer:{scorer}|protocol:{self.protocol}|seed:{seed}"


def load_runs(paths: Iterable[Path]) -> list[Run]:
    folders = {path.resolve(): path for path in paths}.values()
    runs = [run for path in folders for run in _read_folder(ResultsFolder(path))]
    for naming in (
        lambda run: run.model,
        lambda run: f"{run.model} [{run.protocol}]",
        lambda run: f"{run.model} [{run.protocol}; {run.folder.path}]",
    ):
        uses = Counter(run.name for run in runs)
        for run in runs:
            run.name = naming(run) if not run.name or uses[run.name] > 1 else run.name
    return runs


def step_rows(folder: ResultsFolder) -> Iterator[Json]:
    """Every step. The published `run_single.py` ties its two steps together only in a third row."""
    waiting: dict[str, Json] = {}
    for row in folder.rows():
        if is_step(row):
            if not 1 <= row["round_trip_num"] <= _MOST_ROUND_TRIPS:
                raise InputError(f"{folder.path} has a round_trip_num outside 1 to {_MOST_ROUND_TRIPS:,}")
            yield row
        elif row.get("direction") in ("forward", "backward"):
            waiting[str(row.get("response_id"))] = row
        elif row.get("direction") == "round_trip":
            ids = [str(row.get(f"{direction}_response_id")) for direction in ("forward", "backward")]
            for step in [waiting.pop(name) for name in ids if name in waiting]:
                step |= {"round_trip_num": 1, "round_trip_direction": step["direction"], "rid_chain": ids}
                if is_step(step):
                    yield step


def place_of(row: Json) -> tuple[str, bool, str]:
    """A step's model, whether it saw distractors, and its relay."""
    return (
        row["model_name"],
        bool(row.get("distractor_included", True)),
        str(row.get("relay_id") or row["rid_chain"][0]),
    )


def finite(value: object) -> float | None:
    """A row's figure, or `None` for anything else, NaN included."""
    return float(value) if isinstance(value, int | float) and abs(value) < 1e300 else None


def _read_folder(folder: ResultsFolder) -> list[Run]:
    if not folder.path.is_dir():
        raise InputError(f"{folder.path} is not a results folder")
    manifest = Manifest.load(folder)
    chains: dict[tuple[str, bool], dict[str, Chain]] = defaultdict(dict)
    for model, variants in manifest.plan.items() if manifest else ():
        chains |= {(model, shown): {} for shown in (True, False) if variant(shown) in variants}
    for row in step_rows(folder):
        model, distractors, chain_id = place_of(row)
        new = Chain(chain_id, row["sample_id"], str(row.get("sample_type")), published="relay_id" not in row)
        chain = chains[model, distractors].setdefault(chain_id, new)
        chain.steps.setdefault(step_number(row), _slim(row))
    if not chains:
        raise InputError(f"{folder.path} holds no relay rows (results_DOMAIN_MODEL.jsonl)")
    runs = []
    for (model, distractors), found in sorted(chains.items()):
        # The published harness starts over after a stop, and leaves the short chain behind.
        full = max((max(chain.steps) for chain in found.values() if chain.published), default=0)
        asked = manifest.planned(model, distractors) if manifest else {}
        kept = [
            c
            for c in found.values()
            if not c.published or max(c.steps) >= 2 * max(asked.get(c.sample_id) or [full // 2])
        ]
        abandoned = {c.sample_id for c in found.values()} - {c.sample_id for c in kept}
        owed = dict.fromkeys(abandoned, full // 2)
        runs.append(Run(model, distractors, folder, manifest, kept, len(found) - len(kept), owed))
    return runs


def _slim(row: Json) -> Json:
    evaluation = row.get("evaluation")
    evaluation = evaluation if isinstance(evaluation, dict) else {}
    slim = {key: value for key, value in row.items() if key not in _BULKY}
    return slim | {"evaluation": {key: value for key, value in evaluation.items() if key != "damage"}}


def _was_rescored(chain: Chain) -> bool:
    return all("format_version" in row for row in chain.steps.values())
