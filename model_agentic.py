"""One task for a chat model that works on files through tools."""

from collections.abc import Mapping, Sequence
from typing import Any

from docrelay.core.errors import InputError, unknown_name
from docrelay.core.files import binary_files, is_document
from docrelay.editors.protocol import EditResult, Task
from docrelay.editors.workspace import check_files
from docrelay.engine.editors import build_editor
from docrelay.engine.options import EditorOptions, RunOptions
from docrelay.engine.services import Services

__all__ = ["run_agent"]

_OPTIONS = [*EditorOptions.names(), "models_file", "timeout", "max_retries", "max_usd", "unsafe_no_sandbox"]


def run_agent(
    files: Mapping[str, str | bytes],
    instruction: str,
    expected_names: Sequence[str],
    model: str | None = None,
    **options: Any,
) -> EditResult:
    """Run the tool loop on a copy of `files`, with the model's scripts in the sandbox.

    If any file is given as `bytes`, the files that are not text come back as `bytes`.
    `expected_names` are the names or wildcards that the model is asked to leave. `options` have the names and defaults
    of a run's flags, such as `agent_tools` and `max_usd`. The result has the `files`, `usage` and `messages`, and a
    `failure` if the model was cut off or met a limit. Raises `docrelay.Outage` when no answer can be had.
    """
    for name in options:
        if name not in _OPTIONS:
            raise unknown_name("option", name, _OPTIONS)
    if isinstance(expected_names, str):
        expected_names = [expected_names]
    if not is_document(files, binary=True):
        raise InputError("files must be a dict of file names to text or bytes")
    check_files(files)
    checked = RunOptions.checked(model_names=model, **options)
    with Services(checked, None) as services:
        editor = build_editor(f"agentic-{checked.model_names[0].removeprefix('agentic-')}", checked, services)
        services.check_clients()
        return editor.edit(Task(dict(files), instruction, tuple(expected_names), binary=bool(binary_files(files))))
