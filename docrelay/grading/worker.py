"""What runs in a scoring worker. It imports no more than parsing needs, so that a worker starts quickly."""

from collections import OrderedDict
from collections.abc import Callable
from importlib import import_module
from typing import Generic, TypeVar

from docrelay.core.files import AnyFiles
from docrelay.dataset.registry import get_domain
from docrelay.grading.progress import Edit, EditSpec
from docrelay.scoring import Metadata
from docrelay.scoring.damage import Entry
from docrelay.scoring.reference import Reference

# Above all the seeds of the public dataset, so that a full run parses each once.
_MOST_CHARACTERS_KEPT = 12_000_000
# About a hundred edits of 3,000 tokens.
_MOST_CHARACTERS_OF_EDITS = 2_000_000

Parsed = TypeVar("Parsed")


class _Cache(Generic[Parsed]):
    """Parsed documents. When it is full, those that were used longest ago make room."""

    def __init__(self, most_characters: int) -> None:
        self._entries: OrderedDict[str, tuple[Parsed, int]] = OrderedDict()
        self._characters, self._most_characters = 0, most_characters

    def get(self, key: str, parse: Callable[[], Parsed], *documents: AnyFiles) -> Parsed:
        if key not in self._entries:
            size = sum(len(text) for files in documents for text in files.values())
            self._entries[key] = parse(), size
            self._characters += size
        self._entries.move_to_end(key)
        while self._characters > self._most_characters and len(self._entries) > 1:
            _, (_, size) = self._entries.popitem(last=False)
            self._characters -= size
        return self._entries[key][0]


_seeds = _Cache[Reference](_MOST_CHARACTERS_KEPT)
_edits = _Cache[Edit](_MOST_CHARACTERS_OF_EDITS)


def ask(
    question: Callable[[Reference], object], digest: str, domain: str, seed: AnyFiles, metadata: Metadata
) -> object:
    return question(_seeds.get(digest, lambda: Reference(get_domain(domain), seed, metadata), seed))


def ask_about_edit(question: Callable[[Edit], object], key: str, spec: EditSpec) -> object:
    return question(_edits.get(key, spec.analyse, spec.source, spec.target))


def overlap(domain: str, before: AnyFiles, after: AnyFiles, metadata: Metadata) -> float:
    """The share of records that two documents have in common."""
    comparison = Reference(get_domain(domain), before, metadata).comparison(after)
    return float(comparison.evaluation(max_damage=0, formula=False)["f1"])


def whole_damage(files: AnyFiles, width: int, reference: Reference) -> tuple[list[Entry], dict[str, int]]:
    comparison = reference.comparison(files)
    return list(comparison.damage(width)), comparison.damage_counts()


def load_solver() -> None:
    import_module("scipy.optimize")


def file_damage(name: str, before: bytes, after: bytes) -> list[Entry]:
    """Every record that differs between two versions of a file, read in the format that its name suggests."""
    from docrelay.grading.diff.one_file import compare_file

    return list(compare_file(name, before, after).evaluation["damage"])
