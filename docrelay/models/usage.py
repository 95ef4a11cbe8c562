"""What a call used: tokens and dollars."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Usage:
    """`None` is unknown, and so is any sum that it is part of."""

    prompt_tokens: int | None = 0
    completion_tokens: int | None = 0
    reasoning_tokens: int | None = 0
    total_tokens: int | None = 0
    total_usd: float | None = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        parts = zip(vars(self).values(), vars(other).values(), strict=True)
        sums: list[Any] = [None if ours is None or theirs is None else ours + theirs for ours, theirs in parts]
        return Usage(*sums)


UNKNOWN_USAGE = Usage(None, None, None, None, None)
