"""Writing repairs, and taking them back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.guard.backups import Backup, Backups, Entry, digest
from docrelay.guard.pairs import Version, version_in
from docrelay.guard.review import Review
from docrelay.guard.writing import permissions_of, refusal, remove_draft, write_version


def fix(root: Path, reviews: Sequence[Review]) -> list[Review]:
    """Writes each repair, after keeping what it replaces. The findings come back as `fixed`, or with the reason."""
    pending = [review for review in reviews if review.repaired != review.pair.after]
    reasons = {review.pair.name: _obstacle(root, review) for review in pending}
    pending = [review for review in pending if not reasons[review.pair.name]]
    if pending:
        backups = Backups(root)
        with backups.locked():
            backup = backups.start()
            _keep(root, pending, backup)
            for review in pending:
                reasons[review.pair.name] = _write(root, review)
            backup.finish()
    return [_marked(review, reasons[review.pair.name]) if review.pair.name in reasons else review for review in reviews]


def _obstacle(root: Path, review: Review) -> str | None:
    name, after = review.pair.name, review.pair.after
    if any(version and not isinstance(version.content, bytes) for version in (after, review.repaired)):
        return "it is a link, or too large"
    reason = refusal(root, name)
    if reason is None and digest(version_in(root, name)) != digest(after):
        return "the file on disk is not the one that was checked"
    return reason


def _keep(root: Path, reviews: Sequence[Review], backup: Backup) -> None:
    entries, contents = [], {}
    for review in reviews:
        name, after = review.pair.name, review.pair.after
        replaced = digest(after)
        entries.append(Entry(name, replaced, permissions_of(root / name), digest(review.repaired)))
        if replaced and after and isinstance(after.content, bytes):
            contents[replaced] = after.content
    backup.add(entries, contents)


def _write(root: Path, review: Review) -> str | None:
    reason = _obstacle(root, review)  # Again, since keeping the backup took time.
    if reason is None:
        try:
            write_version(root / review.pair.name, review.repaired)
        except OSError as error:
            return f"it cannot be written: {error.strerror}"
    return reason


def _marked(review: Review, reason: str | None) -> Review:
    findings = []
    for finding in review.findings:
        if finding.fixable and reason:
            findings.append(replace(finding, fixable=False, message=f"{finding.message} (left, since {reason})"))
        else:
            findings.append(replace(finding, fixed=finding.fixable))
    return replace(review, findings=findings, repaired=review.pair.after if reason else review.repaired)


@dataclass(frozen=True)
class Undone:
    """The files that are back, and for each that is not, the reason."""

    restored: list[str] = field(default_factory=list)
    left: dict[str, str] = field(default_factory=dict)


def undo(root: Path, only: str | None = None) -> Undone:
    """Takes back the last repair under `root`, or the last of the file `only`. A file that changed since is left."""
    backups, undone = Backups(root), Undone()
    with backups.locked():
        for backup in reversed(backups.all()):
            entries = backup.entries()
            chosen = [entry for entry in entries if only in (None, entry.name)]
            if not chosen:
                continue
            for entry in reversed(chosen):
                _restore(root, entry, backup, undone)
            remaining = [entry for entry in entries if entry not in chosen or entry.name in undone.left]
            if remaining:
                backup.list_only(remaining)
            else:
                backup.remove()
            return undone
    raise InputError(f"there is no repair to undo in {root / (only or '')}")


def _restore(root: Path, entry: Entry, backup: Backup, undone: Undone) -> None:
    path = root / entry.name
    reason = refusal(root, entry.name)
    if reason is None and digest(version_in(root, entry.name)) not in (entry.written, entry.replaced):
        reason = "it changed after the repair"
    if reason:
        copy = f"; what the repair replaced is in {backup.folder / entry.replaced}" if entry.replaced else ""
        undone.left[entry.name] = reason + copy
        return
    remove_draft(path)
    earlier = Version((backup.folder / entry.replaced).read_bytes()) if entry.replaced else None
    write_version(path, earlier, entry.permissions)
    if entry.name not in undone.restored:
        undone.restored.insert(0, entry.name)
