"""How many rewards a second a trainer gets, on generated tasks of 3,000 tokens."""

import json
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

import docrelay
from docrelay.core.fences import write_files
from docrelay.core.files import text_files
from docrelay.editors.controls import damaged
from docrelay.relay.generate.tasks import DOMAINS
from perf import Figure

_GROUP = 8  # TRL's default number of completions for a prompt.
_ROWS_A_BATCH = 8


def measure() -> Iterator[Figure]:
    """Each row is met once, and each completion is its target with other slips, so that all of them are parsed."""
    with tempfile.TemporaryDirectory() as folder:
        path = docrelay.generate(2 * len(DOMAINS), 1, Path(folder, "tasks.jsonl"), tokens=3000)
        answers = [row["answer"] for row in docrelay.training_rows(path)]
    random.Random(1).shuffle(answers)
    batches = [_batch(answers[start : start + _ROWS_A_BATCH]) for start in range(0, len(answers), _ROWS_A_BATCH)]
    docrelay.reward(*batches.pop())  # Starts the workers.
    started, cpu_before = time.perf_counter(), _cpu_seconds()
    rewards = [reward for batch in batches for reward in docrelay.reward(*batch)]
    seconds = time.perf_counter() - started
    assert None not in rewards
    yield "Rewards a second on 3,000-token tasks, in groups of 8", len(rewards) / seconds, 0, "/s"
    yield "The same as time a reward; 5 ms is 200 a second", 1000 * seconds / len(rewards), 5, "ms"
    yield "CPU a reward, over all processes", 1000 * (_cpu_seconds() - cpu_before) / len(rewards), 0, "ms"


def _cpu_seconds() -> float:
    times = [process.cpu_times() for process in (psutil.Process(), *psutil.Process().children())]
    return sum(each.user + each.system for each in times)


def _batch(answers: list[str]) -> tuple[list[str], list[str]]:
    completions = []
    for answer in answers:
        target = json.loads(answer)["edit"]["target"]
        completions += [write_files(text_files(damaged(target, seed))) for seed in range(_GROUP)]
    return completions, [answer for answer in answers for _ in range(_GROUP)]
