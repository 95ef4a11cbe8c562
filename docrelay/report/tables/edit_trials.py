"""How each edit pair fared on its own, and which of them look lossy or ambiguous."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from statistics import fmean

from docrelay.core.jsonl import Json
from docrelay.core.rounding import rounded
from docrelay.core.terminal import plain_table
from docrelay.results.folder import ResultsFolder
from docrelay.results.rows import StepRow
from docrelay.results.trials import RoundTripRow, edit_tried

SUSPECT_UNDER = 0.8
_WIDE_SPREAD = 0.1
_LEGEND = """lossy?: every try, by every model, shows the same damage, so the edit may drop what its inverse needs.
ambiguous?: tries differ by 10 points or more, so the inverse may have several readings.
suspect: every model averages under 80; the fault may be the instruction's or the parser's.
Controls are simulated, and say nothing about an edit."""


@dataclass
class Trials:
    scores: list[float] = field(default_factory=list)
    harms: list[set[str]] = field(default_factory=list)
    errors: int = 0
    shortcuts: int = 0
    simulated: bool = False

    def add_step(self, row: StepRow) -> None:
        self.simulated |= row.simulated
        self.shortcuts += row.shortcut
        if not row.forward and row.damage is not None:
            entries = [] if row.error else row.damage
            self.harms.append({_harm(entry) for entry in entries})

    def add_round_trip(self, row: RoundTripRow) -> None:
        self.errors += row.failed
        if row.score is not None:
            self.scores.append(row.score)


def trial_table(folder: ResultsFolder, edits: Collection[tuple[str, str]]) -> str:
    """`edits` are pairs of sample_id and edited state."""
    found: dict[tuple[str, str], dict[str, Trials]] = defaultdict(lambda: defaultdict(Trials))
    for row in folder.rows():
        model = row.model if row.distractors else f"{row.model} [no distractors]"
        if isinstance(row, RoundTripRow):
            if (row.sample_id, row.edit) in edits:
                found[row.sample_id, row.edit][model].add_round_trip(row)
        elif row.is_trial and (row.sample_id, edit_tried(row)) in edits:
            found[row.sample_id, edit_tried(row)][model].add_step(row)
    rows = []
    for edit, models in sorted(found.items()):
        for model, trials in sorted(models.items()):
            label = f"{model} (simulated)" if trials.simulated else model
            rows.append([*edit, label, *_figures(trials), _doubts(list(models.values()), trials)])
    header = [
        "environment",
        "edit",
        "model",
        "runs",
        "mean",
        "worst",
        "errors",
        "shortcuts",
        "commonest damage",
        "looks",
    ]
    return f"{plain_table(header, rows, text_columns=(0, 1, 2, 8, 9))}\n\n{_LEGEND}"


def listing(left: list[tuple[str, str, str]]) -> str:
    rows = [[*trial, str(count)] for trial, count in Counter(left).items()]
    table = plain_table(["environment", "edit", "model", "runs left"], rows, text_columns=(0, 1, 2))
    return f"{table}\n{len(left)} round trips to run."


def _harm(entry: Json) -> str:
    return " ".join(str(entry[part]) for part in ("list", "field", "kind") if entry.get(part))


def _figures(trials: Trials) -> list[str]:
    scores = [rounded(100 * summary(trials.scores)) if trials.scores else "-" for summary in (fmean, min)]
    commonest = Counter(harm for harms in trials.harms for harm in sorted(harms)).most_common(1)
    harm = "".join(f"{name[:48]} ({count})" for name, count in commonest)
    return [str(len(trials.scores)), *scores, str(trials.errors), str(trials.shortcuts), harm]


def _doubts(models: list[Trials], own: Trials) -> str:
    real = [trials for trials in models if trials.scores and not trials.simulated]
    if own.simulated or not own.scores:
        return ""
    harms = [harms for trials in real for harms in trials.harms]
    doubts = []
    if len(harms) > 1 and set.intersection(*harms):
        doubts.append("lossy?")
    if max(own.scores) - min(own.scores) >= _WIDE_SPREAD:
        doubts.append("ambiguous?")
    if all(fmean(trials.scores) < SUSPECT_UNDER for trials in real):
        doubts.append("suspect")
    return " ".join(doubts)
