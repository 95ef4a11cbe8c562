"""Results folders, ours and the published harness's, read into runs of relays. Replies are left on disk."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from docrelay.errors import InputError
from docrelay.jsonl import Json
from docrelay.results.folder import ResultsFolder, is_step, step_number
from docrelay.results.manifest import Manifest, Rules, variant

PUBLISHED = "published"
_BULKY = ("raw_llm_response", "reasoning_content", "trajectory", "files", "state_chain", "rid_chain", "edit_prompt")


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
        score = evaluation.get("score")
        return min(1.0, max(0.0, score)) if isinstance(score, int | float) else None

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
    name: str = ""

    @property
    def settings(self) -> Json:
        return self.manifest.models.get(self.model, {}) if self.manifest else {}

    @property
    def simulated(self) -> bool:
        return bool(self.settings.get("simulated")) or any(
            row.get("simulated") for chain in self.chains[:1] for row in chain.steps.values()
        )

    @property
    def rules(self) -> Rules:
        return self.manifest.rules if self.manifest and self.settings else Rules()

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

    @property
    def planned(self) -> dict[str, list[int]]:
        """By sample_id, the round trips of each relay that was asked for or is there."""
        found: dict[str, list[int]] = defaultdict(list)
        for chain in self.chains:
            found[chain.sample_id].append((max(chain.steps) + 1) // 2)
        asked = self.manifest.planned(self.model, self.distractors) if self.manifest else {}
        merged = {}
        for sample in sorted(found.keys() | asked.keys()):
            there, wanted = (sorted(side.get(sample, []), reverse=True) for side in (found, asked))
            merged[sample] = [*map(max, there, wanted), *there[len(wanted) :], *wanted[len(there) :]]
        return merged

    @property
    def signature(self) -> str:
        """Runs with the same one can be ranked together."""
        digests = self.manifest.environments if self.manifest else {}
        dataset = hashlib.sha256(repr([(sample, digests.get(sample)) for sample in self.planned]).encode()).hexdigest()
        ours = str(self.manifest.scorer_version) if self.manifest else "unknown"
        scorers = {ours if not chain.published or _was_rescored(chain) else PUBLISHED for chain in self.chains}
        seeds = {"none" if chain.published else str(self.rules.seed) for chain in self.chains}
        scorer, seed = "+".join(sorted(scorers)) or ours, "+".join(sorted(seeds)) or self.rules.seed
        return f"dataset:{dataset[:10]}|scorer:{scorer}|protocol:{self.protocol}|seed:{seed}"


def load_runs(paths: Iterable[Path]) -> list[Run]:
    runs = [run for path in dict.fromkeys(paths) for run in _read_folder(ResultsFolder(path))]
    for naming in (
        lambda run: run.model,
        lambda run: f"{run.model} [{run.protocol}]",
        lambda run: f"{run.model} [{run.protocol}; {run.folder.path}]",
    ):
        uses = Counter(run.name for run in runs)
        for run in runs:
            run.name = naming(run) if not run.name or uses[run.name] > 1 else run.name
    return runs


def _read_folder(folder: ResultsFolder) -> list[Run]:
    if not folder.path.is_dir():
        raise InputError(f"{folder.path} is not a results folder")
    manifest = Manifest.load(folder)
    chains: dict[tuple[str, bool], dict[str, Chain]] = defaultdict(dict)
    for model, variants in manifest.plan.items() if manifest else ():
        chains |= {(model, shown): {} for shown in (True, False) if variant(shown) in variants}
    for row in filter(is_step, folder.rows()):
        chain_id = str(row.get("relay_id") or row["rid_chain"][0])
        new = Chain(chain_id, row["sample_id"], str(row.get("sample_type")), published="relay_id" not in row)
        chain = chains[row["model_name"], bool(row.get("distractor_included", True))].setdefault(chain_id, new)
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
        runs.append(Run(model, distractors, folder, manifest, kept, orphans=len(found) - len(kept)))
    return runs


def _slim(row: Json) -> Json:
    evaluation = row.get("evaluation")
    evaluation = evaluation if isinstance(evaluation, dict) else {}
    slim = {key: value for key, value in row.items() if key not in _BULKY}
    return slim | {"evaluation": {key: value for key, value in evaluation.items() if key != "damage"}}


def _was_rescored(chain: Chain) -> bool:
    return all("format_version" in row for row in chain.steps.values())
