"""A run of relays, from its options to its last row: plan, check, record the manifest, relay."""

import logging
import platform
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from docrelay import __version__
from docrelay.core.errors import InputError, Unscorable
from docrelay.dataset.loading import HUB
from docrelay.dataset.registry import get_domain
from docrelay.editors.protocol import Editor
from docrelay.editors.target_controls import with_targets
from docrelay.engine.batching import set_up_batches
from docrelay.engine.editors import build_editor, extra_prompt_digests, why_unsuited
from docrelay.engine.episode import Progress
from docrelay.engine.options import RunOptions
from docrelay.engine.runner import Runner
from docrelay.engine.running import run_episodes
from docrelay.engine.services import Services
from docrelay.relay.earlier_defaults import begun_on_chat_completions
from docrelay.relay.long_seeds import warn_of_long_seeds
from docrelay.relay.options import RelayOptions
from docrelay.relay.plan import Plan, Relay, make_plan
from docrelay.relay.progress import ResultsLog
from docrelay.relay.scorer_versions import current_versions, outdated_domains, rescore_in_place
from docrelay.relay.step import Stepper
from docrelay.results.environments import digest_on_resuming
from docrelay.results.folder import ResultsFolder
from docrelay.results.manifest import Manifest, variant

log = logging.getLogger(__name__)

EditorFactory = Callable[[str, RunOptions, Services], Editor]
_LIBRARIES = ("openai", "genai-prices", "rapidfuzz", "lxml", "gemmi", "music21")
_SEEDS_CHECKED_AT_ONCE = 8


@dataclass(frozen=True)
class RelayEpisode:
    """A relay as the engine sees it."""

    relay: Relay
    editor: Editor
    stepper: Stepper

    @property
    def model_name(self) -> str:
        return self.relay.model

    @property
    def sample_id(self) -> str:
        return self.relay.environment.sample_id

    @property
    def length(self) -> int:
        return self.relay.length

    def steps_left(self) -> int:
        return self.stepper.log.steps_left(self.relay)

    def advance(self) -> float | None:
        row = self.stepper.advance(self.relay, with_targets(self.editor, self.relay.environment))
        usd: float | None = row["total_usd"]
        return usd


@contextmanager
def open_run(
    options: RelayOptions, make_editor: EditorFactory = build_editor, stopping: threading.Event | None = None
) -> Iterator["RelayRun"]:
    """A run that holds its folder's lock and has settled what is to be done. A dry run takes and changes nothing."""
    plan, folder = make_plan(options), ResultsFolder(options.results_folder)
    with ExitStack() as resources:
        if not options.dry_run:
            resources.enter_context(folder.writing())
        rows = ResultsLog(folder, plan.rules)
        services = resources.enter_context(Services(options, folder, rows.published_usd, stopping))
        resources.callback(rows.close)
        services.begun_on_chat_completions = begun_on_chat_completions(rows, list(plan.relays))
        editors = {name: make_editor(name, options, services) for name in dict.fromkeys(options.model_names)}
        set_up_batches(editors, options, services)
        run = RelayRun(options, plan, rows, services, editors)
        run.prepare()
        yield run


class RelayRun:
    """Only `relay` makes calls. `left_out` gives the reason for each environment that is not run."""

    def __init__(
        self, options: RelayOptions, plan: Plan, rows: ResultsLog, services: Services, editors: Mapping[str, Editor]
    ) -> None:
        self.options, self.log, self.services, self.editors = options, rows, services, editors
        self.folder, self.rules, self.dataset = rows.folder, plan.rules, plan.dataset
        self.relays = list(plan.relays)
        self.left_out = dict(plan.left_out)
        self.rescored: list[str] = []  # The domains whose stored replies were scored again.

    @property
    def unfinished(self) -> list[Relay]:
        return [relay for relay in self.relays if self.log.steps_left(relay)]

    def prepare(self) -> None:
        self._leave_out_unsuited()
        self._manifest()  # An incomparable run is refused before any seed is parsed.
        stored = Manifest.load(self.folder)
        outdated = outdated_domains(self.log, stored) if stored else []
        with ThreadPoolExecutor(1) as meanwhile:
            if self.unfinished and not self.options.dry_run:
                self.services.check_clients()
                meanwhile.submit(self.services.warm_up)
            self._leave_out_unscorable()
        warn_of_long_seeds(self.unfinished, self.editors)
        if self.options.dry_run:
            if outdated:
                log.warning("A run would rescore the stored replies of %s first, with no call.", ", ".join(outdated))
            return
        if stored and outdated:
            self.rescored = rescore_in_place(self.log, stored, outdated, self.services, self.dataset.environments)
        self._with_sandbox(self._manifest()).save(self.folder)
        environments = {relay.environment.sample_id: relay.environment for relay in self.unfinished}
        for environment in environments.values():
            self.folder.store(environment)
        self.log.open(self.services.stop)

    def relay(self, on_progress: Callable[[Progress], object]) -> Runner:
        """Run what is unfinished. The runner that is returned tells how that ended."""
        stepper = Stepper(self.log, self.services.grader, self.rules)
        episodes = [RelayEpisode(relay, self.editors[relay.model], stepper) for relay in self.unfinished]
        if not episodes:
            log.info("All %d relays are done already.", len(self.relays))
        return run_episodes(episodes, self.editors, self.options, self.services, on_progress)

    def _leave_out_unsuited(self) -> None:
        """An editor that is written for text is never handed bytes."""
        suited = []
        unsuited: dict[tuple[str, str], list[str]] = {}
        for relay in self.relays:
            cause = why_unsuited(self.editors[relay.model], relay.environment, relay.edits, relay.distractors)
            if cause is None:
                suited.append(relay)
            else:
                unsuited.setdefault((relay.environment.sample_id, cause), []).append(relay.model)
        for (sample_id, cause), models in unsuited.items():
            reason = f"for {', '.join(dict.fromkeys(models))}, {cause}"
            earlier = self.left_out.get(sample_id)
            self.left_out[sample_id] = f"{earlier}; {reason}" if earlier else reason
        self.relays = suited

    def _leave_out_unscorable(self) -> None:
        """Nothing is paid for that cannot be counted."""
        grader = self.services.grader

        def case(relay: Relay) -> tuple[str, bool]:
            return relay.environment.sample_id, bool(self.editors[relay.model].settings.get("simulated"))

        def obstacle(relay: Relay) -> str | None:
            try:
                grader.check(relay.environment, simulated=case(relay)[1])
            except Unscorable as error:
                return str(error)
            return None

        cases = {case(relay): relay for relay in self.unfinished}
        with ThreadPoolExecutor(_SEEDS_CHECKED_AT_ONCE) as pool:
            obstacles = dict(zip(cases, pool.map(obstacle, cases.values()), strict=True))
        self.left_out |= {sample_id: cause for (sample_id, _), cause in obstacles.items() if cause}
        self.relays = [relay for relay in self.relays if not obstacles.get(case(relay))]
        for sample_id, cause in self.left_out.items():
            log.warning("Left out %s: %s", sample_id, cause)
        if not self.relays:
            sample_id, cause = next(iter(self.left_out.items()))
            raise InputError(f"no environment is left that can be run and scored ({sample_id}: {cause})")

    def _with_sandbox(self, manifest: Manifest) -> Manifest:
        """The kinds differ in what a script can do, so a run that has scripts or tests records its own."""
        has_tools = any("agent_tools" in self.editors[relay.model].settings for relay in self.unfinished)
        examiners = [get_domain(name).examiner for name in {r.environment.sample_type for r in self.unfinished}]
        has_tests = any(examiner and not examiner.needs_judge for examiner in examiners)
        kind = self.services.sandbox_kind if has_tools or has_tests else None
        if kind is None or kind in manifest.sandboxes:
            return manifest
        if manifest.sandboxes:
            log.warning(
                "The sandbox is now %s, and was %s: some scripts may fare otherwise.", kind, manifest.sandboxes[-1]
            )
        return manifest.model_copy(update={"sandboxes": [*manifest.sandboxes, kind]})

    def _manifest(self) -> Manifest:
        judge, source = self.services.judge, self.dataset.source
        environments = {relay.environment.sample_id: relay.environment for relay in self.relays}
        domains = {sample: environment.sample_type for sample, environment in environments.items()}
        asked = Manifest(
            rules=self.rules,
            judge=judge.client.settings if judge else None,
            models={name: editor.settings for name, editor in self.editors.items()},
            prompt_templates={
                name: extra_prompt_digests(editor, environments) for name, editor in self.editors.items()
            },
            environments={sample: environment.digest for sample, environment in environments.items()},
            plan=_round_trips_asked(self.relays),
            datasets=[{"source": source if source == HUB else Path(source).name, "sha256": self.dataset.sha256}],
            versions=[_versions()],
        )
        begun = self.log.begun(self.relays)
        stored = Manifest.load(self.folder)
        versions = current_versions({*self.log.scorer_versions, *domains.values()}, stored)
        if stored is None and begun:
            raise InputError(f"{self.folder.manifest} is gone, so the folder's rows cannot be shown to be comparable")
        if stored is None:
            return asked.with_scorer_versions(versions)
        models_run, samples_run = {model for model, _ in begun}, {sample for _, sample in begun}
        if self.services.batches:  # With other settings, what a batch brings would answer no request.
            models_run |= {batch.model_name for batch in self.services.batches.batches()}
        for sample, recorded in stored.environments.items():
            if sample in samples_run and sample in environments:
                asked.environments[sample] = digest_on_resuming(self.folder, recorded, environments[sample])
        return stored.extended(asked, models_run, samples_run).with_scorer_versions(versions)


@cache
def _versions() -> dict[str, str]:
    return {"docrelay": __version__, "python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


def _round_trips_asked(relays: list[Relay]) -> dict[str, dict[str, dict[str, list[int]]]]:
    plan: dict[str, dict[str, dict[str, list[int]]]] = {}
    for relay in relays:
        samples = plan.setdefault(relay.model, {}).setdefault(variant(relay.distractors), {})
        samples.setdefault(relay.environment.sample_id, []).append(len(relay.edits))
    return plan
