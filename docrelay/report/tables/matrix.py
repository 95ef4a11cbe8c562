"""RS@k with a row for each domain and a column for each run, as a paper shows it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from docrelay.report.analysis import Analysis
from docrelay.report.lineup import INCOMPLETE, Lineup
from docrelay.report.tables.base import Grid, Table, cell
from docrelay.report.tables.reconstruction import BANDS, STAND_IN_NOTE

# Each is darker than the last, so they keep their order in grey.
BAND_COLOURS = dict(zip(BANDS, ("FBFDFF", "FAE9A8", "F9CF7A", "F7AF5C", "EE8845", "C4452D", "8C1A24"), strict=True))
DARK_BANDS = BANDS[-2:]  # Their text is white.
BANDS_NOTE = "80 or less is catastrophic. Shades go by the score before rounding."
ALL_RELAYS = "all relays"


@dataclass
class Matrix(Table):
    """`frame` has a row for each run and domain, in the order shown."""

    lineup: Lineup = field(kw_only=True)

    @property
    def labels(self) -> list[str]:
        return [model + mark for model, mark in zip(self.lineup.models, self.lineup.marks, strict=True)]

    def sections(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Each category with its scores, by marked domain and by run. The last has no name, and holds RS@k itself."""
        for category, rows in self.frame.groupby("category", sort=False):
            domains = rows["domain"].unique()
            scores = rows.pivot(index="domain", columns="model", values="rs").reindex(domains)
            scores.index = pd.Index([domain + _marks(rows[rows["domain"] == domain]) for domain in domains])
            yield str(category), scores.reindex(columns=self.lineup.models)
        yield "", self.lineup.ranking["rs"].to_frame(ALL_RELAYS).T

    def grid(self, *, whole: bool = False) -> Grid:
        rows = [
            [category, str(domain), *(cell("rs", score) for score in scores.tolist())]
            for category, section in self.sections()
            for domain, scores in section.iterrows()
        ]
        return Grid(["category", "domain", *self.labels], rows, [0, 1])


def matrix(analysis: Analysis, tables: Sequence[Table]) -> Matrix:
    """From the report's `tables`. In each category, the best kept domain comes first."""
    lineup = Lineup.of(tables)
    domains = next(table.frame for table in tables if table.name == "domains")
    frame = domains.reindex(columns=["model", "simulated", "domain", "k", "rs", "missing", "stand_ins", "signature"])
    frame.insert(2, "category", frame["domain"].map(analysis.category_of))
    means = frame.groupby("domain")["rs"].transform("mean")
    frame = frame.assign(mean=means).sort_values(["category", "mean", "domain"], ascending=[True, False, True])
    notes = lineup.notes
    if frame["stand_ins"].any():
        notes.append(STAND_IN_NOTE)
    frame = frame.drop(columns="mean").reset_index(drop=True)
    return Matrix("matrix", f"{lineup.metric} by domain and model", frame, analysis.runs, notes, lineup=lineup)


def _marks(rows: pd.DataFrame) -> str:
    stand_in = "*" if rows["stand_ins"].any() else ""
    return stand_in + INCOMPLETE if rows["missing"].any() else stand_in
