"""The words that put a task to a chat model."""

import hashlib
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.core.fences import write_files
from docrelay.core.templates import fill, load_template
from docrelay.editors.protocol import Task

_TEMPLATES = ("domain_documents", "domain_python", "domain_fiction")
_REQUIRED = ("[[INPUT_CONTEXT]]", "[[EDITING_OPERATION]]")


class Prompts:
    def __init__(self, folder: Path | None = None) -> None:
        if folder and not any((folder / f"{name}.txt").is_file() for name in _TEMPLATES):
            raise InputError(f"{folder} has none of {', '.join(f'{name}.txt' for name in _TEMPLATES)}")
        self._templates = {name: load_template(name, folder) for name in _TEMPLATES}
        for name, template in self._templates.items():
            if missing := [placeholder for placeholder in _REQUIRED if placeholder not in template]:
                raise InputError(f"{name}.txt in {folder} lacks {' and '.join(missing)}")
        self.digest = hashlib.sha256("\0".join(self._templates.values()).encode()).hexdigest()[:16]

    def for_task(self, task: Task) -> str:
        values = {
            "INPUT_CONTEXT": write_files(task.files),
            "FILE_NAMES": ", ".join(task.expected_names),
            "EDITING_OPERATION": task.instruction,
            "CURRENT_LENGTH": task.current_length,
            "TARGET_LENGTH": task.target_length or task.current_length,
        }
        return fill(self._templates.get(f"domain_{task.domain}", self._templates["domain_documents"]), values)
