"""The manifest: what a folder's rows were made with, and which relays were asked for."""

import json
from collections.abc import Collection, Iterator, Mapping
from itertools import zip_longest
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from docrelay.core.disk import replace_file
from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json, decode_object
from docrelay.results import FORMAT_VERSION
from docrelay.results.folder import ResultsFolder, check_version
from docrelay.results.rows import steps_in
from docrelay.results.suite_rows import SuiteRecord


class Rules(BaseModel):
    """The protocol. All rows of a folder share it."""

    model_config = ConfigDict(frozen=True)

    kind: Literal["relay", "single", "suite"] = "relay"
    seed: int = 0
    single_edit: bool = False
    skip_edits: list[str] = []
    keep_going: bool = False
    conversation: Literal["fresh", "continuous"] = "fresh"
    repair: int = 0
    repair_accidents: bool = False


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    rules: Rules
    # The highest of `scorer_versions`. In a manifest without those, it is the version of every domain.
    scorer_version: int = 1
    # By domain, the version of the scorer.
    scorer_versions: dict[str, int] = {}
    judge: Json | None = None
    # By model name, the editor's settings.
    models: dict[str, Json] = {}
    # By model name, then sample_id: the hash of its prompt template, where the model's settings do not cover it.
    prompt_templates: dict[str, dict[str, str]] = {}
    # By sample_id, the hash of the environment.
    environments: dict[str, str] = {}
    # By model name, then "distractors" or "no distractors", then sample_id: the round trips asked of each relay.
    plan: dict[str, dict[str, dict[str, list[int]]]] = {}
    datasets: list[Json] = []
    versions: list[dict[str, str]] = []
    # The kinds of sandbox that were in use for a model's code.
    sandboxes: list[str] = []
    # Only in a suite's folder. There `environments` and `plan` are of tasks, and `plan` counts their steps.
    suite: SuiteRecord | None = None

    @classmethod
    def load(cls, folder: ResultsFolder) -> Self | None:
        if not folder.manifest.exists():
            return None
        try:
            content = decode_object(folder.manifest.read_bytes())
            check_version(content, folder.manifest)
            return cls.model_validate(content)
        except (InputError, ValidationError) as error:
            raise InputError(f"{folder.manifest} cannot be read: {error}") from None

    def save(self, folder: ResultsFolder) -> None:
        content = self.model_dump(mode="json", exclude=None if self.suite else {"suite"})
        if not self.rules.repair_accidents:  # A run without it has the manifest that earlier releases wrote.
            del content["rules"]["repair_accidents"]
        replace_file(folder.manifest, (json.dumps(content, indent=1) + "\n").encode())

    @property
    def command(self) -> str:
        return f"docrelay suite {self.suite.about.name}" if self.suite else f"docrelay {self.rules.kind}"

    def planned_steps(self, model: str, distractors: bool) -> dict[str, list[int]]:
        """By sample_id, the steps asked of each relay."""
        samples = self.plan.get(model, {}).get(variant(distractors), {})
        return {sample: [steps_in(trips) for trips in relays] for sample, relays in samples.items()}

    def scorer_version_of(self, domain: str, in_row: int | None = None) -> int:
        """The version that scored a row of this domain. One that the row itself names comes first."""
        return self.scorer_versions.get(domain, self.scorer_version) if in_row is None else in_row

    def with_scorer_versions(self, versions: Mapping[str, int]) -> Self:
        """`versions` must name every domain that has rows in the folder."""
        highest = max(versions.values(), default=self.scorer_version)
        return self.model_copy(update={"scorer_version": highest, "scorer_versions": dict(sorted(versions.items()))})

    def extended(self, asked: Self, models_run: Collection[str], samples_run: Collection[str]) -> Self:
        """This manifest with what is now asked. What has no row or reply yet binds nothing, so a typo is forgotten."""
        if (self.suite or asked.suite) and self.command != asked.command:
            raise InputError(f"`{self.command}` wrote that folder, and this is `{asked.command}`; use another folder")
        if not models_run:
            return asked
        differences = list(self._differences(asked, models_run, samples_run))
        if differences:
            listing = "".join(f"\n  {difference}" for difference in differences[:12])
            raise InputError(f"these rows would not be comparable with the folder's; use another folder:{listing}")
        plan = {model: variants for model, variants in self.plan.items() if model in models_run}
        for model, variants in asked.plan.items():
            for name, samples in variants.items():
                known = plan.setdefault(model, {}).setdefault(name, {})
                known |= {sample: _longer(known.get(sample, []), trips) for sample, trips in samples.items()}
        changes = {
            "judge": asked.judge or self.judge,
            "models": {model: self.models[model] for model in self.models if model in models_run} | asked.models,
            "prompt_templates": self._prompt_templates_with(asked),
            "environments": self.environments | asked.environments,
            "plan": plan,
            "datasets": self.datasets + [item for item in asked.datasets if item not in self.datasets],
            "versions": self.versions + [item for item in asked.versions if item not in self.versions],
            "sandboxes": list(dict.fromkeys(self.sandboxes + asked.sandboxes)),
            "suite": self.suite.extended(asked.suite) if self.suite and asked.suite else None,
        }
        return self.model_copy(update=changes)

    def _prompt_templates_with(self, asked: Self) -> dict[str, dict[str, str]]:
        merged = dict(self.prompt_templates)
        for model, digests in asked.prompt_templates.items():
            known = merged.get(model, {})
            merged[model] = {sample: known[sample] for sample in known if sample not in asked.environments} | digests
        return merged

    def _changed_templates(self, asked: Self, model: str, samples_run: Collection[str]) -> Iterator[str]:
        before, now = self.prompt_templates.get(model, {}), asked.prompt_templates.get(model, {})
        planned = {sample for samples in self.plan.get(model, {}).values() for sample in samples}
        for sample in asked.environments:
            if sample in planned and sample in samples_run and before.get(sample) != now.get(sample):
                yield f"{model}: the prompt template for {sample} has changed"

    def _differences(self, asked: Self, models_run: Collection[str], samples_run: Collection[str]) -> Iterator[str]:
        if self.rules.kind != asked.rules.kind:
            yield f"`docrelay {self.rules.kind}` wrote it, and this is `docrelay {asked.rules.kind}`"
        yield from _changed("--", self.rules.model_dump(exclude={"kind"}), asked.rules.model_dump(exclude={"kind"}))
        if self.suite and asked.suite:
            yield from _changed("the suite's ", self.suite.binding, asked.suite.binding)
        if self.judge and asked.judge:
            yield from _changed("--judge_model: ", self.judge, asked.judge)
        for model in models_run:
            if model in asked.models and model in self.models:
                yield from _changed(f"{model}: ", self.models[model], asked.models[model])
                yield from self._changed_templates(asked, model, samples_run)
        for sample, digest in asked.environments.items():
            if sample in samples_run and self.environments.get(sample, digest) != digest:
                yield f"the dataset's environment {sample} has changed (hash {self.environments[sample]}, now {digest})"


def refuse_a_suite(folder: ResultsFolder) -> None:
    """For the commands that work on relays alone."""
    manifest = Manifest.load(folder)
    if manifest and manifest.suite:
        raise InputError(f"`{manifest.command}` wrote {folder.path}, and this command is for relays")


def variant(distractors: bool) -> str:
    return "distractors" if distractors else "no distractors"


def _changed(prefix: str, before: Json, after: Json) -> Iterator[str]:
    as_saved: dict[str, Any] = json.loads(json.dumps(after, default=str))
    for key in before | as_saved:
        if before.get(key) != as_saved.get(key):
            yield f"{prefix}{key} was {before.get(key)!r}, now {as_saved.get(key)!r}"


def _longer(known: list[int], asked: list[int]) -> list[int]:
    return [max(pair) for pair in zip_longest(known, asked, fillvalue=0)]
