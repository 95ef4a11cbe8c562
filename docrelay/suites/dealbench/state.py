"""The firm's records. A row is replaced and never changed, so what a tool returned stays as it was."""

from docrelay.core.jsonl import Json
from docrelay.suites.dealbench.baseline import baseline
from docrelay.suites.dealbench.task import DealTask


class Refusal(Exception):
    """A call fails, and has changed nothing."""


class State:
    def __init__(self, task: DealTask) -> None:
        self.task = task
        self.baseline = baseline(task)
        self.tables = {table: dict(rows) for table, rows in self.baseline.items()}

    def rows(self, table: str, **wanted: object) -> list[Json]:
        """Those with the wanted values, in the order of their ids."""
        rows = [row for _, row in sorted(self.tables[table].items())]
        return [row for row in rows if all(row[column] == value for column, value in wanted.items())]

    def one(self, table: str, **wanted: object) -> Json:
        rows = self.rows(table, **wanted)
        if not rows:
            raise Refusal("there is no such record")
        return rows[0]

    def put(self, table: str, row: Json) -> str:
        """Returns the row's id, which is its first column."""
        row_id: str = next(iter(row.values()))
        self.tables[table][row_id] = row
        return row_id

    def snapshot(self) -> dict[str, list[Json]]:
        return {table: self.rows(table) for table in self.tables}

    def changed_tables(self) -> list[str]:
        return [table for table, rows in self.tables.items() if rows != self.baseline[table]]
