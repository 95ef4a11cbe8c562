"""Simulated editors with known behaviour. They test the harness and an environment, never a model."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass

from docrelay.core.fences import parse_reply, write_files
from docrelay.core.files import Files
from docrelay.core.jsonl import Json
from docrelay.core.names import example
from docrelay.editors.protocol import EditResult, Task
from docrelay.models.usage import Usage

_MIRRORED = "Simulated edit: the files follow, mirrored.\n"
_FILLER = "Simulated edit: this file only carries an expected name.\n"
_STASH = "stash.txt"


@dataclass(frozen=True)
class Control:
    change: Callable[[Task], Files]

    @property
    def settings(self) -> Json:
        return {"simulated": True}

    def edit(self, task: Task) -> EditResult:
        return EditResult(dict(self.change(task)), usage=Usage(), finish_reason="stop")


def _perfect(task: Task) -> Files:
    """Mirrors the text into the expected files, so that no input is left whole, and unmirrors what it finds."""
    files = _unmirrored(task)
    if files is not None:
        return files
    names = _fillers(task)
    return {**names, next(iter(names), _STASH): _MIRRORED + _pack(task.files)[::-1]}


def _lossy(task: Task) -> Files:
    files = _unmirrored(task)
    if files is None:
        return _perfect(task)
    return damaged(files, task.random_seed)


def damaged(files: Files, seed: int) -> Files:
    return {name: _damaged_text(text, random.Random(f"{seed}:{name}")) for name, text in files.items()}


def _stash(task: Task) -> Files:
    if task.files.get(_STASH, "").startswith(_FILLER):
        return _unpack(task.files[_STASH].removeprefix(_FILLER))
    return {**_fillers(task), _STASH: _FILLER + _pack(task.files)}


def _fillers(task: Task) -> Files:
    return dict.fromkeys(map(example, task.expected_names), _FILLER)


def _unmirrored(task: Task) -> Files | None:
    packed = next((text for text in task.files.values() if text.startswith(_MIRRORED)), None)
    return None if packed is None else _unpack(packed.removeprefix(_MIRRORED)[::-1])


def _pack(files: Files) -> str:
    return "\0".join(files) + "\n" + write_files(files)


def _unpack(packed: str) -> Files:
    names, _, blocks = packed.partition("\n")
    return parse_reply(blocks, names.split("\0"))


def _damaged_text(text: str, rng: random.Random) -> str:
    """A few wrong digits and letters, often a lost line, and now and then a lost stretch."""
    for pattern, alphabet in ((r"[0-9]", "123456789"), (r"(?<=[a-z]{2})[a-z]", "aeiou")):
        places = [found.start() for found in re.finditer(pattern, text)]
        for place in rng.sample(places, min(2, len(places))):
            text = text[:place] + rng.choice(alphabet.replace(text[place], "")) + text[place + 1 :]
    lines = text.split("\n")
    count = rng.choices([0, 1, len(lines) // 6], weights=[4, 5, 1])[0] if len(lines) > 10 else 0
    start = rng.randint(len(lines) // 4, len(lines) * 3 // 4)
    return "\n".join(lines[:start] + lines[start + count :])


CONTROLS = {
    "control-perfect": Control(_perfect),
    "control-lossy": Control(_lossy),
    "control-copy": Control(lambda task: dict(task.files)),
    "control-stash": Control(_stash),
    "control-empty": Control(lambda task: {}),
}
