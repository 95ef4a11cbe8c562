"""What makes Jupyter reject a notebook whose JSON is sound."""

from collections.abc import Iterator, Sequence
from typing import Any

_CODE_KEYS = ("outputs", "execution_count")


def faults(notebook: dict[str, Any], cells: Sequence[tuple[Any, int | None]]) -> Iterator[tuple[str, int | None]]:
    major, minor = notebook.get("nbformat"), notebook.get("nbformat_minor")
    if not isinstance(major, int) or not isinstance(minor, int):
        yield "nbformat or nbformat_minor is missing", None
    if major != 4:
        return
    needs_ids = isinstance(minor, int) and minor >= 5
    ids: set[str] = set()
    for cell, line in cells:
        if not isinstance(cell, dict):
            yield "a cell is no object", line
            continue
        for what in _cell_faults(cell):
            yield what, line
        if needs_ids and not isinstance(cell.get("id"), str):
            yield "a cell has no id", line
        elif needs_ids:
            if cell["id"] in ids:
                yield "two cells have the same id", line
            ids.add(cell["id"])


def _cell_faults(cell: dict[str, Any]) -> Iterator[str]:
    kind = cell.get("cell_type")
    required = ("source", "metadata", *_CODE_KEYS) if kind == "code" else ("source", "metadata")
    missing = [key for key in required if key not in cell]
    if kind not in ("code", "markdown", "raw"):
        yield "a cell's type is not code, markdown or raw"
    elif missing:
        yield f"a {kind} cell has no {' or '.join(missing)}"
    elif kind != "code" and any(key in cell for key in _CODE_KEYS):
        yield f"a {kind} cell has outputs or an execution count"
