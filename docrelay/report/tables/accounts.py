"""What a run cost, how its steps ended, and what a judge said of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import fsum

import pandas as pd

from docrelay.core.jsonl import Json
from docrelay.models.ledger import read_ledger
from docrelay.report.analysis import Analysis
from docrelay.report.runs import Run
from docrelay.report.tables.base import Table, frame_of, percent
from docrelay.results.audit_verdicts import VERDICTS, read_verdicts
from docrelay.results.rows import STATUSES, TOKENS


def cost(analysis: Analysis) -> Table:
    def rows(run: Run) -> Iterator[Json]:
        steps = analysis.steps_of(run)
        seconds = steps["seconds"][steps["status"] != "lost"].dropna()
        yield {
            **{name: steps[name].sum(skipna=False) for name in TOKENS},
            "usd": steps["usd"].sum(skipna=False),
            "known_usd": steps["usd"].sum(min_count=1),
            "unpriced_steps": int(steps["usd"].isna().sum()),
            "median_seconds": seconds.median(),
            "longest_seconds": seconds.max(),
            "hours": seconds.sum() / 3600,
        }

    frame = frame_of(analysis.runs, rows)
    notes = ["Times are those of the steps that made a call; hours is their sum. A dash is unknown, not 0."]
    brief = None if frame["unpriced_steps"].any() else frame.drop(columns=["known_usd", "unpriced_steps"])
    return Table("cost", "Tokens, cost and time", frame, analysis.runs, notes, brief)


def spending(analysis: Analysis) -> Table:
    """The ledgers, which also hold what judges and failed calls cost."""
    records, notes = [], []
    for folder in dict.fromkeys(run.folder for run in analysis.runs):
        ledger = read_ledger(folder.ledger)
        by_model = defaultdict(list)
        for request in ledger:
            by_model[request.model].append(request)
        runs = [run for run in analysis.runs if run.folder == folder]
        name = folder.path.resolve().name
        for model, requests in sorted(by_model.items()):
            records.append(
                {
                    "folder": name,
                    "model_called": model,
                    "requests": len(requests),
                    "billed_usd": fsum(request.billed or 0 for request in requests),
                    "unconfirmed_usd": fsum(request.at_most for request in requests if request.billed is None),
                    "signature": " ".join(dict.fromkeys(run.signature for run in runs)),
                }
            )
        in_rows = fsum(row.usd or 0 for run in runs for row in run.rows if not row.published)
        beyond = fsum(request.billed or 0 for request in ledger) - in_rows
        if beyond >= 0.00005:
            notes.append(f"In {name}, ${beyond:,.4f} of this is in no row: judges, and calls that failed.")
    if records:
        notes.append(
            "Unconfirmed: the most that requests whose bill never came can have cost. Unpriced calls are absent."
        )
    return Table(
        "spending", "All spending, judges and failed calls included", pd.DataFrame(records), analysis.runs, notes
    )


def endings(analysis: Analysis) -> Table:
    def rows(run: Run) -> Iterator[Json]:
        steps, end = analysis.steps_of(run), analysis.end(run)
        checked = all(row.checked_for_shortcut for row in run.rows)
        is_published = any(relay.published for relay in run.relays)
        yield {
            **{status: int((steps["status"] == status).sum()) for status in STATUSES},
            "no_row": sum(min(length, end) for length in run.lengths) - len(steps),
            "shortcuts": int(steps["shortcut"].sum()) if checked else None,
            "lenient": None if any(row.published_scores for row in run.rows) else int(steps["lenient"].sum()),
            "stand_ins": int(steps["stand_in"].sum()),
            "harmed_distractors": None if is_published else int(steps["harmed_distractors"].sum()),
            "missing_relays": sum(length >= end for length in run.lengths) - len(analysis.ends_of(run)),
            "orphans": run.orphans,
        }

    return Table("endings", "How steps ended", frame_of(analysis.runs, rows), analysis.runs)


def errors(analysis: Analysis) -> Table:
    def rows(run: Run) -> Iterator[Json]:
        counts = Counter(error for error in analysis.steps_of(run)["error"].tolist() if error)
        return ({"error": error, "steps": count} for error, count in counts.most_common())

    return Table("errors", "Errors", frame_of(analysis.runs, rows), analysis.runs)


def audit(analysis: Analysis) -> Table:
    judged = {folder: read_verdicts(folder) for folder in {run.folder for run in analysis.runs}}

    def rows(run: Run) -> Iterator[Json]:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for step in analysis.steps_of(run)["response_id"].tolist():
            for judge, row in judged[run.folder].get(step, {}).items():
                counts[judge][row["verdict"]] += 1
        for judge, own in sorted(counts.items()):
            yield {
                "judge": judge,
                "steps": own.total(),
                **{verdict.replace(" ", "_"): own[verdict] for verdict in VERDICTS},
                "percent_fully": percent(own["fully"], own.total()),
                "labelled_by": "model",
            }

    return Table("audit", "Was the edit carried out? (model-labelled)", frame_of(analysis.runs, rows), analysis.runs)
