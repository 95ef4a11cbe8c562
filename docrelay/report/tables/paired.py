"""The difference between two runs, relay by relay."""

import pandas as pd

from docrelay.core.errors import InputError, unknown_name
from docrelay.core.jsonl import Json
from docrelay.report.analysis import Analysis
from docrelay.report.bootstrap import interval
from docrelay.report.runs import Run
from docrelay.report.tables.base import Table


def paired_tables(analysis: Analysis, first: str, second: str) -> list[Table]:
    a, b = runs = [_named(analysis, name) for name in (first, second)]
    if a is b:
        raise InputError(f"both names are the run {a.name!r}")
    k = min(map(analysis.end, runs))
    if analysis.k and k < analysis.k:
        raise InputError(f"one of the two runs ends at step {k}, before {analysis.k}")
    keys = ["sample_id", "domain", "repeat"]
    if all(run.rules.kind == "single" for run in runs):
        keys.append("edit")
    ours, theirs = (_relays(analysis, run, k) for run in runs)
    pairs = ours.merge(theirs, on=keys, suffixes=("_a", "_b"))
    pairs = pairs[~pairs["sample_id"].isin(_changed_environments(a, b))]
    if pairs.empty:
        raise InputError(f"{a.name} and {b.name} have no environment in common with a score at step {k}")
    if pairs.duplicated(keys).any():
        raise InputError(f"the relays of {a.name} and {b.name} cannot be paired one to one")
    pairs = pairs.assign(difference=pairs["score_a"] - pairs["score_b"])

    def figures(own: pd.DataFrame) -> Json:
        return {
            "k": k,
            "A": own["score_a"].mean(),
            "B": own["score_b"].mean(),
            "difference": own["difference"].mean(),
            **interval(own, "difference"),
            "pairs": len(own),
            "environments": own["sample_id"].nunique(),
            "simulated": a.simulated or b.simulated,
            "signature": " against ".join(dict.fromkeys(run.signature for run in runs)),
        }

    overall = figures(pairs)
    legend = f"A is {a.label} and B is {b.label}."
    notes = [legend, _reading(overall)]
    unpaired = len(ours) + len(theirs) - 2 * len(pairs)
    if unpaired:
        notes.append(f"Relays left out for want of a partner: {unpaired}.")
    reordered = int((pairs["plan_a"] != pairs["plan_b"]).sum())
    if reordered:
        notes.append(f"Pairs that share an environment but not the order of its edits: {reordered}.")
    if a.signature != b.signature:
        notes.append("The signatures differ, so the difference is not the models' alone.")
    domains = [{"domain": name} | figures(own) for name, own in pairs.groupby("domain")]
    caution = "Domains have few environments and are many, so some intervals will leave out 0 by chance."
    return [
        Table("overall", f"RS@{k}, A minus B", pd.DataFrame([overall]), runs, notes),
        Table("domains", "By domain", pd.DataFrame(domains), runs, [legend, caution]),
    ]


def _named(analysis: Analysis, name: str) -> Run:
    for run in analysis.runs:
        if run.name == name:
            return run
    several = [repr(run.name) for run in analysis.runs if run.model == name]
    if several:
        raise InputError(f"{name} ran more than once; choose from {', '.join(several)}")
    raise unknown_name("model", name, (run.name for run in analysis.runs))


def _relays(analysis: Analysis, run: Run, k: int) -> pd.DataFrame:
    steps, ends = analysis.steps_of(run), analysis.ends_of(run, k)
    plans = steps[steps["k"] <= k].groupby("relay")["edit"].agg("\n".join)
    return ends.assign(plan=ends["relay"].map(plans))


def _changed_environments(a: Run, b: Run) -> list[str]:
    ours, theirs = (run.manifest.environments if run.manifest else {} for run in (a, b))
    return [sample for sample, digest in ours.items() if theirs.get(sample, digest) != digest]


def _reading(overall: Json) -> str:
    if overall["low"] is None:
        return "One environment gives no interval."
    if overall["low"] <= 0 <= overall["high"]:
        return "The interval holds 0: these relays do not tell the two apart."
    return f"The interval leaves out 0: {'A' if overall['low'] > 0 else 'B'} kept more."
