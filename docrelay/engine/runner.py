"""Many episodes at once. One episode's trouble never stops another."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass

from docrelay.core.errors import InputError, Outage, WriteFailure
from docrelay.core.stop import INTERRUPTED, Stop
from docrelay.engine.episode import Episode, Pause
from docrelay.engine.pacing import Pacer
from docrelay.models.batch.waves import Deferred, Waves

log = logging.getLogger(__name__)

# Seconds between starts, about the CPU time of a step. Episodes that start together come back together, and queue.
_STAGGER = 0.006
_SECONDS_BETWEEN_REPORTS = 0.1
_SHORTEST_IDLE, _LONGEST_IDLE = 0.02, 30.0


@dataclass(frozen=True)
class Concurrency:
    """How many of a model's episodes may run at once: `capacity()` now, and never more than `most`."""

    most: int
    capacity: Callable[[], int]

    @classmethod
    def fixed(cls, count: int) -> "Concurrency":
        return cls(count, lambda: count)


class Runner:
    """Runs each episode to its end or its first outage. `stop` ends the run after the steps in flight.

    `waves` has the models that are called in batches.
    """

    def __init__(
        self,
        episodes: Sequence[Episode],
        concurrency: Mapping[str, Concurrency],
        stop: Stop,
        pacer: Pacer | None = None,
        waves: Mapping[str, Waves] | None = None,
    ) -> None:
        self.pauses: list[Pause] = []
        self.got_keyboard_interrupt = False
        self._stop, self._stopping, self._pacer = stop, stop.event, pacer
        self._queues: list[_Queue] = []
        self._batched: list[tuple[list[Episode], Waves, int]] = []
        for model, limit in concurrency.items():
            own = [episode for episode in episodes if episode.model_name == model]
            if waves and model in waves:
                self._batched.append((own, waves[model], limit.most))
            else:
                self._queues.append(_Queue(own, limit))
        self._steps_total = sum(episode.length for episode in episodes)
        self._steps_done = self._steps_total - sum(episode.steps_left() for episode in episodes)
        self._steps_reported: int | None = None
        self._counting = threading.Lock()

    def run(self, report: Callable[[int, int], None]) -> None:
        """`report(steps done, steps in all)` is called on this thread, whenever the count has moved.

        The first Ctrl-C lets the calls in flight finish, since they are paid for. The second does not wait.
        """
        self._report(report)
        finished: Future[None] = Future()
        threading.Thread(target=self._run_lanes, args=(finished,), daemon=True).start()
        try:
            self._watch(finished, report)
        except KeyboardInterrupt:
            self._stopping.set()
            self.got_keyboard_interrupt = True
            log.warning("\nStopping once the calls in flight are saved. Ctrl-C again abandons them.")
            self._watch(finished, report)
        except BaseException:  # The caller's `report` failed, which is no reason to lose a paid call.
            self._stopping.set()
            wait([finished])
            raise

    def _watch(self, finished: Future[None], report: Callable[[int, int], None]) -> None:
        while not wait([finished], _SECONDS_BETWEEN_REPORTS).done:
            for queue in self._queues:
                queue.admit()
            self._report(report)
        finished.result()
        self._report(report)

    def _report(self, report: Callable[[int, int], None]) -> None:
        if self._steps_reported != self._steps_done:
            self._steps_reported = self._steps_done
            report(self._steps_reported, self._steps_total)

    def _run_lanes(self, finished: Future[None]) -> None:
        try:
            from joblib import Parallel, delayed

            lanes = [delayed(self._run_lane)(queue) for queue in self._queues for _ in range(queue.lanes)]
            lanes += [delayed(self._run_waves)(*model) for model in self._batched]
            # Threads: an episode spends its time waiting for a model, and parsing has processes of its own.
            Parallel(n_jobs=max(1, len(lanes)), backend="threading", pre_dispatch="all", batch_size=1)(lanes)
        except BaseException as error:
            self._stopping.set()
            finished.set_exception(error)
        else:
            finished.set_result(None)

    def _run_lane(self, queue: "_Queue") -> None:
        while episode := queue.take(self._stopping):
            try:
                self._run_episode(episode, queue)
            finally:
                queue.release()

    def _run_waves(self, episodes: list[Episode], waves: Waves, workers: int) -> None:
        """Take all of a model's episodes as far as they can go, send the calls that they wait for, and begin again."""
        from joblib import Parallel, delayed

        idle = _SHORTEST_IDLE
        try:
            waves.collect()
            with Parallel(max(1, min(workers, len(episodes))), backend="threading", batch_size=1) as parallel:
                while episodes:
                    ended = parallel(delayed(self._run_episode)(episode, None) for episode in episodes)
                    episodes = [episode for episode, has_ended in zip(episodes, ended, strict=True) if not has_ended]
                    if waves.send():
                        waves.collect()
                        idle = _SHORTEST_IDLE
                    elif episodes:  # Another model holds the money, or has the turn.
                        self._stopping.wait(idle)
                        idle = min(1.2 * idle, _LONGEST_IDLE)
        except Exception as error:
            cause = self._cause_of(error)
            for episode in episodes:
                self._pause(episode, cause)
        finally:
            waves.leave()

    def _run_episode(self, episode: Episode, queue: "_Queue | None") -> bool:
        """Whether it has finished or paused. With no `queue`, it gives way instead of waiting."""
        try:
            while episode.steps_left():
                if self._stopping.is_set():
                    raise Outage(INTERRUPTED)
                if self._pacer and not self._pacer.has_turn(episode, wait=queue is not None):
                    return False
                usd = episode.advance()
                with self._counting:
                    self._steps_done += 1
                if self._pacer:
                    self._pacer.on_step(episode, usd)
                if queue:
                    queue.admit()
        except Deferred:
            return False
        except (Exception, SystemExit) as error:  # A user's own editor can raise anything.
            self._pause(episode, self._cause_of(error))
        return True

    def _cause_of(self, error: BaseException) -> str:
        """A failed write also stops the run."""
        if isinstance(error, WriteFailure):
            self._stop.on_write_failure(error)
        elif not isinstance(error, Outage | InputError):
            return repr(error)[:400]
        return self._stop.cause if str(error) == INTERRUPTED else str(error)

    def _pause(self, episode: Episode, cause: str) -> None:
        self.pauses.append(Pause(episode.model_name, episode.sample_id, cause))
        if self._pacer:
            self._pacer.on_pause(episode)


class _Queue:
    """One model's episodes, handed to its lanes as its capacity allows."""

    def __init__(self, episodes: Iterable[Episode], concurrency: Concurrency) -> None:
        self._waiting = deque(episodes)
        self.lanes = min(concurrency.most, len(self._waiting))
        self._capacity = concurrency.capacity
        self._running = self._most_running = 0
        self._next_start = 0.0
        self._room = threading.Condition()

    def take(self, stopping: threading.Event) -> Episode | None:
        """The next episode, once there is room for it. `None` when none is left."""
        with self._room:
            self._room.wait_for(lambda: not self._waiting or self._vacancies() > 0)
            if not self._waiting:
                return None
            episode = self._waiting.popleft()
            self._running += 1
            if not self._waiting:
                self._room.notify_all()
            delay = self._stagger()
        if delay > 0:
            stopping.wait(delay)
        return episode

    def release(self) -> None:
        with self._room:
            self._running -= 1

    def admit(self) -> None:
        """Wake as many lanes as there is room for."""
        if self._waiting:
            with self._room:
                self._room.notify(max(0, self._vacancies()))

    def _vacancies(self) -> int:
        return max(1, self._capacity()) - self._running

    def _stagger(self) -> float:
        """The seconds to wait. An episode that takes a finished one's place is spread out already."""
        if self._running <= self._most_running:
            return 0.0
        self._most_running = self._running
        now = time.monotonic()
        start = max(now, self._next_start)
        self._next_start = start + _STAGGER
        return start - now
