"""Comparing two documents from Python."""

from collections.abc import Mapping
from typing import Any

from docrelay.core.errors import InputError
from docrelay.core.files import AnyFiles
from docrelay.dataset.registry import get_domain
from docrelay.scoring.reference import Reference


def compare(
    domain_name: str,
    seed_files: AnyFiles,
    candidate_files: AnyFiles,
    metadata: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """The evaluation of a candidate against a seed, each a mapping of file name to text, with all the damage.

    The files of a binary domain, such as xlsx or image, are given as `bytes`.
    No test is run and no judge is asked: for python and fiction the score is the fidelity, marked by `score_source`.
    """
    domain = get_domain(domain_name)
    for name, content in [*seed_files.items(), *candidate_files.items()]:
        if domain.binary and domain.matches(name) and isinstance(content, str):
            raise InputError(f"{name} is given as text, but {domain_name} reads bytes; use Path.read_bytes()")
    return Reference(domain, seed_files, metadata).compare(candidate_files, max_damage=None)
