"""The contract between an editor and the runner. An editor is never handed the seed or the environment."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from docrelay.core.jsonl import Json
from docrelay.editors.toolbox import Toolbox
from docrelay.models.usage import UNKNOWN_USAGE, Usage

# Text by name. Only in a binary task can a value be `bytes`, so code written for text need not allow for them.
Contents = dict[str, Any]
Keep = Callable[[str, Callable[[], Json]], Json]


def keep_nothing(name: str, work: Callable[[], Json]) -> Json:
    return work()


@dataclass(frozen=True)
class Retry:
    """What was wrong with the last try at this task, as a message to the editor, and the files that try left."""

    feedback: str
    files: Contents


@dataclass(frozen=True)
class Task:
    """`files` holds the document and the distractors, in the order to show them.

    `history` is the conversation so far: earlier tries at this task, and earlier steps when it is continuous.
    `keep(name, work)` returns what `work` returned, from disk if this step did it before a kill or an outage.
    In a `binary` task, files that are not text come and go as `bytes`. Only an editor with `binary = True` gets one.

    A suite's task is `plain`: the instruction is the whole prompt, and the editor's last words are its `reply`.
    It may bring `tools` of its own, and name files, or folders with a last slash, that are `read_only`.
    Its `folders` stand ready on disk for a script or a command, even while they hold no file.
    """

    files: Contents
    instruction: str
    expected_names: tuple[str, ...]
    domain: str = ""
    current_length: int | None = None
    target_length: int | None = None
    random_seed: int = 0
    history: Sequence[Json] = ()
    retry: Retry | None = None
    keep: Keep = keep_nothing
    binary: bool = False
    plain: bool = False
    tools: Toolbox | None = None
    read_only: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()

    @property
    def has_workspace(self) -> bool:
        """A plain task has none unless it gives files or expects some."""
        return not self.plain or bool(self.files or self.expected_names or self.folders)


@dataclass(frozen=True)
class EditResult:
    """Only `files` is required.

    `failure` says how the model answered badly, such as being cut off. `messages` are this task's part of the
    conversation. `whole_workspace` means that a file left out was deleted. `row_keys` are added to the row.
    """

    files: Contents
    reply: str | None = None
    usage: Usage = UNKNOWN_USAGE
    finish_reason: str | None = None
    reasoning: str | None = None
    failure: str | None = None
    lenient: bool = False
    requests: int = 1
    messages: list[Json] = field(default_factory=list)
    whole_workspace: bool = False
    row_keys: Json = field(default_factory=dict)


def is_read_only(name: str, read_only: Iterable[str]) -> bool:
    return any(name == entry or (entry.endswith("/") and name.startswith(entry)) for entry in read_only)


def answered_by(models: Iterable[str | None]) -> Json:
    """The row's key for the models that the replies named, since providers redirect old names."""
    named = sorted({model for model in models if model})
    return {"answered_by": named} if named else {}


class Editor(Protocol):
    """One that can work on bytes also has the attribute `binary = True`."""

    @property
    def settings(self) -> Json:
        """All that makes its rows comparable, for the manifest. `simulated: True` marks a control. Never a key."""

    def edit(self, task: Task) -> EditResult:
        """Called from many threads. Raises `Outage` when there is no answer to hold against the model."""
