"""Adds to a file's review the changes that are outside the scope."""

import codecs
import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from docrelay.core.errors import Unscorable
from docrelay.core.terminal import printable
from docrelay.grading.accidents.any_file import office_form
from docrelay.grading.accidents.finding import Finding
from docrelay.guard.pairs import FilePair, Version
from docrelay.guard.review import Review, review_pair
from docrelay.guard.scope import OUT_OF_SCOPE, PROTECTED, FileScope, Scope

if TYPE_CHECKING:
    from docrelay.guard.office_scope import OfficeScope
    from docrelay.guard.scoped_records import Breach

log = logging.getLogger(__name__)
_MOST_FINDINGS = 50


def review_in_scope(pair: FilePair, scope: Scope, ignore: Collection[str]) -> Iterator[Review]:
    """One review, or two for a rename that must be taken back."""
    file_scope = _without(scope.of(pair.name), ignore)
    old_scope = _without(scope.of(pair.old_name), ignore) if pair.old_name else file_scope
    if pair.old_name and (file_scope.rule or old_scope.rule or old_scope.protected != file_scope.protected):
        rule = old_scope.rule or file_scope.rule or PROTECTED
        moved = Finding(pair.old_name, rule, f"the file was renamed to {pair.name}", fixable=True)
        yield Review(FilePair(pair.old_name, pair.before, None), [moved], pair.before)
        pair = FilePair(pair.name, None, pair.after)
        if not file_scope.rule:
            return
    review = review_pair(pair, ignore)
    if file_scope.rule:
        yield _whole_file(review, file_scope.rule)
    elif file_scope.names_records:
        yield _by_record(review, file_scope, ignore)
    else:
        yield review


def _without(scope: FileScope, ignore: Collection[str]) -> FileScope:
    return FileScope(
        None if scope.rule in ignore else scope.rule,
        () if OUT_OF_SCOPE in ignore else scope.allowed,
        () if PROTECTED in ignore else scope.protected,
    )


def _whole_file(review: Review, rule: str) -> Review:
    pair = review.pair
    if pair.before == pair.after:
        return review
    change = "added" if pair.before is None else "deleted" if pair.after is None else "changed"
    why = "is protected" if rule == PROTECTED else "is not among those allowed"
    finding = Finding(pair.name, rule, f"the file was {change}, and {why}", fixable=True)
    return Review(pair, [finding, *(replace(accident, fixable=True) for accident in review.findings)], pair.before)


def _by_record(review: Review, scope: FileScope, ignore: Collection[str]) -> Review:
    """Accidents are undone first, so that none is reported twice."""
    from docrelay.guard.scope_repair import without_breaches
    from docrelay.guard.scoped_records import ScopedRecords

    pair, rule = review.pair, OUT_OF_SCOPE if scope.allowed else PROTECTED
    before, after = (version.content if version else b"" for version in (pair.before, review.repaired))
    if before == after:
        return review
    records = None
    try:
        if not isinstance(before, bytes) or not isinstance(after, bytes):
            raise Unscorable("it is a link, or too large")
        before, after, codec = _in_utf8(before, after)
        records = ScopedRecords(pair.read_as or pair.name, before, scope)
        reading = records.read(after)
    except Unscorable as error:
        is_named = scope.allowed or any(pattern.files != "*" for pattern in scope.protected)
        if not is_named and (records is None or not records.before.closed):
            return review
        unknown = Finding(pair.name, rule, f"the file changed, and its records cannot be read: {error}")
        return replace(review, findings=[*review.findings, unknown])
    unmatched = records.unmatched(reading)
    for pattern in unmatched:
        log.warning(printable(f"{pair.name} has no record {pattern.record!r}"))
    if scope.allowed and set(scope.allowed) <= set(unmatched):  # A misspelt name must not cost the whole edit.
        found = _findings(pair.name, records.breaches(reading), fixable=False)
        return replace(review, findings=[*review.findings, *found])
    form = office_form(pair.read_as or pair.name)
    if form and before and after:
        from docrelay.guard.office_scope import OfficeScope

        return _in_office_file(review, OfficeScope(form, records, before, after, reading), ignore)
    breaches = records.breaches(reading)
    if not breaches:
        return review
    repaired: Version | None = pair.before
    is_fixable = pair.after is None or reading.wanted() == records.before.wanted()
    if records.is_text and pair.before and review.repaired:
        content = without_breaches(records, before, after, reading)
        if content and codec:
            content = content.decode().encode(codec)
        repaired, is_fixable = Version(content or b"", review.repaired.executable), content is not None
    found = _findings(pair.name, breaches, is_fixable)
    if not is_fixable:
        return replace(review, findings=[*review.findings, *found])
    again = review_pair(replace(pair, after=repaired), ignore)  # An accident can have gone with its record.
    standing = {finding.rule for finding in again.findings if not finding.fixable}
    accidents = [replace(old, fixable=old.fixable or old.rule not in standing) for old in review.findings]
    return Review(pair, [*accidents, *found], again.repaired)


def _in_utf8(before: bytes, after: bytes) -> tuple[bytes, bytes, str | None]:
    """Two versions in UTF-16 are turned to UTF-8, and given with the codec that turns them back."""
    for mark, codec in ((codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")):
        if before.startswith(mark) and after.startswith(mark):
            try:
                return before.decode(codec).encode(), after.decode(codec).encode(), codec
            except UnicodeError:
                raise Unscorable("it is not valid UTF-16") from None
    return before, after, None


def _in_office_file(review: Review, scope: "OfficeScope", ignore: Collection[str]) -> Review:
    """What can be put back is, whether or not other breaches stand."""
    pair, breaches = review.pair, scope.breaches
    scope.repair()
    standing = {(breach.name, breach.before) for breach in scope.breaches}
    undone = [breach for breach in breaches if (breach.name, breach.before) not in standing]
    found = [*_findings(pair.name, undone, fixable=True), *_findings(pair.name, scope.breaches, fixable=False)]
    if not undone or not review.repaired:
        return replace(review, findings=[*review.findings, *found])
    again = review_pair(replace(pair, after=replace(review.repaired, content=scope.content)), ignore)
    rules = {finding.rule for finding in again.findings if not finding.fixable}
    accidents = [replace(old, fixable=old.fixable or old.rule not in rules) for old in review.findings]
    return Review(pair, [*accidents, *found], again.repaired)


def _findings(file: str, breaches: Sequence["Breach"], fixable: bool) -> list[Finding]:
    """One for each function, key, column or sheet."""
    groups: dict[tuple[str, str], list[Breach]] = defaultdict(list)
    for breach in breaches:
        name = breach.name.names[0]
        group = (breach.rule, name.partition("!")[0])
        groups[group if group in groups or len(groups) < _MOST_FINDINGS else (breach.rule, "")].append(breach)
    findings = []
    for (rule, name), (first, *others) in groups.items():
        message = first.description if name.lstrip(".") in first.description else f"in {name}, {first.description}"
        if others:
            message += f" (and {len(others):,} more)"
        record = first.after or first.before
        assert record is not None
        findings.append(Finding(file, rule, message, record.line, record.place, fixable))
    return sorted(findings, key=lambda finding: finding.line or 0)
