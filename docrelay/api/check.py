"""Checking a real edit from Python."""

import logging
import os
from collections.abc import Collection
from dataclasses import replace
from os import PathLike
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.core.listing import list_files
from docrelay.guard.checking import CheckResult, Judge, check_changes
from docrelay.guard.git_changes import git_changes, name_in
from docrelay.guard.hooks.snapshots import Snapshot
from docrelay.guard.hooks.turn_changes import changes_since
from docrelay.guard.pairs import Changes, changes_between
from docrelay.guard.patterns import Pattern
from docrelay.guard.scope import Scope
from docrelay.guard.settings import Settings, check_rules

log = logging.getLogger(__name__)


def check(
    before: str | PathLike[str] | None = None,
    after: str | PathLike[str] | None = None,
    *,
    staged: bool = False,
    since: str | None = None,
    snapshot: str | None = None,
    allow: Collection[str] = (),
    protect: Collection[str] = (),
    ignore: Collection[str] = (),
    request: str | None = None,
    judge_model: str | None = None,
    models_file: str | PathLike[str] | None = None,
    fix: bool = False,
) -> CheckResult:
    """What is wrong with an edit. The arguments are the flags of `docrelay check`.

    Two paths are two files or two folders. One is a part of a git repository, to be compared with HEAD, and none is
    the whole repository of the working directory. `fix` repairs what can be repaired safely.
    """
    check_rules(_listed(ignore))
    judge = _judge(request, judge_model, models_file)
    if snapshot is None:
        changes = _changes(before, after, staged, since)
        settings = _free_to_change(Settings.load(changes.root))
    elif before or after or staged or since:
        raise InputError("--snapshot takes no path, --staged or --since")
    else:
        taken = Snapshot.load(snapshot)
        changes, settings = changes_since(taken), taken.settings
    settings = replace(settings, ignore=[*settings.ignore, *_listed(ignore)])
    allowed = [_pattern(text, changes.root) for text in _listed(allow)]
    protected = [_pattern(text, changes.root) for text in _listed(protect)]
    if protected:
        changes = replace(changes, pairs=list(changes.pairs))
        names = {name for pair in changes.pairs for name in (pair.name, pair.old_name) if name}
        _warn_of_unmatched(protected, names, changes.root)
    standing = settings.scope()
    scope = Scope(allowed or standing.allow, [*standing.protect, *protected])
    return check_changes(changes, settings, scope, fix=fix, judge=judge)


def _changes(
    before: str | PathLike[str] | None, after: str | PathLike[str] | None, staged: bool, since: str | None
) -> Changes:
    if after is None:
        return git_changes(None if before is None else Path(before), staged=staged, since=since)
    if before is None or staged or since is not None:
        raise InputError("give BEFORE and AFTER, or check a git repository with --staged or --since, but not both")
    return changes_between(Path(before), Path(after))


def _listed(values: Collection[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def _judge(request: str | None, model: str | None, models_file: str | PathLike[str] | None) -> Judge | None:
    if request is None and model is None:
        return None
    if not model or not request or not request.strip():
        raise InputError("--request and --judge_model go together: what was asked, and the model that judges by it")
    from docrelay.guard.request import RequestJudge

    return RequestJudge(request, model, None if models_file is None else Path(models_file))


def _pattern(text: str, root: Path) -> Pattern:
    """A path that the shell completed means what it would to any other command."""
    root = root.resolve()
    if text.startswith(f"{root}{os.sep}"):
        return Pattern.parse(text.removeprefix(str(root)))
    return Pattern.parse(text, folder=name_in(root, Path()), above=name_in(Path(), root))


def _free_to_change(settings: Settings) -> Settings:
    """Writing `allow` into the settings must not itself be out of scope."""
    if not settings.allow:
        return settings
    own = "/pyproject.toml:tool.docrelay" if settings.file == "pyproject.toml" else f"/{settings.file}"
    return replace(settings, allow=[*settings.allow, own])


def _warn_of_unmatched(patterns: list[Pattern], changed: set[str], root: Path) -> None:
    """A misspelt pattern would protect nothing, in silence."""
    unmatched = [pattern for pattern in patterns if not any(map(pattern.has_file, changed))]
    unmatched = [pattern for pattern in unmatched if not os.path.lexists(root / pattern.files.lstrip("/"))]
    names = list_files(root) if unmatched else []
    for pattern in unmatched:
        if not any(map(pattern.has_file, names)):
            log.warning("--protect %r matches no file; a record is named as FILES:RECORD", str(pattern))
