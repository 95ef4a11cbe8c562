"""What kind of harm was done: to how many records, how suddenly, and by loss or by change."""

from collections.abc import Iterator

from docrelay.core.jsonl import Json
from docrelay.report.analysis import RECORD_SHARES, Analysis
from docrelay.report.runs import Run
from docrelay.report.tables.base import Table, frame_of, percent


def fidelity(analysis: Analysis) -> Table:
    def rows(run: Run) -> Iterator[Json]:
        ends = analysis.ends_of(run)
        # The mean of only some relays would not stand beside RS@k.
        shares = {name: ends[name].mean(skipna=False) for name in RECORD_SHARES}
        yield {"k": analysis.end(run), "rs": ends["score"].mean(), **shares, "relays": len(ends)}

    frame = frame_of(analysis.runs, rows)
    notes = [
        "Intact records over the seed's and the invented (fidelity), the result's (precision), the seed's (recall)."
    ]
    if (frame["fidelity"].isna() & (frame["relays"] > 0)).any():
        notes.append("The published harness's rows have no fidelity; docrelay rescore adds it.")
    return Table("fidelity", "Records intact", frame, analysis.runs, notes)


def critical(analysis: Analysis) -> Table:
    def rows(run: Run) -> Iterator[Json]:
        trips, ends = analysis.trips_of(run), analysis.ends_of(run)
        drops, sudden = trips[trips["drop"] > 0], trips[trips["critical"]]
        yield {
            "k": analysis.end(run),
            "relays_hit": percent(ends["relay"].isin(sudden["relay"]).sum(), len(ends)),
            "critical_drops": len(sudden),
            "all_drops": len(drops),
            "share_of_drops": percent(len(sudden), len(drops)),
            "share_of_points": percent(sudden["drop"].sum(), drops["drop"].sum()),
        }

    notes = ["A critical failure loses 10 points or more in one round trip. Relays hit and the shares are percentages."]
    return Table("critical", "Critical failures", frame_of(analysis.runs, rows), analysis.runs, notes)


def loss(analysis: Analysis) -> Table:
    def rows(run: Run) -> Iterator[Json]:
        ends = analysis.ends_of(run)
        lost = 100 - ends["score"]
        deletion = (100 - ends["coverage"]).clip(upper=lost)
        yield {
            "k": analysis.end(run),
            "loss": lost.mean(),
            "deletion": deletion.fillna(0).mean(),
            "corruption": (lost - deletion).fillna(0).mean(),
            "unsplit": lost.where(deletion.isna(), 0).mean(),
        }

    frame = frame_of(analysis.runs, rows)
    notes = ["In points. Deletion is the share of records gone, at most the loss; corruption is the rest of the loss."]
    unsplit = (frame["unsplit"] > 0).any()
    if unsplit:
        notes.append("Unsplit: loss in rows that hold no record counts; docrelay rescore adds them.")
    brief = None if unsplit else frame.drop(columns="unsplit")
    return Table("loss", "Deletion and corruption", frame, analysis.runs, notes, brief)
