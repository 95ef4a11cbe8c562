"""Random choices that are the same on every Python version."""

import hashlib
import random
import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from docrelay.relay.generate.words import SLOTS

T = TypeVar("T")
_ALTERNATIVES = re.compile(r"\[([^][|]*\|[^][]*)\]")
_SLOT = re.compile(r"\{([a-z_]+)\}")


class Draw:
    """Built on `random()` alone, the one method whose sequence Python promises to keep."""

    def __init__(self, *salt: object) -> None:
        digest = hashlib.sha256("\0".join(map(str, salt)).encode()).digest()
        self._random = random.Random(int.from_bytes(digest)).random

    def between(self, low: int, high: int) -> int:
        """Both ends are included."""
        return low + int(self._random() * (high - low + 1))

    def chance(self, share: float) -> bool:
        return self._random() < share

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self._random() * len(choices))]

    def favour_first(self, choices: Sequence[T]) -> T:
        """Real categories are of uneven size."""
        return choices[int(self._random() * (1 + self._random()) / 2 * len(choices))]

    def shuffled(self, choices: Iterable[T]) -> list[T]:
        return sorted(choices, key=lambda _: self._random())

    def some(self, choices: Iterable[T], fewest: int, most: int) -> list[T]:
        return self.shuffled(choices)[: self.between(fewest, most)]

    def day(self) -> datetime:
        return datetime(2019, 1, 1) + timedelta(days=self.between(0, 2500))

    def text(self, template: str | Sequence[str], /, **values: object) -> str:
        """One of the templates, with a choice made for each `[this|that]` and each `{slot}` filled.

        `values` are put in as they are. Any other slot is drawn from the word lists.
        """

        def fill(slot: re.Match[str]) -> str:
            return str(values[slot[1]]) if slot[1] in values else self.text(SLOTS[slot[1]])

        chosen = template if isinstance(template, str) else self.pick(template)
        return _SLOT.sub(fill, _ALTERNATIVES.sub(lambda match: self.pick(match[1].split("|")), chosen))

    def distinct(self, template: str | Sequence[str], count: int) -> list[str]:
        found: dict[str, None] = {}
        while len(found) < count:
            found[self.text(template)] = None
        return list(found)

    def remark(self, templates: Sequence[str], share: float = 1.0) -> str:
        """A sentence or a few, as someone would jot them down. Only this `share` of the calls gives any."""
        if not self.chance(share):
            return ""
        sentences = [self.text(templates)]
        while len(sentences) < 3 and self.chance(0.3):
            sentences.append(self.text("{sequel}"))
        return " ".join(sentences)
