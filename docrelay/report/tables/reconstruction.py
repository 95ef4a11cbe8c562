"""RS@k: along the steps, in a ranking, and by domain and category."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import pandas as pd

from docrelay.core.jsonl import Json
from docrelay.core.rounding import DIGITS
from docrelay.report.analysis import Analysis
from docrelay.report.bootstrap import RESAMPLES, interval
from docrelay.report.headline import SHORTCUT_LIMITS, VERIFIED, caveats, curve, thinned
from docrelay.report.runs import Run
from docrelay.report.tables.base import Table, cell, frame_of, percent

READY_AT = 20
BANDS = ("98-100", "95-98", "90-95", "80-90", "70-80", "55-70", "0-55")
STAND_IN_NOTE = "* Fidelity is used as the score, for want of a judge or tests."
_FLOORS = (98, 95, 90, 80 + 10**-DIGITS, 70, 55, 0)  # 80 itself is catastrophic.
_RANKING_COLUMNS = (
    *("k", "rs", "low", "high", "no_shortcuts", "rs_verified", "domain_mean"),
    *("relays", "missing", "missing_as_0"),
)
_INTERVALS = f"Intervals are from {RESAMPLES:,} seeded resamples of the environments; under ten or so they run narrow."


def band(score: float) -> str:
    return next(
        name for name, floor in zip(BANDS, _FLOORS, strict=True) if round(score, DIGITS) >= round(floor, DIGITS)
    )


def curves(analysis: Analysis) -> Table:
    has_targets = any(run.has_targets for run in analysis.runs)

    def rows(run: Run) -> Iterator[Json]:
        trips = analysis.trips_of(run)
        first_critical = trips[trips["critical"]].groupby("relay")["k"].min()
        for k, point in curve(run).items():
            if k <= analysis.end(run):
                ends = trips[trips["k"] == k]
                verified = {"rs_verified": point.rs_verified, "verified_relays": point.verified}
                yield {
                    "k": k,
                    "rs": point.rs,
                    **interval(ends),
                    "no_shortcuts": point.rs_no_shortcuts,
                    **(verified if has_targets else {}),
                    "domain_mean": ends.groupby("domain")["score"].mean().mean(),
                    "critical_so_far": percent((ends["relay"].map(first_critical) <= k).sum(), len(ends)),
                    "relays": point.counted,
                    "missing": point.missing,
                    "missing_as_0": ends["score"].sum() / (point.counted + point.missing),
                }

    notes = [
        "No shortcuts: a relay counts as 0 from the first forward step that left its input whole.",
        VERIFIED if has_targets else SHORTCUT_LIMITS,
        "Critical so far: the percentage of relays that have lost 10 points or more in one round trip.",
        _INTERVALS,
    ]
    if any(not row.checked_for_shortcut for run in analysis.runs for row in run.rows if run.relays[0].published):
        notes.append("The published harness does not check for shortcuts; docrelay rescore does.")
    return Table("curves", "RS@k at each round trip", frame_of(analysis.runs, rows), analysis.runs, notes)


def rankings(analysis: Analysis, points: pd.DataFrame) -> Iterator[Table]:
    """A table for each set of runs that can be ranked together, then one for the rest. `points` are the curves."""
    own = {run.name: points[points["model"] == run.name].set_index("k") for run in analysis.runs}
    reasons = {run.name: _why_apart(run, own[run.name], analysis.end(run)) for run in analysis.runs}
    groups = defaultdict(list)
    for run in analysis.runs:
        if not reasons[run.name]:
            groups[run.signature, analysis.end(run)].append(run)
    ranked = sorted(groups.values(), key=len, reverse=True)
    for (run,) in [group for group in ranked if len(group) == 1 and len(ranked) > 1]:
        reasons[run.name] = _how_unlike(analysis, run, next(group[0] for group in ranked if group[0] is not run))

    def rows(run: Run) -> list[Json]:
        last = own[run.name].loc[[analysis.end(run)]].reset_index().to_dict("records")[0]
        return [{name: last[name] for name in _RANKING_COLUMNS if name in last} | {"reason": reasons[run.name]}]

    def table(title: str, runs: list[Run], *, rank: bool) -> Table:
        frame = frame_of(runs, rows).sort_values(["simulated", "rs"], ascending=[True, False], ignore_index=True)
        places = frame["rs"].round(DIGITS).rank(method="min", ascending=False) if rank else float("nan")
        frame.insert(0, "rank", places)
        hidden = ["reason" if rank else "rank"]
        if not frame["missing"].any():
            hidden += ["missing", "missing_as_0"]
        brief = frame.drop(columns=hidden).rename(columns={"reason": "why no rank"})
        return Table("ranking", title, frame, runs, caveats(runs), brief)

    for group in ranked:
        if not reasons[group[0].name]:
            yield table(f"Ranking at RS@{analysis.end(group[0])}", group, rank=True)
    apart = [run for run in analysis.runs if reasons[run.name]]
    if apart:
        yield table("Scores" if len(apart) == len(analysis.runs) else "Scores of the other runs", apart, rank=False)


def wide(analysis: Analysis, points: pd.DataFrame) -> Table:
    steps = thinned(sorted(set(points["k"])))

    def rows(run: Run) -> list[Json]:
        scores = points[points["model"] == run.name].set_index("k")["rs"]
        return [{f"RS@{k}": scores.get(k) for k in steps}]

    return Table("rs", "RS@k", frame_of(analysis.runs, rows), analysis.runs)


def by_group(analysis: Analysis, column: str) -> Table:
    """`column` is `domain` or `category`."""

    def rows(run: Run) -> Iterator[Json]:
        band_k = min(READY_AT, analysis.end(run))
        banded = analysis.ends_of(run, band_k).groupby(column)["score"].mean()
        asked = _asked(analysis, run, column)
        ends = dict(iter(analysis.ends_of(run).groupby(column)))
        for name in sorted(asked):
            own = ends.get(name, analysis.steps.iloc[:0])
            yield {
                column: name,
                "k": analysis.end(run),
                "rs": own["score"].mean(),
                **interval(own),
                "band": band(banded[name]) if name in banded else None,
                "verdict": _verdict(banded[name], band_k) if name in banded else "",
                "fidelity": own["fidelity"].mean(skipna=False),
                "relays": len(own),
                "missing": asked[name] - len(own),
                "stand_ins": int(own["stand_in"].sum()),
            }

    frame = frame_of(analysis.runs, rows)
    name = "domains" if column == "domain" else "categories"
    table = Table(name, f"By {column}", frame, analysis.runs, band_notes(analysis))
    if column == "domain" and len(frame):
        table.brief = _side_by_side(analysis, frame)
        if frame["stand_ins"].any():
            table.notes.append(STAND_IN_NOTE)
    return table


def readiness(analysis: Analysis, domains: pd.DataFrame) -> Table:
    def rows(run: Run) -> Iterator[Json]:
        own = domains[domains["model"] == run.name]
        if len(own):
            counts = Counter(own["band"].dropna())
            yield {"k": min(READY_AT, analysis.end(run))} | {name: counts[name] for name in BANDS}

    return Table(
        "readiness", "Domains in each band", frame_of(analysis.runs, rows), analysis.runs, band_notes(analysis)
    )


def _asked(analysis: Analysis, run: Run, column: str) -> Counter[str]:
    """The relays that should count in each domain or category."""
    domains = {relay.sample_id: relay.domain for relay in run.relays}
    asked: Counter[str] = Counter()
    for sample, lengths in run.planned.items():
        if sample not in domains:
            environment = analysis.environment(run, sample)
            domains[sample] = environment.sample_type if environment else "unknown"
        name = domains[sample] if column == "domain" else analysis.category_of(domains[sample])
        asked[name] += sum(length >= analysis.end(run) for length in lengths)
    return +asked


def _side_by_side(analysis: Analysis, frame: pd.DataFrame) -> pd.DataFrame:
    labels = {run.name: run.label for run in analysis.runs}
    rows: dict[str, Json] = defaultdict(dict)
    for row in frame.to_dict("records"):
        marks = "*" if row["stand_ins"] else ""
        marks += f" {row['verdict']}"
        if row["missing"]:
            marks += f" ({row['missing']} missing)"
        rows[row["domain"]][labels[row["model"]]] = (cell("rs", row["rs"]).rjust(5) + marks).rstrip()
    return pd.DataFrame([{"domain": domain} | rows[domain] for domain in sorted(rows)])


def _verdict(score: float, k: int) -> str:
    if band(score) == BANDS[0] and k == READY_AT:
        return "ready"
    return "catastrophic" if round(score, DIGITS) <= 80 else ""


def band_notes(analysis: Analysis) -> list[str]:
    if all(analysis.end(run) < READY_AT for run in analysis.runs):
        return ["Catastrophic: 80 or less. These runs are too short for any domain to be called ready."]
    notes = [f"Ready: RS@{READY_AT} of at least 98. Catastrophic: 80 or less."]
    if any(analysis.end(run) < READY_AT for run in analysis.runs):
        notes.append(f"A run that ends before step {READY_AT} is banded where it ends, and is never called ready.")
    return notes


def _why_apart(run: Run, points: pd.DataFrame, end: int) -> str:
    missing = int(points["missing"].max())
    reasons = []
    if run.simulated:
        reasons.append("simulated")
    if missing:
        reasons.append(f"incomplete: {missing} missing")
    if any(length < end for length in run.lengths):
        reasons.append("relays differ in length")
    if run.partly_rescored:
        reasons.append("scored by several versions")
    return "; ".join(reasons)


def _how_unlike(analysis: Analysis, run: Run, other: Run) -> str:
    ours, theirs = ([*each.signature.split("|"), f"length:{analysis.end(each)}"] for each in (run, other))
    return "no other run shares its " + " and ".join(part.partition(":")[0] for part in ours if part not in theirs)
