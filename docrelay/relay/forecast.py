"""What a run would still cost, with no call made."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from docrelay.core.fences import write_files
from docrelay.core.files import as_shown
from docrelay.core.templates import load_template
from docrelay.core.terminal import plain_table
from docrelay.core.tokens import token_counter
from docrelay.dataset.registry import get_domain
from docrelay.editors.chat import ChatEditor
from docrelay.editors.image import ImageEditor
from docrelay.editors.prompts import ChatPrompts
from docrelay.editors.protocol import Task
from docrelay.engine.editors import client_of
from docrelay.models.prices import price
from docrelay.models.providers.images import IMAGE_TOKENS_IN
from docrelay.models.spec import ModelSpec
from docrelay.relay.plan import Relay
from docrelay.relay.run import RelayRun

_VERDICT_TOKENS = 200
_HEADER = ("model", "calls", "input tokens", "output tokens", "USD", "USD at the limit")
_NOTES = """Tokens are by {method}. Each reply is taken to be as long as the seed.
Reasoning, retries, repairs and an agent's further turns come on top. "At the limit" is the cost if every reply
ran to its token limit. --max_usd is the hard cap."""

_BINARY_NOTE = """What a script will print of a binary file is not counted. A call to an image model is counted
at the ceiling that --max_usd holds for it."""


class _Call(NamedTuple):
    read: int
    written: int


@dataclass(frozen=True)
class Estimate:
    """What is still to be spent on one model. A price that is not known is `None`."""

    model_name: str
    calls: int
    input_tokens: int
    output_tokens: int
    usd: float | None
    usd_at_limit: float | None


@dataclass(frozen=True)
class Forecast:
    """An estimate for each model and for the judge. Printed, it is the table of `--dry_run`."""

    estimates: list[Estimate]
    left_out: dict[str, str]
    notes: str

    def __str__(self) -> str:
        rows = [
            [
                estimate.model_name,
                *(f"{count:,}" for count in (estimate.calls, estimate.input_tokens, estimate.output_tokens)),
                *("unknown" if usd is None else f"{usd:,.2f}" for usd in (estimate.usd, estimate.usd_at_limit)),
            ]
            for estimate in self.estimates
        ]
        return f"{plain_table(_HEADER, rows)}\n\n{self.notes}"


def forecast(run: RelayRun) -> Forecast:
    counter = token_counter()
    count = cache(counter.count)
    # An agent reads about as much as a chat model is shown, so the same prompt sizes both.
    prompts = next((editor.prompts for editor in run.editors.values() if isinstance(editor, ChatEditor)), ChatPrompts())
    estimates, judged = [], []
    for name, editor in run.editors.items():
        if editor.settings.get("simulated"):
            estimates.append(Estimate(f"{name} (simulated)", 0, 0, 0, 0.0, 0.0))
            continue
        calls = []
        for relay in run.unfinished:
            if relay.model == name:
                left = _calls(relay, prompts, count, run.rules.conversation)[-run.log.steps_left(relay) :]
                calls += left
                if _is_judged(relay):
                    judged += left
        client = client_of(editor)
        if isinstance(editor, ImageEditor):
            calls = [_Call(IMAGE_TOKENS_IN, editor.client.spec.output_limit)] * len(calls)
        estimates.append(_estimate(name, client.spec if client else None, calls))
    if run.services.judge and judged:
        rubric = count(load_template("judge_fiction"))
        verdicts = [_Call(rubric + story.written, _VERDICT_TOKENS) for story in judged]
        estimates.append(_estimate(f"{run.options.judge_model} (judge)", run.services.judge.client.spec, verdicts))
    notes = f"So far: {run.services.budget.summary}.\n{_NOTES.format(method=counter.method)}"
    if any(relay.environment.is_binary for relay in run.unfinished):
        notes += "\n" + _BINARY_NOTE
    return Forecast(estimates, run.left_out, notes)


def _calls(relay: Relay, prompts: ChatPrompts, count: Callable[[str], int], conversation: str) -> list[_Call]:
    environment = relay.environment
    files = dict(environment.first_files)
    if relay.distractors:
        files.update(environment.distractors)
    frame = count(prompts.for_task(Task(as_shown(files), "", (), environment.sample_type)))
    written = count(write_files(as_shown(environment.seed)))
    calls, history = [], 0
    for number in range(1, relay.length + 1):
        step = relay.step(number)
        read = history + frame + count(step.instruction) + count(", ".join(step.target.names))
        calls.append(_Call(read, written))
        if conversation == "continuous":
            history = read + written
    return calls


def _is_judged(relay: Relay) -> bool:
    examiner = get_domain(relay.environment.sample_type).examiner
    return examiner is not None and examiner.needs_judge


def _estimate(name: str, spec: ModelSpec | None, calls: list[_Call]) -> Estimate:
    counts = (len(calls), sum(call.read for call in calls), sum(call.written for call in calls))
    if spec is None or price(spec, 1, 1) is None:
        return Estimate(name, *counts, None, None)
    cost = cache(lambda read, written: price(spec, read, written) or 0.0)
    likely = sum(cost(call.read, min(call.written, spec.output_limit)) for call in calls)
    at_limit = sum(cost(call.read, spec.output_limit) for call in calls)
    return Estimate(name, *counts, likely, at_limit)
