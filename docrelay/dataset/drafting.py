"""An environment made from a user's files, with plain edits or with a model's drafts."""

import re
from collections.abc import Sequence

from pydantic import BaseModel, Field, ValidationError

from docrelay.core.files import AnyFiles, as_bytes
from docrelay.core.jsonl import Json
from docrelay.core.names import stays_inside
from docrelay.dataset.checks import TAGS
from docrelay.dataset.environment import DISTRACTOR_FOLDER, Environment, to_field

START = "basic_state"
# By domain: an edit's name, and what to do to each file going forward and coming back.
_PLAIN_BINARY_EDITS = {
    "docx": (
        "numbered",
        "begin every paragraph of the body that has text with its number and `| `",
        "remove the number and `| ` with which paragraphs of the body begin",
    ),
    "xlsx": (
        "marked",
        "put `> ` before the text of every cell that holds text and no formula",
        "remove the one `> ` with which the text of cells begins",
    ),
    "pptx": ("reversed", "put the slides in the opposite order", "put the slides in the opposite order"),
    "image": ("mirrored", "mirror the picture from left to right", "mirror the picture from left to right"),
    "audio": ("reversed", "make the sound play backwards", "make the sound play backwards"),
}


class Draft(BaseModel):
    name: str
    files: list[str] = Field(min_length=1)
    tags: list[str] = []
    forward: str = Field(min_length=1)
    backward: str = Field(min_length=1)


def plain_drafts(names: Sequence[str]) -> list[Draft]:
    """Edits that fit any text, so that a new environment can be relayed at once. They ask little of a model."""
    listed = ", ".join(names)
    return [
        Draft(
            name="numbered",
            files=list(names),
            tags=["string_manipulation"],
            forward=f"Reviewers want to cite lines. In {listed}, begin every line with its number and `| `.",
            backward=f"In {listed}, every line begins with a number and `| `. Remove those, and nothing else.",
        ),
        Draft(
            name="in_parts",
            files=[f"{name}.part*" for name in names],
            tags=["split_and_merge"],
            forward=f"Our upload form takes only small files. Cut each of {listed} between lines into three parts of "
            "about equal length, named like the file plus .part1, .part2 and .part3. Add and change nothing.",
            backward=f"Join the .part files in the order of their numbers into {listed}, with nothing between them.",
        ),
    ]


def plain_binary_drafts(domain: str, names: Sequence[str]) -> list[Draft]:
    """An edit that fits any file of a binary domain. For a domain from another package there is none."""
    if domain not in _PLAIN_BINARY_EDITS:
        return []
    name, *changes = _PLAIN_BINARY_EDITS[domain]
    forward, backward = (f"In {', '.join(names)}, {change}. Change nothing else." for change in changes)
    return [Draft(name=name, files=list(names), tags=["format_knowledge"], forward=forward, backward=backward)]


def usable_drafts(answer: Json | None) -> list[Draft]:
    """The well-formed pairs of a model's answer."""
    edits = (answer or {}).get("edits")
    drafts = []
    for edit in edits if isinstance(edits, list) else []:
        try:
            draft = Draft.model_validate(edit)
        except ValidationError:
            continue
        if all(map(stays_inside, draft.files)):
            drafts.append(draft)
    return drafts


def assemble(
    sample_id: str,
    domain: str,
    seed: AnyFiles,
    distractors: AnyFiles,
    drafts: Sequence[Draft],
    metadata: Json,
) -> Environment:
    named: dict[str, Draft] = {}
    for number, draft in enumerate(drafts, 1):
        name = re.sub(r"\W+", "_", draft.name.lower()).strip("_")[:40] or "edit"
        named[f"{name}_{number}" if name in named or name == START else name] = draft
    forward = [_prompt(f"to_{name}", name, draft.forward) for name, draft in named.items()]
    states = [{"state_id": START, "context": list(seed), "solution_folder": START, "prompts": forward}]
    states += [
        {
            "state_id": name,
            "context": draft.files,
            "solution_folder": name,
            "semantic_operations": [tag for tag in draft.tags if tag in TAGS],
            "prompts": [_prompt(f"from_{name}", START, draft.backward)],
        }
        for name, draft in named.items()
    ]
    folders = {START: seed, DISTRACTOR_FOLDER: distractors}
    files = {
        f"{folder}/{name}": to_field(as_bytes(text)) for folder in folders for name, text in folders[folder].items()
    }
    names = {"sample_id": sample_id, "sample_type": domain, "sample_name": ", ".join(seed)}
    return Environment.from_row(
        names | {"states": states, "metadata": {"start_state": START} | metadata, "files": files}
    )


def _prompt(prompt_id: str, target: str, text: str) -> Json:
    return {"prompt_id": prompt_id, "target_state": target, "prompt": text}
