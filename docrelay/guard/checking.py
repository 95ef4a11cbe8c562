"""A whole check: review the changed files, and repair them if asked."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from typing import Any

from docrelay.core.errors import unknown_name
from docrelay.grading.accidents.finding import RULES, Finding
from docrelay.guard.pairs import Changes
from docrelay.guard.review import Review, review_pair


@dataclass(frozen=True)
class CheckResult:
    """`findings` are what is wrong now, and `fixed` what was put right."""

    findings: list[Finding]
    fixed: list[Finding]
    _reviews: list[Review] = field(repr=False, compare=False)

    def diff(self) -> str:
        """The repairs as a unified diff, whether or not they were written."""
        from docrelay.guard.preview import preview

        return "".join(map(preview, self._reviews))

    def as_json(self) -> dict[str, Any]:
        return {"findings": list(map(asdict, self.findings)), "fixed": list(map(asdict, self.fixed))}


def check_changes(changes: Changes, *, ignore: Collection[str] = (), fix: bool = False) -> CheckResult:
    for rule in ignore:
        if rule not in RULES:
            raise unknown_name("rule", rule, RULES)
    all_reviews = (review_pair(pair, ignore) for pair in changes.pairs)
    reviews = [review for review in all_reviews if review.findings]
    if fix:
        from docrelay.guard import fixing

        reviews = fixing.fix(changes.root, reviews)
    findings = [finding for review in reviews for finding in review.findings]
    standing = [finding for finding in findings if not finding.fixed]
    return CheckResult(standing, [finding for finding in findings if finding.fixed], reviews)
