"""Which edit each step makes, and in what order its files are shown. No choice depends on the model."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice

from docrelay.core.errors import InputError
from docrelay.core.files import AnyFiles
from docrelay.dataset.environment import EditPair, Environment, State
from docrelay.dataset.loading import Dataset, load_dataset
from docrelay.dataset.selection import edit_names, select
from docrelay.relay.options import RelayOptions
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

    def shuffled(self, step: Step, files: AnyFiles) -> dict[str, str | bytes]:
        seed = self.random_seed(step)
        return {name: files[name] for name in sorted(files, key=lambda name: _draw(seed, name))}


@dataclass(frozen=True)
class Plan:
    """`left_out` gives the reason for each chosen environment that has no relay."""

    dataset: Dataset
    rules: Rules
    relays: list[Relay]
    left_out: dict[str, str]


def make_plan(options: RelayOptions) -> Plan:
    if options.repair_accidents and not options.repair:
        raise InputError("--repair_accidents needs --repair N, the number of further tries")
    dataset = load_dataset(options.input_path, options.dataset_revision)
    environments = select(
        dataset,
        domains=options.domains,
        skip_domains=options.skip_domains,
        sample_ids=options.sample_id,
        skip_edits=options.skip_edits,
        licenses=options.licenses,
    )
    relays: list[Relay] = []
    left_out = {}
    for environment in environments:
        edits = [edit for edit in environment.edits if edit_names(environment, edit).isdisjoint(options.skip_edits)]
        if not edits:
            left_out[environment.sample_id] = "it has no edit to make"
            continue
        for model in dict.fromkeys(options.model_names):
            relays += _relays(environment, edits, model, options)
    return Plan(dataset, _rules(options), relays, left_out)


def _rules(options: RelayOptions) -> Rules:
    return Rules(
        kind=options.kind,
        seed=options.seed,
        single_edit=options.single_edit,
        # Trials of single edits are independent, so there a folder need not agree on which are skipped.
        skip_edits=[] if options.kind == "single" else sorted(set(options.skip_edits)),
        keep_going=options.keep_going,
        conversation=options.conversation,
        repair=options.repair,
        repair_accidents=options.repair_accidents,
    )


def _relays(environment: Environment, edits: list[EditPair], model: str, options: RelayOptions) -> Iterator[Relay]:
    """A longer plan begins with the shorter one, so a run can be extended."""
    distractors, seed = not options.skip_distractor, options.seed
    for repeat in range(options.num_samples):
        if options.kind == "single":
            for edit in edits:
                trial = f"{edit.state.state_id}:{edit.forward}"
                yield Relay(environment, model, repeat, (edit,), distractors, seed, trial)
        elif options.single_edit:  # Each repeat takes the next edit, so that repeats cover them all.
            edit = next(islice(_cycles(edits, seed, environment.sample_id), repeat, None))
            yield Relay(environment, model, repeat, (edit,) * options.num_round_trips, distractors, seed)
        else:
            drawn = tuple(islice(_cycles(edits, seed, environment.sample_id, repeat), options.num_round_trips))
            yield Relay(environment, model, repeat, drawn, distractors, seed)


def _cycles(edits: Sequence[EditPair], *salt: object) -> Iterator[EditPair]:
    for cycle in count():
        draws = {_draw(*salt, cycle, number): edit for number, edit in enumerate(edits)}
        yield from (draws[draw] for draw in sorted(draws))


def _draw(*parts: object) -> str:
    """A hash stands in for `random`, whose shuffles may differ between Python versions."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()
