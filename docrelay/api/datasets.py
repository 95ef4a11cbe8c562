"""Loading a dataset from Python."""

from pathlib import Path

from docrelay.dataset import loading
from docrelay.dataset.environment import Environment
from docrelay.engine.options import DatasetOptions


def load_dataset(
    input_path: str | Path = DatasetOptions.input_path, dataset_revision: str | None = None
) -> dict[str, Environment]:
    """The environments of `huggingface`, `starter`, `starter-files`, a JSONL file or a samples folder, by `sample_id`.

    Each has `sample_id`, `sample_type`, `metadata`, the files `seed` and `distractors`, and `edits`, whose
    instructions are `forward` and `backward`.
    """
    return loading.load_dataset(input_path, dataset_revision).environments
