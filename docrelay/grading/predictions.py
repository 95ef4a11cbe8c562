"""Reading, scoring and summing up the rows that `docrelay score` is given."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from statistics import fmean

from docrelay.core.errors import InputError, Outage, ScorerFailure, Unscorable, unknown_name
from docrelay.core.fences import parse_reply
from docrelay.core.files import AnyFiles, text_or_bytes
from docrelay.core.jsonl import Json, decode, numbered_lines
from docrelay.core.rounding import rounded
from docrelay.core.terminal import plain_table
from docrelay.dataset.environment import Environment, to_bytes
from docrelay.dataset.registry import category_of
from docrelay.grading.grader import Grader

_MEASURES = ("score", "fidelity", "precision", "recall", "f1")
_LARGEST_ARRAY = 1_000_000_000


def read_predictions(path: Path) -> Iterator[tuple[str, object]]:
    """Each row with its place. A line comes undecoded, so that a bad one fails alone."""
    with path.open("rb") as stream:
        is_array = stream.read(4096).removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"[")
    if not is_array:
        lines = ((f"{path}, line {number}", line) for number, line in numbered_lines(path))
        first = next(lines, None)
        if first is None:
            raise InputError(f"{path} holds no prediction")
        return chain([first], lines)
    if path.stat().st_size > _LARGEST_ARRAY:
        raise InputError(f"{path} is over the limit of {_LARGEST_ARRAY:,} bytes for an array; use JSON Lines")
    try:
        return ((f"{path}, item {number}", row) for number, row in enumerate(decode(path.read_bytes()), 1))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def score_prediction(prediction: object, environments: Mapping[str, Environment], grader: Grader) -> Json:
    row: Json = {}
    started = time.perf_counter()
    try:
        prediction = decode(prediction) if isinstance(prediction, bytes) else prediction
        if not isinstance(prediction, dict):
            raise InputError("a prediction must be a JSON object")
        row = {key: value for key, value in prediction.items() if key not in ("files", "reply")}
        sample_id = prediction.get("sample_id")
        if not isinstance(sample_id, str) or sample_id not in environments:
            raise unknown_name("sample_id", str(sample_id), environments)
        environment = environments[sample_id]
        files = environment.document_in(_files(prediction, environment), environment.start)
        unjudged = grader.judge is None  # Then fidelity stands in for a judge, as it does for a control.
        grader.check(environment, simulated=unjudged)
        evaluation = grader.evaluate(environment, files, environment.start.state_id, simulated=unjudged)
    except (Unscorable, ScorerFailure, Outage) as error:
        evaluation = {"error": "scorer_error", "detailed_error": str(error)}
    except InputError as error:
        evaluation = {"error": "bad_row", "detailed_error": str(error)}
    return row | {"evaluation": evaluation, "seconds": time.perf_counter() - started}


def _files(prediction: Json, environment: Environment) -> AnyFiles:
    files, reply = prediction.get("files"), prediction.get("reply")
    if reply is None and isinstance(files, dict) and all(isinstance(text, str) for text in files.values()):
        return _decoded(files) if environment.is_binary else files
    if files is None and isinstance(reply, str):
        return parse_reply(reply, environment.start.names)
    raise InputError("give either `files` (name to text) or `reply` (fenced text)")


def _decoded(files: dict[str, str]) -> AnyFiles:
    """A binary file is spelled as in a dataset, after `base64:`."""
    try:
        return {name: text_or_bytes(to_bytes(name, text)) for name, text in files.items()}
    except ValueError as error:
        raise InputError(str(error)) from None


class Tally:
    def __init__(self) -> None:
        self.unscored = 0
        self._domains: dict[str, list[list[float]]] = defaultdict(list)
        self._stand_ins = 0

    def add(self, domain: str, evaluation: Json) -> None:
        self._domains[domain].append([evaluation[measure] for measure in _MEASURES])
        self._stand_ins += "score_source" in evaluation

    def table(self) -> str:
        categories: dict[str, list[list[float]]] = defaultdict(list)
        everything = []
        for domain, results in self._domains.items():
            categories[f"category {category_of(domain)}"] += results
            everything += results
        groups = [*sorted(self._domains.items()), *sorted(categories.items()), ("all", everything)]
        rows = [
            [name, str(len(results)), *(rounded(100 * fmean(column)) for column in zip(*results, strict=True))]
            for name, results in groups
            if results
        ]
        notes = []
        if self.unscored:
            notes.append(f"{self.unscored} rows could not be scored, and are left out.")
        if self._stand_ins:
            notes.append(f"In {self._stand_ins} rows fidelity is used as the score.")
        return "\n".join([plain_table(["", "rows", *_MEASURES], rows), *notes])
