"""Results folders, ours and the published harness's, read into runs of relays. Replies are left on disk."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json
from docrelay.results.folder import ResultsFolder
from docrelay.results.manifest import Manifest, Rules, variant
from docrelay.results.rows import StepRow, steps_in

PUBLISHED = "published"


@dataclass
class RecordedRelay:
    """One relay's rows, by step number, without their texts."""

    id: str
    sample_id: str
    domain: str
    published: bool
    steps: dict[int, StepRow] = field(default_factory=dict)

    @property
    def last(self) -> StepRow:
        return self.steps[max(self.steps)]

    @cached_property
    def first_shortcut(self) -> int | None:
        return min((row.number for row in self.steps.values() if row.shortcut), default=None)

    def score(self, k: int) -> float | None:
        """From 0 to 1, or `None` where no row counts."""
        return self.steps[k].score if k in self.steps else None

    def took_shortcut_by(self, k: int) -> bool:
        return self.first_shortcut is not None and self.first_shortcut <= k

    def verified_score(self, k: int) -> float | None:
        """0 from the first edit that was not made. `None` where no edit up to `k` has a target, or one is unjudged."""
        score = self.score(k)
        made = {row.edit_made for row in self._with_targets if row.number <= k}
        if score is None or not made:
            return None
        if False in made:
            return 0.0
        return None if None in made else score

    @cached_property
    def _with_targets(self) -> list[StepRow]:
        return [row for row in self.steps.values() if row.has_target]

    def edit_at(self, forward_number: int) -> str:
        """The edited state that a forward step led to."""
        return self.steps[forward_number].target_state_id if forward_number in self.steps else ""


@dataclass
class Run:
    """One model under one protocol in one folder."""

    model: str
    distractors: bool
    folder: ResultsFolder
    manifest: Manifest | None
    relays: list[RecordedRelay] = field(default_factory=list)
    orphans: int = 0
    # By sample_id, the steps owed where the published harness left nothing but orphans.
    abandoned: dict[str, int] = field(default_factory=dict)
    name: str = ""

    @property
    def label(self) -> str:
        return f"{self.name} (simulated)" if self.simulated else self.name

    @property
    def settings(self) -> Json:
        return self.manifest.models.get(self.model, {}) if self.manifest else {}

    @cached_property
    def simulated(self) -> bool:
        if self.settings.get("simulated"):
            return True
        return bool(self.relays) and any(row.simulated for row in self.relays[0].steps.values())

    @property
    def rules(self) -> Rules:
        if self.manifest and self.model in self.manifest.models:
            return self.manifest.rules
        return Rules(kind="single" if self.relays and next(self.rows).is_trial else "relay")

    @property
    def rows(self) -> Iterator[StepRow]:
        return (row for relay in self.relays for row in relay.steps.values())

    @cached_property
    def stand_ins(self) -> int:
        """Rows whose score is their fidelity, since no test or judge graded them."""
        return sum(row.scored_by_fidelity for row in self.rows)

    @cached_property
    def has_targets(self) -> bool:
        return any(row.has_target for row in self.rows)

    @cached_property
    def planned(self) -> dict[str, list[int]]:
        """By sample_id, the steps of each relay that was asked for or is there."""
        found: dict[str, list[int]] = defaultdict(list)
        for relay in self.relays:
            found[relay.sample_id].append(steps_in(relay.last.round_trip))
        asked = {sample: [steps] for sample, steps in self.abandoned.items()}
        if self.manifest:
            asked |= self.manifest.planned_steps(self.model, self.distractors)
        merged = {}
        for sample in sorted(found.keys() | asked.keys()):
            there = sorted(found.get(sample, []), reverse=True)
            wanted = sorted(asked.get(sample, []), reverse=True)
            merged[sample] = [max(pair) for pair in zip_longest(there, wanted, fillvalue=0)]
        return merged

    @cached_property
    def lengths(self) -> list[int]:
        """The steps of each planned relay."""
        return [steps for relays in self.planned.values() for steps in relays]

    @cached_property
    def length(self) -> int:
        return max(self.lengths, default=0)

    @property
    def protocol(self) -> str:
        rules, departures = self.rules, []
        if not self.distractors:
            departures.append("no distractors")
        if rules.kind == "single":
            departures.append("each edit alone")
        if rules.single_edit:
            departures.append("single edit")
        if rules.skip_edits:
            departures.append(f"without {' '.join(rules.skip_edits)}")
        if rules.keep_going:
            departures.append("keep going")
        if rules.conversation == "continuous":
            departures.append("continuous")
        if rules.repair:
            departures.append(f"repair {rules.repair}")
        if rules.repair_accidents:
            departures.append("told of accidents")
        return ", ".join(departures) or "standard"

    @cached_property
    def scorer_versions(self) -> dict[str, set[int]]:
        """By domain, the versions of our scorer that its rows were scored by."""
        versions = defaultdict(set)
        if self.manifest:
            for row in self.rows:
                if not row.published_scores:
                    versions[row.domain].add(self.manifest.scorer_version_of(row.domain, row.scorer_version))
        return dict(versions)

    @property
    def partly_rescored(self) -> list[str]:
        """The domains whose rows are not all of one version."""
        return sorted(domain for domain, versions in self.scorer_versions.items() if len(versions) > 1)

    @cached_property
    def signature(self) -> str:
        """Runs with the same one can be ranked together."""
        digests = self.manifest.environments if self.manifest else {}
        dataset = _hash([(sample, digests.get(sample)) for sample in self.planned])
        seeds = {"none" if relay.published else str(self.rules.seed) for relay in self.relays}
        seed = "+".join(sorted(seeds)) or self.rules.seed
        return f"dataset:{dataset}|scorer:{self._scorer()}|protocol:{self.protocol}|seed:{seed}"

    def _scorer(self) -> str:
        ours = self._our_scorer()
        scorers = {PUBLISHED if row.published_scores else ours for row in self.rows}
        scorer = "+".join(sorted(scorers)) or ours
        if self.manifest and self.manifest.judge and scorer != PUBLISHED:
            scorer += f"+judge {self.manifest.judge.get('model', 'unknown')}"
        if self.stand_ins and not self.simulated:
            scorer += "+fidelity"
        return scorer

    def _our_scorer(self) -> str:
        """The version of all this run's domains or, where they differ, their range and a hash of which has which."""
        if self.manifest is None:
            return "unknown"
        pairs = sorted((domain, version) for domain, own in self.scorer_versions.items() for version in own)
        versions = {version for _, version in pairs} or {self.manifest.scorer_version}
        if len(versions) == 1:
            return str(min(versions))
        return f"{min(versions)}-{max(versions)}.{_hash(pairs)}"


def load_runs(paths: Iterable[Path]) -> list[Run]:
    """A run is named by its model, and where that is not enough by its protocol and then its folder too."""
    folders = {path.resolve(): path for path in paths}.values()
    runs = [run for path in folders for run in _read_folder(ResultsFolder(path))]
    for run in _with_shared_names(runs):
        run.name = f"{run.model} [{run.protocol}]"
    for run in _with_shared_names(runs):
        run.name = f"{run.model} [{run.protocol}; {run.folder.path}]"
    return runs


def _with_shared_names(runs: list[Run]) -> list[Run]:
    uses = Counter(run.name for run in runs)
    return [run for run in runs if uses[run.name] > 1]


def _read_folder(folder: ResultsFolder) -> list[Run]:
    if not folder.path.is_dir():
        raise InputError(f"{folder.path} is not a results folder")
    manifest = Manifest.load(folder)
    found: dict[tuple[str, bool], dict[str, RecordedRelay]] = defaultdict(dict)
    if manifest:
        for model, variants in manifest.plan.items():
            found |= {(model, shown): {} for shown in (True, False) if variant(shown) in variants}
    for row in folder.steps():
        relays = found[row.model, row.distractors]
        if row.relay_id not in relays:
            relays[row.relay_id] = RecordedRelay(row.relay_id, row.sample_id, row.domain, row.published)
        row.drop_texts()
        relays[row.relay_id].steps.setdefault(row.number, row)
    if not found:
        raise InputError(f"{folder.path} holds no relay rows (results_DOMAIN_MODEL.jsonl)")
    return [
        _run_without_orphans(model, distractors, folder, manifest, list(relays.values()))
        for (model, distractors), relays in sorted(found.items())
    ]


def _run_without_orphans(
    model: str, distractors: bool, folder: ResultsFolder, manifest: Manifest | None, relays: list[RecordedRelay]
) -> Run:
    """The published harness starts over after a stop, and leaves the short relay behind."""
    longest = max((relay.last.number for relay in relays if relay.published), default=0)
    full_length = steps_in(longest // 2)
    asked = manifest.planned_steps(model, distractors) if manifest else {}

    def is_orphan(relay: RecordedRelay) -> bool:
        return relay.published and relay.last.number < max(asked.get(relay.sample_id) or [full_length])

    kept = [relay for relay in relays if not is_orphan(relay)]
    abandoned = {relay.sample_id for relay in relays} - {relay.sample_id for relay in kept}
    owed = dict.fromkeys(abandoned, full_length)
    return Run(model, distractors, folder, manifest, kept, len(relays) - len(kept), owed, name=model)


def _hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:10]
