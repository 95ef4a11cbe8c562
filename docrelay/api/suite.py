"""Running the other benchmarks from Python. `docrelay suite` is built on this."""

import threading
from pathlib import Path
from typing import Any

from docrelay.api.run import Interrupted, ProgressCallback, Results, editor_factory, named_editors, watched
from docrelay.engine.editors import client_of
from docrelay.models.prices import price
from docrelay.models.spec import ModelSpec
from docrelay.relay.forecast import Estimate, Forecast
from docrelay.suites import get_suite
from docrelay.suites.options import SuiteOptions
from docrelay.suites.predictions import Scored, score_predictions
from docrelay.suites.protocol import Workload
from docrelay.suites.run import SuiteRun, editors_for, open_suite

_NOTES = """These are rough: an agent decides for itself how many turns it takes, and reasoning comes on top.
"At the limit" is the cost if each of these replies ran to its token limit. --max_usd is the hard cap."""


def run_suite(
    name: str,
    model_names: object = None,
    *,
    on_progress: ProgressCallback | None = None,
    progress_bar: bool = False,
    stop: threading.Event | None = None,
    **options: Any,
) -> Results | Forecast:
    """Run a suite, or resume it, as `run` does relays. The keywords are the flags of `docrelay suite`."""
    suite, editors = get_suite(name), named_editors(model_names)
    checked = SuiteOptions.checked(model_names=None if editors is None else list(editors), **options)
    with open_suite(suite, checked, editor_factory(editors or {}, editors_for(suite)), stop) as opened:
        if checked.dry_run:
            return _forecast(opened)
        return finish_suite(opened, on_progress, progress_bar=progress_bar)


def score_suite(name: str, predictions: str | Path, output: str | Path | None = None, **options: Any) -> Scored:
    """Score a file of stored answers, and write a row for each to `output`. The keywords are as for `run_suite`."""
    checked = SuiteOptions.checked(**options)
    return score_predictions(get_suite(name), checked, Path(predictions), Path(output) if output else None)


def finish_suite(opened: SuiteRun, on_progress: ProgressCallback | None = None, *, progress_bar: bool) -> Results:
    runner = watched(opened.play, on_progress, progress_bar=progress_bar)
    results = Results(opened.folder.path.absolute(), runner.pauses, {}, [])
    if runner.got_keyboard_interrupt:
        raise Interrupted(results)
    return results


def _forecast(run: SuiteRun) -> Forecast:
    estimates, judged = [], []
    for name, editor in run.editors.items():
        episodes = [episode for episode in run.unfinished if episode.model_name == name]
        steps = [run.suite.forecast(episode.case, step) for episode in episodes for step in episode.to_take]
        judged += [judge for _, judge in steps]
        client = client_of(editor)
        if editor.settings.get("simulated"):
            estimates.append(Estimate(f"{name} (simulated)", 0, 0, 0, 0.0, 0.0))
        else:
            estimates.append(_estimate(name, client.spec if client else None, [own for own, _ in steps]))
    if run.services.judge and any(step.calls for step in judged):
        estimates.append(_estimate(f"{run.options.judge_model} (judge)", run.services.judge.client.spec, judged))
    return Forecast(estimates, {}, f"So far: {run.services.budget.summary}.\n{_NOTES}")


def _estimate(name: str, spec: ModelSpec | None, steps: list[Workload]) -> Estimate:
    steps = [step for step in steps if step.calls]
    counts = (sum(s.calls for s in steps), sum(s.input_tokens for s in steps), sum(s.output_tokens for s in steps))
    if spec is None or price(spec, 1, 1) is None:
        return Estimate(name, *counts, None, None)
    likely = at_limit = 0.0
    for count, read, written in steps:  # Call by call, since a long prompt can have a price of its own.
        likely += count * (price(spec, read // count, written // count) or 0.0)
        at_limit += count * (price(spec, read // count, spec.output_limit) or 0.0)
    return Estimate(name, *counts, likely, at_limit)
