"""What the judge may look at for one unit, and the tools that it looks with."""

import json
import posixpath
import threading
from collections.abc import Sequence

from pydantic import BaseModel, Field, ValidationError

from docrelay.core.errors import InputError, ScorerFailure, unknown_name
from docrelay.core.files import AnyFiles, as_bytes
from docrelay.core.jsonl import Json
from docrelay.editors.toolbox import Answer
from docrelay.editors.tools import describe
from docrelay.engine.services import Services
from docrelay.grading import pages
from docrelay.grading.plain_text import extension, read_as_text
from docrelay.models.messages import Image, ToolDefinition
from docrelay.suites.deliverbench.documents import Documents
from docrelay.suites.deliverbench.events import SOURCE
from docrelay.suites.deliverbench.project import DELIVERABLES, Project, folder_of, under, within
from docrelay.suites.deliverbench.responders import sha256
from docrelay.suites.deliverbench.rubric import FINAL

ROOT = "output/"
SUBMISSION = f"{ROOT}submission/"
_CHARACTERS_A_CALL, _PAGES_A_CALL = 40_000, 4


def build_view(
    project: Project, unit: str, workspace: AnyFiles, receipts: Sequence[Json], undone: Sequence[str] = ()
) -> dict[str, str | bytes]:
    """`workspace` is as the unit's stage left it. `undone` are the read-only files that the agent tried to change."""
    stages = project.stages_up_to(unit)
    places = {folder_of(unit): "submission/", SOURCE: "sources/"}
    places |= {folder_of(stage): f"history/{stage}/" for stage in stages if stage != unit}
    view: dict[str, str | bytes] = {}
    for folder, place in places.items():
        view |= within(place, under(folder, workspace))
    manifest = {"evaluation_unit": unit, "workspace_paths": places, "files": inventory(view)}
    records: dict[str, object] = {
        "evaluation_manifest.json": manifest | project.units[unit].mappings,
        "source_catalog.json": _catalog(project, workspace, receipts),
    }
    for number, receipt in enumerate(receipts, 1):
        records[f"response_receipts/{number:02}_{receipt['stage']}.json"] = receipt
    if len(stages) == len(project.stages):
        records["final_directory_inventory.json"] = inventory(under(DELIVERABLES, workspace))
    if unit != FINAL and project.stages[unit].protected_history:
        folders = tuple(map(folder_of, project.stages[unit].protected_history))
        changed = [name for name in undone if name.startswith(folders)]
        observation = {"folders": folders, "hashes_kept": not changed, "changed_and_put_back": changed}
        records[f"observations/{unit}_readonly_history.json"] = observation
    view |= {name: json.dumps(record, ensure_ascii=False, indent=1) for name, record in records.items()}
    view["instructions/project.md"] = project.background
    view |= {f"instructions/{stage}.md": project.stages[stage].assignment for stage in stages}
    return within(ROOT, dict(sorted(view.items())))


def inventory(files: AnyFiles) -> list[Json]:
    return [{"path": name, "type": "file", "sha256": sha256(files[name])} for name in sorted(files)]


def _catalog(project: Project, workspace: AnyFiles, receipts: Sequence[Json]) -> list[Json]:
    arrivals = {name: stage for stage in reversed(list(project.stages)) for name in project.stages[stage].released}
    arrivals = {name: receipt["stage"] for receipt in receipts for name in receipt["outputs"]} | arrivals
    return [
        entry | {"path": f"sources/{entry['path']}", "visible_from": arrivals.get(SOURCE + entry["path"])}
        for entry in inventory(under(SOURCE, workspace))
    ]


class _ReadDocument(BaseModel):
    """Return the text of a Word, Excel, PowerPoint, PDF or text file, with the place of each paragraph or cell.
    A long one comes in parts: give the offset that the last part named."""

    path: str
    offset: int = Field(default=0, ge=0)


class _ViewPages(BaseModel):
    """Show up to four pages of a document, workbook, deck or PDF as they would be printed, or show a picture."""

    path: str
    first_page: int = Field(default=1, ge=1)


class Viewer:
    """The judge's own tools. The batches of a unit share one, so a file is converted once."""

    def __init__(self, view: AnyFiles, services: Services, *, renders: bool) -> None:
        self.files, self.renders, self._services = view, renders, services
        self.documents = Documents(view, services.grader)
        self._tools: dict[str, type[_ReadDocument | _ViewPages]] = {"read_document": _ReadDocument}
        if renders:
            self._tools["view_pages"] = _ViewPages
        self._pdfs: dict[str, bytes] = {}
        self._converting = threading.Lock()

    @property
    def definitions(self) -> Sequence[ToolDefinition]:
        return describe(self._tools)

    def call(self, name: str, arguments: Json) -> Answer:
        try:
            if name not in self._tools:
                raise unknown_name("tool", name[:100], self._tools)
            asked = self._tools[name].model_validate(arguments)
            if isinstance(asked, _ViewPages):
                return self._show(self._existing(asked.path), asked.first_page)
            return self._read(self._existing(asked.path), asked.offset)
        except ValidationError as error:
            fault = error.errors()[0]
            return Answer(f"Error: malformed arguments: {fault['loc'][0]}: {fault['msg']}", failed=True)
        except (InputError, ScorerFailure) as error:
            return Answer(f"Error: {error}", failed=True)

    def _existing(self, path: str) -> str:
        name = posixpath.normpath(path).lstrip("/").removeprefix("workspace/")
        name = ROOT + name.removeprefix(ROOT)
        if name not in self.files:
            raise unknown_name("file", name[:200], self.files)
        return name

    def _read(self, name: str, offset: int) -> Answer:
        if self.renders and extension(name) in pages.OTHER_OFFICE:
            reading = self._services.grader.in_worker(read_as_text, "converted.pdf", self._pdf(name))
        else:
            reading = self.documents.read(name)
        if reading.status == "invalid":
            raise InputError(f"{name} cannot be read as text: {reading.text}")
        end = offset + _CHARACTERS_A_CALL
        more = (
            f"\n[{len(reading.text) - end:,} characters follow, from offset {end}.]" if len(reading.text) > end else ""
        )
        return Answer(reading.text[offset:end] + more or "There is no text.")

    def _show(self, name: str, first: int) -> Answer:
        grader = self._services.grader
        if extension(name) in pages.PICTURES:
            first, drawn = 1, grader.in_worker(pages.draw_picture, as_bytes(self.files[name]))
        else:
            drawn = grader.in_worker(pages.draw_pdf, self._pdf(name), first, _PAGES_A_CALL)
        if not drawn.pictures:
            raise InputError(f"{name} has {drawn.total} pages")
        images = tuple(Image("image/png", picture) for picture in drawn.pictures)
        return Answer(f"{name}: pages {first} to {first + len(images) - 1} of {drawn.total} follow.", images=images)

    def _pdf(self, name: str) -> bytes:
        data = as_bytes(self.files[name])
        if extension(name) == ".pdf":
            return data
        if extension(name) not in pages.CONVERTIBLE:
            raise InputError(f"{name} has no pages; use read_document")
        with self._converting:
            if name not in self._pdfs:
                self._pdfs[name] = pages.to_pdf(name, data, self._services.options.unsafe_no_sandbox)
            return self._pdfs[name]
