"""How scoring grows with the document, in every domain.

A starter seed grows tenfold by nine more copies of each record, each with one word altered. Light damage alters one
record in twenty. A large document has 300 copies. What is timed is parsing both sides and comparing them;
tests and judges are not run.
"""

import gc
import random
import re
import time
import tracemalloc
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from docrelay.dataset.environment import Environment
from docrelay.dataset.loading import load_dataset
from docrelay.scoring.reference import Reference
from domains import get_domain
from perf import Figure

_MARKUP = re.compile(r'</?[\w:.-]+|&#?\w+;|[\w:-]+="')
_TARGETS = (
    ("time, lightly damaged, at 10x", 15, "x"),
    ("memory, lightly damaged, at 10x", 15, "x"),
    ("every record changed, at 10x", 10, "s"),
    ("lightly damaged, at 300x", 10, "s"),
)


class Growth(NamedTuple):
    time: float
    memory: float
    all_changed: float
    large: float


def measure() -> Iterator[Figure]:
    growths = {e.sample_type: _growth(e) for e in load_dataset("starter").environments.values()}
    for place, (what, target, unit) in enumerate(_TARGETS):
        ranked = sorted(((growth[place], name) for name, growth in growths.items()), reverse=True)
        yield f"Domains: {what}, the median", ranked[len(ranked) // 2][0], target, unit
        for value, name in [(value, name) for value, name in ranked if value > target] or ranked[:1]:
            yield f"Domains: {what}, {name}{' (the worst)' * (name == ranked[0][1])}", value, target, unit


def _growth(environment: Environment) -> Growth:
    jobs = [partial(_score, environment, _grown(environment, n, 0), _grown(environment, n, 20)) for n in (1, 10)]
    for job in jobs:
        job()  # Imports are not growth.
    gc.freeze()  # Nor is sweeping what they left.
    (small_time, small_memory), (large_time, large_memory) = (
        (min(job() for _ in range(5)), _peak(job)) for job in jobs
    )
    all_changed = _score(environment, _grown(environment, 10, 0), _grown(environment, 10, 1))
    large = _score(environment, _grown(environment, 300, 0), _grown(environment, 300, 20))
    return Growth(large_time / small_time, large_memory / small_memory, all_changed, large)


def _grown(environment: Environment, copies: int, damage_every: int) -> dict[str, str]:
    growing, damaging, count = random.Random(0), random.Random(1), 0

    def repeat(record: re.Match[str]) -> str:
        nonlocal count
        texts = [record[0], *(_altered(record[0], growing) for _ in range(copies - 1))]
        hit = [damage_every and (count + n) % damage_every == 0 for n in range(copies)]
        count += copies
        return "".join(_altered(text, damaging) if harm else text for text, harm in zip(texts, hit, strict=True))

    pattern = re.compile(environment.metadata["contract"]["record"], re.MULTILINE)
    return {name: pattern.sub(repeat, text) for name, text in environment.seed.items()}


def _altered(text: str, dice: random.Random) -> str:
    """A digit where the record has one, else a letter, and never in a tag: the copies are to be valid documents."""
    content = _MARKUP.sub(lambda markup: " " * len(markup[0]), text)
    places = [
        found.start() for found in re.finditer("[0-9]" if re.search("[0-9]", content[1:]) else "[a-zA-Z]", content)
    ]
    if not places:
        return text
    place = dice.choice(places[1:] or places)
    others = ("123456789" if text[place].isdigit() else "abcdefg").replace(text[place], "")
    return text[:place] + dice.choice(others) + text[place + 1 :]


def _score(environment: Environment, seed: dict[str, str], candidate: dict[str, str]) -> float:
    gc.collect()
    started = time.process_time()
    Reference(get_domain(environment.sample_type), seed, environment.metadata).compare(candidate)
    return time.process_time() - started


def _peak(job: partial[float]) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
