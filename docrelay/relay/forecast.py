"""What a run would still cost, with no call made."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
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
from docrelay.models.client import ChatClient
from docrelay.models.messages import Request
from docrelay.models.prices import price
from docrelay.models.providers.images import IMAGE_TOKENS_IN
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
    sample_id: str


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

    @property
    def total(self) -> Estimate:
        """A price is unknown if any of its parts is."""
        parts = self.estimates
        return Estimate(
            "total",
            sum(part.calls for part in parts),
            sum(part.input_tokens for part in parts),
            sum(part.output_tokens for part in parts),
            _sum_if_known(part.usd for part in parts),
            _sum_if_known(part.usd_at_limit for part in parts),
        )

    def __str__(self) -> str:
        rows = [
            [
                estimate.model_name,
                *(f"{count:,}" for count in (estimate.calls, estimate.input_tokens, estimate.output_tokens)),
                *("unknown" if usd is None else f"{usd:,.2f}" for usd in (estimate.usd, estimate.usd_at_limit)),
            ]
            for estimate in (*self.estimates, self.total)
        ]
        return f"{plain_table(_HEADER, rows)}\n\n{self.notes}"


def forecast(run: RelayRun) -> Forecast:
    counter = token_counter()
    count = cache(counter.count)
    # An agent reads about as much as a chat model is shown, so the same prompt sizes both.
    prompts = next((editor.prompts for editor in run.editors.values() if isinstance(editor, ChatEditor)), ChatPrompts())
    estimates, judged = [], []
    usd_by_sample = dict.fromkeys((relay.environment.sample_id for relay in run.unfinished), 0.0)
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
        if isinstance(editor, ImageEditor):
            calls = [_Call(IMAGE_TOKENS_IN, editor.client.spec.output_limit, call.sample_id) for call in calls]
        estimates.append(_estimate(name, client_of(editor), calls, usd_by_sample))
    if run.services.judge and judged:
        rubric = count(load_template("judge_fiction"))
        verdicts = [_Call(rubric + story.written, _VERDICT_TOKENS, story.sample_id) for story in judged]
        name = f"{run.options.judge_model} (judge)"
        estimates.append(_estimate(name, run.services.judge.client, verdicts, usd_by_sample))
    notes = f"So far: {run.services.budget.summary}.\n"
    if run.options.max_usd is not None and run.unfinished:
        notes += f"--max_usd {run.options.max_usd:g} {_what_fits(run, estimates, list(usd_by_sample.values()))}.\n"
    notes += _NOTES.format(method=counter.method)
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
        calls.append(_Call(read, written, environment.sample_id))
        if conversation == "continuous":
            history = read + written
    return calls


def _is_judged(relay: Relay) -> bool:
    examiner = get_domain(relay.environment.sample_type).examiner
    return examiner is not None and examiner.needs_judge


def _estimate(name: str, client: ChatClient | None, calls: list[_Call], usd_by_sample: dict[str, float]) -> Estimate:
    """Also adds the likely cost of each call to its sample's."""
    counts = (len(calls), sum(call.read for call in calls), sum(call.written for call in calls))
    if client is None or price(client.spec, 1, 1) is None:
        return Estimate(name, *counts, None, None)
    spec, tier = client.spec, client.tier
    cost = cache(lambda read, written: price(spec, read, written, tier=tier) or 0.0)
    likely = [cost(call.read, min(call.written, spec.output_limit)) for call in calls]
    for call, usd in zip(calls, likely, strict=True):
        usd_by_sample[call.sample_id] += usd
    at_limit = sum(cost(call.read, spec.output_limit) for call in calls)
    return Estimate(name, *counts, sum(likely), at_limit)


def _what_fits(run: RelayRun, estimates: list[Estimate], usd_of_samples: list[float]) -> str:
    """The samples are in the order in which a run takes them."""
    unpriced = [estimate.model_name for estimate in estimates if estimate.usd is None]
    if unpriced:
        return f"needs the price of {', '.join(unpriced)}"
    left = max(0.0, run.services.budget.left)
    clients = [client for client in map(client_of, run.editors.values()) if client]
    last_call = max((client.highest_price(Request(())) or 0.0 for client in clients), default=0.0)
    usable = max(0.0, left - last_call)
    fitting = sum(usd <= usable for usd in accumulate(usd_of_samples))
    if fitting == len(usd_of_samples):
        return f"leaves ${left:,.2f}, and all of this fits"
    verdict = f"leaves ${left:,.2f}, which fits about {fitting:,} of the {len(usd_of_samples):,} environments"
    if len(clients) > 1:
        return f"{verdict}. All models finish the same ones first"
    return f"{verdict}. One model's relays go side by side, so choose that many or none may be finished"


def _sum_if_known(amounts: Iterable[float | None]) -> float | None:
    total = 0.0
    for amount in amounts:
        if amount is None:
            return None
        total += amount
    return total
