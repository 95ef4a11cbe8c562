"""A project as it is held in memory, and the layout of the workspace that it is done in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from docrelay.core.files import AnyFiles
from docrelay.core.jsonl import Json
from docrelay.suites.deliverbench.events import Answers, AnyEvent, Holdings, Snapshot
from docrelay.suites.deliverbench.rubric import FINAL, Rubric

OPENING = "opening"
CHECKPOINTS, CURRENT, DELIVERABLES = "working/checkpoints/", "working/current/", "deliverables/final/"


def folder_of(unit: str) -> str:
    """Where the work is that this unit judges."""
    return DELIVERABLES if unit == FINAL else f"{CHECKPOINTS}{unit}/"


def under(folder: str, files: AnyFiles) -> dict[str, str | bytes]:
    """The files in a folder, by their names within it."""
    return {name.removeprefix(folder): content for name, content in files.items() if name.startswith(folder)}


def within(folder: str, files: AnyFiles) -> dict[str, str | bytes]:
    return {folder + name: content for name, content in files.items()}


@dataclass(frozen=True)
class Unit:
    """What the judge needs for a stage or for FINAL. `mappings` are passed on as they are."""

    rubric: Rubric
    task_prompt: str
    incompatible_hits: Sequence[Sequence[str]]
    mappings: Json


@dataclass(frozen=True)
class Stage:
    """`released` are the static sources that arrive with it, by their names in the workspace."""

    assignment: str
    released: AnyFiles
    events: Sequence[AnyEvent]
    protected_history: Sequence[str]


class PhraseRule(BaseModel):
    """It holds if the text of `file` has all of `contains` and none of `lacks`, in any letter case."""

    file: str
    contains: list[str] = []
    lacks: list[str] = []


class Script(BaseModel):
    """`tests/scripted.json`, a file of our own: it stands in for the judge's model, so that controls need no key.

    `hits` are by unit and criterion, `faults` by a review's check. `requests` has the words that ask for each fact.
    """

    hits: dict[str, dict[str, PhraseRule]]
    faults: dict[str, PhraseRule] = {}
    requests: dict[str, list[str]] = {}


@dataclass(frozen=True)
class Project:
    """`facts` has each event's hidden facts, by its id. `hidden` has the files that a catalog can release."""

    background: str
    has_opening: bool
    language: Literal["zh", "en"]  # That of our own fixed texts.
    stages: Mapping[str, Stage]
    units: Mapping[str, Unit]
    judge_instruction: str
    facts: Mapping[str, Answers | Holdings | Snapshot]
    hidden: AnyFiles
    reference: AnyFiles
    script: Script | None

    def stages_up_to(self, unit: str) -> list[str]:
        names = list(self.stages)
        return names if unit == FINAL else names[: names.index(unit) + 1]
