"""A run from its flags to its last row: plan, check, record the manifest, relay."""

import argparse
import platform
import signal
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path

from docrelay import __version__
from docrelay.core.errors import InputError, Unscorable
from docrelay.dataset.environment import Environment
from docrelay.dataset.loading import HUB, load_dataset
from docrelay.dataset.selection import select
from docrelay.editors.protocol import Editor
from docrelay.engine.editors import build_editor
from docrelay.engine.runner import Pause, run_relays
from docrelay.engine.services import Services
from docrelay.relay.plan import Relay, plan_relays, usable_edits
from docrelay.relay.progress import ResultsLog
from docrelay.relay.step import Stepper
from docrelay.results.folder import ResultsFolder
from docrelay.results.manifest import Manifest, Rules, variant
from docrelay.scoring.reference import SCORER_VERSION

_LIBRARIES = ("openai", "genai-prices", "rapidfuzz", "lxml", "gemmi", "music21")


class Campaign(ExitStack):
    """Within `with`, `prepare` takes the lock of the folder and settles what is to be done. Only `run` makes calls."""

    def __init__(
        self,
        options: argparse.Namespace,
        folder: Path,
        rules: Rules,
        *,
        repeats: int,
        round_trips: int,
        make_editor: Callable[[str, Services], Editor] = build_editor,
    ) -> None:
        super().__init__()
        self.options, self.folder, self.rules = options, ResultsFolder(folder), rules
        self.dataset = load_dataset(options.input_path, options.dataset_revision)
        environments = select(self.dataset, options)
        # Trials of single edits are independent, so there the folder's rules do not hold which are skipped.
        asked = rules.model_copy(update={"skip_edits": options.skip_edits})
        self.left_out = {e.sample_id: "it has no edit to make" for e in environments if not usable_edits(e, asked)}
        size = {"repeats": repeats, "round_trips": round_trips}
        self.relays = [
            relay
            for environment in environments
            if environment.sample_id not in self.left_out
            for model in dict.fromkeys(options.model_names)
            for relay in plan_relays(environment, model, asked, **size, distractors=not options.skip_distractor)
        ]
        self._make_editor = make_editor

    def prepare(self) -> None:
        if not self.options.dry_run:
            self.enter_context(self.folder.writing())
        self.log = ResultsLog(self.folder, self.rules)
        self.services = self.enter_context(Services(self.options, self.folder, self.log.published_usd))
        self.editors = {
            name: self._make_editor(name, self.services) for name in dict.fromkeys(self.options.model_names)
        }
        self._manifest()  # An incomparable run is refused before any seed is parsed.
        with ThreadPoolExecutor(1) as meanwhile:
            if self.unfinished and not self.options.dry_run:
                self.services.check_clients()
                meanwhile.submit(self.services.warm_up)
            self._leave_out_unscorable()
        if not self.options.dry_run:
            self._manifest().save(self.folder)
            for environment in {id(relay.environment): relay.environment for relay in self.unfinished}.values():
                self.folder.store(environment)
            self.log.open()

    @property
    def unfinished(self) -> list[Relay]:
        return [relay for relay in self.relays if self.log.steps_left(relay)]

    @property
    def stepper(self) -> Stepper:
        return Stepper(self.log, self.services.grader, self.rules)

    def run(self) -> int:
        """Relay what is unfinished, and return the exit status."""
        if not (relays := self.unfinished):
            print(f"All {len(self.relays)} relays are done already.", file=sys.stderr)
            return 0
        budget, stopping = self.services.budget, self.services.stopping
        with _gentle_interrupt(stopping):
            pauses = run_relays(
                relays,
                self.editors,
                self.stepper,
                workers=self.options.num_workers,
                stopping=stopping,
                status=lambda: budget.summary,
            )
        _report_pauses(pauses)
        if self.left_out:
            print(f"Not run, for the reasons given at the start: {', '.join(self.left_out)}.", file=sys.stderr)
        return 130 if stopping.is_set() else 1 if pauses else 0

    def _leave_out_unscorable(self) -> None:
        """Nothing is paid for that cannot be counted."""

        def case(relay: Relay) -> tuple[str, bool]:
            return relay.environment.sample_id, bool(self.editors[relay.model].settings.get("simulated"))

        def check(environment: Environment, simulated: bool) -> str | None:
            try:
                grader.check(environment, simulated=simulated)
            except Unscorable as error:
                return str(error)
            return None

        grader, cases = self.services.grader, {case(relay): relay.environment for relay in self.unfinished}
        with ThreadPoolExecutor(8) as pool:
            causes = dict(zip(cases, pool.map(check, cases.values(), (key[1] for key in cases)), strict=True))
        self.left_out |= {sample_id: cause for (sample_id, _), cause in causes.items() if cause}
        self.relays = [relay for relay in self.relays if not causes.get(case(relay))]
        for sample_id, cause in self.left_out.items():
            print(f"Left out {sample_id}: {cause}", file=sys.stderr)
        if not self.relays:
            raise InputError("no environment is left that can be run and scored")

    def _manifest(self) -> Manifest:
        judge, source = self.services.judge, self.dataset.source
        asked = Manifest(
            rules=self.rules,
            scorer_version=SCORER_VERSION,
            judge=judge.client.spec.comparable_settings if judge else None,
            models={name: editor.settings for name, editor in self.editors.items()},
            environments={relay.environment.sample_id: relay.environment.digest for relay in self.relays},
            plan=_plan(self.relays),
            datasets=[{"source": source if source == HUB else Path(source).name, "sha256": self.dataset.sha256}],
            versions=[_versions()],
        )
        begun = set(self.log.begun(self.relays))
        stored = Manifest.load(self.folder)
        if stored is None and begun:
            raise InputError(f"{self.folder.manifest} is gone, so the folder's rows cannot be shown to be comparable")
        return (
            stored.extended(asked, {model for model, _ in begun}, {sample for _, sample in begun}) if stored else asked
        )


@cache
def _versions() -> dict[str, str]:
    return {"docrelay": __version__, "python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


def rules_from(options: argparse.Namespace, **fixed: object) -> Rules:
    flags = {name: getattr(options, name) for name in Rules.model_fields if hasattr(options, name)}
    return Rules.model_validate(flags | {"skip_edits": sorted(set(options.skip_edits))} | fixed)


def _plan(relays: list[Relay]) -> dict[str, dict[str, dict[str, list[int]]]]:
    plan: dict[str, dict[str, dict[str, list[int]]]] = {}
    for relay in relays:
        samples = plan.setdefault(relay.model, {}).setdefault(variant(relay.distractors), {})
        samples.setdefault(relay.environment.sample_id, []).append(len(relay.edits))
    return plan


def _report_pauses(pauses: list[Pause]) -> None:
    causes = Counter((pause.relay.model, pause.cause) for pause in pauses)
    for (model, cause), count in causes.most_common(12):
        samples = [p.relay.environment.sample_id for p in pauses if (p.relay.model, p.cause) == (model, cause)]
        named = ", ".join(samples[:3]) + f" and {count - 3} more" * (count > 3)
        print(f"Paused {model} on {named}: {cause}", file=sys.stderr)
    if pauses:
        print(
            f"{len(pauses)} relays are unfinished, with no score for it. The same command resumes them.",
            file=sys.stderr,
        )


@contextmanager
def _gentle_interrupt(stopping: threading.Event) -> Iterator[None]:
    """The first Ctrl-C lets the calls in flight finish, since they are paid for. The second does not wait."""

    def interrupt(*_: object) -> None:
        if stopping.is_set():
            raise KeyboardInterrupt
        stopping.set()
        print("\nStopping once the calls in flight are saved. Ctrl-C again abandons them.", file=sys.stderr)

    before = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
