"""Jupyter notebooks: cells, and the outputs and attachments that belong to each."""

from collections.abc import Iterator
from typing import Any

from docrelay.scoring import Document, Domain, Files, Record
from docrelay.scoring.records import COMMENT, UNREAD
from docrelay.scoring.tracing import trace
from domains.code.notebook.contents import bundle, joined, outputs, spelt
from domains.code.notebook.validity import faults
from domains.readers.json_text import read_json

_OWNED = ("output", "attachment")
_READ_APART = {"cell_type", "source", "input", "outputs", "attachments", "metadata"}
_CELL_NOISE = {"id", "execution_count", "prompt_number", "collapsed"}
_CELL_METADATA_NOISE = {
    "collapsed",
    "scrolled",
    "execution",
    "ExecuteTime",
    "executionInfo",
    "trusted",
    "id",
    "outputId",
}
_SETTING_NOISE = {"language_info.version", "signature", "orig_nbformat", "vscode.interpreter.hash", "interpreter.hash"}


def parse(files: Files, document: Document) -> None:
    for name, text in document.each_file(files):
        if not text.strip():
            continue
        beside_json = len(document[COMMENT]) + len(document[UNREAD])
        notebook = read_json(text, document)
        if len(document[COMMENT]) + len(document[UNREAD]) > beside_json:
            document.problem("a notebook is plain JSON, with no other text")
        cells = _cells(notebook)
        if cells is None:
            document.problem("not a notebook: there is no list of cells")
            document.unread(spelt(notebook))
            continue
        for what, line in faults(notebook, cells):
            document.problem(what, line)
        for number, (cell, line) in enumerate(cells, 1):
            owner = f"{number} of {name}" if len(files) > 1 else str(number)
            _add_cell(document, cell, owner, f"cell {number}", line)
        _add_settings(document, notebook)
        if len(files) > 1:  # So that no cell passes from one notebook to the next unseen.
            document.add("cell", f"end of {name}")


def _cells(notebook: Any) -> list[tuple[Any, int | None]] | None:
    """With their lines. Version 3 keeps them in worksheets."""
    if not isinstance(notebook, dict):
        return None
    sheets = notebook["worksheets"] if isinstance(notebook.get("worksheets"), list) else [notebook]
    arrays: list[Any] = [sheet.get("cells") for sheet in sheets if isinstance(sheet, dict)]
    if not arrays or not all(isinstance(array, list) for array in arrays):
        return None
    return [(cell, array.lines.get(index)) for array in arrays for index, cell in enumerate(array)]


def _add_cell(document: Document, cell: Any, owner: str, label: str, line: int | None) -> None:
    if not isinstance(cell, dict):
        document.unread(spelt(cell), line)
        return
    source = joined(cell.get("source", cell.get("input", "")))
    fields = {"type": spelt(cell.get("cell_type")), "source": source.rstrip("\n")}
    fields |= {str(key): spelt(value) for key, value in cell.items() if key not in _READ_APART | _CELL_NOISE}
    fields |= {key: value for key, value, _ in _flat(cell.get("metadata", {}), line) if not _is_view_state(key)}
    document.add("cell", "", fields, line, label=label.removeprefix("cell "), data=owner)
    lines = getattr(cell, "lines", {})
    for output in outputs(cell.get("outputs", [])):
        document.add("output", "", {"cell": owner} | output, lines.get("outputs", line), label=f"of {label}")
    attachments = cell.get("attachments") or {}
    for name, data in attachments.items() if isinstance(attachments, dict) else [("", attachments)]:
        document.add("attachment", str(name), {"cell": owner} | bundle(data), lines.get("attachments"), place=label)


def _is_view_state(key: str) -> bool:
    name = key.removeprefix("metadata.")
    return name.partition(".")[0] in _CELL_METADATA_NOISE or name in ("jupyter.outputs_hidden", "jupyter.source_hidden")


def _add_settings(document: Document, notebook: Any) -> None:
    for key, value in notebook.items():
        if key not in ("cells", "worksheets", "nbformat_minor"):
            for path, text, line in _flat(value, notebook.lines.get(key), str(key)):
                if path.removeprefix("metadata.") not in _SETTING_NOISE:
                    document.add("setting", path, {"value": text}, line)


def _flat(value: Any, line: int | None, path: str = "metadata") -> Iterator[tuple[str, str, int | None]]:
    """Each value with its path and line. Below the third level a tree, such as the widgets' state, is one value."""
    if isinstance(value, dict) and path.count(".") < 3:
        for key, part in value.items():
            yield from _flat(part, getattr(value, "lines", {}).get(key, line), f"{path}.{key}")
    elif value != []:
        yield path, spelt(value), line


def reconcile(seed: Document, candidate: Document) -> None:
    """Number the candidate's cells as the seed does, so that an output is unharmed while it stays with its cell."""
    ours, theirs = seed["cell"], candidate["cell"]
    found = trace(ours, theirs, ordered=True)
    elsewhere = dict([*found.changed, *found.moved])
    settled = {*found.invented, *elsewhere.values()}
    gone = {*found.lost, *elsewhere}
    in_step = zip(
        (index for index in range(len(ours)) if index not in gone),
        (index for index in range(len(theirs)) if index not in settled),
        strict=True,
    )
    owners = {theirs[new].data: ours[old].data for old, new in [*in_step, *elsewhere.items()]}
    order = {cell.data: index for index, cell in enumerate(ours)}

    def seed_order(record: Record) -> int:
        return order.get(record["cell"], len(order))

    for kind in _OWNED:
        for record in candidate[kind]:
            record.fields["cell"] = owners.get(record["cell"]) or f"new {record['cell']}"
        candidate[kind].sort(key=seed_order)


DOMAIN = Domain(
    title="Jupyter notebooks",
    about="Cells of code and Markdown, with the outputs that they gave.",
    reads=("*.ipynb",),
    typical=("*.ipynb",),
    lists={
        "cell": "its type, source, tags and other metadata, but not its id, execution count, timings or folding",
        "output": "its cell and its text, error or data, however a stream is cut up; a picture by its hash",
        "attachment": "its cell, name and hash",
        "setting": "the kernel and the other metadata of the notebook, but not the language's version",
    },
    ordered=("cell", "output"),
    parse=parse,
    max_characters=100_000_000,  # Plots are stored in the text.
    reconcile=reconcile,
    scored_by="Fidelity. This domain is not in the published benchmark.",
)
