"""The user's own program as an editor. It works in a temporary folder, with the user's rights."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from docrelay import sandbox
from docrelay.core.errors import InputError, Outage
from docrelay.core.executor import Executor, run_locally
from docrelay.core.files import AnyFiles
from docrelay.core.jsonl import Json
from docrelay.core.redaction import without_keys
from docrelay.editors.prompts import AgentPrompts
from docrelay.editors.protocol import EditResult, Task
from docrelay.editors.workspace import FOLDER, read_delivery
from docrelay.models.messages import Message
from docrelay.models.serialization import dump_messages, load_messages
from docrelay.models.well_formed import well_formed

_PROMPT = "{prompt}"
_WATCHDOG = [sys.executable, "-P", str(Path(__file__).with_name("watchdog.py"))]
_OUTPUT_READ, _OUTPUT_KEPT, _OUTPUT_IN_ERROR = 64_000, 4_000, 300
_SPEAKERS = {"user": "You were asked:", "assistant": "You answered:"}


@dataclass(frozen=True)
class CommandAgent:
    command: tuple[str, ...]
    time_limit: float
    prompts: AgentPrompts
    execute: Executor = run_locally
    binary = True

    @property
    def settings(self) -> Json:
        """An argument can be a key, so only their hash is kept, without the folders that differ between machines."""
        words = [Path(word).name if Path(word).is_absolute() else word for word in self.command]
        digest = hashlib.sha256("\0".join(words).encode(errors="replace")).hexdigest()[:16]
        return {"program": words[0], "command": digest, "time_limit": self.time_limit, "prompts": self.prompts.digest}

    def edit(self, task: Task) -> EditResult:
        question = task.retry.feedback if task.retry else self.prompts.for_task(task)
        # The program starts anew each time, so the conversation so far is part of its prompt.
        earlier = [f"{_SPEAKERS[message.role]}\n{message.text}" for message in load_messages(task.history)]
        prompt = "\n\n".join([*earlier, f"Now:\n{question}"]) if earlier else question
        files = task.retry.files if task.retry else task.files
        after, output, failure = self.execute(
            run_agent, self.command, prompt, files, task.expected_names, self.time_limit, task.binary
        )
        messages = dump_messages([Message.user(question), Message.assistant(output)])
        return EditResult(
            dict(after), failure=failure, messages=messages, whole_workspace=True, row_keys={"trajectory": messages}
        )


def locate(command: Sequence[str], folders: Sequence[Path]) -> tuple[str, ...]:
    """The command with full paths for its program and its own files, since it will run in another folder."""
    name, *arguments = command
    candidates = [str(folder / name) for folder in folders]
    if os.sep not in name and "/" not in name:
        candidates.insert(0, name)
    program = next(filter(None, map(shutil.which, candidates)), None)
    if not program:
        first = name.partition(" ")[0]  # Only the first word, since a whole command line can hold a key.
        hint = "; give each word of a command as an item of its own" if " " in name else ""
        raise InputError(
            f"no program {first!r} that can be run is on PATH or in {' or '.join(map(str, folders))}{hint}"
        )
    if Path(program).suffix.lower() in (".bat", ".cmd") and any(_PROMPT in word for word in arguments):
        raise InputError(f"a shell would read the {_PROMPT} of {name}; let it take the task on standard input")
    for place, word in enumerate(arguments):
        if place == 0 or word.startswith(("./", "../")):
            arguments[place] = next((str(folder / word) for folder in folders if _is_file(folder / word)), word)
    return (str(Path(program).absolute()), *arguments)


def run_agent(
    command: Sequence[str], prompt: str, files: AnyFiles, expected: Sequence[str], seconds: float, binary: bool = False
) -> tuple[AnyFiles, str, str | None]:
    """The files that the program left, the end of what it printed, and how it failed if it did."""
    with sandbox.temporary_folder() as root:
        folder = root / FOLDER
        folder.mkdir()
        sandbox.write_files(folder, files)
        sandbox.write_files(root, {"input": "" if any(_PROMPT in word for word in command) else prompt})
        words = [word.replace(_PROMPT, well_formed(prompt).replace("\0", "")) for word in command]
        status, output = _run([*_WATCHDOG, str(root / "input"), *words], folder, seconds)
        output = without_keys(output, _possible_keys(command))[-_OUTPUT_KEPT:]
        name, last_words = Path(command[0]).name, " ".join(output.split())[-_OUTPUT_IN_ERROR:]
        if status:
            raise Outage(f"{name} ended with status {status}: {last_words or 'it printed nothing'}")
        try:
            after = read_delivery(folder, [*files, *expected], binary)
        except InputError as error:
            return {}, output, f"too large: {error}"
    if status is None and after == files:  # A stalled service must not pass for an editor that kept everything.
        raise Outage(f"{name} changed nothing within its time_limit of {seconds:g} s: {last_words}")
    return after, output, f"stopped at the time limit of {seconds:g} s" if status is None else None


def _run(command: Sequence[str], folder: Path, seconds: float) -> tuple[int | None, str]:
    """The status is `None` when time ran out. In a group of its own, the program is spared the first Ctrl-C."""
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | {"PWD": str(folder)},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        ) as watchdog:
            try:
                status = watchdog.wait(seconds)
            except subprocess.TimeoutExpired:
                status = None  # Leaving the block closes the watchdog's input and waits for it.
        output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_READ))
        return status, output.read().decode(errors="replace")


def _possible_keys(command: Sequence[str]) -> list[str]:
    words = re.findall(r"[^\s=:\"']+", " ".join(command[1:]))
    return [word for word in words if not word.startswith("-") and not _is_file(Path(word))]


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # An argument can be longer than any name.
        return False
