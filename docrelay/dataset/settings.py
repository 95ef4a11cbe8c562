"""Which of an environment's metadata can move a score, and so belongs in its hash."""

import re
from collections.abc import Mapping
from typing import Any

from docrelay.core.errors import InputError
from docrelay.dataset.registry import get_domain, is_built_in

# In the hash of every environment, whatever its domain.
COMMON_SETTINGS = ("group_key", "target_length", "baseline_ttcw")
# The start state and the distractors are hashed by their content.
_DESCRIPTIVE = re.compile(
    r"start_state|distractor_context|ok_to_redistribute|origin|(context_)?(licen[cs]e|origin_url)"
    r"|(\w+_)?(num_tokens|token_counts?)|(context|distractors?|seed|total)_tokens"
)


def own_settings(domain: str, metadata: Mapping[str, Any]) -> dict[str, Any]:
    """The settings beyond the common ones that this metadata gives."""
    declared = _declared(domain)
    keys = [key for key in metadata if not _DESCRIPTIVE.fullmatch(key)] if declared is None else declared
    return {key: metadata[key] for key in keys if key not in COMMON_SETTINGS and metadata.get(key) is not None}


def has_own_settings(domain: str) -> bool:
    declared = _declared(domain)
    return declared is None or not set(declared) <= set(COMMON_SETTINGS)


def _declared(domain: str) -> tuple[str, ...] | None:
    """`None` for another package's domain that declares none, since it may read any key."""
    try:
        settings = get_domain(domain).settings
    except InputError:  # A domain that cannot be loaded scores nothing.
        return ()
    return settings if settings or is_built_in(domain) else None
