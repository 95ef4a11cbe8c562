"""The whole comparison of two files, two folders or two sets of files, as one evaluation."""

from dataclasses import replace
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.core.files import text_or_bytes
from docrelay.core.saved import is_blank, read_saved
from docrelay.dataset.registry import get_domain
from docrelay.grading.detect import fits, suggest_domain
from docrelay.grading.diff.changes import repeats
from docrelay.grading.diff.folders import Folder, compare_as_one, compare_folders, open_folders
from docrelay.grading.diff.one_file import compare_file, compare_records
from docrelay.grading.diff.result import FileResult, pooled
from docrelay.scoring import Metadata
from docrelay.scoring.comparison import Evaluation


def diff_paths(seed: Path, candidate: Path, domain: str | None = None, metadata: Metadata | None = None) -> Evaluation:
    for path in (seed, candidate):
        if not path.exists():
            raise InputError(f"{path} does not exist")
    if seed.is_dir() != candidate.is_dir():
        raise InputError("give two files or two folders")
    if seed.is_dir():
        return diff_folders(*open_folders(seed, candidate), domain, metadata)
    result = _two_files(seed, candidate, domain, metadata)
    for entry in result.evaluation["damage"]:
        entry["file"] = candidate.name if entry["kind"] == "invented" else seed.name
    return _evaluation([result])


def diff_folders(
    seed: Folder, candidate: Folder, domain: str | None = None, metadata: Metadata | None = None
) -> Evaluation:
    results = (
        compare_as_one(domain, seed, candidate, metadata) if domain else compare_folders(seed, candidate, metadata)
    )
    light = [replace(result, comparison=None) for result in results]  # The records of a large folder are not kept.
    return _evaluation(sorted(light, key=lambda result: result.names))


def _evaluation(results: list[FileResult]) -> Evaluation:
    evaluation = pooled(results)
    return evaluation | {"repeats": repeats(evaluation["damage"])}


def _two_files(seed: Path, candidate: Path, asked: str | None, metadata: Metadata | None) -> FileResult:
    """The copy's name says nothing, unless the two are different formats of one domain, as JSON and YAML."""
    before, after = read_saved(seed, follow_link=True), read_saved(candidate, follow_link=True)
    domain = asked or suggest_domain([seed.name, candidate.name])
    typical = [path for path in (seed, candidate) if fits(path.name, get_domain(domain).typical)]
    if len(typical) == 2 and seed.suffix.lower() != candidate.suffix.lower():
        contents = [
            text_or_bytes(saved) for saved in (before, after) if isinstance(saved, bytes) and not is_blank(saved)
        ]
        if len(contents) == 2 and (get_domain(domain).binary or all(isinstance(text, str) for text in contents)):
            return compare_records(domain, {seed.name: contents[0]}, {candidate.name: contents[1]}, metadata)
    return compare_file(next(iter(typical), seed).name, before, after, asked, metadata)
