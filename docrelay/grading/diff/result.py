"""The outcome for one file, or for files that are read together, and the pooling of many such outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import fsum

from docrelay.scoring.comparison import Comparison, Evaluation
from docrelay.scoring.damage import KINDS, Entry
from docrelay.scoring.similarity import divide

MIXED = "mixed"
FILE = "file"
_TALLIED = ("fidelity", "precision", "recall", "f1")


@dataclass
class FileResult:
    """`surplus` is what long invented text costs beyond its entries. `comparison` has the paired records."""

    names: list[str]
    domain: str
    evaluation: Evaluation
    surplus: int = 0
    notes: list[str] = field(default_factory=list)
    comparison: Comparison | None = None

    @property
    def intact(self) -> int:
        return round(float(self.evaluation["recall"] * self.evaluation["seed_records"]))

    @property
    def weight(self) -> int:
        """The denominator of its fidelity."""
        return int(self.evaluation["seed_records"] + self.evaluation["damage_counts"]["invented"] + self.surplus)


def whole_file(name: str, domain: str, kind: str | None, records: int = 1, **parts: str) -> FileResult:
    """One entry of this `kind` for all of a file's records, or with no kind, an intact file."""
    counts = dict.fromkeys(KINDS, 0) | ({kind: records} if kind else {})
    seed_size, candidate_size = records - counts["invented"], records - counts["lost"]
    tally = _tally(0 if kind else records, seed_size, candidate_size, 0, counts)
    damage: list[Entry] = [{"kind": kind, "list": FILE, "key": name, **parts, "file": name}] if kind else []
    return FileResult([name], domain, {"score": tally["fidelity"]} | tally | {"damage": damage})


def pooled(results: Sequence[FileResult]) -> Evaluation:
    """One evaluation, as if all the records stood in one document. Each score counts by its file's records."""
    domains = {result.domain for result in results}
    domain = next(iter(domains)) if len(domains) == 1 else MIXED
    if len(results) == 1:
        evaluation = results[0].evaluation
    else:
        evaluation = _scores(results, with_components=domain != MIXED) | _pooled_tally(results) | _faults(results)
        evaluation["damage"] = [entry for result in results for entry in result.evaluation["damage"]]
    notes = [f"{', '.join(result.names)}: {note}" for result in results for note in result.notes]
    files = [
        {"names": result.names, "domain": result.domain}
        | {
            key: result.evaluation[key]
            for key in ("score", "fidelity", "seed_records", "detailed_error")
            if key in result.evaluation
        }
        for result in results
    ]
    return {"domain": domain} | evaluation | {"notes": notes, "files": files}


def _scores(results: Sequence[FileResult], with_components: bool) -> Evaluation:
    names = ["score"]
    if with_components:
        names += [name for result in results for name, value in result.evaluation.items() if isinstance(value, float)]
    scores: Evaluation = {}
    for name in dict.fromkeys(name for name in names if name not in _TALLIED):
        having = [result for result in results if name in result.evaluation]
        total = fsum(result.evaluation[name] * result.weight for result in having)
        scores[name] = divide(total, sum(result.weight for result in having))
    sources = {result.evaluation["score_source"] for result in results if "score_source" in result.evaluation}
    return scores | ({"score_source": sources.pop()} if with_components and sources else {})


def _pooled_tally(results: Sequence[FileResult]) -> Evaluation:
    return _tally(
        intact=sum(result.intact for result in results),
        seed_size=sum(result.evaluation["seed_records"] for result in results),
        candidate_size=sum(result.evaluation["candidate_records"] for result in results),
        surplus=sum(result.surplus for result in results),
        counts={kind: sum(result.evaluation["damage_counts"][kind] for result in results) for kind in KINDS},
    )


def _tally(intact: int, seed_size: int, candidate_size: int, surplus: int, counts: dict[str, int]) -> Evaluation:
    nothing_at_all = float(seed_size == candidate_size == 0)
    return {
        "fidelity": divide(intact, seed_size + counts["invented"] + surplus),
        "precision": divide(intact, candidate_size + surplus, empty=nothing_at_all),
        "recall": divide(intact, seed_size, empty=nothing_at_all),
        "f1": divide(2 * intact, seed_size + candidate_size + surplus),
        "seed_records": seed_size,
        "candidate_records": candidate_size,
        "damage_counts": counts,
    }


def _faults(results: Sequence[FileResult]) -> Evaluation:
    errors, problems = [], []
    for result in results:
        names = ", ".join(result.names)
        problems += [f"{names}: {problem}" for problem in result.evaluation.get("problems", [])]
        if "error" in result.evaluation:
            errors.append(f"{names}: {result.evaluation['detailed_error']}")
    faults: Evaluation = {"error": "parse_error", "detailed_error": "; ".join(errors)} if errors else {}
    return faults | ({"problems": problems} if problems else {})
