"""Training on edits whose right result is known: the rows, and the reward."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from docrelay.core.errors import InputError, unknown_name
from docrelay.dataset.loading import load_dataset
from docrelay.editors.prompts import ChatPrompts
from docrelay.integrations.reward import UNUSABLE, judge_replies
from docrelay.integrations.training import DIRECTIONS, rows_of

log = logging.getLogger(__name__)

Completion = str | Sequence[Mapping[str, Any]]


def training_rows(
    input_path: str | Path, *, direction: str | None = None, skip_distractor: bool = False
) -> list[dict[str, Any]]:
    """A row for each way of each edit that ships a target, or only for the `forward` or `backward` way.

    A row has `prompt`, a list of messages; `answer`, which `reward` reads; `sample_id`, `domain`, `edit`, `direction`.
    """
    if direction is not None and direction not in DIRECTIONS:
        raise unknown_name("direction", direction, DIRECTIONS)
    prompts = ChatPrompts()
    rows: list[dict[str, Any]] = []
    for environment in load_dataset(input_path, None).environments.values():
        if environment.is_binary:
            log.warning("%s is left out: a prompt cannot hold its binary files", environment.sample_id)
        else:
            for way in [direction] if direction else DIRECTIONS:
                rows += rows_of(environment, way, prompts, distractors=not skip_distractor)
    if not rows:
        raise InputError(f"no edit of a text in {input_path} ships a target; docrelay generate writes such a dataset")
    return rows


def reward(
    completions: Sequence[Completion],
    answer: Sequence[str],
    *,
    completion_ids: Sequence[Sequence[int]] | None = None,
    max_completion_length: int | None = None,
    timeout: float = 30.0,
    log_metric: Callable[[str, float], object] | None = None,
    **others: Any,
) -> list[float | None]:
    """From 0 to 1 for each completion: its progress towards the row's target, less the other damage that it did.

    Wrong file names get 0. So does a reply that ends inside a file, or whose ids reach `max_completion_length`.
    `None` means that our scorer crashed, or took over `timeout` seconds for that completion.
    """
    if isinstance(completions, str) or isinstance(answer, str) or len(completions) != len(answer):
        raise InputError("give a list of completions, and a list with the `answer` of each one's row")
    if timeout <= 0:
        raise InputError(f"timeout must be above 0 seconds, not {timeout}")
    replies = [_text(completion) for completion in completions]
    if max_completion_length is not None and completion_ids is not None:
        pairs = zip(replies, completion_ids, strict=True)
        replies = [reply if len(ids) < max_completion_length else "" for reply, ids in pairs]
    judged = judge_replies(replies, answer, timeout)
    if log_metric:
        scored = [found for found in judged if found] or [UNUSABLE]
        log_metric("docrelay/edit_made", fmean(found.made for found in scored))
        log_metric("docrelay/damage", fmean(found.damage for found in scored))
        log_metric("docrelay/unusable", fmean(found is UNUSABLE for found in scored))
    return [None if found is None else found.reward for found in judged]


def _text(completion: Completion) -> str:
    """Of a conversation, the text of the model's last message."""
    if isinstance(completion, str):
        return completion
    replies = [message for message in completion if message.get("role", "assistant") == "assistant"]
    content = replies[-1].get("content") if replies else None
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return str(content or "")
