"""The steps that a results folder holds, joined to their environments."""

from collections.abc import Iterable

from docrelay.core.errors import InputError
from docrelay.core.files import Files
from docrelay.core.jsonl import Json
from docrelay.dataset.environment import Environment, State
from docrelay.dataset.loading import load_dataset
from docrelay.engine.options import DatasetOptions
from docrelay.results.folder import ResultsFolder
from docrelay.results.rows import returned_files


def has_reply(row: Json) -> bool:
    """A step of a relay or of a single trial, ours or the published harness's."""
    return "raw_llm_response" in row and all(isinstance(row.get(key), str) for key in ("sample_id", "response_id"))


def is_forward(row: Json) -> bool:
    return row.get("round_trip_direction", row.get("direction")) == "forward"


def previous_id(row: Json) -> str | None:
    chain = row.get("rid_chain") or []
    return str(chain[-2]) if len(chain) > 1 else None


def find_environments(
    folder: ResultsFolder, sample_ids: Iterable[str], dataset: DatasetOptions | None
) -> dict[str, Environment]:
    """Those stored with the results; for the published harness's rows, those of `--input_path`."""
    stored = {sample_id: folder.environment(sample_id) for sample_id in sorted(set(sample_ids))}
    if not stored:
        raise InputError(f"{folder.path} holds no step with a reply")
    found = {sample_id: environment for sample_id, environment in stored.items() if environment}
    if len(found) < len(stored) and dataset:
        found = load_dataset(dataset.input_path, dataset.dataset_revision).environments | found
    if missing := [sample_id for sample_id in stored if sample_id not in found]:
        named = ", ".join(missing[:5])
        raise InputError(f"{folder.path} does not hold {named}: give --input_path the dataset that it was run on")
    return {sample_id: found[sample_id] for sample_id in stored}


def target_state(row: Json, environment: Environment) -> State:
    if state := environment.state(row.get("target_state_id")):
        return state
    raise InputError(f"{environment.sample_id} has no state {row.get('target_state_id')!r}: is this the right dataset?")


def document_after(row: Json, environment: Environment) -> Files:
    state = target_state(row, environment)
    return environment.document_in(returned_files(row, state), state)
