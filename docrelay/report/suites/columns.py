"""A suite's table. Its figures are on the benchmark's own scale, so each column says how it is written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from docrelay.core.jsonl import Json
from docrelay.report.formats import records
from docrelay.report.suites.runs import SuiteRun
from docrelay.report.tables.base import Grid, Table, cell
from docrelay.results.suite_rows import Metric

_BRIEF_ROWS, _BRIEF_CHARS = 12, 70


class Column(NamedTuple):
    heading: str
    write: Callable[[Json], str]
    is_text: bool = False


@dataclass
class SuiteTable(Table):
    columns: Sequence[Column] = field(default_factory=list)

    def grid(self, *, whole: bool = False) -> Grid:
        """A column with nothing in it is left out."""
        is_brief = not whole and self.brief is not None
        rows = records(self.frame if whole or self.brief is None else self.brief)
        written = [(column, [column.write(row) for row in rows]) for column in self.columns]
        kept = [(column, cells) for column, cells in written if not rows or set(cells) - {"", "-"}]
        lines = zip(*(cells for _, cells in kept), strict=True)
        return Grid(
            [column.heading for column, _ in kept],
            [[_shortened(text) if is_brief else text for text in line] for line in lines],
            [place for place, (column, _) in enumerate(kept) if column.is_text],
        )


def suite_table(
    name: str,
    title: str,
    runs: Sequence[SuiteRun],
    rows: Sequence[Json],
    columns: Sequence[Column],
    notes: Sequence[str] = (),
    *,
    long: bool = False,
) -> SuiteTable:
    """Of a `long` one, people are shown the first rows unless they ask for it."""
    frame = pd.DataFrame(rows, columns=None if rows else ["suite", "model", "simulated", "signature"])
    brief = frame.head(_BRIEF_ROWS) if long else None
    return SuiteTable(name, f"{runs[0].about.title}: {title}", frame, runs, list(notes), brief, columns)


def row_of(run: SuiteRun, **values: object) -> Json:
    """With what must go wherever a figure goes."""
    return {
        "suite": run.about.name,
        "model": run.name,
        "simulated": run.simulated,
        **values,
        "signature": run.signature,
    }


MODEL = Column("model", lambda row: f"{row['model']} (simulated)" if row["simulated"] else row["model"], True)


def text(key: str, heading: str = "") -> Column:
    return Column(heading or key.replace("_", " "), lambda row: "" if row.get(key) is None else str(row[key]), True)


def count(key: str, heading: str = "") -> Column:
    return Column(heading or key.replace("_", " "), lambda row: "-" if row.get(key) is None else f"{row[key]:,.0f}")


def dollars(key: str, heading: str) -> Column:
    return Column(heading, lambda row: cell("usd", row.get(key)))


def figure(metric: Metric) -> Column:
    return Column(metric.title, lambda row: metric.shown(row.get(metric.key)))


def span(metric: Metric, row: Json) -> str:
    return "-" if row["low"] is None else f"{metric.shown(row['low'])} to {metric.shown(row['high'])}"


def with_interval(metrics: Sequence[Metric]) -> list[Column]:
    first, *others = metrics
    return [figure(first), Column("95% interval", lambda row: span(first, row)), *map(figure, others)]


def _shortened(cell_text: str) -> str:
    return cell_text if len(cell_text) <= _BRIEF_CHARS else cell_text[: _BRIEF_CHARS - 3] + "..."
