"""Comparing two folders: which files are paired, and which are read together."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from posixpath import dirname

from docrelay.core.errors import InputError, Unscorable
from docrelay.core.files import text_or_bytes
from docrelay.core.limits import MAX_FILES
from docrelay.core.listing import has_file, list_files
from docrelay.core.saved import Saved, SavedFiles, describe_saved, is_blank
from docrelay.dataset.registry import get_domain
from docrelay.grading.detect import fits, typical_domain
from docrelay.grading.diff.one_file import compare_file, compare_if_understood, compare_records
from docrelay.grading.diff.result import FileResult, whole_file
from docrelay.scoring import Metadata

Folder = Mapping[str, Saved]


def open_folders(seed: Path, candidate: Path) -> tuple[Folder, Folder]:
    """A file that either side lists is read on both, so that an edit to .gitignore hides no other edit."""
    ours, theirs = set(list_files(seed)), set(list_files(candidate))
    return (
        SavedFiles(seed, ours | {name for name in theirs - ours if has_file(seed, name)}),
        SavedFiles(candidate, theirs | {name for name in ours - theirs if has_file(candidate, name)}),
    )


def compare_folders(seed: Folder, candidate: Folder, metadata: Metadata | None = None) -> Iterator[FileResult]:
    """File by file, each in its own format. Only the files in hand are held in memory."""
    waiting = {*seed, *candidate}
    for old, new in _renames(seed, candidate).items():
        waiting -= {old, new}
        yield from _renamed(old, new, seed, candidate, metadata)
    for domain, names in _spanning(sorted(waiting)):
        with suppress(Unscorable):  # They are then read one by one.
            results = _together(domain, names, seed, candidate, metadata)
            waiting -= {name for result in results for name in result.names}
            yield from results
    for name in sorted(waiting):
        yield compare_file(name, seed.get(name), candidate.get(name), metadata=metadata)


def compare_as_one(
    domain: str, seed: Folder, candidate: Folder, metadata: Metadata | None = None
) -> Iterator[FileResult]:
    """As one document of a domain that was asked for. A file that cannot be part of one is compared apart."""
    names = sorted({*seed, *candidate})
    if len(names) > MAX_FILES:
        raise InputError(f"one document has at most {MAX_FILES:,} files; name no domain, to compare file by file")
    ours, theirs = _readable(domain, names, seed, candidate)
    if ours:
        yield compare_records(domain, ours, theirs, metadata)
    for name in names:
        if not ours or (name not in ours and name not in theirs):
            yield compare_file(name, seed.get(name), candidate.get(name), metadata=metadata)


def _renames(seed: Folder, candidate: Folder) -> dict[str, str]:
    """From a lost name to a new one that differs only in letter case, or whose file has the same bytes."""
    lost, new = sorted(name for name in seed if name not in candidate), [name for name in candidate if name not in seed]
    by_lower_name = {name.lower(): name for name in sorted(new)}
    found = {name: by_lower_name.pop(name.lower()) for name in lost if name.lower() in by_lower_name}
    if len(found) == len(lost):
        return found
    by_content: dict[str, list[str]] = defaultdict(list)
    for name in by_lower_name.values():
        by_content[describe_saved(candidate[name])].append(name)
    for name in lost:
        if by_content and name not in found and not is_blank(seed[name]):
            twins = by_content.get(describe_saved(seed[name]))
            if twins:
                found[name] = twins.pop(0)
    return found


def _renamed(old: str, new: str, seed: Folder, candidate: Folder, metadata: Metadata | None) -> Iterator[FileResult]:
    result = compare_file(old, seed[old], candidate[new], metadata=metadata)
    for entry in result.evaluation["damage"]:
        entry["file"] = new if entry["kind"] == "invented" else old
    if old.lower() == new.lower():
        result.notes.append(f"now spelt {new}")
    else:
        yield whole_file(old, result.domain, "changed", 1, field="name", before=old, after=new)
    yield result


def _spanning(names: list[str]) -> Iterator[tuple[str, list[str]]]:
    """The files of one folder that make one document, such as a GTFS feed or a Terraform module."""
    by_folder: dict[str, list[str]] = defaultdict(list)
    for name in names:
        by_folder[dirname(name)].append(name)
    for siblings in by_folder.values():
        for domain in sorted(set(filter(None, map(typical_domain, siblings)))):
            with suppress(InputError):  # A domain that cannot be loaded is noted with each of its files.
                spans = get_domain(domain).spans
                together = [name for name in siblings if fits(name, spans)]
                if len(together) > 1:
                    yield domain, together


def _together(
    domain: str, names: list[str], seed: Folder, candidate: Folder, metadata: Metadata | None
) -> list[FileResult]:
    filled = [name for name in names if not any(is_blank(side[name]) for side in (seed, candidate) if name in side)]
    ours, theirs = _readable(domain, filled, seed, candidate)
    if not ours or not theirs:
        return []
    results = [compare_if_understood(domain, ours, theirs, metadata)]
    results += [whole_file(name, domain, "lost", 1, before="deleted") for name in ours if name not in theirs]
    results += [whole_file(name, domain, "invented", 1, after="a new file") for name in theirs if name not in ours]
    return results


def _readable(
    domain: str, names: list[str], seed: Folder, candidate: Folder
) -> tuple[dict[str, str | bytes], dict[str, str | bytes]]:
    """Those of the files that the domain can take, on each side that has them."""
    takes_bytes = get_domain(domain).binary
    ours: dict[str, str | bytes] = {}
    theirs: dict[str, str | bytes] = {}
    for name in names:
        versions = [(files, side[name]) for files, side in ((ours, seed), (theirs, candidate)) if name in side]
        contents = [text_or_bytes(saved) for _, saved in versions if isinstance(saved, bytes)]
        if len(contents) == len(versions) and (takes_bytes or all(isinstance(text, str) for text in contents)):
            for (files, _), content in zip(versions, contents, strict=True):
                files[name] = content
    return ours, theirs
