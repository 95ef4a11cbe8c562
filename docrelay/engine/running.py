"""From a run's episodes and editors to its end: how many go at once, under which cap, and in which batches."""

from collections.abc import Callable, Mapping, Sequence

from docrelay.editors.protocol import Editor
from docrelay.engine.editors import client_of, concurrency
from docrelay.engine.episode import Episode, Progress
from docrelay.engine.options import RunOptions
from docrelay.engine.pacing import Pacer
from docrelay.engine.runner import Runner
from docrelay.engine.services import Services
from docrelay.models.messages import Request


def run_episodes(
    episodes: Sequence[Episode],
    editors: Mapping[str, Editor],
    options: RunOptions,
    services: Services,
    on_progress: Callable[[Progress], object],
) -> Runner:
    """The runner that is returned tells how that ended."""
    budget = services.budget
    clients = {name: client for name, editor in editors.items() if (client := client_of(editor))}
    pacer = None
    if budget.cap is not None and len(clients) > 1:
        call_usd = {name: client.highest_price(Request(())) or 0.0 for name, client in clients.items()}
        paid = {name: usd for name, usd in call_usd.items() if usd}
        if len(paid) > 1:
            pacer = Pacer(episodes, paid, budget, services.stop)
            episodes = pacer.in_order(episodes)
    limits = {name: concurrency(editor, options) for name, editor in editors.items()}
    waves = {name: client.waves for name, client in clients.items() if client.waves}
    runner = Runner(episodes, limits, services.stop, pacer, waves)

    def report(steps_done: int, steps_total: int) -> None:
        on_progress(Progress(steps_done, steps_total, budget.spent, budget.summary))

    if episodes:
        runner.run(report)
    return runner
