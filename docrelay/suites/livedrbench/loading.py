"""Reading the benchmark's rows, from the hub or a copy, and unscrambling their answers."""

import base64
import hashlib
import json
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from docrelay.core.errors import InputError, the_extra, unknown_name
from docrelay.core.jsonl import Json, decode
from docrelay.dataset.hub import download_folder
from docrelay.dataset.loading import HUB
from docrelay.grading.predictions import read_predictions
from docrelay.suites.livedrbench.question import CATEGORIES, Question, RecordRules, task_id, why_unusable
from docrelay.suites.options import STARTER
from docrelay.suites.protocol import Case, Data

REPOSITORY = "microsoft/LiveDRBench"
_FULL_SET = "v1-full/test-*"
# In a folder, the first of these that matches anything is the data.
_LAYOUTS = (_FULL_SET, "test-*", "*.parquet", "rows.jsonl", "*.jsonl")
_WHERE = (
    f"Give --input_path a Parquet or JSON Lines file of {REPOSITORY}, a folder of them, `huggingface` or `starter`."
)


def load(input_path: str | Path, revision: str | None) -> Data[Question]:
    if input_path == HUB:
        path = download_folder(REPOSITORY, _FULL_SET, revision)
        source, revision = REPOSITORY, path.name
    elif input_path == STARTER:
        path, source = Path(__file__).with_name("starter"), STARTER
    else:
        path = Path(input_path).expanduser()
        source = path.resolve().name
    cases = [_case(place, row) for file in _files(path) for place, row in _rows(file)]
    return Data(cases, source, revision)


def unscrambled(text: str, canary: str) -> bytes:
    pad = hashlib.sha256(canary.encode()).digest()
    return bytes(byte ^ mask for byte, mask in zip(base64.b64decode(text), cycle(pad), strict=False))


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    for layout in _LAYOUTS:
        files = sorted(path.glob(layout))
        if files:
            return files
    raise InputError(f"there is no task of LiveDRBench at {path}. {_WHERE}")


def _rows(path: Path) -> Iterator[tuple[str, object]]:
    if path.suffix.lower() == ".parquet":
        return ((f"{path}, row {number}", row) for number, row in enumerate(_parquet_rows(path), 1))
    if not path.stat().st_size:
        raise InputError(f"{path} is empty. {_WHERE}")
    return read_predictions(path)


def _parquet_rows(path: Path) -> list[Json]:
    try:
        import polars
    except ImportError:
        raise InputError(f"{path.name} needs {the_extra('parquet')}") from None
    try:
        return polars.read_parquet(path.read_bytes()).to_dicts()
    except polars.exceptions.PolarsError as error:
        raise InputError(f"{path} cannot be read as Parquet ({error})") from None


def _case(place: str, row: object) -> Case[Question]:
    try:
        question = _question(decode(row) if isinstance(row, bytes) else row)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    name = task_id(question.key)
    content = [name, question.category, question.text, question.gold, question.rules.model_dump()]
    digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
    return Case(name, question.category, digest, question)


def _question(row: object) -> Question:
    if not isinstance(row, dict):
        raise InputError(f"a task must be a JSON object. {_WHERE}")
    lacking = [name for name in ("key", "category", "question", "ground_truths") if row.get(name) is None]
    if lacking:
        raise InputError(f"the task has no {', '.join(lacking)}. {_WHERE}")
    if row["category"] not in CATEGORIES:
        raise unknown_name("category", str(row["category"]), CATEGORIES)
    name = task_id(row["key"])
    is_number = name.isdecimal() and len(name) < 19 and str(int(name)) == name
    gold, rules = _column(row, "ground_truths"), _rules(_column(row, "misc"))
    is_secret = bool(row.get("canary"))
    question = Question(int(name) if is_number else name, row["category"], str(row["question"]), gold, rules, is_secret)
    fault = why_unusable(question)
    if fault:
        raise InputError(f"`ground_truths` cannot be used: {fault}")
    return question


def _column(row: Json, name: str) -> Any:
    """Scrambled JSON where the row has a canary. Otherwise JSON as text, or the value itself."""
    value, canary = row.get(name), row.get("canary")
    if not value or not isinstance(value, str):
        return value
    try:
        return decode(unscrambled(value, str(canary)) if canary else value.encode())
    except ValueError:
        cause = "does not unscramble with the row's `canary`" if canary else "is not JSON, and the row has no `canary`"
        raise InputError(f"`{name}` {cause}") from None


def _rules(misc: object) -> RecordRules:
    given = misc.get("eval_info") if isinstance(misc, dict) else None
    if isinstance(given, dict):
        given = {key: value for key, value in given.items() if value is not None}
    try:
        return RecordRules.model_validate(given or {})
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{'.'.join(['eval_info', *map(str, fault['loc'])])}: {fault['msg']}") from None
