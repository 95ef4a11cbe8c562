"""Spends a cap evenly, so that the models of a run finish the same samples and can be compared on them."""

import threading
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from docrelay.core.errors import Outage
from docrelay.core.stop import Stop
from docrelay.engine.episode import Episode
from docrelay.models.budget import Budget

# While the cap leaves this many times what the rest seems to cost, no model waits for another.
_AMPLE = 2


@dataclass
class _Mean:
    total: float = 0.0
    count: int = 0

    def add(self, value: float) -> None:
        self.total += value
        self.count += 1

    def or_else(self, default: float) -> float:
        return self.total / self.count if self.count else default


@dataclass
class _Sample:
    """All models' episodes on one sample. A model whose episodes have all paused is no longer in `steps_left`."""

    place: int
    change: threading.Condition
    steps_left: Counter[str] = field(default_factory=Counter)
    step_usd: dict[str, _Mean] = field(default_factory=lambda: defaultdict(_Mean))


class Pacer:
    """Samples are taken in order, as many at once as the cap can finish. On each, the models keep step.

    `call_usd` is the price of a call that runs to its limit, for each model that is paid for. It stands for the cost
    of a step until one has been billed. The first unfinished sample always has a model that may go, so none waits
    for ever, provided that each model takes its episodes in the order of `in_order`.
    """

    def __init__(self, episodes: Sequence[Episode], call_usd: Mapping[str, float], budget: Budget, stop: Stop) -> None:
        self._call_usd, self._budget, self._stop = call_usd, budget, stop
        self._lock = threading.Lock()
        self._step_usd: dict[str, _Mean] = defaultdict(_Mean)
        self._samples: dict[str, _Sample] = {}
        for episode in episodes:
            if episode.sample_id not in self._samples:
                self._samples[episode.sample_id] = _Sample(len(self._samples), threading.Condition(self._lock))
            if episode.model_name in call_usd:
                self._samples[episode.sample_id].steps_left[episode.model_name] += episode.steps_left()
        self._is_ample = False
        self._last_open = -1  # The place of the last sample that may be worked on.
        with self._lock:
            self._plan()

    def in_order(self, episodes: Sequence[Episode]) -> list[Episode]:
        return sorted(episodes, key=lambda episode: self._samples[episode.sample_id].place)

    def has_turn(self, episode: Episode, *, wait: bool) -> bool:
        """Whether its next step may begin. Raises `Outage` if it never will."""
        sample = self._samples[episode.sample_id]
        with self._lock:
            while episode.model_name in self._call_usd and not self._may_go(episode, sample):
                if not wait:
                    return False
                sample.change.wait()
        return True

    def on_step(self, episode: Episode, usd: float | None) -> None:
        model, sample = episode.model_name, self._samples[episode.sample_id]
        if model not in self._call_usd:
            return
        with self._lock:
            sample.steps_left[model] -= 1
            if usd:
                sample.step_usd[model].add(usd)
                self._step_usd[model].add(usd)
            sample.change.notify_all()
            self._plan()

    def on_pause(self, episode: Episode) -> None:
        """Nothing waits for it any more."""
        model, sample = episode.model_name, self._samples[episode.sample_id]
        if model not in self._call_usd:
            return
        with self._lock:
            if not self._is_over:  # At the cap it keeps its place, so that the others do not pass it.
                sample.steps_left[model] -= episode.steps_left()
                if not sample.steps_left[model]:
                    del sample.steps_left[model]
            sample.change.notify_all()
            self._plan()

    @property
    def _is_over(self) -> bool:
        return self._budget.refusal is not None or self._stop.event.is_set()

    def _may_go(self, episode: Episode, sample: _Sample) -> bool:
        if self._stop.event.is_set():
            raise Outage(self._stop.cause)
        model = episode.model_name
        own = sample.steps_left[model]
        if self._budget.refusal is not None:
            if own > min(sample.steps_left.values()):  # It may still catch up.
                return True
            raise Outage(self._budget.refusal)
        if self._is_ample:
            return True
        if sample.place > self._last_open or own < max(sample.steps_left.values()):
            return False
        if episode.steps_left() > 1:
            return True
        # The dearest finishes first: once it has, the others surely can.
        level = [other for other, steps in sample.steps_left.items() if steps == own]
        return model == max(level, key=self._call_usd.__getitem__)

    def _plan(self) -> None:
        """Open the samples that the cap can finish, and wake those for which that changes something."""
        left = self._budget.left - max(self._call_usd.values())  # The last call needs room for its most.
        usual = {model: self._step_usd[model].or_else(usd) for model, usd in self._call_usd.items()}
        needed, last_open = 0.0, -1
        for sample in self._samples.values():
            if not sample.steps_left.total():
                continue
            for model, steps in sample.steps_left.items():
                needed += steps * sample.step_usd[model].or_else(usual[model])
            if needed <= left or last_open < 0:
                last_open = sample.place
        is_ample = _AMPLE * needed <= left
        wakes_all = self._is_over or is_ample != self._is_ample
        for sample in self._samples.values():
            if wakes_all or self._last_open < sample.place <= last_open:
                sample.change.notify_all()
        self._is_ample, self._last_open = is_ample, last_open
