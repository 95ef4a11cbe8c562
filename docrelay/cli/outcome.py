"""How a run ended, in words and as an exit status."""

import sys
from collections import defaultdict
from collections.abc import Callable

from docrelay.api.run import Interrupted, Results
from docrelay.engine.episode import Pause

_MOST_CAUSES = 12
_MOST_SAMPLES = 3


def run_to_the_end(run: Callable[[], Results], unit: str = "relays") -> int:
    """Returns the exit status, after telling what is unfinished."""
    try:
        results = run()
        status = 1 if results.paused else 0
    except Interrupted as interruption:
        results, status = interruption.results, 130
    _print_pauses(results.paused, unit)
    if results.left_out:
        print(f"Not run, for the reasons given at the start: {', '.join(results.left_out)}.", file=sys.stderr)
    return status


def _print_pauses(pauses: list[Pause], unit: str) -> None:
    groups = defaultdict(list)
    for pause in pauses:
        groups[pause.model_name, pause.cause].append(pause.sample_id)
    commonest = sorted(groups.items(), key=lambda group: len(group[1]), reverse=True)
    for (model, cause), samples in commonest[:_MOST_CAUSES]:
        named = ", ".join(sorted(samples)[:_MOST_SAMPLES])
        if len(samples) > _MOST_SAMPLES:
            named += f" and {len(samples) - _MOST_SAMPLES} more"
        print(f"Paused {model} on {named}: {cause}", file=sys.stderr)
    if pauses:
        advice = "The same command resumes them."
        print(f"{len(pauses)} {unit} are unfinished, with no score for it. {advice}", file=sys.stderr)
