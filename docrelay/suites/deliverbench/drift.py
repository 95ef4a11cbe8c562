"""The records that changed or vanished between a stage's file and its final version. No score counts them."""

from collections.abc import Iterator
from posixpath import basename

from docrelay.core.errors import InputError, ScorerFailure
from docrelay.core.files import AnyFiles, as_bytes
from docrelay.core.jsonl import Json
from docrelay.grading.grader import Grader
from docrelay.grading.plain_text import extension
from docrelay.grading.worker import file_damage
from docrelay.suites.deliverbench.project import DELIVERABLES, Project, folder_of, under
from docrelay.suites.deliverbench.rubric import FINAL

_MOST_A_FILE = 200


def drift(project: Project, workspace: AnyFiles, grader: Grader) -> list[Json]:
    """Entries as in a relay's `damage`. Each also names the stage's file that it is `from`."""
    entries: list[Json] = []
    for earlier, final in _versions(project, workspace):
        before, after = as_bytes(workspace[earlier]), as_bytes(workspace[final])
        if before == after:
            continue
        about = {"from": earlier, "file": final}
        try:
            damage = grader.in_worker(file_damage, basename(final), before, after)
        except (InputError, ScorerFailure) as error:
            entries.append(about | {"kind": "not compared", "key": str(error)})
            continue
        harmed = [entry | about for entry in damage if entry["kind"] in ("lost", "changed")]
        entries += harmed[:_MOST_A_FILE]
        if len(harmed) > _MOST_A_FILE:
            entries.append(about | {"kind": "not listed", "key": f"{len(harmed) - _MOST_A_FILE:,} more records"})
    return entries


def _versions(project: Project, workspace: AnyFiles) -> Iterator[tuple[str, str]]:
    """Each final file with the last stage's file of its own name, and of each name that `source_groups` gives it."""
    latest = {
        _plain_name(name, stage): folder_of(stage) + name
        for stage in project.stages
        for name in sorted(under(folder_of(stage), workspace))
    }
    groups = list(_groups(project.units[FINAL].mappings["source_groups"]))
    for final in sorted(under(DELIVERABLES, workspace)):
        own = _plain_name(final)
        related = {own}.union(*(group for group in groups if own in group))
        for name, earlier in latest.items():
            if related & {name, _plain_name(earlier)} and extension(name) == extension(final):
                yield earlier, DELIVERABLES + final


def _plain_name(path: str, stage: str = "") -> str:
    name = basename(path).lower()
    return name.removeprefix(f"{stage.lower()}_") if stage else name


def _groups(source_groups: object) -> Iterator[set[str]]:
    """Their shape is not documented, so a group is all the names in one item of the list or mapping."""
    for item in _items(source_groups):
        yield set(map(_plain_name, _strings(item)))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in _items(value):
        yield from _strings(item)


def _items(value: object) -> list[object]:
    if isinstance(value, dict):
        return list(value.items())
    return list(value) if isinstance(value, list | tuple) else []
