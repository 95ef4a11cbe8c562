"""The report's tables as the site shows them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json
from docrelay.core.rounding import rounded
from docrelay.report.analysis import Analysis
from docrelay.report.formats import records
from docrelay.report.tables.base import Table
from docrelay.report.tables.paired import paired_tables

_NEIGHBOURS = (
    "Ahead of the next: the two runs are compared relay by relay, as by docrelay compare. "
    "The lead counts as real if its 95% interval, in brackets, leaves out 0."
)
_APART = (
    "These scores stand on their own. A rank is given only among finished runs of real models "
    "that share a dataset, scorer, protocol and length."
)
# A table that holds none of these figures has nothing to show.
_SUBJECT = {"fidelity": "fidelity"}


def shown_table(table: Table, *, whole: bool) -> Json:
    """A column with no figure in it is left out, and a note names it."""
    grid = table.grid(whole=whole)
    places = range(len(grid.header))
    empty = [place for place in places if grid.rows and all(row[place] == "-" for row in grid.rows)]
    kept = [place for place in places if place not in empty]
    notes = list(table.notes)
    if empty:
        notes.append(f"Not known here, and so left out: {', '.join(grid.header[place] for place in empty)}.")
    return {
        "name": table.name,
        "title": table.title,
        "header": [grid.header[place] for place in kept],
        "rows": [[row[place] for place in kept] for row in grid.rows],
        "text_columns": [new for new, place in enumerate(kept) if place in grid.text_columns],
        "notes": notes,
        "signatures": table.signatures,
    }


def rankings(analysis: Analysis, tables: Sequence[Table]) -> Iterator[Json]:
    for table in (table for table in tables if table.name == "ranking"):
        assert table.brief is not None
        if "rank" not in table.brief:
            yield shown_table(replace(table, notes=[_APART, *table.notes]), whole=False)
        elif len(table.frame) == 1:
            yield shown_table(table, whole=False)
        else:
            leads = [_lead(analysis, *names) for names in pairwise(table.frame["model"])]
            brief = table.brief.assign(ahead_of_the_next=[*leads, ""])
            yield shown_table(replace(table, brief=brief, notes=[_NEIGHBOURS, *table.notes]), whole=False)


def other_tables(tables: Sequence[Table]) -> Iterator[Json]:
    """One that has nothing to show is given without rows, so that the site can say why."""
    for table in tables:
        if table.name == "ranking" or not (len(table.frame) or table.notes):
            continue
        if table.name in _SUBJECT and table.frame[_SUBJECT[table.name]].isna().all():
            yield shown_table(replace(table, frame=table.frame.iloc[:0], notes=table.notes[1:]), whole=True)
        else:
            yield shown_table(table, whole=table.name in ("edits", "domains"))


def _lead(analysis: Analysis, first: str, second: str) -> str:
    try:
        [overall] = records(paired_tables(analysis, first, second)[0].frame)
    except InputError:
        return "cannot be paired"
    if overall["low"] is None:
        return "one environment cannot tell"
    lead, low, high = (rounded(overall[key]) for key in ("difference", "low", "high"))
    return f"{'yes' if overall['low'] > 0 else 'too close to tell'}: {lead} ({low} to {high})"
