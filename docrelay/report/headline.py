"""RS@k: the mean score after k steps, over the relays that have a counted row there."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from docrelay.core.rounding import rounded
from docrelay.core.terminal import plain_table, printable
from docrelay.report.runs import Run, load_runs
from docrelay.results.rows import round_trip_ends

_MOST_COLUMNS = 10
_MOST_MODELS_LISTED = 5
SHORTCUT_LIMITS = (
    '"No shortcuts" catches plain copying only. An editor that encodes its input, changes one character or keeps it '
    "in comments passes. Where a dataset has no targets to verify edits against, see docrelay audit."
)
VERIFIED = "Verified: a relay counts as 0 from its first edit that got less than half of the way to its target."


@dataclass(frozen=True)
class Point:
    """On the scale of 0 to 100. `rs` is `None` where no relay counts, and the other scores where none can tell."""

    rs: float | None
    rs_no_shortcuts: float | None
    rs_verified: float | None
    verified: int  # The relays that `rs_verified` is the mean of.
    counted: int
    missing: int


def curve(run: Run) -> dict[int, Point]:
    checked = all(any(row.checked_for_shortcut for row in relay.steps.values()) for relay in run.relays)
    points = {}
    for k in round_trip_ends(run.length):
        scores, without_shortcuts = [], []
        for relay in run.relays:
            score = relay.score(k)
            if score is not None:
                scores.append(score)
                without_shortcuts.append(0 if relay.took_shortcut_by(k) else score)
        verified = [score for relay in run.relays if (score := relay.verified_score(k)) is not None]
        points[k] = Point(
            rs=100 * fmean(scores) if scores else None,
            rs_no_shortcuts=100 * fmean(without_shortcuts) if scores and checked else None,
            rs_verified=100 * fmean(verified) if verified else None,
            verified=len(verified),
            counted=len(scores),
            missing=sum(length >= k for length in run.lengths) - len(scores),
        )
    return points


def headline(folder: Path) -> str:
    """The table that a run ends with."""
    curves = [(run, curve(run)) for run in load_runs([folder])]
    steps = thinned(sorted({k for _, points in curves for k in points}))
    has_targets = any(run.has_targets for run, _ in curves)
    rows, notes = [], []
    for run, points in curves:
        last = points[max(points)]
        scores = [_shown(points[k].rs if k in points else None) for k in steps]
        checks = [last.rs_no_shortcuts, last.rs_verified] if has_targets else [last.rs_no_shortcuts]
        rows.append([run.label, *scores, *map(_shown, checks), str(last.counted), str(last.missing)])
        notes.append(run.signature)
    headings = ["no shortcuts", "verified"] if has_targets else ["no shortcuts"]
    table = plain_table(["model", *(f"RS@{k}" for k in steps), *headings, "relays", "missing"], rows)
    return "\n".join([table, *map(printable, dict.fromkeys(notes + caveats([run for run, _ in curves])))])


def caveats(runs: list[Run]) -> list[str]:
    """What a reader of these scores should know."""
    rows = [row for run in runs for row in run.rows]
    unscored = sum(row.scorer_failed for row in rows)
    lenient = sum(row.lenient for row in rows)
    forward = [row for run in runs if run.has_targets for row in run.rows if row.forward]
    without_target = sum(not row.has_target for row in forward)
    unjudged = sum(row.has_target and row.edit_made is None for row in forward)
    stand_ins = sum(run.stand_ins for run in runs)
    orphans = sum(run.orphans for run in runs)
    partly_rescored = sorted({domain for run in runs for domain in run.partly_rescored})
    notes = [mix for run in runs if (mix := _mix_of_models(run))]
    if unscored:
        notes.append(f"{unscored:,} steps could not be scored. Their replies are kept: see docrelay rescore.")
    if without_target:
        notes.append(f"Edits with no target: {without_target:,} of {len(forward):,}. Verified RS@k checks the rest.")
    if unjudged:
        notes.append(f"{unjudged:,} edits could not be verified. Their replies are kept: see docrelay rescore.")
    if lenient:
        notes.append(f"Lenient readings: {lenient:,}. The published harness may have lost those replies.")
    if stand_ins:
        notes.append(f"Steps scored by fidelity, for want of a judge or tests: {stand_ins:,}.")
    if orphans:
        notes.append(f"Orphans left out: {orphans:,}. These are chains that the published harness stopped short.")
    if partly_rescored:
        notes.append(f"Scored by several versions of the scorer: {', '.join(partly_rescored)}. See docrelay rescore.")
    return notes


def _mix_of_models(run: Run) -> str | None:
    steps = Counter(model for row in run.rows for model in row.answered_by)
    if len(steps) < 2:
        return None
    listing = ", ".join(f"{model} ({count:,})" for model, count in steps.most_common(_MOST_MODELS_LISTED))
    return f"{run.label} was answered by {len(steps):,} models, so its score is a mix. Steps by each: {listing}."


def thinned(steps: list[int]) -> list[int]:
    """Few enough for the columns of a table, with the last among them."""
    stride = max(0, len(steps) - 1) // _MOST_COLUMNS + 1
    return sorted(steps[::-stride])


def _shown(score: float | None) -> str:
    return "-" if score is None else rounded(score)
