"""Comparing two documents from Python."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from docrelay.core.errors import InputError
from docrelay.core.files import AnyFiles, as_bytes
from docrelay.dataset.registry import get_domain
from docrelay.grading.diff.paths import diff_folders, diff_paths
from docrelay.grading.diff.result import MIXED
from docrelay.scoring.reference import Reference


def compare(
    domain_name: str | None,
    seed_files: AnyFiles | PathLike[str],
    candidate_files: AnyFiles | PathLike[str],
    metadata: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """The evaluation of a candidate against a seed, each a mapping of file name to text, with all the damage.

    The files of a binary domain, such as xlsx or image, are given as `bytes`.
    With None for the domain, each file is compared in its own format, and any may be `bytes`.
    Two `Path`s, of files or of folders, give what `docrelay diff --format json` prints.
    No test is run and no judge is asked: for python and fiction the score is the fidelity, marked by `score_source`.
    """
    asked = None if domain_name == MIXED else domain_name
    if isinstance(seed_files, PathLike) and isinstance(candidate_files, PathLike):
        return diff_paths(Path(seed_files), Path(candidate_files), asked, metadata)
    if not isinstance(seed_files, Mapping) or not isinstance(candidate_files, Mapping):
        raise InputError("give two mappings of file name to content, or two pathlib.Path objects")
    if asked is None:
        return diff_folders(_saved(seed_files), _saved(candidate_files), metadata=metadata)
    domain = get_domain(asked)
    for name, content in [*seed_files.items(), *candidate_files.items()]:
        if domain.binary and domain.matches(name) and isinstance(content, str):
            raise InputError(f"{name} is given as text, but {asked} reads bytes; use Path.read_bytes()")
    return Reference(domain, seed_files, metadata).compare(candidate_files, max_damage=None)


def _saved(files: AnyFiles) -> dict[str, bytes]:
    for name, content in files.items():
        if not isinstance(content, str | bytes):
            raise InputError(f"{name} is given as {type(content).__name__}; give a file's text or its bytes")
    return {name: as_bytes(content) for name, content in files.items()}
