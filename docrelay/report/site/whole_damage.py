"""All the damage of a relay's steps. A row keeps only some entries and clips long values, so those are listed anew."""

from collections.abc import Mapping
from typing import NamedTuple

from docrelay.core.errors import InputError, ScorerFailure
from docrelay.core.files import AnyFiles
from docrelay.dataset.environment import Environment
from docrelay.grading.grader import Grader
from docrelay.results.rows import StepRow
from docrelay.scoring.damage import Entry
from docrelay.scoring.reference import MAX_DAMAGE

# Of a changed value. A longer one is shown from just before its first change.
_MOST_CHARACTERS = 20_000
_RELISTED = "Listed by this version of docrelay. The score is the run's own; docrelay rescore renews it."


class Listing(NamedTuple):
    entries: list[Entry]
    is_whole: bool = True
    note: str = ""


def whole_damage(
    rows: Mapping[int, StepRow], documents: Mapping[int, AnyFiles], environment: Environment | None, grader: Grader
) -> dict[int, Listing]:
    """By step, for the rows that have a damage list."""
    kept = {k: row.damage for k, row in rows.items() if row.damage is not None}
    if environment is None:
        return {k: _as_kept(entries, "the folder does not store its environments") for k, entries in kept.items()}
    listings: dict[int, Listing] = {}

    def list_again(k: int) -> None:
        # A step that came back under the wrong names counts as all lost, whatever its files hold.
        files = {} if rows[k].evaluation.get("candidate_records") == 0 else documents[k]
        try:
            entries, counts = grader.whole_damage(environment, files, _MOST_CHARACTERS)
        except (InputError, ScorerFailure) as error:
            listings[k] = _as_kept(kept[k], str(error))
        else:
            is_as_scored = counts == rows[k].evaluation.get("damage_counts")
            listings[k] = Listing(entries, note="" if is_as_scored else _RELISTED)

    for k, entries in kept.items():
        if len(entries) >= MAX_DAMAGE or any(map(_is_clipped, entries)) or _is_from_first_release(entries):
            list_again(k)
    # Steps can be set against each other only if one parser has worded them all.
    if any(_are_worded_differently(kept[k], listing.entries) for k, listing in listings.items()):
        for k in kept.keys() - listings.keys():
            list_again(k)
    return {k: listings.get(k, Listing(entries)) for k, entries in kept.items()}


def _as_kept(entries: list[Entry], cause: str) -> Listing:
    if len(entries) < MAX_DAMAGE:
        return Listing(entries)
    return Listing(entries, False, f"These are the {len(entries)} entries that the row keeps. For the rest, {cause}.")


def _is_clipped(entry: Entry) -> bool:
    values = [str(entry.get(side, "")) for side in ("before", "after")]
    return entry.get("kind") == "changed" and any(value.startswith("…") or value.endswith("…") for value in values)


def _is_from_first_release(entries: list[Entry]) -> bool:
    """Its entries name no file."""
    return bool(entries) and not any("file" in entry for entry in entries)


def _are_worded_differently(kept: list[Entry], whole: list[Entry]) -> bool:
    listed = set(map(str, whole))
    return any(str(entry) not in listed for entry in kept if not _is_clipped(entry))
