"""What a reply to a training row earns. Nothing here knows a trainer."""

import hashlib
import logging
import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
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


def judge_replies(replies: Sequence[str], answers: Sequence[str], timeout: float) -> list[Progress | None]:
    """`None` where our scorer failed. The replies to one row go one after another, so that one worker parses it."""
    groups: dict[str, list[str]] = defaultdict(list)
    for reply, answer in dict.fromkeys(zip(replies, answers, strict=True)):
        groups[answer].append(reply)
    pool = _pool_of_process(os.getpid())

    def judge_group(text: str) -> dict[str, Progress | None]:
        answer, key = Answer.from_json(text), hashlib.sha256(text.encode(errors="replace")).hexdigest()
        return {reply: _judge(reply, answer, key, pool, timeout) for reply in groups[text]}

    with ThreadPoolExecutor(_WORKERS) as threads:
        judged = dict(zip(groups, threads.map(judge_group, groups), strict=True))
    return [judged[answer][reply] for reply, answer in zip(replies, answers, strict=True)]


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
