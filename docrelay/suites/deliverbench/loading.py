"""Reading projects from a folder or from the hub. Whatever is lacking is named, with its file."""

import hashlib
import logging
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from docrelay.core.errors import InputError
from docrelay.core.files import as_bytes, read_files
from docrelay.core.jsonl import decode_object
from docrelay.dataset.hub import download_folder
from docrelay.dataset.loading import HUB
from docrelay.editors.workspace import check_files
from docrelay.suites.deliverbench import events
from docrelay.suites.deliverbench.events import SOURCE, AnyEvent
from docrelay.suites.deliverbench.project import OPENING, Project, Script, Stage, Unit, under, within
from docrelay.suites.deliverbench.rubric import FINAL, Rubric
from docrelay.suites.options import STARTER
from docrelay.suites.protocol import Case, Data

log = logging.getLogger(__name__)

REPOSITORY = "deliverbench/DeliverBench"
REVISION = "aa86e34dd21c29578b0bb0e7aed1a25fc184b423"
_SETTINGS = "deliverbench.json"
_MOST_FAULTS = 12
Model = TypeVar("Model", bound=BaseModel)
Incompatible = list[list[str]]


class _Kickoff(BaseModel):
    instruction: str | list[str] = "instruction.md"
    instructions: list[str] = []

    @property
    def files(self) -> list[str]:
        return self.instructions or ([self.instruction] if isinstance(self.instruction, str) else self.instruction)


class _Settings(BaseModel):
    schema_version: Literal[1, 2]
    steps: list[Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][\w-]*$")]] = Field(min_length=1)
    final_step: str
    scoring: Literal["flat_integer"]
    tests_dir: str
    language: str = "zh"
    incompatible_hits: dict[str, Incompatible] = {}
    kickoff: _Kickoff | None = None


class _Contract(BaseModel):
    positive_denominator: int
    incompatible_hits: Incompatible
    protected_history: dict[str, list[str]] = {}


class _LastContract(_Contract):
    final_positive_denominator: int
    final_incompatible_hits: Incompatible
    final_rubric_sources: Any
    source_groups: Any


def load(input_path: str | Path, revision: str | None) -> Data[Project]:
    if input_path == HUB:
        folder = download_folder(REPOSITORY, "projects/*", revision or REVISION)
        source, revision = REPOSITORY, folder.name
    else:
        folder = Path(__file__).with_name("starter") if input_path == STARTER else Path(input_path).expanduser()
        source = folder.resolve().name
    found = sorted(folder.resolve().rglob(_SETTINGS))
    if not found:
        raise InputError(
            f"{folder} is no folder with a task/{_SETTINGS} under it. Give --input_path a copy of {REPOSITORY}, "
            "one project with its archive unpacked, `huggingface`, or `starter` for the bundled project."
        )
    return Data([_TaskFolder(path.parent).case() for path in found], source, revision)


class _TaskFolder:
    def __init__(self, path: Path) -> None:
        _refuse_links_out(path)
        self._path, self._files = path, read_files([path])

    def case(self) -> Case[Project]:
        root = self._path.parent if self._path.name == "task" else self._path
        hashes = {name: hashlib.sha256(as_bytes(content)).hexdigest() for name, content in self._files.items()}
        _check_sums(root / "SHA256SUMS", hashes)
        listing = "".join(f"{hashes[name]}  {name}\n" for name in sorted(hashes))
        project = self._project()
        steps = (OPENING, *project.units) if project.has_opening else tuple(project.units)
        return Case(root.name, root.name, hashlib.sha256(as_bytes(listing)).hexdigest(), project, steps)

    def _project(self) -> Project:
        settings = self._json(_SETTINGS, _Settings)
        steps, tests = settings.steps, settings.tests_dir
        if len({*steps, OPENING, FINAL}) != len(steps) + 2 or settings.final_step != steps[-1]:
            raise self._fault(_SETTINGS, "steps must name each stage once, and final_step must be the last")
        all_events = self._events(settings)
        stages, units = {}, {}
        for step in steps:
            folder = f"{tests}/steps/{step}/"
            contract = self._json(folder + "runtime_contract.json", _Contract)
            apart = [*settings.incompatible_hits.get(step, []), *contract.incompatible_hits]
            units[step] = self._unit(step, folder, contract.positive_denominator, apart, {})
            released = within(SOURCE, under(f"steps/{step}/workdir/release_materials/", self._files))
            if step == steps[0]:
                released = within(SOURCE, under("environment/data/source/", self._files)) | released
            own_events = [event for event in all_events if event.stage == step]
            protected = contract.protected_history.get(step, [])
            stages[step] = Stage(self._text(f"steps/{step}/instruction.md"), released, own_events, protected)
        last = self._json(folder + "runtime_contract.json", _LastContract)
        apart = [*settings.incompatible_hits.get(FINAL, []), *last.final_incompatible_hits]
        mappings = last.model_dump(include={"final_rubric_sources", "source_groups"})
        units[FINAL] = self._unit(FINAL, folder + "final_", last.final_positive_denominator, apart, mappings)
        self._check_sources(stages)
        script = f"{tests}/scripted.json"
        return Project(
            background="\n\n".join(self._text(name) for name in (settings.kickoff or _Kickoff()).files),
            has_opening=settings.kickoff is not None,
            language="zh" if settings.language.lower().startswith("zh") else "en",
            stages=stages,
            units=units,
            judge_instruction=self._text(f"{tests}/judge_instruction.md"),
            facts=dict(self._facts(all_events)),
            hidden=under("responses/", self._files),
            reference=under("solution/reference/", self._files),
            script=self._json(script, Script) if script in self._files else None,
        )

    def _unit(self, name: str, prefix: str, denominator: int, apart: Incompatible, mappings: dict[str, Any]) -> Unit:
        file = prefix + "rubric.json"
        rubric = self._json(file, Rubric)
        if rubric.evaluation_unit != name:
            raise self._fault(file, f"its evaluation_unit is {rubric.evaluation_unit}, not {name}")
        if rubric.denominator != denominator:
            cause = f"its positive weights come to {rubric.denominator}, but runtime_contract.json says {denominator}"
            raise self._fault(file, cause)
        unknown = {criterion for ids in apart for criterion in ids} - {criterion.id for criterion in rubric.criteria}
        if unknown:
            raise self._fault(file, f"it lacks {', '.join(sorted(unknown))}, which incompatible_hits names")
        return Unit(rubric, self._text(prefix + "task_prompt.md"), apart, mappings)

    def _events(self, settings: _Settings) -> list[AnyEvent]:
        file = "responses/config.json"
        if settings.schema_version == 1 and file not in self._files:
            return []
        found = self._json(file, events.Responses).events
        for event in found:
            if event.stage not in settings.steps:
                raise self._fault(file, f"the event {event.id} is for the stage {event.stage}, which is not in steps")
        return found

    def _facts(self, all_events: list[AnyEvent]) -> Iterator[tuple[str, Any]]:
        for event in all_events:
            if isinstance(event, events.Questions):
                yield event.id, self._json(f"responses/{event.facts_file}", events.Answers)
            elif isinstance(event, events.Dedup):
                yield event.id, self._json(f"responses/{event.case_snapshot_file}", events.Snapshot)
            elif isinstance(event, events.Catalog):
                holdings = self._json(f"responses/{event.catalog_file}", events.Holdings)
                for fact in holdings.facts:
                    fact.files = {posixpath.normpath(hidden): output for hidden, output in fact.files.items()}
                    for hidden in fact.files:
                        self._bytes(f"responses/{hidden}")
                yield event.id, holdings

    def _check_sources(self, stages: dict[str, Stage]) -> None:
        sources: dict[str, str | bytes] = {}
        for step, stage in stages.items():
            for name, content in stage.released.items():
                if sources.setdefault(name, content) != content:
                    raise self._fault(f"steps/{step}", f"it would replace {name}, which is already released")
        try:
            check_files(sources)
        except InputError as error:
            raise InputError(f"the sources of {self._path}: {error}") from None

    def _bytes(self, name: str) -> bytes:
        content = self._files.get(posixpath.normpath(name))
        if content is None:
            raise self._fault(name, "the project lacks this file")
        return as_bytes(content)

    def _text(self, name: str) -> str:
        try:
            return self._bytes(name).decode("utf-8-sig").replace("\r\n", "\n").strip()
        except UnicodeDecodeError:
            raise self._fault(name, "not UTF-8 text; save the file as UTF-8") from None

    def _json(self, name: str, model: type[Model]) -> Model:
        data = self._bytes(name)
        try:
            return model.model_validate(decode_object(data))
        except ValidationError as error:
            raise self._fault(name, _describe_faults(error)) from None
        except InputError as error:
            raise self._fault(name, str(error)) from None

    def _fault(self, name: str, cause: str) -> InputError:
        return InputError(f"{self._path / name}: {cause}")


def _describe_faults(error: ValidationError) -> str:
    faults = []
    for fault in error.errors()[:_MOST_FAULTS]:
        place, cause = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "missing":
            faults.append(f"the field {place} is missing")
        else:
            faults.append(f"{place}: {cause}" if place else cause)
    if error.error_count() > _MOST_FAULTS:
        faults.append(f"and {error.error_count() - _MOST_FAULTS} more")
    return "; ".join(faults)


def _refuse_links_out(folder: Path) -> None:
    """Sources are sent to models. The hub's cache is made of links, to a `blobs` folder beside its `snapshots`."""
    blobs = [parent.with_name("blobs") for parent in folder.parents if parent.name == "snapshots"]
    for path in folder.rglob("*"):
        if path.is_symlink() and not any(map(path.resolve().is_relative_to, [folder.parent, *blobs])):
            raise InputError(f"{path} is a link that leads out of the project; put the file itself there")


def _check_sums(path: Path, hashes: dict[str, str]) -> None:
    if not path.is_file():
        return
    differing = []
    for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines():
        digest, _, listed = line.partition(" ")
        name = posixpath.normpath(listed.strip().removeprefix("*"))
        is_read = name.startswith("task/") and "/." not in name
        if is_read and hashes.get(name.removeprefix("task/")) != digest.lower():
            differing.append(name)
    if differing:
        count, first = len(differing), differing[0]
        log.warning("%d files are not as %s has them, such as %s: scores may not be comparable.", count, path, first)
