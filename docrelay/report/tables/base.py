"""A table of a report: tidy figures for programs, and cells of text for people."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import pandas as pd

from docrelay.core.jsonl import Json
from docrelay.core.rounding import rounded
from docrelay.report.runs import Run

# Whole numbers, though a column that can be unknown holds them as floats.
_COUNTS = ("rank", "shortcuts", "lenient", "harmed_distractors")
_HEADINGS = {
    "rs": "RS@k",
    "rs_verified": "verified",
    "f1": "F1",
    "sample_id": "environment",
    "low": "95% interval",
    "usd": "USD",
}


class Signed(Protocol):
    """A run of relays, or of a suite."""

    @property
    def label(self) -> str: ...

    @property
    def signature(self) -> str: ...


@dataclass(frozen=True)
class Grid:
    header: list[str]
    rows: list[list[str]]
    text_columns: list[int]


@dataclass
class Table:
    """`brief` is a shorter view of `frame`, shown to people unless they ask for this table by name."""

    name: str
    title: str
    frame: pd.DataFrame
    runs: Sequence[Signed]
    notes: list[str] = field(default_factory=list)
    brief: pd.DataFrame | None = None

    @property
    def signatures(self) -> list[str]:
        """One line, or one for each set of runs that share a signature."""
        holders = defaultdict(list)
        for run in self.runs:
            holders[run.signature].append(run.label)
        if len(holders) == 1:
            return list(holders)
        return [f"{line} ({', '.join(names)})" for line, names in holders.items()]

    def grid(self, *, whole: bool = False) -> Grid:
        frame = self.frame if whole or self.brief is None else self.brief
        labels = {run.label for run in self.runs}
        columns: list[tuple[str, list[str], bool]] = []
        for name in frame.columns.drop(["simulated", "signature", "high"], errors="ignore"):
            values = frame[name]
            cells = [cell(name, value) for value in values.tolist()]
            if cells and not any(cells):
                continue
            if name == "model" and "simulated" in frame:
                cells = [
                    f"{text} (simulated)" if flag else text for text, flag in zip(cells, frame.simulated, strict=True)
                ]
            elif name == "low":
                highs = [cell("high", value) for value in frame["high"].tolist()]
                cells = ["-" if low == "-" else f"{low} to {high}" for low, high in zip(cells, highs, strict=True)]
            heading = _HEADINGS.get(name, name.replace("_", " ").replace("usd", "USD").replace("rs ", "RS "))
            is_text = any(isinstance(value, str) for value in values)
            # A label in a column's name is a model's, and stays as it is.
            columns.append((name if name in labels else heading, cells, is_text))
        return Grid(
            [heading for heading, _, _ in columns],
            [list(row) for row in zip(*(cells for _, cells, _ in columns), strict=True)],
            [place for place, (_, _, is_text) in enumerate(columns) if is_text],
        )


def frame_of(runs: Iterable[Run], rows: Callable[[Run], Iterable[Json]]) -> pd.DataFrame:
    """The rows of each run, with what must go wherever a figure goes."""
    records = [
        {"model": run.name, "simulated": run.simulated} | row | {"signature": run.signature}
        for run in runs
        for row in rows(run)
    ]
    frame = pd.DataFrame(records, columns=None if records else ["model", "simulated", "signature"])
    return frame.astype({name: "float64" for name in frame if records and frame[name].isna().all()})


def cell(column: str, value: object) -> str:
    if value is None or value != value:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, int | float):
        return str(value)
    if isinstance(value, int) or column in _COUNTS or column.endswith("tokens"):
        return f"{value:,.0f}"
    if "usd" in column:
        return rounded(value, 4 if 0 < value < 1 else 2)
    return rounded(value, 2 if "correlation" in column else 1)


def percent(part: float, whole: float) -> float | None:
    return 100 * float(part) / float(whole) if whole else None
