"""The user's own program as an editor. It works in a temporary folder, with the user's rights."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from docrelay import sandbox
from docrelay.core.errors import InputError, Outage
from docrelay.core.executor import Executor, run_locally
from docrelay.core.files import AnyFiles
from docrelay.core.jsonl import Json
from docrelay.core.limits import MAX_REPLY_CHARS
from docrelay.core.redaction import without_keys
from docrelay.editors.prompts import AgentPrompts
from docrelay.editors.protocol import EditResult, Task
from docrelay.editors.serving import SERVER_NAME, served_on_loopback
from docrelay.editors.toolbox import Recorder, Toolbox
from docrelay.editors.workspace import FOLDER, make_workspace, read_delivery
from docrelay.models.messages import Message
from docrelay.models.serialization import dump_messages, load_messages
from docrelay.models.well_formed import well_formed

OUT_OF_TIME = "stopped at the time limit"
_PROMPT, _MCP_URL, _MCP_CONFIG = "{prompt}", "{mcp_url}", "{mcp_config}"
_PLACEHOLDER = re.compile("|".join(map(re.escape, (_PROMPT, _MCP_URL, _MCP_CONFIG))))
_WATCHDOG = [sys.executable, "-P", str(Path(__file__).with_name("watchdog.py"))]
_OUTPUT_READ, _OUTPUT_KEPT, _OUTPUT_IN_ERROR = 64_000, 4_000, 300
_SPEAKERS = {"user": "You were asked:", "assistant": "You answered:"}


class Job(NamedTuple):
    """One run of the program. For a `plain` task, what it writes to standard output is its answer."""

    command: Sequence[str]
    prompt: str
    files: AnyFiles
    expected: Sequence[str]
    seconds: float
    binary: bool = False
    plain: bool = False
    mcp_url: str = ""
    folders: Sequence[str] = ()


class Ending(NamedTuple):
    """`output` is the end of what the program printed. `stalled` means that it left no trace within its time."""

    files: AnyFiles
    output: str
    answer: str | None = None
    failure: str | None = None
    stalled: bool = False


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
        said = [message for message in load_messages(task.history) if message.role in _SPEAKERS]
        earlier = [f"{_SPEAKERS[message.role]}\n{message.text}" for message in said if not message.tool_calls]
        prompt = "\n\n".join([*earlier, f"Now:\n{question}"]) if earlier else question
        files = task.retry.files if task.retry else task.files
        job = Job(
            self.command,
            prompt,
            files,
            task.expected_names,
            self.time_limit,
            task.binary,
            task.plain,
            folders=task.folders,
        )
        ending = self._with_tools(job, task.tools) if task.tools else self.execute(run_agent, job)
        if ending.stalled:  # A stalled service must not pass for an editor that kept everything.
            name, limit = Path(self.command[0]).name, f"time_limit of {self.time_limit:g} s"
            raise Outage(f"{name} changed nothing within its {limit}: {_last_words(ending.output)}")
        messages = dump_messages([Message.user(question), Message.assistant(ending.answer or ending.output)])
        return EditResult(
            dict(ending.files),
            reply=ending.answer,
            failure=ending.failure,
            messages=messages,
            whole_workspace=True,
            row_keys={"trajectory": messages},
        )

    def _with_tools(self, job: Job, toolbox: Toolbox) -> Ending:
        """On this machine, even with a cluster: the tools are here."""
        recorder = Recorder(toolbox)
        with served_on_loopback(recorder) as served:
            ending = run_agent(job._replace(mcp_url=served.url))
        if not served.reached.is_set():  # Else a slip in its set-up would be scored as an agent that did nothing.
            raise Outage(
                f"{Path(self.command[0]).name} never connected to the tools; give it {_MCP_URL} or {_MCP_CONFIG}"
            )
        return ending._replace(stalled=False) if recorder.calls else ending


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


def run_agent(job: Job) -> Ending:
    with sandbox.temporary_folder() as root:
        folder = make_workspace(root, job.folders)
        sandbox.write_files(folder, job.files)
        status, output, answer = _run(_prepared(job, root), folder, job)
        suspects = _possible_keys(job.command)
        output = without_keys(output, suspects)[-_OUTPUT_KEPT:]
        if answer is not None:  # It is scored, so an argument that is an ordinary word stays in it.
            answer = without_keys(answer, [word for word in suspects if re.fullmatch(r"(?=.*\d).{16,}", word)])
        if status:
            name, last_words = Path(job.command[0]).name, _last_words(output or answer or "")
            raise Outage(f"{name} ended with status {status}: {last_words or 'it printed nothing'}")
        try:
            after = read_delivery(folder, [*job.files, *job.expected], job.binary)
        except InputError as error:
            return Ending({}, output, answer, f"too large: {error}")
    if status is not None:
        return Ending(after, output, answer)
    stalled = after == job.files and not (answer or "").strip()
    return Ending(after, output, answer, f"{OUT_OF_TIME} of {job.seconds:g} s", stalled)


def _prepared(job: Job, root: Path) -> list[str]:
    """The whole command line, once the files that it names are written."""
    servers = {SERVER_NAME: {"type": "http", "url": job.mcp_url}} if job.mcp_url else {}
    config = json.dumps({"mcpServers": servers})
    takes_prompt = any(_PROMPT in word for word in job.command)
    sandbox.write_files(root, {"input": "" if takes_prompt else job.prompt, "mcp.json": config})
    if servers:
        sandbox.write_files(root / FOLDER, {".mcp.json": config})
    values = {
        _PROMPT: well_formed(job.prompt).replace("\0", ""),
        _MCP_URL: job.mcp_url,
        _MCP_CONFIG: str(root / "mcp.json"),
    }
    words = [_PLACEHOLDER.sub(lambda found: values[found[0]], word) for word in job.command]
    return [*_WATCHDOG, str(root / "input"), *words]


def _run(command: Sequence[str], folder: Path, job: Job) -> tuple[int | None, str, str | None]:
    """The status is `None` when time ran out. In a group of its own, the program is spared the first Ctrl-C."""
    variables = {"PWD": str(folder)} | ({"DOCRELAY_MCP_URL": job.mcp_url} if job.mcp_url else {})
    with ExitStack() as streams:
        output = streams.enter_context(tempfile.TemporaryFile())
        answer = streams.enter_context(tempfile.TemporaryFile()) if job.plain else None
        with subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | variables,
            stdin=subprocess.PIPE,
            stdout=answer or output,
            stderr=output,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        ) as watchdog:
            try:
                status = watchdog.wait(job.seconds)
            except subprocess.TimeoutExpired:
                status = None  # Leaving the block closes the watchdog's input and waits for it.
        return status, _tail(output, _OUTPUT_READ), _tail(answer, MAX_REPLY_CHARS) if answer else None


def _tail(stream: IO[bytes], size: int) -> str:
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - size))
    return stream.read().decode(errors="replace")


def _last_words(output: str) -> str:
    return " ".join(output.split())[-_OUTPUT_IN_ERROR:]


def _possible_keys(command: Sequence[str]) -> list[str]:
    words = re.findall(r"[^\s=:\"']+", " ".join(command[1:]))
    return [word for word in words if not word.startswith("-") and not _is_file(Path(word))]


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # An argument can be longer than any name.
        return False
