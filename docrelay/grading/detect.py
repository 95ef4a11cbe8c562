"""The domain that the names of a user's files suggest. No built-in domain is imported to find it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import cache
from posixpath import basename

from docrelay.core.errors import InputError
from docrelay.dataset.registry import typical_names

FALLBACK = "text"
_SAYS_NOTHING = "*.txt"


def fits(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(basename(name).lower(), pattern) for pattern in patterns)


def typical_domain(name: str) -> str | None:
    """The domain with the most specific pattern that this name matches."""
    base = basename(name).lower()
    for pattern, longest_literal, domain in _patterns():
        if longest_literal in base and fnmatchcase(base, pattern):  # The first test spares compiling the pattern.
            return domain
    return None


def suggest_domain(names: Collection[str]) -> str:
    """The domain typical of the most names; plain text if there is none."""
    votes = Counter(domain for domain in map(typical_domain, names) if domain and domain != FALLBACK)
    best = [domain for domain, count in votes.items() if count == max(votes.values())]
    if len(best) > 1:
        raise InputError(f"{', '.join(names)} could be {' or '.join(sorted(best))}; say which with --domain")
    return best[0] if best else FALLBACK


@cache
def _patterns() -> list[tuple[str, str, str]]:
    """The most specific first. One with a fixed ending beats an open one: `dockerfile_lint.py` is Python."""
    found = [
        (pattern, max(re.split(r"[*?]|\[.*\]", pattern), key=len), domain)
        for domain, patterns in sorted(typical_names().items())
        for pattern in patterns
        if pattern != _SAYS_NOTHING
    ]
    return sorted(found, key=lambda entry: (entry[0].endswith("*"), -len(entry[0])))
