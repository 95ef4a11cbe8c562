"""The domain that the names of a user's files suggest."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import PurePath

from docrelay.core.errors import InputError
from docrelay.core.files import Files
from docrelay.dataset.registry import domain_names, get_domain

FALLBACK = "text"


def fits(name: str, patterns: Iterable[str]) -> int:
    """How specific the best of the patterns that match is; 0 for none."""
    return max((len(pattern) for pattern in patterns if fnmatchcase(PurePath(name).name.lower(), pattern)), default=0)


def suggest_domain(names: Collection[str]) -> str:
    """The domain typical of the most names, by the most specific pattern; plain text if there is none."""

    def claim(domain: str) -> tuple[int, int]:
        strengths = [fits(name, get_domain(domain).typical) for name in names]
        return sum(map(bool, strengths)), max(strengths, default=0)

    claims = {domain: claim(domain) for domain in domain_names() if domain != FALLBACK}
    best = [domain for domain in claims if claims[domain] == max(claims.values()) != (0, 0)]
    if len(best) > 1:
        raise InputError(f"{', '.join(names)} could be {' or '.join(best)}; say which with --domain")
    return best[0] if best else FALLBACK


def under_one_name(seed: Files, candidate: Files, domain: str) -> tuple[Files, Files]:
    """Two single files. The copy's name says nothing, unless they are two formats of one domain, as JSON and YAML."""
    (ours,), (theirs,) = seed, candidate
    typical = get_domain(domain).typical
    if PurePath(ours).suffix != PurePath(theirs).suffix and fits(ours, typical) and fits(theirs, typical):
        return seed, candidate
    name = max(ours, theirs, key=lambda name: fits(name, typical))
    return {name: seed[ours]}, {name: candidate[theirs]}
