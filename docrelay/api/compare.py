"""Comparing two documents from Python."""

from collections.abc import Mapping
from typing import Any

from docrelay.core.files import Files
from docrelay.dataset.registry import get_domain
from docrelay.scoring.reference import Reference


def compare(
    domain_name: str,
    seed_files: Files,
    candidate_files: Files,
    metadata: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """The evaluation of a candidate against a seed, each a mapping of file name to text, with all the damage.

    No test is run and no judge is asked: for python and fiction the score is the fidelity, marked by `score_source`.
    """
    return Reference(get_domain(domain_name), seed_files, metadata).compare(candidate_files, max_damage=None)
