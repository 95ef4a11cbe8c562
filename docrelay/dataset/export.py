"""Writing a dataset out as JSONL or as a samples folder."""

from collections.abc import Mapping
from pathlib import Path

from docrelay.core.disk import replace_file
from docrelay.core.errors import InputError
from docrelay.core.jsonl import encode_line
from docrelay.core.limits import MAX_ROW_BYTES
from docrelay.dataset.environment import Environment
from docrelay.dataset.folder import MANIFEST, folder_contents, spell, write_folder
from docrelay.dataset.sealing import seal


def export_dataset(environments: Mapping[str, Environment], output: Path, canary: str | None = None) -> None:
    """A name that ends in .jsonl is a file, any other a folder. With a canary, rows are sealed. Nothing is replaced."""
    rows = {name: environment.to_row() for name, environment in environments.items()}
    if canary:
        rows = {name: seal(row, canary) for name, row in rows.items()}
    is_file = output.suffix.lower() == ".jsonl"
    for path in [output] if is_file else [output / name for name in rows]:
        if path.exists():
            raise InputError(f"{path} exists already, so nothing was written")
    if is_file:
        lines = {name: encode_line(row) for name, row in rows.items()}
        for name, line in lines.items():
            if len(line) > MAX_ROW_BYTES:
                raise InputError(f"{name} is over the limit of {MAX_ROW_BYTES:,} bytes for a row; export to a folder")
        output.parent.mkdir(parents=True, exist_ok=True)
        replace_file(output, b"".join(lines.values()))
        return
    # All are put together first, so that one which has no folder form stops the export before anything is written.
    folders = {name: {MANIFEST: spell(rows[name])} if canary else folder_contents(environments[name]) for name in rows}
    for name, contents in folders.items():
        write_folder(output / name, contents)
