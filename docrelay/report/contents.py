"""All that a set of folders holds: relays, suites, or both."""

from dataclasses import dataclass
from functools import cached_property

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json
from docrelay.report import formats
from docrelay.report.analysis import Analysis
from docrelay.report.suites import paired, ranking
from docrelay.report.suites import tables as suite_tables
from docrelay.report.suites.runs import SuiteRun
from docrelay.report.tables.base import Table
from docrelay.report.tables.catalog import build_tables, steps_table
from docrelay.report.tables.matrix import Matrix, matrix
from docrelay.report.tables.paired import paired_tables


@dataclass
class Contents:
    relays: Analysis | None
    suites: dict[str, list[SuiteRun]]

    @cached_property
    def _relay_tables(self) -> list[Table]:
        return build_tables(self.relays) if self.relays else []

    @cached_property
    def tables(self) -> list[Table]:
        """The report, in reading order."""
        of_suites = [table for runs in self.suites.values() for table in suite_tables.build_tables(runs)]
        return [*self._relay_tables, *of_suites]

    @cached_property
    def matrix(self) -> Matrix:
        assert self.relays
        return matrix(self.relays, self._relay_tables)

    def for_a_paper(self) -> list[Table]:
        """The report, with the matrix in place of the list of domains."""
        return [self.matrix if table.name == "domains" else table for table in self.tables]

    def all_tables(self) -> list[Table]:
        """With those that are too long to show unasked."""
        tables = [*self.tables, self.matrix, steps_table(self.relays)] if self.relays else list(self.tables)
        for runs in self.suites.values():
            if not suite_tables.is_revealed(runs):  # Else the report has it.
                tables.append(suite_tables.checks_table(runs))
        return tables

    def headline(self) -> Json:
        """`models` is of the relays or, where there is nothing else, of the one suite."""
        suites = {name: ranking.by_model(runs) for name, runs in self.suites.items()}
        found: Json = {"suites": suites} if suites else {}
        if self.relays:
            return {"models": formats.by_model(self._relay_tables)} | found
        return {"models": next(iter(suites.values()))} | found if len(suites) == 1 else found

    def paired(self, first: str, second: str) -> list[Table]:
        if not self.suites:
            assert self.relays
            return paired_tables(self.relays, first, second)
        if self.relays or len(self.suites) > 1:
            raise InputError("these folders are of different benchmarks; compare on one at a time")
        (runs,) = self.suites.values()
        return list(paired.paired_tables(runs, first, second))
