"""Rows for single-turn training: a prompt, and the answer that the reward needs to judge a reply to it."""

import hashlib
import json
import random
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Self

from docrelay.core.errors import InputError
from docrelay.core.files import Files, text_files
from docrelay.core.jsonl import Json
from docrelay.dataset.environment import EditPair, Environment
from docrelay.editors.prompts import ChatPrompts
from docrelay.editors.protocol import Task
from docrelay.grading.progress import EditSpec

DIRECTIONS = ("forward", "backward")


@dataclass(frozen=True)
class Answer:
    """`bystanders` has a fingerprint of each file that is shown and is no part of the edit."""

    edit: EditSpec
    names: tuple[str, ...]
    bystanders: dict[str, str]

    def to_json(self) -> str:
        """One string, since a column of a table cannot have other keys in each row."""
        return json.dumps(asdict(self) | {"edit": self.edit._asdict()}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        try:
            data = json.loads(text)
            return cls(EditSpec(**data["edit"]), tuple(data["names"]), dict(data["bystanders"]))
        except (ValueError, KeyError, TypeError):
            raise InputError("`answer` must be the column of that name in docrelay's training rows") from None


def fingerprint(text: str) -> str:
    return hashlib.sha256("".join(text.split()).encode(errors="replace")).hexdigest()[:16]


def rows_of(environment: Environment, direction: str, prompts: ChatPrompts, *, distractors: bool) -> Iterator[Json]:
    """One for each edit that ships a target. A backward row starts from the target, and never from a reply."""
    if environment.is_binary:  # A prompt and a completion are text.
        return
    for edit in environment.edits:
        if edit.state.state_id not in environment.targets:
            continue
        instruction, names, spec = _one_way(environment, edit, direction)
        bystanders = _bystanders(environment, spec, distractors=distractors)
        shown = sorted({**bystanders, **spec.source}.items())
        random.Random(f"{environment.sample_id} {instruction}").shuffle(shown)
        task = Task(
            dict(shown),
            instruction,
            names,
            domain=environment.sample_type,
            current_length=sum(len(text.split()) for text in text_files(spec.source).values()),
        )
        yield {
            "prompt": [{"role": "user", "content": prompts.for_task(task)}],
            "answer": Answer(spec, names, {name: fingerprint(text) for name, text in bystanders.items()}).to_json(),
            "sample_id": environment.sample_id,
            "domain": environment.sample_type,
            "edit": edit.state.state_id,
            "direction": direction,
        }


def _one_way(environment: Environment, edit: EditPair, direction: str) -> tuple[str, tuple[str, ...], EditSpec]:
    """The instruction, the expected names and the edit."""
    seed, target = environment.seed, environment.targets[edit.state.state_id]
    seed_domain, target_domain = environment.sample_type, edit.state.domain or environment.sample_type
    if direction == "forward":
        return edit.forward, edit.state.names, EditSpec(seed, target, seed_domain, target_domain, environment.settings)
    spec = EditSpec(target, seed, target_domain, seed_domain, environment.settings)
    return edit.backward, environment.start.names, spec


def _bystanders(environment: Environment, spec: EditSpec, *, distractors: bool) -> Files:
    files = {name: text for name, text in environment.first_files.items() if name not in environment.seed}
    if distractors:
        files.update(environment.distractors)
    return {
        name: text for name, text in text_files(files).items() if name not in spec.source and name not in spec.target
    }
