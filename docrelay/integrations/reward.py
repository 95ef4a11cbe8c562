"""What a reply to a training row earns. Nothing here knows a trainer."""

import hashlib
import logging
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from math import ceil
from operator import methodcaller

from docrelay.core.errors import ScorerFailure
from docrelay.core.fences import read_reply
from docrelay.core.files import Files
from docrelay.core.limits import MAX_FILE_CHARS, MAX_FILES
from docrelay.core.names import matches, mismatch, stays_inside
from docrelay.grading import worker
from docrelay.grading.pool import WorkerPool
from docrelay.grading.progress import Progress
from docrelay.integrations.training import Answer, fingerprint

log = logging.getLogger(__name__)

# For a reply that is cut off, or has other files than those asked for.
UNUSABLE = Progress(fidelity=0.0, progress=0.0, damage=1.0, required=0)
_WORKERS = min(4, os.cpu_count() or 1)
_SMALLEST_GROUP = 4


def judge_replies(replies: Sequence[str], answers: Sequence[str], timeout: float) -> list[Progress | None]:
    """`None` where our scorer failed."""
    pool = _pool_of_process(os.getpid())

    def judge_group(text: str, group: list[str]) -> dict[tuple[str, str], Progress | None]:
        answer, key = Answer.from_json(text), hashlib.sha256(text.encode(errors="replace")).hexdigest()
        return {(reply, text): _judge(reply, answer, key, pool, timeout) for reply in group}

    judged: dict[tuple[str, str], Progress | None] = {}
    with ThreadPoolExecutor(_WORKERS) as threads:
        for job in [threads.submit(judge_group, *group) for group in _groups(replies, answers)]:
            judged |= job.result()
    return [judged[pair] for pair in zip(replies, answers, strict=True)]


def _groups(replies: Sequence[str], answers: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """The distinct replies to a row stay together, so that one worker parses it, unless others would stand idle."""
    by_answer: dict[str, list[str]] = defaultdict(list)
    for reply, answer in dict.fromkeys(zip(replies, answers, strict=True)):
        by_answer[answer].append(reply)
    most = max(_SMALLEST_GROUP, ceil(len(replies) / _WORKERS))
    for answer, group in by_answer.items():
        for start in range(0, len(group), most):
            yield answer, group[start : start + most]


@cache
def _pool_of_process(pid: int) -> WorkerPool:
    """A forked process must not share its parent's pipes."""
    return WorkerPool(_WORKERS)


def _judge(reply: str, answer: Answer, key: str, pool: WorkerPool, timeout: float) -> Progress | None:
    files = _delivered(reply, answer)
    if files is None:
        return UNUSABLE
    try:
        found = pool.call(timeout, worker.ask_about_edit, methodcaller("measure", files), key, answer.edit)
    except ScorerFailure as error:
        log.warning("A reply gets no reward: %s", error)
        return None
    assert isinstance(found, Progress)
    return found


def _delivered(reply: str, answer: Answer) -> Files | None:
    """The reply's files, if it is whole and has those that were asked for. A bystander may come back unchanged."""
    if len(reply) > MAX_FILE_CHARS:
        return None
    reading = read_reply(reply, answer.names)
    if reading.unclosed or reading.repeated or len(reading.files) > MAX_FILES:
        return None
    files = {name: text for name, text in reading.files.items() if answer.bystanders.get(name) != fingerprint(text)}
    for name in files:
        is_expected = any(matches(name, pattern) for pattern in answer.names)
        if not is_expected or not stays_inside(name) or name in answer.bystanders:
            return None
    return None if mismatch(files, answer.names) else files
