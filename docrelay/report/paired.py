"""The difference between two runs, relay by relay."""

import pandas as pd

from docrelay.core.errors import InputError, unknown_name
from docrelay.core.jsonl import Json
from docrelay.report.bootstrap import interval
from docrelay.report.runs import Run
from docrelay.report.study import Study
from docrelay.report.table import Table, label


def paired_tables(study: Study, first: str, second: str) -> list[Table]:
    a, b = runs = [_named(study, name) for name in (first, second)]
    if a is b:
        raise InputError(f"both names are the run {a.name!r}")
    k = min(map(study.end, runs))
    if study.k and k < study.k:
        raise InputError(f"one of the two runs ends at step {k}, before {study.k}")
    keys = ["sample_id", "domain", "repeat"] + ["edit"] * all(run.rules.kind == "single" for run in runs)
    ours, theirs = (_relays(study, run, k) for run in runs)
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
    doubts = {
        f"Relays left out for want of a partner: {(lone := len(ours) + len(theirs) - 2 * len(pairs))}.": lone,
        f"Pairs that share an environment but not the order of its edits: "
        f"{(unlike := int((pairs['plan_a'] != pairs['plan_b']).sum()))}.": unlike,
        "The signatures differ, so the difference is not the models' alone.": a.signature != b.signature,
    }
    legend = f"A is {label(a)} and B is {label(b)}."
    notes = [legend, _reading(overall), *(text for text, applies in doubts.items() if applies)]
    domains = [{"domain": name} | figures(own) for name, own in pairs.groupby("domain")]
    caution = "Domains have few environments and are many, so some intervals will leave out 0 by chance."
    return [
        Table("overall", f"RS@{k}, A minus B", pd.DataFrame([overall]), runs, notes),
        Table("domains", "By domain", pd.DataFrame(domains), runs, [legend, caution]),
    ]


def _named(study: Study, name: str) -> Run:
    for run in study.runs:
        if run.name == name:
            return run
    if several := [repr(run.name) for run in study.runs if run.model == name]:
        raise InputError(f"{name} ran more than once; choose from {', '.join(several)}")
    raise unknown_name("model", name, (run.name for run in study.runs))


def _relays(study: Study, run: Run, k: int) -> pd.DataFrame:
    steps, ends = study.steps_of(run), study.ends_of(run, k)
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
