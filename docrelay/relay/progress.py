"""The rows of a folder as the runner needs them: how far each relay has come, and where its next row goes."""

import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from docrelay.core.disk import Appender, cut_torn_tail
from docrelay.core.errors import Outage
from docrelay.core.files import AnyFiles
from docrelay.core.jsonl import Json
from docrelay.core.stop import Stop
from docrelay.relay.plan import Relay
from docrelay.results.folder import ResultsFolder
from docrelay.results.journal import Journal
from docrelay.results.manifest import Rules
from docrelay.results.published import Row, read_row
from docrelay.results.rows import StepRow
from docrelay.results.trials import RoundTripRow, round_trip_row, trial_keys


@dataclass
class Position:
    """A relay's last row and, in a continuous conversation, all that was said."""

    last: StepRow | None = None
    history: list[Json] = field(default_factory=list)

    @property
    def steps(self) -> int:
        return self.last.number if self.last else 0


class ResultsLog:
    """Reading changes nothing in the folder. Call `open` under its lock before the first `append`."""

    def __init__(self, folder: ResultsFolder, rules: Rules) -> None:
        self.folder, self._rules = folder, rules
        self._pending = folder.journal / "pending"
        self._appenders: dict[Path, Appender] = {}
        self._closed = False
        self._stop: Stop | None = None
        self.reload()

    def reload(self) -> None:
        self._positions: dict[str, Position] = defaultdict(Position)
        # By sample_id, model, distractors and a trial's edit: the steps of each relay of the published harness.
        self._published: dict[tuple[str, str, bool, str], Counter[str]] = defaultdict(Counter)
        # By relay_id, the two steps of each trial that has no row for its round trip.
        self._unsummed: dict[str, tuple[StepRow, StepRow]] = {}
        self.published_usd = 0.0
        # By domain, the scorer's versions that our scores name. `None` stands for the manifest's.
        self.scorer_versions: dict[str, set[int | None]] = defaultdict(set)
        for row in self.folder.rows():
            if isinstance(row, StepRow) and not row.published_scores:
                self.scorer_versions[row.domain].add(row.scorer_version)
            if row.published:
                self._note_published(row)
            else:
                self._advance(row)

    def open(self, stop: Stop) -> None:
        self._stop = stop
        self._pending.mkdir(exist_ok=True)
        for path in self.folder.row_files():
            if path.name.startswith("results_") or self._rules.kind == "single":
                cut_torn_tail(path, self.folder.journal / "torn.jsonl")
        for forward, backward in list(self._unsummed.values()):
            self._write(backward, round_trip_row(forward, backward))
        for path in self._pending.iterdir():  # A kill can come between writing a row and clearing its journal.
            relay_id, _, step = path.stem.partition("-")
            if step.isdigit() and int(step) <= self._positions[relay_id].steps:
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink()

    def close(self) -> None:
        """An abandoned step may outlive the folder's lock. Its reply stays in the journal, for the next run."""
        self._closed = True

    def position(self, relay: Relay) -> Position:
        return self._positions[relay.id]

    def steps_left(self, relay: Relay) -> int:
        done = self.position(relay).steps
        return 0 if not done and self.done_by_published(relay) else max(0, relay.length - done)

    def done_by_published(self, relay: Relay) -> bool:
        edit = relay.edits[0].state.state_id if relay.trial else ""
        lengths = self._published.get((relay.environment.sample_id, relay.model, relay.distractors, edit), Counter())
        finished = sum(steps >= relay.length for steps in lengths.values())
        return relay.repeat < finished and not self.position(relay).steps

    def begun(self, relays: list[Relay]) -> set[tuple[str, str]]:
        """The model and sample of each relay that has a row, and of each of `relays` with a reply waiting for one."""
        last_rows = [position.last for position in self._positions.values() if position.last]
        waiting = {path.stem.partition("-")[0] for path in self._pending.glob("*")}
        with_rows = {(row.model, row.sample_id) for row in last_rows}
        return with_rows | {(relay.model, relay.environment.sample_id) for relay in relays if relay.id in waiting}

    def files(self, relay: Relay) -> AnyFiles:
        """The next step's input."""
        position = self.position(relay)
        if position.last is None:
            return relay.environment.first_files
        state = relay.step(position.steps).target
        return relay.environment.document_in(position.last.returned_files(self.folder.blobs, state.names), state)

    def journal(self, relay: Relay, step: int) -> Journal:
        return Journal(self._pending / f"{relay.id}-{step}.jsonl", self._stop)

    def append(self, relay: Relay, data: Json) -> None:
        if self._closed:
            raise Outage("interrupted")
        previous = self.position(relay).last
        if relay.trial:
            data = data | trial_keys(data, previous)
        step = StepRow.from_json(data)
        assert step is not None
        if relay.trial and previous:
            self._write(step, data, round_trip_row(previous, step))
        else:
            self._write(step, data)

    def _write(self, step: StepRow, *rows: Json) -> None:
        """Add `rows` to the file that `step` belongs in."""
        subject = step.sample_id if self._rules.kind == "single" else f"results_{step.domain}"
        path = self.folder.row_file(subject, step.model)
        self._appenders.setdefault(path, Appender(path)).append(*rows)
        for data in rows:
            if row := read_row(dict(data)):
                self._advance(row)

    def _advance(self, row: Row) -> None:
        position = self._positions[row.relay_id]
        if isinstance(row, RoundTripRow):
            self._unsummed.pop(row.relay_id, None)
        elif row.number > position.steps:
            if row.is_trial and not row.forward and position.last:
                self._unsummed[row.relay_id] = (position.last, row)
            if self._rules.conversation == "continuous":
                position.history += row.trajectory
            row.drop_transcript()
            position.last = row

    def _note_published(self, row: Row) -> None:
        if isinstance(row, RoundTripRow):
            self._published[row.sample_id, row.model, row.distractors, row.edit][row.relay_id] = 2
            return
        self.published_usd += row.usd or 0
        if row.relay_id:
            lengths = self._published[row.sample_id, row.model, row.distractors, ""]
            lengths[row.relay_id] = max(lengths[row.relay_id], row.number)
