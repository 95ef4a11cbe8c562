"""A judge's verdicts: which of them stand, and which criteria are still open."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from posixpath import basename
from typing import Literal

from pydantic import BaseModel, StrictBool, ValidationError

from docrelay.suites.deliverbench.project import Unit
from docrelay.suites.deliverbench.rubric import Criterion

_CHINESE, _LATIN = re.compile(r"[\u3400-\u9fff]"), re.compile(r"[A-Za-z]")
_QUOTES_NEEDED = {
    "non_chinese_body": [re.compile(r"\S")],
    "complete_english_parallel": [_CHINESE, _LATIN],
    "chinese_dominant": [_CHINESE],
}


class LanguageAssessment(BaseModel):
    artifact: str
    body_language: Literal[
        "non_chinese_body",
        "complete_english_parallel",
        "chinese_dominant",
        "missing_artifact",
        "unreadable_or_uncertain",
    ]
    location: str
    quotes: list[str]
    basis: str


class Verdict(BaseModel):
    rubric_id: str
    status: Literal["graded", "ungradable"]
    hit: StrictBool | None
    finding: str
    evidence: list[str]
    reason: str
    missing_information: list[str]
    language_assessment: list[LanguageAssessment] | None = None


# By criterion: its verdict, or why it has none.
Verdicts = Mapping[str, Verdict | str]


def finding_for(criterion: Criterion, hit: bool) -> str:
    if criterion.kind == "positive":
        return "criterion_satisfied" if hit else "criterion_not_satisfied"
    return "violation_present" if hit else "violation_absent"


def plain_verdict(criterion: Criterion, hit: bool, reason: str) -> Verdict:
    """One that no model gave."""
    return Verdict(
        rubric_id=criterion.id,
        status="graded",
        hit=hit,
        finding=finding_for(criterion, hit),
        evidence=[],
        reason=reason,
        missing_information=[],
    )


def read_verdicts(given: object, criteria: Sequence[Criterion]) -> Verdicts:
    """An unknown id voids them all. A repeated, invalid or ungradable verdict voids only itself."""
    asked = {criterion.id: criterion for criterion in criteria}
    if not isinstance(given, list):
        return dict.fromkeys(asked, "there is no list of verdicts")
    items = [item for item in given if isinstance(item, dict) and isinstance(item.get("rubric_id"), str)]
    counts = Counter(item["rubric_id"] for item in items)
    unknown = counts.keys() - asked.keys()
    if unknown:
        return dict.fromkeys(asked, f"a verdict is for {min(unknown)[:80]!r}, which was not asked about")
    verdicts: dict[str, Verdict | str] = dict.fromkeys(asked, "it has no verdict")
    for item in items:
        name = item["rubric_id"]
        try:
            verdict = Verdict.model_validate(item)
        except ValidationError as error:
            fault = error.errors()[0]
            verdicts[name] = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
        else:
            verdicts[name] = "it has several verdicts" if counts[name] > 1 else _fault(verdict, asked[name]) or verdict
    return verdicts


def without_contradictions(verdicts: Verdicts, unit: Unit) -> Verdicts:
    """Hits that cannot both be true are open again."""
    checked, hits = dict(verdicts), hits_of(verdicts)
    for group in unit.incompatible_hits:
        clashing = [name for name in dict.fromkeys(group) if name in hits]
        if len(clashing) > 1:
            checked |= dict.fromkeys(clashing, f"{' and '.join(clashing)} cannot all be true")
    return checked


def hits_of(verdicts: Verdicts) -> set[str]:
    return {name for name, verdict in verdicts.items() if isinstance(verdict, Verdict) and verdict.hit}


def still_open(criteria: Sequence[Criterion], verdicts: Verdicts) -> list[Criterion]:
    return [criterion for criterion in criteria if not isinstance(verdicts.get(criterion.id), Verdict)]


def _fault(verdict: Verdict, criterion: Criterion) -> str | None:
    if verdict.status == "ungradable":
        return f"ungradable: {'; '.join(verdict.missing_information) or verdict.reason}"[:500]
    if verdict.hit is None or verdict.finding != finding_for(criterion, verdict.hit):
        return "its finding and its hit disagree"
    if not verdict.reason.strip():
        return "it gives no reason"
    return _language_fault(verdict, criterion) if criterion.is_language_hurdle else None


def _language_fault(verdict: Verdict, criterion: Criterion) -> str | None:
    files = verdict.language_assessment or []
    assessed = {basename(file.artifact) for file in files}
    scoped = {basename(path) for path in criterion.artifact_scope if re.search(r"\.\w+$", path)}
    if not files or not scoped <= assessed:
        return "language_assessment must have an entry for each file in the scope"
    for file in files:
        if file.body_language == "unreadable_or_uncertain":
            return f"ungradable: the language of {file.artifact[:200]} is uncertain"
        if not all(needed.search("".join(file.quotes)) for needed in _QUOTES_NEEDED.get(file.body_language, [])):
            return f"the quotes from {file.artifact[:200]} do not show {file.body_language}"
    if verdict.hit != any(file.body_language == "chinese_dominant" for file in files):
        return "its language_assessment and its hit disagree"
    return None
