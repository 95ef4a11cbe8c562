"""How far a reply got with an edit whose right result is known. docs/training.md gives the rules in words.

Likeness to the target will not do, since doing nothing can have 0.99 of it. So the edit is taken apart into the changes
that it requires: records to write, to remove, to put in another file and to put in another order.
"""

from bisect import bisect
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from math import floor
from typing import NamedTuple

from docrelay.core.files import AnyFiles
from docrelay.grading.progress_numbering import in_target_numbering
from docrelay.grading.progress_places import Places
from docrelay.grading.progress_records import Content, LineReader, Reader, Reading, Tally, size
from docrelay.scoring import Metadata, divide


@dataclass(frozen=True)
class Progress:
    """`progress` is the share that the reply made of the `required` changes, those still possible from its input.

    It is None if there are none. `damage` is what else was lost, invented or moved, as a share of the target's records.
    """

    fidelity: float
    progress: float | None
    damage: float
    required: int

    @property
    def made(self) -> bool:
        """Whether the reply got half of the way. Where nothing was left to do, it need only keep the document."""
        return self.damage < 0.5 if self.progress is None else self.progress >= 0.5

    @property
    def reward(self) -> float:
        return max(0.0, (1.0 if self.progress is None else self.progress) - self.damage)


class EditSpec(NamedTuple):
    """All that defines an edit, as plain data for a worker process."""

    source: AnyFiles
    target: AnyFiles
    domain: str
    target_domain: str
    metadata: Metadata

    def analyse(self) -> "Edit":
        """An edit that the parser forgives whole, such as another separator, is judged by its lines."""
        edit = Edit(*self)
        return edit if edit.required else Edit(*self, by_lines=True)


def measure_progress(
    source: AnyFiles,
    target: AnyFiles,
    reply: AnyFiles,
    domain: str,
    target_domain: str | None = None,
    *,
    given: AnyFiles | None = None,
    metadata: Metadata | None = None,
) -> Progress:
    """Judge a `reply` to the edit that turns `source` into `target`. `given` is its input, if that was damaged."""
    return Edit(source, target, domain, target_domain, metadata).measure(reply, given)


class Edit:
    """The changes between a source and its target, worked out once for many replies."""

    def __init__(
        self,
        source: AnyFiles,
        target: AnyFiles,
        domain: str,
        target_domain: str | None = None,
        metadata: Metadata | None = None,
        *,
        by_lines: bool = False,
    ) -> None:
        self._source_files = source
        self._reader = LineReader() if by_lines else Reader(source, target, domain, target_domain or domain, metadata)
        self.source, self.target = self._reader.read(source), self._reader.read(target)
        self.places = Places(self.target)
        self.refiled = self.places.to_refile(self.source)
        self.reordered = self.places.out_of_order(self.source)
        new, old = self.target.tally - self.source.tally, self.source.tally - self.target.tally
        # A split repeats the header, and a merge keeps one. Copying a file does as much, so neither is progress.
        self.repeated = _among(new, self.source.tally) if self.refiled else Counter()
        self.merged = _among(old, self.target.tally) if self.refiled else Counter()
        self.new, old = new - self.repeated, old - self.merged
        self.removed = _without_successor(old, self.new)
        self.replaced = old - self.removed
        characters = min(size(self.target.tally), sum(map(len, target.values())))
        self.record_size = max(1.0, divide(characters, self.target.tally.total()))
        self._undamaged = _Input(self, self.source)

    @property
    def required(self) -> int:
        """How many changes we can see between the source and the target."""
        return self.measure({}).required

    def measure(self, reply: AnyFiles, given: AnyFiles | None = None) -> Progress:
        start, reading = self._undamaged, self._reader.read(reply)
        if given is not None and given != self._source_files:
            start = _Input(self, self._reader.read(given))
        as_written = _Attempt(self, start, reading).result()
        if start.damaged:
            excused = _without_inherited_damage(reading, self, start)
        else:
            excused = in_target_numbering(reading, self.source, self.target)
        if excused is reading:
            return as_written
        return replace(_Attempt(self, start, excused).result(), fidelity=as_written.fidelity)


class _Input:
    """What is left to do, and can still be done, from the files that the editor was given."""

    def __init__(self, edit: Edit, reading: Reading) -> None:
        self.reading = reading
        self.tally, self.faults = reading.tally, reading.faults
        self.damaged = reading.files != edit.source.files
        self.kept = (reading.tally + _among(edit.repeated, reading.tally)) & edit.target.tally
        self.foreign = reading.tally - edit.source.tally
        surplus = reading.tally - edit.target.tally
        self.to_remove = edit.removed & surplus
        self.to_replace = edit.replaced & surplus
        self.to_write = edit.new - self.foreign
        self.to_refile = edit.places.to_refile(reading)
        self.out_of_order = edit.places.out_of_order(reading)
        # Which old record a new one comes from is not known, least of all in another format. So they go by shares:
        # successors by what is left of the records that they replace, additions by what is left of the whole.
        successors = min(edit.new.total(), edit.replaced.total())
        additions = edit.new.total() - successors
        intact = divide(size(reading.tally & edit.source.tally), size(edit.source.tally), empty=1.0)
        possible = successors * divide(size(self.to_replace), size(edit.replaced), empty=0.0) + additions * intact
        self.writable = min(self.to_write.total(), floor(possible + 1e-9))


class _Count(NamedTuple):
    made: float
    required: int


class _Attempt:
    """One reply, set against its input and the target."""

    def __init__(self, edit: Edit, start: _Input, reply: Reading) -> None:
        self.edit, self.start, self.reply = edit, start, reply
        names = edit.places.names(reply)
        self.placed = edit.places.placed(reply, names)
        self.misfiled = edit.places.misfiled(reply, names).total()
        moved = edit.places.out_of_order(reply, edit.places.ordered | edit.reordered.keys())
        self.out_of_order = {sequence: records.total() for sequence, records in moved.items()}
        self.missing = edit.target.tally - reply.tally
        self.surplus = reply.tally - edit.target.tally
        self.lost = start.kept - reply.tally
        self.invented = self.surplus - (start.tally - edit.target.tally)
        self.written = min(start.writable, ((self.placed - start.tally) & start.to_write).total())

    def result(self) -> Progress:
        counts = [self._writings(), self._removals(), self._refilings(), *self._reorderings()]
        required = sum(count.required for count in counts)
        made = sum(min(max(0, count.made), count.required) for count in counts)
        return Progress(self._fidelity(), made / required if required else None, self._damage(), required)

    def _writings(self) -> _Count:
        """Hedging earns nothing: the old record beside the new one, or several guesses at its numbers."""
        start = self.start
        unwritten = start.writable - self.written
        undone = divide(unwritten, start.writable, empty=0.0)
        hedges = max(0.0, self._share_left - undone) * min(start.writable, start.to_replace.total())
        if self.invented.total() > unwritten and not start.damaged:
            wanted = {record.blurred(set()) for record in start.to_write}
            guesses = [record for record in self.invented if record.blurred(set()) in wanted]
            hedges += max(0, len(guesses) - unwritten)
        return _Count(self.written - hedges, start.writable)

    def _removals(self) -> _Count:
        """A record is not removed by spoiling it, nor by a loss that takes the others with it."""
        required = self.start.to_remove.total()
        gone = (self.start.to_remove - self.surplus).total()
        spoilt = max(0, self.invented.total() - self.missing.total())
        return _Count(gone - spoilt - required * self._share_lost, required)

    def _refilings(self) -> _Count:
        before = self.start.to_refile - _among(self.start.to_refile, self.edit.merged)
        required = (before & self.edit.refiled).total()
        return _Count((before - self.lost).total() - self.misfiled, required)

    def _reorderings(self) -> list[_Count]:
        """Losing records also leaves fewer out of order, which earns nothing."""
        counts, left_alone = [], self.start.out_of_order
        if self.lost and self.edit.reordered:
            survivors = [record for record in self.start.reading if record in self.reply.tally]
            left_alone = self.edit.places.out_of_order(survivors, self.edit.reordered)
        for sequence, asked in self.edit.reordered.items():
            required = min(asked.total(), self.start.out_of_order.get(sequence, Counter()).total())
            made = left_alone.get(sequence, Counter()).total() - self.out_of_order.get(sequence, 0)
            counts.append(_Count(min(made, required * (1 - self._share_lost)), required))
        return counts

    @cached_property
    def _share_lost(self) -> float:
        """Of the target's records that were within reach, the share that the reply has in no form."""
        unwritten = max(0.0, self.start.writable * (1 - self._share_left) - self.written)
        return divide(self.lost.total() + unwritten, self.start.kept.total() + self.start.writable, empty=0.0)

    @cached_property
    def _share_left(self) -> float:
        """Of the records to replace, the share that the reply still has."""
        return divide((self.start.to_replace & self.surplus).total(), self.start.to_replace.total(), empty=1.0)

    def _fidelity(self) -> float:
        intact = max(0, self.placed.total() - sum(self.out_of_order.values()))
        whole = self.edit.target.tally.total() + self._excess(self.surplus, self.missing) + self.reply.faults
        return divide(intact, whole, empty=1.0)

    def _damage(self) -> float:
        """A change that was left undone, or tried and got wrong, has cost progress already and is no damage."""
        start = self.start
        unwritten = start.writable - self.written
        undone = divide(unwritten, start.writable, empty=0.0)
        dropped = max(0.0, (undone - self._share_left) * start.writable - self.invented.total())
        kept_twice = max(0.0, self._share_left - undone) * size(start.to_replace) / self.edit.record_size
        # What earlier steps invented comes back in a new form, if the edit touches it.
        invented = self._excess(self.invented, self.missing + (start.foreign - self.reply.tally))
        moved = max(0, self.misfiled - start.to_refile.total())
        for sequence, count in self.out_of_order.items():
            moved += max(0, count - start.out_of_order.get(sequence, Counter()).total())
        faults = max(0, self.reply.faults - start.faults)
        unmerged = (self.surplus & self.edit.merged).total()
        harmed = self.lost.total() + dropped + kept_twice + unmerged + invented + moved + faults
        return min(1.0, harmed / max(1, self.edit.target.tally.total()))

    def _excess(self, extra: Tally, missing: Tally) -> float:
        """The extra records that stand for no missing one. A long one counts as many as would fill it."""
        return max(0, extra.total() - missing.total(), (size(extra) - size(missing)) / self.edit.record_size)


def _among(records: Tally, others: Tally) -> Tally:
    """All copies of the `records` that `others` has at least once."""
    return Counter({record: count for record, count in records.items() if record in others})


def _without_successor(old: Tally, new: Tally) -> Tally:
    """The old records that the edit only removes. For the others, being gone is no progress: junk does that too."""
    words = set().union(*(record.words() for record in new))
    unrelated = (record for record in old.elements() if 2 * len(record.words() & words) <= len(record.words()))
    return Counter(islice(unrelated, max(0, old.total() - new.total())))


def _without_inherited_damage(reply: Reading, edit: Edit, start: _Input) -> Reading:
    """Take a new record for the target's if they differ only in words that earlier steps harmed, or in numbers.

    After any damage, a right total or running number differs from the target's.
    """
    in_source, in_input = edit.source.word_counts(), start.reading.word_counts()
    harmed = set(in_source - in_input) | set(in_input - in_source)
    unwritten = start.to_write & (edit.target.tally - reply.tally)
    files = dict(reply.files)
    for name, target_name in edit.places.names(reply).items():
        wanted = edit.target.files[target_name]
        places = {record: place for place, record in enumerate(wanted)}
        awaited: dict[Content, list[int]] = defaultdict(list)
        for place, record in enumerate(wanted):
            if unwritten[record] > 0:
                unwritten[record] -= 1
                awaited[record.blurred(harmed)].append(place)
        files[name], last = [], -1
        for record in reply.files[name]:
            is_known = record in start.tally or record in edit.target.tally
            alike = [] if is_known else awaited[record.blurred(harmed)]
            if alike:  # The next in the target's order, so that the record does not seem to have moved.
                last = alike.pop(bisect(alike, last) % len(alike))
                files[name].append(wanted[last])
            else:
                last = places.get(record, last)
                files[name].append(record)
    return Reading(files, reply.faults)
