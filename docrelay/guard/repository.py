"""Questions to git. None of them writes to the repository or refreshes its index."""

import os
import subprocess
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from docrelay.core.errors import InputError
from docrelay.core.listing import REPOSITORY_VARIABLES

EXECUTABLE, LINK, SUBMODULE = "100755", "120000", "160000"
_NAMES_A_CALL = 200  # More could overflow a command line, so git then lists everything.


class NoRepository(InputError):
    """The folder is in no git repository, or git is not installed."""


class Blob(NamedTuple):
    mode: str
    id: str


@dataclass
class Status:
    """`changed` holds the files that may differ from `head`, untracked ones included. `submodules` have changes."""

    head: str | None = None
    changed: set[str] = field(default_factory=set)
    submodules: list[str] = field(default_factory=list)


class Repository:
    """`variables` are those with which git points its own hooks at a repository, or at the index of `commit -a`."""

    def __init__(self, root: Path, variables: dict[str, str] | None = None) -> None:
        self.root = root
        inherited = {key: value for key, value in os.environ.items() if key not in REPOSITORY_VARIABLES}
        self._environment = inherited | (variables or {}) | {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0"}

    @classmethod
    def holding(cls, folder: Path) -> Self:
        variables = {}
        if folder.resolve() == Path.cwd().resolve():
            given = [key for key in REPOSITORY_VARIABLES if os.environ.get(key)]
            variables = {key: str(Path(os.environ[key]).absolute()) for key in given}
        try:
            root = cls(folder, variables).ask("rev-parse", "--show-toplevel")
        except InputError as error:
            if "not a git repository" in str(error):
                raise NoRepository(f"{folder.absolute()} is in no git repository; give BEFORE and AFTER") from None
            raise
        return cls(Path(os.fsdecode(root.removesuffix(b"\n"))), variables)

    def ask(self, *arguments: str, given: bytes = b"") -> bytes:
        finished = self._run(arguments, given)
        if finished.returncode:
            cause = finished.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise InputError(f"git {arguments[0]}: {cause}")
        return finished.stdout

    def answer(self, *arguments: str) -> str | None:
        """A line of text, or None where git has no answer."""
        finished = self._run(arguments, b"")
        return None if finished.returncode else os.fsdecode(finished.stdout).strip()

    def fields(self, *arguments: str, given: bytes = b"") -> list[str]:
        """An answer that was asked for with `-z`."""
        return os.fsdecode(self.ask(*arguments, given=given)).split("\0")[:-1]

    def _run(self, arguments: Iterable[str], given: bytes) -> subprocess.CompletedProcess[bytes]:
        command = ["git", "--literal-pathspecs", "-c", "core.fsmonitor=false", *arguments]
        try:
            return subprocess.run(command, cwd=self.root, env=self._environment, input=given, capture_output=True)
        except FileNotFoundError as error:
            if error.filename in ("git", None):
                raise NoRepository("git is not installed; give BEFORE and AFTER") from None
            raise

    def commit(self, revision: str) -> str | None:
        found = self.answer("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
        return found and self.answer("rev-parse", "--verify", "--quiet", f"{found}^{{commit}}")

    def fork_point(self, revision: str) -> str:
        """Where HEAD left `revision`, so that what was done only there does not show as undone here."""
        commit = self.commit(revision)
        if commit is None:
            hint = "; this clone is shallow" if self.answer("rev-parse", "--is-shallow-repository") == "true" else ""
            raise InputError(f"git knows no commit {revision!r}{hint}")
        return self.answer("merge-base", commit, "HEAD") or commit

    def status(self) -> Status:
        status = Status()
        flags = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all")
        for line in self.fields("status", *flags):
            if line.startswith("# branch.oid ") and not line.endswith("(initial)"):
                status.head = line.split()[-1]
            elif line.startswith("? ") and not line.endswith("/"):  # A folder is listed if it is another repository.
                status.changed.add(line[2:])
            elif line.startswith(("1 ", "u ")):
                _, _, kind, *_, name = line.split(" ", 8 if line.startswith("1") else 10)
                if kind.startswith("N"):
                    status.changed.add(name)
                elif (self.root / name / ".git").exists() and not (self.root / name).is_symlink():
                    status.submodules.append(name)
        return status

    def names_changed(self, old: str | None, new: str | None) -> set[str]:
        """Between two commits. None stands for the time before the first."""
        if old == new:
            return set()
        trees = (old or self._empty_tree(), new or self._empty_tree())
        return set(self.fields("diff-tree", "-r", "-z", "--name-only", "--ignore-submodules", *trees))

    def staged(self, commit: str | None) -> dict[str, tuple[Blob | None, Blob | None]]:
        """Each file in which the index differs from the commit, on both sides. Unmerged files are left out."""
        flags = ("--cached", "-z", "--diff-filter=u", "--ita-invisible-in-index")
        fields = self.fields("diff-index", *flags, commit or self._empty_tree(), "--")
        staged = {}
        for summary, name in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_id, new_id, _ = summary.removeprefix(":").split()
            staged[name] = (_blob(old_mode, old_id), _blob(new_mode, new_id))
        return staged

    def blobs(self, commit: str | None, names: Collection[str]) -> dict[str, Blob]:
        """Those of the files that the commit has."""
        if commit is None or not names:
            return {}
        blobs = {}
        for line in self.fields("ls-tree", "-r", "-z", commit, "--", *(names if len(names) <= _NAMES_A_CALL else ())):
            summary, _, name = line.partition("\t")
            mode, _, blob_id = summary.split()
            if name in names and mode != SUBMODULE:
                blobs[name] = Blob(mode, blob_id)
        return blobs

    def _empty_tree(self) -> str:
        return self.ask("hash-object", "-t", "tree", "--stdin").decode().strip()


def _blob(mode: str, blob_id: str) -> Blob | None:
    return None if mode in ("000000", SUBMODULE) else Blob(mode, blob_id)
