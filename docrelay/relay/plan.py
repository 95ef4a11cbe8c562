"""Which edit each step makes, and in what order its files are shown. No choice depends on the model."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice

from docrelay.core.files import Files
from docrelay.dataset.environment import EditPair, Environment, State
from docrelay.dataset.selection import edit_names
from docrelay.results.manifest import Rules


@dataclass(frozen=True)
class Step:
    number: int
    source: State
    target: State
    instruction: str

    @property
    def forward(self) -> bool:
        return self.number % 2 == 1


@dataclass(frozen=True, eq=False)
class Relay:
    environment: Environment
    model: str
    repeat: int
    edits: tuple[EditPair, ...]
    distractors: bool
    seed: int
    # Tells apart the one-trip relays that try each edit of an environment on its own.
    trial: str = ""

    @cached_property
    def id(self) -> str:
        return _draw(self.environment.sample_id, self.model, self.repeat, self.distractors, self.trial)[:16]

    @property
    def length(self) -> int:
        return 2 * len(self.edits)

    def step(self, number: int) -> Step:
        edit, start = self.edits[(number - 1) // 2], self.environment.start
        if number % 2:
            return Step(number, start, edit.state, edit.forward)
        return Step(number, edit.state, start, edit.backward)

    def random_seed(self, step: Step) -> int:
        return int(_draw(self.seed, self.environment.sample_id, self.repeat, self.trial, step.number)[:12], 16)

    def shuffled(self, step: Step, files: Files) -> dict[str, str]:
        seed = self.random_seed(step)
        return {name: files[name] for name in sorted(files, key=lambda name: _draw(seed, name))}


def usable_edits(environment: Environment, rules: Rules) -> list[EditPair]:
    """`skip_edits` holds state ids, alone or as `SAMPLE_ID:STATE_ID`."""
    return [edit for edit in environment.edits if not edit_names(environment, edit) & set(rules.skip_edits)]


def plan_relays(
    environment: Environment, model: str, rules: Rules, *, repeats: int, round_trips: int, distractors: bool
) -> Iterator[Relay]:
    """A longer plan begins with the shorter one, so a run can be extended."""
    edits, place = usable_edits(environment, rules), (rules.seed, environment.sample_id)
    for repeat in range(repeats):
        if rules.kind == "single":
            for edit in edits:
                trial = f"{edit.state.state_id}:{edit.forward}"
                yield Relay(environment, model, repeat, (edit,), distractors, rules.seed, trial)
        elif rules.single_edit:  # Each repeat takes the next edit, so that repeats cover them all.
            edit = next(islice(_cycles(edits, *place), repeat, None))
            yield Relay(environment, model, repeat, (edit,) * round_trips, distractors, rules.seed)
        else:
            drawn = tuple(islice(_cycles(edits, *place, repeat), round_trips))
            yield Relay(environment, model, repeat, drawn, distractors, rules.seed)


def _cycles(edits: Sequence[EditPair], *place: object) -> Iterator[EditPair]:
    for cycle in count():
        draws = {_draw(*place, cycle, number): edit for number, edit in enumerate(edits)}
        yield from (draws[draw] for draw in sorted(draws))


def _draw(*parts: object) -> str:
    """A hash stands in for `random`, whose shuffles may differ between Python versions."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()
