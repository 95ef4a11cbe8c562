"""Settings of the whole process, which a command may change and the library may not."""

import atexit
import gc
import io
import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def as_a_command() -> Iterator[None]:
    """Shows the library's notices on standard error."""
    # Most of what a command allocates lives to its end, so sweeping often, or on the way out, only costs time.
    gc.set_threshold(20_000, 20, 20)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Documents hold more than a console may be able to show.
    log, handler = logging.getLogger("docrelay"), logging.StreamHandler(sys.stderr)
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


@contextmanager
def tuned_for_a_run() -> Iterator[None]:
    """Ready for a thousand threads with a socket each, and for signals that should stop them gently."""
    _raise_descriptor_limit()
    # A thread that waits for the interpreter wakes every 5 ms to ask for it, which adds up over hundreds.
    usual_interval = sys.getswitchinterval()
    sys.setswitchinterval(0.25)
    try:
        with gentle_signals():
            yield
    finally:
        sys.setswitchinterval(usual_interval)


@contextmanager
def gentle_signals() -> Iterator[None]:
    """SIGTERM and SIGHUP are as Ctrl-C. A hang-up is never the second one, since a closed terminal sends two."""
    interrupted = False

    def interrupt(number: int, _: object) -> None:
        nonlocal interrupted
        if interrupted and number not in (signal.SIGINT, signal.SIGTERM):
            return
        interrupted = True
        raise KeyboardInterrupt

    signals = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As `nohup` leaves it.
        signals.append(signal.SIGHUP)
    if threading.current_thread() is not threading.main_thread():
        signals = []
    usual_handlers = {number: signal.signal(number, interrupt) for number in signals}
    try:
        yield
    finally:
        for number, handler in usual_handlers.items():
            signal.signal(number, handler)


def _raise_descriptor_limit() -> None:
    """The usual soft limit is 256 or 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = min(hard, 65_536) if hard > 0 else 10_240
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
