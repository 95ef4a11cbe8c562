"""The files of a folder, as git lists them: all but version-control folders and what is ignored."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from docrelay.core.errors import InputError

VERSION_CONTROL = frozenset({".git", ".hg", ".svn", ".bzr", ".jj", "_darcs"})
REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_LIST = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")


def list_files(folder: Path) -> list[str]:
    """Relative paths with forward slashes, in order. A link is listed and never followed.

    A folder that is in no repository, or that its repository ignores as a whole, is listed as a new repository would
    be. Where git is not installed, nothing is ignored.
    """
    names: set[str] = set()
    for name in _ask_git(folder) if shutil.which("git") else _walk(folder):
        if not VERSION_CONTROL.isdisjoint(name.split("/")):
            continue
        if has_file(folder, name):
            names.add(name)
        elif (folder / name / ".git").exists() and _is_real_folder(folder, name):  # A submodule or another repository.
            names.update(f"{name}/{inner}" for inner in list_files(folder / name))
    return sorted(names)


def has_file(folder: Path, name: str) -> bool:
    """Whether a file or a link has this name, with no link on the way to it."""
    path = folder / name
    return (path.is_symlink() or path.is_file()) and _is_real_folder(folder, name.rpartition("/")[0])


def _is_real_folder(folder: Path, name: str) -> bool:
    path = folder
    for part in filter(None, name.split("/")):
        path /= part
        if path.is_symlink():
            return False
    return path.is_dir()


def _ask_git(folder: Path) -> list[str]:
    # Status 1 says that a repository holds the folder and does not ignore it. A root cannot be ignored.
    is_tracked = (folder / ".git").exists() or _git(folder, "check-ignore", "-q", "--no-index", ".").returncode == 1
    listed = _git(folder, *_LIST) if is_tracked else None
    if listed is None or listed.returncode or listed.stdout == b"./\0":
        with TemporaryDirectory() as scratch:
            _git(Path(scratch), "init", "--quiet", "--bare", "--template=")
            listed = _git(folder, f"--git-dir={scratch}", "--work-tree=.", *_LIST)
    # Git only warns of a folder that it cannot read, whose files would then pass as unchanged or deleted.
    if listed.returncode or b"could not open directory" in listed.stderr:
        raise InputError(f"cannot list {folder}: {listed.stderr.decode(errors='replace').strip()}")
    return [name.rstrip("/") for name in os.fsdecode(listed.stdout).split("\0") if name]


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    # A hook's variables would point git at another repository, and a folder's own settings must start no program.
    environment = {key: value for key, value in os.environ.items() if key not in REPOSITORY_VARIABLES}
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    return subprocess.run(command, cwd=folder, env=environment | {"LC_ALL": "C"}, capture_output=True, check=False)


def _walk(folder: Path) -> Iterator[str]:
    pending = [folder]
    while pending:
        for path in pending.pop().iterdir():
            if path.is_symlink() or not path.is_dir():
                yield path.relative_to(folder).as_posix()
            elif path.name not in VERSION_CONTROL:
                pending.append(path)
