"""Simulated agents, made from a project's model answers. A stage that has none stays empty."""

from collections.abc import Callable
from functools import partial

from docrelay.editors.protocol import EditResult, Task
from docrelay.models.usage import Usage
from docrelay.suites.deliverbench.project import DELIVERABLES, Project, folder_of
from docrelay.suites.protocol import Case, Control

Finisher = Callable[[str | bytes], str | bytes]


def _copy_answers(finish: Finisher | None, case: Case[Project], task: Task) -> EditResult:
    """The final package comes with the last stage, each file through `finish`."""
    project, files = case.content, dict(task.files)
    is_last = folder_of(list(project.stages)[-1]) in task.folders
    for name, content in project.reference.items():
        if name.startswith(DELIVERABLES):
            if finish and is_last:
                files[name] = finish(content)
        elif name.startswith(task.folders):
            files[name] = content
    return EditResult(
        files, reply="Simulated work, copied from the model answers.", usage=Usage(), finish_reason="stop"
    )


def _without_last_line(content: str | bytes) -> str | bytes:
    return content if isinstance(content, bytes) else "".join(content.rstrip().splitlines(keepends=True)[:-1])


CONTROLS: dict[str, Control[Project]] = {
    "control-oracle": Control(partial(_copy_answers, lambda content: content)),
    "control-forgetful": Control(partial(_copy_answers, _without_last_line)),
    "control-no_final": Control(partial(_copy_answers, None)),
    "control-noop": Control(lambda case, task: "Simulated: nothing was done."),
}
