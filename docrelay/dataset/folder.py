"""The folder form of an environment: `sample.json` beside its files."""

import json
from contextlib import suppress
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json, decode_object
from docrelay.core.limits import MAX_BINARY_BYTES, MAX_FILES, MAX_ROW_BYTES
from docrelay.dataset.environment import Environment, to_bytes, to_field
from docrelay.dataset.sealing import is_sealed

MANIFEST = "sample.json"
_NAMES = ("sample_id", "sample_type", "sample_name")
_TOP_KEYS = (*_NAMES, "states")
# What one form has no place for travels under these keys, so that converting loses nothing.
_ROW_ONLY = "row_only"
_AS_SAVED = "sample_json_as_saved"
_LITTER = {"__pycache__", ".DS_Store", "Thumbs.db", ".git"}


def read_folder(folder: Path) -> Json:
    """The dataset row that this folder stands for."""
    saved = _read(folder / MANIFEST, folder, MAX_ROW_BYTES)
    flat = decode_object(saved)
    if is_sealed(flat):
        return flat
    files: dict[str, str] = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if name.as_posix() != MANIFEST and not _LITTER & set(name.parts) and (path.is_file() or path.is_symlink()):
            files[name.as_posix()] = to_field(_read(path, folder, MAX_BINARY_BYTES))
        if len(files) > MAX_FILES:
            raise InputError(f"more than the limit of {MAX_FILES:,} files")
    row = {"sample_id": folder.resolve().name} | _nested(flat) | {"files": files}
    return row if saved == spell(_flat(row)) else row | {_AS_SAVED: to_field(saved)}


def folder_contents(environment: Environment) -> dict[str, bytes]:
    """By path, the bytes of the folder that stands for this environment."""
    if MANIFEST in environment.files:
        raise InputError(f"{environment.sample_id} has a file called {MANIFEST}, which a folder has no room for")
    row = environment.to_row()
    manifest = spell(_flat(row))
    with suppress(ValueError):
        saved = to_bytes(MANIFEST, str(row.get(_AS_SAVED)))
        if _flat({"sample_id": row["sample_id"]} | _nested(decode_object(saved))) == _flat(row):  # Not edited since.
            manifest = saved
    return environment.contents | {MANIFEST: manifest}


def write_folder(folder: Path, contents: dict[str, bytes]) -> None:
    if folder.exists():
        raise InputError(f"{folder} exists already, and is left as it is")
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("xb") as stream:  # Two names can be one file where letter case is ignored.
            stream.write(data)


def spell(flat: Json) -> bytes:
    return (json.dumps(flat, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def _nested(flat: Json) -> Json:
    row_only = dict(flat[_ROW_ONLY]) if isinstance(flat.get(_ROW_ONLY), dict) else {}
    metadata = {key: value for key, value in flat.items() if key not in (*_TOP_KEYS, _ROW_ONLY)}
    clashing = row_only.pop("metadata", None)
    if isinstance(clashing, dict):
        metadata |= clashing
    return {key: flat[key] for key in _TOP_KEYS if key in flat} | {"metadata": metadata} | row_only


def _flat(row: Json) -> Json:
    metadata = dict(row.get("metadata", {}))
    row_only = {key: value for key, value in row.items() if key not in (*_TOP_KEYS, "metadata", "files", _AS_SAVED)}
    clashing = {key: metadata.pop(key) for key in (*_TOP_KEYS, _ROW_ONLY) if key in metadata}
    if clashing:
        row_only["metadata"] = clashing
    names = {key: row[key] for key in _NAMES if key in row}
    return names | metadata | ({_ROW_ONLY: row_only} if row_only else {}) | {"states": row.get("states")}


def _read(path: Path, folder: Path, limit: int) -> bytes:
    if not path.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"the link {path.relative_to(folder)} leaves its folder")
    if path.stat().st_size > limit:
        raise InputError(f"{path.relative_to(folder)} is over the limit of {limit:,} bytes")
    return path.read_bytes()
