"""How each edit pair fared on its own, and which of them look lossy or ambiguous."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from statistics import fmean

from docrelay.core.jsonl import Json
from docrelay.core.terminal import plain_table
from docrelay.results.folder import ResultsFolder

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

    def add_step(self, row: Json) -> None:
        self.simulated |= bool(row.get("simulated"))
        self.shortcuts += bool(row.get("shortcut"))
        if row["direction"] == "backward" and "damage" in (evaluation := row.get("evaluation") or {}):
            entries = [] if "error" in evaluation else evaluation["damage"]
            self.harms.append({f"{e['list']} {e.get('field', '')} {e['kind']}".replace("  ", " ") for e in entries})

    def add_round_trip(self, row: Json) -> None:
        self.errors += bool(row.get("forward_error") or row.get("backward_error"))
        if isinstance(score := row.get("backward_score"), int | float):
            self.scores.append(score)
        elif row.get("backward_error") and "format_version" not in row:
            self.scores.append(0.0)


def trial_table(folder: ResultsFolder, edits: Collection[tuple[str, str]]) -> str:
    found: dict[tuple[str, str], dict[str, Trials]] = defaultdict(lambda: defaultdict(Trials))
    for row in folder.rows():
        state = row.get("source_state_id" if row.get("direction") == "backward" else "target_state_id")
        if "direction" in row and (edit := (str(row.get("sample_id")), str(state))) in edits:
            model = str(row.get("model_name")) + " [no distractors]" * (not row.get("distractor_included", True))
            trials = found[edit][model]
            trials.add_round_trip(row) if row["direction"] == "round_trip" else trials.add_step(row)
    rows = [
        [*edit, model + " (simulated)" * trials.simulated, *_figures(trials), _doubts(list(models.values()), trials)]
        for edit, models in sorted(found.items())
        for model, trials in sorted(models.items())
    ]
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


def _figures(trials: Trials) -> list[str]:
    scores = [f"{100 * summary(trials.scores):.1f}" if trials.scores else "-" for summary in (fmean, min)]
    commonest = Counter(harm for harms in trials.harms for harm in sorted(harms)).most_common(1)
    harm = "".join(f"{name[:48]} ({count})" for name, count in commonest)
    return [str(len(trials.scores)), *scores, str(trials.errors), str(trials.shortcuts), harm]


def _doubts(models: list[Trials], own: Trials) -> str:
    real = [trials for trials in models if trials.scores and not trials.simulated]
    if own.simulated or not own.scores:
        return ""
    harms = [harms for trials in real for harms in trials.harms]
    doubts = {
        "lossy?": len(harms) > 1 and bool(set.intersection(*harms)),
        "ambiguous?": max(own.scores) - min(own.scores) >= _WIDE_SPREAD,
        "suspect": all(fmean(trials.scores) < SUSPECT_UNDER for trials in real),
    }
    return " ".join(name for name, applies in doubts.items() if applies)
