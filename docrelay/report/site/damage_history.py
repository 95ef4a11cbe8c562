"""Which damage a round trip did, and which it inherited."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from docrelay.core.jsonl import Json
from docrelay.report.site.line_index import Lines, differences
from docrelay.report.site.whole_damage import Listing
from docrelay.scoring.records import SYNTAX


class Harm(NamedTuple):
    """A damage entry, as text."""

    kind: str
    list: str
    key: str
    field: str
    before: str
    after: str
    file: str
    place: str
    line: str


class _Damaged(NamedTuple):
    files: Mapping[str, Lines]
    harms: Sequence[Harm]


class DamageHistory:
    """The damage of one relay. It stays from one round trip to the next, so each entry is kept once, by its number."""

    def __init__(self) -> None:
        self._numbers: dict[Harm, int] = {}
        self._last = _Damaged({}, [])
        self._since: list[int | None] = []
        self._last_whole_step = 0

    @property
    def entries(self) -> list[Json]:
        return [{part: text for part, text in harm._asdict().items() if text} for harm in self._numbers]

    def add(self, k: int, files: Mapping[str, Lines], listing: Listing | None) -> Json:
        """A step's keys. `damage_since` has the step that first did each harm, or `None` where that is unknown."""
        if listing is None:
            return {"damage": None}
        harms = [Harm(*[str(entry.get(part, "")) for part in Harm._fields]) for entry in listing.entries]
        now = _Damaged(files, harms)
        old = _inherited(self._last, now)
        this_step = k if self._last_whole_step == k - 2 else None
        self._since = [self._since[old[index]] if index in old else this_step for index in range(len(harms))]
        self._last = now
        if listing.is_whole:
            self._last_whole_step = k
        return {
            "damage": [self._numbers.setdefault(harm, len(self._numbers)) for harm in harms],
            "damage_since": self._since,
            "damage_note": listing.note,
        }


def _inherited(earlier: _Damaged, later: _Damaged) -> dict[int, int]:
    """By the index of each later harm that is no new fault, that of the earlier one which it continues.

    Wording is not enough, since a second fault can be worded like the first. A record of the seed is told by its line
    there, and an invented one by where it stands among the lines that both documents have.
    """
    pairs = differences(earlier.files, later.files) if any(map(_is_in_result, earlier.harms)) else []
    equal = {pair["left"]: pair["equal"] for pair in pairs if pair["left"] == pair["right"]}

    def position(harm: Harm, side: int) -> Hashable:
        if not _is_in_result(harm):
            return harm.line
        return _among_equal_lines(int(harm.line) - 1, equal.get(harm.file, []), side)

    def text_of_line(harm: Harm, side: int) -> Hashable:
        """A round trip that sorts the document carries an invented record to another place."""
        if not _is_in_result(harm) or harm.list == SYNTAX:
            return None
        lines = (earlier, later)[side].files.get(harm.file, [])
        return lines[int(harm.line) - 1] if 0 < int(harm.line) <= len(lines) else None

    found: dict[int, int] = {}
    for tell_apart in (position, text_of_line):
        _pair_the_rest(earlier.harms, later.harms, tell_apart, found)
    return found


def _is_in_result(harm: Harm) -> bool:
    """Whether its line is the result's, which shifts from step to step."""
    return harm.kind == "invented" and harm.line.isdecimal()


def _pair_the_rest(
    earlier: Sequence[Harm], later: Sequence[Harm], tell_apart: Callable[[Harm, int], Hashable], found: dict[int, int]
) -> None:
    taken = set(found.values())
    free: dict[Hashable, deque[int]] = defaultdict(deque)
    for index, harm in enumerate(earlier):
        mark = None if index in taken else tell_apart(harm, 0)
        if mark is not None:
            free[_wording(harm), mark].append(index)
    if not free:
        return
    for index, harm in enumerate(later):
        alike = None if index in found else free.get((_wording(harm), tell_apart(harm, 1)))
        if alike:
            found[index] = alike.popleft()


def _wording(harm: Harm) -> tuple[str, ...]:
    """All but the line."""
    return harm[:-1]


def _among_equal_lines(line: int, equal: Sequence[tuple[int, int, int]], side: int) -> tuple[int, int | None]:
    """The last equal stretch that starts by this line, and the line's place in it, if it is inside."""
    stretch = bisect_right(equal, line, key=lambda block: block[side]) - 1
    if stretch >= 0 and line - equal[stretch][side] < equal[stretch][2]:
        return stretch, line - equal[stretch][side]
    return stretch, None
