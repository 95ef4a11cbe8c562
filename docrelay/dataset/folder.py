"""The folder form of an environment: `sample.json` beside its files."""

from pathlib import Path

from docrelay.dataset.environment import to_field
from docrelay.errors import InputError
from docrelay.jsonl import Json, decode_object
from docrelay.limits import MAX_FILE_CHARS, MAX_FILES, MAX_ROW_BYTES

MANIFEST = "sample.json"
TOP_KEYS = ("sample_id", "sample_type", "sample_name", "states")
_LITTER = {"__pycache__", ".DS_Store", "Thumbs.db", ".git"}


def read_folder(folder: Path) -> Json:
    """The dataset row that this folder stands for."""
    flat = decode_object(_read(folder / MANIFEST, folder, MAX_ROW_BYTES))
    files: dict[str, str] = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if name.as_posix() != MANIFEST and not _LITTER & set(name.parts) and (path.is_file() or path.is_symlink()):
            files[name.as_posix()] = to_field(_read(path, folder, MAX_FILE_CHARS))
        if len(files) > MAX_FILES:
            raise InputError(f"more than the limit of {MAX_FILES:,} files")
    row = {"sample_id": folder.resolve().name} | {key: flat[key] for key in TOP_KEYS if key in flat}
    return row | {"metadata": {key: value for key, value in flat.items() if key not in TOP_KEYS}, "files": files}


def _read(path: Path, folder: Path, limit: int) -> bytes:
    if not path.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"the link {path.relative_to(folder)} leaves its folder")
    if path.stat().st_size > limit:
        raise InputError(f"{path.relative_to(folder)} is over the limit of {limit:,} bytes")
    return path.read_bytes()
