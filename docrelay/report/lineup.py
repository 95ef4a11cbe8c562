"""The runs of a figure or a matrix, best first, with what a reader must know to set them side by side."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from docrelay.core.rounding import DIGITS
from docrelay.report.tables.base import Table

INCOMPLETE, SHORTCUTS = "†", "‡"


@dataclass(frozen=True)
class Lineup:
    """`ranking` has the ranking's row of each run, by its name."""

    ranking: pd.DataFrame

    @classmethod
    def of(cls, tables: Iterable[Table]) -> Self:
        rows = pd.concat([table.frame for table in tables if table.name == "ranking"])
        return cls(rows.sort_values(["simulated", "rs"], ascending=[True, False]).set_index("model"))

    def only(self, models: Iterable[str]) -> Self:
        return type(self)(self.ranking[self.ranking.index.isin(set(models))])

    @property
    def models(self) -> list[str]:
        return list(self.ranking.index)

    @property
    def k(self) -> int | None:
        """The step at which every run is read, if there is one."""
        return int(self.ranking["k"].iloc[0]) if self.ranking["k"].nunique() == 1 else None

    @property
    def metric(self) -> str:
        return f"RS@{self.k or 'k'}"

    @property
    def marks(self) -> list[str]:
        """What follows each run's name. Where all are simulated, `notes` says so once."""
        marks = []
        for row in self.ranking.to_dict("records"):
            remarks = []
            if row["simulated"] and not self.ranking["simulated"].all():
                remarks.append("simulated")
            if self.k is None:
                remarks.append(f"k = {row['k']}")
            mark = INCOMPLETE if row["missing"] else ""
            if _took_shortcuts(row):
                mark += SHORTCUTS
            marks.append(f"{mark} ({', '.join(remarks)})" if remarks else mark)
        return marks

    @property
    def notes(self) -> list[str]:
        notes = []
        real = self.ranking[~self.ranking["simulated"]]
        if real.empty:
            notes.append("Simulated results, not those of real models.")
        if self.ranking["missing"].any():
            notes.append(f"{INCOMPLETE} Some relays are missing, and are left out.")
        if any(map(_took_shortcuts, self.ranking.to_dict("records"))):
            notes.append(
                f"{SHORTCUTS} Some edits left their input whole, and the score is lower with those relays as 0."
            )
        if (self.ranking if real.empty else real)["signature"].nunique() > 1:
            notes.append("These runs differ in dataset, scorer or protocol.")
        return notes


def _took_shortcuts(row: Mapping[Any, Any]) -> bool:
    return bool(round(row["rs"] - row["no_shortcuts"], DIGITS) > 0)
