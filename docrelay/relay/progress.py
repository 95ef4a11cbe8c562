"""The rows of a folder as the runner needs them: how far each relay has come, and where its next row goes."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from docrelay.core.disk import Appender, cut_torn_tail
from docrelay.core.errors import Outage
from docrelay.core.files import Files
from docrelay.core.jsonl import Json
from docrelay.relay.plan import Relay
from docrelay.results.folder import ResultsFolder, is_step, step_number
from docrelay.results.journal import Journal
from docrelay.results.manifest import Rules
from docrelay.results.rows import returned_files
from docrelay.results.single_rows import single_rows


@dataclass
class Position:
    """A relay's last row and, in a continuous conversation, all that was said."""

    last: Json | None = None
    history: list[Json] = field(default_factory=list)

    @property
    def steps(self) -> int:
        return step_number(self.last) if self.last else 0


class ResultsLog:
    """Reading changes nothing in the folder. Call `open` under its lock before the first `append`."""

    def __init__(self, folder: ResultsFolder, rules: Rules) -> None:
        self.folder, self._rules = folder, rules
        self._pending = folder.journal / "pending"
        self._positions: dict[str, Position] = defaultdict(Position)
        self._published: dict[tuple[str, str, bool], Counter[str]] = defaultdict(Counter)
        self._unsummed: dict[str, tuple[Json, Json]] = {}
        self._appenders: dict[Path, Appender] = {}
        self.published_usd = 0.0
        self._closed = False
        for row in folder.rows():
            if "relay_id" in row:
                self._advance(row)
            else:
                self._note_published(row)

    def open(self) -> None:
        self._pending.mkdir(exist_ok=True)
        for path in self.folder.row_files():
            if path.name.startswith("results_") or self._rules.kind == "single":
                cut_torn_tail(path, self.folder.journal / "torn.jsonl")
        for forward, backward in list(self._unsummed.values()):
            self._write(*single_rows(backward, forward)[1:])
        for path in self._pending.iterdir():  # A kill can come between writing a row and clearing its journal.
            relay_id, _, step = path.stem.partition("-")
            if step.isdigit() and int(step) <= self._positions[relay_id].steps:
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
        chains = self._published.get((relay.environment.sample_id, relay.model, relay.distractors), Counter())
        suffix = relay.edits[0].state.state_id if relay.trial else ""
        finished = sum(steps >= relay.length for chain, steps in chains.items() if chain.partition("\0")[2] == suffix)
        return relay.repeat < finished and not self.position(relay).steps

    def begun(self, relays: list[Relay]) -> Iterator[tuple[str, str]]:
        """The model and sample of each relay that has a row, and of each of `relays` with a reply waiting for one."""
        yield from ((p.last["model_name"], p.last["sample_id"]) for p in self._positions.values() if p.last)
        waiting = {path.stem.partition("-")[0] for path in self._pending.glob("*")}
        yield from ((relay.model, relay.environment.sample_id) for relay in relays if relay.id in waiting)

    def files(self, relay: Relay) -> Files:
        """The next step's input."""
        position = self.position(relay)
        if position.last is None:
            return relay.environment.first_files
        state = relay.step(position.steps).target
        return relay.environment.document_in(returned_files(position.last, state), state)

    def journal(self, relay: Relay, step: int) -> Journal:
        return Journal(self._pending / f"{relay.id}-{step}.jsonl")

    def append(self, relay: Relay, row: Json) -> None:
        if self._closed:
            raise Outage("interrupted")
        self._write(*single_rows(row, self.position(relay).last) if relay.trial else [row])

    def _write(self, *rows: Json) -> None:
        first = rows[0]
        subject = first["sample_id"] if self._rules.kind == "single" else f"results_{first['sample_type']}"
        path = self.folder.row_file(subject, first["model_name"])
        self._appenders.setdefault(path, Appender(path)).append(*rows)
        for row in rows:
            self._advance(row)

    def _advance(self, row: Json) -> None:
        position = self._positions[row["relay_id"]]
        if row.get("direction") == "round_trip":
            self._unsummed.pop(row["relay_id"], None)
        elif is_step(row) and step_number(row) > position.steps:
            if row.get("direction") == "backward" and position.last:
                self._unsummed[row["relay_id"]] = position.last, row
            if self._rules.conversation == "continuous":
                position.history += row.get("trajectory", [])
            position.last = {key: row[key] for key in row if key not in ("trajectory", "reasoning_content")}

    def _note_published(self, row: Json) -> None:
        run = (str(row.get("sample_id")), str(row.get("model_name")), bool(row.get("distractor_included", True)))
        if is_step(row):
            chain = str(row["rid_chain"][0])
            self._published[run][chain] = max(self._published[run][chain], step_number(row))
        elif row.get("direction") == "round_trip":
            self._published[run][f"{row.get('response_id')}\0{row.get('target_state_id')}"] = 2
        if row.get("direction") != "round_trip" and isinstance(usd := row.get("total_usd"), int | float):
            self.published_usd += usd
