"""Which operations and which edits do the harm."""

from collections.abc import Iterator

import pandas as pd

from docrelay.core.jsonl import Json
from docrelay.report.analysis import Analysis
from docrelay.report.runs import Run
from docrelay.report.tables.base import Table, frame_of

_HARDEST = 15
_CORRELATIONS = (
    "Correlation is between a tag and the round trip's score, over edits that have tags; below 0 is harder.",
    "Scores carry the harm of earlier round trips and drops do not; a drop correlation above 0 is harder.",
)
_DROPS = "A drop is the points lost in one round trip. Those that began at 0 had none to lose, and do not count."


def operations(analysis: Analysis) -> Table:
    unknown: set[str] = set()

    def rows(run: Run) -> Iterator[Json]:
        trips = _trips(analysis, run)
        tags: dict[tuple[str, str], list[str] | None] = {}
        for sample in set(trips["sample_id"]):
            if environment := analysis.environment(run, sample):
                tags |= {(sample, state.state_id): state.semantic_operations for state in environment.states}
            else:
                unknown.add(sample)
        found = [tags.get(edit) or [] for edit in zip(trips["sample_id"], trips["edit"], strict=True)]
        trips = trips.iloc[[place for place, own in enumerate(found) if own]]
        for tag in sorted({tag for own in found for tag in own}):
            has = pd.Series([tag in own for own in found if own], trips.index)
            yield {
                "operation": tag,
                "round_trips": int(has.sum()),
                "score_with": trips["score"][has].mean(),
                "score_without": trips["score"][~has].mean(),
                "correlation": _correlation(has, trips["score"]),
                "mean_drop": trips["drop"][has].mean(),
                "drop_correlation": _correlation(has, trips["drop"]),
            }

    frame = frame_of(analysis.runs, rows)
    table = Table(
        "operations", "Difficulty by operation", frame, analysis.runs, list(_CORRELATIONS) if len(frame) else []
    )
    if unknown:
        table.notes.append(f"Environments left out, since only --input_path can give their tags: {len(unknown)}.")
    elif frame.empty:
        table.notes.append("No round trip has an edit with semantic_operations.")
    if len(frame):
        has_correlation = frame.groupby("model")["correlation"].transform("count") > 0
        if has_correlation.any() and not has_correlation.all():
            table.brief = frame[has_correlation]
            table.notes.append("Runs with no correlation to show are left out.")
    return table


def edits(analysis: Analysis) -> Table:
    def rows(run: Run) -> list[Json]:
        steps = analysis.steps_of(run)
        faults = steps.assign(errors=steps["status"] == "model_error").groupby(["sample_id", "edit"])
        figures = _trips(analysis, run).groupby(["sample_id", "edit"])
        found = figures.agg(
            round_trips=("score", "size"),
            score=("score", "mean"),
            mean_drop=("drop", "mean"),
            critical=("critical", "sum"),
        ).join(faults.agg(errors=("errors", "sum"), shortcuts=("shortcut", "sum"), edit_size=("edit_size", "mean")))
        if not all(row.checked_for_shortcut for row in run.rows):
            found["shortcuts"] = None
        return [{str(key): value for key, value in row.items()} for row in found.reset_index().to_dict("records")]

    table = Table("edits", "Difficulty by edit, hardest first", frame_of(analysis.runs, rows), analysis.runs, [_DROPS])
    if len(table.frame):
        order = ["simulated", "mean_drop"]
        table.frame = table.frame.sort_values(order, ascending=[True, False], ignore_index=True)
        table.brief = table.frame.head(_HARDEST)
    return table


def _trips(analysis: Analysis, run: Run) -> pd.DataFrame:
    trips = analysis.trips_of(run)
    return trips.assign(drop=trips["drop"].where(trips["before"] > 0))


def _correlation(has: "pd.Series[bool]", values: "pd.Series[float]") -> float | None:
    has, values = has[values.notna()], values.dropna()
    return float(values.corr(has.astype(float))) if has.nunique() > 1 and values.nunique() > 1 else None
