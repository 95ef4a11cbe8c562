"""DeliverBench as a suite: a project is a task, with a step for its opening, for each stage and for FINAL."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from math import ceil
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json, decode_object
from docrelay.editors.protocol import Editor
from docrelay.engine.services import Services
from docrelay.grading.plain_text import PDF_HINT, can_read_pdf
from docrelay.results.suite_rows import About, Metric
from docrelay.suites.deliverbench import stages
from docrelay.suites.deliverbench.assessing import NEEDS_JUDGE, TARGETS, labels, why_text_only
from docrelay.suites.deliverbench.controls import CONTROLS
from docrelay.suites.deliverbench.judging import BATCH
from docrelay.suites.deliverbench.loading import load
from docrelay.suites.deliverbench.project import OPENING, Project
from docrelay.suites.deliverbench.rubric import DIMENSIONS, FINAL
from docrelay.suites.deliverbench.stored import score_stored
from docrelay.suites.options import STARTER, SuiteOptions
from docrelay.suites.protocol import Case, Data, Outcome, Suite, Workload
from docrelay.suites.step import Step

log = logging.getLogger(__name__)

_MINOR = (
    *("final_delivery_quality_raw", "final_hurdle"),
    *TARGETS.values(),
    *(f"final_dimension_{name}" for name in DIMENSIONS),
)
# Guesses for a dry run: turns, and the tokens that each adds to the conversation and writes.
_TURNS_A_STAGE, _TURNS_A_BATCH, _TOKENS_ADDED, _TOKENS_WRITTEN = 12, 5, 2_000, 800


class DeliverBench(Suite[Project]):
    about = About(
        name="deliverbench",
        title="DeliverBench",
        version=1,
        credit="DeliverBench is by its authors (arXiv 2611.03412), and its projects are under CC BY 4.0.",
        metrics=[
            Metric(key="final_delivery_quality", title="final quality"),
            Metric(key="process_delivery_quality", title="process quality"),
            Metric(key="pass_rate", title="pass rate"),
            Metric(key="step_score", title="stage score"),
            *(Metric(key=key, title=key.replace("_", " "), minor=True) for key in _MINOR),
        ],
        published_tasks=3,
        notes=["This suite is unverified: it has never been run on a real project, or compared with the reference."],
    )
    takes_tools = has_workspace = True
    controls = CONTROLS

    def load(self, options: SuiteOptions) -> Data[Project]:
        data = load(options.input_path, options.dataset_revision)
        if options.input_path != STARTER and options.judge_model and not can_read_pdf():
            raise InputError(f"DeliverBench's projects have PDF files, so it needs {PDF_HINT}")
        return data

    def prepare(self, options: SuiteOptions, services: Services, editors: Mapping[str, Editor]) -> Json:
        if services.judge is None:
            are_controls = all(editor.settings.get("simulated") for editor in editors.values())
            if editors and not (are_controls and all(case.content.script for case in self.load(options).cases)):
                raise InputError(NEEDS_JUDGE)
        elif why_text_only(options):
            log.warning("The judge sees no pages, so scores are labelled text-only: %s.", why_text_only(options))
        return {"judging": ", ".join(labels(options)) or "with pages"}

    def play(self, step: Step[Project]) -> Outcome:
        return stages.play(step)

    def read_predictions(self, path: Path) -> list[tuple[str, object]]:
        return [(place, _beside(path, item)) for place, item in super().read_predictions(path)]

    def score(self, case: Case[Project], prediction: Json, options: SuiteOptions, services: Services) -> Json:
        return score_stored(case.content, prediction, options, services)

    def forecast(self, case: Case[Project], step: str) -> tuple[Workload, Workload]:
        project, nothing = case.content, Workload(0, 0, 0)
        if step == OPENING:
            return Workload(1, _TOKENS_ADDED, _TOKENS_WRITTEN), nothing
        batches = ceil(len(project.units[step].rubric.criteria) / BATCH)
        calls, read, written = _conversation(0, _TURNS_A_BATCH)
        judge = Workload(batches * calls, batches * read, batches * written)
        turns_before = (len(project.stages_up_to(step)) - 1) * _TURNS_A_STAGE
        return nothing if step == FINAL else _conversation(turns_before, _TURNS_A_STAGE), judge


def _conversation(turns_before: int, turns: int) -> Workload:
    read = sum((turns_before + turn) * _TOKENS_ADDED for turn in range(1, turns + 1))
    return Workload(turns, read, turns * _TOKENS_WRITTEN)


def _beside(predictions: Path, item: object) -> object:
    """A relative `workspace` starts from the file that names it."""
    if isinstance(item, bytes):
        with suppress(InputError):  # The row then fails alone, when it is scored.
            item = decode_object(item)
    if isinstance(item, dict) and isinstance(item.get("workspace"), str):
        return item | {"workspace": str(predictions.parent / item["workspace"])}
    return item
