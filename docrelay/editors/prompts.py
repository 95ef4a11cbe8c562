"""The prompts that put a task to a chat model or an agent, and the digests by which a results folder knows them."""

import hashlib
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from docrelay.core import templates
from docrelay.core.errors import InputError
from docrelay.core.fences import write_files
from docrelay.core.templates import fill, load_template
from docrelay.editors.protocol import Task

_GENERAL = "domain_documents"
# Every chat model's digest in every results folder is of these three, in this order. Never add to them.
_BASE_TEMPLATES = (_GENERAL, "domain_python", "domain_fiction")
_REQUIRED = ("[[INPUT_CONTEXT]]", "[[EDITING_OPERATION]]")
# By the module that a script imports. The sandbox sees what is installed beside docrelay.
_LIBRARIES = {
    "docx": "python-docx",
    "openpyxl": "openpyxl",
    "pptx": "python-pptx",
    "PIL": "Pillow",
    "soundfile": "soundfile",
    "lxml": "lxml",
    "numpy": "NumPy",
    "scipy": "SciPy",
    "pandas": "pandas",
}


class ChatPrompts:
    """A domain's template is the bundled `domain_NAME.txt`, or else the general one. `folder` can replace any."""

    def __init__(self, folder: Path | None = None) -> None:
        names = sorted(path.stem for path in templates.BUNDLED.glob("domain_*.txt"))
        if folder and not any((folder / f"{name}.txt").is_file() for name in names):
            raise InputError(f"{folder} has none of {', '.join(f'{name}.txt' for name in names)}")
        self._templates = {name: load_template(name, folder) for name in names}
        for name, template in self._templates.items():
            missing = [placeholder for placeholder in _REQUIRED if placeholder not in template]
            if missing:
                raise InputError(f"{name}.txt in {folder} lacks {' and '.join(missing)}")
        self.digest = _digest(self._templates[name] for name in _BASE_TEMPLATES)

    def extra_digest(self, domain: str) -> str | None:
        """Of the domain's template, if `digest` does not cover it. It binds only the environments that use it."""
        name = self._template_name(domain)
        return None if name in _BASE_TEMPLATES else _digest([self._templates[name]])

    def for_task(self, task: Task) -> str:
        if task.plain:
            return task.instruction
        values = {
            "INPUT_CONTEXT": write_files(task.files),
            "FILE_NAMES": ", ".join(task.expected_names),
            "EDITING_OPERATION": task.instruction,
            "CURRENT_LENGTH": task.current_length,
            "TARGET_LENGTH": task.target_length or task.current_length,
        }
        return fill(self._templates[self._template_name(task.domain)], values)

    def _template_name(self, domain: str) -> str:
        name = f"domain_{domain}"
        return name if name in self._templates else _GENERAL


class AgentPrompts:
    """For an agent, which reads the files for itself. Each kind of agent has its own template, and so its own digest.

    `name` is `agent` where the files are reached by tools, and `agent_folder` where they are on disk.
    """

    def __init__(self, name: str, folder: Path | None = None, **placeholders: str) -> None:
        if folder and not folder.is_dir():
            raise InputError(f"--prompts_folder {folder} is not a folder")
        self._template = load_template(name, folder)
        self._length_note = load_template("agent_length", folder)
        self._binary_note = load_template("agent_binary", folder)
        self._in_sandbox = name == "agent"
        self.reminder = load_template("agent_reminder", folder)
        if "[[EDITING_OPERATION]]" not in self._template:
            raise InputError(f"{name}.txt in {folder} lacks [[EDITING_OPERATION]]")
        self._placeholders = {"FINISH": "finish", "FOLDER": "the current folder"} | placeholders
        self.digest = _digest([self._template, self._length_note, self.reminder])
        self.binary_digest = _digest([self._binary_note])  # It binds only the environments that have binary files.

    def for_task(self, task: Task) -> str:
        if task.plain:
            return task.instruction
        length = task.target_length or task.current_length
        values = {
            "FILE_LIST": "\n".join(task.files),
            "FILE_NAMES": ", ".join(task.expected_names),
            "EDITING_OPERATION": task.instruction,
            "TARGET_LENGTH": length,
            **self._placeholders,
        }
        template = self._template
        if task.domain == "fiction" and length:
            template += self._length_note
        if task.binary:
            template += "\n" + self._binary_note
            values["LIBRARIES"] = _libraries_note() if self._in_sandbox else ""
        return fill(template, values)


def _libraries_note() -> str:
    installed = [library for module, library in _LIBRARIES.items() if find_spec(module)]
    return f" These libraries are installed: {', '.join(installed)}."


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
