"""Simulated editors with known behaviour. They test the harness and an environment, never a model."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass

from docrelay.core.fences import parse_reply, write_files
from docrelay.core.files import AnyFiles, Files, binary_files, text_files
from docrelay.core.jsonl import Json
from docrelay.core.names import example
from docrelay.editors.binary_controls import archive, damaged_bytes, unarchive
from docrelay.editors.protocol import EditResult, Task
from docrelay.models.usage import Usage

_MIRRORED = "Simulated edit: the files follow, mirrored.\n"
_FILLER = "Simulated edit: this file only carries an expected name.\n"
_STASH = "stash.txt"


@dataclass(frozen=True)
class Control:
    change: Callable[[Task], AnyFiles]
    binary = True

    @property
    def settings(self) -> Json:
        return {"simulated": True}

    def edit(self, task: Task) -> EditResult:
        return EditResult(dict(self.change(task)), usage=Usage(), finish_reason="stop")


def _perfect(task: Task) -> AnyFiles:
    """Mirrors the text into the expected files, so that no input is left whole, and unmirrors what it finds."""
    files = _unmirrored(task)
    if files is not None:
        return files
    names = _fillers(task)
    return {**names, next(iter(names), _STASH): _mirrored(task)}


def _lossy(task: Task) -> AnyFiles:
    files = _unmirrored(task)
    if files is None:
        return _perfect(task)
    return damaged(files, task.random_seed)


def damaged(files: AnyFiles, seed: int) -> AnyFiles:
    def spoiled(name: str, content: str | bytes) -> str | bytes:
        rng = random.Random(f"{seed}:{name}")
        return damaged_bytes(content, rng) if isinstance(content, bytes) else _damaged_text(content, rng)

    return {name: spoiled(name, content) for name, content in files.items()}


def _stash(task: Task) -> AnyFiles:
    stash = task.files.get(_STASH, "")
    if isinstance(stash, bytes):
        return unarchive(stash)
    if stash.startswith(_FILLER):
        return _unpack(stash.removeprefix(_FILLER))
    return {**_fillers(task), _STASH: archive(task.files) if task.binary else _FILLER + _pack(task.files)}


def _fillers(task: Task) -> AnyFiles:
    return dict.fromkeys(map(example, task.expected_names), _FILLER)


def _mirrored(task: Task) -> str | bytes:
    if task.binary:
        return _MIRRORED.encode() + archive(task.files)[::-1]
    return _MIRRORED + _pack(task.files)[::-1]


def _unmirrored(task: Task) -> AnyFiles | None:
    for data in binary_files(task.files).values():
        if data.startswith(_MIRRORED.encode()):
            return unarchive(data.removeprefix(_MIRRORED.encode())[::-1])
    packed = next((text for text in text_files(task.files).values() if text.startswith(_MIRRORED)), None)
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
