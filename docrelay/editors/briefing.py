"""The words that put a task to an agent, which reads the files for itself."""

import hashlib
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.core.templates import fill, load_template
from docrelay.editors.protocol import Task


class Briefing:
    """`name` is `agent` where the files are reached by tools, and `agent_folder` where they are on disk."""

    def __init__(self, name: str, folder: Path | None = None, **words: str) -> None:
        if folder and not folder.is_dir():
            raise InputError(f"--prompts_folder {folder} is not a folder")
        texts = [load_template(each, folder) for each in (name, "agent_length", "agent_reminder")]
        self._template, self._length, self.reminder = texts
        if "[[EDITING_OPERATION]]" not in self._template:
            raise InputError(f"{name}.txt in {folder} lacks [[EDITING_OPERATION]]")
        self._words = {"FINISH": "finish", "FOLDER": "the current folder"} | words
        self.digest = hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]

    def for_task(self, task: Task) -> str:
        length = task.target_length or task.current_length
        values = {
            "FILE_LIST": "\n".join(task.files),
            "FILE_NAMES": ", ".join(task.expected_names),
            "EDITING_OPERATION": task.instruction,
            "TARGET_LENGTH": length,
            **self._words,
        }
        return fill(self._template + self._length * (task.domain == "fiction" and bool(length)), values)
