"""A clock for a model's latency, which stands still while we ourselves hold its request back."""

import threading
import time


class _HeldBack(threading.local):
    seconds = 0.0


_held_back = _HeldBack()


def latency_clock() -> float:
    """Seconds. Compare only readings of one thread."""
    return time.monotonic() - _held_back.seconds


def exclude_from_latency(seconds: float) -> None:
    _held_back.seconds += seconds


def add_to_latency(seconds: float) -> None:
    """For a wait that was not this thread's, as that for a batch."""
    _held_back.seconds -= seconds
