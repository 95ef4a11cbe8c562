"""difflib's own matching blocks for long texts, found through an index and so in about linear time.

Under its junk heuristic a match grows from the longest shared run of rare characters, and in prose such runs are few
and short. difflib looks for them afresh in every gap; here they are listed once.
"""

from bisect import bisect_left
from collections import defaultdict
from difflib import Match, SequenceMatcher

_ENTRIES_A_CHARACTER = 4


class IndexedMatcher(SequenceMatcher[str]):
    """A `SequenceMatcher` for two strings, with the same results."""

    a: str
    b: str
    b2j: dict[str, list[int]]  # The places of each rare character of `b`.

    def __init__(self, a: str, b: str) -> None:
        super().__init__(None, a, b)
        self._levels = self._index()

    def _index(self) -> list[list[tuple[int, list[int]]]] | None:
        """For each length from 1: where a run of rare characters starts in `a`, and where it does in `b`."""
        a, b, rare = self.a, self.b, self.b2j
        levels, room = [], _ENTRIES_A_CHARACTER * (len(a) + len(b))
        level = [(i, rare[character]) for i, character in enumerate(a) if character in rare]
        starts = sorted(j for places in rare.values() for j in places)
        while level:
            levels.append(level)
            room -= len(level) + len(starts)
            if room < 0:
                return None  # Nearly all characters are rare, as in Chinese, and there difflib is quick enough.
            size, runs = len(levels) + 1, defaultdict(list)
            starts = [j for j in starts if b[j + size - 1 : j + size] in rare]
            for j in starts:
                runs[b[j : j + size]].append(j)
            level = [(i, runs[a[i : i + size]]) for i, _ in level if a[i : i + size] in runs]
        return levels

    def find_longest_match(self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None) -> Match:
        if self._levels is None or ahi is None or bhi is None:
            return super().find_longest_match(alo, ahi, blo, bhi)
        i, j, size = self._longest_rare_run(self._levels, alo, ahi, blo, bhi)
        while i > alo and j > blo and self.a[i - 1] == self.b[j - 1]:
            i, j, size = i - 1, j - 1, size + 1
        while i + size < ahi and j + size < bhi and self.a[i + size] == self.b[j + size]:
            size += 1
        return Match(i, j, size)

    @staticmethod
    def _longest_rare_run(levels: list[list[tuple[int, list[int]]]], alo: int, ahi: int, blo: int, bhi: int) -> Match:
        """Of equals, the first in `a` and then the first in `b`, as difflib chooses."""
        for size in range(len(levels), 0, -1):
            level = levels[size - 1]
            for place in range(bisect_left(level, (alo,)), bisect_left(level, (ahi - size + 1,))):
                i, starts = level[place]
                first = bisect_left(starts, blo)
                if first < len(starts) and starts[first] + size <= bhi:
                    return Match(i, starts[first], size)
        return Match(alo, blo, 0)
