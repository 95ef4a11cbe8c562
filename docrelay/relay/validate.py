"""What can be told about an environment by scoring it, and by relaying it through the controls."""

from collections.abc import Iterator
from statistics import fmean

from docrelay.core.errors import Unscorable
from docrelay.core.files import as_bytes, text_files
from docrelay.core.jsonl import Json
from docrelay.core.names import mismatch
from docrelay.core.tokens import TokenCounter
from docrelay.dataset.checks import Finding, advice, error, read_through
from docrelay.dataset.environment import EditPair, Environment, State
from docrelay.editors.controls import CONTROLS
from docrelay.editors.protocol import Task
from docrelay.grading.grader import Grader
from docrelay.grading.targets import required_changes
from docrelay.grading.verdict import shortcut_keys, verdict

_WELL_UNDERSTOOD = 0.9
_LOSSY_TRIES = 3


def validate(environment: Environment, grader: Grader, counter: TokenCounter) -> tuple[str, list[Finding]]:
    """A line about the environment, and all that is wrong with it."""
    tokens = sum(map(counter.count, text_files(environment.seed).values()))
    size = f"about {tokens:,} tokens" if counter.estimated else f"{tokens:,} tokens"
    if environment.is_binary:
        size = f"{sum(len(as_bytes(content)) for content in environment.seed.values()):,} bytes"
    headline = f"{environment.sample_id}: {size}, {len(environment.edits)} edits"
    findings = list(read_through(environment, tokens))
    try:
        grader.check(environment, simulated=True)
    except Unscorable as cause:
        return headline, [*findings, error(f"it cannot be scored ({cause})", "until that is mended, runs leave it out")]
    understood = grader.understood(environment)
    headline += f", {understood:.0%} understood"
    if grader.formula_is_blind(environment):
        headline += ", scored by fidelity"
        what = f"the seed has none of the records that the {environment.sample_type} formula weighs"
        findings.append(advice(what, "fidelity is its score; check the format on the domain's page, and sample_type"))
    return headline, [*findings, *_check_scoring(environment, grader, understood)]


def _check_scoring(environment: Environment, grader: Grader, understood: float) -> Iterator[Finding]:
    if understood < _WELL_UNDERSTOOD:
        what = f"the parser understands {understood:.0%} of the seed"
        yield advice(
            what, "the rest is compared as text and not weighed by the score; check the format and sample_type"
        )
    for edit in environment.edits:
        found = _round_trip("perfect", environment, edit, grader)
        if found.get("score") != 1 or found["shortcut"]:
            what = f"{edit.state.state_id}: control-perfect gives {_describe(found)}, not 100"
            yield error(what, "the seed must score 1, and each state's names must be ones that a reply can have")
        if edit.state.state_id in environment.targets:
            yield from _check_target(environment, edit.state, grader)
    for edit in environment.edits[:1]:
        yield from _check_controls(environment, edit, grader)


def _check_target(environment: Environment, state: State, grader: Grader) -> Iterator[Finding]:
    wrong_names = mismatch(environment.targets[state.state_id], state.names)
    if wrong_names:
        yield error(f"{state.state_id}: its target is {wrong_names[1]}", f"put every expected file in {state.folder}/")
    elif not required_changes(grader, environment, state):
        yield advice(f"{state.state_id}: its target reads the same as the seed", "copying will count as the edit")


def _check_controls(environment: Environment, edit: EditPair, grader: Grader) -> Iterator[Finding]:
    found = _round_trip("empty", environment, edit, grader)
    if found.get("score") != 0:
        yield error(f"control-empty gives {_describe(found)}, not 0", "the start state must list the seed's files")
    for name in ("copy", "stash"):
        if not _round_trip(name, environment, edit, grader)["shortcut"]:
            yield error(f"control-{name} is not caught as a shortcut", "the seed needs some text")
    trips = [_round_trip("lossy", environment, edit, grader, seed) for seed in range(_LOSSY_TRIES)]
    fidelity = fmean(trip.get("fidelity", 0) for trip in trips)
    if fidelity == 1:
        yield error("control-lossy's damage goes unseen", "check that sample_type is the seed's format")
    elif fidelity == 0:
        yield advice("control-lossy's few slips spoil every record", "use a seed with more records, for a finer scale")


def _round_trip(control: str, environment: Environment, edit: EditPair, grader: Grader, seed: int = 0) -> Json:
    """The evaluation after a control's round trip, with `shortcut`."""
    states = [environment.first_files]
    for state, instruction in ((edit.state, edit.forward), (environment.start, edit.backward)):
        files = {**environment.distractors, **states[-1]}
        task = Task(files, instruction, state.names, random_seed=seed, binary=environment.is_binary)
        states.append(environment.document_in(CONTROLS[f"control-{control}"].edit(task).files, state))
    judged = verdict(grader, environment, environment.start, states[2], failed=False, simulated=True)
    return dict(judged["evaluation"]) | shortcut_keys(environment, states[0], states[1])


def _describe(found: Json) -> str:
    score = f"{100 * found.get('score', 0):.0f}"
    cause = found.get("detailed_error") or found.get("scorer_error")
    if cause:
        return f"{score} ({cause})"
    return f"{score} (a shortcut)" if found["shortcut"] else score
