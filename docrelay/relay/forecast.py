"""What a run would still cost, with no call made."""

from functools import cache

from docrelay.core.fences import write_files
from docrelay.core.templates import load_template
from docrelay.core.terminal import plain_table
from docrelay.core.tokens import token_counter
from docrelay.dataset.registry import get_domain
from docrelay.editors.chat import ChatEditor
from docrelay.editors.prompts import Prompts
from docrelay.editors.protocol import Task
from docrelay.engine.editors import chat_spec
from docrelay.models.prices import price
from docrelay.models.spec import ModelSpec
from docrelay.relay.plan import Relay
from docrelay.relay.run import Campaign

Call = tuple[int, int]  # Tokens read and written.
_VERDICT_TOKENS = 200
_NOTES = """Tokens are by {method}. Each reply is taken to be as long as the seed.
Reasoning, retries, repairs and an agent's further turns come on top. "At the limit" is the cost if every reply
ran to its token limit. --max_usd is the hard cap."""


def forecast(campaign: Campaign) -> str:
    services, count = campaign.services, cache(token_counter().count)
    # An agent reads about as much as a chat model is shown, so the same prompt sizes both.
    prompts = next((e.prompts for e in campaign.editors.values() if isinstance(e, ChatEditor)), Prompts())
    rows, judged = [], []

    def calls(relay: Relay) -> list[Call]:
        environment, planned, said = relay.environment, [], 0
        files = {**environment.first_files, **(environment.distractors if relay.distractors else {})}
        frame = count(prompts.for_task(Task(files, "", (), environment.sample_type)))
        written = count(write_files(environment.seed))
        for step in map(relay.step, range(1, relay.length + 1)):
            read = said + frame + count(step.instruction) + count(", ".join(step.target.names))
            said = read + written if campaign.rules.conversation == "continuous" else 0
            planned.append((read, written))
        return planned[-campaign.log.steps_left(relay) :]

    for name, editor in campaign.editors.items():
        relays = [relay for relay in campaign.unfinished if relay.model == name]
        planned = {relay: calls(relay) for relay in relays}
        if editor.settings.get("simulated"):
            rows.append([f"{name} (simulated)", "0", "0", "0", "0.00", "0.00"])
            continue
        rows.append(_row(name, chat_spec(name, services), [call for each in planned.values() for call in each]))
        judged += [call for relay in relays if _is_judged(relay) for call in planned[relay]]
    if services.judge and judged:
        rubric = count(load_template("judge_fiction"))
        verdicts = [(rubric + story, _VERDICT_TOKENS) for _, story in judged]
        rows.append(_row(f"{campaign.options.judge_model} (judge)", services.judge.client.spec, verdicts))
    table = plain_table(["model", "calls", "input tokens", "output tokens", "USD", "USD at the limit"], rows)
    return f"{table}\n\nSo far: {services.budget.summary}.\n{_NOTES.format(method=token_counter().method)}"


def _is_judged(relay: Relay) -> bool:
    examiner = get_domain(relay.environment.sample_type).examiner
    return examiner is not None and examiner.needs_judge


def _row(name: str, spec: ModelSpec | None, calls: list[Call]) -> list[str]:
    counts = [f"{total:,}" for total in (len(calls), sum(read for read, _ in calls), sum(out for _, out in calls))]
    if spec is None or price(spec, 1, 1) is None:
        return [name, *counts, "unknown", "unknown"]
    cost = cache(lambda read, written: price(spec, read, written) or 0.0)
    likely = sum(cost(read, min(written, spec.output_limit)) for read, written in calls)
    return [name, *counts, f"{likely:,.2f}", f"{sum(cost(read, spec.output_limit) for read, _ in calls):,.2f}"]
