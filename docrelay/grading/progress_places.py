"""Which records stand in another file, or in another order, than the target has them."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from rapidfuzz.distance import LCSseq

from docrelay.grading.progress_records import Content, Reading, Tally

# A target's file, and a kind of record in it. Order is compared within one.
Sequence = tuple[str, str]


class Places:
    """Where the target has its records."""

    def __init__(self, target: Reading) -> None:
        self._target = target
        self._numbers = {record: number for number, record in enumerate(target.tally)}
        self._records = list(target.tally)
        self._sequences: dict[Sequence, list[int]] = defaultdict(list)
        for name, records in target.files.items():
            for record in records:
                self._sequences[name, record.kind].append(self._numbers[record])
        # Those whose order the format itself gives a meaning.
        self.ordered = {key for key, numbers in self._sequences.items() if self._records[numbers[0]].ordered}

    def names(self, reading: Reading, *, keep: bool = True) -> dict[str, str]:
        """The target's file that each file stands for: that of its name if we `keep` names, or else the most alike."""
        ours, theirs = reading.tallies, self._target.tallies
        names = {name: name for name in ours if keep and name in theirs}
        free = theirs.keys() - names.keys()
        pairs = [(name, other) for name in ours if name not in names for other in sorted(free)]
        for name, other in sorted(pairs, key=lambda pair: -(ours[pair[0]] & theirs[pair[1]]).total()):
            if name not in names and other in free:
                names[name] = other
                free.remove(other)
        return names

    def placed(self, reading: Reading, names: dict[str, str]) -> Tally:
        """The records that are in the right file."""
        found: Tally = Counter()
        for name, other in names.items():
            found.update(reading.tallies[name] & self._target.tallies[other])
        return found

    def misfiled(self, reading: Reading, names: dict[str, str]) -> Tally:
        """The records that belong in another file. A copy that stays behind is one of them."""
        found: Tally = Counter()
        for name, ours in reading.tallies.items():
            theirs = self._target.tallies[names[name]] if name in names else Counter()
            for record, count in (ours - theirs).items():
                elsewhere = self._target.tally[record] - theirs[record]
                if elsewhere:
                    found[record] += min(count, elsewhere)
        return found

    def to_refile(self, reading: Reading) -> Tally:
        """The records that must change files, however whole files are renamed. Renaming takes no reading."""
        by_name, by_content = (self.misfiled(reading, self.names(reading, keep=keep)) for keep in (True, False))
        return min(by_name, by_content, key=Counter.total)

    def out_of_order(
        self, records: Iterable[Content], sequences: Iterable[Sequence] | None = None
    ) -> dict[Sequence, Tally]:
        """The fewest records that must move to give the target's order, for each sequence that has any."""
        by_kind: dict[str, list[int]] = defaultdict(list)
        for record in records:
            if record in self._numbers:
                by_kind[record.kind].append(self._numbers[record])
        found = {}
        for key in self._sequences if sequences is None else sequences:
            moved = self._moved(by_kind[key[1]], self._sequences[key])
            if moved:
                found[key] = moved
        return found

    def _moved(self, ours: list[int], theirs: list[int]) -> Counter[Content]:
        wanted = set(theirs)
        ours = [number for number in ours if number in wanted]
        if ours == theirs:
            return Counter()
        shared = Counter(ours) & Counter(theirs)
        blocks = LCSseq.editops(ours, theirs).as_matching_blocks()
        in_order = Counter(number for block in blocks for number in ours[block.a : block.a + block.size])
        return Counter({self._records[number]: count for number, count in (shared - in_order).items()})
