"""An environment: a seed document, its reversible edits and its distractors."""

import base64
import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError, model_validator

from docrelay.core.errors import InputError
from docrelay.core.files import AnyFiles, text_or_bytes
from docrelay.core.jsonl import Json
from docrelay.core.limits import MAX_BINARY_BYTES, MAX_FILE_CHARS, MAX_FILES
from docrelay.core.names import matches, stays_inside
from docrelay.dataset.registry import is_binary
from docrelay.dataset.settings import COMMON_SETTINGS, own_settings

BINARY_PREFIX = "base64:"
DISTRACTOR_FOLDER = "distractor_context"


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)


class Prompt(_Open):
    target_state: str
    prompt: str


class State(_Open):
    state_id: str
    context: list[str] | dict[str, Any]
    solution_folder: str | None = None
    prompts: list[Prompt] = []
    semantic_operations: list[str] | None = None
    domain: str | None = None  # What reads this state's files, where the edit changes the format.

    @property
    def names(self) -> tuple[str, ...]:
        """The file names and wildcards that a document in this state has."""
        return tuple(self.context)

    @property
    def folder(self) -> str:
        """Where the environment keeps this state's files, if it has any."""
        return (self.solution_folder or self.state_id).rstrip("/")


@dataclass(frozen=True)
class EditPair:
    state: State
    forward: str
    backward: str


class Environment(_Open):
    sample_id: str = Field(min_length=1)
    sample_type: str = Field(min_length=1)
    sample_name: str | None = None
    states: list[State]
    metadata: dict[str, Any] = {}
    files: dict[str, str] = Field(max_length=MAX_FILES)
    _row: Json = PrivateAttr()

    @classmethod
    def from_row(cls, row: Json) -> Self:
        try:
            environment = cls.model_validate(row)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise InputError(f"{place}: {first['msg']}" if place else first["msg"].partition(", ")[2]) from None
        environment._row = row
        return environment

    def to_row(self) -> Json:
        """The row as it was read, unknown keys and all."""
        return self._row

    @cached_property
    def digest(self) -> str:
        """A hash of all that can change a result, the same for a folder and its JSONL row. It imports the domain."""
        states = [
            (state.state_id, state.names, [(p.target_state, p.prompt) for p in state.prompts]) for state in self.states
        ]
        files = {path: hashlib.sha256(data).hexdigest() for path, data in self.contents.items()}
        common = [self.metadata.get(key) for key in COMMON_SETTINGS]
        content: list[object] = [self.sample_id, self.sample_type, self.start.state_id, states, files, common]
        own = own_settings(self.sample_type, self.metadata)
        if own:  # Added only where there are any, so that other environments keep the hash that folders hold.
            content.append(own)
        if self.targets:
            content.append([(s.state_id, s.folder, s.domain) for s in self.states if s.state_id in self.targets])
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def settings(self) -> Json:
        """The metadata that can move a score."""
        common = {key: self.metadata[key] for key in COMMON_SETTINGS if self.metadata.get(key) is not None}
        return common | own_settings(self.sample_type, self.metadata)

    @cached_property
    def start(self) -> State:
        return self._state(self.metadata.get("start_state", "basic_state"), "metadata.start_state")

    @cached_property
    def edits(self) -> tuple[EditPair, ...]:
        return tuple(map(self._pair, self.start.prompts))

    @cached_property
    def contents(self) -> dict[str, bytes]:
        return {path: to_bytes(path, text) for path, text in self.files.items()}

    @cached_property
    def is_binary(self) -> bool:
        """Whether editors meet bytes here. The domain is imported only if some file is not text."""
        has_bytes = any(isinstance(text_or_bytes(data), bytes) for data in self.contents.values())
        return has_bytes and is_binary(self.sample_type)

    @cached_property
    def first_files(self) -> AnyFiles:
        """All that the first step shows, which can be more than the seed."""
        return self._files_in(self.start.folder)

    @cached_property
    def seed(self) -> AnyFiles:
        return {name: text for name, text in self.first_files.items() if self._is_listed(name)}

    @cached_property
    def unreadable_seed_files(self) -> list[str]:
        """Binary files that stand for a name of the start state, where the domain takes only text."""
        unmet = [pattern for pattern in self.start.names if not any(matches(name, pattern) for name in self.seed)]
        contents = self._contents_in(self.start.folder)
        return [name for name in contents if any(matches(name, pattern) for pattern in unmet)]

    @cached_property
    def distractors(self) -> AnyFiles:
        return {name: text for name, text in self._files_in(DISTRACTOR_FOLDER).items() if name not in self.first_files}

    @cached_property
    def targets(self) -> dict[str, AnyFiles]:
        """By `state_id`, the right result of each forward edit that ships one."""
        found = {edit.state.state_id: self.target_files(edit.state) for edit in self.edits}
        return {state_id: files for state_id, files in found.items() if files and state_id != self.start.state_id}

    @cached_property
    def contents_without_targets(self) -> dict[str, bytes]:
        """What may be put where a model's code runs."""
        hidden = tuple(f"{state.folder}/" for state in self.states if state.state_id in self.targets)
        return {path: data for path, data in self.contents.items() if not path.startswith(hidden)}

    def target_files(self, state: State) -> AnyFiles:
        """The right result of an edit that ends in `state`. It is empty where the environment ships none."""
        if state.state_id == self.start.state_id:
            return self.seed
        if state.folder == self.start.folder:
            return {}
        texts = self.compared(self._files_in(state.folder))
        return {name: text for name, text in texts.items() if any(matches(name, pattern) for pattern in state.names)}

    def state(self, state_id: object) -> State | None:
        return next((state for state in self.states if state.state_id == state_id), None)

    def edit_to(self, state_id: object) -> EditPair | None:
        return next((edit for edit in self.edits if edit.state.state_id == state_id), None)

    def document_in(self, files: AnyFiles, state: State) -> AnyFiles:
        """`files` without the distractors, and without any name that would leave its folder."""
        distractors = self.distractors.keys() - set(state.names)
        return {name: text for name, text in files.items() if name not in distractors and stays_inside(name)}

    def compared(self, files: AnyFiles) -> AnyFiles:
        """`files` without those that the first step showed beside the seed."""
        return {name: text for name, text in files.items() if name in self.seed or name not in self.first_files}

    def _is_listed(self, name: str) -> bool:
        return any(matches(name, pattern) for pattern in self.start.names)

    def _files_in(self, folder: str) -> AnyFiles:
        """Files that are not UTF-8 are shown only in a binary domain; in another, only tests read them."""
        read = text_or_bytes if self.is_binary else _as_text
        files = {name: read(data) for name, data in self._contents_in(folder).items()}
        return {name: content for name, content in files.items() if content is not None}

    def _contents_in(self, folder: str) -> dict[str, bytes]:
        prefix = folder.rstrip("/") + "/"
        paths = sorted(path for path in self.files if path.startswith(prefix))
        return {path.removeprefix(prefix): self.contents[path] for path in paths}

    def _state(self, state_id: object, where: str) -> State:
        if state := self.state(state_id):
            return state
        raise ValueError(f"{where} names the state {state_id!r}, which is not in states")

    def _pair(self, forward: Prompt) -> EditPair:
        state = self._state(forward.target_state, f"a prompt of {self.start.state_id}")
        for backward in state.prompts:
            if backward.target_state == self.start.state_id:
                return EditPair(state, forward.prompt, backward.prompt)
        raise ValueError(f"the state {state.state_id!r} has no prompt back to {self.start.state_id!r}")

    def _check_size(self, path: str, field: str) -> None:
        if len(field) <= MAX_FILE_CHARS:
            return
        if isinstance(text_or_bytes(self.contents[path]), str):
            raise ValueError(f"{path} is over the limit of {MAX_FILE_CHARS:,} characters")
        if len(self.contents[path]) > MAX_BINARY_BYTES:
            raise ValueError(f"{path} is over the limit of {MAX_BINARY_BYTES:,} bytes")

    @model_validator(mode="after")
    def _can_be_relayed(self) -> Self:
        names = [self.sample_id, self.sample_type, *self.files, *(name for s in self.states for name in s.names)]
        if outside := [name for name in names if not stays_inside(name)]:
            raise ValueError(f"the path {outside[0]!r} leaves its folder")
        if nested := [name for name in names[:2] if "/" in name or "\\" in name]:
            raise ValueError(f"{nested[0]!r} names a file and a folder, so it cannot hold a slash")
        for path, field in self.files.items():
            self._check_size(path, field)
        if len({state.state_id for state in self.states}) < len(self.states):
            raise ValueError("two states have the same state_id")
        for pattern in self.start.names:
            if not any(matches(name, pattern) for name in [*self.seed, *self.unreadable_seed_files]):
                raise ValueError(f"the start state lists {pattern!r}, but its folder has no such file")
        _ = self.edits  # Raises for an edit with no way back.
        return self


def to_field(data: bytes) -> str:
    """How `files` spells these bytes."""
    text = _as_text(data)
    return BINARY_PREFIX + base64.b64encode(data).decode() if text is None or text.startswith(BINARY_PREFIX) else text


def to_bytes(path: str, text: str) -> bytes:
    try:
        if text.startswith(BINARY_PREFIX):
            return base64.b64decode(text.removeprefix(BINARY_PREFIX))
        return text.encode()
    except ValueError as error:
        raise ValueError(f"{path} cannot be decoded ({error})") from None


def _as_text(data: bytes) -> str | None:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None
