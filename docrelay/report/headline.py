"""RS@k: the mean score after k steps, over the relays that have a counted row there."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from docrelay.core.terminal import plain_table, printable
from docrelay.report.runs import Run, load_runs

_MOST_COLUMNS = 10


@dataclass(frozen=True)
class Point:
    """On the scale of 0 to 100. `rs` is `None` where no relay counts, and `rs_no_shortcuts` where none can tell."""

    rs: float | None
    rs_no_shortcuts: float | None
    counted: int
    missing: int


def curve(run: Run) -> dict[int, Point]:
    asked = [trips for relays in run.planned.values() for trips in relays]
    checked = all(any("shortcut" in row for row in chain.steps.values()) for chain in run.chains)
    points = {}
    for k in range(2, run.length + 1, 2):
        scores = [(score, chain.took_shortcut_by(k)) for chain in run.chains if (score := chain.score(k)) is not None]
        points[k] = Point(
            100 * fmean(score for score, _ in scores) if scores else None,
            100 * fmean(0 if shortcut else score for score, shortcut in scores) if scores and checked else None,
            len(scores),
            sum(2 * trips >= k for trips in asked) - len(scores),
        )
    return points


def headline(folder: Path) -> str:
    """The table that a run ends with."""
    curves = [(run, curve(run)) for run in load_runs([folder])]
    steps = thinned(sorted({k for _, points in curves for k in points}))
    rows, notes = [], []
    for run, points in curves:
        last = points[max(points)]
        scores = [_shown(points[k].rs if k in points else None) for k in steps]
        name = run.name + " (simulated)" * run.simulated
        rows.append([name, *scores, _shown(last.rs_no_shortcuts), str(last.counted), str(last.missing)])
        notes.append(run.signature)
    table = plain_table(["model", *(f"RS@{k}" for k in steps), "no shortcuts", "relays", "missing"], rows)
    return "\n".join([table, *map(printable, dict.fromkeys(notes + caveats([run for run, _ in curves])))])


def caveats(runs: list[Run]) -> list[str]:
    """What a reader of these scores should know."""
    rows = [row for run in runs for row in run.rows]
    counts = {
        "{} steps could not be scored. Their replies are kept: see docrelay rescore.": sum(
            row.get("status") == "scorer_error" for row in rows
        ),
        "Lenient readings: {}. The published harness may have lost those replies.": sum(
            bool(row.get("lenient")) for row in rows
        ),
        "Scores where fidelity stood in for a judge or tests: {}.": sum(run.stand_ins for run in runs),
        "Orphans left out: {}. These are chains that the published harness stopped short.": sum(
            run.orphans for run in runs
        ),
    }
    return [text.format(f"{count:,}") for text, count in counts.items() if count]


def thinned(steps: list[int]) -> list[int]:
    """Few enough for the columns of a table, with the last among them."""
    return steps[:: -(max(0, len(steps) - 1) // _MOST_COLUMNS + 1)][::-1]


def _shown(score: float | None) -> str:
    return "-" if score is None else f"{score:.1f}"
