"""Worker processes, so that a crash or a hang in a parser costs one result and not the run."""

import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from queue import LifoQueue
from typing import Any, TypeVar, cast

from docrelay.core.errors import InputError, ScorerFailure

Result = TypeVar("Result")
_DEFAULT_WORKERS = min(4, os.cpu_count() or 1)


class WorkerPool:
    """Any thread may `call`. A process starts when first needed, and ends when its pipe closes."""

    def __init__(self, count: int = _DEFAULT_WORKERS) -> None:
        self._idle: LifoQueue[subprocess.Popen[bytes] | None] = LifoQueue()
        for _ in range(count):
            self._idle.put(None)

    def call(self, seconds: float, function: Callable[..., Result], *arguments: Any) -> Result:
        """`InputError` passes through; any other trouble is a `ScorerFailure`."""
        request = pickle.dumps((seconds, function, arguments))
        process, started = self._idle.get(), time.monotonic()
        try:
            if process is None or process.poll() is not None:
                process = _start()
            assert process.stdin and process.stdout
            process.stdin.write(request)
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            _stop(process)
            late = time.monotonic() - started >= seconds
            cause = f"ran out of its {seconds:g} s" if late else f"stopped unexpectedly ({error!r})"
            raise ScorerFailure(f"the scorer {cause}") from None
        finally:
            self._idle.put(process)
        if isinstance(answer, Exception):
            raise answer
        return cast(Result, answer)

    def close(self) -> None:
        for process in list(self._idle.queue):
            _stop(process)


def _start() -> subprocess.Popen[bytes]:
    # One maths thread each: the matrices are small, and idle pools cost memory and CPU.
    settings = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-m", __name__]
    # In a session of its own, it outlasts a closed terminal, and scores the replies that were in flight.
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | settings, start_new_session=True)


def _stop(process: subprocess.Popen[bytes] | None) -> None:
    if process is not None:
        process.kill()
        with suppress(OSError, ValueError):
            process.communicate()
        process.wait()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library that prints must not spoil the pipe.
    import_module("numpy")  # Any damaged document needs it, and no document's time limit should pay for that.
    gc.set_threshold(20_000)  # Records hold no cycles, and sweeping the kept seeds costs a tenth of parsing.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            seconds, function, arguments = pickle.load(sys.stdin.buffer)
            # This watchdog needs no interpreter lock, so it also ends a runaway regular expression.
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            try:
                answer = function(*arguments)
            except InputError as error:
                answer = error
            except Exception as error:
                answer = ScorerFailure(f"the scorer crashed: {error!r}"[:500])
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(answer, answers)
            answers.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve()
