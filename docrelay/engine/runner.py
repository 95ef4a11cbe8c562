"""Many relays at once. One relay's trouble never stops another."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import starmap

from docrelay.core.errors import InputError, Outage
from docrelay.editors.protocol import Editor
from docrelay.relay.plan import Relay
from docrelay.relay.step import Stepper

# Seconds between starts, about the CPU time of a step. Relays that start together come back together, and queue.
_STAGGER = 0.006


@dataclass(frozen=True)
class Pause:
    relay: Relay
    cause: str


def run_relays(
    relays: Sequence[Relay],
    editors: Mapping[str, Editor],
    stepper: Stepper,
    *,
    workers: int,
    stopping: threading.Event,
    status: Callable[[], str],
) -> list[Pause]:
    """Run each relay to its end, `workers` at a time for each model, and return those that had to pause."""
    from joblib import Parallel, delayed
    from tqdm import tqdm

    queues = {model: deque(relay for relay in relays if relay.model == model) for model in editors}
    lanes = [queue for queue in queues.values() for _ in range(min(workers, len(queue)))]
    _allow_connections()
    total, counting = sum(relay.length for relay in relays), threading.Lock()
    done = total - sum(map(stepper.log.steps_left, relays))
    pace = 0.2 if sys.stderr.isatty() else 30
    with (
        _patient_threads(),
        tqdm(total=total, initial=done, unit="step", mininterval=pace, miniters=1, smoothing=0) as bar,
    ):

        def run_one(relay: Relay) -> Pause | None:
            try:
                while stepper.log.steps_left(relay):
                    if stopping.is_set():
                        return Pause(relay, "interrupted")
                    stepper.advance(relay, editors[relay.model])
                    with counting:
                        bar.set_postfix_str(status(), refresh=False)
                        bar.update()
            except (Outage, InputError) as error:
                return Pause(relay, str(error))
            except (Exception, SystemExit) as error:  # A user's own editor can raise anything.
                return Pause(relay, repr(error)[:400])
            return None

        def run_lane(place: int, queue: deque[Relay]) -> list[Pause]:
            stopping.wait(place * _STAGGER)
            pauses: list[Pause] = []
            with suppress(IndexError):
                while True:
                    pauses += filter(None, [run_one(queue.popleft())])
            return pauses

        # Threads: a relay spends its time waiting for a model, and parsing has processes of its own.
        parallel = Parallel(n_jobs=max(2, len(lanes)), backend="threading", pre_dispatch="all", batch_size=1)
        return [pause for pauses in parallel(starmap(delayed(run_lane), enumerate(lanes))) for pause in pauses]


@contextmanager
def _patient_threads() -> Iterator[None]:
    """A thread that waits for the interpreter wakes every 5 ms to ask for it, which adds up over hundreds."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.25)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def _allow_connections() -> None:
    """Each relay holds a socket, and the usual soft limit is 256 or 1,024 descriptors."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536) if hard > 0 else 10_240), hard))
