"""A script: `watchdog.py INPUT COMMAND...` runs the command on that input, and outlives all that the command starts.

It ends them when the command ends, or when standard input closes, as it does however
docrelay ends.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_CANNOT_START = 126
_LOOK_SECONDS = 0.5


def _watch(input_file: Path, command: list[str]) -> int:
    if sys.platform == "linux":  # Orphans come to this process. Elsewhere they are known from an earlier look.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        with input_file.open("rb") as stream:
            child = subprocess.Popen(command, stdin=stream, start_new_session=True)
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
        return _CANNOT_START
    over = threading.Event()

    def end_after(wait: Callable[[], object]) -> None:
        wait()
        over.set()

    for wait in (lambda: os.read(0, 1), child.wait):
        threading.Thread(target=end_after, args=(wait,), daemon=True).start()
    family: set[psutil.Process] = set()
    while not over.wait(_LOOK_SECONDS):
        family = _living(family)
        for orphan in psutil.Process().children():  # Until it is waited for, one that ended looks alive to the command.
            if orphan.pid != child.pid:
                with suppress(psutil.Error):
                    orphan.wait(0)
    family = _living(family)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    _end(family)
    status = child.wait()
    return status if status >= 0 else 128 - status


def _living(known: set[psutil.Process]) -> set[psutil.Process]:
    living = set()
    for process in known.union(psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.add(process)
    return living


def _end(family: set[psutil.Process]) -> None:
    """Again and again, since one may start another as it goes."""
    out_of_reach: set[psutil.Process] = set()
    family = _living(family)
    while family:
        for process in family:
            try:
                process.kill()
            except psutil.Error:
                out_of_reach.add(process)
        family = _living(family) - out_of_reach


if __name__ == "__main__":
    os._exit(_watch(Path(sys.argv[1]), sys.argv[2:]))
