"""The files of one step, in memory, and the scripts that run on a copy of them."""

import posixpath
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from docrelay import sandbox
from docrelay.core.errors import InputError, Outage, ScorerFailure, unknown_name
from docrelay.core.executor import Executor, run_locally
from docrelay.core.files import AnyFiles, binary_files, text_files
from docrelay.core.jsonl import Json
from docrelay.core.limits import MAX_BINARY_BYTES, MAX_DEPTH, MAX_FILE_CHARS, MAX_FILES, MAX_WORKSPACE_BYTES
from docrelay.core.names import stays_inside
from docrelay.editors.protocol import Keep, Task, is_read_only

FOLDER = "workspace"
_LONGEST_PART, _LONGEST_NAME = 255, 900  # In bytes: what common file systems take, below a temporary folder.


@dataclass(frozen=True)
class Scripts:
    """How and where `run_python` runs."""

    seconds: float
    max_output: int
    unsafe: bool = False
    execute: Executor = run_locally


class Workspace:
    """What cannot be done raises `InputError` and changes nothing. A retry begins where the last try ended."""

    def __init__(self, task: Task, scripts: Scripts) -> None:
        self.files: dict[str, str | bytes] = dict(task.retry.files if task.retry else task.files)
        self.files_read: list[str] = []
        self.worked = False  # Whether anything was written or run.
        self.finished = False
        self.answer: str | None = None  # What was handed in with a plain task.
        self._scripts, self._scripts_run = scripts, 0
        self._keep: Keep = task.keep
        self._binary, self._read_only, self._folders = task.binary, task.read_only, task.folders
        self._is_plain = task.plain
        self._has_own_folder = any(name.startswith(f"{FOLDER}/") for name in [*task.files, *task.expected_names])

    def name(self, path: str) -> str:
        """The file that `path` means. Models often spell it as their scripts do."""
        name = posixpath.normpath(path)
        if self._is_plain and name.startswith(f"/{FOLDER}/"):  # As a suite's own prompts may spell it.
            name = name.removeprefix(f"/{FOLDER}/")
        elif not self._has_own_folder:
            name = name.removeprefix(f"{FOLDER}/")
        if not stays_inside(name):
            raise InputError(f"{path[:200]!r} is not a path inside the workspace")
        return name

    def existing(self, path: str) -> str:
        name = path if path in self.files else self.name(path)
        if name not in self.files:
            raise unknown_name("file", name[:200], self.files) if self.files else InputError("the workspace is empty")
        return name

    def text(self, name: str) -> str:
        content = self.files[name]
        if isinstance(content, bytes):
            raise InputError(f"{name} is a binary file of {len(content):,} bytes; work on it with run_python")
        return content

    def read(self, path: str) -> str:
        name = self.existing(path)
        text = self.text(name)
        if name not in self.files_read:
            self.files_read.append(name)
        return text

    def change(self, changes: Mapping[str, str | bytes | None]) -> None:
        """`None` deletes a file."""
        for name in changes:
            if is_read_only(name, self._read_only):
                raise InputError(f"{name[:200]} is read-only")
        files = {name: text for name, text in {**self.files, **changes}.items() if text is not None}
        _check_size(files)
        for name in files.keys() - self.files.keys():
            _check_name(name, files)
        self.files, self.worked = files, True

    def run(self, code: str) -> str:
        scripts, self._scripts_run = self._scripts, self._scripts_run + 1
        arguments = (self.files, code, scripts.seconds, scripts.max_output, scripts.unsafe, self._binary)
        ran = self._keep(f"script {self._scripts_run}", lambda: scripts.execute(run_script, *arguments, self._folders))
        try:
            self.change(ran["changes"])
        except InputError as error:
            raise InputError(f"the script's changes were undone: {error}") from None
        return str(ran["output"])


def run_script(
    files: AnyFiles,
    code: str,
    seconds: float,
    max_output: int,
    unsafe: bool,
    binary: bool = False,
    folders: Sequence[str] = (),
) -> Json:
    """The script's `output`, and its `changes` to the files."""
    with sandbox.temporary_folder() as root:
        folder = make_workspace(root, folders)
        try:
            sandbox.write_files(root, {"script.py": code})
            sandbox.write_files(folder, files)
            outcome = sandbox.run_python(["script.py"], root, seconds=seconds, max_output=max_output, unsafe=unsafe)
            after = _read(folder, binary)
        except ScorerFailure as error:
            raise Outage(str(error)) from None
        except InputError as error:
            return {"output": f"The files are as they were before the script: {error}", "changes": {}}
    changes = {name: after.get(name) for name in {**files, **after} if after.get(name) != files.get(name)}
    notes = [outcome.output.replace(str(root), "."), f"Exit status {outcome.status}."]
    if outcome.timed_out:
        notes[-1] = f"Stopped at the time limit of {seconds:g} s."
    gone = [name for name, text in changes.items() if text is None]
    if gone:
        fate = "Deleted" if binary else "Deleted, or no longer UTF-8 text"
        notes.append(f"{fate}: {', '.join(gone)}"[:1000])
    return {"output": "\n".join(filter(None, notes)), "changes": changes}


def make_workspace(root: Path, folders: Sequence[str]) -> Path:
    for name in ("", *folders):
        (root / FOLDER / name).mkdir(parents=True, exist_ok=True)
    return root / FOLDER


def _read(folder: Path, binary: bool) -> AnyFiles:
    """The files that a script or an agent left. A link in the folder's place leads nowhere."""
    read = sandbox.read_any_files if binary else sandbox.read_files
    files = {} if folder.is_symlink() else read(folder)
    _check_size(files)
    return files


def read_delivery(folder: Path, wanted: Sequence[str], binary: bool = False) -> AnyFiles:
    """The folder's files, less the hidden ones that an agent keeps for itself, such as `.git`, which are removed."""
    tops = {name.partition("/")[0] for name in wanted}
    for path in [] if folder.is_symlink() else list(folder.glob(".*")):
        if path.name in tops:
            continue
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()
    return _read(folder, binary)


def check_files(files: AnyFiles) -> None:
    """Raises `InputError` unless a workspace can begin with these."""
    _check_size(files)
    for name in files:
        if not stays_inside(name):
            raise InputError(f"{name[:200]!r} is not a path inside the workspace")
        _check_name(name, files)


def _check_size(files: AnyFiles) -> None:
    if len(files) > MAX_FILES or sum(map(len, text_files(files).values())) > MAX_FILE_CHARS:
        raise InputError(f"the workspace is limited to {MAX_FILES:,} files and {MAX_FILE_CHARS:,} characters")
    check_binary_size(files)


def check_binary_size(files: AnyFiles) -> None:
    sizes = [len(data) for data in binary_files(files).values()]
    if max(sizes, default=0) > MAX_BINARY_BYTES or sum(sizes) > MAX_WORKSPACE_BYTES:
        raise InputError(f"binary files are limited to {MAX_BINARY_BYTES:,} bytes each, {MAX_WORKSPACE_BYTES:,} in all")


def _check_name(name: str, files: AnyFiles) -> None:
    """Every file must be able to stand on a disk, for the next script."""
    parts = name.encode(errors="replace").split(b"/")
    too_long = len(parts) > MAX_DEPTH or max(map(len, parts)) > _LONGEST_PART or sum(map(len, parts)) > _LONGEST_NAME
    if too_long or not name.isprintable():
        raise InputError(f"{name[:200]!r} cannot be a file name")
    for other in files:
        if other.startswith(f"{name}/") or name.startswith(f"{other}/"):
            raise InputError(f"{name} and {other} would need one name for a file and a folder")
