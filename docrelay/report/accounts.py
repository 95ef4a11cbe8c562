"""What a run cost, how its steps ended, and what a judge said of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import fsum

import pandas as pd

from docrelay.core.disk import read_rows
from docrelay.core.jsonl import Json
from docrelay.report.runs import Run, finite
from docrelay.report.study import TOKENS, Study
from docrelay.report.table import Table, frame_of, percent
from docrelay.results.folder import ResultsFolder

STATUSES = ("ok", "model_error", "lost", "scorer_error")
VERDICTS = ("fully", "partly", "superficially", "not at all")


def cost(study: Study) -> Table:
    def rows(run: Run) -> Iterator[Json]:
        steps = study.steps_of(run)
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

    frame = frame_of(study.runs, rows)
    notes = ["Times are those of the steps that made a call; hours is their sum. A dash is unknown, not 0."]
    brief = None if frame["unpriced_steps"].any() else frame.drop(columns=["known_usd", "unpriced_steps"])
    return Table("cost", "Tokens, cost and time", frame, study.runs, notes, brief)


def spending(study: Study) -> Table:
    """The ledgers, which also hold what judges and failed calls cost."""
    records, notes = [], []
    for folder in dict.fromkeys(run.folder for run in study.runs):
        path = folder.journal / "spend.jsonl"
        entries = list(read_rows(path, quiet=True)) if path.is_file() else []
        bills = {str(entry.get("ticket")): finite(entry["usd"]) for entry in entries if "usd" in entry}
        requests = defaultdict(list)
        for entry in entries:
            if "at_most" in entry:
                requests[str(entry.get("model"))].append(
                    (bills.get(str(entry.get("ticket"))), finite(entry["at_most"]))
                )
        runs, name = [run for run in study.runs if run.folder == folder], folder.path.resolve().name
        for model, calls in sorted(requests.items()):
            records.append(
                {
                    "folder": name,
                    "model_called": model,
                    "requests": len(calls),
                    "billed_usd": fsum(billed or 0 for billed, _ in calls),
                    "unconfirmed_usd": fsum(at_most or 0 for billed, at_most in calls if billed is None),
                    "signature": " ".join(dict.fromkeys(run.signature for run in runs)),
                }
            )
        ours = (row for run in runs for chain in run.chains if not chain.published for row in chain.steps.values())
        beyond = fsum(bill or 0 for bill in bills.values()) - fsum(finite(row.get("total_usd")) or 0 for row in ours)
        if beyond >= 0.00005:
            notes.append(f"In {name}, ${beyond:,.4f} of this is in no row: judges, and calls that failed.")
    if records:
        notes.append(
            "Unconfirmed: the most that requests whose bill never came can have cost. Unpriced calls are absent."
        )
    return Table("spending", "All spending, judges and failed calls included", pd.DataFrame(records), study.runs, notes)


def endings(study: Study) -> Table:
    def rows(run: Run) -> Iterator[Json]:
        steps, end = study.steps_of(run), study.end(run)
        lengths = [2 * trips for relays in run.planned.values() for trips in relays]
        yield {
            **{status: int((steps["status"] == status).sum()) for status in STATUSES},
            "no_row": sum(min(length, end) for length in lengths) - len(steps),
            "shortcuts": int(steps["shortcut"].sum()) if all("shortcut" in row for row in run.rows) else None,
            "lenient": int(steps["lenient"].sum()),
            "stand_ins": int(steps["stand_in"].sum()),
            "harmed_distractors": int(steps["harmed_distractors"].sum()),
            "missing_relays": sum(length >= end for length in lengths) - len(study.ends_of(run)),
            "orphans": run.orphans,
        }

    return Table("endings", "How steps ended", frame_of(study.runs, rows), study.runs)


def errors(study: Study) -> Table:
    def rows(run: Run) -> Iterator[Json]:
        counts = Counter(error for error in study.steps_of(run)["error"].tolist() if error)
        return ({"error": error, "steps": count} for error, count in counts.most_common())

    return Table("errors", "Errors", frame_of(study.runs, rows), study.runs)


def verdicts(folder: ResultsFolder) -> dict[str, list[Json]]:
    """By response_id, the latest verdict of each judge."""
    path = folder.path / "audit" / "verdicts.jsonl"
    found: dict[str, dict[str, Json]] = defaultdict(dict)
    for row in read_rows(path) if path.is_file() else ():
        if row.get("verdict") in VERDICTS:
            found[str(row.get("response_id"))][str(row.get("judge_model"))] = row
    return {step: list(judges.values()) for step, judges in found.items()}


def audit(study: Study) -> Table:
    judged = {folder: verdicts(folder) for folder in {run.folder for run in study.runs}}

    def rows(run: Run) -> Iterator[Json]:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for step in study.steps_of(run)["response_id"].tolist():
            for row in judged[run.folder].get(step, []):
                counts[str(row.get("judge_model"))][row["verdict"]] += 1
        for judge, own in sorted(counts.items()):
            yield {
                "judge": judge,
                "steps": own.total(),
                **{verdict.replace(" ", "_"): own[verdict] for verdict in VERDICTS},
                "percent_fully": percent(own["fully"], own.total()),
                "labelled_by": "model",
            }

    return Table("audit", "Was the edit carried out? (model-labelled)", frame_of(study.runs, rows), study.runs)
