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

    def by_position(harm: Harm, side: int) -> Hashable:
        if not _is_in_result(harm):
            return harm
        return harm._replace(line=""), _among_equal_lines(int(harm.line) - 1, equal.get(harm.file, []), side)

    def by_position_under_any_name(harm: Harm, side: int) -> Hashable:
        """A loss before an invented note or move gives it another number."""
        return by_position(harm._replace(key=""), side) if _is_in_result(harm) and harm.after else None

    def by_content(harm: Harm, side: int) -> Hashable:
        """A round trip that sorts the document carries an invented record to another place."""
        if harm.kind != "invented" or harm.list == SYNTAX:
            return None
        lines = (earlier, later)[side].files.get(harm.file, [])
        text = lines[int(harm.line) - 1 : int(harm.line)] if _is_in_result(harm) else []
        return harm._replace(line="", place=""), *text

    found: dict[int, int] = {}
    for identity in (by_position, by_position_under_any_name, by_content):
        _pair_the_rest(earlier.harms, later.harms, identity, found)
    return found


def _is_in_result(harm: Harm) -> bool:
    """Whether its line is the result's, which shifts from step to step."""
    return harm.kind == "invented" and harm.line.isdecimal()


def _pair_the_rest(
    earlier: Sequence[Harm], later: Sequence[Harm], identity: Callable[[Harm, int], Hashable], found: dict[int, int]
) -> None:
    """A harm whose `identity` is `None` is passed over."""
    taken = set(found.values())
    free: dict[Hashable, deque[int]] = defaultdict(deque)
    for index, harm in enumerate(earlier):
        if index not in taken:
            free[identity(harm, 0)].append(index)
    free.pop(None, None)
    for index, harm in enumerate(later):
        alike = free.get(identity(harm, 1)) if free and index not in found else None
        if alike:
            found[index] = alike.popleft()


def _among_equal_lines(line: int, equal: Sequence[tuple[int, int, int]], side: int) -> tuple[int, int | None]:
    """The last equal stretch that starts by this line, and the line's place in it, if it is inside."""
    stretch = bisect_right(equal, line, key=lambda block: block[side]) - 1
    if stretch >= 0 and line - equal[stretch][side] < equal[stretch][2]:
        return stretch, line - equal[stretch][side]
    return stretch, None
