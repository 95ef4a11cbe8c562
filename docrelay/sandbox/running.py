"""One run of the interpreter, in the best sandbox that works here."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import IO

from docrelay.core.errors import InputError, ScorerFailure, Unscorable
from docrelay.core.names import stays_inside
from docrelay.sandbox.folders import temporary_folder
from docrelay.sandbox.kinds import KINDS, NONE, Places, variables

_SUPERVISOR = [sys.executable, "-I", "-S", str(Path(__file__).with_name("supervisor.py"))]
_GAP = b"\n[...]\n"
_MOST_OUTPUT = 64 << 20
_SECONDS_FOR_LAST_OUTPUT = 5
# One run a core. The clock starts when a run does, so waiting for a turn is never a timeout.
_turns = threading.BoundedSemaphore(len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1)
_probing = threading.Lock()


@dataclass(frozen=True)
class Outcome:
    """`status` is 128 + N after signal N. `output` is both streams, without its middle if it was too long.

    `altered` are the `read_only` files that were changed all the same, which not every kind can prevent.
    """

    status: int
    output: str
    timed_out: bool
    seconds: float
    altered: tuple[str, ...] = ()


def check(unsafe: bool) -> str:
    """The kind in use: `bubblewrap`, `landlock` or, only when neither works and `unsafe` allows it, `none`."""
    reasons = []
    for kind in (kind for kind in KINDS if kind != NONE):
        with _probing:
            if (reason := why_not(kind)) is None:
                return kind
        reasons.append(f"{kind}: {reason}")
    if unsafe:
        return NONE
    raise Unscorable(
        f"there is no sandbox for code that a model wrote ({'; '.join(reasons)}). Install bubblewrap on Linux, "
        "or pass --unsafe_no_sandbox to run that code with your own rights"
    )


def run_python(
    arguments: Sequence[str],
    folder: Path,
    *,
    seconds: float,
    max_output: int,
    unsafe: bool = False,
    read_only: Sequence[str] = (),
) -> Outcome:
    """Run `python ARGUMENTS` in `folder`, where it may change all but the files that `read_only` names."""
    kind, folder = check(unsafe), folder.resolve()
    paths = [folder / name for name in read_only]
    for name, path in zip(read_only, paths, strict=True):
        if not stays_inside(name) or path.resolve() != path or not path.is_file():
            raise InputError(f"{name!r} is no file in the sandbox's folder")
    try:
        with _write_protected(paths):
            before = list(map(_stamp, paths))
            outcome = _run(kind, arguments, folder, seconds, max_output, paths)
            altered = [name for name, stamp in zip(read_only, before, strict=True) if _stamp(folder / name) != stamp]
    except OSError as error:
        raise ScorerFailure(f"the sandbox could not start: {error}") from None
    return replace(outcome, altered=tuple(altered))


@cache
def why_not(kind: str) -> str | None:
    """What stops this kind from running the interpreter here, if anything does."""
    if sys.platform != "linux":
        return "it needs Linux"
    with temporary_folder() as folder:
        outcome = _run(kind, ["-S", "-c", "pass"], folder, 60, 200, [])
    return " ".join(outcome.output.split()) or f"exit status {outcome.status}" if outcome.status else None


def _run(
    kind: str, arguments: Sequence[str], folder: Path, seconds: float, max_output: int, read_only: Sequence[Path]
) -> Outcome:
    late = threading.Event()
    with _turns, temporary_folder() as scratch, tempfile.TemporaryFile() as output:
        places = Places(folder, scratch, read_only)
        confinement = KINDS[kind](places)
        command = [*(_SUPERVISOR if os.name == "posix" else []), *confinement, sys.executable, *arguments]
        started = time.monotonic()
        with subprocess.Popen(
            command,
            bufsize=0,
            cwd=folder,
            env=variables(kind, places),
            stdin=subprocess.PIPE if os.name == "posix" else subprocess.DEVNULL,
            stdout=subprocess.PIPE,  # A file would be emptied by a script that opens /dev/stdout.
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process:
            timer = threading.Timer(seconds, _stop, (process, late))
            timer.daemon = True
            timer.start()
            copying = threading.Thread(target=_copy, args=(process.stdout, output), daemon=True)
            copying.start()
            try:
                process.wait()
            finally:
                timer.cancel()
            copying.join(_SECONDS_FOR_LAST_OUTPUT)  # With no sandbox, a child that lives on can keep the pipe open.
        return Outcome(process.returncode, _ends(output, max_output), late.is_set(), time.monotonic() - started)


def _copy(pipe: IO[bytes], output: IO[bytes]) -> None:
    """Past the limit the pipe is closed, so the next write to it fails."""
    with suppress(OSError, ValueError), pipe:
        while output.tell() < _MOST_OUTPUT:
            data = pipe.read(1 << 16)
            if not data:
                return
            output.write(data)


def _stop(process: subprocess.Popen[bytes], late: threading.Event) -> None:
    late.set()
    with suppress(OSError, ValueError):  # It has just ended.
        if process.stdin:
            process.stdin.write(b"stop")
        else:
            process.kill()


def _ends(output: IO[bytes], limit: int) -> str:
    size = output.seek(0, os.SEEK_END)
    output.seek(0)
    if size <= limit:
        return output.read(limit).decode(errors="replace")
    half = max(0, limit - len(_GAP)) // 2
    head = output.read(half)
    output.seek(size - half)
    return (head + _GAP + output.read(half)).decode(errors="replace")[:limit]


@contextmanager
def _write_protected(paths: Sequence[Path]) -> Iterator[None]:
    """Landlock cannot except a file from a writable folder, but the code it confines cannot change a mode."""
    modes = {path: path.stat().st_mode for path in paths}
    for path in paths:
        path.chmod(0o444)
    try:
        yield
    finally:
        for path, mode in modes.items():
            with suppress(OSError, RuntimeError):
                if path.resolve() == path:  # A link may stand in its place by now.
                    path.chmod(mode)


def _stamp(path: Path) -> tuple[int, ...] | None:
    """The change time cannot be set, so a file that was swapped and put back shows too."""
    try:
        found = path.lstat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
