"""A whole check: review the changed files, and repair them if asked."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from docrelay.core.errors import Outage
from docrelay.grading.accidents.finding import Finding
from docrelay.guard.pairs import Changes
from docrelay.guard.review import Review
from docrelay.guard.scope import Scope
from docrelay.guard.scope_review import review_in_scope
from docrelay.guard.settings import Settings

# Gives the findings of a model on the changes that would stand after the repairs.
Judge = Callable[[Sequence[Review]], list[Finding]]


@dataclass(frozen=True)
class CheckResult:
    """`findings` are what is wrong now, and `fixed` what was put right. `judge_error` is why a judge was silent."""

    findings: list[Finding]
    fixed: list[Finding]
    _reviews: list[Review] = field(repr=False, compare=False)
    judge_error: str | None = None

    def diff(self) -> str:
        """The repairs as a unified diff, whether or not they were written."""
        from docrelay.guard.preview import preview

        return "".join(map(preview, self._reviews))

    def as_json(self) -> dict[str, Any]:
        result = {"findings": list(map(asdict, self.findings)), "fixed": list(map(asdict, self.fixed))}
        return result | ({"judge_error": self.judge_error} if self.judge_error else {})


def check_changes(
    changes: Changes, settings: Settings, scope: Scope, *, fix: bool = False, judge: Judge | None = None
) -> CheckResult:
    reviews, to_judge = [], []
    for pair in changes.pairs:
        if settings.excludes(pair.name):
            continue
        ignore = settings.ignored_in(pair.name)
        for review in review_in_scope(pair, scope, ignore):
            if review.findings:
                reviews.append(review)
            if judge and "unexplained" not in ignore:
                to_judge.append(review)
    reviews.sort(key=lambda review: review.pair.name)
    opinions, judge_error = [], None
    if judge:
        try:
            opinions = judge(to_judge)
        except Outage as error:
            judge_error = str(error)
    if fix:
        from docrelay.guard import fixing

        reviews = fixing.fix(changes.root, reviews)
    findings = [finding for review in reviews for finding in review.findings]
    standing = [finding for finding in findings if not finding.fixed]
    return CheckResult(standing + opinions, [finding for finding in findings if finding.fixed], reviews, judge_error)
