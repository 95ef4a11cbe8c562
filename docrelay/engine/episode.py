"""What the engine runs, and what it tells of a run."""

from dataclasses import dataclass
from typing import Protocol


class Episode(Protocol):
    """One editor's work on one sample, which goes on step by step and can be picked up at any of them."""

    @property
    def model_name(self) -> str: ...

    @property
    def sample_id(self) -> str: ...

    @property
    def length(self) -> int:
        """Its steps in all."""

    def steps_left(self) -> int: ...

    def advance(self) -> float | None:
        """Take the next step, record it, and return its cost in dollars if that is known.

        After an exception nothing is recorded but what was paid for, and the step may be taken again from its start.
        So each call is made within `Journal.keep`, which is also what lets it be batched.
        """


@dataclass(frozen=True)
class Pause:
    """A relay, or another episode, that could not go on. It has no score for that, and the same run resumes it."""

    model_name: str
    sample_id: str
    cause: str


@dataclass(frozen=True)
class Progress:
    """The steps of the episodes that were unfinished at the start, and what the folder has cost in all its runs."""

    steps_done: int
    steps_total: int
    spent_usd: float
    spending: str  # In words, with what is unconfirmed or unpriced.
