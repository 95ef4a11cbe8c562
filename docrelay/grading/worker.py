"""What runs in a scoring worker. It imports no more than parsing needs, so that a worker starts quickly."""

from collections import OrderedDict
from collections.abc import Callable
from importlib import import_module

from docrelay.dataset.registry import get_domain
from docrelay.scoring import Files, Metadata
from docrelay.scoring.reference import Reference

# Above all the seeds of the public dataset, so that a full run parses each once.
_MOST_CHARACTERS_KEPT = 12_000_000


class _SeedCache:
    """Parsed seeds. When it is full, those that were used longest ago make room."""

    def __init__(self) -> None:
        self._entries: OrderedDict[str, tuple[Reference, int]] = OrderedDict()
        self._characters = 0

    def get(self, digest: str, domain: str, seed: Files, metadata: Metadata) -> Reference:
        if digest not in self._entries:
            size = sum(map(len, seed.values()))
            self._entries[digest] = Reference(get_domain(domain), seed, metadata), size
            self._characters += size
        self._entries.move_to_end(digest)
        while self._characters > _MOST_CHARACTERS_KEPT and len(self._entries) > 1:
            _, (_, size) = self._entries.popitem(last=False)
            self._characters -= size
        return self._entries[digest][0]


_seeds = _SeedCache()


def ask(question: Callable[[Reference], object], digest: str, domain: str, seed: Files, metadata: Metadata) -> object:
    return question(_seeds.get(digest, domain, seed, metadata))


def load_solver() -> None:
    import_module("scipy.optimize")
