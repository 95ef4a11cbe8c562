"""From a seed number to a dataset's rows."""

from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from docrelay.core.errors import InputError, unknown_name
from docrelay.core.jsonl import Json
from docrelay.dataset.environment import DISTRACTOR_FOLDER
from docrelay.relay.generate import formats
from docrelay.relay.generate.draw import Draw
from docrelay.relay.generate.generator import Edit, Generator

# Raised, once for each release, when the same arguments give other bytes.
VERSION = 1
DOMAINS = tuple(sorted(module.name for module in iter_modules(formats.__path__)))
TOKENS = range(1_000, 20_001)
COUNTS = range(1, 1_000_001)
_START = "basic_state"


def generate_rows(count: int, seed: int, domains: Sequence[str] | None, tokens: int) -> Iterator[Json]:
    """The domains take turns. A task does not depend on the count, or on which other domains are chosen."""
    for name, value, allowed in (("count", count, COUNTS), ("tokens", tokens, TOKENS)):
        if not isinstance(value, int) or value not in allowed:
            raise InputError(f"{name} must be a whole number from {allowed[0]:,} to {allowed[-1]:,}, not {value!r}")
    if not isinstance(seed, int):
        raise InputError(f"seed must be a whole number, not {seed!r}")
    chosen = sorted(set(domains or DOMAINS))
    for domain in chosen:
        if domain not in DOMAINS:
            raise InputError(f"cannot generate that: {unknown_name('domain', domain, DOMAINS)}")
    return (generate_row(chosen[i % len(chosen)], seed, i // len(chosen) + 1, tokens) for i in range(count))


def generate_row(domain: str, seed: int, number: int, tokens: int) -> Json:
    # The size is left out of the draw, so that a larger document has the same subject and first records.
    generator: Generator[Any] = import_module(f"{formats.__name__}.{domain}").GENERATOR(Draw(domain, seed, number))
    distractors = generator.distractors()
    generator.grow(tokens)
    document = {generator.file: generator.write(generator.records)}
    edits = [edit for edit in generator.edits() if edit and edit.files != document]
    files = _inside(_START, document) | _inside(DISTRACTOR_FOLDER, distractors)
    for edit in edits:
        files |= _inside(edit.name, edit.files)
    prompts = [{"target_state": edit.name, "prompt": edit.forward} for edit in edits]
    start = {"state_id": _START, "context": list(document), "solution_folder": _START, "prompts": prompts}
    return {
        "sample_id": f"{domain}_s{seed}_t{tokens}_{number}",
        "sample_type": domain,
        "sample_name": generator.title,
        "states": [start, *map(_state, edits)],
        "metadata": {
            "start_state": _START,
            "origin": "program-generated",
            "context_license": "MIT",
            "generator": {"version": VERSION, "seed": seed, "tokens": tokens},
        },
        "files": files,
    }


def _state(edit: Edit) -> Json:
    state = {
        "state_id": edit.name,
        "context": [edit.wildcard] if edit.wildcard else list(edit.files),
        "solution_folder": edit.name,
        "semantic_operations": list(edit.tags),
        "prompts": [{"target_state": _START, "prompt": edit.backward}],
    }
    return state | {"domain": edit.domain} if edit.domain else state


def _inside(folder: str, files: Mapping[str, str]) -> dict[str, str]:
    return {f"{folder}/{name}": text for name, text in files.items()}
